#include "client/src/farewell.h"

#include "client/src/clock.h"
#include "client/src/fork.h"
#include "client/src/rejoin.h"

#include <stdlib.h>

enum { STREAM_SECONDS = 1, DIAL_SECONDS = 2 };

/* What is left for the daemon to read then fits the socket at its end, even if it is not reading.
 */
static bool is_within_reach(const struct connection *connection)
{
    return connection->sent == connection->committed &&
           recovery_unconfirmed(connection) <= 2 * (uint64_t)BACKLOG_ACK_BYTES;
}

/* A response that meets a closed socket resets it, which could destroy the last message. */
static bool can_leave(const struct connection *connection, uint64_t unused)
{
    (void)unused;
    return connection->channel.socket < 0 ||
           (is_within_reach(connection) && !connection->requests &&
            connection->unwanted_responses == 0);
}

static bool say_in_stream(struct connection *connection)
{
    struct error ignored;
    connection_receive(connection);
    if (connection->channel.socket < 0)
        return false;
    write_notification(&connection->output, "goodbye");
    write_array(&connection->output, 1);
    write_array(&connection->output, 0);
    return connection_commit(connection, &ignored) == AD_OK &&
           connection_linger(connection, clock_after(STREAM_SECONDS), can_leave, 0) &&
           is_within_reach(connection);
}

void farewell_say(ad_session *session)
{
    struct connection *connection = &session->connection;
    const struct recovery *recovery = &connection->recovery;
    if (!recovery->stream.is_on || !recovery->is_greeted || recovery->stream.is_unheard ||
        connection->failure.status != AD_OK || say_in_stream(connection) ||
        connection->failure.status != AD_OK)
        return;
    struct rejoining attempt = rejoining_of(recovery);
    attempt.says_goodbye = true;
    rejoin(&attempt, &(struct patience){.deadline = clock_after(DIAL_SECONDS)});
    channel_close(&attempt.channel);
}

static void end_at_exit(ad_session *session)
{
    static const struct error ended = {AD_ERROR_CONNECTION, "the session was ended by exit"};
    if (!session->connection.recovery.stream.is_on)
        return;
    farewell_say(session);
    connection_fail(&session->connection, &ended);
}

static void on_exit_call(void)
{
    fork_visit_sessions(end_at_exit);
}

static void install(void)
{
    atexit(on_exit_call);
}

/* Not a destructor, which could run after the program has shut OpenSSL down. */
void farewell_at_exit(void)
{
    static pthread_once_t installation = PTHREAD_ONCE_INIT;
    pthread_once(&installation, install);
}
