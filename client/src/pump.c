#include "client/src/pump.h"

#include "client/src/chain.h"
#include "client/src/copiers.h"
#include "client/src/progress.h"

#include <assert.h>
#include <stdlib.h>

enum {
    /* Enough to keep both sides busy, and to leave window slots for other threads. */
    WINDOW_CHUNKS = 4,
    /* These fill a gigabit link with a round trip of 130 ms. More would delay what follows an
     * interrupted download, since the answers that are on their way still come. */
    DISTANT_READ_CHUNKS = 16,
    DISTANT_WRITE_CHUNKS = 32, /* the most that a refused upload sends in vain */
    MOST_REQUESTS = 1024,      /* of small arrays */
    FEW_CHUNKS = WINDOW_CHUNKS + MOST_COPIES,
};

struct chunk {
    const struct part *part;
    size_t offset, length;
    char *bytes;              /* in the slot, the host's memory or a scratch buffer */
    struct window_slot *slot; /* NULL if it travels in a message */
    struct request own;       /* for one without a slot */
    char *scratch;
};

struct transfer {
    ad_session *session;
    bool upward;
    bool is_large;    /* a part has more than one chunk */
    bool is_trusting; /* it ends without the responses that have not come */
    const struct wait *wait;
    struct copiers copiers;
    struct progress progress;

    size_t bytes, chunk_count;
    const struct part *next_part;
    size_t next_offset;
    size_t requested_bytes, most_requested_bytes; /* in requests that have not been awaited */
    struct chunk *chunks;                         /* a ring */
    size_t room;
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

static ad_status find_room(struct transfer *transfer, struct chunk *chunk)
{
    ad_session *session = transfer->session;
    if (transfer->is_large) {
        session_lock(session);
        const ad_status status =
            connection_check(&session->connection, transfer->wait, chain_error());
        chunk->slot = status == AD_OK ? window_claim(&session->window) : NULL;
        session_unlock(session);
        if (status != AD_OK)
            return status;
    }

    if (chunk->slot) {
        chunk->bytes = session->window.memory + chunk->slot->offset;
    } else if (chunk->part->host.memory) {
        chunk->bytes = chunk->part->host.memory + chunk->offset;
    } else if (chunk->length > 0) {
        /* A stream is a transfer's only part, so the first chunk to come here is the longest. On
         * their way up, bytes are in a message before the next chunk begins. */
        char **scratch = transfer->upward ? &transfer->chunks->scratch : &chunk->scratch;
        if (!*scratch)
            *scratch = malloc(chunk->length);
        if (!*scratch)
            return error_set(chain_error(), AD_ERROR_MEMORY, "out of host memory for a transfer");
        chunk->bytes = *scratch;
    }
    return AD_OK;
}

/* Starts to move the chunk's bytes from the host's side or to it, unless they are there. */
static ad_status start_exchange(struct transfer *transfer, const struct chunk *chunk)
{
    const struct host_side *host = &chunk->part->host;
    if (host->stream && chunk->length > 0)
        return host->stream(host->context, chunk->bytes, chunk->length, chain_error());
    if (chunk->slot && transfer->upward)
        copiers_post(&transfer->copiers, chunk->bytes, host->memory + chunk->offset, chunk->length);
    else if (chunk->slot)
        copiers_post(&transfer->copiers, host->memory + chunk->offset, chunk->bytes, chunk->length);
    return AD_OK;
}

static ad_status await_exchange(struct transfer *transfer, const struct chunk *chunk)
{
    if (chunk->slot)
        copiers_await(&transfer->copiers);
    return AD_OK;
}

static void write_parameters(struct transfer *transfer, const struct chunk *chunk,
                             struct writer *writer)
{
    write_array(writer, !transfer->upward && chunk->slot ? 4 : 3);
    write_uint(writer, chunk->part->array->argument.handle);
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

static ad_status start_request(struct transfer *transfer, struct chunk *chunk)
{
    ad_session *session = transfer->session;
    struct connection *connection = &session->connection;
    struct request *request = request_of(chunk);
    session_lock(session);
    request->handler = transfer->upward || chunk->slot ? NULL : take_bytes;
    request->context = chunk->slot ? NULL : chunk;
    request->target = request->handler ? chunk->bytes : NULL;
    request->target_bytes = chunk->length;
    request_begin(connection, request, transfer->upward ? "write" : "read");
    write_parameters(transfer, chunk, &connection->output);
    ad_status status = request_commit(connection, request, chain_error());
    transfer->requested_bytes += chunk->length;
    if (status == AD_OK && transfer->is_large)
        status = connection_flush(connection, transfer->wait, chain_error());
    session_unlock(session);
    return status;
}

static ad_status await_request(struct transfer *transfer, struct chunk *chunk)
{
    ad_session *session = transfer->session;
    session_lock(session);
    const ad_status status =
        request_await(&session->connection, request_of(chunk), transfer->wait, chain_error());
    transfer->requested_bytes -= chunk->length;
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

/* Call after the program's own code may have run. If that has forked, the child's wait counts as
 * interrupted: the child has neither the slots nor the copiers. */
static ad_status check_for_fork(struct transfer *transfer)
{
    if (!transfer->is_large)
        return AD_OK;
    session_lock(transfer->session);
    const ad_status status =
        connection_check(&transfer->session->connection, transfer->wait, chain_error());
    session_unlock(transfer->session);
    return status;
}

/* A chunk has two stages: an exchange and then a request on its way up, the reverse on its way
 * down. These three take it into the first, on to the second, and out. */
static ad_status begin(struct transfer *transfer, struct chunk *chunk)
{
    const size_t left = ad_nbytes(transfer->next_part->array) - transfer->next_offset;
    chunk->part = transfer->next_part;
    chunk->offset = transfer->next_offset;
    chunk->length = left < WIRE_MAX_CHUNK ? left : WIRE_MAX_CHUNK;
    transfer->next_part += chunk->length == left;
    transfer->next_offset = chunk->length == left ? 0 : chunk->offset + chunk->length;
    const ad_status status = find_room(transfer, chunk);
    if (status != AD_OK)
        return status;
    return transfer->upward ? start_exchange(transfer, chunk) : start_request(transfer, chunk);
}

static ad_status pass(struct transfer *transfer, struct chunk *chunk)
{
    ad_status status =
        transfer->upward ? await_exchange(transfer, chunk) : await_request(transfer, chunk);
    if (status == AD_OK)
        status = check_for_fork(transfer);
    if (status == AD_OK)
        status =
            transfer->upward ? start_request(transfer, chunk) : start_exchange(transfer, chunk);
    if (status == AD_OK)
        status = progress_advance(&transfer->progress, chunk->length);
    return status == AD_OK ? check_for_fork(transfer) : status;
}

static ad_status finish(struct transfer *transfer, struct chunk *chunk)
{
    ad_session *session = transfer->session;
    const ad_status status =
        transfer->upward ? await_request(transfer, chunk) : await_exchange(transfer, chunk);
    session_lock(session);
    let_go(&session->connection, chunk);
    session_unlock(session);
    return status;
}

/* Keeps both stages full. */
static ad_status pump(struct transfer *transfer)
{
    const size_t count = transfer->chunk_count, room = transfer->room;
    const size_t exchanges = transfer->copiers.count > 0 ? MOST_COPIES : 1;
    assert(room > 0);
    ad_status status = AD_OK;
    for (size_t begun = 0, passed = 0, finished = 0;
         status == AD_OK && (transfer->is_trusting ? passed : finished) < count;) {
        const bool may_request = transfer->requested_bytes < transfer->most_requested_bytes;
        const bool may_begin = transfer->upward ? begun - passed < exchanges : may_request;
        const bool may_pass = transfer->upward ? may_request : passed - finished < exchanges;
        if (begun < count && begun - finished < room && may_begin)
            status = begin(transfer, &transfer->chunks[begun++ % room]);
        else if (passed < begun && may_pass)
            status = pass(transfer, &transfer->chunks[passed++ % room]);
        else
            status = finish(transfer, &transfer->chunks[finished++ % room]);
    }
    return status;
}

/* Needs the lock. */
static ad_status prepare(struct transfer *transfer, const struct part *parts, size_t count)
{
    ad_session *session = transfer->session;
    for (size_t i = 0; i < count; i++) {
        const size_t bytes = ad_nbytes(parts[i].array);
        parts[i].array->base->footprint.stored = true;
        transfer->is_large |= bytes > WIRE_MAX_CHUNK;
        transfer->bytes += bytes;
        /* An empty array is read too, since it may carry an error. */
        transfer->chunk_count += bytes ? (bytes - 1) / WIRE_MAX_CHUNK + 1 : 1;
    }
    if (!transfer->upward)
        slate_note_download(session, transfer->bytes);
    transfer->progress.watcher = session->watcher;

    const bool is_near = session->window.offered;
    const size_t depth = is_near            ? WINDOW_CHUNKS
                         : transfer->upward ? DISTANT_WRITE_CHUNKS
                                            : DISTANT_READ_CHUNKS;
    transfer->is_trusting = transfer->upward && !is_near;
    transfer->most_requested_bytes = depth * WIRE_MAX_CHUNK;
    transfer->room = count > 1 ? MOST_REQUESTS : depth;
    if (!transfer->is_large)
        return AD_OK;
    return window_open(&session->window, &session->connection, transfer->wait, chain_error());
}

static ad_status run(struct transfer *transfer)
{
    struct connection *connection = &transfer->session->connection;
    ad_status status = progress_start(&transfer->progress, transfer->upward, transfer->bytes);
    if (status == AD_OK)
        status = pump(transfer);
    copiers_stop(&transfer->copiers);

    session_lock(transfer->session);
    for (struct chunk *chunk = transfer->chunks; chunk < transfer->chunks + transfer->room;
         chunk++) {
        if (transfer->is_trusting)
            request_forget(connection, &chunk->own);
        let_go(connection, chunk);
        free(chunk->scratch);
    }
    session_unlock(transfer->session);
    progress_end(&transfer->progress);
    return status;
}

ad_status pump_run(const struct part *parts, size_t count, bool upward, const struct wait *wait)
{
    struct transfer transfer = {
        .session = parts->array->session, .upward = upward, .wait = wait, .next_part = parts};
    session_lock(transfer.session);
    ad_status status = prepare(&transfer, parts, count);
    const bool copies = transfer.is_large && transfer.session->window.memory && !parts->host.stream;
    session_unlock(transfer.session);
    if (status != AD_OK)
        return status;

    transfer.room += copies ? MOST_COPIES : 0;
    if (transfer.room > transfer.chunk_count)
        transfer.room = transfer.chunk_count;
    struct chunk few[FEW_CHUNKS];
    transfer.chunks = transfer.room > FEW_CHUNKS ? calloc(transfer.room, sizeof *few)
                                                 : memset(few, 0, transfer.room * sizeof *few);
    if (!transfer.chunks)
        return error_set(chain_error(), AD_ERROR_MEMORY, "out of host memory for a transfer");
    if (copies)
        copiers_start(&transfer.copiers, transfer.bytes);
    status = run(&transfer);
    if (transfer.chunks != few)
        free(transfer.chunks);
    return status;
}
