/* Built on uv_poll_t, since libuv's streams can neither pass a plain descriptor nor see a hang-up
 * while they are not reading. */
#include "daemon/net/connection_state.h"
#include "daemon/net/continuity.h"

#include <assert.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    KEPT_BYTES = 64 << 10,        /* larger buffers are freed once they have been idle */
    READ_BYTES = 256 << 10,       /* the most that one client gets before the next has its turn */
    MOST_UNREAD_BYTES = 16 << 20, /* taken from a peer that has left, while paused */
    TRIM_BYTES = 16 << 20,
    TURN_NS = 1000000,   /* the same in time, since a short message can be costly */
    BRIEF_MESSAGES = 32, /* between two looks at the clock */
    IDLE_MS = 1000,
    LINGER_MS = 1000,
};

static void on_poll(uv_poll_t *poll, int status, int events);
static void on_timer(uv_timer_t *timer);

size_t connection_host_bytes(const struct connection *connection)
{
    return sizeof *connection + connection->streams.input_capacity +
           connection->streams.output.capacity + connection->streams.backlog.host_bytes +
           connection->streams.parcels.host_bytes + (connection->tls ? TLS_STREAM_BYTES : 0);
}

size_t connection_unsent_bytes(const struct connection *connection)
{
    return connection->streams.output.size - connection->sent +
           connection->streams.parcels.queued_bytes;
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

static ssize_t send_some(struct connection *connection)
{
    if (connection->tls)
        return tls_send(connection->tls, connection->streams.output.data + connection->sent,
                        connection->streams.output.size - connection->sent);
    struct attachment *first = connection->attachments;
    const bool attaches = connection->attachment_count > 0 && first->place == connection->sent;
    const size_t end = connection->attachment_count > attaches ? first[attaches].place
                                                               : connection->streams.output.size;
    struct iovec bytes = {connection->streams.output.data + connection->sent,
                          end - connection->sent};
    struct msghdr message = {.msg_iov = &bytes, .msg_iovlen = 1};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    if (attaches) {
        struct cmsghdr *header = (struct cmsghdr *)control;
        *header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(header), &first->descriptor, sizeof(int));
        message.msg_control = control;
        message.msg_controllen = sizeof control;
    }
    const ssize_t count = sendmsg(connection->socket, &message, MSG_NOSIGNAL);
    if (count > 0 && attaches) {
        close(first->descriptor);
        memmove(first, first + 1, (size_t)--connection->attachment_count * sizeof *first);
    }
    return count;
}

static void flush(struct connection *connection)
{
    struct streams *streams = &connection->streams;
    struct writer *output = &streams->output;
    if (connection->socket < 0)
        return;
    connection->is_broken |= output->failed;
    streams->is_kept &= !output->failed;
    if (streams->parcels.first && output->size == 0 && !connection->is_broken)
        parcels_dequeue(&streams->parcels, output);
    while (!connection->is_broken && connection->sent < output->size) {
        const ssize_t count = send_some(connection);
        if (count < 0 && errno == EAGAIN)
            break;
        connection->is_broken = count < 0 && errno != EINTR;
        connection->sent += count > 0 ? (size_t)count : 0;
    }
    if (connection->is_broken && !streams->is_kept)
        connection->sent = output->size;
    const bool compacts = wire_should_compact(output->size, connection->sent);
    if (compacts && streams->is_kept) {
        continuity_keep_sent(connection);
    } else if (compacts) {
        memmove(output->data, output->data + connection->sent, output->size - connection->sent);
        writer_truncate(output, output->size - connection->sent);
        for (int i = 0; i < connection->attachment_count; i++)
            connection->attachments[i].place -= connection->sent;
        connection->sent = 0;
    }
    if (connection->is_closed && output->size == 0)
        shutdown(connection->socket, SHUT_WR);

    const bool is_large = streams->input_capacity > KEPT_BYTES || output->capacity > KEPT_BYTES ||
                          streams->backlog.host_bytes > KEPT_BYTES || streams->parcels.spares;
    if (is_large && !connection->has_deadline && !connection->is_closed)
        uv_timer_start(&connection->timer, on_timer, IDLE_MS, 0);
    watch(connection);
}

static void deliver(struct connection *connection)
{
    struct streams *streams = &connection->streams;
    const uint64_t end_ns = uv_hrtime() + TURN_NS;
    bool is_late = false;
    unsigned brief_count = 0;
    connection->is_delivering = true;
    while (!is_late && !connection->is_closed && streams->input &&
           (!connection->is_paused || connection_peer_left(connection))) {
        struct message message;
        struct error fault;
        size_t used;
        if (reader_next(&streams->reader, streams->input + streams->input_start,
                        streams->input_end - streams->input_start, &message, &used,
                        &fault) != AD_OK)
            connection->events->ended(connection->owner, &fault);
        if (used == 0)
            break;
        streams->input_start += used;
        const bool was_brief = connection->events->message(connection->owner, &message);
        if (streams->is_kept && streams->received - streams->acknowledged >= BACKLOG_ACK_BYTES)
            continuity_acknowledge(connection);
        is_late = (!was_brief || ++brief_count % BRIEF_MESSAGES == 0) && uv_hrtime() > end_ns;
    }
    connection->is_delivering = false;
    connection->is_resuming = is_late;
}

static bool make_room(struct connection *connection)
{
    struct streams *streams = &connection->streams;
    const size_t kept = streams->input_end - streams->input_start;
    if (streams->input && streams->input_start > 0)
        memmove(streams->input, streams->input + streams->input_start, kept);
    streams->input_start = 0;
    streams->input_end = kept;
    if (kept < streams->input_capacity)
        return true;

    const size_t capacity = kept < KEPT_BYTES ? KEPT_BYTES : kept + READ_BYTES;
    char *input = realloc(streams->input, capacity);
    if (!input)
        return false;
    streams->input = input;
    streams->input_capacity = capacity;
    return true;
}

/* Reads once. False at the end of the stream. */
static bool receive(struct connection *connection)
{
    struct streams *streams = &connection->streams;
    if (connection->is_closed)
        streams->input_start = streams->input_end;
    if (streams->input_end - streams->input_start > MOST_UNREAD_BYTES || !make_room(connection))
        return false;
    const size_t room = streams->input_capacity - streams->input_end;
    const size_t size = room < READ_BYTES ? room : READ_BYTES;
    char *place = streams->input + streams->input_end;
    const ssize_t count = connection->tls ? tls_receive(connection->tls, place, size)
                                          : recv(connection->socket, place, size, 0);
    if (count <= 0)
        return count < 0 && (errno == EINTR || (errno == EAGAIN && !connection->peer_left));
    streams->input_end += (size_t)count;
    streams->received += (size_t)count;
    deliver(connection);
    return true;
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    if (--connection->open_handles > 0)
        return;
    for (int i = 0; i < connection->attachment_count; i++)
        close(connection->attachments[i].descriptor);
    reader_free(&connection->streams.reader);
    writer_free(&connection->streams.output);
    backlog_free(&connection->streams.backlog);
    parcels_free(&connection->streams.parcels);
    free(connection->streams.input);
    free(connection);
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
        deliver(connection);
    else
        connection->is_resuming = false;

    const bool reads =
        connection->peer_left || (((events & UV_READABLE) || has_hidden_input(connection)) &&
                                  (!connection->is_paused || connection->is_closed));
    if (reads && connection->socket >= 0 && !connection->is_resuming && !receive(connection))
        end_input(connection);
    if (uv_is_closing((uv_handle_t *)poll))
        return;
    const size_t unsent = connection_unsent_bytes(connection);
    flush(connection);
    if (connection_unsent_bytes(connection) < unsent && !connection->is_closed)
        connection->events->drained(connection->owner);
}

static void shed_buffers(struct connection *connection)
{
    struct streams *streams = &connection->streams;
    const size_t before = connection_host_bytes(connection);
    backlog_shed(&streams->backlog);
    parcels_shed(&streams->parcels);
    if (streams->output.size == 0)
        writer_free(&streams->output);
    if (streams->input_start == streams->input_end) {
        free(streams->input);
        streams->input = NULL;
        streams->input_start = streams->input_end = streams->input_capacity = 0;
    }
    /* By itself, malloc gives back only the end of its heap, and other sessions lie beyond. */
    static size_t untrimmed_bytes;
    untrimmed_bytes += before - connection_host_bytes(connection);
    if (untrimmed_bytes >= TRIM_BYTES) {
        malloc_trim(0);
        untrimmed_bytes = 0;
    }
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

struct writer *connection_writer(struct connection *connection)
{
    return &connection->streams.output;
}

struct parcels *connection_parcels(struct connection *connection)
{
    return &connection->streams.parcels;
}

struct parcel *connection_take_message(struct connection *connection)
{
    struct streams *streams = &connection->streams;
    struct parcel *parcel = parcels_get(&streams->parcels, streams->input_capacity);
    if (!parcel)
        return NULL;
    const struct writer fresh = parcel->bytes;
    const size_t rest = streams->input_end - streams->input_start;
    memcpy(fresh.data, streams->input + streams->input_start, rest);
    parcel->bytes = (struct writer){.data = streams->input, .capacity = streams->input_capacity};
    streams->input = fresh.data;
    streams->input_capacity = fresh.capacity;
    streams->input_start = 0;
    streams->input_end = rest;
    return parcel;
}

void connection_send(struct connection *connection)
{
    if (!connection->is_delivering)
        flush(connection);
}

void connection_attach(struct connection *connection, int descriptor)
{
    assert(connection->attachment_count < CONNECTION_ATTACHMENTS);
    connection->attachments[connection->attachment_count++] =
        (struct attachment){descriptor, connection->streams.output.size};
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
