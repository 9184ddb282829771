#include "tests/tls/peer.h"

#include "tests/support/notation.h"

#include <signal.h>
#include <unistd.h>

static const struct peer_settings *settings_of(const SSL *ssl)
{
    return SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl));
}

static unsigned find_key(SSL *ssl, const char *identity, unsigned char *key, unsigned room)
{
    const struct peer_settings *settings = settings_of(ssl);
    size_t length = 0;
    if (settings->key && strcmp(identity, settings->identity) == 0)
        OPENSSL_hexstr2buf_ex(key, room, &length, settings->key, '\0');
    return (unsigned)length;
}

static unsigned offer_key(SSL *ssl, const char *hint, char *identity, unsigned identity_room,
                          unsigned char *key, unsigned room)
{
    (void)hint;
    if (!settings_of(ssl)->key)
        return 0;
    snprintf(identity, identity_room, "%s", settings_of(ssl)->identity);
    return find_key(ssl, identity, key, room);
}

static void add_certificate(SSL_CTX *context)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    X509_NAME *name = X509_get_subject_name(certificate);
    assert_true(X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                           (const unsigned char *)"127.0.0.1", -1, -1, 0) &&
                X509_set_issuer_name(certificate, name) &&
                X509_gmtime_adj(X509_getm_notBefore(certificate), -60) &&
                X509_gmtime_adj(X509_getm_notAfter(certificate), 3600) &&
                X509_set_pubkey(certificate, key) && X509_sign(certificate, key, EVP_sha256()) &&
                SSL_CTX_use_certificate(context, certificate) &&
                SSL_CTX_use_PrivateKey(context, key));
    X509_free(certificate);
    EVP_PKEY_free(key);
}

static SSL_CTX *make_context(const struct peer_settings *settings)
{
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    SSL_CTX_set_app_data(context, (void *)settings);
    SSL_CTX_set_psk_client_callback(context, offer_key);
    SSL_CTX_set_psk_server_callback(context, find_key);
    assert_true(SSL_CTX_set_max_proto_version(context, settings->highest_version));
    assert_true(!settings->ciphers || SSL_CTX_set_ciphersuites(context, settings->ciphers));
    assert_true(!settings->groups || SSL_CTX_set1_groups_list(context, settings->groups));
    if (settings->has_certificate)
        add_certificate(context);
    return context;
}

SSL *peer_client(int socket, const struct peer_settings *settings)
{
    SSL_CTX *context = make_context(settings);
    SSL *ssl = SSL_new(context);
    SSL_CTX_free(context);
    BIO *bio = BIO_new_socket(socket, BIO_CLOSE);
    SSL_set_bio(ssl, bio, bio);
    return ssl;
}

void peer_send(SSL *ssl, const char *message)
{
    struct writer writer = {0};
    write_notation(&writer, message);
    assert_int_equal(SSL_write(ssl, writer.data, (int)writer.size), writer.size);
    writer_free(&writer);
}

struct message peer_receive(SSL *ssl)
{
    static struct reader reader;
    static char input[WIRE_MAX_MESSAGE];
    static bool has_reader;
    has_reader = has_reader || reader_init(&reader);
    struct message message;
    struct error error;
    /* It peeks, so that what follows the message stays in OpenSSL. */
    for (size_t size = 0, used = 0; used == 0;) {
        const int count = SSL_peek(ssl, input + size, (int)(sizeof input - size));
        assert_true(count > 0);
        assert_int_equal(reader_next(&reader, input, size + (size_t)count, &message, &used, &error),
                         AD_OK);
        size += (size_t)SSL_read(ssl, input + size, used ? (int)(used - size) : count);
    }
    return message;
}

static void *serve(void *context)
{
    struct peer_server *peer = context;
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    const int socket = accept4(peer->listener, NULL, NULL, SOCK_CLOEXEC);
    SSL *ssl = SSL_new(peer->context);
    char input[4096];
    if (SSL_set_fd(ssl, socket) && SSL_accept(ssl) == 1)
        peer->bytes_heard = SSL_read(ssl, input, sizeof input);
    if (peer->bytes_heard > 0 && peer->answer.size > 0)
        SSL_write(ssl, peer->answer.data, (int)peer->answer.size);
    shutdown(socket, SHUT_WR);
    while (read(socket, input, sizeof input) > 0)
        continue;
    SSL_free(ssl);
    close(socket);
    return NULL;
}

void peer_serve(struct peer_server *peer, const struct peer_settings *settings)
{
    *peer = (struct peer_server){.context = make_context(settings)};
    if (settings->answer)
        write_notation(&peer->answer, settings->answer);
    peer->listener = bound_socket(&peer->port);
    assert_int_equal(listen(peer->listener, 1), 0);
    assert_int_equal(pthread_create(&peer->thread, NULL, serve, peer), 0);
}

void peer_stop(struct peer_server *peer)
{
    pthread_join(peer->thread, NULL);
    close(peer->listener);
    writer_free(&peer->answer);
    SSL_CTX_free(peer->context);
}
