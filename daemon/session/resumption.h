/* Sessions that outlast their connection, and how a client comes back. Loop thread only. */
#ifndef DAEMON_SESSION_RESUMPTION_H
#define DAEMON_SESSION_RESUMPTION_H

#include "proto/wire.h"

struct session;

/* A session's part. Zero it to start. */
struct resumption {
    bool is_on, is_detached;
    bool is_child; /* it has inherited its arrays */
    uint8_t key[WIRE_RESUME_KEY_BYTES];
    uint64_t detached_ms;
};

/* For a hello that is accepted. The key may be NULL. */
ad_status resumption_begin(struct session *session, const msgpack_object *key, bool inherits,
                           struct error *error);

struct user;

/* For a hello with `resume`. On success the connection has gone to that session, and `courier`,
 * which brought it, is closed. */
ad_status resumption_resume(struct session *courier, const struct user *user, uint32_t id,
                            const msgpack_object *options, struct error *error);

/* Sees each message of a resumable session first. Returns whether that was all it needed. */
bool resumption_intercept(struct session *session, const struct message *message);

/* For a resumable session that is closing. The fault, if any, is kept for when its client returns.
 */
void resumption_end(struct session *session, const struct error *fault);

#endif
