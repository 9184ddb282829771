/* Connections to tls:// listeners that have not yet proved a key. They are no sessions, so they use
 * up none of the daemon's connections. Loop thread only. */
#ifndef DAEMON_NET_HANDSHAKES_H
#define DAEMON_NET_HANDSHAKES_H

#include "daemon/admin/tokens.h"
#include "daemon/net/listener.h"
#include "tls/stream.h"

#include <sys/queue.h>

/* Takes the socket, and the stream, which is NULL unless the listener is a tls:// one. */
typedef void handshakes_passed(void *owner, int socket, struct tls_stream *tls,
                               const struct peer *peer);

/* Set the first four, and zero the rest. */
struct handshakes {
    uv_loop_t *loop;
    struct tokens *tokens;
    handshakes_passed *passed;
    void *owner;

    LIST_HEAD(, handshake) pending; /* the newest first */
    int count;
};

/* A listener's callback, whose owner is the handshakes. Other peers than TLS ones pass at once. */
listener_accepted handshakes_accept;

void handshakes_close(struct handshakes *handshakes);

#endif
