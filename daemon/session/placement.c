#include "daemon/session/placement.h"

/* What a session with work under way, and a full memory, weigh beside an idle session. */
enum { WORKING_WEIGHT = 8, FULL_WEIGHT = 8 };

static bool are_alike(const struct device *a, const struct device *b)
{
    return a->worker.backend == b->worker.backend &&
           strcmp(a->info.description, b->info.description) == 0;
}

static void weigh(const struct service *service, double loads[MAX_DEVICES])
{
    for (int i = 0; i < service->registry.list.count; i++) {
        const struct device *device = service->registry.devices[i];
        loads[i] = FULL_WEIGHT * (double)device->promised_bytes / ((double)device->limit + 1);
    }
    const struct session *session;
    TAILQ_FOREACH (session, &service->sessions, link) {
        if (session->state != SESSION_OPEN || session->resumption.is_detached)
            continue;
        const struct lane *lane = session->submitter.latest_lane;
        loads[lane ? lane - session->lanes : session->arrays->default_device] +=
            session->submitter.jobs > 0 ? WORKING_WEIGHT : 1;
    }
}

int placement_choose(const struct service *service)
{
    const struct registry *registry = &service->registry;
    double loads[MAX_DEVICES] = {0};
    bool has_weighed = false;
    int best = registry->list.preferred;
    for (int i = best + 1; i < registry->list.count; i++) {
        if (registry->devices[i]->loss || !are_alike(registry->devices[i], registry->devices[best]))
            continue;
        if (!has_weighed)
            weigh(service, loads);
        has_weighed = true;
        if (loads[i] < loads[best] || registry->devices[best]->loss)
            best = i;
    }
    return best;
}
