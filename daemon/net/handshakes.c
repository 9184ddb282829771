#include "daemon/net/handshakes.h"

#include "daemon/admin/log.h"
#include "proto/wire.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_PENDING = 256, HANDSHAKE_MS = 10000, LINGER_MS = 1000 };

struct handshake {
    uv_poll_t poll;
    uv_timer_t timer;
    int open_handles;
    struct handshakes *handshakes;
    LIST_ENTRY(handshake) link;
    int socket;
    struct peer peer;
    int neighbours;         /* other pending ones from its network */
    struct tls_stream *tls; /* NULL until its first byte has come */
    bool is_refused;
};

/* Whoever has one IPv6 address has a /64. */
static bool share_network(const struct in6_addr *one, const struct in6_addr *other)
{
    return memcmp(one, other, IN6_IS_ADDR_V4MAPPED(one) ? sizeof *one : sizeof *one / 2) == 0;
}

/* For one that is not in the list. */
static void count_among_neighbours(struct handshake *handshake, int change)
{
    struct handshake *other;
    LIST_FOREACH (other, &handshake->handshakes->pending, link) {
        if (share_network(&handshake->peer.host, &other->peer.host)) {
            other->neighbours += change;
            handshake->neighbours += change;
        }
    }
    handshake->handshakes->count += change;
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct handshake *handshake = handle->data;
    if (--handshake->open_handles == 0)
        free(handshake);
}

/* Leaves the socket and the stream to the caller. */
static void forget(struct handshake *handshake)
{
    LIST_REMOVE(handshake, link);
    count_among_neighbours(handshake, -1);
    uv_close((uv_handle_t *)&handshake->poll, on_handle_closed);
    uv_close((uv_handle_t *)&handshake->timer, on_handle_closed);
}

static void drop(struct handshake *handshake)
{
    forget(handshake);
    tls_free(handshake->tls);
    close(handshake->socket);
}

static void log_refusal(const struct handshake *handshake, const char *reason)
{
    const struct in6_addr *host = &handshake->peer.host;
    const bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(host);
    char name[INET6_ADDRSTRLEN];
    inet_ntop(is_ipv4 ? AF_INET : AF_INET6, host->s6_addr + (is_ipv4 ? 12 : 0), name, sizeof name);
    if (!handshake->is_refused)
        log_info("a TLS connection from %s ended: %s", name, reason);
}

static void on_timer(uv_timer_t *timer)
{
    log_refusal(timer->data, "its handshake took too long");
    drop(timer->data);
}

static void on_poll(uv_poll_t *poll, int status, int events);

/* Closing with unread input would reset the connection, and could destroy the reason. */
static void refuse(struct handshake *handshake, const struct error *fault)
{
    log_refusal(handshake, fault->text);
    handshake->is_refused = true;
    shutdown(handshake->socket, SHUT_WR);
    uv_poll_start(&handshake->poll, UV_READABLE, on_poll);
    uv_timer_start(&handshake->timer, on_timer, LINGER_MS, 0);
}

static void refuse_plain_client(struct handshake *handshake)
{
    static const struct error plain = {
        AD_ERROR_PROTOCOL, "this port takes only TLS, so use tls://; a token that was sent with "
                           "tcp:// has travelled unencrypted"};
    struct writer writer = {0};
    write_fault(&writer, &plain);
    if (!writer.failed)
        send(handshake->socket, writer.data, writer.size, MSG_NOSIGNAL);
    writer_free(&writer);
    refuse(handshake, &plain);
}

static const struct tls_key *find_key(void *tokens, const char *identity)
{
    return tokens_find_key(tokens, identity);
}

static void advance(struct handshake *handshake)
{
    const struct handshakes *handshakes = handshake->handshakes;
    struct error error;
    const bool has_stream =
        handshake->tls || tls_accept(handshake->socket, find_key, handshakes->tokens,
                                     &handshake->tls, &error) == AD_OK;
    const enum tls_step step = has_stream ? tls_handshake(handshake->tls, &error) : TLS_FAILED;
    if (step == TLS_FAILED) {
        refuse(handshake, &error);
    } else if (step == TLS_DONE) {
        forget(handshake);
        handshakes->passed(handshakes->owner, handshake->socket, handshake->tls, &handshake->peer);
    } else {
        uv_poll_start(&handshake->poll, step == TLS_WANTS_INPUT ? UV_READABLE : UV_WRITABLE,
                      on_poll);
    }
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct handshake *handshake = poll->data;
    if (status == 0 && handshake->tls && !handshake->is_refused) {
        advance(handshake);
        return;
    }
    char bytes[4096];
    const ssize_t count =
        recv(handshake->socket, bytes, sizeof bytes, handshake->is_refused ? 0 : MSG_PEEK);
    if (status < 0 || count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        drop(handshake);
    else if (count > 0 && !handshake->is_refused && bytes[0] == TLS_FIRST_BYTE)
        advance(handshake);
    else if (count > 0 && !handshake->is_refused)
        refuse_plain_client(handshake);
}

/* The oldest from the network with the most makes way, so a flood displaces only itself. */
static void thin_out(struct handshakes *handshakes)
{
    struct handshake *chosen = LIST_FIRST(&handshakes->pending), *other;
    LIST_FOREACH (other, &handshakes->pending, link)
        if (other->neighbours >= chosen->neighbours)
            chosen = other;
    log_refusal(chosen, "too many handshakes are pending");
    drop(chosen);
}

void handshakes_accept(void *owner, int socket, const struct peer *peer)
{
    struct handshakes *handshakes = owner;
    if (!peer->uses_tls) {
        handshakes->passed(handshakes->owner, socket, NULL, peer);
        return;
    }
    struct handshake *handshake = calloc(1, sizeof *handshake);
    if (!handshake || uv_poll_init(handshakes->loop, &handshake->poll, socket) != 0) {
        log_warning("turned a client away for lack of memory");
        free(handshake);
        close(socket);
        return;
    }
    uv_timer_init(handshakes->loop, &handshake->timer);
    handshake->poll.data = handshake->timer.data = handshake;
    handshake->open_handles = 2;
    handshake->handshakes = handshakes;
    handshake->socket = socket;
    handshake->peer = *peer;
    uv_poll_start(&handshake->poll, UV_READABLE, on_poll);
    uv_timer_start(&handshake->timer, on_timer, HANDSHAKE_MS, 0);
    count_among_neighbours(handshake, 1);
    LIST_INSERT_HEAD(&handshakes->pending, handshake, link);
    if (handshakes->count > MOST_PENDING)
        thin_out(handshakes);
}

void handshakes_close(struct handshakes *handshakes)
{
    while (!LIST_EMPTY(&handshakes->pending))
        drop(LIST_FIRST(&handshakes->pending));
}
