/* Moves bytes between the channel and the connection's buffers, and never waits. */
#include "client/src/connection_internal.h"
#include "client/src/request.h"

#include <errno.h>
#include <string.h>

/* `number` is as for channel_cause. */
static void note_drop(struct connection *connection, int number)
{
    const char *reason = channel_cause(&connection->channel, number);
    if (connection->recovery.stream.is_on)
        recovery_note_drop(connection, reason);
    else
        connection_end_stream(connection, AD_ERROR_CONNECTION, reason, true);
}

ad_status connection_commit(struct connection *connection, struct error *error)
{
    const bool overflows = connection->channel.socket < 0 &&
                           connection->output.size - connection->sent > BACKLOG_MOST_BYTES;
    connection->revocable = 0;
    if (!connection_has_failed(connection) && !connection->output.failed && !overflows) {
        connection->committed = connection->output.size;
        return AD_OK;
    }
    writer_truncate(&connection->output, connection->committed);
    if (connection_has_failed(connection)) {
        *error = connection->failure;
        return error->status;
    }
    if (overflows)
        return error_set(error, AD_ERROR_CONNECTION,
                         "too much work waits for the connection to %s; read a result to reconnect",
                         connection->address);
    return error_set(error, AD_ERROR_MEMORY, "out of host memory for a message");
}

static void deliver_messages(struct connection *connection)
{
    size_t start = 0;
    while (start < connection->input_size && !connection_has_failed(connection)) {
        struct message message;
        struct error error;
        size_t used;
        bool is_accident = false;
        if (reader_next(&connection->reader, connection->input + start,
                        connection->input_size - start, &message, &used, &error) != AD_OK ||
            (used && request_deliver(connection, &message, &is_accident, &error) != AD_OK))
            connection_end_stream(connection, error.status, error.text, is_accident);
        if (!used)
            break;
        start += used;
    }
    connection->input_size -= start;
    if (start)
        memmove(connection->input, connection->input + start, connection->input_size);
    if (connection->input_size > 0)
        landing_consider(connection);
}

static bool receive_once(struct connection *connection)
{
    if (connection->channel.socket < 0)
        return false;
    const bool lands = landing_is_under_way(&connection->landing);
    const size_t room =
        landing_limit(&connection->landing, WIRE_MAX_MESSAGE - connection->input_size);
    const ssize_t count =
        lands ? landing_receive(connection)
              : channel_receive(&connection->channel, connection->input + connection->input_size,
                                room, &connection->descriptor);
    if (count > 0) {
        connection->is_lively = true;
        connection->input_size += lands ? 0 : (size_t)count;
        connection->recovery.stream.received += (size_t)count;
        deliver_messages(connection);
        if (connection->polling)
            connection_wake_poller(connection);
    } else if (count == 0 || errno != EAGAIN) {
        note_drop(connection, count == 0 ? 0 : errno);
    }
    return count > 0;
}

bool connection_receive(struct connection *connection)
{
    const bool came = receive_once(connection);
    while (connection->channel.has_input && receive_once(connection))
        continue;
    return came;
}

static void discard_sent(struct connection *connection)
{
    struct writer *output = &connection->output;
    struct stream_state *stream = &connection->recovery.stream;
    const size_t left = connection->committed - connection->sent;
    if (!stream->is_on) {
        memmove(output->data, output->data + connection->sent, left);
        writer_truncate(output, left);
    } else if (!backlog_take(&stream->backlog, output, connection->sent)) {
        return;
    }
    connection->committed = left;
    connection->sent = 0;
}

void connection_push(struct connection *connection)
{
    struct writer *output = &connection->output;
    connection->revocable = 0;
    if (connection->recovery.stream.is_on && connection->channel.socket >= 0) {
        /* A program that never waits must still hear what the daemon has. */
        if (connection->sent < connection->committed &&
            recovery_unconfirmed(connection) > WIRE_MAX_CHUNK / 4)
            connection_receive(connection);
        recovery_acknowledge(connection);
    }
    if (!connection_can_send(connection))
        return;
    const ssize_t count = channel_send(&connection->channel, output->data + connection->sent,
                                       connection->committed - connection->sent);
    if (count < 0 && errno != EAGAIN) {
        const int cause = errno;
        while (connection_receive(connection)) /* the daemon may have said why */
            continue;
        if (connection->channel.socket >= 0)
            note_drop(connection, cause);
        return;
    }
    if (count > 0) {
        connection->is_lively = true;
        connection->sent += (size_t)count;
        connection->sent_ever += (size_t)count;
    }

    const size_t left = connection->committed - connection->sent;
    if (wire_should_compact(connection->committed, connection->sent))
        discard_sent(connection);
    if (left && connection->polling && !connection->polling_output)
        connection_wake_poller(connection);
}
