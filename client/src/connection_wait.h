/* Waiting on a connection. One thread polls without the lock and takes in everyone's responses,
 * while the others sleep on `changed`. Functions need the lock unless they say otherwise. */
#ifndef CLIENT_CONNECTION_WAIT_H
#define CLIENT_CONNECTION_WAIT_H

#include "client/src/connection.h"

/* How one call of the library waits, however often it does. */
struct wait {
    unsigned interrupts; /* the count when the call began */
    unsigned epoch;      /* likewise */
    int64_t deadline;    /* missing it ends the connection; only for a thread that polls itself */
    bool exclusive;      /* keeps the lock, and cannot be interrupted */
};

/* How an interpreter takes part in every wait that can be interrupted. Both run on the waiting
 * thread. `will_sleep` runs under the lock before each sleep, which then lasts at most
 * HOST_TICK_MILLISECONDS. If it returns true, `attend` runs without the lock: it may call the
 * library, and interrupts this one wait by returning false. */
struct wait_host {
    bool (*will_sleep)(void);
    bool (*attend)(void);
};

enum { HOST_TICK_MILLISECONDS = 20 };

/* For the whole process, before its first session. */
void connection_set_host(const struct wait_host *host);

/* These two need no lock. */
struct wait connection_begin_wait(struct connection *connection);
void connection_interrupt(struct connection *connection); /* async-signal-safe */

/* Call before sleeping. False if the host interrupts the wait. It may release the lock. */
bool connection_let_host_attend(struct connection *connection);

/* Fails if the connection has, or if the wait was interrupted. */
ad_status connection_check(struct connection *connection, const struct wait *wait,
                           struct error *error);

/* These send, and release the lock while they wait: until all that is committed has been sent,
 * or until `*pending` is false. */
ad_status connection_flush(struct connection *connection, const struct wait *wait,
                           struct error *error);
ad_status connection_await(struct connection *connection, const struct wait *wait,
                           const bool *pending, struct error *error);

/* Waits until there is a channel. */
ad_status connection_reach(struct connection *connection, const struct wait *wait,
                           struct error *error);

/* Sends and receives, keeping the lock, until `is_done`. False if it gives up first. */
bool connection_linger(struct connection *connection, int64_t deadline,
                       bool (*is_done)(const struct connection *connection, uint64_t context),
                       uint64_t context);

#endif
