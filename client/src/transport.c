#include "client/src/transport.h"

#include "client/src/clock.h"
#include "client/src/platform.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

enum { CONNECT_SECONDS = 10, TICK_MILLISECONDS = 20 };

void descriptor_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

void endpoint_from_path(struct endpoint *endpoint, const char *path)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    /* A child's connection is made later, perhaps from another working folder. */
    char folder[sizeof name.sun_path];
    if (path[0] == '/' || !getcwd(folder, sizeof folder) ||
        snprintf(name.sun_path, sizeof name.sun_path, "%s/%s", folder, path) >=
            (int)sizeof name.sun_path)
        memcpy(name.sun_path, path, strlen(path) + 1);
    *endpoint = (struct endpoint){.length = sizeof name};
    memcpy(&endpoint->address, &name, sizeof name);
}

int patience_poll(const struct patience *patience, struct pollfd *watches, size_t count)
{
    for (;;) {
        const int left = clock_timeout(patience->deadline);
        const bool ticks = patience->goes_on && (left < 0 || left > TICK_MILLISECONDS);
        const int ready = poll(watches, count, ticks ? TICK_MILLISECONDS : left);
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            return errno;
        if (patience->goes_on && !patience->goes_on(patience->context))
            return ECANCELED;
        if (clock_timeout(patience->deadline) == 0)
            return ETIMEDOUT;
    }
}

ad_status patience_error(int cause, struct error *error)
{
    if (cause == ECANCELED)
        return error_set(error, AD_ERROR_INTERRUPTED, "the wait was interrupted");
    return error_set(error, AD_ERROR_CONNECTION, "%s",
                     cause == ETIMEDOUT ? "it does not answer" : strerror(cause));
}

/* These return 0 or an errno value. */
static int await_handshake(int socket, const struct patience *patience)
{
    int cause = patience_poll(patience, &(struct pollfd){.fd = socket, .events = POLLOUT}, 1);
    socklen_t length = sizeof cause;
    return cause || getsockopt(socket, SOL_SOCKET, SO_ERROR, &cause, &length) == 0 ? cause : errno;
}

static int establish(int socket, const struct endpoint *endpoint, const struct patience *patience)
{
    while (connect(socket, (const struct sockaddr *)&endpoint->address, endpoint->length) != 0) {
        if (errno == EINPROGRESS || errno == EINTR)
            return await_handshake(socket, patience);
        if (errno != EAGAIN) /* a full backlog */
            return errno;
        if (clock_now() > patience->deadline)
            return ETIMEDOUT;
        clock_pause();
    }
    return 0;
}

static int connect_within(const struct endpoint *endpoint, const struct patience *patience)
{
    const int stream =
        socket(endpoint->address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (stream < 0)
        return -1;
    const int cause = establish(stream, endpoint, patience);
    if (cause != 0) {
        close(stream);
        errno = cause;
        return -1;
    }
    if (endpoint->address.ss_family != AF_UNIX) {
        const int on = 1;
        setsockopt(stream, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        platform_keep_alive(stream);
    }
    return stream;
}

int transport_connect(const struct endpoint *endpoint)
{
    return connect_within(endpoint, &(struct patience){.deadline = clock_after(CONNECT_SECONDS)});
}

static ad_status fail(int cause, struct error *error)
{
    const ad_status status = patience_error(cause, error);
    errno = cause;
    return status;
}

static ad_status open_tcp(const struct address *address, struct endpoint *endpoint,
                          const struct patience *patience, int *socket, struct error *error)
{
    char port[16];
    snprintf(port, sizeof port, "%d", address->port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    int cause = getaddrinfo(address->host, port, &hints, &found);
    if (cause != 0) {
        errno = EHOSTUNREACH;
        return error_set(error, AD_ERROR_CONNECTION, "%s", gai_strerror(cause));
    }

    for (const struct addrinfo *item = found; item && *socket < 0; item = item->ai_next) {
        memcpy(&endpoint->address, item->ai_addr, item->ai_addrlen);
        endpoint->length = item->ai_addrlen;
        *socket = connect_within(endpoint, patience);
        cause = errno;
    }
    freeaddrinfo(found);
    return *socket >= 0 ? AD_OK : fail(cause, error);
}

ad_status transport_open(const struct address *address, struct endpoint *endpoint,
                         const struct patience *patience, int *socket, struct error *error)
{
    *socket = -1;
    if (address->kind != ADDRESS_UNIX)
        return open_tcp(address, endpoint, patience, socket, error);
    if (endpoint->length == 0)
        endpoint_from_path(endpoint, address->path);
    *socket = connect_within(endpoint, patience);
    return *socket >= 0 ? AD_OK : fail(errno, error);
}

ssize_t transport_send(int socket, const void *data, size_t size)
{
    ssize_t sent;
    do
        sent = send(socket, data, size, MSG_NOSIGNAL);
    while (sent < 0 && errno == EINTR);
    return sent;
}

ssize_t transport_receive(int socket, void *data, size_t size, int *descriptor)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct iovec span = {data, size};
    /* CMSG_SPACE would leave room for a second descriptor. The kernel closes what does not fit. */
    struct msghdr message = {.msg_iov = &span,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    ssize_t received;
    do
        received = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    while (received < 0 && errno == EINTR);

    const struct cmsghdr *header = received > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS &&
        header->cmsg_len == CMSG_LEN(sizeof(int))) {
        descriptor_close(descriptor);
        memcpy(descriptor, CMSG_DATA(header), sizeof(int));
    }
    return received;
}
