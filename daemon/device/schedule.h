/* A device's jobs from their arrival to their end, and the order that their buffers impose: jobs
 * that share one keep the order of their submission, whatever their lanes. No I/O and no clock of
 * its own. Under the worker's lock. */
#ifndef DAEMON_DEVICE_SCHEDULE_H
#define DAEMON_DEVICE_SCHEDULE_H

#include "daemon/memory/spill.h"

/* How long a job keeps a thread and its stream, from the least to the most. */
enum pace {
    PACE_NONE,
    PACE_SHORT,    /* some microseconds: it runs beside anything */
    PACE_LONG,     /* slices that fill the device: one turn at a time, by fair shares */
    PACE_BLOCKING, /* cannot be cut, or waits on the host: one turn for each user, beside the rest
                    */
    PACE_COUNT,
};

/* The work that one thread hands to its stream before it waits for all of it. */
struct turn {
    struct stream stream;
    struct job_list jobs; /* linked by turn_link */
    int steps;

    /* For fairness.h: */
    enum pace pace;
    struct lane *lane; /* the only one so far, or NULL */
    bool is_urgent;    /* it wants the stream's high priority */
    bool has_reply;    /* a client waits for it */
    double load;       /* in slices */
    uint64_t start_ns;
};

struct schedule {
    struct slots slots;
    struct spill spill;
    uint64_t now_ns;
    struct job_list queued;     /* all lanes' jobs, oldest first */
    struct job_list ended;      /* for the loop */
    TAILQ_HEAD(, share) shares; /* those with jobs */
    bool needs_sweep;
};

void schedule_init(struct schedule *schedule);
void schedule_add(struct schedule *schedule, struct job *job);

/* The lane's next job, or NULL if all are parked. */
struct job *schedule_head(const struct lane *lane);

/* Whether all that must come before the job is finished, or issued in this turn. */
bool schedule_is_ready(const struct schedule *schedule, const struct job *job,
                       const struct turn *turn);

/* Makes the job and its lane the turn's, and pins its buffers, until schedule_settle. */
void schedule_claim(struct schedule *schedule, struct job *job, struct turn *turn);

/* Notes that the backend has all of a claimed job that it will ever get. */
void schedule_issue(struct schedule *schedule, struct job *job);

/* After the stream's finish: ends the turn's issued jobs, and lets the others go. */
void schedule_settle(struct schedule *schedule, struct turn *turn);

/* Ends a job that no turn has, without running it. */
void schedule_drop(struct schedule *schedule, struct job *job);

/* Frees a released buffer's memory, and then its id, as soon as the jobs that use it allow. */
void schedule_collect(struct schedule *schedule, struct slot *slot);

/* Passes the failures of the job's buffers on to the outputs that they concern. If that is all of
 * them, the job fails. */
void schedule_inherit(struct schedule *schedule, struct job *job);

/* Makes this the outcome of the job and of all that it writes, unless they have failed before. */
void schedule_fail(struct schedule *schedule, struct job *job, struct failure *failure);

/* Whether this lane has jobs and no other has. */
static inline bool schedule_is_alone(const struct schedule *schedule, const struct lane *lane)
{
    const struct share *share = TAILQ_FIRST(&schedule->shares);
    return share && !TAILQ_NEXT(share, link) && TAILQ_FIRST(&share->lanes) == lane &&
           !TAILQ_NEXT(lane, link);
}

static inline uint64_t schedule_now_ms(const struct schedule *schedule)
{
    return schedule->now_ns / 1000000;
}

#endif
