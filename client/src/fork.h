/* Gives a forked child its own copy of every session. Any thread, without the session's lock. */
#ifndef CLIENT_FORK_H
#define CLIENT_FORK_H

#include "client/src/session.h"

ad_status fork_track(ad_session *session, struct error *error);
void fork_untrack(ad_session *session);

/* Visits each session under its lock, but for those that stay locked for a second. */
void fork_visit_sessions(void (*visit)(ad_session *session));

#endif
