/* TCP connections to a host that may have several addresses. Any thread. */
#ifndef CLIENT_DIAL_H
#define CLIENT_DIAL_H

#include "client/src/transport.h"

/* Tries the endpoint, unless its length is 0, and then each of the host's. One that is slow to
 * answer is raced against the next (RFC 8305). The winner is left in `endpoint`. The error gives
 * the cause alone, and errno is set. Only the resolver's own limits bound a name's lookup. */
ad_status dial(const struct address *address, struct endpoint *endpoint,
               const struct patience *patience, int *socket, struct error *error);

#endif
