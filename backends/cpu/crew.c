#include "backends/cpu/crew.h"

#include "backends/integers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* About what it costs to sleep and be woken. */
enum { SPIN_NANOSECONDS = 50000 };

struct job {
    crew_work *work;
    void *argument;
    int64_t count;
    int members;
};

struct member {
    pthread_t thread;
    _Atomic int64_t next_task; /* of the share with this member's number */
    char padding[48];          /* to a cache line */
};

/* The caller never waits for a thread to wake: threads take seats while the job is open, and the
 * caller waits only for those that did. */
struct crew {
    pthread_mutex_t lock;
    pthread_cond_t posted, drained;
    struct job job;
    bool stopping;
    atomic_int seats, busy; /* written under the lock; read without it while spinning */
    int size, started;
    struct member members[];
};

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * (int64_t)1000000000 + now.tv_nsec;
}

/* Yields, because the thread that it waits for may need this very core. */
static void spin_while(const atomic_int *counter, bool nonzero)
{
    const int64_t deadline = nanoseconds() + SPIN_NANOSECONDS;
    while ((atomic_load(counter) != 0) == nonzero && nanoseconds() < deadline)
        sched_yield();
}

static int64_t share_start(const struct job *job, int member)
{
    return job->count / job->members * member + smaller(member, job->count % job->members);
}

/* A member starts on a share of its own, which its cache may still hold from the job before, and
 * then helps the others. Claims shrink as a share runs out: long runs of memory first, an even
 * finish last. */
static void claim_tasks(struct crew *crew, int member)
{
    const struct job *job = &crew->job;
    for (int i = 0; i < job->members; i++) {
        const int owner = (member + i) % job->members;
        _Atomic int64_t *next_task = &crew->members[owner].next_task;
        const int64_t last = share_start(job, owner + 1);
        for (int64_t first = atomic_load(next_task); first < last;) {
            const int64_t end = first + (last - first) / 4 + 1;
            if (atomic_compare_exchange_weak(next_task, &first, end)) {
                job->work(job->argument, member, first, end);
                first = atomic_load(next_task);
            }
        }
    }
}

static void *serve(void *argument)
{
    struct crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    for (;;) {
        while (crew->seats == 0 && !crew->stopping)
            pthread_cond_wait(&crew->posted, &crew->lock);
        if (crew->stopping)
            break;
        const int member = crew->seats--;
        crew->busy++;
        pthread_mutex_unlock(&crew->lock);

        claim_tasks(crew, member);

        pthread_mutex_lock(&crew->lock);
        crew->seats = 0;
        if (--crew->busy == 0)
            pthread_cond_signal(&crew->drained);
        pthread_mutex_unlock(&crew->lock);
        spin_while(&crew->seats, false);
        pthread_mutex_lock(&crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static int start_threads(struct crew *crew)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int failure = 0;
    while (!failure && crew->started < crew->size - 1) {
        failure = pthread_create(&crew->members[crew->started].thread, NULL, serve, crew);
        if (!failure)
            pthread_setname_np(crew->members[crew->started++].thread, "arrayd-cpu");
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return failure;
}

ad_status crew_create(int size, struct crew **result, struct error *error)
{
    struct crew *crew = calloc(1, sizeof *crew + (size_t)size * sizeof(struct member));
    if (!crew)
        return error_set(error, AD_ERROR_MEMORY, "no memory for %d threads", size);
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->posted, NULL);
    pthread_cond_init(&crew->drained, NULL);
    crew->size = size;

    const int failure = start_threads(crew);
    if (failure) {
        crew_destroy(crew);
        return error_set(error, AD_ERROR_BACKEND, "cannot start %d threads: %s; ask for fewer",
                         size, strerror(failure));
    }
    *result = crew;
    return AD_OK;
}

void crew_destroy(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->stopping = true;
    pthread_cond_broadcast(&crew->posted);
    pthread_mutex_unlock(&crew->lock);
    for (int i = 0; i < crew->started; i++)
        pthread_join(crew->members[i].thread, NULL);
    pthread_cond_destroy(&crew->drained);
    pthread_cond_destroy(&crew->posted);
    pthread_mutex_destroy(&crew->lock);
    free(crew);
}

int crew_size(const struct crew *crew)
{
    return crew->size;
}

void crew_run(struct crew *crew, int64_t members, int64_t count, crew_work *work, void *argument)
{
    members = members < crew->size ? members : crew->size;
    members = members < count ? members : count;
    if (members < 2) {
        work(argument, 0, 0, count);
        return;
    }

    pthread_mutex_lock(&crew->lock);
    crew->job = (struct job){work, argument, count, (int)members};
    for (int i = 0; i < members; i++)
        crew->members[i].next_task = share_start(&crew->job, i);
    crew->seats = (int)members - 1;
    pthread_mutex_unlock(&crew->lock);
    for (int i = 1; i < members; i++)
        pthread_cond_signal(&crew->posted);

    claim_tasks(crew, 0);

    spin_while(&crew->busy, true);
    pthread_mutex_lock(&crew->lock);
    crew->seats = 0;
    while (crew->busy > 0)
        pthread_cond_wait(&crew->drained, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}
