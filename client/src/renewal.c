#include "client/src/renewal.h"

#include "client/src/clock.h"
#include "client/src/hello.h"

/* So that work which follows a restart goes to a new session, and is not lost with the old one. */
static void look_for_drop(struct connection *connection)
{
    enum { INTERVAL_NS = 1000000 };
    const int64_t now = clock_now();
    if (now - connection->recovery.probe_time < INTERVAL_NS)
        return;
    connection->recovery.probe_time = now;
    while (connection_receive(connection))
        continue;
}

static ad_status renew(ad_session *session, struct error *error)
{
    struct connection *connection = &session->connection;
    uint8_t key[WIRE_RESUME_KEY_BYTES];
    const bool has_key = hello_wants_key(session);
    if (has_key && hello_make_key(key, sizeof key, error) != AD_OK)
        return error->status;
    /* Another thread may still be looking at the slate or the window. */
    const bool is_in_use = (connection->slate && connection->polling) ||
                           (session->window.memory && session->window.transfers > 0);
    if (is_in_use) {
        *error = connection->failure;
        return error->status;
    }
    connection_reopen(connection);
    recovery_start(connection, has_key ? key : NULL);
    window_close(&session->window);
    session->window = (struct window){.transfers = session->window.transfers,
                                      .generation = session->window.generation};
    session->slate_order = (struct slate_order){0};

    session->greeting =
        (struct request){.handler = hello_accept_again, .context = session, .vital = true};
    request_begin(connection, &session->greeting, "hello");
    hello_encode(session, has_key ? key : NULL, NULL, &connection->output);
    const ad_status status = request_commit(connection, &session->greeting, error);
    if (status != AD_OK)
        connection_lose(connection, error->text);
    return status;
}

static ad_status prepare(ad_session *session, struct error *error)
{
    struct connection *connection = &session->connection;
    struct wait wait = connection_begin_wait(connection);
    if (session->route.address.kind != ADDRESS_UNIX)
        look_for_drop(connection);
    ad_status status = connection_reach(connection, &wait, error);
    if (connection->is_lost)
        status = renew(session, error);
    if (status != AD_OK || !connection->is_renewing)
        return status;
    wait.epoch = connection->epoch;
    return request_await(connection, &session->greeting, &wait, error);
}

/* A loss that it gets over must not replace the caller's latest error. */
ad_status renewal_prepare_locked(ad_session *session, struct error *error)
{
    struct error cause;
    const ad_status status = prepare(session, &cause);
    if (status != AD_OK)
        *error = cause;
    return status;
}

ad_status renewal_prepare(ad_session *session, struct error *error)
{
    session_lock(session);
    const ad_status status = renewal_prepare_locked(session, error);
    session_unlock(session);
    return status;
}

ad_status renewal_explain(ad_session *session, struct error *error)
{
    session_lock(session);
    *error = session->connection.loss;
    session_unlock(session);
    return error->status;
}
