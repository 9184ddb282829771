/* A session's slate; see proto/slate.h. Loop thread only. */
#ifndef DAEMON_SESSION_SLATE_H
#define DAEMON_SESSION_SLATE_H

#include "daemon/session/session.h"

/* Shows the bytes of a read, if the session has a slate and they fit. Returns whether the response
 * is taken care of too. */
bool slate_show(struct session *session, uint32_t id, const void *bytes, uint64_t length);

/* While its client watches the slate, the responses to what it shows are sent in batches. */
void slate_set_watched(struct session *session, bool is_watched);

void slate_close(struct session *session);

#endif
