/* The daemon's TLS port, as another implementation of the protocol finds it. */
#include "tests/support/notation.h"
#include "tests/support/raw.h"
#include "tests/tls/peer.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#define HELLO(token) "[0, 1, 'hello', [{'version': 1, 'token': '" token "'}]]"

enum { MOST_PENDING = 256 };

static const struct peer_settings ada = {TOKEN_IDENTITY, .key = TOKEN_KEY};
static int dawdler;
static struct raw mute;

static SSL *greeted(int socket)
{
    SSL *client = peer_client(socket, &ada);
    assert_int_equal(SSL_connect(client), 1);
    peer_send(client, HELLO(TOKEN));
    const struct message answer = peer_receive(client);
    char user[32];
    assert_true(read_string(read_entry(&answer.result, "user"), user, sizeof user));
    assert_string_equal(user, "token:ada");
    return client;
}

static bool has_ended(int socket)
{
    return poll(&(struct pollfd){socket, POLLIN, 0}, 1, 0) == 1;
}

static int start(void **state)
{
    fixture_start(state);
    raw_open(&mute, server.address);
    dawdler = connect_from(3, tls_port);
    return write(dawdler, "\x16\x03", 2) != 2;
}

static void the_handshake_is_the_documented_one(void **state)
{
    (void)state;
    SSL *client = greeted(connect_from(1, tls_port));
    assert_int_equal(SSL_version(client), TLS1_3_VERSION);
    assert_string_equal(SSL_get_cipher_name(client), "TLS_AES_128_GCM_SHA256");
    assert_int_equal(SSL_get_negotiated_group(client), NID_X25519);
    assert_true(SSL_session_reused(client));
    /* A ticket would have come before the answer to hello. */
    assert_false(SSL_SESSION_has_ticket(SSL_get_session(client)));
    SSL_free(client);
}

static void any_other_handshake_fails(void **state)
{
    (void)state;
    static const struct peer_settings rows[] = {
        {.key = NULL},
        {"ada", .key = TOKEN_KEY},
        {TOKEN_IDENTITY, .key = TOKEN_HASH},
        {TOKEN_IDENTITY, TOKEN_KEY, .highest_version = TLS1_2_VERSION},
        {TOKEN_IDENTITY, TOKEN_KEY, .ciphers = "TLS_CHACHA20_POLY1305_SHA256"},
        {TOKEN_IDENTITY, TOKEN_KEY, .groups = "P-256"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        SSL *client = peer_client(connect_from(1, tls_port), &rows[i]);
        assert_int_not_equal(SSL_connect(client), 1);
        SSL_free(client);
    }
}

static void the_daemons_file_is_not_enough_to_log_in(void **state)
{
    (void)state;
    static const char *const hellos[] = {"[0, 1, 'hello', [{'version': 1}]]", HELLO(TOKEN_HASH),
                                         HELLO(TOKEN_KEY)};
    for (size_t i = 0; i < COUNT(hellos); i++) {
        SSL *client = peer_client(connect_from(1, tls_port), &ada);
        assert_int_equal(SSL_connect(client), 1);
        peer_send(client, hellos[i]);
        const struct message answer = peer_receive(client);
        char code[16];
        assert_true(read_string(read_entry(&answer.error, "code"), code, sizeof code));
        assert_string_equal(code, "denied");
        SSL_free(client);
    }
}

/* The requests reach the daemon at once, and are more than it reads in a turn. Their answers make
 * it pause, with the rest decrypted or not and the socket empty. */
static void buffered_records_survive_a_pause(void **state)
{
    (void)state;
    enum { LARGE = 24, REQUESTS = 8000 };
    SSL *client = greeted(connect_from(1, tls_port));
    peer_send(client, "[2, 'zeros', [[1], [1048576], 'uint8']]");
    struct writer batch = {0};
    for (uint32_t id = 0; id < REQUESTS; id++) {
        write_request(&batch, id, "read");
        write_notation(&batch, id < LARGE ? "[1, 0, 1048576]" : "[1, 0, 1]");
    }
    assert_int_equal(SSL_write(client, batch.data, (int)batch.size), batch.size);
    writer_free(&batch);
    for (int i = 0; i < REQUESTS; i++) {
        const struct message answer = peer_receive(client);
        assert_int_equal(answer.result.type, MSGPACK_OBJECT_BIN);
        assert_int_equal(answer.result.via.bin.size, answer.id < LARGE ? 1 << 20 : 1);
    }
    SSL_free(client);
}

static void a_session_outlasts_key_updates_but_not_a_forged_record(void **state)
{
    (void)state;
    SSL *client = greeted(connect_from(1, tls_port));
    for (int i = 0; i < 20; i++)
        assert_true(SSL_key_update(client, SSL_KEY_UPDATE_REQUESTED) && SSL_do_handshake(client));
    peer_send(client, "[0, 2, 'eval', [[]]]");
    assert_int_equal(peer_receive(client).id, 2);

    const char forged[5 + 32] = {23, 3, 3, 0, 32};
    assert_int_equal(write(SSL_get_fd(client), forged, sizeof forged), sizeof forged);
    assert_eventually(has_ended(SSL_get_fd(client)));
    assert_true(SSL_read(client, &(char){0}, 1) <= 0);
    SSL_free(client);
}

/* They are also many more than the daemon's connections. */
static void a_crowd_of_handshakes_displaces_only_itself(void **state)
{
    (void)state;
    const int slow = connect_from(1, tls_port);
    int crowd[MOST_PENDING + 50];
    for (size_t i = 0; i < COUNT(crowd); i++)
        crowd[i] = connect_from(2, tls_port);
    assert_eventually(has_ended(crowd[50]));
    assert_false(has_ended(crowd[COUNT(crowd) - 1]));
    assert_contains(daemon_log(&server), "from 127.0.0.2 ended: too many handshakes are pending");
    SSL_free(greeted(slow));
    SSL_free(greeted(connect_from(2, tls_port)));
    for (size_t i = 0; i < COUNT(crowd); i++)
        close(crowd[i]);
}

static void a_handshake_times_out(void **state)
{
    (void)state;
    assert_eventually(has_ended(dawdler));
    assert_contains(daemon_log(&server), "from 127.0.0.3 ended: its handshake took too long");
    close(dawdler);
    dawdler = connect_from(3, tls_port); /* for the daemon to stop with */
}

/* It is here to share the wait above. */
static void hello_times_out(void **state)
{
    (void)state;
    assert_true(raw_receive(&mute));
    assert_raw_error(&mute, AD_ERROR_LIMIT, "no hello came in time");
    assert_false(raw_receive(&mute));
    raw_close(&mute);
    expect_service(server.address, NULL);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_handshake_is_the_documented_one),
        cmocka_unit_test(any_other_handshake_fails),
        cmocka_unit_test(the_daemons_file_is_not_enough_to_log_in),
        cmocka_unit_test(buffered_records_survive_a_pause),
        cmocka_unit_test(a_session_outlasts_key_updates_but_not_a_forged_record),
        cmocka_unit_test(a_crowd_of_handshakes_displaces_only_itself),
        cmocka_unit_test(a_handshake_times_out),
        cmocka_unit_test(hello_times_out),
    };
    return cmocka_run_group_tests(tests, start, fixture_stop);
}
