#include "bare.h"

#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

enum direction { SEND, RECEIVE };
enum order { TAKE, GIVE, LEAVE };

static unsigned char key[32];

void *bare_memory(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(1, "mmap");
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memset(memory, 0, bytes);
}

static size_t move_some(const struct bare *bare, enum direction direction, char *data, size_t size)
{
    size_t count = 0;
    if (bare->ssl && direction == SEND) {
        SSL_write_ex(bare->ssl, data, size, &count);
    } else if (bare->ssl) {
        SSL_read_ex(bare->ssl, data, size, &count);
    } else {
        const ssize_t result = direction == SEND ? send(bare->socket, data, size, 0)
                                                 : recv(bare->socket, data, size, 0);
        count = result > 0 ? (size_t)result : 0;
    }
    if (count == 0)
        errx(1, "the bare stream broke");
    return count;
}

static void move(const struct bare *bare, enum direction direction, char *data, size_t size)
{
    for (size_t done = 0; done < size;)
        done += move_some(bare, direction, data + done, size - done);
}

static unsigned find_key(SSL *ssl, const char *identity, unsigned char *secret, unsigned room)
{
    (void)ssl, (void)identity, (void)room;
    memcpy(secret, key, sizeof key);
    return sizeof key;
}

static unsigned offer_key(SSL *ssl, const char *hint, char *identity, unsigned identity_room,
                          unsigned char *secret, unsigned room)
{
    snprintf(identity, identity_room, "bare");
    return find_key(ssl, hint, secret, room);
}

static struct bare start(int socket, bool uses_tls, bool serves, size_t bytes)
{
    struct bare bare = {.socket = socket, .bytes = bytes};
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (!uses_tls)
        return bare;
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256"))
        errx(1, "cannot set up OpenSSL");
    SSL_CTX_set_read_ahead(context, 1); /* which halves its system calls */
    SSL_CTX_set_psk_client_callback(context, offer_key);
    SSL_CTX_set_psk_server_callback(context, find_key);
    bare.ssl = SSL_new(context);
    SSL_CTX_free(context);
    if (!bare.ssl || !SSL_set_fd(bare.ssl, socket) ||
        (serves ? SSL_accept(bare.ssl) : SSL_connect(bare.ssl)) != 1)
        errx(1, "the bare handshake failed");
    return bare;
}

static void serve(struct bare bare)
{
    char *kept = bare_memory(bare.bytes);
    for (char order = TAKE; order != LEAVE;) {
        move(&bare, RECEIVE, &order, 1);
        if (order != LEAVE)
            move(&bare, order == TAKE ? RECEIVE : SEND, kept, bare.bytes);
        if (order == TAKE)
            move(&bare, SEND, &order, 1);
    }
    _exit(0);
}

struct bare bare_open(bool uses_tls, size_t bytes)
{
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof name;
    const int listener = socket(AF_INET, SOCK_STREAM, 0), near = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || near < 0 || getrandom(key, sizeof key, 0) < 0 ||
        bind(listener, (struct sockaddr *)&name, size) != 0 || listen(listener, 1) != 0 ||
        getsockname(listener, (struct sockaddr *)&name, &size) != 0 ||
        connect(near, (struct sockaddr *)&name, size) != 0)
        err(1, "cannot make the bare connection");
    const int far = accept(listener, NULL, NULL);
    close(listener);
    const pid_t child = far < 0 ? -1 : fork();
    if (child < 0)
        err(1, "cannot start the bare server");
    close(child == 0 ? near : far);
    if (child == 0)
        serve(start(far, uses_tls, true, bytes));
    return start(near, uses_tls, false, bytes);
}

void bare_upload(const struct bare *bare, void *source)
{
    move(bare, SEND, &(char){TAKE}, 1);
    move(bare, SEND, source, bare->bytes);
    move(bare, RECEIVE, &(char){0}, 1);
}

void bare_download(const struct bare *bare, void *target)
{
    move(bare, SEND, &(char){GIVE}, 1);
    move(bare, RECEIVE, target, bare->bytes);
}

void bare_close(const struct bare *bare)
{
    move(bare, SEND, &(char){LEAVE}, 1);
    wait(NULL);
    SSL_free(bare->ssl);
    close(bare->socket);
}
