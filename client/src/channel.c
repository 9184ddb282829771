#include "client/src/channel.h"

#include "client/src/channel_tls.h"
#include "client/src/clock.h"
#include "client/src/dial.h"
#include "client/src/ssh.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

ssize_t channel_send_plain(struct channel *channel, const void *data, size_t size)
{
    return transport_send(channel->socket, data, size);
}

ssize_t channel_receive_plain(struct channel *channel, void *data, size_t size, int *descriptor)
{
    return transport_receive(channel->socket, data, size, descriptor);
}

static const struct channel_kind plain = {.send = channel_send_plain,
                                          .receive = channel_receive_plain};

static ad_status open_unix(struct channel *channel, struct route *route, struct error *error)
{
    if (route->endpoint.length == 0)
        endpoint_from_path(&route->endpoint, route->address.path);
    channel->socket = transport_connect(&route->endpoint);
    if (channel->socket >= 0)
        return AD_OK;
    channel->was_refused = errno == ECONNREFUSED || errno == ENOENT;
    return patience_error(errno, error);
}

static ad_status open_tcp(struct channel *channel, struct route *route,
                          const struct patience *patience, struct error *error)
{
    ad_status status = dial(&route->address, &route->endpoint, patience, &channel->socket, error);
    channel->was_refused = status != AD_OK && errno == ECONNREFUSED;
    if (status != AD_OK || route->address.kind == ADDRESS_TCP)
        return status;
    status = channel_start_tls(channel, route->token, patience, error);
    channel->was_cut = status == AD_ERROR_CONNECTION && clock_timeout(patience->deadline) != 0;
    return status;
}

int64_t channel_deadline(const struct route *route)
{
    enum { NETWORK_SECONDS = 10, OTHER_SECONDS = 30, MOST_SECONDS = 24 * 60 * 60 };
    const char *text = getenv("ARRAYD_CONNECT_TIMEOUT");
    const double seconds = text ? strtod(text, NULL) : 0;
    if (seconds > 0)
        return clock_now() + (int64_t)((seconds < MOST_SECONDS ? seconds : MOST_SECONDS) * 1e9);
    if (route->address.kind == ADDRESS_SSH)
        return clock_after(ssh_seconds());
    /* A daemon that the connection starts must first load its drivers. */
    const bool is_network =
        route->address.kind == ADDRESS_TCP || route->address.kind == ADDRESS_TLS;
    return clock_after(is_network ? NETWORK_SECONDS : OTHER_SECONDS);
}

ad_status channel_open(struct channel *channel, struct route *route,
                       const struct patience *patience, struct error *error)
{
    *channel = (struct channel){.socket = -1, .kind = &plain};
    switch (route->address.kind) {
    case ADDRESS_UNIX:
        return open_unix(channel, route, error);
    case ADDRESS_TCP:
    case ADDRESS_TLS:
        return open_tcp(channel, route, patience, error);
    case ADDRESS_SSH:
        break;
    }
    return ssh_open(channel, route, patience, error);
}

ad_status channel_insist(struct channel *channel, struct route *route,
                         const struct patience *patience, struct error *error)
{
    enum { TRIES = 4 };
    ad_status status = channel_open(channel, route, patience, error);
    struct error later;
    for (int i = 1; i < TRIES && status != AD_OK && channel->was_cut && !channel->was_refused; i++)
        if (channel_open(channel, route, patience, &later) == AD_OK)
            status = AD_OK;
    return status;
}

const char *channel_cause(struct channel *channel, int number)
{
    const char *cause = channel->kind->cause ? channel->kind->cause(channel) : NULL;
    return cause ? cause : number ? strerror(number) : "it closed the connection";
}

void channel_close(struct channel *channel)
{
    if (channel->socket < 0)
        return;
    if (channel->kind->release)
        channel->kind->release(channel);
    descriptor_close(&channel->socket);
    *channel = (struct channel){
        .socket = -1, .was_refused = channel->was_refused, .was_cut = channel->was_cut};
}
