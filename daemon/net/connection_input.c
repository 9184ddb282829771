/* From a connection's socket to its owner. */
#include "daemon/net/connection_state.h"
#include "daemon/net/continuity.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum {
    FIRST_BYTES = 1 << 10,        /* a crowd of small requests then shares its pages */
    READ_BYTES = 256 << 10,       /* the most that one client gets before the next has its turn */
    TURN_NS = 1000000,            /* the same in time, since a short message can be costly */
    BRIEF_MESSAGES = 32,          /* between two looks at the clock */
    MOST_UNREAD_BYTES = 16 << 20, /* taken from a peer that has left, while paused */
};

void connection_deliver(struct connection *connection)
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
    const bool was_full = streams->input_end == streams->input_capacity;
    if (streams->input && streams->input_start > 0)
        memmove(streams->input, streams->input + streams->input_start, kept);
    streams->input_start = 0;
    streams->input_end = kept;
    if (streams->input_capacity < CONNECTION_KEPT_BYTES ? !was_full
                                                        : kept < streams->input_capacity)
        return true;

    const size_t capacity = !streams->input                ? FIRST_BYTES
                            : kept < CONNECTION_KEPT_BYTES ? CONNECTION_KEPT_BYTES
                                                           : kept + READ_BYTES;
    char *input = realloc(streams->input, capacity);
    if (!input)
        return false;
    streams->input = input;
    streams->input_capacity = capacity;
    return true;
}

bool connection_receive(struct connection *connection)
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
    connection_deliver(connection);
    return true;
}

struct parcel *connection_take_message(struct connection *connection)
{
    struct streams *streams = &connection->streams;
    const size_t rest = streams->input_end - streams->input_start;
    if (rest > READ_BYTES) /* it piled up during a pause, and would be copied for each message */
        return NULL;
    struct parcel *parcel = parcels_get(&streams->parcels, WIRE_MAX_MESSAGE);
    if (!parcel)
        return NULL;
    const struct writer fresh = parcel->bytes;
    memcpy(fresh.data, streams->input + streams->input_start, rest);
    parcel->bytes = (struct writer){.data = streams->input, .capacity = streams->input_capacity};
    streams->input = fresh.data;
    streams->input_capacity = fresh.capacity;
    streams->input_start = 0;
    streams->input_end = rest;
    return parcel;
}
