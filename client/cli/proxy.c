#include "client/cli/proxy.h"

#include "client/src/ssh.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 256 << 10 };

/* Whoever made the standard streams chose whether they block. */
static bool may_retry(int descriptor, short events)
{
    if (errno == EAGAIN)
        poll(&(struct pollfd){descriptor, events, 0}, 1, -1);
    return errno == EAGAIN || errno == EINTR;
}

static bool write_all(int target, const char *bytes, size_t length)
{
    while (length > 0) {
        const ssize_t count = write(target, bytes, length);
        if (count < 0 && !may_retry(target, POLLOUT))
            return false;
        bytes += count > 0 ? count : 0;
        length -= count > 0 ? (size_t)count : 0;
    }
    return true;
}

static void copy(int source, int target, char buffer[BUFFER_BYTES])
{
    for (;;) {
        const ssize_t count = read(source, buffer, BUFFER_BYTES);
        if (count < 0 ? !may_retry(source, POLLIN)
                      : count == 0 || !write_all(target, buffer, (size_t)count))
            return;
    }
}

static void *copy_input(void *socket)
{
    static char buffer[BUFFER_BYTES];
    copy(STDIN_FILENO, *(const int *)socket, buffer);
    shutdown(*(const int *)socket, SHUT_WR);
    return NULL;
}

ad_status run_proxy(const struct route *route, struct error *error)
{
    static char buffer[BUFFER_BYTES];
    static int socket; /* the thread may outlive this call */
    if (route->address.kind != ADDRESS_UNIX)
        return error_set(error, AD_ERROR_VALUE, "proxy: the daemon's address must be unix:PATH");
    socket = transport_connect(&route->endpoint);
    if (socket < 0)
        return error_set(error, AD_ERROR_CONNECTION, "cannot connect to unix:%s: %s",
                         route->address.path, strerror(errno));

    signal(SIGPIPE, SIG_IGN);
    pthread_t thread;
    const int cause = pthread_create(&thread, NULL, copy_input, &socket);
    if (cause != 0)
        return error_set(error, AD_ERROR_MEMORY, "cannot start a thread: %s", strerror(cause));
    pthread_detach(thread);
    if (write_all(STDOUT_FILENO, SSH_GREETING, strlen(SSH_GREETING)))
        copy(socket, STDOUT_FILENO, buffer);
    return AD_OK;
}
