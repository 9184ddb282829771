/* Starts, wakes and stops the threads, and passes mail between them and the loop. */
#include "daemon/device/worker.h"

#include "daemon/admin/log.h"
#include "daemon/device/executor.h"
#include "daemon/device/sweep.h"

#include <string.h>

enum {
    STACK_BYTES = 32 << 20, /* compilers run on these threads, and they recurse deeply */
    DORMANT_SECONDS = 10,   /* for a further thread that could not open a context */
};

static unsigned bit_of(const struct executor *executor)
{
    return 1U << (executor - executor->worker->executors);
}

pthread_cond_t *worker_call(struct worker *worker, bool may_wait)
{
    struct mailbox *mailbox = &worker->mailbox;
    if (mailbox->is_called || mailbox->spinners || !mailbox->sleepers ||
        (may_wait && mailbox->workers))
        return NULL;
    /* The first, so that a lone client keeps to one context. */
    mailbox->is_called = true;
    return &worker->executors[__builtin_ctz(mailbox->sleepers)].called;
}

static void open_mail(struct worker *worker)
{
    struct mailbox *mailbox = &worker->mailbox;
    struct schedule *schedule = &worker->schedule;
    struct job_list jobs = TAILQ_HEAD_INITIALIZER(jobs);
    spin_lock(&mailbox->lock);
    TAILQ_CONCAT(&jobs, &mailbox->submitted, link);
    const bool trims = mailbox->wants_trim;
    schedule->needs_sweep |= mailbox->job_changed;
    mailbox->job_changed = mailbox->wants_trim = false;
    atomic_store_explicit(&mailbox->has_news, false, memory_order_relaxed);
    pthread_mutex_unlock(&mailbox->lock);

    for (struct job *job = TAILQ_FIRST(&jobs), *next; job; job = next) {
        job_prefetch(job);
        next = TAILQ_NEXT(job, link);
        job->slice_load = job_slice_load(job, worker->info);
        fairness_note_arrival(job, schedule->now_ns);
        schedule_add(schedule, job);
    }
    if (trims)
        pool_trim(&schedule->spill.pool);
}

bool worker_receive(struct worker *worker)
{
    worker->schedule.now_ns = uv_hrtime();
    if (worker->mailbox.has_news)
        open_mail(worker);
    sweep(&worker->schedule);
    return !worker->mailbox.wants_stop;
}

void worker_report(struct worker *worker)
{
    struct mailbox *mailbox = &worker->mailbox;
    struct schedule *schedule = &worker->schedule;
    const bool has_news = !TAILQ_EMPTY(&schedule->ended);
    worker->figures.usage = schedule->spill.pool.usage;
    worker->figures.spill = schedule->spill.figures;
    spin_lock(&mailbox->lock);
    TAILQ_CONCAT(&mailbox->completed, &schedule->ended, link);
    mailbox->figures = worker->figures;
    const bool wakes = has_news && !mailbox->is_watched;
    if (has_news)
        atomic_store_explicit(&mailbox->has_completed, true, memory_order_relaxed);
    pthread_mutex_unlock(&mailbox->lock);
    if (wakes)
        uv_async_send(&mailbox->wakeup);
}

static void wait_until(struct executor *executor, uint64_t deadline_ns)
{
    const struct timespec deadline = {(time_t)(deadline_ns / 1000000000),
                                      (long)(deadline_ns % 1000000000)};
    pthread_cond_timedwait(&executor->called, &executor->worker->mailbox.lock, &deadline);
}

static bool is_wanted(const struct mailbox *mailbox)
{
    return mailbox->has_news || mailbox->is_summoned || mailbox->wants_stop;
}

/* Spins for what is left of the thread's moment. True if it is wanted, or the deadline has come. */
static bool spin_for_call(struct executor *executor, uint64_t deadline_ns)
{
    while (!is_wanted(&executor->worker->mailbox) && executor->spin.now_ns < deadline_ns)
        if (!spin_goes_on(&executor->spin))
            return false;
    return true;
}

/* Waits for a call or the deadline, without the worker's lock. */
static void rest(struct executor *executor, uint64_t deadline_ns)
{
    struct worker *worker = executor->worker;
    struct mailbox *mailbox = &worker->mailbox;
    const unsigned bit = bit_of(executor);
    const uint64_t now_ns = worker->schedule.now_ns;
    bool is_roused = false;
    spin_lock(&mailbox->lock);
    pthread_mutex_unlock(&worker->lock);
    mailbox->workers &= ~bit;
    if (now_ns < executor->spin.end_ns && !mailbox->spinners) {
        mailbox->spinners = bit;
        pthread_mutex_unlock(&mailbox->lock);
        is_roused = spin_for_call(executor, deadline_ns);
        spin_lock(&mailbox->lock);
        mailbox->spinners = 0;
    }
    if (!is_roused && !is_wanted(mailbox)) {
        mailbox->sleepers |= bit;
        wait_until(executor, deadline_ns);
        mailbox->sleepers &= ~bit;
        mailbox->is_called = false;
    }
    if (!mailbox->spinners)
        atomic_store_explicit(&mailbox->is_summoned, false, memory_order_relaxed);
    mailbox->workers |= bit;
    pthread_mutex_unlock(&mailbox->lock);
    spin_lock(&worker->lock);
}

/* Leaves the work to the threads that have a context. */
static void lie_dormant(struct executor *executor)
{
    struct worker *worker = executor->worker;
    struct mailbox *mailbox = &worker->mailbox;
    spin_lock(&mailbox->lock);
    pthread_mutex_unlock(&worker->lock);
    mailbox->workers &= ~bit_of(executor);
    mailbox->has_news = true;
    pthread_cond_t *other = worker_call(worker, false);
    if (other)
        pthread_cond_signal(other);
    if (!mailbox->wants_stop)
        wait_until(executor, uv_hrtime() + DORMANT_SECONDS * UINT64_C(1000000000));
    mailbox->workers |= bit_of(executor);
    pthread_mutex_unlock(&mailbox->lock);
    spin_lock(&worker->lock);
}

static void *executor_main(void *argument)
{
    struct executor *executor = argument;
    struct worker *worker = executor->worker;
    struct error error;
    pthread_setname_np(pthread_self(), worker->name);
    spin_lock(&worker->lock);
    if (executor == worker->executors && worker->opens_at_once &&
        executor_open(executor, &error) != AD_OK)
        log_error("cannot open %s: %s", worker->name, error.text);
    if (executor->opens_at_once) {
        executor_open(executor, &error); /* a failure shows when the context is needed */
        worker->opening_count--;
    }

    while (worker_receive(worker)) {
        uint64_t retry_ns = UINT64_MAX;
        const enum progress progress = executor_work(executor, &retry_ns);
        if (progress == PROGRESS_UNABLE)
            lie_dormant(executor);
        else if (progress == PROGRESS_NONE)
            rest(executor, retry_ns);
        else
            spin_begin(&executor->spin);
    }
    executor_close(executor);
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

/* With the worker's lock. Returns an errno. */
static int add_executor(struct worker *worker)
{
    struct executor *executor = &worker->executors[worker->executor_count];
    executor_init(executor, worker);
    pthread_condattr_t clock;
    pthread_condattr_init(&clock);
    pthread_condattr_setclock(&clock, CLOCK_MONOTONIC);
    pthread_cond_init(&executor->called, &clock);
    pthread_condattr_destroy(&clock);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const int result = pthread_create(&executor->thread, &attributes, executor_main, executor);
    pthread_attr_destroy(&attributes);
    if (result == 0)
        worker->executor_count++;
    else
        pthread_cond_destroy(&executor->called);
    return result;
}

/* Opening a GPU's context waits for running kernels, so those for the usual turns come first. */
void worker_open_more(struct worker *worker)
{
    while (worker->info->is_gpu && !worker->mailbox.wants_stop &&
           worker->executor_count < MOST_SHORT_TURNS + 1 && add_executor(worker) == 0) {
        worker->executors[worker->executor_count - 1].opens_at_once = true;
        worker->opening_count++;
    }
}

void worker_summon(struct worker *worker)
{
    struct mailbox *mailbox = &worker->mailbox;
    spin_lock(&mailbox->lock);
    mailbox->is_summoned = mailbox->spinners != 0;
    pthread_cond_t *sleeper = worker_call(worker, false);
    pthread_mutex_unlock(&mailbox->lock);
    if (sleeper)
        pthread_cond_signal(sleeper);
}

void worker_share_out(struct worker *worker)
{
    const struct choice more = fairness_choose(&worker->fairness, &worker->schedule, NULL);
    const bool calls =
        more.job || (more.retry_ns != UINT64_MAX && more.retry_ns != worker->alarm_ns);
    worker->alarm_ns = more.retry_ns;

    /* One thread is always left to look at new mail, if there can be one. */
    if (worker->turn_count == worker->executor_count && worker->executor_count < MOST_TURNS)
        add_executor(worker);
    if (calls)
        worker_summon(worker);
}

void worker_stand_aside(struct executor *executor)
{
    if (executor->turn.pace != PACE_BLOCKING)
        return;
    executor->worker->alarm_ns = 0;
    worker_share_out(executor->worker);
}

static void destroy_locks(struct worker *worker)
{
    pthread_mutex_destroy(&worker->mailbox.lock);
    pthread_mutex_destroy(&worker->lock);
}

ad_status worker_start(struct worker *worker, struct error *error)
{
    struct mailbox *mailbox = &worker->mailbox;
    pthread_mutex_init(&worker->lock, NULL);
    pthread_mutex_init(&mailbox->lock, NULL);
    TAILQ_INIT(&mailbox->submitted);
    TAILQ_INIT(&mailbox->completed);
    schedule_init(&worker->schedule);

    spin_lock(&worker->lock);
    const int result = add_executor(worker);
    pthread_mutex_unlock(&worker->lock);
    if (result == 0)
        return AD_OK;
    destroy_locks(worker);
    return error_set(error, AD_ERROR_MEMORY, "cannot start a thread for %s: %s", worker->name,
                     strerror(result));
}

void worker_stop(struct worker *worker)
{
    /* Without a job, no thread is added from here on. */
    spin_lock(&worker->lock);
    spin_lock(&worker->mailbox.lock);
    worker->mailbox.wants_stop = true;
    const int count = worker->executor_count;
    pthread_mutex_unlock(&worker->mailbox.lock);
    pthread_mutex_unlock(&worker->lock);
    for (int i = 0; i < count; i++)
        pthread_cond_signal(&worker->executors[i].called);
    for (int i = 0; i < count; i++)
        pthread_join(worker->executors[i].thread, NULL);
    for (int i = 0; i < count; i++)
        pthread_cond_destroy(&worker->executors[i].called);
    destroy_locks(worker);
}
