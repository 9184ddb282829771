/* The pre-shared key that a token stands for; docs/protocol.md gives the recipe. Any thread. */
#ifndef TLS_KEY_H
#define TLS_KEY_H

#include "proto/error.h"

#include <stddef.h>

enum { TLS_HASH_BYTES = 32, TLS_IDENTITY_DIGITS = 32 };

struct tls_key {
    char identity[TLS_IDENTITY_DIGITS + 1]; /* travels in clear, and tells nothing of the user */
    unsigned char secret[32];
};

/* The daemon knows only the SHA-256 of a token's text, so the key comes from that. */
ad_status tls_key_from_hash(const unsigned char hash[TLS_HASH_BYTES], struct tls_key *key,
                            struct error *error);
ad_status tls_key_from_token(const char *token, struct tls_key *key, struct error *error);

#endif
