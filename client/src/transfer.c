#include "client/src/transfer.h"

#include "client/src/chain.h"
#include "client/src/copiers.h"

#include <stdlib.h>

/* Enough to keep both sides busy, and to leave window slots for other threads. */
enum { MOST_REQUESTS = 4, MOST_CHUNKS = MOST_REQUESTS + MOST_COPIES };

struct chunk {
    size_t offset, length;
    char *bytes;              /* in the slot, the host's memory or `scratch` */
    struct window_slot *slot; /* NULL if it travels in a message */
    struct request own;       /* for one without a slot */
    char *scratch;
};

struct transfer {
    ad_array *array;
    const struct host_side *host;
    bool upward;
    size_t bytes;
    struct wait wait;
    struct copiers *copiers;
};

static struct request *request_of(struct chunk *chunk)
{
    return chunk->slot ? &chunk->slot->request : &chunk->own;
}

static ad_status take_bytes(void *context, const msgpack_object *result, struct error *error)
{
    const struct chunk *chunk = context;
    if (result->type != MSGPACK_OBJECT_BIN || result->via.bin.size != chunk->length)
        return request_malformed("read", error);
    if (chunk->length > 0)
        memcpy(chunk->bytes, result->via.bin.ptr, chunk->length);
    return AD_OK;
}

static ad_status find_room(const struct transfer *transfer, struct chunk *chunk)
{
    ad_session *session = transfer->array->session;
    if (transfer->bytes > WIRE_MAX_CHUNK) {
        session_lock(session);
        const ad_status status =
            connection_check(&session->connection, &transfer->wait, chain_error());
        chunk->slot = status == AD_OK ? window_claim(&session->window) : NULL;
        session_unlock(session);
        if (status != AD_OK)
            return status;
    }

    if (chunk->slot) {
        chunk->bytes = session->window.memory + chunk->slot->offset;
    } else if (transfer->host->memory) {
        chunk->bytes = transfer->host->memory + chunk->offset;
    } else if (chunk->length > 0) {
        /* Only the last chunk is short, so the first to come here is the longest. */
        if (!chunk->scratch)
            chunk->scratch = malloc(chunk->length);
        if (!chunk->scratch)
            return error_set(chain_error(), AD_ERROR_MEMORY, "out of host memory for a transfer");
        chunk->bytes = chunk->scratch;
    }
    return AD_OK;
}

/* Starts to move the chunk's bytes from the host's side or to it, unless they are there. */
static ad_status start_exchange(const struct transfer *transfer, const struct chunk *chunk)
{
    const struct host_side *host = transfer->host;
    if (host->stream && chunk->length > 0)
        return host->stream(host->context, chunk->bytes, chunk->length, chain_error());
    if (chunk->slot && transfer->upward)
        copiers_post(transfer->copiers, chunk->bytes, host->memory + chunk->offset, chunk->length);
    else if (chunk->slot)
        copiers_post(transfer->copiers, host->memory + chunk->offset, chunk->bytes, chunk->length);
    return AD_OK;
}

static ad_status await_exchange(const struct transfer *transfer, const struct chunk *chunk)
{
    if (chunk->slot)
        copiers_await(transfer->copiers);
    return AD_OK;
}

static void write_parameters(const struct transfer *transfer, const struct chunk *chunk,
                             struct writer *writer)
{
    write_array(writer, !transfer->upward && chunk->slot ? 4 : 3);
    write_uint(writer, transfer->array->argument.handle);
    write_uint(writer, chunk->offset);
    if (!transfer->upward) {
        write_uint(writer, chunk->length);
        if (chunk->slot)
            write_uint(writer, chunk->slot->offset);
    } else if (chunk->slot) {
        write_array(writer, 2);
        write_uint(writer, chunk->slot->offset);
        write_uint(writer, chunk->length);
    } else {
        write_bytes(writer, chunk->bytes, chunk->length);
    }
}

static ad_status start_request(const struct transfer *transfer, struct chunk *chunk)
{
    ad_session *session = transfer->array->session;
    struct connection *connection = &session->connection;
    struct request *request = request_of(chunk);
    session_lock(session);
    request->handler = transfer->upward || chunk->slot ? NULL : take_bytes;
    request->context = chunk->slot ? NULL : chunk;
    request_begin(connection, request, transfer->upward ? "write" : "read");
    write_parameters(transfer, chunk, &connection->output);
    ad_status status = request_commit(connection, request, chain_error());
    if (status == AD_OK)
        status = connection_flush(connection, &transfer->wait, chain_error());
    session_unlock(session);
    return status;
}

static ad_status await_request(const struct transfer *transfer, struct chunk *chunk)
{
    ad_session *session = transfer->array->session;
    session_lock(session);
    const ad_status status =
        request_await(&session->connection, request_of(chunk), &transfer->wait, chain_error());
    session_unlock(session);
    return status;
}

/* Needs the lock. */
static void let_go(struct connection *connection, struct chunk *chunk)
{
    if (chunk->slot) {
        request_cancel(connection, &chunk->slot->request);
        chunk->slot->claimed = false;
        chunk->slot = NULL;
    }
    request_abandon(connection, &chunk->own);
}

/* A chunk has two stages: an exchange and then a request on its way up, the reverse on its way
 * down. These three take it into the first, on to the second, and out. */
static ad_status begin(const struct transfer *transfer, struct chunk *chunk, size_t offset)
{
    const size_t left = transfer->bytes - offset;
    chunk->offset = offset;
    chunk->length = left < WIRE_MAX_CHUNK ? left : WIRE_MAX_CHUNK;
    const ad_status status = find_room(transfer, chunk);
    if (status != AD_OK)
        return status;
    return transfer->upward ? start_exchange(transfer, chunk) : start_request(transfer, chunk);
}

static ad_status pass(const struct transfer *transfer, struct chunk *chunk)
{
    const ad_status status =
        transfer->upward ? await_exchange(transfer, chunk) : await_request(transfer, chunk);
    if (status != AD_OK)
        return status;
    return transfer->upward ? start_request(transfer, chunk) : start_exchange(transfer, chunk);
}

static ad_status finish(const struct transfer *transfer, struct chunk *chunk)
{
    ad_session *session = transfer->array->session;
    const ad_status status =
        transfer->upward ? await_request(transfer, chunk) : await_exchange(transfer, chunk);
    session_lock(session);
    let_go(&session->connection, chunk);
    session_unlock(session);
    return status;
}

/* Keeps both stages full. */
static ad_status pump(const struct transfer *transfer, struct chunk *chunks, size_t room)
{
    /* An empty array is read too, since it may carry an error. */
    const size_t count = transfer->bytes ? (transfer->bytes - 1) / WIRE_MAX_CHUNK + 1 : 1;
    const size_t exchanges = transfer->copiers->count > 0 ? MOST_COPIES : 1;
    const size_t first = transfer->upward ? exchanges : MOST_REQUESTS;
    const size_t second = transfer->upward ? MOST_REQUESTS : exchanges;
    ad_status status = AD_OK;
    for (size_t begun = 0, passed = 0, finished = 0; status == AD_OK && finished < count;) {
        if (begun < count && begun - finished < room && begun - passed < first) {
            status = begin(transfer, &chunks[begun % room], begun * WIRE_MAX_CHUNK);
            begun++;
        } else if (passed < begun && passed - finished < second) {
            status = pass(transfer, &chunks[passed++ % room]);
        } else {
            status = finish(transfer, &chunks[finished++ % room]);
        }
    }
    return status;
}

static ad_status run(struct transfer transfer)
{
    ad_session *session = transfer.array->session;
    ad_status status = AD_OK;
    session_lock(session);
    transfer.array->base->footprint.stored = true;
    if (!transfer.upward)
        slate_note_download(session, transfer.bytes);
    if (transfer.bytes > WIRE_MAX_CHUNK)
        status = window_open(&session->window, &session->connection, &transfer.wait, chain_error());
    const bool copies = session->window.memory && !transfer.host->stream;
    session_unlock(session);
    if (status != AD_OK)
        return status;

    struct copiers copiers = {0};
    if (copies)
        copiers_start(&copiers, transfer.bytes);
    transfer.copiers = &copiers;
    const size_t room = transfer.bytes <= WIRE_MAX_CHUNK ? 1
                        : copiers.count > 0              ? MOST_CHUNKS
                                                         : MOST_REQUESTS;
    struct chunk chunks[MOST_CHUNKS];
    memset(chunks, 0, room * sizeof *chunks);
    status = pump(&transfer, chunks, room);
    copiers_stop(&copiers);

    session_lock(session);
    for (size_t i = 0; i < room; i++) {
        let_go(&session->connection, &chunks[i]);
        free(chunks[i].scratch);
    }
    session_unlock(session);
    return status;
}

static void under_lock(ad_session *session, void (*change)(struct window *window))
{
    session_lock(session);
    change(&session->window);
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
              : error_set(chain_error(), AD_ERROR_MEMORY, "out of host memory for a transfer");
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

    struct transfer transfer = {.host = source,
                                .upward = true,
                                .bytes = call->byte_count,
                                .wait = connection_begin_wait(&session->connection)};
    call->op = OP_empty;
    under_lock(session, window_enter);
    transfer.array = array_reserve(session, call, &transfer.wait);
    const bool is_complete = transfer.array && run(transfer) == AD_OK;
    under_lock(session, window_leave);
    if (is_complete)
        return transfer.array;
    ad_release(transfer.array);
    return chain_open();
}

ad_status transfer_download(ad_array *x, const struct host_side *target)
{
    struct transfer transfer = {.array = x,
                                .host = target,
                                .bytes = ad_nbytes(x),
                                .wait = connection_begin_wait(&x->session->connection)};
    if (transfer.bytes <= WIRE_MAX_CHUNK)
        return run(transfer);

    /* The daemon would gather the whole view for every chunk. */
    if (!layout_contiguous(&x->type.layout))
        transfer.array = ad_copy(x);
    if (!transfer.array)
        return ad_last_status();
    under_lock(x->session, window_enter);
    const ad_status status = run(transfer);
    under_lock(x->session, window_leave);
    if (transfer.array != x)
        ad_release(transfer.array);
    return status;
}
