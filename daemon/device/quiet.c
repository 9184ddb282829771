#include "daemon/device/quiet.h"

/* Returns whether the device is being drained. That would not end soon beside a blocking call. */
static bool update_drain(struct quiet *quiet, const struct quiet_scene *scene)
{
    const uint64_t now_ns = scene->now_ns;
    const bool is_pressing = scene->backlog.chores == CHORES_PRESSING;
    if (!is_pressing || !quiet->pressing_since_ns)
        quiet->pressing_since_ns = is_pressing ? now_ns : 0;
    const bool wants = is_pressing && !scene->has_blocking;

    if (!quiet->drain_start_ns) {
        if (wants && now_ns >= quiet->pressing_since_ns + QUIET_PATIENCE_NS &&
            now_ns >= quiet->next_drain_ns)
            quiet->drain_start_ns = now_ns;
    } else if (!wants || now_ns >= quiet->drain_start_ns + QUIET_LONGEST_DRAIN_NS) {
        quiet->next_drain_ns =
            quiet->drain_start_ns + (now_ns - quiet->drain_start_ns) * 100 / QUIET_DRAIN_PERCENT;
        quiet->drain_start_ns = 0;
    }
    return quiet->drain_start_ns != 0;
}

/* Outside a drain, a job waits for one chore at most, and only for a pressing one. */
static bool is_time_to_tend(const struct quiet *quiet, const struct quiet_scene *scene)
{
    if (scene->backlog.chores == CHORES_PRESSING)
        return quiet->drain_start_ns || !scene->has_job || !quiet->has_tended;
    return scene->backlog.chores == CHORES_CAN_WAIT && !scene->has_job &&
           scene->now_ns >= quiet->last_work_ns + QUIET_POLL_NS;
}

enum quiet_advice quiet_advise(struct quiet *quiet, const struct quiet_scene *scene,
                               uint64_t *retry_ns)
{
    const bool drains = update_drain(quiet, scene);
    if ((scene->backlog.pending || scene->backlog.chores != CHORES_NONE) &&
        scene->now_ns + QUIET_POLL_NS < *retry_ns)
        *retry_ns = scene->now_ns + QUIET_POLL_NS;
    if (scene->turns == 0 && is_time_to_tend(quiet, scene)) {
        quiet->has_tended = true;
        return QUIET_TEND;
    }
    return drains ? QUIET_HOLD : QUIET_GO_ON;
}

bool quiet_note_work(struct quiet *quiet, const void *client, uint64_t now_ns)
{
    if (quiet->last_client && client != quiet->last_client)
        quiet->company_until_ns = quiet->last_work_ns + QUIET_COMPANY_NS;
    quiet->last_client = client;
    quiet->last_work_ns = now_ns;
    quiet->has_tended = false;
    return now_ns >= quiet->company_until_ns;
}
