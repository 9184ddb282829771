/* The service manager, if one started the daemon: its sockets, readiness and watchdog. Loop thread
 * only. */
#ifndef DAEMON_ADMIN_SUPERVISOR_H
#define DAEMON_ADMIN_SUPERVISOR_H

#include "daemon/admin/config.h"

#include <uv.h>

/* The FileDescriptorName of sockets that never administer, and of those for tls://. */
#define SUPERVISOR_NO_ADMIN "no-admin"
#define SUPERVISOR_TLS "tls"

struct supervisor {
    uv_timer_t watchdog;
    int socket_count;
    struct {
        int descriptor;
        bool never_administers, uses_tls;
    } sockets[CONFIG_MAX_LISTENERS];
};

/* Call before other threads start, since it changes the environment. Whether or not it succeeds,
 * call supervisor_stop. The watchdog hears from the daemon for as long as the loop turns. */
ad_status supervisor_start(struct supervisor *supervisor, uv_loop_t *loop, struct error *error);
void supervisor_stop(struct supervisor *supervisor);

void supervisor_tell_ready(void);
void supervisor_tell_reloading(void);

#endif
