/* A bare stream over loopback to a child process, which keeps what it is sent and sends it back.
 * A failure ends the program. */
#ifndef BENCH_BARE_H
#define BENCH_BARE_H

#include <openssl/ssl.h>
#include <stdbool.h>

struct bare {
    int socket;
    SSL *ssl; /* NULL for a plain socket */
    size_t bytes;
};

/* Memory of the kind that the CPU backend has: in huge pages, and touched already. */
void *bare_memory(size_t bytes);

/* With `uses_tls`, OpenSSL has the socket, and the same version and cipher as tls://. */
struct bare bare_open(bool uses_tls, size_t bytes);
void bare_upload(const struct bare *bare, void *source);
void bare_download(const struct bare *bare, void *target);
void bare_close(const struct bare *bare);

#endif
