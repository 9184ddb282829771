#include "daemon/session/restart.h"

#include "daemon/session/handlers.h"

enum { REVIEW_MS = 100 };

static void on_review(uv_timer_t *timer)
{
    const struct restart *restart = timer->data;
    struct service *service = restart->service;
    const uint64_t sessions = count_unfinished_sessions(service);
    const uint64_t waited_ms = uv_now(service->loop) - restart->lost_ms;
    if (sessions > 0 && waited_ms < service->config->lost_device_grace_ms)
        return;
    log_error("stopping, since only a restart brings %s back; sessions cut off: %zu, published "
              "arrays that were not persisted: %zu",
              restart->lost->name, (size_t)sessions, catalog_count_unpersisted(&service->catalog));
    restart->due(service, restart->lost->name);
}

static void on_alarm(uv_async_t *alarm)
{
    struct restart *restart = alarm->data;
    const struct registry *registry = &restart->service->registry;
    for (int i = 0; i < registry->list.count && !restart->lost; i++) {
        if (!registry->devices[i]->loss)
            continue;
        restart->lost = registry->devices[i];
        restart->lost_ms = uv_now(alarm->loop);
        uv_timer_start(&restart->timer, on_review, REVIEW_MS, REVIEW_MS);
    }
}

static void set_alarms(const struct registry *registry, uv_async_t *alarm)
{
    for (int i = 0; i < registry->list.count; i++)
        registry->devices[i]->loss_alarm = alarm;
}

ad_status restart_watch(struct restart *restart, struct service *service, struct error *error)
{
    const int result = uv_async_init(service->loop, &restart->alarm, on_alarm);
    if (result != 0)
        return error_set(error, AD_ERROR_MEMORY, "cannot watch the devices: %s",
                         uv_strerror(result));
    uv_timer_init(service->loop, &restart->timer);
    restart->alarm.data = restart->timer.data = restart;
    restart->service = service;
    set_alarms(&service->registry, &restart->alarm);
    return AD_OK;
}

void restart_close(struct restart *restart)
{
    if (!restart->service)
        return;
    set_alarms(&restart->service->registry, NULL);
    uv_close((uv_handle_t *)&restart->alarm, NULL);
    uv_close((uv_handle_t *)&restart->timer, NULL);
    restart->service = NULL;
}
