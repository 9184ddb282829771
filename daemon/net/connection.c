/* A connection's life on the loop. It is built on uv_poll_t, since libuv's streams can neither pass
 * a plain descriptor nor see a hang-up while they are not reading. */
#include "daemon/net/connection_state.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

enum { TRIM_BYTES = 16 << 20, IDLE_MS = 1000, LINGER_MS = 1000 };

static void on_poll(uv_poll_t *poll, int status, int events);
static void on_timer(uv_timer_t *timer);

size_t connection_host_bytes(const struct connection *connection)
{
    return sizeof *connection + connection->streams.input_capacity +
           connection->streams.output.capacity + connection->streams.backlog.host_bytes +
           connection->streams.parcels.host_bytes + (connection->tls ? TLS_STREAM_BYTES : 0);
}

/* Input that has left the socket already, and so raises no event. */
static bool has_hidden_input(const struct connection *connection)
{
    return connection->tls && tls_has_input(connection->tls);
}

static void on_soon(uv_idle_t *soon)
{
    struct connection *connection = soon->data;
    on_poll(&connection->poll, 0, 0);
}

static void watch(struct connection *connection)
{
    if (uv_is_closing((uv_handle_t *)&connection->poll))
        return;
    const bool reads = !connection->is_paused || connection->is_closed;
    const int events = (reads ? UV_READABLE : UV_DISCONNECT) |
                       (connection_unsent_bytes(connection) ? UV_WRITABLE : 0);
    if (events != connection->watched_events)
        uv_poll_start(&connection->poll, events, on_poll);
    connection->watched_events = events;
    if (connection->is_resuming || connection->is_broken || (reads && has_hidden_input(connection)))
        uv_idle_start(&connection->soon, on_soon);
    else
        uv_idle_stop(&connection->soon);
}

static void flush(struct connection *connection)
{
    const struct streams *streams = &connection->streams;
    if (connection->socket >= 0)
        connection_transmit(connection);
    const bool is_large = streams->input_capacity > CONNECTION_KEPT_BYTES ||
                          streams->output.capacity > CONNECTION_KEPT_BYTES ||
                          streams->backlog.host_bytes > CONNECTION_KEPT_BYTES ||
                          streams->parcels.spares;
    if (is_large && !connection->has_deadline && !connection->is_closed)
        uv_timer_start(&connection->timer, on_timer, IDLE_MS, 0);
    watch(connection);
}

/* By itself, malloc gives back only the end of its heap, and other sessions lie beyond. */
static void count_freed(size_t bytes)
{
    static size_t untrimmed_bytes;
    untrimmed_bytes += bytes;
    if (untrimmed_bytes >= TRIM_BYTES) {
        malloc_trim(0);
        untrimmed_bytes = 0;
    }
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    if (--connection->open_handles > 0)
        return;
    const size_t bytes = connection_host_bytes(connection);
    for (int i = 0; i < connection->attachment_count; i++)
        close(connection->attachments[i].descriptor);
    reader_free(&connection->streams.reader);
    writer_free(&connection->streams.output);
    backlog_free(&connection->streams.backlog);
    parcels_free(&connection->streams.parcels);
    free(connection->streams.input);
    free(connection);
    count_freed(bytes);
}

static void close_socket(struct connection *connection)
{
    if (connection->socket < 0)
        return;
    uv_close((uv_handle_t *)&connection->poll, on_handle_closed);
    uv_idle_stop(&connection->soon);
    tls_free(connection->tls);
    connection->tls = NULL;
    close(connection->socket);
    connection->socket = -1;
}

static void destroy(struct connection *connection)
{
    if (uv_is_closing((uv_handle_t *)&connection->timer))
        return;
    close_socket(connection);
    uv_close((uv_handle_t *)&connection->timer, on_handle_closed);
    uv_close((uv_handle_t *)&connection->soon, on_handle_closed);
}

static void end_input(struct connection *connection)
{
    if (!connection->streams.is_kept) {
        if (!connection->is_closed)
            connection->events->ended(connection->owner, NULL);
        destroy(connection);
    } else if (continuity_finds_goodbye(connection)) {
        connection->streams.is_kept = false;
        connection->peer_left = connection->is_resuming = true;
    } else {
        close_socket(connection);
        connection->events->dropped(connection->owner);
    }
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct connection *connection = poll->data;
    if (status < 0)
        connection->watched_events = 0; /* libuv has stopped watching */
    connection->peer_left |= status < 0 || (events & UV_DISCONNECT) || connection->is_broken;
    if ((events & UV_WRITABLE) && connection_unsent_bytes(connection)) {
        flush(connection);
        if (!connection->is_closed)
            connection->events->drained(connection->owner);
    }
    if (connection->streams.input && (connection->is_resuming || connection->peer_left))
        connection_deliver(connection);
    else
        connection->is_resuming = false;

    const bool reads =
        connection->peer_left || (((events & UV_READABLE) || has_hidden_input(connection)) &&
                                  (!connection->is_paused || connection->is_closed));
    if (reads && connection->socket >= 0 && !connection->is_resuming &&
        !connection_receive(connection))
        end_input(connection);
    if (uv_is_closing((uv_handle_t *)poll))
        return;
    const bool has_output = connection_unsent_bytes(connection) > 0;
    flush(connection);
    if (has_output && !connection->is_closed)
        connection->events->drained(connection->owner);
}

static void shed_buffers(struct connection *connection)
{
    struct streams *streams = &connection->streams;
    const size_t before = connection_host_bytes(connection);
    backlog_shed(&streams->backlog);
    parcels_shed(&streams->parcels);
    if (streams->output.size == 0 && !streams->output.failed)
        writer_free(&streams->output);
    if (streams->input_start == streams->input_end) {
        free(streams->input);
        streams->input = NULL;
        streams->input_start = streams->input_end = streams->input_capacity = 0;
    }
    count_freed(before - connection_host_bytes(connection));
}

static void on_timer(uv_timer_t *timer)
{
    static const struct error late = {AD_ERROR_LIMIT, "no hello came in time"};
    struct connection *connection = timer->data;
    if (connection->is_closed) {
        destroy(connection);
    } else if (connection->has_deadline) {
        connection->events->ended(connection->owner, &late);
    } else {
        shed_buffers(connection);
        connection->events->drained(connection->owner);
    }
}

struct connection *connection_open(uv_loop_t *loop, int socket, struct tls_stream *tls,
                                   const struct connection_events *events, void *owner)
{
    struct connection *connection = calloc(1, sizeof *connection);
    const bool has_reader = connection && reader_init(&connection->streams.reader);
    if (!has_reader || uv_poll_init(loop, &connection->poll, socket) != 0) {
        if (has_reader)
            reader_free(&connection->streams.reader);
        free(connection);
        tls_free(tls);
        close(socket);
        return NULL;
    }
    uv_timer_init(loop, &connection->timer);
    uv_idle_init(loop, &connection->soon);
    connection->poll.data = connection->timer.data = connection->soon.data = connection;
    connection->open_handles = 3;
    connection->socket = socket;
    connection->tls = tls;
    connection->events = events;
    connection->owner = owner;
    watch(connection);
    return connection;
}

void connection_set_deadline(struct connection *connection, uint64_t milliseconds)
{
    connection->has_deadline = milliseconds > 0;
    if (milliseconds > 0)
        uv_timer_start(&connection->timer, on_timer, milliseconds, 0);
    else
        uv_timer_stop(&connection->timer);
}

void connection_send(struct connection *connection)
{
    if (!connection->is_delivering)
        flush(connection);
}

void connection_pause(struct connection *connection, bool paused)
{
    if (paused == connection->is_paused)
        return;
    connection->is_paused = paused;
    connection->is_resuming = !paused;
    if (!connection->is_delivering)
        watch(connection);
}

bool connection_peer_left(const struct connection *connection)
{
    return connection->peer_left && !connection->streams.is_kept;
}

void connection_close(struct connection *connection, bool lingers)
{
    connection->is_closed = true;
    parcels_free(&connection->streams.parcels);
    connection->streams.is_kept = false;
    flush(connection);
    /* Closing with unread input would reset the connection, and could destroy the last message. */
    if (lingers && connection->socket >= 0)
        uv_timer_start(&connection->timer, on_timer, LINGER_MS, 0);
    else
        destroy(connection);
}
