/* Requests that bring large arrays in, a chunk at a time. */
#include "daemon/session/calls.h"
#include "daemon/session/handlers.h"
#include "daemon/session/request.h"

#include <inttypes.h>

static ad_status reserve(struct arrays *arrays, uint32_t number, const struct array_type *type,
                         struct error *error)
{
    struct graph *graph = &arrays->graph;
    const int64_t size = layout_size(&type->layout);
    const uint64_t bytes = (uint64_t)size * (uint64_t)dtype_size(type->dtype);
    struct buffer *buffer = NULL;
    if (bytes > 0 && buffer_new(graph->registry->devices[type->device], graph->account, bytes,
                                "an upload", &buffer, error) != AD_OK)
        return error->status;
    struct value *value = value_stored(graph, type->dtype, type->device, size, buffer);
    buffer_release(buffer);

    struct cell *cell = value ? cell_new(size) : NULL;
    if (cell) {
        cell_set(graph, cell, value);
        cell->unwritten_bytes = bytes;
    } else {
        value_drop(graph, value);
    }
    return arrays_bind(arrays, number, cell, type) ? AD_OK : error_no_memory(error);
}

static ad_status check_and_reserve(struct session *session, uint32_t number,
                                   const msgpack_object_array *parameters, struct error *error)
{
    const struct device_list *devices = &session->service->registry.list;
    struct call call;
    struct call_storage storage;
    struct outcome outcome;
    if (call_decode(OP_empty, parameters, devices, &call, &storage, error) != AD_OK)
        return error_prefix(error, "reserve");
    if (call.device == DEFAULT_DEVICE)
        call.device = session->arrays->default_device;
    if (call_check(&call, devices, &outcome, error) != AD_OK)
        return error_prefix(error, "reserve");
    return reserve(session->arrays, number, &outcome.type, error);
}

ad_status handle_reserve(struct session *session, const struct message *message,
                         struct error *error)
{
    const msgpack_object_array *results = calls_results(&message->parameters);
    window_set_resting(&session->window, false);
    if (!results || results->size != 1)
        return error_set(error, AD_ERROR_VALUE, "reserve: the result list must hold one handle");
    const uint32_t number = (uint32_t)results->ptr->via.u64;
    if (check_and_reserve(session, number, &message->parameters, error) == AD_OK) {
        session_respond_nil(session, message->id);
        return AD_OK;
    }
    /* The client may have gone on without waiting. */
    if (calls_mark(session->arrays, results, failure_new(error), false))
        return error->status;
    error_no_memory(error);
    session_close(session, error);
    return AD_OK;
}

/* The bytes of a write: in the window, or else in the message. */
static ad_status find_bytes(struct session *session, const struct handle *handle,
                            const msgpack_object *data, void **in_window, uint64_t *length,
                            struct error *error)
{
    uint64_t offset;
    *in_window = NULL;
    if (data && data->type == MSGPACK_OBJECT_BIN) {
        *length = data->via.bin.size;
        return AD_OK;
    }
    if (!data || data->type != MSGPACK_OBJECT_ARRAY || data->via.array.size != 2 ||
        !read_uint(&data->via.array.ptr[0], &offset) || !read_uint(&data->via.array.ptr[1], length))
        return error_set(error, AD_ERROR_VALUE, "the bytes must be bin or [window offset, length]");
    return window_range(&session->window, session->lanes[handle->type.device].device, offset,
                        *length, in_window, error);
}

/* Chunks come in order, so that no byte of recycled memory can be left in an array. */
static ad_status check_chunk(const struct cell *cell, const msgpack_object *place, uint64_t length,
                             uint64_t *offset, struct error *error)
{
    if (cell->unwritten_bytes == 0)
        return error_set(error, AD_ERROR_VALUE, "the array was not reserved, or is complete");
    const uint64_t next = value_bytes(cell->value) - cell->unwritten_bytes;
    if (!read_uint(place, offset) || *offset != next)
        return error_set(error, AD_ERROR_VALUE,
                         "chunks come in order, and the next offset is %" PRIu64, next);
    if (length > WIRE_MAX_CHUNK)
        return error_set(error, AD_ERROR_LIMIT, "%" PRIu64 " bytes are more than the limit of %d",
                         length, WIRE_MAX_CHUNK);
    if (length == 0 || length > cell->unwritten_bytes)
        return error_set(error, AD_ERROR_VALUE,
                         "the chunk has %" PRIu64 " bytes and the array lacks %" PRIu64, length,
                         cell->unwritten_bytes);
    return AD_OK;
}

static ad_status start_copy(struct session *session, uint32_t id, const struct value *value,
                            uint64_t offset, uint64_t length, const msgpack_object *data,
                            void *in_window, struct error *error)
{
    struct parcel *parcel = !in_window && length >= PARCEL_LEAST_BYTES
                                ? connection_take_message(session->connection)
                                : NULL;
    void *host = parcel ? (void *)data->via.bin.ptr : in_window;
    struct job *job = job_new_copy(buffer_access(value->buffer, true), offset, length, host);
    if (job && !parcel && !in_window)
        memcpy(job->copy->host, data->via.bin.ptr, length);
    return parcel ? request_start_parcel(session, id, value->device, job, parcel, error)
                  : request_start_one(session, id, value->device, job, NULL, error);
}

ad_status handle_write(struct session *session, const struct message *message, struct error *error)
{
    const msgpack_object *data = read_item(&message->parameters, 2);
    struct handle *handle;
    uint64_t offset, length;
    void *in_window;
    if (arrays_lookup(session->arrays, read_item(&message->parameters, 0), &handle, error) != AD_OK)
        return error_prefix(error, "write");
    if (handle->cell->failure) {
        *error = handle->cell->failure->error;
        return error->status;
    }
    if (find_bytes(session, handle, data, &in_window, &length, error) != AD_OK ||
        check_chunk(handle->cell, read_item(&message->parameters, 1), length, &offset, error) !=
            AD_OK)
        return error_prefix(error, "write");

    const ad_status status = start_copy(session, message->id, handle->cell->value, offset, length,
                                        data, in_window, error);
    if (status == AD_OK)
        handle->cell->unwritten_bytes -= length;
    else /* here too the client may have gone on */
        cell_fail(&session->arrays->graph, handle->cell, failure_new(error));
    return status;
}

ad_status handle_window(struct session *session, const struct message *message, struct error *error)
{
    int descriptor;
    if (!session_can_share_memory(session))
        return error_set(error, AD_ERROR_UNSUPPORTED,
                         "only a Unix socket can have a window, and only without resumption");
    if (users_check_host(&session->service->users, session->user, WINDOW_BYTES, error) != AD_OK ||
        window_open(&session->window, session, &descriptor, error) != AD_OK)
        return error->status;
    connection_attach(session->connection, descriptor);
    write_uint(session_respond(session, message->id), WINDOW_BYTES);
    session_send(session);
    return AD_OK;
}
