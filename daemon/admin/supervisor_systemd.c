#include "daemon/admin/supervisor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>

enum { SIGNS_PER_PERIOD = 3 };

static void on_watchdog(uv_timer_t *timer)
{
    (void)timer;
    sd_notify(0, "WATCHDOG=1");
}

static ad_status take_sockets(struct supervisor *supervisor, struct error *error)
{
    char **names = NULL;
    const int count = sd_listen_fds_with_names(true, &names);
    if (count < 0)
        return error_set(error, AD_ERROR_CONNECTION, "cannot take the sockets in LISTEN_FDS: %s",
                         strerror(-count));
    for (int i = 0; i < count; i++) {
        if (i < CONFIG_MAX_LISTENERS) {
            supervisor->sockets[i].descriptor = SD_LISTEN_FDS_START + i;
            supervisor->sockets[i].never_administers = strcmp(names[i], SUPERVISOR_NO_ADMIN) == 0;
            supervisor->sockets[i].uses_tls = strcmp(names[i], SUPERVISOR_TLS) == 0;
            supervisor->socket_count++;
        }
        free(names[i]);
    }
    free(names);
    return count > CONFIG_MAX_LISTENERS ? error_too_many_listeners(error) : AD_OK;
}

ad_status supervisor_start(struct supervisor *supervisor, uv_loop_t *loop, struct error *error)
{
    uint64_t period_us;
    uv_timer_init(loop, &supervisor->watchdog);
    if (sd_watchdog_enabled(true, &period_us) > 0)
        uv_timer_start(&supervisor->watchdog, on_watchdog, 0,
                       period_us / 1000 / SIGNS_PER_PERIOD + 1);
    return take_sockets(supervisor, error);
}

void supervisor_stop(struct supervisor *supervisor)
{
    sd_notify(0, "STOPPING=1");
    uv_close((uv_handle_t *)&supervisor->watchdog, NULL);
}

void supervisor_tell_ready(void)
{
    sd_notify(0, "READY=1");
}

void supervisor_tell_reloading(void)
{
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64, uv_hrtime() / 1000);
}
