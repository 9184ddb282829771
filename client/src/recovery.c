#include "client/src/clock.h"
#include "client/src/connection_wait.h"
#include "client/src/rejoin.h"

#include <errno.h>

#define MILLISECONDS(count) ((count) * (int64_t)1000000)

enum {
    FIRST_PAUSE_MS = 10,
    LONGEST_PAUSE_MS = 5000,
    /* A tunnel that leads nowhere accepts and hangs up, so this many in a row are a refusal. */
    MOST_CUTS = 9,
    HASTY_TRIES = 4, /* for a first connection, and for a wait that cannot be interrupted */
    /* A later `hello` could not claim its snapshot. */
    UNHEARD_MS = 25000,
    CALM_MS = 1000,
};

void recovery_start(struct connection *connection, const uint8_t *key)
{
    struct recovery *recovery = &connection->recovery;
    backlog_free(&recovery->stream.backlog);
    recovery->stream = (struct stream_state){.is_on = key != NULL,
                                             .is_unheard = connection->channel.socket < 0,
                                             .start_time = clock_now()};
    if (key)
        memcpy(recovery->stream.key, key, sizeof recovery->stream.key);
    recovery->outage = (struct outage){0};
    recovery->is_dialing = false;
    recovery->dial_count++;
}

void recovery_set_grace(struct connection *connection, uint64_t grace_ms)
{
    struct recovery *recovery = &connection->recovery;
    recovery->grace_ms = grace_ms < INT64_MAX ? (int64_t)grace_ms : INT64_MAX;
    recovery->is_greeted = true;
    connection->is_renewing = false;
    recovery->stream.is_on &= grace_ms > 0;
    if (!recovery->stream.is_on)
        backlog_free(&recovery->stream.backlog);
}

uint64_t recovery_unconfirmed(const struct connection *connection)
{
    const struct backlog *backlog = &connection->recovery.stream.backlog;
    return (uint64_t)(backlog->end - backlog->confirmed) + connection->sent;
}

/* It travels with other messages, or once a download is over. */
void recovery_acknowledge(struct connection *connection)
{
    struct stream_state *stream = &connection->recovery.stream;
    if (stream->received - stream->acknowledged < BACKLOG_ACK_BYTES ||
        (connection->requests && connection->sent == connection->committed))
        return;
    struct error ignored;
    backlog_write_ack(&connection->output, stream->received);
    if (connection_commit(connection, &ignored) == AD_OK)
        stream->acknowledged = stream->received;
}

void recovery_confirm(struct connection *connection, uint64_t position)
{
    struct backlog *backlog = &connection->recovery.stream.backlog;
    if (position <= (uint64_t)backlog->end + connection->sent)
        backlog_confirm(backlog, (int64_t)position);
}

/* Fails the waits that are under way. The session may still be there for later ones. */
static void give_up(struct connection *connection, const struct error *cause)
{
    struct recovery *recovery = &connection->recovery;
    recovery->outage = (struct outage){0};
    if (!recovery->is_greeted) {
        connection_fail(connection, cause);
        return;
    }
    error_format(&recovery->refusal,
                 cause->status == AD_ERROR_DENIED ? AD_ERROR_DENIED : AD_ERROR_CONNECTION,
                 "cannot reconnect to %s: %s", connection->address, cause->text);
    recovery->refusal_count++;
    recovery->refusal_time = clock_now();
}

static void note_failure(struct connection *connection, bool was_cut, bool is_hasty,
                         const struct error *cause)
{
    struct recovery *recovery = &connection->recovery;
    struct outage *outage = &recovery->outage;
    const int64_t now = clock_now();
    const int doublings = outage->failures++;
    const int64_t pause_ms = doublings < 16 ? FIRST_PAUSE_MS << doublings : LONGEST_PAUSE_MS;
    outage->next_try =
        now + MILLISECONDS(pause_ms < LONGEST_PAUSE_MS ? pause_ms : LONGEST_PAUSE_MS);
    outage->cuts = was_cut ? outage->cuts + 1 : 0;
    if (!outage->start_time)
        outage->start_time = now;

    const bool is_hopeless =
        is_hasty || !recovery->is_greeted
            ? !was_cut || outage->cuts >= HASTY_TRIES
            : outage->cuts >= MOST_CUTS ||
                  (now - outage->start_time) / MILLISECONDS(1) >= recovery->grace_ms;
    if (is_hopeless)
        give_up(connection, cause);
}

void recovery_note_drop(struct connection *connection, const char *reason)
{
    struct recovery *recovery = &connection->recovery;
    struct error cause;
    error_format(&cause, AD_ERROR_CONNECTION, "%s", reason);
    connection_close_channel(connection);
    if (recovery->stream.received > 0)
        recovery->outage = (struct outage){0};
    else
        note_failure(connection, true, false, &cause);
}

/* Makes the output go on from the position. */
static bool rewind_to(struct connection *connection, uint64_t position)
{
    struct backlog *backlog = &connection->recovery.stream.backlog;
    const uint64_t reached = (uint64_t)backlog->end + connection->sent;
    if (!backlog_reaches(backlog, &connection->output, position)) {
        connection_lose(connection,
                        "the daemon asks for bytes that it had confirmed, or never got");
        return false;
    }
    if (!backlog_rewind(backlog, &connection->output, (int64_t)position, (struct writer){0})) {
        give_up(connection, &(struct error){AD_ERROR_MEMORY, "out of host memory"});
        return false;
    }
    connection->sent_ever += position - reached;
    connection->sent = connection->revocable = 0;
    connection->committed = connection->output.size;
    return true;
}

static void conclude(struct connection *connection, struct rejoining *attempt, bool is_hasty)
{
    struct stream_state *stream = &connection->recovery.stream;
    const bool may_be_unheard =
        stream->received == 0 && clock_now() < stream->start_time + MILLISECONDS(UNHEARD_MS);
    switch (attempt->outcome) {
    case REJOIN_DONE:
        if (!stream->is_unheard && !rewind_to(connection, attempt->position))
            break;
        if (stream->is_unheard)
            stream->start_time = clock_now();
        stream->is_unheard = false;
        connection->channel = attempt->channel;
        attempt->channel = CHANNEL_CLOSED;
        *connection->recovery.route = attempt->route;
        connection_receive(connection);
        break;
    case REJOIN_UNKNOWN:
    case REJOIN_ENDED:
        /* The daemon is there after all. A first connection still has its deadline. */
        if (!connection->recovery.is_greeted)
            connection->recovery.outage.cuts = 0;
        if (attempt->outcome == REJOIN_UNKNOWN && may_be_unheard)
            stream->is_unheard = rewind_to(connection, 0);
        else
            connection_lose(connection, attempt->error.text);
        break;
    case REJOIN_REFUSED:
        give_up(connection, &attempt->error);
        break;
    case REJOIN_CUT:
    case REJOIN_UNREACHABLE:
        note_failure(connection, attempt->outcome == REJOIN_CUT, is_hasty, &attempt->error);
        break;
    case REJOIN_INTERRUPTED:
        connection->recovery.outage = (struct outage){0};
        break;
    }
}

struct dialing {
    struct connection *connection;
    const struct wait *wait;
    unsigned number;
};

static bool is_current(const struct dialing *dialing)
{
    const struct connection *connection = dialing->connection;
    return connection->recovery.dial_count == dialing->number &&
           connection->failure.status == AD_OK;
}

static bool goes_on(void *context)
{
    const struct dialing *dialing = context;
    struct connection *connection = dialing->connection;
    struct error ignored;
    pthread_mutex_lock(&connection->lock);
    const bool result = connection_let_host_attend(connection) && is_current(dialing) &&
                        connection_check(connection, dialing->wait, &ignored) == AD_OK;
    pthread_mutex_unlock(&connection->lock);
    return result;
}

/* A signal handler that runs on the dialer's thread cannot wait for it, and nor can a wait that
 * keeps the lock. Those two overtake it. */
bool recovery_dial(struct connection *connection, const struct wait *wait)
{
    struct recovery *recovery = &connection->recovery;
    if (recovery->is_dialing && !wait->exclusive &&
        !pthread_equal(recovery->dialer, pthread_self()))
        return false;
    recovery->is_dialing = true;
    recovery->dialer = pthread_self();
    struct dialing dialing = {connection, wait, ++recovery->dial_count};
    struct rejoining attempt = rejoining_of(recovery);
    struct patience patience = {.deadline = wait->exclusive ? 0 : recovery->outage.next_try,
                                .goes_on = wait->exclusive ? NULL : goes_on,
                                .context = &dialing};
    if (!wait->exclusive)
        pthread_mutex_unlock(&connection->lock);
    if (clock_timeout(patience.deadline) == 0 || patience_poll(&patience, NULL, 0) != ECANCELED) {
        patience.deadline = channel_deadline(&attempt.route);
        rejoin(&attempt, &patience);
    }
    if (!wait->exclusive)
        pthread_mutex_lock(&connection->lock);

    if (recovery->dial_count == dialing.number)
        recovery->is_dialing = false;
    if (is_current(&dialing))
        conclude(connection, &attempt, wait->exclusive);
    channel_close(&attempt.channel);
    pthread_cond_broadcast(&connection->changed);
    return true;
}

bool recovery_was_just_refused(const struct connection *connection)
{
    const struct recovery *recovery = &connection->recovery;
    return connection->channel.socket < 0 && recovery->refusal_count > 0 &&
           clock_now() < recovery->refusal_time + MILLISECONDS(CALM_MS);
}
