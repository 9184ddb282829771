/* Streams that outlast their socket. Loop thread only.
 *
 * When the peer of a kept connection leaves without `goodbye`, it raises `dropped` in place of
 * `ended`. It then delivers nothing, and holds what is written to it, until it is closed. */
#ifndef DAEMON_NET_CONTINUITY_H
#define DAEMON_NET_CONTINUITY_H

#include "daemon/net/connection.h"

/* Call before anything has been written. */
void continuity_begin(struct connection *connection);

/* The bytes that have come from the client, and telling it so. */
uint64_t continuity_received(const struct connection *connection);
void continuity_acknowledge(struct connection *connection);

/* Notes how many bytes the client says that it has. */
void continuity_confirm(struct connection *connection, uint64_t position);

/* Whether it can still send all that follows the position. */
bool continuity_reaches(const struct connection *connection, uint64_t position);

/* While `fresh` delivers its first message: exchanges the streams and owners of the two. `fresh`
 * sends `response`, which it takes, and then all that follows the position. Close `old` next.
 * False, with no change, for lack of memory. */
bool continuity_move(struct connection *old, struct connection *fresh, uint64_t position,
                     struct writer response);

bool continuity_is_goodbye(const struct message *message);

#endif
