/* Built on uv_poll_t, since libuv's streams can neither pass a plain descriptor nor see a hang-up
 * while they are not reading. */
#include "daemon/net/connection.h"

#include <assert.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    KEPT_BYTES = 64 << 10,  /* larger buffers are freed once they have been idle */
    READ_BYTES = 256 << 10, /* the most that one client gets before the next has its turn */
    TRIM_BYTES = 16 << 20,
    TURN_NS = 1000000,   /* the same in time, since a short message can be costly */
    BRIEF_MESSAGES = 32, /* between two looks at the clock */
    IDLE_MS = 1000,
    LINGER_MS = 1000,
};

struct connection {
    uv_poll_t poll;
    uv_timer_t timer; /* the deadline, else the lingering or the idleness of large buffers */
    uv_idle_t soon;   /* for what is left to do, whether or not the socket is ready */
    int open_handles;
    int socket, watched_events;
    struct tls_stream *tls; /* or NULL */
    const struct connection_events *events;
    void *owner;
    bool is_paused, is_resuming, is_delivering, has_deadline;
    bool peer_left, is_broken, is_closed;

    struct reader reader;
    char *input;
    size_t input_start, input_end, input_capacity;
    struct writer output;
    size_t sent;
    struct attachment {
        int descriptor;
        size_t place; /* of the byte that it goes with */
    } attachments[CONNECTION_ATTACHMENTS];
    int attachment_count;
};

static void on_poll(uv_poll_t *poll, int status, int events);
static void on_timer(uv_timer_t *timer);

size_t connection_host_bytes(const struct connection *connection)
{
    return sizeof *connection + connection->input_capacity + connection->output.capacity +
           (connection->tls ? TLS_STREAM_BYTES : 0);
}

size_t connection_unsent_bytes(const struct connection *connection)
{
    return connection->output.size - connection->sent;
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
        return tls_send(connection->tls, connection->output.data + connection->sent,
                        connection_unsent_bytes(connection));
    struct attachment *first = connection->attachments;
    const bool attaches = connection->attachment_count > 0 && first->place == connection->sent;
    const size_t end =
        connection->attachment_count > attaches ? first[attaches].place : connection->output.size;
    struct iovec bytes = {connection->output.data + connection->sent, end - connection->sent};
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
    struct writer *output = &connection->output;
    connection->is_broken |= output->failed;
    while (!connection->is_broken && connection->sent < output->size) {
        const ssize_t count = send_some(connection);
        if (count < 0 && errno == EAGAIN)
            break;
        connection->is_broken = count < 0 && errno != EINTR;
        connection->sent += count > 0 ? (size_t)count : 0;
    }
    if (connection->is_broken)
        connection->sent = output->size;
    if (connection->sent > 0 && connection->sent >= output->size / 2) {
        memmove(output->data, output->data + connection->sent, output->size - connection->sent);
        writer_truncate(output, output->size - connection->sent);
        for (int i = 0; i < connection->attachment_count; i++)
            connection->attachments[i].place -= connection->sent;
        connection->sent = 0;
    }
    if (connection->is_closed && output->size == 0)
        shutdown(connection->socket, SHUT_WR);

    const bool is_large = connection->input_capacity > KEPT_BYTES || output->capacity > KEPT_BYTES;
    if (is_large && !connection->has_deadline && !connection->is_closed)
        uv_timer_start(&connection->timer, on_timer, IDLE_MS, 0);
    watch(connection);
}

static void deliver(struct connection *connection)
{
    const uint64_t end_ns = uv_hrtime() + TURN_NS;
    bool is_late = false;
    unsigned brief_count = 0;
    connection->is_delivering = true;
    while (!is_late && !connection->is_closed &&
           (!connection->is_paused || connection->peer_left)) {
        struct message message;
        struct error fault;
        size_t used;
        if (reader_next(&connection->reader, connection->input + connection->input_start,
                        connection->input_end - connection->input_start, &message, &used,
                        &fault) != AD_OK)
            connection->events->ended(connection->owner, &fault);
        if (used == 0)
            break;
        connection->input_start += used;
        const bool was_brief = connection->events->message(connection->owner, &message);
        is_late = (!was_brief || ++brief_count % BRIEF_MESSAGES == 0) && uv_hrtime() > end_ns;
    }
    connection->is_delivering = false;
    connection->is_resuming = is_late;
}

static bool make_room(struct connection *connection)
{
    const size_t kept = connection->input_end - connection->input_start;
    if (connection->input && connection->input_start > 0)
        memmove(connection->input, connection->input + connection->input_start, kept);
    connection->input_start = 0;
    connection->input_end = kept;
    if (kept < connection->input_capacity)
        return true;

    const size_t capacity = kept < KEPT_BYTES ? KEPT_BYTES : kept + READ_BYTES;
    char *input = realloc(connection->input, capacity);
    if (!input)
        return false;
    connection->input = input;
    connection->input_capacity = capacity;
    return true;
}

/* Reads once. False at the end of the stream. */
static bool receive(struct connection *connection)
{
    if (connection->is_closed)
        connection->input_start = connection->input_end;
    if (!make_room(connection))
        return false;
    const size_t room = connection->input_capacity - connection->input_end;
    const size_t size = room < READ_BYTES ? room : READ_BYTES;
    char *place = connection->input + connection->input_end;
    const ssize_t count = connection->tls ? tls_receive(connection->tls, place, size)
                                          : recv(connection->socket, place, size, 0);
    if (count <= 0)
        return count < 0 && (errno == EINTR || (errno == EAGAIN && !connection->peer_left));
    connection->input_end += (size_t)count;
    deliver(connection);
    return true;
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    if (--connection->open_handles > 0)
        return;
    tls_free(connection->tls);
    close(connection->socket);
    for (int i = 0; i < connection->attachment_count; i++)
        close(connection->attachments[i].descriptor);
    reader_free(&connection->reader);
    writer_free(&connection->output);
    free(connection->input);
    free(connection);
}

static void destroy(struct connection *connection)
{
    if (uv_is_closing((uv_handle_t *)&connection->poll))
        return;
    uv_close((uv_handle_t *)&connection->poll, on_handle_closed);
    uv_close((uv_handle_t *)&connection->timer, on_handle_closed);
    uv_close((uv_handle_t *)&connection->soon, on_handle_closed);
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
    if (connection->input && (connection->is_resuming || connection->peer_left))
        deliver(connection);
    else
        connection->is_resuming = false;

    const bool reads =
        connection->peer_left || (((events & UV_READABLE) || has_hidden_input(connection)) &&
                                  (!connection->is_paused || connection->is_closed));
    if (reads && !connection->is_resuming && !receive(connection)) {
        if (!connection->is_closed)
            connection->events->ended(connection->owner, NULL);
        destroy(connection);
    }
    if (uv_is_closing((uv_handle_t *)poll))
        return;
    const size_t unsent = connection_unsent_bytes(connection);
    flush(connection);
    if (connection_unsent_bytes(connection) < unsent && !connection->is_closed)
        connection->events->drained(connection->owner);
}

static void shed_buffers(struct connection *connection)
{
    const size_t before = connection_host_bytes(connection);
    if (connection->output.size == 0)
        writer_free(&connection->output);
    if (connection->input_start == connection->input_end) {
        free(connection->input);
        connection->input = NULL;
        connection->input_start = connection->input_end = connection->input_capacity = 0;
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
    const bool has_reader = connection && reader_init(&connection->reader);
    if (!has_reader || uv_poll_init(loop, &connection->poll, socket) != 0) {
        if (has_reader)
            reader_free(&connection->reader);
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
    return &connection->output;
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
        (struct attachment){descriptor, connection->output.size};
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
    return connection->peer_left;
}

void connection_close(struct connection *connection, bool lingers)
{
    connection->is_closed = true;
    flush(connection);
    /* Closing with unread input would reset the connection, and could destroy the last message. */
    if (lingers)
        uv_timer_start(&connection->timer, on_timer, LINGER_MS, 0);
    else
        destroy(connection);
}
