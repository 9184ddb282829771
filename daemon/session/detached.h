/* Sessions that wait for their client to come back: their grace period, and how they make way for
 * their user's live sessions. Loop thread only. */
#ifndef DAEMON_SESSION_DETACHED_H
#define DAEMON_SESSION_DETACHED_H

#include "daemon/session/session.h"

void detached_start(struct service *service);
void detached_stop(struct service *service);

/* Ends those whose time is up. Call when the configuration has changed. */
void detached_review(struct service *service);

/* The second accepts a session that is not detached. */
void detached_enter(struct session *session);
void detached_leave(struct session *session);

/* Whether it has been detached for so long that a drain should not wait for it. */
bool detached_is_long_gone(const struct session *session);

/* These end the user's sessions that have been detached longest: one for its place, returning
 * whether there was any, or as many as it takes to have host memory again. */
bool detached_yield_place(struct service *service, struct user *user);
void detached_yield_host(struct service *service, struct user *user);

#endif
