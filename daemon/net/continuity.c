#include "daemon/net/continuity.h"

#include "daemon/net/connection_state.h"
#include "proto/text.h"

void continuity_begin(struct connection *connection)
{
    connection->streams.is_kept = true;
}

uint64_t continuity_received(const struct connection *connection)
{
    return connection->streams.received;
}

void continuity_acknowledge(struct connection *connection)
{
    struct streams *streams = &connection->streams;
    backlog_write_ack(&streams->output, streams->received);
    streams->acknowledged = streams->received;
}

void continuity_confirm(struct connection *connection, uint64_t position)
{
    struct streams *streams = &connection->streams;
    if (backlog_reaches(&streams->backlog, &streams->output, position))
        backlog_confirm(&streams->backlog, (int64_t)position);
}

/* An acknowledgement may be behind the very requests that fill the backlog, so the daemon cannot
 * wait for one. It forgets the oldest bytes instead, which no network still holds. */
void continuity_keep_sent(struct connection *connection)
{
    struct backlog *backlog = &connection->streams.backlog;
    if (backlog_take(backlog, &connection->streams.output, connection->sent))
        connection->sent = 0;
    backlog_confirm(backlog, backlog->end - BACKLOG_MOST_BYTES);
}

bool continuity_reaches(const struct connection *connection, uint64_t position)
{
    const struct streams *streams = &connection->streams;
    return streams->is_kept && !streams->output.failed &&
           backlog_reaches(&streams->backlog, &streams->output, position);
}

bool continuity_move(struct connection *old, struct connection *fresh, uint64_t position,
                     struct writer response)
{
    if (!backlog_rewind(&old->streams.backlog, &old->streams.output, (int64_t)position, response))
        return false;
    const struct streams streams = old->streams;
    void *owner = old->owner;
    old->streams = fresh->streams;
    old->owner = fresh->owner;
    fresh->streams = streams;
    fresh->owner = owner;
    fresh->is_paused = old->is_paused;
    fresh->sent = old->sent = 0;
    return true;
}

bool continuity_is_goodbye(const struct message *message)
{
    return message->kind == MESSAGE_NOTIFICATION &&
           text_equals(message->method.ptr, message->method.size, "goodbye");
}

bool continuity_finds_goodbye(const struct connection *connection)
{
    const struct streams *streams = &connection->streams;
    struct reader reader;
    if (!reader_init(&reader))
        return false;
    bool is_found = false;
    for (size_t start = streams->input_start, used; !is_found && start < streams->input_end;
         start += used) {
        struct message message;
        struct error fault;
        if (reader_next(&reader, streams->input + start, streams->input_end - start, &message,
                        &used, &fault) != AD_OK ||
            used == 0)
            break;
        is_found = continuity_is_goodbye(&message);
    }
    reader_free(&reader);
    return is_found;
}
