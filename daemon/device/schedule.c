#include "daemon/device/schedule.h"

void schedule_init(struct schedule *schedule)
{
    TAILQ_INIT(&schedule->queued);
    TAILQ_INIT(&schedule->ended);
    TAILQ_INIT(&schedule->shares);
}

static void enlist(struct schedule *schedule, struct lane *lane)
{
    struct share *share = lane->share;
    if (TAILQ_EMPTY(&share->lanes)) {
        TAILQ_INIT(&share->lanes);
        TAILQ_INSERT_TAIL(&schedule->shares, share, link);
    }
    TAILQ_INSERT_TAIL(&share->lanes, lane, link);
}

static void delist(struct schedule *schedule, struct lane *lane)
{
    struct share *share = lane->share;
    TAILQ_REMOVE(&share->lanes, lane, link);
    if (TAILQ_EMPTY(&share->lanes))
        TAILQ_REMOVE(&schedule->shares, share, link);
}

static void move_to_back(struct schedule *schedule, struct lane *lane)
{
    struct share *share = lane->share;
    TAILQ_REMOVE(&share->lanes, lane, link);
    TAILQ_INSERT_TAIL(&share->lanes, lane, link);
    TAILQ_REMOVE(&schedule->shares, share, link);
    TAILQ_INSERT_TAIL(&schedule->shares, share, link);
}

static void move_to_front(struct schedule *schedule, struct lane *lane)
{
    struct share *share = lane->share;
    TAILQ_REMOVE(&share->lanes, lane, link);
    TAILQ_INSERT_HEAD(&share->lanes, lane, link);
    TAILQ_REMOVE(&schedule->shares, share, link);
    TAILQ_INSERT_HEAD(&schedule->shares, share, link);
}

/* The stream that has all the unfinished work on a slot, or NULL if several have some. */
static const struct stream *sole_user(const struct slot *slot)
{
    const struct turn *turn = TAILQ_FIRST(&slot->accesses)->job->turn;
    const struct access *access;
    TAILQ_FOREACH (access, &slot->accesses, link)
        if (access->job->turn != turn)
            return NULL;
    return &turn->stream;
}

void schedule_collect(struct schedule *schedule, struct slot *slot)
{
    if (!slot->free_job || slot->waiting_count > 0 || slot->is_moving)
        return;
    if (TAILQ_EMPTY(&slot->accesses)) {
        spill_vacate(&schedule->spill, slot, NULL, schedule_now_ms(schedule));
        failure_release(slot->failure);
        TAILQ_INSERT_TAIL(&schedule->ended, slot->free_job, link);
        *slot = (struct slot){0};
        return;
    }
    /* Later work of the same turn can have the memory at once. */
    const struct stream *user = slot->block ? sole_user(slot) : NULL;
    if (user)
        spill_vacate(&schedule->spill, slot, user, schedule_now_ms(schedule));
}

static bool is_access_ready(const struct slot *slot, const struct access *access,
                            const struct turn *turn)
{
    if (slot->is_moving && job_uses_memory(access->job))
        return false;
    if (!access->writes && slot->write_count == 0)
        return true;
    for (const struct access *earlier = TAILQ_FIRST(&slot->accesses); earlier->job != access->job;
         earlier = TAILQ_NEXT(earlier, link))
        if ((earlier->writes || access->writes) &&
            !(earlier->job->is_issued && earlier->job->turn == turn))
            return false;
    return true;
}

bool schedule_is_ready(const struct schedule *schedule, const struct job *job,
                       const struct turn *turn)
{
    if (job->is_dropped)
        return true;
    if (job->state == JOB_HELD)
        return false;
    for (int i = 0; i < job->access_count; i++) {
        const struct slot *slot = slot_at(&schedule->slots, job, i);
        if (slot && !is_access_ready(slot, &job->accesses[i], turn))
            return false;
    }
    return true;
}

static void queue_accesses(struct schedule *schedule, struct job *job)
{
    for (int i = 0; i < job->access_count; i++) {
        struct slot *slot = slot_at(&schedule->slots, job, i);
        if (!slot)
            continue;
        if (TAILQ_EMPTY(&slot->accesses))
            TAILQ_INIT(&slot->accesses);
        job->accesses[i].job = job;
        TAILQ_INSERT_TAIL(&slot->accesses, &job->accesses[i], link);
        slot->bytes = job->accesses[i].bytes;
        slot->write_count += job->accesses[i].writes;
        slot->waiting_count++;
        schedule->needs_sweep |= slot->parked_count > 0;
    }
}

void schedule_add(struct schedule *schedule, struct job *job)
{
    if (job->kind == JOB_FREE) {
        struct slot *slot = slot_of(&schedule->slots, job->accesses[0].buffer);
        slot->free_job = job;
        schedule->needs_sweep |= slot->write_count > 0 && slot->waiting_count > 0;
        schedule_collect(schedule, slot);
        return;
    }
    if (job->kind == JOB_DEMOTE) {
        spill_demote(&schedule->spill, job->owner);
        TAILQ_INSERT_TAIL(&schedule->ended, job, link);
        return;
    }
    queue_accesses(schedule, job);
    schedule->needs_sweep |= job->lane->is_away;

    /* One thread of a client can read while another waits for a long computation. */
    const bool passes = job->kind == JOB_DOWNLOAD &&
                        (job->lane->turn || !TAILQ_EMPTY(&job->lane->jobs)) &&
                        schedule_is_ready(schedule, job, NULL);
    job->queue = passes ? &job->lane->share->errands : job->lane;
    if (TAILQ_EMPTY(&job->queue->jobs))
        enlist(schedule, job->queue);
    TAILQ_INSERT_TAIL(&job->queue->jobs, job, lane_link);
    TAILQ_INSERT_TAIL(&schedule->queued, job, link);
    schedule->needs_sweep |=
        job->queue->parked_count > 0 && job->lane->share->bytes > job->lane->share->quota;
}

struct job *schedule_head(const struct lane *lane)
{
    struct job *job = TAILQ_FIRST(&lane->jobs);
    while (job && job->is_parked)
        job = TAILQ_NEXT(job, lane_link);
    return job;
}

void schedule_claim(struct schedule *schedule, struct job *job, struct turn *turn)
{
    turn->steps++;
    job->queue->turn = turn;
    move_to_back(schedule, job->queue);
    if (job->turn)
        return;
    job->turn = turn;
    TAILQ_INSERT_TAIL(&turn->jobs, job, turn_link);
    for (int i = 0; i < job->access_count && job_uses_memory(job); i++)
        if (slot_at(&schedule->slots, job, i))
            spill_pin(&schedule->spill, slot_at(&schedule->slots, job, i));
}

static void leave_queues(struct schedule *schedule, struct job *job)
{
    TAILQ_REMOVE(&job->queue->jobs, job, lane_link);
    if (TAILQ_EMPTY(&job->queue->jobs))
        delist(schedule, job->queue);
    TAILQ_REMOVE(&schedule->queued, job, link);
    job->is_issued = true;
}

void schedule_issue(struct schedule *schedule, struct job *job)
{
    leave_queues(schedule, job);
    /* A backend may fetch a result more cheaply if nothing comes between it and its download. */
    const struct job *next = TAILQ_FIRST(&job->queue->jobs);
    if (job->kind == JOB_PROGRAM && next && next->kind == JOB_DOWNLOAD)
        move_to_front(schedule, job->queue);
    for (int i = 0; i < job->access_count; i++) {
        struct slot *slot = slot_at(&schedule->slots, job, i);
        if (slot && --slot->waiting_count == 0)
            schedule_collect(schedule, slot);
    }
}

static void end_job(struct schedule *schedule, struct job *job, bool was_issued)
{
    for (int i = 0; i < job->access_count; i++) {
        struct slot *slot = slot_at(&schedule->slots, job, i);
        if (!slot)
            continue;
        TAILQ_REMOVE(&slot->accesses, &job->accesses[i], link);
        slot->write_count -= job->accesses[i].writes;
        slot->waiting_count -= !was_issued;
        schedule_collect(schedule, slot);
    }
    TAILQ_INSERT_TAIL(&schedule->ended, job, link);
}

void schedule_drop(struct schedule *schedule, struct job *job)
{
    leave_queues(schedule, job);
    spill_note_work(&schedule->spill, job->queue, schedule->now_ns);
    end_job(schedule, job, false);
}

void schedule_settle(struct schedule *schedule, struct turn *turn)
{
    for (struct job *job; (job = TAILQ_FIRST(&turn->jobs));) {
        TAILQ_REMOVE(&turn->jobs, job, turn_link);
        for (int i = 0; i < job->access_count && job_uses_memory(job); i++)
            if (slot_at(&schedule->slots, job, i))
                spill_unpin(&schedule->spill, slot_at(&schedule->slots, job, i));
        if (job->queue->is_away)
            spill_demote(&schedule->spill, job->queue);
        job->queue->turn = NULL;
        spill_note_work(&schedule->spill, job->queue, schedule->now_ns);
        if (job->is_issued)
            end_job(schedule, job, true);
        else
            job->turn = NULL;
    }
    turn->steps = 0;
}

/* The first failure among the accesses that are not ignored, or NULL. */
static struct failure *find_failure(const struct schedule *schedule, const struct job *job,
                                    uint64_t ignores)
{
    for (int i = 0; i < job->access_count; i++) {
        const struct slot *slot = slot_at(&schedule->slots, job, i);
        if (slot && slot->failure && !(i < PROGRAM_MAX_OPERANDS && (ignores >> i & 1)))
            return slot->failure;
    }
    return NULL;
}

void schedule_inherit(struct schedule *schedule, struct job *job)
{
    struct failure *first = failure_share(find_failure(schedule, job, 0));
    if (!first)
        return;

    /* An output may have an input's buffer, so all are decided before any is changed. */
    struct failure *outcomes[PROGRAM_MAX_OPERANDS] = {0};
    const int count = job->kind == JOB_PROGRAM ? job->access_count : 0;
    bool has_sound_output = false;
    for (int i = 0; i < count; i++) {
        if (!job->accesses[i].writes)
            continue;
        outcomes[i] = failure_share(find_failure(schedule, job, job->accesses[i].ignores));
        has_sound_output |= !outcomes[i];
    }
    for (int i = 0; i < count; i++) {
        if (!job->accesses[i].writes)
            continue;
        failure_release(slot_at(&schedule->slots, job, i)->failure);
        slot_at(&schedule->slots, job, i)->failure = outcomes[i];
    }
    if (!has_sound_output)
        schedule_fail(schedule, job, first);
    failure_release(first);
}

void schedule_fail(struct schedule *schedule, struct job *job, struct failure *failure)
{
    if (!job->failure)
        job->failure = failure_share(failure);
    for (int i = 0; i < job->access_count; i++) {
        struct slot *slot = slot_at(&schedule->slots, job, i);
        if (slot && job->accesses[i].writes && !slot->failure)
            slot->failure = failure_share(failure);
    }
}
