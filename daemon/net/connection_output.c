/* From a connection's owner to its socket. */
#include "daemon/net/connection_state.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct writer *connection_writer(struct connection *connection)
{
    return &connection->streams.output;
}

struct parcels *connection_parcels(struct connection *connection)
{
    return &connection->streams.parcels;
}

size_t connection_unsent_bytes(const struct connection *connection)
{
    return connection->streams.output.size - connection->sent +
           connection->streams.parcels.queued_bytes;
}

void connection_attach(struct connection *connection, int descriptor)
{
    assert(connection->attachment_count < CONNECTION_ATTACHMENTS);
    connection->attachments[connection->attachment_count++] =
        (struct attachment){descriptor, connection->streams.output.size};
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

void connection_transmit(struct connection *connection)
{
    struct streams *streams = &connection->streams;
    struct writer *output = &streams->output;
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
}
