#include "client/src/channel.h"

#include <errno.h>
#include <string.h>

static ssize_t send_plain(struct channel *channel, const void *data, size_t size)
{
    return transport_send(channel->socket, data, size);
}

static ssize_t receive_plain(struct channel *channel, void *data, size_t size, int *descriptor)
{
    return transport_receive(channel->socket, data, size, descriptor);
}

static const struct channel_kind plain = {.send = send_plain, .receive = receive_plain};

static ad_status open_socket(struct channel *channel, struct route *route,
                             const struct patience *patience, struct error *error)
{
    const ad_status status =
        transport_open(&route->address, &route->endpoint, patience, &channel->socket, error);
    channel->was_refused = status != AD_OK && (errno == ECONNREFUSED || errno == ENOENT);
    return status;
}

ad_status channel_open(struct channel *channel, struct route *route,
                       const struct patience *patience, struct error *error)
{
    *channel = (struct channel){.socket = -1, .kind = &plain};
    switch (route->address.kind) {
    case ADDRESS_UNIX:
    case ADDRESS_TCP:
        return open_socket(channel, route, patience, error);
    case ADDRESS_TLS:
    case ADDRESS_SSH:
        break;
    }
    return error_set(error, AD_ERROR_UNSUPPORTED, "this library cannot use such an address");
}

const char *channel_cause(struct channel *channel, int number)
{
    const char *cause = channel->kind->cause ? channel->kind->cause(channel) : NULL;
    return cause ? cause : number ? strerror(number) : "it closed the connection";
}

static void release(struct channel *channel, bool quietly)
{
    if (channel->socket < 0)
        return;
    if (channel->kind->release)
        channel->kind->release(channel, quietly);
    descriptor_close(&channel->socket);
    *channel = (struct channel){.socket = -1, .was_refused = channel->was_refused};
}

void channel_close(struct channel *channel)
{
    release(channel, false);
}

void channel_abandon(struct channel *channel)
{
    release(channel, true);
}
