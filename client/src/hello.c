#include "client/src/hello.h"

#include "client/src/platform.h"

#include <errno.h>
#include <inttypes.h>

static bool asks_for_control;

void hello_ask_for_control(void)
{
    asks_for_control = true;
}

bool hello_wants_key(const ad_session *session)
{
    return session->route.address.kind != ADDRESS_UNIX && !asks_for_control;
}

ad_status hello_make_key(uint8_t *key, size_t bytes, struct error *error)
{
    if (platform_random(key, bytes))
        return AD_OK;
    return error_set(error, AD_ERROR_CONNECTION, "no random key: %s", strerror(errno));
}

void hello_encode(const ad_session *session, const uint8_t *key, const uint8_t *snapshot,
                  struct writer *writer)
{
    write_array(writer, 1);
    write_map(writer, 2U + asks_for_control + (session->token != NULL) + (key != NULL) +
                          (snapshot != NULL));
    write_uint_entry(writer, "version", WIRE_VERSION);
    char command[WIRE_MAX_COMMAND + 1];
    platform_command(command, sizeof command);
    write_string_entry(writer, "command", command);
    if (asks_for_control) {
        write_string(writer, "control");
        write_bool(writer, true);
    }
    if (session->token)
        write_string_entry(writer, "token", session->token);
    if (key) {
        write_string(writer, "key");
        write_bytes(writer, key, WIRE_RESUME_KEY_BYTES);
    }
    if (snapshot) {
        write_string(writer, "inherit");
        write_array(writer, 2);
        write_uint(writer, session->id);
        write_bytes(writer, snapshot, WIRE_SNAPSHOT_KEY_BYTES);
    }
}

ad_status hello_accept_again(void *context, const msgpack_object *result, struct error *error)
{
    ad_session *session = context;
    uint64_t version;
    if (!read_uint(read_entry(result, "version"), &version))
        return request_malformed("hello", error);
    if (version != WIRE_VERSION)
        return error_set(error, AD_ERROR_UNSUPPORTED,
                         "the daemon speaks protocol version %" PRIu64 " and this library %d",
                         version, WIRE_VERSION);
    if (!read_uint(read_entry(result, "session"), &session->id))
        return request_malformed("hello", error);
    session->window.offered =
        session->route.address.kind == ADDRESS_UNIX && read_is_true(read_entry(result, "window"));
    uint64_t grace_ms = 0;
    read_uint(read_entry(result, "grace_ms"), &grace_ms);
    recovery_set_grace(&session->connection, grace_ms);
    return AD_OK;
}

static ad_status add_device(ad_session *session, const msgpack_object *device, struct error *error)
{
    struct device_list *devices = &session->devices;
    const msgpack_object *text = read_entry(device, "description");
    if (!read_string(read_entry(device, "name"), devices->items[devices->count].name,
                     DEVICE_NAME_BYTES) ||
        !text || text->type != MSGPACK_OBJECT_STR)
        return request_malformed("hello", error);

    char *description = strndup(text->via.str.ptr, text->via.str.size);
    if (!description)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory");
    devices->items[devices->count].has_float64 = read_is_true(read_entry(device, "float64"));
    session->descriptions[devices->count++] = description;
    return AD_OK;
}

static ad_status read_devices(ad_session *session, const msgpack_object *result,
                              struct error *error)
{
    const msgpack_object *list = read_entry(result, "devices");
    char preferred[DEVICE_NAME_BYTES];
    if (!list || list->type != MSGPACK_OBJECT_ARRAY || list->via.array.size > MAX_DEVICES ||
        !read_string(read_entry(result, "default_device"), preferred, sizeof preferred))
        return request_malformed("hello", error);

    for (size_t i = 0; i < list->via.array.size; i++) {
        const ad_status status = add_device(session, &list->via.array.ptr[i], error);
        if (status != AD_OK)
            return status;
    }
    if (session_find_device(session, preferred, &session->devices.preferred, error) != AD_OK)
        return request_malformed("hello", error);
    return AD_OK;
}

ad_status hello_accept(void *context, const msgpack_object *result, struct error *error)
{
    ad_session *session = context;
    ad_status status = hello_accept_again(session, result, error);
    if (status == AD_OK)
        status = read_devices(session, result, error);
    if (status == AD_OK)
        status = reply_keep(&session->hello, result, error);
    session->greeted = status == AD_OK;
    session->connection.is_renewable = session->greeted && !asks_for_control;
    return status;
}
