#include "daemon/device/fairness.h"

enum {
    SLICE_NS = 10000000,
    MOST_STEPS = 64,
    LONE_SCALE = 4,
    CREDIT_NS = 2 * SLICE_NS,     /* that a user can save up by being idle */
    LEAD_NS = SLICE_NS,           /* beyond which its short and blocking work waits too */
    MOST_LEAD_NS = 10 * SLICE_NS, /* that work which ran beside the others' can cost it */
    CONTEST_NS = 1000000000,
    /* A client that waits for each result has nothing queued when its turn comes round. If it is
     * owed time, the device waits this long for it. */
    GRACE_NS = 2000000,
};

/* Loads, in slices. */
static const double short_job = 0.005, uncut_job = 3, short_turn = 0.02, long_turn = 0.5;

static uint64_t virtual_time(const struct fairness *fairness, const struct share *share)
{
    return share->virtual_ns > fairness->floor_ns ? share->virtual_ns : fairness->floor_ns;
}

static void advance(struct fairness *fairness, struct share *share, uint64_t ns)
{
    share->virtual_ns = virtual_time(fairness, share) + ns / share->weight;
}

static void raise_floor(struct fairness *fairness, const struct share *share, uint64_t lead_ns)
{
    if (share->virtual_ns > fairness->floor_ns + lead_ns)
        fairness->floor_ns = share->virtual_ns - lead_ns;
}

/* A library may load or compile its kernels for the first product of each kind. */
static uint32_t product_kind(const struct job *job)
{
    if (job->kind != JOB_GEMM)
        return 0;
    const struct slicing *slicing = &job->gemm->slicing;
    const int64_t *last = slicing->chunks + slicing->axes;
    const int form = (last[-1] == 1 || last[-2] == 1) + 2 * (last[-3] > 1);
    return 1U << (4 * (job->gemm->gemm.type - AD_FLOAT32) + form);
}

static enum pace pace_of(const struct fairness *fairness, const struct job *job,
                         const struct demand *demand)
{
    if (job->is_dropped)
        return PACE_SHORT;
    if (demand->lacking_bytes > 0 || demand->spilled_bytes > 0 || job->slice_load > uncut_job ||
        (product_kind(job) & ~fairness->tried_products))
        return PACE_BLOCKING;
    if (job->slice_load < short_job)
        return PACE_SHORT;
    return job->kind == JOB_ROUTINE && routine_is_library(&job->routine->routine) ? PACE_BLOCKING
                                                                                  : PACE_LONG;
}

void fairness_note_arrival(const struct job *job, uint64_t now_ns)
{
    if (!job->lane || job->slice_load < short_job)
        return;
    struct share *share = job->lane->share;
    if (share->paused_at_ns)
        share->late_count = now_ns - share->paused_at_ns < GRACE_NS ? 0 : share->late_count + 1;
    share->paused_at_ns = 0;
}

/* Whether the turn can take on work of this pace from the lane. */
static bool has_place(const struct fairness *fairness, const struct turn *turn,
                      const struct lane *lane, enum pace pace)
{
    const enum pace own = turn && turn->steps ? turn->pace : PACE_NONE;
    if (pace == PACE_SHORT)
        return own == PACE_NONE ? fairness->turns[PACE_SHORT] < MOST_SHORT_TURNS
                                : own == PACE_SHORT || turn->lane == lane;
    if (own != PACE_NONE && (turn->lane != lane || turn->is_urgent || turn->has_reply))
        return false;
    if (pace == own)
        return true;
    return pace == PACE_LONG
               ? fairness->turns[PACE_LONG] == 0
               : fairness->turns[PACE_BLOCKING] < MOST_BLOCKING_TURNS && !lane->share->is_blocking;
}

/* The lane's next job, if its buffers and the memory allow it to run in some turn. */
static bool assess(const struct fairness *fairness, struct schedule *schedule,
                   const struct lane *lane, struct choice *choice, uint64_t *retry_ns)
{
    struct job *job = choice->job = schedule_head(lane);
    if (!job || !schedule_is_ready(schedule, job, lane->turn))
        return false;
    choice->demand = demand_of(schedule, job);
    choice->pace = pace_of(fairness, job, &choice->demand);
    return demand_can_be_met(schedule, job, &choice->demand, retry_ns);
}

/* A user may be late only because others' work took the processors that it needed, so it gets
 * another chance now and then. */
static bool is_expected(const struct share *share)
{
    enum { CHANCE = 8 };
    return share->paused_at_ns && (share->late_count <= 1 || share->late_count % CHANCE == 0);
}

static uint64_t grace_end(const struct fairness *fairness)
{
    const struct share *share = fairness->last_share;
    return share && is_expected(share) ? share->paused_at_ns + GRACE_NS : 0;
}

/* The wait for a user is free for as long as its last turn took. Beyond that it pays. */
static uint64_t cost_of_waiting(const struct fairness *fairness, uint64_t now_ns)
{
    const uint64_t free_until = 2 * fairness->last_end_ns - fairness->last_start_ns;
    const uint64_t latest = fairness->last_end_ns + GRACE_NS,
                   end = now_ns < latest ? now_ns : latest;
    return end > free_until ? end - free_until : 0;
}

/* Whether long work of this user should wait for the last one to come back. */
static bool must_yield(const struct fairness *fairness, const struct share *share, uint64_t now_ns)
{
    const struct share *last = fairness->last_share;
    return now_ns < grace_end(fairness) && share != last &&
           virtual_time(fairness, last) < virtual_time(fairness, share);
}

/* The device stands idle for some microseconds between two turns. So while no other lane has a job,
 * a turn of small jobs may be longer. */
static bool is_full(const struct schedule *schedule, const struct turn *turn)
{
    if (!turn || turn->steps == 0)
        return false;
    const int scale = schedule_is_alone(schedule, turn->lane) ? LONE_SCALE : 1;
    return turn->steps >= scale * MOST_STEPS ||
           turn->load >= (turn->pace == PACE_SHORT ? scale * short_turn : long_turn) ||
           (turn->has_reply && turn->pace != PACE_SHORT);
}

struct search {
    struct choice best;
    uint64_t best_ns;     /* its user's virtual time */
    uint64_t neediest_ns; /* the least of a user with long work that could run */
    uint64_t retry_ns;
};

/* Takes the first job of the user's that the turn can have. Short jobs that lack a place get one
 * within microseconds, so what lies behind a crowd of them can wait for a later search. */
static void search_share(struct fairness *fairness, struct schedule *schedule,
                         const struct turn *turn, const struct share *share, struct search *search)
{
    enum { CROWD = 16 };
    const uint64_t own_ns = virtual_time(fairness, share);
    int short_count = 0;
    for (const struct lane *lane = TAILQ_FIRST(&share->lanes);
         lane && own_ns < search->best_ns && short_count < CROWD; lane = TAILQ_NEXT(lane, link)) {
        struct choice choice;
        if ((lane->turn && lane->turn != turn) ||
            !assess(fairness, schedule, lane, &choice, &search->retry_ns))
            continue;
        short_count += choice.pace == PACE_SHORT;
        if (choice.pace == PACE_LONG && own_ns < search->neediest_ns)
            search->neediest_ns = own_ns;
        /* Memory is pushed out only by a turn that pins none itself. */
        if (!has_place(fairness, turn, lane, choice.pace) ||
            (choice.demand.lacking_bytes > 0 && turn && turn->steps > 0))
            continue;
        if (choice.pace == PACE_LONG && !fairness->running &&
            must_yield(fairness, share, schedule->now_ns)) {
            if (grace_end(fairness) < search->retry_ns)
                search->retry_ns = grace_end(fairness);
            fairness->is_waiting = true;
            continue;
        }
        search->best = choice;
        search->best_ns = own_ns;
    }
}

struct choice fairness_choose(struct fairness *fairness, struct schedule *schedule,
                              const struct turn *turn)
{
    struct search search = {
        .best_ns = UINT64_MAX,
        .neediest_ns = fairness->running ? virtual_time(fairness, fairness->running) : UINT64_MAX,
        .retry_ns = UINT64_MAX,
    };
    const struct share *share = is_full(schedule, turn) ? NULL : TAILQ_FIRST(&schedule->shares);
    for (; share; share = TAILQ_NEXT(share, link))
        search_share(fairness, schedule, turn, share, &search);

    const bool starts_long = search.best.pace == PACE_LONG && !fairness->running;
    if (search.best_ns > search.neediest_ns &&
        search.best_ns - search.neediest_ns > (starts_long ? 0 : LEAD_NS))
        search.best.job = NULL;
    search.best.retry_ns = search.retry_ns;
    return search.best;
}

static void leave_pace(struct fairness *fairness, struct turn *turn)
{
    if (turn->pace != PACE_NONE)
        fairness->turns[turn->pace]--;
    if (turn->pace == PACE_LONG)
        fairness->running = NULL;
    if (turn->pace == PACE_BLOCKING)
        turn->lane->share->is_blocking = false;
    turn->pace = PACE_NONE;
}

static void enter_pace(struct fairness *fairness, struct turn *turn, enum pace pace,
                       uint64_t now_ns)
{
    leave_pace(fairness, turn);
    turn->pace = pace;
    fairness->turns[pace]++;
    if (pace == PACE_BLOCKING)
        turn->lane->share->is_blocking = true;
    if (pace != PACE_LONG)
        return;
    if (fairness->is_waiting)
        advance(fairness, fairness->last_share, cost_of_waiting(fairness, now_ns));
    fairness->is_waiting = false;
    fairness->running = turn->lane->share;
    raise_floor(fairness, fairness->running, CREDIT_NS);
}

void fairness_grant(struct fairness *fairness, const struct choice *choice, struct turn *turn,
                    uint64_t now_ns)
{
    const struct job *job = choice->job;
    if (turn->steps == 0) {
        const bool meets_others = job->queue != fairness->last_lane
                                      ? now_ns < fairness->last_end_ns + CONTEST_NS
                                      : now_ns < fairness->contested_until_ns;
        turn->lane = job->queue;
        turn->is_urgent =
            choice->pace == PACE_SHORT &&
            (meets_others || fairness->turns[PACE_LONG] > 0 || fairness->turns[PACE_BLOCKING] > 0);
        turn->has_reply = false;
        turn->load = 0;
        turn->start_ns = now_ns;
    }
    if (turn->pace == PACE_NONE || (choice->pace != PACE_SHORT && choice->pace != turn->pace))
        enter_pace(fairness, turn, choice->pace, now_ns);
    if (turn->lane != job->queue)
        turn->lane = NULL;
    turn->has_reply |= job->kind == JOB_WAIT || job->kind == JOB_DOWNLOAD;
    turn->load += job->is_dropped ? 0 : job->slice_load;
}

void fairness_charge(struct fairness *fairness, struct turn *turn, bool has_compiled,
                     uint64_t now_ns)
{
    enum { LAUNCH_NS = 2000, DOUBT = 8 };
    const uint64_t elapsed = now_ns - turn->start_ns;
    const uint64_t most =
        (uint64_t)(DOUBT * turn->load * SLICE_NS) + LAUNCH_NS * (uint64_t)turn->steps;
    /* Most of a short turn is latency, during which the device is free for others. */
    const uint64_t used =
        (has_compiled || turn->pace == PACE_SHORT) && most < elapsed ? most : elapsed;

    uint64_t count = 0;
    const struct job *job;
    TAILQ_FOREACH (job, &turn->jobs, turn_link)
        count++;
    TAILQ_FOREACH (job, &turn->jobs, turn_link) {
        struct share *share = job->lane->share;
        job->lane->busy_ns += used / count;
        share->busy_ns += used / count;
        advance(fairness, share, used / count);
        if (turn->pace != PACE_LONG)
            raise_floor(fairness, share, MOST_LEAD_NS);
        fairness->tried_products |= job->next_slice > 0 ? product_kind(job) : 0;
    }
    if (turn->pace == PACE_LONG) {
        if (turn->lane != fairness->last_lane)
            fairness->contested_until_ns = fairness->last_end_ns + CONTEST_NS;
        fairness->last_share = turn->lane->share;
        fairness->last_lane = turn->lane;
        fairness->last_start_ns = turn->start_ns;
        fairness->last_end_ns = turn->lane->share->paused_at_ns = now_ns;
    }
    leave_pace(fairness, turn);
}
