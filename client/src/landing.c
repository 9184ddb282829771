#include "client/src/landing.h"

#include "client/src/request.h"

#include <errno.h>

static char *find_target(struct connection *connection, uint32_t id, size_t size)
{
    const struct request *request = request_find(connection, id);
    return request && request->target_bytes == size ? request->target : NULL;
}

void landing_consider(struct connection *connection)
{
    uint32_t id;
    size_t size;
    const size_t head =
        read_bytes_response_head(connection->input, connection->input_size, &id, &size);
    char *target = head ? find_target(connection, id, size) : NULL;
    if (!target || connection->input_size - head >= size)
        return;
    connection->landing = (struct landing){id, size, connection->input_size - head, false};
    memcpy(target, connection->input + head, connection->landing.done);
    connection->input_size = 0;
    reader_restart(&connection->reader);
}

ssize_t landing_receive(struct connection *connection)
{
    struct landing *landing = &connection->landing;
    char *target = find_target(connection, landing->id, landing->size);
    const size_t left = landing->size - landing->done;
    struct channel *channel = &connection->channel;
    ssize_t count = -1;
    if (target)
        count = channel_receive(channel, target + landing->done, left, &connection->descriptor);
    /* A fault in the program's memory must reach its handler, and not look like the network's. */
    if (!target || (count < 0 && errno == EFAULT)) {
        count = channel_receive(channel, connection->input, left, &connection->descriptor);
        if (target && count > 0)
            memcpy(target + landing->done, connection->input, (size_t)count);
    }
    if (count <= 0)
        return count;

    landing->done += (size_t)count;
    landing->has_just_ended = !landing_is_under_way(landing);
    if (landing->has_just_ended)
        request_deliver_landed(connection, landing->id);
    return count;
}
