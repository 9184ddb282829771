/* An open byte stream to a daemon, of any kind. One thread at a time. */
#ifndef CLIENT_CHANNEL_H
#define CLIENT_CHANNEL_H

#include "client/src/transport.h"

/* All that it takes to reach a daemon, again and again. */
struct route {
    struct address address;
    const char *token;        /* NULL if there is none; not owned */
    struct endpoint endpoint; /* where the latest channel led; the next tries that first */
};

struct channel;

/* What differs between kinds. Each is as the function of its name below. */
struct channel_kind {
    ssize_t (*send)(struct channel *channel, const void *data, size_t size);
    ssize_t (*receive)(struct channel *channel, void *data, size_t size, int *descriptor);
    const char *(*cause)(struct channel *channel); /* optional, and may give NULL */
    void (*release)(struct channel *channel);      /* optional; frees `state` */
};

/* It may be moved by assignment. */
struct channel {
    int socket;       /* to poll; -1 if the channel is not open */
    bool has_input;   /* bytes wait that a poll does not show: receive again before sleeping */
    bool was_refused; /* after a failed opening: the host said no, so waiting will not help */
    bool was_cut;     /* likewise: something accepted the connection, and hung up */
    const struct channel_kind *kind;
    void *state; /* the kind's */
};

#define CHANNEL_CLOSED ((struct channel){.socket = -1})

/* By when a daemon that is sought now should have answered: $ARRAYD_CONNECT_TIMEOUT seconds ahead,
 * or else what suits the kind. */
int64_t channel_deadline(const struct route *route);

/* Blocks. The error gives the cause alone. A failure leaves the channel closed. */
ad_status channel_open(struct channel *channel, struct route *route,
                       const struct patience *patience, struct error *error);

/* The same, but it tries a few times if the connection is cut as it opens. */
ad_status channel_insist(struct channel *channel, struct route *route,
                         const struct patience *patience, struct error *error);

/* Like send and recv on a socket that does not block, without SIGPIPE and EINTR. Bytes that were
 * offered and not taken must be offered again, though from any place in memory. A descriptor that
 * arrives replaces and closes `*descriptor`, which is -1 if there is none. */
static inline ssize_t channel_send(struct channel *channel, const void *data, size_t size)
{
    return channel->kind->send(channel, data, size);
}

static inline ssize_t channel_receive(struct channel *channel, void *data, size_t size,
                                      int *descriptor)
{
    return channel->kind->receive(channel, data, size, descriptor);
}

/* Why the stream has ended, given the call's errno, or 0 for the end of the input. The text lasts
 * until the channel is closed. */
const char *channel_cause(struct channel *channel, int number);

/* Accepts a closed channel. It says nothing to the peer, so after a fork either process can close
 * its copy. */
void channel_close(struct channel *channel);

/* For a kind whose socket carries the stream as it is. */
ssize_t channel_send_plain(struct channel *channel, const void *data, size_t size);
ssize_t channel_receive_plain(struct channel *channel, void *data, size_t size, int *descriptor);

#endif
