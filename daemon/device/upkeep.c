#include "daemon/device/upkeep.h"

static bool can_tend(const struct execution *execution)
{
    return execution->context && execution->backend->tend;
}

void upkeep_count(struct executor *executor)
{
    const struct execution *execution = &executor->execution;
    struct device_figures *figures = &executor->worker->figures;
    if (!can_tend(execution))
        return;
    const struct backend_backlog now = execution->backend->backlog(execution->context);
    figures->counters.compilations += now.compilations - figures->backlog.compilations;
    figures->backlog = now;
}

enum quiet_advice upkeep_run(struct executor *executor, bool has_job, uint64_t *retry_ns)
{
    struct worker *worker = executor->worker;
    const struct execution *execution = &executor->execution;
    if (!can_tend(execution))
        return worker->quiet.drain_start_ns ? QUIET_HOLD : QUIET_GO_ON;
    upkeep_count(executor);
    const struct quiet_scene scene = {worker->figures.backlog, worker->turn_count,
                                      worker->fairness.turns[PACE_BLOCKING] > 0, has_job,
                                      worker->schedule.now_ns};
    const enum quiet_advice advice = quiet_advise(&worker->quiet, &scene, retry_ns);
    if (advice == QUIET_TEND)
        execution->backend->tend(execution->context);
    return advice;
}

void upkeep_announce(struct executor *executor, const struct job *job)
{
    struct worker *worker = executor->worker;
    const struct execution *execution = &executor->execution;
    if (!can_tend(execution))
        return;
    const bool is_alone = quiet_note_work(&worker->quiet, job->lane, worker->schedule.now_ns) &&
                          worker->turn_count == 1 &&
                          schedule_is_alone(&worker->schedule, job->queue);
    execution->backend->set_alone(execution->context, is_alone);
}
