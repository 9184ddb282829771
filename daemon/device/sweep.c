#include "daemon/device/sweep.h"

/* In a lane. Back-pressure does not count parked jobs, so this is what bounds them. */
enum { MOST_PARKED = 256 };

struct verdict {
    bool is_needed;   /* a result of it can still be seen */
    bool is_wanted;   /* a later job that will run must wait for it */
    bool is_forsaken; /* a cancelled or parked job reads a result of it */
};

static struct verdict judge(const struct slots *slots, const struct job *job)
{
    struct verdict verdict = {0};
    bool has_results = false;
    for (int i = 0; i < job->access_count; i++) {
        const struct slot *slot = slot_at(slots, job, i);
        if (!slot)
            continue;
        verdict.is_wanted |= slot->overwritten == slots->pass;
        if (!job->accesses[i].writes)
            continue;
        has_results = true;
        verdict.is_needed |= !slot->free_job || slot->needed == slots->pass;
        verdict.is_wanted |= slot->wanted == slots->pass;
        verdict.is_forsaken |= slot->forsaken == slots->pass;
    }
    verdict.is_needed |= !has_results && job->state != JOB_CANCELLED;
    return verdict;
}

static void set_parked(struct slots *slots, struct job *job, bool is_parked)
{
    const int change = is_parked - job->is_parked;
    if (change == 0)
        return;
    job->is_parked = is_parked;
    job->queue->parked_count += change;
    for (int i = 0; i < job->access_count; i++)
        if (slot_at(slots, job, i))
            slot_at(slots, job, i)->parked_count += change;
}

void sweep_unpark(struct schedule *schedule, struct job *job)
{
    set_parked(&schedule->slots, job, false);
}

static bool may_park(const struct job *job)
{
    const struct share *share = job->queue->share;
    return job->kind != JOB_UPLOAD && share->bytes <= share->quota &&
           (job->is_parked || job->is_suspended || job->queue->parked_count < MOST_PARKED);
}

/* Tells the earlier jobs what this one asks of them. */
static void stamp(struct slots *slots, const struct job *job)
{
    for (int i = 0; i < job->access_count; i++) {
        struct slot *slot = slot_at(slots, job, i);
        if (!slot)
            continue;
        if (job->is_parked || job->state == JOB_CANCELLED)
            slot->forsaken = slots->pass;
        if (job->is_dropped)
            continue;
        if (!job->accesses[i].writes)
            slot->needed = slots->pass;
        if (!job->is_parked)
            *(job->accesses[i].writes ? &slot->overwritten : &slot->wanted) = slots->pass;
    }
}

void sweep(struct schedule *schedule)
{
    struct slots *slots = &schedule->slots;
    if (!schedule->needs_sweep)
        return;
    schedule->needs_sweep = false;
    slots->pass++;

    for (struct job *job = TAILQ_LAST(&schedule->queued, job_list), *earlier; job; job = earlier) {
        earlier = TAILQ_PREV(job, job_list, link);
        const struct verdict verdict = judge(slots, job);
        job->is_dropped |= !verdict.is_needed;
        const bool stays_parked = job->is_parked && !job->is_suspended;
        job->is_suspended = job->queue->is_away && !stays_parked;
        set_parked(slots, job,
                   !job->is_dropped && !verdict.is_wanted &&
                       (verdict.is_forsaken || stays_parked || job->is_suspended) && may_park(job));
        stamp(slots, job);
        if (job->is_dropped && !job->turn)
            schedule_drop(schedule, job);
    }
}
