#include "tls/stream.h"

#include "tls/openssl.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* A batch, with its records' headers and tags and any message of TLS's own. */
enum { BUFFER_BYTES = TLS_BATCH_BYTES + 1024, OWNER = 0 };

struct tls_stream {
    SSL *ssl;
    BIO *network; /* our end of the buffers */
    int socket;
    size_t sealed;      /* offered bytes that are encrypted and not yet reported as taken */
    bool has_ended;     /* the peer has closed its side */
    struct error fault; /* it stays */

    struct tls_key key;   /* a client's */
    tls_key_finder *find; /* the daemon's */
    void *context;
    bool lacks_key;
};

static unsigned copy_secret(const struct tls_key *key, unsigned char *secret, unsigned room)
{
    if (!key || room < sizeof key->secret)
        return 0;
    memcpy(secret, key->secret, sizeof key->secret);
    return sizeof key->secret;
}

static unsigned offer_key(SSL *ssl, const char *hint, char *identity, unsigned identity_room,
                          unsigned char *secret, unsigned room)
{
    (void)hint;
    const struct tls_stream *stream = openssl.SSL_get_ex_data(ssl, OWNER);
    if (identity_room < sizeof stream->key.identity)
        return 0;
    memcpy(identity, stream->key.identity, sizeof stream->key.identity);
    return copy_secret(&stream->key, secret, room);
}

static unsigned find_key(SSL *ssl, const char *identity, unsigned char *secret, unsigned room)
{
    struct tls_stream *stream = openssl.SSL_get_ex_data(ssl, OWNER);
    errno = 0;
    const struct tls_key *key = stream->find(stream->context, identity);
    stream->lacks_key = !key && errno != ENOMEM;
    return copy_secret(key, secret, room);
}

ad_status tls_prepare(struct error *error)
{
    return openssl_load(error);
}

static ad_status create(int socket, struct tls_stream **created, struct error *error)
{
    if (openssl_load(error) != AD_OK)
        return error->status;
    struct tls_stream *stream = calloc(1, sizeof *stream);
    BIO *inner;
    if (stream)
        stream->ssl = openssl.SSL_new(openssl.context);
    if (!stream || !stream->ssl || !openssl.SSL_set_ex_data(stream->ssl, OWNER, stream) ||
        !openssl.BIO_new_bio_pair(&inner, BUFFER_BYTES, &stream->network, BUFFER_BYTES)) {
        tls_free(stream);
        openssl.ERR_clear_error();
        return error_set(error, AD_ERROR_MEMORY, "out of host memory for TLS");
    }
    openssl.SSL_set_bio(stream->ssl, inner, inner);
    stream->socket = socket;
    *created = stream;
    return AD_OK;
}

ad_status tls_connect(int socket, const struct tls_key *key, struct tls_stream **stream,
                      struct error *error)
{
    const ad_status status = create(socket, stream, error);
    if (status != AD_OK)
        return status;
    (*stream)->key = *key;
    /* A server may ignore the key and show a certificate. The store is empty, so none passes. */
    openssl.SSL_set_verify((*stream)->ssl, SSL_VERIFY_PEER, NULL);
    openssl.SSL_set_psk_client_callback((*stream)->ssl, offer_key);
    openssl.SSL_set_connect_state((*stream)->ssl);
    return AD_OK;
}

ad_status tls_accept(int socket, tls_key_finder *find, void *context, struct tls_stream **stream,
                     struct error *error)
{
    const ad_status status = create(socket, stream, error);
    if (status != AD_OK)
        return status;
    (*stream)->find = find;
    (*stream)->context = context;
    openssl.SSL_set_psk_server_callback((*stream)->ssl, find_key);
    openssl.SSL_set_accept_state((*stream)->ssl);
    return AD_OK;
}

void tls_free(struct tls_stream *stream)
{
    if (!stream)
        return;
    openssl.SSL_free(stream->ssl);
    openssl.BIO_free(stream->network);
    openssl.OPENSSL_cleanse(&stream->key, sizeof stream->key);
    free(stream);
}

/* False, with errno, unless the socket has taken every record. */
static bool drain(struct tls_stream *stream)
{
    while (openssl.BIO_ctrl_pending(stream->network) > 0) {
        char *bytes;
        const int size = openssl.BIO_nread0(stream->network, &bytes);
        const ssize_t count = send(stream->socket, bytes, (size_t)size, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        if (count > 0)
            openssl.BIO_nread(stream->network, &bytes, (int)count);
    }
    return true;
}

static bool has_records(const struct tls_stream *stream)
{
    return openssl.BIO_ctrl_pending(openssl.SSL_get_rbio(stream->ssl)) > 0;
}

/* Like recv, into the buffer, which is empty. */
static ssize_t fill(struct tls_stream *stream)
{
    char *room;
    const int size = openssl.BIO_nwrite0(stream->network, &room);
    ssize_t count;
    do
        count = recv(stream->socket, room, (size_t)size, 0);
    while (count < 0 && errno == EINTR);
    if (count > 0)
        openssl.BIO_nwrite(stream->network, &room, (int)count);
    return count;
}

static void explain_to_client(struct error *error)
{
    switch (ERR_GET_REASON(openssl.ERR_peek_error())) {
    case SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE:
    case SSL_R_TLSV1_ALERT_UNKNOWN_PSK_IDENTITY:
    case SSL_R_TLSV1_ALERT_DECRYPT_ERROR:
    case SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER:
        error_format(error, AD_ERROR_DENIED,
                     "the token is wrong or has been revoked, or it is for another daemon");
        break;
    case SSL_R_CERTIFICATE_VERIFY_FAILED:
        error_format(error, AD_ERROR_DENIED,
                     "the server shows a certificate and lacks the token's key, so it is not your "
                     "daemon; check the address, and that no proxy intercepts TLS");
        break;
    case SSL_R_WRONG_VERSION_NUMBER:
        error_format(error, AD_ERROR_PROTOCOL,
                     "it does not speak TLS; check that the port is not a tcp:// one");
        break;
    case SSL_R_TLSV1_ALERT_PROTOCOL_VERSION:
    case SSL_R_UNSUPPORTED_PROTOCOL:
        error_format(error, AD_ERROR_UNSUPPORTED,
                     "it does not speak TLS 1.3, so it is not an arrayd daemon");
        break;
    default:
        openssl_error(AD_ERROR_CONNECTION, "the TLS handshake failed", error);
    }
}

static enum tls_step fail_handshake(struct tls_stream *stream, struct error *error)
{
    /* Short of memory, OpenSSL passes over a good key and looks for a certificate. Its alert would
     * tell the client that the token is wrong, and so not to try again. */
    const bool misleads =
        stream->find && !stream->lacks_key &&
        ERR_GET_REASON(openssl.ERR_peek_error()) == SSL_R_NO_SUITABLE_SIGNATURE_ALGORITHM;
    if (!stream->find)
        explain_to_client(error);
    else if (stream->lacks_key)
        error_format(error, AD_ERROR_DENIED, "its token is wrong or has been revoked");
    else
        openssl_error(AD_ERROR_PROTOCOL, "the TLS handshake failed", error);
    openssl.ERR_clear_error();
    if (!misleads)
        drain(stream); /* the alert */
    return TLS_FAILED;
}

static enum tls_step stop_at_socket(ssize_t count, enum tls_step wanted, struct error *error)
{
    if (count < 0 && errno == EAGAIN)
        return wanted;
    error_format(error, AD_ERROR_CONNECTION, "%s during the TLS handshake",
                 count < 0 ? strerror(errno) : "it closed the connection");
    return TLS_FAILED;
}

enum tls_step tls_handshake(struct tls_stream *stream, struct error *error)
{
    for (bool has_read = false;;) {
        openssl.ERR_clear_error();
        const int result = openssl.SSL_do_handshake(stream->ssl);
        if (result != 1 && openssl.SSL_get_error(stream->ssl, result) != SSL_ERROR_WANT_READ)
            return fail_handshake(stream, error);
        if (!drain(stream))
            return stop_at_socket(-1, TLS_WANTS_OUTPUT, error);
        if (result == 1)
            break;
        if (has_records(stream))
            continue;
        if (has_read)
            return TLS_WANTS_INPUT;
        const ssize_t count = fill(stream);
        if (count <= 0)
            return stop_at_socket(count, TLS_WANTS_INPUT, error);
        has_read = true;
    }
    /* With no tickets, only a pre-shared key makes a session count as reused. */
    if (openssl.SSL_session_reused(stream->ssl))
        return TLS_DONE;
    error_format(error, AD_ERROR_DENIED, "it did not prove that it holds the token's key");
    return TLS_FAILED;
}

static bool has_fault(const struct tls_stream *stream)
{
    return stream->fault.status != AD_OK;
}

static ssize_t fail_with(int cause)
{
    errno = cause;
    return -1;
}

static bool seal(struct tls_stream *stream, const char *data, size_t size)
{
    stream->sealed = size < TLS_BATCH_BYTES ? size : TLS_BATCH_BYTES;
    if (openssl.SSL_write(stream->ssl, data, (int)stream->sealed) <= 0)
        openssl_error(AD_ERROR_CONNECTION, "TLS failed", &stream->fault);
    return !has_fault(stream);
}

ssize_t tls_send(struct tls_stream *stream, const void *data, size_t size)
{
    size_t taken = 0;
    while (taken < size) {
        if (has_fault(stream) ||
            (stream->sealed == 0 && !seal(stream, (const char *)data + taken, size - taken)))
            return fail_with(EPROTO);
        if (!drain(stream))
            return taken > 0 ? (ssize_t)taken : -1;
        const size_t count = stream->sealed < size - taken ? stream->sealed : size - taken;
        stream->sealed -= count;
        taken += count;
    }
    return (ssize_t)taken;
}

bool tls_has_input(const struct tls_stream *stream)
{
    return stream->has_ended || has_fault(stream) || openssl.SSL_pending(stream->ssl) > 0 ||
           has_records(stream);
}

static size_t unseal(struct tls_stream *stream, char *data, size_t size)
{
    size_t taken = 0;
    int count;
    openssl.ERR_clear_error();
    do {
        const size_t room = size - taken;
        count = openssl.SSL_read(stream->ssl, data + taken, room < INT_MAX ? (int)room : INT_MAX);
        taken += count > 0 ? (size_t)count : 0;
    } while (count > 0 && taken < size && has_records(stream));

    const int outcome = openssl.SSL_get_error(stream->ssl, count);
    if (outcome == SSL_ERROR_ZERO_RETURN)
        stream->has_ended = true;
    else if (outcome != SSL_ERROR_NONE && outcome != SSL_ERROR_WANT_READ)
        openssl_error(AD_ERROR_CONNECTION, "TLS failed", &stream->fault);
    return taken;
}

ssize_t tls_receive(struct tls_stream *stream, void *data, size_t size)
{
    if (has_fault(stream))
        return fail_with(EPROTO);
    if (stream->has_ended || size == 0)
        return 0;
    if (!tls_has_input(stream)) {
        /* Messages show their own ends, so a stream that is cut needs no other sign. */
        const ssize_t count = fill(stream);
        if (count <= 0)
            return count;
    }
    const size_t taken = unseal(stream, data, size);
    return taken > 0 ? (ssize_t)taken : fail_with(EINTR);
}

const char *tls_fault(const struct tls_stream *stream)
{
    return has_fault(stream) ? stream->fault.text : NULL;
}
