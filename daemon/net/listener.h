/* A listening socket. Loop thread only. */
#ifndef DAEMON_NET_LISTENER_H
#define DAEMON_NET_LISTENER_H

#include "proto/address.h"

#include <sys/stat.h>
#include <uv.h>

/* Only a peer on a Unix socket is known. */
struct peer {
    bool is_local;
    bool never_administers; /* as its listener */
    uid_t uid;
    pid_t pid;
    bool uses_tls;
    struct in6_addr host; /* unless it is local; an IPv4 address is mapped */
};

/* Takes the socket, which does not block. */
typedef void listener_accepted(void *owner, int socket, const struct peer *peer);

struct listener_options {
    uv_loop_t *loop;
    listener_accepted *accepted;
    void *owner;
    bool allows_remote; /* a tcp:// address beyond loopback */
    gid_t group;        /* of a new Unix socket, or -1 */
};

struct listener {
    char name[320]; /* the address, with the port that it really has */
    struct address address;
    int socket;
    bool is_adopted;
    bool never_administers; /* the owner sets this */
    struct stat file;       /* of a Unix socket, so that a successor's is not removed */
    uv_poll_t poll;
    uv_timer_t pause;
    listener_accepted *accepted;
    void *owner;
};

/* Replaces a socket file that nothing answers at. Blocks to resolve a name, and takes the first of
 * its addresses that this machine has. */
ad_status listener_open(struct listener *listener, const struct address *address,
                        const struct listener_options *options, struct error *error);

/* Takes a socket that already listens. Its file stays its maker's business. */
ad_status listener_adopt(struct listener *listener, int socket, bool uses_tls,
                         const struct listener_options *options, struct error *error);

/* The structure must stay until the loop has run dry. */
void listener_close(struct listener *listener);

#endif
