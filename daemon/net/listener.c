#include "daemon/net/listener.h"

#include "daemon/admin/exposure.h"
#include "daemon/admin/log.h"
#include "tls/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

enum { ACCEPTS_PER_TURN = 32, PAUSE_MS = 100, SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC };

static void enable(int socket, int level, int option)
{
    const int on = 1;
    setsockopt(socket, level, option, &on, sizeof on);
}

static void watch_for_silence(int socket)
{
    const int idle_seconds = 60, interval_seconds = 10, patience_ms = 120000;
    enable(socket, SOL_SOCKET, SO_KEEPALIVE);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &idle_seconds, sizeof idle_seconds);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &interval_seconds, sizeof interval_seconds);
    setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &patience_ms, sizeof patience_ms);
}

static struct in6_addr host_of(const struct sockaddr_storage *name)
{
    if (name->ss_family == AF_INET6)
        return ((const struct sockaddr_in6 *)name)->sin6_addr;
    struct in6_addr mapped = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(mapped.s6_addr + 12, &((const struct sockaddr_in *)name)->sin_addr, 4);
    return mapped;
}

static bool identify(const struct listener *listener, int socket,
                     const struct sockaddr_storage *name, struct peer *peer)
{
    *peer = (struct peer){.is_local = listener->address.kind == ADDRESS_UNIX,
                          .never_administers = listener->never_administers};
    if (!peer->is_local) {
        peer->uses_tls = listener->address.kind == ADDRESS_TLS;
        peer->host = host_of(name);
        enable(socket, IPPROTO_TCP, TCP_NODELAY);
        watch_for_silence(socket);
        return true;
    }
    struct ucred credentials;
    socklen_t size = sizeof credentials;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0)
        return false;
    peer->uid = credentials.uid;
    peer->pid = credentials.pid;
    return true;
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void on_pause_over(uv_timer_t *timer)
{
    struct listener *listener = timer->data;
    uv_poll_start(&listener->poll, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct listener *listener = poll->data;
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        struct peer peer;
        struct sockaddr_storage name = {0};
        socklen_t size = sizeof name;
        const int socket = accept4(listener->socket, (struct sockaddr *)&name, &size, SOCKET_FLAGS);
        if (socket >= 0 && identify(listener, socket, &name, &peer)) {
            listener->accepted(listener->owner, socket, &peer);
        } else if (socket >= 0) {
            close(socket);
        } else if (errno == EAGAIN) {
            return;
        } else if (errno != EINTR && errno != ECONNABORTED) {
            /* Out of descriptors, most likely. The client stays in the backlog meanwhile. */
            log_warning("cannot accept on %s: %s", listener->name, strerror(errno));
            uv_poll_stop(poll);
            uv_timer_start(&listener->pause, on_pause_over, PAUSE_MS, 0);
            return;
        }
    }
}

static bool is_stale(const struct sockaddr_un *name)
{
    struct stat file;
    if (lstat(name->sun_path, &file) != 0 || !S_ISSOCK(file.st_mode))
        return false;
    const int probe = socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (probe < 0)
        return false;
    const bool refused =
        connect(probe, (const struct sockaddr *)name, sizeof *name) != 0 && errno == ECONNREFUSED;
    close(probe);
    return refused;
}

/* These return what went wrong, or NULL. */
static const char *bind_unix(struct listener *listener, gid_t group)
{
    const char *path = listener->address.path;
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    memcpy(name.sun_path, path, sizeof name.sun_path);
    snprintf(listener->name, sizeof listener->name, "unix:%s", path);
    if (is_stale(&name))
        unlink(path);

    /* The file starts with the socket's own mode, and opens up only once it has its group. */
    listener->socket = socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (listener->socket < 0 || fchmod(listener->socket, 0600) != 0 ||
        bind(listener->socket, (struct sockaddr *)&name, sizeof name) != 0)
        return errno == EADDRINUSE ? "the path is in use, by another daemon or by a file"
                                   : strerror(errno);
    if (lstat(path, &listener->file) != 0)
        return strerror(errno);
    if (group != (gid_t)-1 && lchown(path, (uid_t)-1, group) != 0)
        return errno == EPERM ? "the daemon's user is not in the socket-group" : strerror(errno);
    return chmod(path, 0660) != 0 ? strerror(errno) : NULL;
}

static void name_tcp(struct listener *listener, const char *port)
{
    const char *host = listener->address.host;
    snprintf(listener->name, sizeof listener->name,
             strchr(host, ':') ? "%s://[%s]:%s" : "%s://%s:%s",
             listener->address.kind == ADDRESS_TLS ? "tls" : "tcp", host, port);
}

static const char *bind_found(struct listener *listener, const struct addrinfo *found,
                              bool allows_remote)
{
    const char *fault = exposure_fault(&listener->address, found->ai_addr, allows_remote);
    if (fault)
        return fault;
    listener->socket = socket(found->ai_family, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (listener->socket < 0)
        return strerror(errno);
    enable(listener->socket, SOL_SOCKET, SO_REUSEADDR);

    struct sockaddr_storage name;
    socklen_t size = sizeof name;
    char port[NI_MAXSERV];
    if (bind(listener->socket, found->ai_addr, found->ai_addrlen) != 0 ||
        getsockname(listener->socket, (struct sockaddr *)&name, &size) != 0)
        return strerror(errno);
    if (getnameinfo((struct sockaddr *)&name, size, NULL, 0, port, sizeof port, NI_NUMERICSERV) ==
        0)
        name_tcp(listener, port);
    return NULL;
}

static const char *bind_tcp(struct listener *listener, bool allows_remote)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    char port[NI_MAXSERV];
    snprintf(port, sizeof port, "%d", listener->address.port);
    name_tcp(listener, port);
    const int result = getaddrinfo(listener->address.host, port, &hints, &found);
    if (result != 0)
        return gai_strerror(result);
    const char *fault = NULL;
    for (const struct addrinfo *item = found; item; item = item->ai_next) {
        if (listener->socket >= 0)
            close(listener->socket);
        listener->socket = -1;
        errno = 0;
        fault = bind_found(listener, item, allows_remote);
        if (!fault || (errno != EADDRNOTAVAIL && errno != EAFNOSUPPORT))
            break;
    }
    freeaddrinfo(found);
    return fault;
}

static const char *examine(struct listener *listener, bool allows_remote)
{
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_storage room;
    } name;
    int type = 0, listens = 0;
    socklen_t size = sizeof name, option_size = sizeof(int);
    memset(&name, 0, sizeof name);
    if (getsockname(listener->socket, &name.any, &size) != 0 ||
        getsockopt(listener->socket, SOL_SOCKET, SO_TYPE, &type, &option_size) != 0 ||
        getsockopt(listener->socket, SOL_SOCKET, SO_ACCEPTCONN, &listens, &option_size) != 0 ||
        fcntl(listener->socket, F_SETFL, O_NONBLOCK) != 0)
        return strerror(errno);
    if (type != SOCK_STREAM || !listens)
        return "it is no listening stream socket; use ListenStream= with Accept=no";

    struct address *address = &listener->address;
    if (name.any.sa_family == AF_UNIX) {
        if (!name.local.sun_path[0])
            return "an abstract socket has no permissions; use a path";
        if (address->kind == ADDRESS_TLS)
            return "only a TCP socket can have FileDescriptorName=tls";
        address->kind = ADDRESS_UNIX;
        memcpy(address->path, name.local.sun_path, sizeof address->path - 1);
        snprintf(listener->name, sizeof listener->name, "unix:%s", address->path);
        return NULL;
    }
    char port[NI_MAXSERV];
    if (getnameinfo(&name.any, size, address->host, sizeof address->host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return "it is neither a Unix nor a TCP socket";
    address->port = (int)strtol(port, NULL, 10);
    name_tcp(listener, port);
    return exposure_fault(address, &name.any, allows_remote);
}

static void remove_file(const struct listener *listener)
{
    struct stat file;
    if (listener->file.st_ino && lstat(listener->address.path, &file) == 0 &&
        file.st_dev == listener->file.st_dev && file.st_ino == listener->file.st_ino)
        unlink(listener->address.path);
}

static ad_status start(struct listener *listener, const char *fault,
                       const struct listener_options *options, struct error *error)
{
    struct error lack;
    if (!fault && listener->address.kind == ADDRESS_TLS && tls_prepare(&lack) != AD_OK)
        fault = lack.text;
    const int result = fault ? 0 : uv_poll_init(options->loop, &listener->poll, listener->socket);
    if (fault || result != 0) {
        remove_file(listener);
        if (listener->socket >= 0)
            close(listener->socket);
        return error_set(error, AD_ERROR_CONNECTION, "cannot listen on %s: %s", listener->name,
                         fault ? fault : uv_strerror(result));
    }
    listener->accepted = options->accepted;
    listener->owner = options->owner;
    uv_timer_init(options->loop, &listener->pause);
    listener->poll.data = listener->pause.data = listener;
    uv_poll_start(&listener->poll, UV_READABLE, on_readable);
    return AD_OK;
}

ad_status listener_open(struct listener *listener, const struct address *address,
                        const struct listener_options *options, struct error *error)
{
    *listener = (struct listener){.address = *address, .socket = -1};
    const char *fault = address->kind == ADDRESS_UNIX ? bind_unix(listener, options->group)
                                                      : bind_tcp(listener, options->allows_remote);
    if (!fault && listen(listener->socket, SOMAXCONN) != 0)
        fault = strerror(errno);
    return start(listener, fault, options, error);
}

ad_status listener_adopt(struct listener *listener, int socket, bool uses_tls,
                         const struct listener_options *options, struct error *error)
{
    *listener = (struct listener){
        .address.kind = uses_tls ? ADDRESS_TLS : ADDRESS_TCP, .socket = socket, .is_adopted = true};
    snprintf(listener->name, sizeof listener->name, "the passed descriptor %d", socket);
    return start(listener, examine(listener, options->allows_remote), options, error);
}

void listener_close(struct listener *listener)
{
    remove_file(listener);
    uv_close((uv_handle_t *)&listener->poll, NULL);
    uv_close((uv_handle_t *)&listener->pause, NULL);
    close(listener->socket);
}
