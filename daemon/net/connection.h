/* One client's socket: buffering, framing and back-pressure. Loop thread only. */
#ifndef DAEMON_NET_CONNECTION_H
#define DAEMON_NET_CONNECTION_H

#include "daemon/net/parcels.h"
#include "tls/stream.h"

#include <uv.h>

struct connection;

enum { CONNECTION_ATTACHMENTS = 2 }; /* a window and a slate */

/* None of these runs after connection_close. */
struct connection_events {
    /* Returns whether it was so brief that the clock need not be read after it. */
    bool (*message)(void *owner, const struct message *message);
    /* It has sent what it could, or freed idle buffers: time to look at its figures again. */
    void (*drained)(void *owner);
    /* Nothing more will come: the peer has left (`fault` is NULL), or the stream is unusable. The
     * owner must call connection_close. */
    void (*ended)(void *owner, const struct error *fault);
    /* See continuity.h. */
    void (*dropped)(void *owner);
};

/* Takes the socket and the TLS stream on it, if any, also when it returns NULL. */
struct connection *connection_open(uv_loop_t *loop, int socket, struct tls_stream *tls,
                                   const struct connection_events *events, void *owner);

/* Ends the connection with a fault unless this is called again, with 0, in time. */
void connection_set_deadline(struct connection *connection, uint64_t milliseconds);

/* Write whole messages here, then call connection_send. Neither call raises an event. */
struct writer *connection_writer(struct connection *connection);
void connection_send(struct connection *connection);
size_t connection_unsent_bytes(const struct connection *connection);

/* A response that is queued here goes out, after connection_send, once no other output waits. */
struct parcels *connection_parcels(struct connection *connection);

/* During the `message` event: gives away the buffer that holds the message. NULL for lack of
 * memory, or if a copy of the message costs less. */
struct parcel *connection_take_message(struct connection *connection);

/* Roughly what its buffers take. */
size_t connection_host_bytes(const struct connection *connection);

/* Sends the descriptor with the next byte that is written, and closes it. A connection takes
 * CONNECTION_ATTACHMENTS of them. */
void connection_attach(struct connection *connection, int descriptor);

/* While paused it delivers no messages. If the peer leaves meanwhile, the few that remain are
 * delivered all the same, with connection_peer_left true, and then it ends. */
void connection_pause(struct connection *connection, bool paused);
bool connection_peer_left(const struct connection *connection);

/* Gives the connection up. With `lingers` it first has a moment to deliver its output. */
void connection_close(struct connection *connection, bool lingers);

#endif
