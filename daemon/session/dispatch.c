#include "daemon/session/detached.h"
#include "daemon/session/handlers.h"

static const struct {
    const char *name;
    request_handler *handle;
    unsigned most_parameters;
    bool administers;
} requests[] = {
    {"read", handle_read, 4, false},
    {"eval", handle_eval, 1, false},
    {"write", handle_write, 3, false},
    {"reserve", handle_reserve, 4, false},
    {"describe", handle_describe, 1, false},
    {"window", handle_window, 0, false},
    {"slate", handle_slate, 0, false},
    {"cancel", handle_cancel, 1, false},
    {"device_status", handle_device_status, 1, false},
    {"status", handle_status, 0, false},
    {"attach", handle_attach, 3, false},
    {"publish", handle_publish, 4, false},
    {"unpublish", handle_unpublish, 1, false},
    {"published", handle_published, 2, false},
    {"hello", handle_hello, 1, false},
    {"kill", handle_kill, 1, false},
    {"drain", handle_drain, 1, true},
    {"gc", handle_gc, 0, true},
    {"token_add", handle_token_add, 2, true},
    {"token_list", handle_token_list, 0, true},
    {"token_revoke", handle_token_revoke, 1, true},
};
enum { REQUEST_COUNT = sizeof requests / sizeof requests[0] };

void write_methods(struct writer *writer)
{
    write_array(writer, REQUEST_COUNT + OP_COUNT + 6);
    for (int i = 0; i < REQUEST_COUNT; i++)
        write_string(writer, requests[i].name);
    for (int op = 0; op < OP_COUNT; op++)
        write_string(writer, op_table[op].name);
    write_string(writer, "release");
    write_string(writer, "snapshot");
    write_string(writer, "ack");
    write_string(writer, "goodbye");
    write_string(writer, "rest");
    write_string(writer, "watch");
}

/* Besides administration. */
static bool is_for_control(const char *name)
{
    static const char *const names[] = {"status", "kill", "published", "unpublish"};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static ad_status refuse_for_control(msgpack_object_str method, struct error *error)
{
    return error_set(error, AD_ERROR_DENIED,
                     "%s: a control session cannot use arrays; open another without `control`",
                     text_escape(method.ptr, method.size).text);
}

static ad_status handle_request(struct session *session, const struct message *message,
                                struct error *error)
{
    const msgpack_object_str method = message->method;
    for (int i = 0; i < REQUEST_COUNT; i++) {
        const char *name = requests[i].name;
        if (!text_equals(method.ptr, method.size, name))
            continue;
        if (requests[i].administers && !session_is_administrator(session))
            return error_set(
                error, AD_ERROR_DENIED,
                "%s needs an administrator: root or the daemon's own user, on a Unix socket%s",
                name, session->peer.never_administers ? " other than this one" : "");
        if (session->is_control && !requests[i].administers && !is_for_control(name))
            return refuse_for_control(method, error);
        if (message->parameters.size > requests[i].most_parameters)
            return error_set(error, AD_ERROR_UNSUPPORTED,
                             "%s: this daemon takes at most %u parameters, not %u", name,
                             requests[i].most_parameters, message->parameters.size);
        return requests[i].handle(session, message, error);
    }
    enum op op;
    const bool is_operation = op_from_name(method.ptr, method.size, &op);
    if (is_operation && session->is_control)
        return refuse_for_control(method, error);
    if (is_operation && op_table[op].form == CLASS_SIZED)
        return handle_sized(session, op, message, error);
    return error_set(error, AD_ERROR_UNSUPPORTED, "unknown request '%s'%s",
                     text_escape(method.ptr, method.size).text,
                     is_operation ? "; an operation is sent as a notification" : "");
}

/* What this returns ends the session. */
static ad_status handle(struct session *session, const struct message *message, bool *is_simple,
                        struct error *error)
{
    const bool is_request = message->kind == MESSAGE_REQUEST;
    if (message->kind == MESSAGE_RESPONSE)
        return error_set(error, AD_ERROR_PROTOCOL, "a client does not send responses");
    if (session->state == SESSION_NEW &&
        !(is_request && text_equals(message->method.ptr, message->method.size, "hello")))
        return error_set(error, AD_ERROR_PROTOCOL, "the first message must be the request hello");

    /* A parent's last words may be a snapshot for its child, but nobody is left to answer. */
    if (session->state != SESSION_NEW && connection_peer_left(session->connection) &&
        (is_request || session->state == SESSION_INHERITING))
        return AD_OK;
    if (!is_request && session->is_control)
        return refuse_for_control(message->method, error);
    if (!is_request)
        return handle_notification(session, message, is_simple, error);
    if (handle_request(session, message, error) == AD_OK)
        return AD_OK;
    session_refuse(session, message->id, error);
    return session->state == SESSION_NEW ? error->status : AD_OK;
}

/* What grows when a message makes work. Every walk over a graph takes a new mark. */
struct progress {
    uint64_t jobs, walks, host_bytes;
};

static struct progress progress_of(const struct session *session)
{
    const struct arrays *arrays = session->arrays;
    if (!arrays)
        return (struct progress){0};
    return (struct progress){session->submitter.jobs, arrays->graph.mark, arrays->counted_bytes};
}

bool dispatch(struct session *session, const struct message *message)
{
    enum { BRIEF_BYTES = 64 };
    const struct progress before = progress_of(session);
    struct error error;
    bool is_simple = false;
    if (handle(session, message, &is_simple, &error) != AD_OK)
        session_close(session, &error);
    if (session->state != SESSION_OPEN)
        return false;
    arrays_settle(session->arrays);

    const struct progress after = progress_of(session);
    const bool was_brief = is_simple && message->length <= BRIEF_BYTES &&
                           after.jobs == before.jobs && after.walks == before.walks;
    if (!was_brief)
        session_count_host(session);
    if (session->user->detached_count > 0)
        detached_yield_host(session->service, session->user);
    const struct users *users = &session->service->users;
    if (after.host_bytes <= before.host_bytes || !users_is_far_over(users, session->user) ||
        users_check_host(users, session->user, 0, &error) == AD_OK)
        return was_brief;
    session_close(session, &error);
    return false;
}
