#include "client/src/session.h"

#include "client/src/farewell.h"
#include "client/src/fork.h"
#include "client/src/hello.h"
#include "client/src/renewal.h"
#include "client/src/token.h"

#include <stdio.h>
#include <stdlib.h>

static void free_fields(ad_session *session)
{
    window_close(&session->window);
    handles_free(&session->handles);
    spares_free(&session->spare_arrays);
    for (int i = 0; i < session->devices.count; i++)
        free(session->descriptions[i]);
    reply_free(&session->hello);
    free(session->token);
    free(session->address);
    free(session);
}

static ad_status create(const char *address, const char *token, ad_session **created,
                        struct error *error)
{
    ad_session *session = calloc(1, sizeof *session);
    if (!session)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory");
    session->references = 1;
    session->address = strdup(address);
    session->token = token ? strdup(token) : NULL;

    ad_status status = session->address && (session->token || !token)
                           ? connection_init(&session->connection, session->address, error)
                           : error_set(error, AD_ERROR_MEMORY, "out of host memory");
    if (status == AD_OK) {
        status = fork_track(session, error);
        if (status != AD_OK)
            connection_free(&session->connection);
    }
    if (status == AD_OK)
        *created = session;
    else
        free_fields(session);
    return status;
}

void session_unlock_and_drop(ad_session *session, size_t references)
{
    session->references -= references;
    const bool unused = session->references == 0;
    if (unused)
        farewell_say(session);
    session_unlock(session);
    if (unused) {
        fork_untrack(session);
        connection_free(&session->connection);
        free_fields(session);
    }
}

static bool host_goes_on(void *connection)
{
    return connection_let_host_attend(connection);
}

/* Unless the host has something to attend to, the lock holds off a fork until the socket is where
 * the child will find it and close it. */
static ad_status connect_and_greet(ad_session *session, const struct address *address,
                                   struct error *error)
{
    struct connection *connection = &session->connection;
    session_lock(session);
    session->route = (struct route){.address = *address, .token = session->token};
    const struct patience patience = {channel_deadline(&session->route), host_goes_on, connection};
    struct channel channel = CHANNEL_CLOSED;
    connection->recovery.route = &session->route;
    uint8_t room[WIRE_RESUME_KEY_BYTES], *key = hello_wants_key(session) ? room : NULL;
    ad_status status = key ? hello_make_key(key, sizeof room, error) : AD_OK;
    if (status == AD_OK)
        status = channel_insist(&channel, &session->route, &patience, error);
    if (status == AD_OK) {
        connection->channel = channel;
        recovery_start(connection, key);
        struct request request = {.handler = hello_accept, .context = session};
        struct wait wait = connection_begin_wait(connection);
        wait.deadline = channel_deadline(&session->route);
        request_begin(connection, &request, "hello");
        hello_encode(session, key, NULL, &connection->output);
        status = request_finish(connection, &request, &wait, error);
    }
    session_unlock(session);
    if (status == AD_OK && key)
        farewell_at_exit();
    return status;
}

ad_status session_open(const char *address, const char *token, ad_session **session,
                       struct error *error)
{
    struct address parsed;
    ad_status status = address_parse(address, &parsed, error);
    if (status != AD_OK)
        return status;
    char found[TOKEN_LONGEST + 1];
    status = token_find(&parsed, token, found, error);
    if (status == AD_OK)
        status = create(address, found[0] ? found : NULL, session, error);
    if (status == AD_OK) {
        status = connect_and_greet(*session, &parsed, error);
        if (status == AD_OK)
            return AD_OK;
        ad_disconnect(*session);
    }
    *session = NULL;
    const struct error cause = *error;
    return error_set(error, status, "cannot connect to %s: %s", address, cause.text);
}

void ad_disconnect(ad_session *session)
{
    if (!session)
        return;
    static const struct error ended = {AD_ERROR_CONNECTION,
                                       "the session was ended by ad_disconnect"};
    session_lock(session);
    farewell_say(session);
    connection_fail(&session->connection, &ended);
    window_close(&session->window);
    session_unlock_and_drop(session, 1);
}

void ad_interrupt(ad_session *session)
{
    if (session)
        connection_interrupt(&session->connection);
}

void parameters_of_string(struct writer *writer, const void *context)
{
    write_array(writer, 1);
    write_string(writer, context);
}

ad_status session_request(ad_session *session, const char *method, parameter_writer *parameters,
                          const void *context, struct reply *reply, struct error *error)
{
    struct connection *connection = &session->connection;
    struct request request = {.handler = reply_keep, .context = reply};
    session_lock(session);
    session->references++;
    ad_status status = renewal_prepare_locked(session, error);
    if (status == AD_OK) {
        const struct wait wait = connection_begin_wait(connection);
        request_begin(connection, &request, method);
        if (parameters)
            parameters(&connection->output, context);
        else
            write_array(&connection->output, 0);
        status = request_finish(connection, &request, &wait, error);
    }
    session_unlock_and_drop(session, 1);
    if (status != AD_OK)
        reply_free(reply);
    return status;
}

void session_send(ad_session *session, bool urgent)
{
    struct connection *connection = &session->connection;
    if (urgent || connection_batch_full(connection) ||
        pace_is_due(&session->pace, connection->sent_ever)) {
        const struct wait wait = connection_begin_wait(connection);
        struct error ignored;
        if (!recovery_was_just_refused(connection))
            connection_flush(connection, &wait, &ignored);
    }
}

ad_status session_find_device(const ad_session *session, const char *name, int *device,
                              struct error *error)
{
    if (name)
        return device_list_find(&session->devices, name, strlen(name), device, error);
    *device = DEFAULT_DEVICE;
    return AD_OK;
}
