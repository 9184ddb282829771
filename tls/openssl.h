/* OpenSSL, loaded at its first use, so that a program without TLS starts none the slower. */
#ifndef TLS_OPENSSL_H
#define TLS_OPENSSL_H

#include "proto/error.h"

#include <openssl/err.h>
#include <openssl/kdf.h>
#include <openssl/ssl.h>

/* clang-format off */
#define OPENSSL_FUNCTIONS(X)                                                                   \
    X(BIO_ctrl_pending) X(BIO_free) X(BIO_new_bio_pair) X(BIO_nread) X(BIO_nread0)             \
    X(BIO_nwrite) X(BIO_nwrite0) X(ERR_clear_error) X(ERR_peek_error)                          \
    X(ERR_reason_error_string) X(EVP_KDF_CTX_free) X(EVP_KDF_CTX_new) X(EVP_KDF_derive)        \
    X(EVP_KDF_fetch) X(EVP_KDF_free) X(OPENSSL_cleanse) X(OPENSSL_init_ssl) X(SHA256)          \
    X(SSL_CTX_clear_options) X(SSL_CTX_ctrl) X(SSL_CTX_free) X(SSL_CTX_new)                    \
    X(SSL_CTX_set_ciphersuites) X(SSL_CTX_set_num_tickets) X(SSL_do_handshake) X(SSL_free)     \
    X(SSL_get_error) X(SSL_get_ex_data) X(SSL_get_rbio) X(SSL_new) X(SSL_pending) X(SSL_read)  \
    X(SSL_session_reused) X(SSL_set_accept_state) X(SSL_set_bio) X(SSL_set_connect_state)      \
    X(SSL_set_ex_data) X(SSL_set_psk_client_callback) X(SSL_set_psk_server_callback)           \
    X(SSL_set_verify) X(SSL_write) X(TLS_method)
/* clang-format on */

struct openssl {
#define OPENSSL_POINTER(name) __typeof__(&(name)) name; /* NOLINT(bugprone-macro-parentheses) */
    OPENSSL_FUNCTIONS(OPENSSL_POINTER)
#undef OPENSSL_POINTER
    SSL_CTX *context; /* with the settings that both ends share */
};

/* Usable once openssl_load has succeeded. */
extern struct openssl openssl;

/* Any thread. After a failure, the next call tries again. */
ad_status openssl_load(struct error *error);

/* Reports the first reason in this thread's queue of errors, and empties the queue. */
ad_status openssl_error(ad_status status, const char *what, struct error *error);

#endif
