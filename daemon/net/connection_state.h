/* What the files connection*.c and continuity.c share. */
#ifndef DAEMON_NET_CONNECTION_STATE_H
#define DAEMON_NET_CONNECTION_STATE_H

#include "daemon/net/connection.h"
#include "proto/backlog.h"

enum { CONNECTION_KEPT_BYTES = 64 << 10 }; /* larger buffers are freed once they have been idle */

struct connection {
    uv_poll_t poll;
    uv_timer_t timer; /* the deadline, else the lingering or the idleness of large buffers */
    uv_idle_t soon;   /* for what is left to do, whether or not the socket is ready */
    int open_handles;
    int socket, watched_events; /* the socket is -1 once it has dropped */
    struct tls_stream *tls;     /* or NULL */
    const struct connection_events *events;
    void *owner;
    bool is_paused, is_resuming, is_delivering, has_deadline;
    bool peer_left, is_broken, is_closed;

    /* All that can move to another socket. */
    struct streams {
        struct reader reader;
        char *input;
        size_t input_start, input_end, input_capacity;
        struct writer output;
        struct parcels parcels;
        bool is_kept;
        uint64_t received, acknowledged;
        struct backlog backlog;
    } streams;
    size_t sent;
    struct attachment {
        int descriptor;
        size_t place; /* of the byte that it goes with */
    } attachments[CONNECTION_ATTACHMENTS];
    int attachment_count;
};

/* Hands whole messages to the owner, until a pause or the end of its turn. */
void connection_deliver(struct connection *connection);

/* Reads once, and delivers. False at the end of the stream. */
bool connection_receive(struct connection *connection);

/* Sends what the socket takes now, which must be open. */
void connection_transmit(struct connection *connection);

/* Moves what has been sent to the backlog. */
void continuity_keep_sent(struct connection *connection);

/* Whether `goodbye` is among the messages that wait to be delivered. */
bool continuity_finds_goodbye(const struct connection *connection);

#endif
