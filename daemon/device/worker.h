/* The threads that own a device's contexts and pool. They meet the loop only at the mailbox.
 *
 * Each thread has a context, and so a stream, of its own. A thread takes any job that fairness.h
 * gives it, and another is started or woken when there is more that could run beside it. */
#ifndef DAEMON_DEVICE_WORKER_H
#define DAEMON_DEVICE_WORKER_H

#include "daemon/device/execute.h"
#include "daemon/device/fairness.h"
#include "daemon/device/quiet.h"
#include "proto/spin.h"

#include <pthread.h>
#include <uv.h>

struct device_figures {
    struct pool_usage usage;
    struct spill_figures spill;
    struct backend_counters counters;
    struct backend_backlog backlog; /* `counters` includes its compilations */
    uint64_t detours;
    uint64_t busy_ns; /* with any work in flight */
    bool is_lost;
};

/* Each side polls its flags, so they lie apart from what the other side works on. */
struct mailbox {
    char before[CACHE_LINE_BYTES];
    _Atomic bool has_news;    /* since a thread last looked */
    _Atomic bool is_summoned; /* the thread that spins is wanted */
    _Atomic bool wants_stop;
    char between[CACHE_LINE_BYTES];
    _Atomic bool has_completed; /* since the loop last looked */
    char after[CACHE_LINE_BYTES];

    pthread_mutex_t lock; /* guards the rest, and changes to the flags */
    /* To the worker: */
    struct job_list submitted;
    bool job_changed, wants_trim;
    bool is_called;                       /* a thread is on its way to look */
    unsigned sleepers, spinners, workers; /* a bit for each thread */
    /* To the loop, which `wakeup` calls unless it is watching: */
    bool is_watched;
    struct job_list completed;
    struct device_figures figures;
    uv_async_t wakeup;
};

/* One thread. */
struct executor {
    struct execution execution; /* first, so that `take_workspace` can find the rest */
    struct worker *worker;
    pthread_t thread;
    pthread_cond_t called; /* with the mailbox's lock */
    struct turn turn;
    struct spin spin;
    bool opens_at_once;
    bool is_urgent;              /* its stream, now */
    bool has_released;           /* since its last finish */
    uint64_t reserved_bytes;     /* its part of the spill's */
    struct block_list workspace; /* of the present call */
    uint64_t missed_bytes;       /* all the workspace that it asked for, if work was in the way */
    struct backend_counters counted; /* what the worker's figures include */
};

struct worker {
    /* Set before worker_start, with the schedule's spill, and constant from then on: */
    const char *name;
    const struct backend *backend;
    const struct backend *host_backend; /* for detours; or NULL */
    const struct device_info *info;
    const struct backend_options *options;
    int ordinal;
    bool opens_at_once;         /* else at its first job: an open GPU context takes memory */
    enum spin_style spin_style; /* how its threads and the loop await the next job */

    struct mailbox mailbox;

    pthread_mutex_t lock; /* guards the rest; taken before the mailbox's */
    struct schedule schedule;
    struct fairness fairness;
    struct quiet quiet;
    struct device_figures figures;
    int turn_count;
    uint64_t busy_since_ns;
    uint64_t alarm_ns; /* a retry that a sleeping thread has been told of */
    struct executor executors[MOST_TURNS];
    int executor_count, open_count;
    int opening_count; /* of the threads that worker_open_more has started; no turn starts before */
    struct failure loss; /* constant once the figures say `is_lost`, and then the loop's to read */
};

/* Initialises all of the mailbox but `wakeup`. */
ad_status worker_start(struct worker *worker, struct error *error);

/* Waits for the threads to end. No job may be outstanding. */
void worker_stop(struct worker *worker);

/* Has a thread look at the mailbox soon. With the mailbox's lock; the caller signals the condition
 * that this gives, if any, after the unlock. With `may_wait`, a thread that is at work will do. */
pthread_cond_t *worker_call(struct worker *worker, bool may_wait);

/* For executor.c, with the worker's lock: */
bool worker_receive(struct worker *worker); /* false means stop */
void worker_report(struct worker *worker);
void worker_open_more(struct worker *worker); /* after the first context has been opened */
void worker_summon(struct worker *worker);    /* another thread */
void worker_share_out(struct worker *worker); /* before a wait for the backend */

/* The same before a wait that may be long, once this thread has moved what it had to. Others may
 * have waited for that, or relied on this thread's alarm. */
void worker_stand_aside(struct executor *executor);

#endif
