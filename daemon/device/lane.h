/* Whose work a job is: a session's lane, and a user's share, on one device. */
#ifndef DAEMON_DEVICE_LANE_H
#define DAEMON_DEVICE_LANE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

TAILQ_HEAD(job_list, job);

/* Jobs that start in order, except that a download of finished bytes need not wait. */
struct lane {
    struct submitter *submitter;
    struct device *device;
    struct share *share;
    _Atomic uint64_t busy_ns; /* the device time that it has had */
    _Atomic bool is_away;     /* see device_set_away */

    /* The worker's: */
    struct turn *_Atomic turn; /* has unfinished work of it, and so alone may start more */
    struct job_list jobs;      /* those that are not yet wholly with the backend */
    TAILQ_ENTRY(lane) link;
    _Atomic int parked_count; /* the loop may read it */
};

/* It lasts as long as the device. */
struct share {
    _Atomic uint64_t quota; /* UINT64_MAX for none */
    _Atomic unsigned weight;
    _Atomic uint64_t busy_ns, spilled_bytes;
    uint64_t jobs; /* outstanding; the loop's */

    /* The worker's: */
    TAILQ_HEAD(, lane) lanes; /* those with jobs, the next to have a turn first */
    TAILQ_ENTRY(share) link;
    struct lane errands;   /* downloads that have left their own lanes */
    uint64_t bytes;        /* allocated or spilled, including what is released but still read */
    uint64_t virtual_ns;   /* its device time over its weight */
    uint64_t paused_at_ns; /* when its last long turn ended; 0 once it has come back */
    unsigned late_count;   /* how often in a row it has not come back soon */
    bool is_blocking;      /* it has a blocking turn now */
};

#endif
