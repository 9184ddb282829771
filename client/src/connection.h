/* The stream of messages to and from a daemon, shared by threads.
 *
 * Functions need `lock` unless they say otherwise. Socket calls never block and run under it.
 * Waiting is in connection_wait.h. */
#ifndef CLIENT_CONNECTION_H
#define CLIENT_CONNECTION_H

#include "client/src/channel.h"
#include "client/src/landing.h"
#include "client/src/recovery.h"
#include "proto/slate.h"
#include "proto/spin.h"
#include "proto/wire.h"

#include <pthread.h>
#include <stdatomic.h>

enum { CONNECTION_BATCH_BYTES = 16 << 10 };

struct connection {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    const char *address; /* for messages */
    struct channel channel;
    int descriptor;             /* the latest that the daemon passed, or -1 */
    struct channel retired;     /* closed, but for a poll that is still looking at it */
    struct error failure;       /* while set, it is the answer to everything */
    bool is_renewable, is_lost; /* a lost session is a failure that connection_reopen can end */
    bool is_renewing;           /* from then until the daemon accepts */
    atomic_uint epoch;          /* how often the session has been lost */
    struct error loss;          /* the latest */
    struct recovery recovery;

    struct writer output;   /* write messages here, then commit them */
    size_t sent, committed; /* places in `output` */
    uint64_t sent_ever;
    size_t revocable; /* bytes before `committed`; the next commit or push makes this 0 */

    char *input;
    size_t input_size;
    struct reader reader;
    struct landing landing;

    struct request *requests; /* those that await a response */
    uint32_t last_id;
    uint64_t unwanted_responses;

    struct slate *slate; /* NULL until the daemon has given one */
    uint64_t slate_mark; /* of the latest entry that was looked at; the poller's */
    bool is_watching;    /* the daemon may hold responses back, so the poller must not sleep */

    int wake[2]; /* a pipe that ends the poll */
    bool polling, polling_output;
    bool is_lively;   /* bytes have moved since the last poll began, so the next one spins */
    struct spin spin; /* the poller's, without the lock */
    atomic_uint interrupts;
};

/* These two need no lock. The channel starts closed, for the caller to open. */
ad_status connection_init(struct connection *connection, const char *address, struct error *error);
void connection_free(struct connection *connection);

/* Ends the connection, unless it has ended, and fails every request and wait. */
void connection_fail(struct connection *connection, const struct error *cause);

/* The same, but the session can be renewed. The second makes up the message. */
void connection_fail_for_now(struct connection *connection, const struct error *cause);
void connection_lose(struct connection *connection, const char *reason);

/* After a loss: makes it an empty stream without a channel. Nobody may be looking at the slate. */
void connection_reopen(struct connection *connection);

void connection_close_channel(struct connection *connection);

/* In a forked child: lets go of the parent's stream without disturbing it, and takes `channel`. */
void connection_restart(struct connection *connection, const struct channel *channel);

/* Accepts what was written to `output` since the last commit, or drops all of it. */
ad_status connection_commit(struct connection *connection, struct error *error);

/* Drops the revocable bytes. Nothing may have been written since they were committed. */
static inline void connection_revoke(struct connection *connection)
{
    connection->committed -= connection->revocable;
    connection->output.size = connection->committed;
    connection->revocable = 0;
}

static inline bool connection_batch_full(const struct connection *connection)
{
    return connection->committed - connection->sent >= CONNECTION_BATCH_BYTES;
}

/* Sends as much as the socket takes now. */
void connection_push(struct connection *connection);

/* Takes in what has come, and returns whether there was any. */
bool connection_receive(struct connection *connection);

#endif
