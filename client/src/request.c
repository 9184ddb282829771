#include "client/src/request.h"

#include "proto/text.h"

/* The link that points to the request, or to NULL. */
static struct request **find(struct connection *connection, uint32_t id)
{
    struct request **link = &connection->requests;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

static uint32_t next_id(struct connection *connection)
{
    /* Ids wrap, and one request can outlast billions of others. */
    while (*find(connection, ++connection->last_id))
        continue;
    return connection->last_id;
}

void request_begin(struct connection *connection, struct request *request, const char *method)
{
    request->id = next_id(connection);
    write_request(&connection->output, request->id, method);
}

void request_expect(struct connection *connection, struct request *request, uint32_t id)
{
    request->id = id;
    request->pending = true;
    request->outcome.status = AD_OK;
    request->next = connection->requests;
    connection->requests = request;
}

ad_status request_commit(struct connection *connection, struct request *request,
                         struct error *error)
{
    const ad_status status = connection_commit(connection, error);
    if (status == AD_OK)
        request_expect(connection, request, request->id);
    return status;
}

ad_status request_await(struct connection *connection, struct request *request,
                        const struct wait *wait, struct error *error)
{
    const ad_status status = connection_await(connection, wait, &request->pending, error);
    if (status != AD_OK || request->outcome.status == AD_OK)
        return status;
    *error = request->outcome;
    return error->status;
}

void request_cancel(struct connection *connection, const struct request *request)
{
    if (!request->pending)
        return;
    write_request(&connection->output, next_id(connection), "cancel");
    write_array(&connection->output, 1);
    write_uint(&connection->output, request->id);
    struct error ignored; /* without `cancel` the response only comes later */
    if (connection_commit(connection, &ignored) == AD_OK)
        connection->unwanted_responses++;
    connection_push(connection);
}

void request_forget(struct connection *connection, struct request *request)
{
    if (!request->pending)
        return;
    struct request **link = find(connection, request->id);
    request->pending = false;
    if (*link != request) /* it was made before a fork */
        return;
    *link = request->next;
    connection->unwanted_responses++;
}

void request_abandon(struct connection *connection, struct request *request)
{
    request_cancel(connection, request);
    request_forget(connection, request);
}

ad_status request_finish(struct connection *connection, struct request *request,
                         const struct wait *wait, struct error *error)
{
    ad_status status = request_commit(connection, request, error);
    if (status == AD_OK)
        status = request_await(connection, request, wait, error);
    request_abandon(connection, request);
    return status;
}

ad_status request_malformed(const char *method, struct error *error)
{
    return error_set(error, AD_ERROR_PROTOCOL, "the daemon's answer to %s is malformed", method);
}

static void complete(struct request *request, const struct message *message)
{
    request->pending = false;
    if (message->error.type != MSGPACK_OBJECT_NIL)
        read_error(&message->error, &request->outcome);
    else if (request->handler)
        request->outcome.status =
            request->handler(request->context, &message->result, &request->outcome);
    else if (message->result.type != MSGPACK_OBJECT_NIL)
        request_malformed("a request", &request->outcome);
}

static ad_status deliver_response(struct connection *connection, const struct message *message,
                                  struct error *error)
{
    struct request **link = find(connection, message->id), *request = *link;
    if (!request && connection->unwanted_responses == 0)
        return error_set(error, AD_ERROR_PROTOCOL, "it answered a request that was never made");
    if (!request) {
        connection->unwanted_responses--;
        return AD_OK;
    }
    *link = request->next;
    complete(request, message);
    if (request->vital && request->outcome.status != AD_OK) {
        error_format(error, AD_ERROR_CONNECTION, "%s", request->outcome.text);
        return AD_ERROR_CONNECTION;
    }
    return AD_OK;
}

void request_deliver_early(struct connection *connection, const struct slate_entry *entry)
{
    struct request **link = find(connection, entry->id), *request = *link;
    if (!request || entry->length == 0)
        return;
    const msgpack_object_bin bytes = {entry->length, (const char *)entry->words};
    *link = request->next;
    complete(request, &(struct message){.error.type = MSGPACK_OBJECT_NIL,
                                        .result = {MSGPACK_OBJECT_BIN, {.bin = bytes}}});
    connection->unwanted_responses++;
}

void request_deliver_landed(struct connection *connection, uint32_t id)
{
    struct request **link = find(connection, id), *request = *link;
    if (request) {
        *link = request->next;
        request->pending = false;
    } else {
        connection->unwanted_responses--;
    }
}

const struct request *request_find(struct connection *connection, uint32_t id)
{
    return *find(connection, id);
}

ad_status request_deliver(struct connection *connection, const struct message *message,
                          bool *is_accident, struct error *error)
{
    if (message->kind == MESSAGE_RESPONSE)
        return deliver_response(connection, message, error);
    if (message->kind == MESSAGE_REQUEST)
        return error_set(error, AD_ERROR_PROTOCOL, "it sent a request");
    uint64_t position;
    if (connection->recovery.stream.is_on && backlog_read_ack(message, &position))
        recovery_confirm(connection, position);
    /* A newer daemon may have more to tell. */
    if (!text_equals(message->method.ptr, message->method.size, "error"))
        return AD_OK;
    struct error cause;
    *is_accident = read_error(read_item(&message->parameters, 0), &cause) == AD_ERROR_CONNECTION;
    return error_set(error, AD_ERROR_CONNECTION, "%s%s",
                     connection->recovery.is_greeted ? "it ended the session: " : "", cause.text);
}

void request_fail_all(struct connection *connection)
{
    for (struct request *request = connection->requests; request; request = request->next) {
        request->pending = false;
        request->outcome = connection->failure;
    }
    connection->requests = NULL;
}
