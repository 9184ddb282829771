#include "client/src/rejoin.h"

#include <errno.h>

struct rejoining rejoining_of(const struct recovery *recovery)
{
    struct rejoining attempt = {.route = *recovery->route,
                                .is_unheard = recovery->stream.is_unheard,
                                .position = recovery->stream.received,
                                .channel = CHANNEL_CLOSED};
    memcpy(attempt.key, recovery->stream.key, sizeof attempt.key);
    return attempt;
}

static bool fail(struct rejoining *attempt, enum rejoin_outcome outcome, const char *reason)
{
    attempt->outcome = outcome;
    error_format(&attempt->error, AD_ERROR_CONNECTION, "%s", reason);
    return false;
}

static bool send_hello(struct rejoining *attempt)
{
    struct writer hello = {0};
    write_request(&hello, 0, "hello");
    write_array(&hello, 1);
    write_map(&hello, 5);
    write_uint_entry(&hello, "version", WIRE_VERSION);
    write_string_entry(&hello, "token", attempt->route.token);
    write_string(&hello, "key");
    write_bytes(&hello, attempt->key, sizeof attempt->key);
    write_uint_entry(&hello, "resume", attempt->position);
    write_string(&hello, "goodbye");
    write_bool(&hello, attempt->says_goodbye);
    bool is_sent = true;
    if (hello.failed)
        is_sent = fail(attempt, REJOIN_REFUSED, "out of host memory");
    /* A new channel has room for so short a message. */
    else if (channel_send(&attempt->channel, hello.data, hello.size) != (ssize_t)hello.size)
        is_sent = fail(attempt, REJOIN_CUT, channel_cause(&attempt->channel, errno));
    writer_free(&hello);
    return is_sent;
}

static bool receive_byte(struct rejoining *attempt, const struct patience *patience, char *byte)
{
    struct channel *channel = &attempt->channel;
    for (;;) {
        int descriptor = -1;
        const ssize_t count = channel_receive(channel, byte, 1, &descriptor);
        const int cause = count == 0 ? 0 : errno;
        descriptor_close(&descriptor);
        if (count > 0)
            return true;
        if (cause != EAGAIN)
            return fail(attempt, REJOIN_CUT, channel_cause(channel, cause));
        const int hitch = patience_poll(patience, &(struct pollfd){channel->socket, POLLIN, 0}, 1);
        if (hitch != 0) {
            patience_error(hitch, &attempt->error);
            attempt->outcome = hitch == ECANCELED ? REJOIN_INTERRUPTED : REJOIN_UNREACHABLE;
            return false;
        }
    }
}

static void read_answer(struct rejoining *attempt, const struct message *message)
{
    if (message->kind != MESSAGE_RESPONSE) {
        read_error(read_item(&message->parameters, 0), &attempt->error);
        attempt->outcome = REJOIN_REFUSED;
    } else if (message->error.type != MSGPACK_OBJECT_NIL) {
        const ad_status status = read_error(&message->error, &attempt->error);
        attempt->outcome = status == AD_ERROR_MISSING      ? REJOIN_UNKNOWN
                           : status == AD_ERROR_CONNECTION ? REJOIN_ENDED
                                                           : REJOIN_REFUSED;
    } else if (read_uint(read_entry(&message->result, "received"), &attempt->position)) {
        attempt->outcome = REJOIN_DONE;
    } else {
        fail(attempt, REJOIN_REFUSED, "the daemon's answer to hello is malformed");
    }
}

/* It reads single bytes, since the session's stream follows at once. */
static void await_answer(struct rejoining *attempt, const struct patience *patience)
{
    char bytes[2 * ERROR_TEXT_BYTES];
    struct reader reader;
    if (!reader_init(&reader)) {
        fail(attempt, REJOIN_REFUSED, "out of host memory");
        return;
    }
    for (size_t size = 0, used = 0; !used && receive_byte(attempt, patience, &bytes[size++]);) {
        struct message message;
        if (size == sizeof bytes ||
            reader_next(&reader, bytes, size, &message, &used, &attempt->error) != AD_OK) {
            fail(attempt, REJOIN_REFUSED, "what answers there is not the daemon");
            break;
        }
        if (used)
            read_answer(attempt, &message);
    }
    reader_free(&reader);
}

void rejoin(struct rejoining *attempt, const struct patience *patience)
{
    struct channel *channel = &attempt->channel;
    const ad_status status = channel_open(channel, &attempt->route, patience, &attempt->error);
    const bool is_local = attempt->route.address.kind == ADDRESS_UNIX;
    if (status != AD_OK)
        attempt->outcome = status == AD_ERROR_INTERRUPTED     ? REJOIN_INTERRUPTED
                           : channel->was_refused || is_local ? REJOIN_REFUSED
                           : channel->was_cut                 ? REJOIN_CUT
                                                              : REJOIN_UNREACHABLE;
    else if (attempt->is_unheard)
        attempt->outcome = REJOIN_DONE;
    else if (send_hello(attempt))
        await_answer(attempt, patience);
}
