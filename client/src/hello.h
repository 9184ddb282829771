/* The first exchange on a connection. Needs the session's lock. */
#ifndef CLIENT_HELLO_H
#define CLIENT_HELLO_H

#include "client/src/session.h"

/* Whether the session asks to be resumable. */
bool hello_wants_key(const ad_session *session);

ad_status hello_make_key(uint8_t *key, size_t bytes, struct error *error);

/* Writes the parameter list. `key` is to resume the session with, and `snapshot` is the key of one
 * to inherit. Either may be NULL. */
void hello_encode(const ad_session *session, const uint8_t *key, const uint8_t *snapshot,
                  struct writer *writer);

/* These take the result for the session that is their context. The second, for a child or a
 * renewal, keeps the devices, whose names its arrays and callers still hold. */
result_handler hello_accept, hello_accept_again;

/* Makes every session of this process a control session, which cannot use arrays but is let in
 * while the daemon drains. Call before other threads start. */
void hello_ask_for_control(void);

#endif
