#include "daemon/device/executor.h"

#include "daemon/admin/log.h"
#include "daemon/device/diagnosis.h"
#include "daemon/device/provision.h"
#include "daemon/device/sweep.h"
#include "daemon/device/upkeep.h"

void executor_init(struct executor *executor, struct worker *worker)
{
    *executor = (struct executor){
        .worker = worker,
        .spin.style = worker->spin_style,
        .execution = {.routine.take_workspace = provision_workspace,
                      .backend = worker->backend,
                      .detour = {worker->host_backend, worker->options,
                                 worker->schedule.spill.pool.limit, NULL, 0}},
    };
    TAILQ_INIT(&executor->turn.jobs);
    TAILQ_INIT(&executor->workspace);
}

ad_status executor_open(struct executor *executor, struct error *error)
{
    struct worker *worker = executor->worker;
    struct context *context = NULL;
    pthread_mutex_unlock(&worker->lock);
    const ad_status status =
        worker->backend->open(worker->options, worker->ordinal, &context, error);
    spin_lock(&worker->lock);
    if (status == AD_OK) {
        executor->execution.context = context;
        if (++worker->open_count == 1)
            worker_open_more(worker);
    }
    return status;
}

void executor_close(struct executor *executor)
{
    struct worker *worker = executor->worker;
    struct error ignored;
    pool_trim(&worker->schedule.spill.pool);
    provision_finish(executor, &ignored);
    pthread_mutex_unlock(&worker->lock);
    if (executor->execution.context)
        worker->backend->close(executor->execution.context);
    detour_close(&executor->execution.detour);
    spin_lock(&worker->lock);
}

static void fail_job(struct executor *executor, struct job *job, struct error *error)
{
    struct failure *failure = diagnose(executor, error);
    schedule_fail(&executor->worker->schedule, job, failure);
    failure_release(failure);
}

/* Whether the job is to run. From here on it cannot be cancelled. */
static bool start(struct schedule *schedule, struct job *job)
{
    enum job_state queued = JOB_QUEUED;
    if (!atomic_compare_exchange_strong(&job->state, &queued, JOB_STARTED))
        return false;
    if (job->held_failure)
        schedule_fail(schedule, job, job->held_failure);
    else
        schedule_inherit(schedule, job);
    return true;
}

static ad_status run_slice(struct executor *executor, struct job *job, struct error *error)
{
    struct worker *worker = executor->worker;
    struct execution *execution = &executor->execution;
    for (int i = 0; i < job->access_count; i++) {
        const struct slot *slot = slot_at(&worker->schedule.slots, job, i);
        execution->memory[i] = slot ? slot->block->memory : NULL;
    }
    upkeep_announce(executor, job);
    worker_stand_aside(executor);
    pthread_mutex_unlock(&worker->lock);
    const ad_status status = job_run_slice(execution, job, error);
    spin_lock(&worker->lock);
    provision_return_workspace(executor);
    if (status == AD_OK && job->kind == JOB_CHECK && !execution->holds)
        schedule_fail(&worker->schedule, job, job->verdict);
    return status;
}

/* After a call has failed: whether that was only for workspace that running work was in the way of.
 * The job then waits for that room as it does for its buffers. */
static bool postpone(struct executor *executor, struct job *job)
{
    const uint64_t bytes = executor->missed_bytes;
    if (bytes == 0 ||
        bytes + job_buffer_bytes(job, 0) > executor->worker->schedule.spill.pool.limit)
        return false;
    job->workspace_bytes = bytes;
    return true;
}

/* `unable` is why there is no context, if there is none. Returns whether the turn can go on. */
static bool step(struct executor *executor, const struct choice *choice, struct error *unable)
{
    struct worker *worker = executor->worker;
    struct schedule *schedule = &worker->schedule;
    struct job *job = choice->job;
    const bool runs =
        !job->is_dropped && (job->state == JOB_STARTED || start(schedule, job)) && !job->failure;
    struct error error;
    executor->missed_bytes = 0;
    if (runs && job->kind == JOB_TRIM) {
        job->copy->bytes = pool_trim(&schedule->spill.pool);
    } else if (runs && worker->figures.is_lost && job->access_count > 0) {
        schedule_fail(schedule, job, &worker->loss);
    } else if (runs && job_uses_memory(job)) {
        if (!executor->execution.context) {
            fail_job(executor, job, unable);
        } else if (provision_job(executor, job, &choice->demand, &error) != AD_OK ||
                   run_slice(executor, job, &error) != AD_OK) {
            if (postpone(executor, job))
                return false;
            fail_job(executor, job, &error);
        } else if (++job->next_slice < job_slice_count(job)) {
            return true;
        }
    }
    sweep_unpark(schedule, job);
    schedule_issue(schedule, job);
    return true;
}

static void count_calls(struct executor *executor)
{
    struct device_figures *figures = &executor->worker->figures;
    struct execution *execution = &executor->execution;
    const struct backend_counters now =
        execution->context ? execution->backend->counters(execution->context) : executor->counted;
    figures->counters.launches += now.launches - executor->counted.launches;
    figures->counters.compilations += now.compilations - executor->counted.compilations;
    figures->counters.interpreted += now.interpreted - executor->counted.interpreted;
    figures->counters.waits += now.waits - executor->counted.waits;
    upkeep_count(executor);
    figures->detours += execution->detour.count;
    executor->counted = now;
    execution->detour.count = 0;
}

static void end_turn(struct executor *executor)
{
    struct worker *worker = executor->worker;
    struct schedule *schedule = &worker->schedule;
    struct error error;
    provision_finish(executor, &error);
    if (executor->execution.late.status != AD_OK) {
        /* There is no telling which job it was, so all that ran are suspect. */
        struct failure *failure = diagnose(executor, &executor->execution.late);
        struct job *job;
        TAILQ_FOREACH (job, &executor->turn.jobs, turn_link)
            if (job->access_count > 0)
                schedule_fail(schedule, job, failure);
        failure_release(failure);
    }
    const uint64_t waits = executor->counted.waits;
    count_calls(executor);
    schedule->now_ns = uv_hrtime();
    fairness_charge(&worker->fairness, &executor->turn, executor->counted.waits != waits,
                    schedule->now_ns);
    schedule_settle(schedule, &executor->turn);
    executor->turn.stream.finishes++; /* for the blocks that settling gave back */
    worker->figures.busy_ns += schedule->now_ns - worker->busy_since_ns;
    worker->busy_since_ns = schedule->now_ns;
    worker->turn_count--;
}

/* Watches the stream and the mailbox for a moment, without the lock. True if mail came first. */
static bool await_mail(struct executor *executor)
{
    struct worker *worker = executor->worker;
    const struct execution *execution = &executor->execution;
    bool has_mail = false;
    pthread_mutex_unlock(&worker->lock);
    while (!has_mail && !execution->backend->is_finished(execution->context) &&
           spin_goes_on(&executor->spin))
        has_mail = worker->mailbox.has_news;
    spin_lock(&worker->lock);
    return has_mail;
}

/* The turn's next job, if there is one before its work ends. A lane's jobs often come one by one,
 * and the device would stand idle between them if each waited for the end of the one before. */
static struct choice choose_next(struct executor *executor)
{
    struct worker *worker = executor->worker;
    const struct turn *turn = &executor->turn;
    worker_receive(worker);
    struct choice choice = fairness_choose(&worker->fairness, &worker->schedule, turn);
    if (choice.job || !worker->backend->is_finished || !spin_begin(&executor->spin))
        return choice;
    for (worker_share_out(worker); await_mail(executor); worker_share_out(worker)) {
        worker_receive(worker);
        if (turn->has_reply)
            continue;
        choice = fairness_choose(&worker->fairness, &worker->schedule, turn);
        if (choice.job && choice.job->queue->turn == turn)
            return choice;
    }
    return (struct choice){0};
}

static void run_turn(struct executor *executor, struct choice choice, struct error *unable)
{
    struct worker *worker = executor->worker;
    struct schedule *schedule = &worker->schedule;
    struct execution *execution = &executor->execution;
    struct turn *turn = &executor->turn;
    execution->late.status = AD_OK;
    if (worker->turn_count++ == 0)
        worker->busy_since_ns = schedule->now_ns;
    while (choice.job) {
        fairness_grant(&worker->fairness, &choice, turn, schedule->now_ns);
        schedule_claim(schedule, choice.job, turn);
        if (turn->is_urgent != executor->is_urgent && execution->context &&
            execution->backend->set_urgent) {
            executor->is_urgent = turn->is_urgent;
            execution->backend->set_urgent(execution->context, turn->is_urgent);
        }
        worker_share_out(worker);
        if (!step(executor, &choice, unable) || !execution->context)
            break;
        choice = choose_next(executor);
    }
    worker_share_out(worker);
    end_turn(executor);
}

/* Gives evicted memory back. Returns whether it let go of the lock. */
static bool tidy(struct executor *executor)
{
    struct error error;
    if (!provision_has_leftovers(executor))
        return false;
    if (provision_finish(executor, &error) != AD_OK && !executor->worker->figures.is_lost)
        log_error("%s: %s", executor->worker->name, error.text);
    return true;
}

/* Whether an earlier thread, which a summons reaches first, has a context and no turn. */
static bool has_free_elder(const struct executor *executor)
{
    for (const struct executor *other = executor->worker->executors; other < executor; other++)
        if (other->execution.context && other->turn.steps == 0)
            return true;
    return false;
}

enum progress executor_work(struct executor *executor, uint64_t *retry_ns)
{
    struct worker *worker = executor->worker;
    struct schedule *schedule = &worker->schedule;
    struct choice choice = fairness_choose(&worker->fairness, schedule, NULL);
    const uint64_t due_ms = pool_expire(&schedule->spill.pool, schedule_now_ms(schedule));
    const enum quiet_advice advice = upkeep_run(executor, choice.job != NULL, &choice.retry_ns);
    if (advice == QUIET_TEND)
        return PROGRESS_MADE;
    if (advice == QUIET_HOLD || worker->opening_count > 0)
        choice.job = NULL;
    if (choice.job && !executor->execution.context && has_free_elder(executor)) {
        choice.job = NULL;
        worker_summon(worker);
    }
    const bool needs_context = choice.job && !worker->figures.is_lost &&
                               (job_uses_memory(choice.job) || worker->open_count > 0);
    struct error unable = {AD_ERROR_BACKEND, "the device is not open"};
    if (needs_context && !executor->execution.context) {
        if (executor_open(executor, &unable) == AD_OK)
            return PROGRESS_MADE;
        if (worker->open_count > 0) {
            log_warning("%s: less work will overlap: %s", worker->name, unable.text);
            return PROGRESS_UNABLE;
        }
        choice = fairness_choose(&worker->fairness, schedule, NULL);
    }

    if (choice.job)
        run_turn(executor, choice, &unable);
    worker_report(worker);
    const bool has_tidied = tidy(executor);
    if (!executor->execution.context && pool_can_collect(&schedule->spill.pool, NULL))
        worker_summon(worker);
    *retry_ns = due_ms < choice.retry_ns / 1000000 ? due_ms * 1000000 : choice.retry_ns;
    return choice.job || has_tidied ? PROGRESS_MADE : PROGRESS_NONE;
}
