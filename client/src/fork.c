/* Every session stays locked from its snapshot until the fork is over, so the child's handles are
 * exactly those in the snapshot, whatever other threads were doing. */
#include "client/src/fork.h"

#include "client/src/clock.h"
#include "client/src/hello.h"
#include "client/src/platform.h"

#include <errno.h>
#include <unistd.h>

enum { HELLO_ID = 0 };

static pthread_mutex_t sessions_lock = PTHREAD_MUTEX_INITIALIZER;
static ad_session *sessions;
static pthread_once_t installation = PTHREAD_ONCE_INIT;
static bool installed;

static ad_status take_snapshot(ad_session *session, uint8_t *key, struct error *error)
{
    struct connection *connection = &session->connection;
    const struct wait wait = {.deadline = CLOCK_NEVER, .exclusive = true};
    /* A child that has not used its session does not know its number yet. */
    ad_status status = connection_await(connection, &wait, &session->inheritance.pending, error);
    if (status != AD_OK)
        return status;
    if (!platform_random(key, WIRE_SNAPSHOT_KEY_BYTES))
        return error_set(error, AD_ERROR_CONNECTION, "no random key: %s", strerror(errno));

    write_notification(&connection->output, "snapshot");
    write_array(&connection->output, 2);
    write_array(&connection->output, 0);
    write_bytes(&connection->output, key, WIRE_SNAPSHOT_KEY_BYTES);
    status = connection_commit(connection, error);
    return status == AD_OK ? connection_flush(connection, &wait, error) : status;
}

/* Sent now, so that the snapshot is claimed, and ends with the child even if it is never used. */
static ad_status greet_for_child(ad_session *session, const uint8_t *key, struct error *error)
{
    struct writer hello = {0};
    write_request(&hello, HELLO_ID, "hello");
    hello_encode(session, key, &hello);
    struct channel *channel = &session->child_channel;
    const struct patience patience = {.deadline = channel_deadline(&session->route)};
    ad_status status = hello.failed ? error_set(error, AD_ERROR_MEMORY, "out of host memory")
                                    : channel_open(channel, &session->route, &patience, error);
    /* A new channel has room for so short a message. */
    if (status == AD_OK && channel_send(channel, hello.data, hello.size) != (ssize_t)hello.size)
        status = error_set(error, AD_ERROR_CONNECTION, "%s", channel_cause(channel, errno));
    writer_free(&hello);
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
        channel_abandon(&session->child_channel);
        session_unlock(session);
    }
    pthread_mutex_unlock(&sessions_lock);
}

static void in_child(void)
{
    for (ad_session *session = sessions; session; session = session->next) {
        struct connection *connection = &session->connection;
        connection_restart(connection, &session->child_channel);
        session->window = (struct window){.offered = session->window.offered,
                                          .transfers = session->window.transfers};
        session->slate_order = (struct slate_order){0};
        session->inheritance =
            (struct request){.handler = hello_accept_inherited, .context = session, .vital = true};
        if (session->child_failure.status != AD_OK)
            connection_fail(connection, &session->child_failure);
        if (connection->failure.status == AD_OK)
            request_expect(connection, &session->inheritance, HELLO_ID);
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
    sessions = session;
    pthread_mutex_unlock(&sessions_lock);
    return AD_OK;
}

void fork_untrack(ad_session *session)
{
    pthread_mutex_lock(&sessions_lock);
    ad_session **link = &sessions;
    while (*link != session)
        link = &(*link)->next;
    *link = session->next;
    pthread_mutex_unlock(&sessions_lock);
}
