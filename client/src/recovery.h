/* How a connection outlasts its channel. Functions need the connection's lock.
 *
 * A resumable connection keeps what it has sent until the daemon confirms it. When the channel
 * drops, all else stays as it is, and the next thread that has to wait makes a new one. */
#ifndef CLIENT_RECOVERY_H
#define CLIENT_RECOVERY_H

#include "client/src/channel.h"
#include "proto/backlog.h"

#include <pthread.h>

struct connection;
struct wait;

struct recovery {
    struct route *route;
    int64_t grace_ms;
    bool is_greeted; /* until then, a drop is tried again only a few times */
    unsigned refusal_count;
    struct error refusal; /* the latest */
    int64_t refusal_time, probe_time;

    /* Zeroed for each new session at the daemon. */
    struct stream_state {
        bool is_on;
        bool is_unheard; /* the daemon knows nothing of it, so a channel starts at its first byte */
        uint8_t key[WIRE_RESUME_KEY_BYTES];
        int64_t start_time;
        uint64_t received, acknowledged;
        struct backlog backlog;
    } stream;

    /* Zeroed when it ends. */
    struct outage {
        int failures, cuts;
        int64_t start_time, next_try;
    } outage;

    bool is_dialing;
    pthread_t dialer;
    unsigned dial_count; /* a dialer that finds it changed has been overtaken */
};

/* Makes the stream a new one, which is resumable if it has a key. Nothing may be committed. */
void recovery_start(struct connection *connection, const uint8_t *key);

/* Takes what `hello` granted; 0 means that the stream is not resumable after all. */
void recovery_set_grace(struct connection *connection, uint64_t grace_ms);

/* The bytes that the daemon has not confirmed, of those that were sent. */
uint64_t recovery_unconfirmed(const struct connection *connection);

/* These are for a resumable stream. The first commits an acknowledgement if one is due. */
void recovery_acknowledge(struct connection *connection);
void recovery_confirm(struct connection *connection, uint64_t position);
void recovery_note_drop(struct connection *connection, const char *reason);

/* For a thread that waits while there is no channel: makes one try at it, without the lock unless
 * the wait is exclusive. Returns false at once if that is another thread's business now. */
bool recovery_dial(struct connection *connection, const struct wait *wait);

/* Whether there is no channel, and one was refused a moment ago. */
bool recovery_was_just_refused(const struct connection *connection);

#endif
