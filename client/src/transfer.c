#include "client/src/chain.h"
#include "client/src/pump.h"
#include "client/src/renewal.h"

#include <stdlib.h>

static ad_status out_of_memory(void)
{
    return error_set(chain_error(), AD_ERROR_MEMORY, "out of host memory for a transfer");
}

static unsigned enter_window(ad_session *session)
{
    session_lock(session);
    const unsigned generation = window_enter(&session->window);
    session_unlock(session);
    return generation;
}

static void leave_window(ad_session *session, unsigned generation)
{
    session_lock(session);
    window_leave(&session->window, generation);
    session_unlock(session);
}

static ad_array *upload_inline(ad_session *session, struct call *call,
                               const struct host_side *source)
{
    call->bytes = source->memory;
    if (source->memory || call->byte_count == 0)
        return array_call(session, call, 0, NULL);

    char *bytes = malloc(call->byte_count);
    const ad_status status =
        bytes ? source->stream(source->context, bytes, call->byte_count, chain_error())
              : out_of_memory();
    call->bytes = bytes;
    ad_array *array = status == AD_OK ? array_call(session, call, 0, NULL) : chain_open();
    call->bytes = NULL;
    free(bytes);
    return array;
}

ad_array *transfer_upload(ad_session *session, struct call *call, const struct host_side *source)
{
    call->byte_count = (size_t)call_elements(call) * ad_dtype_size(call->dtype);
    if (call->byte_count > 0 && !source->memory && !source->stream) {
        error_format(chain_error(), AD_ERROR_VALUE, "asarray: the data is NULL");
        return chain_open();
    }
    if (call->byte_count <= WIRE_MAX_CHUNK)
        return upload_inline(session, call, source);

    if (renewal_prepare(session, chain_error()) != AD_OK)
        return chain_open();
    const struct wait wait = connection_begin_wait(&session->connection);
    call->op = OP_empty;
    const unsigned generation = enter_window(session);
    ad_array *array = array_reserve(session, call, &wait);
    const bool is_complete =
        array && pump_run(&(struct part){array, *source}, 1, true, &wait) == AD_OK;
    leave_window(session, generation);
    if (is_complete)
        return array;
    ad_release(array);
    return chain_open();
}

/* The daemon would gather a large view whole for every chunk, so a copy stands in for it. */
static ad_array *readable(ad_array *x)
{
    return ad_nbytes(x) <= WIRE_MAX_CHUNK || layout_contiguous(&x->type.layout) ? x : ad_copy(x);
}

ad_status transfer_download(ad_array *x, const struct host_side *target)
{
    const struct wait wait = connection_begin_wait(&x->session->connection);
    if (ad_nbytes(x) <= WIRE_MAX_CHUNK)
        return pump_run(&(struct part){x, *target}, 1, false, &wait);

    const struct part part = {readable(x), *target};
    if (!part.array)
        return ad_last_status();
    const unsigned generation = enter_window(x->session);
    const ad_status status = pump_run(&part, 1, false, &wait);
    leave_window(x->session, generation);
    if (part.array != x)
        ad_release(part.array);
    return status;
}

/* Has the arrays computed together. Views are left out, since they may be small parts of values
 * that are not worth storing. A failure shows again when they are read. */
static void start_evaluation(const struct part *parts, size_t count, struct request *request)
{
    ad_session *session = parts->array->session;
    struct connection *connection = &session->connection;
    size_t left = 0;
    session_lock(session);
    for (size_t i = 0; i < count && left < ARRAY_MAX_LIST; i++)
        left += parts[i].array->base == parts[i].array;
    if (left > 1) {
        request_begin(connection, request, "eval");
        write_array(&connection->output, 1);
        write_array(&connection->output, left);
        for (; left > 0; parts++) {
            if (parts->array->base == parts->array) {
                write_uint(&connection->output, parts->array->argument.handle);
                left--;
            }
        }
        struct error ignored;
        request_commit(connection, request, &ignored);
    }
    session_unlock(session);
}

static ad_status download_parts(const struct part *parts, size_t count, const struct wait *wait)
{
    ad_session *session = parts->array->session;
    struct request evaluation = {0};
    const unsigned generation = enter_window(session);
    start_evaluation(parts, count, &evaluation);
    const ad_status status = pump_run(parts, count, false, wait);
    session_lock(session);
    request_abandon(&session->connection, &evaluation);
    window_leave(&session->window, generation);
    session_unlock(session);
    return status;
}

ad_status transfer_download_many(size_t count, ad_array *const *arrays, void *const *targets)
{
    const struct wait wait = connection_begin_wait(&arrays[0]->session->connection);
    struct part *parts = calloc(count, sizeof *parts);
    if (!parts)
        return out_of_memory();
    size_t ready = 0;
    for (; ready < count; ready++) {
        parts[ready] = (struct part){readable(arrays[ready]), {.memory = targets[ready]}};
        if (!parts[ready].array)
            break;
    }
    const ad_status status =
        ready == count ? download_parts(parts, count, &wait) : ad_last_status();
    for (size_t i = 0; i < ready; i++)
        if (parts[i].array != arrays[i])
            ad_release(parts[i].array);
    free(parts);
    return status;
}
