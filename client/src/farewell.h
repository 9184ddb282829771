/* Tells the daemon that a resumable session is over, since a closed connection does not. */
#ifndef CLIENT_FAREWELL_H
#define CLIENT_FAREWELL_H

#include "client/src/session.h"

/* Needs the lock, and keeps it: for no wait as a rule, and for a few seconds on a bad network. The
 * connection must be ended next. */
void farewell_say(ad_session *session);

/* Makes `exit` do that for every session. Any thread. */
void farewell_at_exit(void);

#endif
