/* A session's slate; see proto/slate.h. Loop thread only. */
#ifndef DAEMON_SESSION_SLATE_H
#define DAEMON_SESSION_SLATE_H

#include "daemon/session/session.h"

/* Shows the bytes of a read, if the session has a slate and they fit. */
void slate_show(const struct session *session, uint32_t id, const void *bytes, uint64_t length);
void slate_close(const struct session *session);

#endif
