#include "client/src/transport.h"

#include "client/src/clock.h"
#include "client/src/platform.h"

#include <errno.h>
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

int transport_socket(const struct endpoint *endpoint)
{
    return platform_socket(endpoint->address.ss_family);
}

int transport_connect(const struct endpoint *endpoint)
{
    const int64_t deadline = clock_after(CONNECT_SECONDS);
    const int stream = transport_socket(endpoint);
    while (stream >= 0 &&
           connect(stream, (const struct sockaddr *)&endpoint->address, endpoint->length) != 0) {
        const int cause = errno == EAGAIN && clock_now() > deadline ? ETIMEDOUT : errno;
        if (cause != EAGAIN) { /* a full backlog */
            close(stream);
            errno = cause;
            return -1;
        }
        clock_pause();
    }
    return stream;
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
        received = platform_receive(socket, &message);
    while (received < 0 && errno == EINTR);

    const struct cmsghdr *header = received > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS &&
        header->cmsg_len == CMSG_LEN(sizeof(int))) {
        descriptor_close(descriptor);
        memcpy(descriptor, CMSG_DATA(header), sizeof(int));
    }
    return received;
}
