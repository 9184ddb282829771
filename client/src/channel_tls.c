#include "client/src/channel_tls.h"

#include "tls/stream.h"

#include <errno.h>

static ssize_t send_tls(struct channel *channel, const void *data, size_t size)
{
    return tls_send(channel->state, data, size);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static ssize_t receive_tls(struct channel *channel, void *data, size_t size, int *descriptor)
{
    (void)descriptor;
    ssize_t count;
    do
        count = tls_receive(channel->state, data, size);
    while (count < 0 && errno == EINTR);
    channel->has_input = count > 0 && tls_has_input(channel->state);
    return count;
}

static const char *cause_tls(struct channel *channel)
{
    return tls_fault(channel->state);
}

static void release_tls(struct channel *channel)
{
    tls_free(channel->state);
}

static const struct channel_kind kind = {
    .send = send_tls, .receive = receive_tls, .cause = cause_tls, .release = release_tls};

static ad_status shake_hands(struct channel *channel, const struct patience *patience,
                             struct error *error)
{
    for (;;) {
        const enum tls_step step = tls_handshake(channel->state, error);
        if (step == TLS_DONE || step == TLS_FAILED)
            return step == TLS_DONE ? AD_OK : error->status;
        struct pollfd watch = {channel->socket, step == TLS_WANTS_INPUT ? POLLIN : POLLOUT, 0};
        const int cause = patience_poll(patience, &watch, 1);
        if (cause != 0)
            return patience_error(cause, error);
    }
}

ad_status channel_start_tls(struct channel *channel, const char *token,
                            const struct patience *patience, struct error *error)
{
    struct tls_key key;
    struct tls_stream *stream;
    ad_status status = tls_key_from_token(token, &key, error);
    if (status == AD_OK)
        status = tls_connect(channel->socket, &key, &stream, error);
    if (status == AD_OK) {
        channel->kind = &kind;
        channel->state = stream;
        status = shake_hands(channel, patience, error);
    }
    if (status != AD_OK) {
        channel->was_refused = status != AD_ERROR_CONNECTION && status != AD_ERROR_INTERRUPTED &&
                               status != AD_ERROR_MEMORY;
        channel_close(channel);
    }
    return status;
}
