/* Requests that wait for arrays or look at them. */
#include "daemon/graph/evaluate.h"
#include "daemon/graph/lower.h"
#include "daemon/session/handlers.h"
#include "daemon/session/request.h"

#include <inttypes.h>
#include <stdlib.h>

ad_status find_readable(const struct session *session, const msgpack_object *number,
                        struct handle **handle, struct error *error)
{
    const ad_status status = arrays_lookup(session->arrays, number, handle, error);
    const struct failure *failure = status == AD_OK ? cell_failure((*handle)->cell) : NULL;
    if (failure)
        *error = failure->error;
    return failure ? failure->error.status : status;
}

/* Whether a view is so small a part of a pending value that it is computed by itself. When such
 * reads add up to the whole, the planner stores it, unless it is cheap to compute again. */
static bool is_computed_apart(const struct handle *handle)
{
    const struct value *value = handle->cell->value;
    return value->recipe.kind == VALUE_MAP && layout_size(&handle->type.layout) < value->size / 2;
}

/* The device writes straight into the response. */
static ad_status start_parcel(struct session *session, uint32_t id, const struct value *value,
                              uint64_t offset, uint64_t length, struct error *error)
{
    /* The room to spare is for short messages that are written behind it. */
    struct parcel *parcel = parcels_get(connection_parcels(session->connection), WIRE_MAX_MESSAGE);
    if (!parcel)
        return error_no_memory(error);
    struct writer *response = &parcel->bytes;
    write_response(response, id);
    write_bytes_head(response, length);
    struct job *job = job_new_copy(buffer_access(value->buffer, false), offset, length,
                                   response->data + response->size);
    response->size += length;
    return request_start_parcel(session, id, value->device, job, parcel, error);
}

static ad_status start_copy(struct session *session, uint32_t id, const struct value *value,
                            uint64_t offset, uint64_t length, void *host, struct error *error)
{
    if (!host && length >= PARCEL_LEAST_BYTES)
        return start_parcel(session, id, value, offset, length, error);
    struct job *job = job_new_copy(buffer_access(value->buffer, false), offset, length, host);
    return request_start_one(session, id, value->device, job, host ? NULL : request_answer_bytes,
                             error);
}

static ad_status download(struct session *session, uint32_t id, const struct handle *handle,
                          uint64_t offset, uint64_t length, void *host, struct error *error)
{
    struct graph *graph = &session->arrays->graph;
    const struct layout *layout = &handle->type.layout;
    const bool is_direct = layout_contiguous(layout) && !is_computed_apart(handle);
    struct value *value = is_direct ? value_hold(handle->cell->value)
                                    : lower_view(graph, handle->cell->value, layout);
    session->submitter.is_reading = true;
    ad_status status = value ? graph_evaluate(graph, &value, 1, error) : error_no_memory(error);
    session->submitter.is_reading = false;
    if (status == AD_OK) {
        offset += is_direct ? (uint64_t)layout->offset * (uint64_t)dtype_size(value->dtype) : 0;
        status = start_copy(session, id, value, offset, length, host, error);
    }
    value_drop(graph, value);
    return status;
}

ad_status handle_read(struct session *session, const struct message *message, struct error *error)
{
    const msgpack_object_array *parameters = &message->parameters;
    const msgpack_object *place = read_item(parameters, 3);
    struct handle *handle;
    uint64_t offset, length, window_offset = 0;
    if (find_readable(session, read_item(parameters, 0), &handle, error) != AD_OK)
        return error->status;
    if (!read_uint(read_item(parameters, 1), &offset) ||
        !read_uint(read_item(parameters, 2), &length) ||
        (place && !read_uint(place, &window_offset)))
        return error_set(error, AD_ERROR_VALUE,
                         "read takes a handle, an offset, a length and perhaps a window offset");

    const uint64_t bytes =
        (uint64_t)layout_size(&handle->type.layout) * (uint64_t)dtype_size(handle->type.dtype);
    if (length > WIRE_MAX_CHUNK)
        return error_set(error, AD_ERROR_LIMIT,
                         "read: %" PRIu64 " bytes are more than the limit of %d", length,
                         WIRE_MAX_CHUNK);
    if (offset > bytes || length > bytes - offset)
        return error_set(error, AD_ERROR_VALUE,
                         "read: %" PRIu64 " bytes at %" PRIu64 " are outside the array's %" PRIu64,
                         length, offset, bytes);
    void *host = NULL;
    if (place && window_range(&session->window, session->lanes[handle->type.device].device,
                              window_offset, length, &host, error) != AD_OK)
        return error_prefix(error, "read");
    if (length > 0)
        return download(session, message->id, handle, offset, length, host, error);

    struct writer *writer = session_respond(session, message->id);
    if (place)
        write_nil(writer);
    else
        write_bytes(writer, "", 0);
    session_send(session);
    return AD_OK;
}

/* One job on each device, which fails if any of the values there has. */
static ad_status wait_for(struct session *session, uint32_t id, struct value *const *values,
                          size_t count, struct error *error)
{
    int counts[MAX_DEVICES] = {0};
    struct job *jobs[MAX_DEVICES] = {0};
    for (size_t i = 0; i < count; i++)
        counts[values[i]->device]++;
    for (size_t i = 0; i < count; i++) {
        const int device = values[i]->device;
        if (!jobs[device])
            jobs[device] = job_new(JOB_WAIT, counts[device], 0);
        if (!jobs[device]) {
            for (int other = 0; other < MAX_DEVICES; other++)
                job_free(jobs[other]);
            return error_no_memory(error);
        }
        jobs[device]->host_bytes += sizeof(struct access);
        if (values[i]->buffer)
            jobs[device]->accesses[--counts[device]] = buffer_access(values[i]->buffer, false);
    }
    return request_start(session, id, jobs, NULL, error);
}

/* Returns the new count. The worker orders each use of a buffer against all the earlier ones. */
static size_t drop_repeats(struct graph *graph, struct value **values, size_t count)
{
    const uint64_t mark = ++graph->mark;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i]->mark != mark)
            values[kept++] = values[i];
        values[i]->mark = mark;
    }
    return kept;
}

ad_status handle_eval(struct session *session, const struct message *message, struct error *error)
{
    const msgpack_object *list = read_item(&message->parameters, 0);
    if (!list || list->type != MSGPACK_OBJECT_ARRAY)
        return error_set(error, AD_ERROR_VALUE, "eval takes a list of handles");
    size_t count = list->via.array.size;
    struct value **values = calloc(count + 1, sizeof(struct value *));
    ad_status status = values ? AD_OK : error_no_memory(error);
    for (size_t i = 0; i < count && status == AD_OK; i++) {
        struct handle *handle;
        status = find_readable(session, &list->via.array.ptr[i], &handle, error);
        values[i] = status == AD_OK ? handle->cell->value : NULL;
    }
    if (status == AD_OK) {
        count = drop_repeats(&session->arrays->graph, values, count);
        status = graph_evaluate(&session->arrays->graph, values, count, error);
    }
    if (status == AD_OK)
        status = wait_for(session, message->id, values, count, error);
    free(values);
    return status;
}

void write_description(struct writer *writer, const struct session *session,
                       const struct array_type *type)
{
    write_map(writer, 4);
    write_string(writer, "shape");
    write_ints(writer, type->layout.ndim, type->layout.shape);
    write_string_entry(writer, "dtype", dtype_name(type->dtype));
    write_string_entry(writer, "device", session->service->registry.devices[type->device]->name);
    write_string(writer, "writable");
    write_bool(writer, !type->read_only);
}

ad_status handle_describe(struct session *session, const struct message *message,
                          struct error *error)
{
    struct handle *handle;
    if (find_readable(session, read_item(&message->parameters, 0), &handle, error) != AD_OK)
        return error->status;
    write_description(session_respond(session, message->id), session, &handle->type);
    session_send(session);
    return AD_OK;
}

ad_status handle_cancel(struct session *session, const struct message *message, struct error *error)
{
    uint64_t id;
    if (!read_uint(read_item(&message->parameters, 0), &id) || id > UINT32_MAX)
        return error_set(error, AD_ERROR_VALUE, "cancel takes the id of a request");
    request_cancel(session, (uint32_t)id);
    session_respond_nil(session, message->id);
    return AD_OK;
}
