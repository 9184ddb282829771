/* Only a new process can use a lost device again. This says when the daemon should end for that:
 * once no session is left to lose its work, or the grace period is over. Loop thread only. */
#ifndef DAEMON_SESSION_RESTART_H
#define DAEMON_SESSION_RESTART_H

#include "daemon/session/session.h"

struct restart {
    struct service *service;                                  /* NULL unless it is watching */
    void (*due)(struct service *service, const char *device); /* from the loop itself */
    uv_async_t alarm;
    uv_timer_t timer;
    const struct device *lost; /* the first, or NULL */
    uint64_t lost_ms;
};

/* After the registry has started. The caller has set `due`, and zeroed the rest. */
ad_status restart_watch(struct restart *restart, struct service *service, struct error *error);
void restart_close(struct restart *restart); /* whether or not it is watching */

#endif
