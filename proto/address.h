/* The addresses that lead to a daemon. Any thread. */
#ifndef PROTO_ADDRESS_H
#define PROTO_ADDRESS_H

#include "proto/error.h"

#include <stdbool.h>

enum { ADDRESS_PATH_BYTES = 108 }; /* a longer socket path would be cut silently */

#define ADDRESS_SYSTEM_FOLDER "/run/arrayd"
#define ADDRESS_SOCKET_NAME "arrayd.sock"
#define ADDRESS_SYSTEM_CONFIG "/etc/arrayd/arrayd.conf"

struct address {
    enum { ADDRESS_UNIX, ADDRESS_TCP, ADDRESS_TLS, ADDRESS_SSH } kind;
    char path[ADDRESS_PATH_BYTES];
    char host[256]; /* a name, or a number without brackets */
    int port;       /* for ssh, 0 if none is given */
    char user[64];  /* for ssh; may be empty */
};

/* unix:PATH, tcp://HOST:PORT, tls://HOST:PORT or ssh://[USER@]HOST[:PORT], with an IPv6 host in
 * brackets. A user or host never starts with '-', and holds nothing that a shell would act on. */
ad_status address_parse(const char *text, struct address *address, struct error *error);

/* Gives the folder of the user's own sockets: $XDG_RUNTIME_DIR/arrayd, else /tmp/arrayd-UID. With
 * `create` it makes a missing one. It fails unless the folder exists and is the user's alone. */
ad_status address_user_folder(bool create, char *path, size_t capacity, struct error *error);

#endif
