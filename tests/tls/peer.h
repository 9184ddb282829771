/* The other end of a connection, played by plain OpenSSL with none of arrayd's own TLS code. */
#ifndef TESTS_TLS_PEER_H
#define TESTS_TLS_PEER_H

#include "tests/tls/fixture.h"

#include "proto/wire.h"

#include <openssl/ssl.h>
#include <pthread.h>

struct peer_settings {
    const char *identity, *key; /* the key in hexadecimal; NULL for none */
    bool has_certificate;
    int highest_version;          /* 0 for OpenSSL's own, */
    const char *ciphers, *groups; /* and NULL likewise */
    const char *answer;           /* a server's, to the first message, as in notation.h */
};

/* A client that has not yet shaken hands. Freeing it closes the socket. The settings must last. */
SSL *peer_client(int socket, const struct peer_settings *settings);

/* The message is written as in notation.h. */
void peer_send(SSL *ssl, const char *message);

/* Waits for the next message, which lasts until the next call. */
struct message peer_receive(SSL *ssl);

/* A server for one connection, on a thread of its own. */
struct peer_server {
    int port, listener;
    pthread_t thread;
    SSL_CTX *context;
    struct writer answer;
    int bytes_heard; /* inside TLS; for after peer_stop */
};

void peer_serve(struct peer_server *peer, const struct peer_settings *settings);
void peer_stop(struct peer_server *peer);

#endif
