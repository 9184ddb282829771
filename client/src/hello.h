/* The first exchange on a connection. Needs the session's lock. */
#ifndef CLIENT_HELLO_H
#define CLIENT_HELLO_H

#include "client/src/session.h"

/* Writes the parameter list. `key` names a snapshot of the session to inherit, or is NULL. */
void hello_encode(const ad_session *session, const uint8_t *key, struct writer *writer);

/* These take the result for the session that is their context. One that inherits keeps the
 * parent's devices, whose names its arrays and callers still hold. */
result_handler hello_accept, hello_accept_inherited;

/* Makes every session of this process a control session, which cannot use arrays but is let in
 * while the daemon drains. Call before other threads start. */
void hello_ask_for_control(void);

#endif
