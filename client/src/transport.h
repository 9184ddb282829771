/* Stream sockets to a daemon. All are non-blocking and close on exec. Any thread. */
#ifndef CLIENT_TRANSPORT_H
#define CLIENT_TRANSPORT_H

#include "proto/address.h"

#include <poll.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/types.h>

/* Where a connection led, so that another can be made without a name lookup. */
struct endpoint {
    struct sockaddr_storage address;
    socklen_t length;
};

/* How long making a connection may take. */
struct patience {
    int64_t deadline;
    bool (*goes_on)(void *context); /* optional; asked 50 times a second, and false interrupts */
    void *context;
};

/* Polls until a watch is ready. Returns 0, ETIMEDOUT, ECANCELED or poll's errno. */
int patience_poll(const struct patience *patience, struct pollfd *watches, size_t count);

/* Reports such a value. */
ad_status patience_error(int cause, struct error *error);

/* The path is shorter than ADDRESS_PATH_BYTES. */
void endpoint_from_path(struct endpoint *endpoint, const char *path);

/* Gives a new socket of the endpoint's family, or -1 with errno set. */
int transport_socket(const struct endpoint *endpoint);

/* The same, connected to a Unix socket. Waits a few seconds at most. Async-signal-safe. */
int transport_connect(const struct endpoint *endpoint);

/* Like send and recv, without SIGPIPE and EINTR. A descriptor that arrives replaces and closes
 * `*descriptor`, which is -1 if there is none. */
ssize_t transport_send(int socket, const void *data, size_t size);
ssize_t transport_receive(int socket, void *data, size_t size, int *descriptor);

/* Closes the descriptor unless it is -1, and makes it -1. */
void descriptor_close(int *descriptor);

#endif
