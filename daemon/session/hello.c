/* Identity, and the exchange of options. */
#include "daemon/session/admission.h"
#include "daemon/session/detached.h"
#include "daemon/session/handlers.h"
#include "daemon/session/placement.h"

#include <errno.h>
#include <inttypes.h>

static void write_devices(struct writer *writer, const struct registry *registry)
{
    write_array(writer, (size_t)registry->list.count);
    for (int i = 0; i < registry->list.count; i++) {
        const struct device *device = registry->devices[i];
        write_map(writer, 6);
        write_string_entry(writer, "name", device->name);
        write_string_entry(writer, "error", device->loss);
        write_string_entry(writer, "description", device->info.description);
        write_uint_entry(writer, "memory_bytes", device->info.memory_bytes);
        write_string(writer, "float64");
        write_bool(writer, device->info.has_float64);
        write_string(writer, "host_libraries");
        write_bool(writer, !device->worker.backend->run_library);
    }
}

static void write_backends(struct writer *writer, const struct registry *registry)
{
    write_array(writer, (size_t)registry->module_count);
    for (int i = 0; i < registry->module_count; i++) {
        const struct module *module = &registry->modules[i];
        write_map(writer, 2);
        write_string_entry(writer, "name", module->name);
        write_string_entry(writer, "error",
                           module->error.status == AD_OK ? NULL : module->error.text);
    }
}

static void write_limits(struct writer *writer)
{
    write_map(writer, 6);
    write_uint_entry(writer, "message_bytes", WIRE_MAX_MESSAGE);
    write_uint_entry(writer, "chunk_bytes", WIRE_MAX_CHUNK);
    write_uint_entry(writer, "depth", WIRE_MAX_DEPTH);
    write_uint_entry(writer, "objects", WIRE_MAX_OBJECTS);
    write_uint_entry(writer, "handle", WIRE_MAX_HANDLE);
    write_uint_entry(writer, "dimensions", AD_MAX_DIMS);
}

void hello_complete(struct session *session, struct arrays *arrays)
{
    const struct service *service = session->service;
    const struct registry *registry = &service->registry;
    session->arrays = arrays;
    arrays->graph.submitter = &session->submitter;
    session->state = SESSION_OPEN;
    log_debug("session %" PRIu64 " opened for %s", session->id, session->user->name);

    struct writer *writer = session_respond(session, session->hello_id);
    write_map(writer, 13);
    write_uint_entry(writer, "version", WIRE_VERSION);
    write_string_entry(writer, "release", ARRAYD_VERSION);
    write_string_entry(writer, "daemon", service->identity);
    write_uint_entry(writer, "session", session->id);
    write_string_entry(writer, "user", session->user->name);
    write_string_entry(writer, "default_device", registry->devices[arrays->default_device]->name);
    write_string(writer, "devices");
    write_devices(writer, registry);
    write_string(writer, "backends");
    write_backends(writer, registry);
    write_string(writer, "listeners");
    write_array(writer, (size_t)service->listener_count);
    for (int i = 0; i < service->listener_count; i++)
        write_string(writer, service->listeners[i].name);
    write_string(writer, "methods");
    write_methods(writer);
    write_string(writer, "window");
    write_bool(writer, session_can_share_memory(session));
    write_uint_entry(writer, "grace_ms",
                     session->resumption.is_on ? service->config->resume_grace_ms : 0);
    write_string(writer, "limits");
    write_limits(writer);
    session_send(session);
    session_regulate(session);
}

static ad_status identify(struct session *session, const msgpack_object *text,
                          char name[USER_NAME_BYTES], struct error *error)
{
    if (session->peer.is_local) {
        memcpy(name, session->counted_user->name, USER_NAME_BYTES);
        return AD_OK;
    }
    if (!text || text->type != MSGPACK_OBJECT_STR)
        return error_set(
            error, AD_ERROR_DENIED,
            "a TCP connection needs a token; set ARRAYD_TOKEN to one from `arrayctl token add`");
    const struct token *token =
        tokens_match(session->service->tokens, text->via.str.ptr, text->via.str.size);
    if (!token && errno == ENOMEM)
        return error_no_memory(error);
    if (!token)
        return error_set(error, AD_ERROR_DENIED, "the token is wrong or has been revoked");
    memcpy(name, token->user, USER_NAME_BYTES);
    memcpy(session->token, token->name, sizeof session->token);
    return AD_OK;
}

static ad_status inherit(struct session *session, const msgpack_object *option, struct error *error)
{
    uint64_t parent;
    struct snapshot_key key;
    if (option->type != MSGPACK_OBJECT_ARRAY ||
        !read_uint(read_item(&option->via.array, 0), &parent) ||
        !snapshot_key_read(read_item(&option->via.array, 1), &key))
        return error_set(error, AD_ERROR_VALUE,
                         "hello: inherit must be [session, key of 16 bytes]");
    return snapshots_claim(&session->service->snapshots, session, parent, &key, error);
}

/* Whoever reads `status` may have a decoder that refuses bad UTF-8. */
static void keep_command(struct session *session, const msgpack_object *text)
{
    if (!text || text->type != MSGPACK_OBJECT_STR)
        return;
    const uint8_t *next = (const uint8_t *)text->via.str.ptr, *end = next + text->via.str.size;
    for (size_t used = 0; next < end;) {
        const uint8_t *start = next;
        const uint32_t code = text_next_character(&next, end);
        const bool is_bad = code == 0 || code == REPLACEMENT_CHARACTER;
        const size_t length = is_bad ? 1 : (size_t)(next - start);
        if (used + length > WIRE_MAX_COMMAND)
            break;
        memcpy(session->command + used, is_bad ? (const uint8_t *)"?" : start, length);
        used += length;
    }
}

/* A control session gets in where others cannot, since it is how the cause is found and removed.
 * A forked child is part of the work that a drain lets finish. */
static ad_status admit(const struct session *session, struct user *user, bool inherits,
                       struct error *error)
{
    struct service *service = session->service;
    if (session->is_control && inherits)
        return error_set(error, AD_ERROR_VALUE, "hello: a control session cannot inherit arrays");
    if (session->is_control &&
        (session_is_administrator(session) || !users_is_far_over(&service->users, user)))
        return AD_OK;
    if (service->is_draining && !inherits)
        return error_set(error, AD_ERROR_DENIED,
                         "the daemon is draining for maintenance and takes no new sessions; try "
                         "again later");
    detached_yield_host(service, user);
    return users_check_host(&service->users, user, 0, error);
}

ad_status handle_hello(struct session *session, const struct message *message, struct error *error)
{
    const msgpack_object *options = read_item(&message->parameters, 0);
    uint64_t version;
    if (session->state != SESSION_NEW)
        return error_set(error, AD_ERROR_PROTOCOL, "hello comes only once");
    if (!read_uint(read_entry(options, "version"), &version))
        return error_set(error, AD_ERROR_PROTOCOL, "hello needs a map of options with a version");
    if (version != WIRE_VERSION)
        return error_set(error, AD_ERROR_UNSUPPORTED,
                         "the client speaks protocol version %" PRIu64
                         " and this daemon version %d",
                         version, WIRE_VERSION);
    keep_command(session, read_entry(options, "command"));
    session->is_control = read_is_true(read_entry(options, "control"));
    struct service *service = session->service;
    char name[USER_NAME_BYTES];
    if (identify(session, read_entry(options, "token"), name, error) != AD_OK)
        return error->status;
    struct user *user = users_get(&service->users, name);
    if (!user)
        return error_no_memory(error);
    if (read_entry(options, "resume"))
        return resumption_resume(session, user, message->id, options, error);
    if (admission_check(session, user, error) != AD_OK) {
        session_close(session, error);
        return AD_OK;
    }
    const bool inherits = read_entry(options, "inherit") != NULL;
    if (admit(session, user, inherits, error) != AD_OK)
        return error->status;
    session_assign(session, user);
    if (resumption_begin(session, read_entry(options, "key"), inherits, error) != AD_OK)
        return error->status;

    session->hello_id = message->id;
    connection_set_deadline(session->connection, 0);
    if (inherits)
        return inherit(session, read_entry(options, "inherit"), error);
    struct arrays *arrays = arrays_new(&service->registry, &service->users, user);
    if (!arrays)
        return error_no_memory(error);
    arrays->default_device = placement_choose(service);
    hello_complete(session, arrays);
    return AD_OK;
}
