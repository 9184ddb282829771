/* TLS 1.3 with a pre-shared key, over a socket that does not block. One thread at a time.
 *
 * OpenSSL sees only two buffers, never the socket. So it cannot raise SIGPIPE, many records share
 * one system call, and freeing a stream says nothing to the peer, which makes it safe after a
 * fork. */
#ifndef TLS_STREAM_H
#define TLS_STREAM_H

#include "tls/key.h"

#include <stdbool.h>
#include <sys/types.h>

enum {
    TLS_FIRST_BYTE = 22, /* of a client's handshake; no MessagePack-RPC message starts so */
    TLS_BATCH_BYTES = 128 << 10,
    TLS_STREAM_BYTES = 2 * TLS_BATCH_BYTES + (64 << 10), /* roughly what a stream takes */
};

struct tls_stream;

/* Gives NULL for an identity that it does not know, or with errno ENOMEM if it cannot tell. */
typedef const struct tls_key *tls_key_finder(void *context, const char *identity);

/* Loads OpenSSL now rather than at its first use. */
ad_status tls_prepare(struct error *error);

/* Neither takes the socket. tls_free accepts NULL. */
ad_status tls_connect(int socket, const struct tls_key *key, struct tls_stream **stream,
                      struct error *error);
ad_status tls_accept(int socket, tls_key_finder *find, void *context, struct tls_stream **stream,
                     struct error *error);
void tls_free(struct tls_stream *stream);

enum tls_step { TLS_DONE, TLS_WANTS_INPUT, TLS_WANTS_OUTPUT, TLS_FAILED };

/* Takes the handshake as far as it can go now. It is done only once the peer has proved that it
 * holds the key. A failure is AD_ERROR_DENIED if the two do not share it. */
enum tls_step tls_handshake(struct tls_stream *stream, struct error *error);

/* Like send, without SIGPIPE and EINTR. Bytes count as taken once the socket has all of their
 * records. Those that were offered and not taken must be offered again. */
ssize_t tls_send(struct tls_stream *stream, const void *data, size_t size);

/* Like recv. It reads the socket at most once, and gives EINTR if that yields no data yet. */
ssize_t tls_receive(struct tls_stream *stream, void *data, size_t size);

/* Whether tls_receive has something to do that polling the socket would not show. */
bool tls_has_input(const struct tls_stream *stream);

/* What was wrong with the records, if that is why a call failed; else NULL. */
const char *tls_fault(const struct tls_stream *stream);

#endif
