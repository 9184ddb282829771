/* Every session stays locked from its snapshot until the fork is over, so the child's handles are
 * exactly those in the snapshot, whatever other threads were doing. */
#include "client/src/fork.h"

#include "client/src/clock.h"
#include "client/src/hello.h"

#include <errno.h>

enum { HELLO_ID = 0, CONFIRM_SECONDS = 10, LOCK_SECONDS = 1 };

static pthread_mutex_t sessions_lock = PTHREAD_MUTEX_INITIALIZER;
static ad_session *sessions;
static pthread_once_t installation = PTHREAD_ONCE_INIT;
static bool installed;

static bool is_confirmed(const struct connection *connection, uint64_t position)
{
    return (uint64_t)connection->recovery.stream.backlog.confirmed >= position;
}

/* If the connection dropped with the snapshot on its way, the child would wait for a parent that
 * may be waiting for the child. A daemon that is only busy gets it all the same. */
static ad_status confirm_snapshot(struct connection *connection, struct error *error)
{
    const uint64_t end = (uint64_t)connection->recovery.stream.backlog.end + connection->committed;
    if (connection_linger(connection, clock_after(CONFIRM_SECONDS), is_confirmed, end) ||
        connection->channel.socket >= 0)
        return AD_OK;
    return error_set(error, AD_ERROR_CONNECTION, "the daemon is out of reach");
}

static ad_status take_snapshot(ad_session *session, uint8_t *key, struct error *error)
{
    struct connection *connection = &session->connection;
    const struct wait wait = {.deadline = CLOCK_NEVER, .exclusive = true};
    /* A child that has not used its session does not know its number yet. */
    ad_status status = connection_await(connection, &wait, &session->greeting.pending, error);
    if (status != AD_OK)
        return status;
    if (hello_make_key(key, WIRE_SNAPSHOT_KEY_BYTES, error) != AD_OK)
        return error->status;

    write_notification(&connection->output, "snapshot");
    write_array(&connection->output, 2);
    write_array(&connection->output, 0);
    write_bytes(&connection->output, key, WIRE_SNAPSHOT_KEY_BYTES);
    status = connection_commit(connection, error);
    if (status == AD_OK)
        status = connection_flush(connection, &wait, error);
    if (status != AD_OK || !connection->recovery.stream.is_on)
        return status;
    return confirm_snapshot(connection, error);
}

/* Sent now, so that the snapshot is claimed, and ends with the child even if it is never used. */
static ad_status greet_for_child(ad_session *session, const uint8_t *key, struct error *error)
{
    const bool has_key = session->connection.recovery.stream.is_on;
    if (has_key && hello_make_key(session->child_key, sizeof session->child_key, error) != AD_OK)
        return error->status;
    struct writer *hello = &session->child_hello;
    write_request(hello, HELLO_ID, "hello");
    hello_encode(session, has_key ? session->child_key : NULL, key, hello);
    struct channel *channel = &session->child_channel;
    const struct patience patience = {.deadline = channel_deadline(&session->route)};
    ad_status status = hello->failed ? error_set(error, AD_ERROR_MEMORY, "out of host memory")
                                     : channel_insist(channel, &session->route, &patience, error);
    /* A new channel has room for so short a message. */
    if (status == AD_OK && channel_send(channel, hello->data, hello->size) != (ssize_t)hello->size)
        status = error_set(error, AD_ERROR_CONNECTION, "%s", channel_cause(channel, errno));
    return status;
}

static void prepare_session(ad_session *session)
{
    uint8_t key[WIRE_SNAPSHOT_KEY_BYTES];
    struct error cause = {AD_ERROR_CONNECTION, "it was still connecting"};
    session->child_channel = CHANNEL_CLOSED;
    session->child_failure.status = AD_OK;
    if (!session->greeted || take_snapshot(session, key, &cause) != AD_OK ||
        greet_for_child(session, key, &cause) != AD_OK)
        error_format(&session->child_failure, AD_ERROR_CONNECTION,
                     "the session at %s was not copied at the fork: %s", session->address,
                     cause.text);
}

static void before_fork(void)
{
    pthread_mutex_lock(&sessions_lock);
    for (ad_session *session = sessions; session; session = session->next) {
        session_lock(session);
        prepare_session(session);
    }
}

static void in_parent(void)
{
    for (ad_session *session = sessions; session; session = session->next) {
        channel_close(&session->child_channel);
        writer_free(&session->child_hello);
        session_unlock(session);
    }
    pthread_mutex_unlock(&sessions_lock);
}

/* Makes what the parent has sent the start of the child's stream. */
static void adopt_hello(ad_session *session)
{
    struct connection *connection = &session->connection;
    struct stream_state *stream = &connection->recovery.stream;
    recovery_start(connection, stream->is_on ? session->child_key : NULL);
    request_expect(connection, &session->greeting, HELLO_ID);
    if (stream->is_on &&
        !backlog_take(&stream->backlog, &session->child_hello, session->child_hello.size))
        connection_lose(connection, "out of host memory");
}

static void in_child(void)
{
    for (ad_session *session = sessions; session; session = session->next) {
        struct connection *connection = &session->connection;
        connection_restart(connection, &session->child_channel);
        /* A handler may have forked inside a wait, whose answer goes to the parent. */
        connection->interrupts++;
        window_disown(&session->window);
        session->slate_order = (struct slate_order){0};
        session->greeting =
            (struct request){.handler = hello_accept_again, .context = session, .vital = true};
        if (session->child_failure.status != AD_OK)
            connection_fail_for_now(connection, &session->child_failure);
        if (connection->failure.status == AD_OK)
            adopt_hello(session);
        writer_free(&session->child_hello);
        session_unlock(session);
    }
    pthread_mutex_unlock(&sessions_lock);
}

static void install(void)
{
    installed = pthread_atfork(before_fork, in_parent, in_child) == 0;
}

ad_status fork_track(ad_session *session, struct error *error)
{
    pthread_once(&installation, install);
    if (!installed)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory for fork handlers");
    pthread_mutex_lock(&sessions_lock);
    session->next = sessions;
    if (sessions)
        sessions->link = &session->next;
    session->link = &sessions;
    sessions = session;
    pthread_mutex_unlock(&sessions_lock);
    return AD_OK;
}

void fork_untrack(ad_session *session)
{
    pthread_mutex_lock(&sessions_lock);
    *session->link = session->next;
    if (session->next)
        session->next->link = session->link;
    pthread_mutex_unlock(&sessions_lock);
}

/* `exit` may be called from a signal handler, on a thread that has the lock. */
static bool lock_soon(pthread_mutex_t *lock)
{
    for (const int64_t end = clock_after(LOCK_SECONDS); clock_now() < end; clock_pause())
        if (pthread_mutex_trylock(lock) == 0)
            return true;
    return false;
}

void fork_visit_sessions(void (*visit)(ad_session *session))
{
    if (!lock_soon(&sessions_lock))
        return;
    for (ad_session *session = sessions; session; session = session->next) {
        if (!lock_soon(&session->connection.lock))
            continue;
        visit(session);
        session_unlock(session);
    }
    pthread_mutex_unlock(&sessions_lock);
}
