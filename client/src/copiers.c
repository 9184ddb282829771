#include "client/src/copiers.h"

#include "client/src/platform.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { WORTHWHILE_BYTES = 16 << 20 };

static void *serve(void *argument)
{
    struct copiers *copiers = argument;
    pthread_mutex_lock(&copiers->lock);
    while (!copiers->is_stopping) {
        if (copiers->taken == copiers->posted) {
            pthread_cond_wait(&copiers->was_posted, &copiers->lock);
            continue;
        }
        struct copy *copy = &copiers->copies[copiers->taken++ % MOST_COPIES];
        pthread_mutex_unlock(&copiers->lock);
        memcpy(copy->to, copy->from, copy->bytes);
        pthread_mutex_lock(&copiers->lock);
        copy->is_done = true;
        pthread_cond_signal(&copiers->was_done);
    }
    pthread_mutex_unlock(&copiers->lock);
    return NULL;
}

void copiers_start(struct copiers *copiers, size_t bytes)
{
    const int spare_cores = bytes >= WORTHWHILE_BYTES ? platform_core_count() - 1 : 0;
    if (spare_cores < 1)
        return;
    *copiers = (struct copiers){.process = getpid(),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .was_posted = PTHREAD_COND_INITIALIZER,
                                .was_done = PTHREAD_COND_INITIALIZER};

    /* A fault in the program's memory must still reach its handler, if it has one. */
    sigset_t blocked, own;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &own);
    while (copiers->count < MOST_COPIERS && copiers->count < spare_cores &&
           pthread_create(&copiers->threads[copiers->count], NULL, serve, copiers) == 0)
        copiers->count++;
    pthread_sigmask(SIG_SETMASK, &own, NULL);
}

/* A signal handler may fork while the transfer waits, and the child has none of them. */
static bool has_threads(const struct copiers *copiers)
{
    return copiers->count > 0 && copiers->process == getpid();
}

void copiers_post(struct copiers *copiers, void *to, const void *from, size_t bytes)
{
    if (!has_threads(copiers)) {
        memcpy(to, from, bytes);
        return;
    }
    pthread_mutex_lock(&copiers->lock);
    copiers->copies[copiers->posted++ % MOST_COPIES] = (struct copy){to, from, bytes, false};
    pthread_mutex_unlock(&copiers->lock);
    pthread_cond_signal(&copiers->was_posted);
}

void copiers_await(struct copiers *copiers)
{
    if (!has_threads(copiers))
        return;
    pthread_mutex_lock(&copiers->lock);
    while (!copiers->copies[copiers->awaited % MOST_COPIES].is_done)
        pthread_cond_wait(&copiers->was_done, &copiers->lock);
    copiers->awaited++;
    pthread_mutex_unlock(&copiers->lock);
}

void copiers_stop(struct copiers *copiers)
{
    if (!has_threads(copiers))
        return;
    pthread_mutex_lock(&copiers->lock);
    copiers->is_stopping = true;
    pthread_mutex_unlock(&copiers->lock);
    pthread_cond_broadcast(&copiers->was_posted);
    for (int i = 0; i < copiers->count; i++)
        pthread_join(copiers->threads[i], NULL);
    pthread_cond_destroy(&copiers->was_done);
    pthread_cond_destroy(&copiers->was_posted);
    pthread_mutex_destroy(&copiers->lock);
}
