/* Each way that connecting can fail names the address and the cause. */
#include "tests/tls/peer.h"

#include <unistd.h>

#define OTHER_KEY "009bd8b6b401200dcb91e92ab21314f128084d30b5e4f3f011047fb807914f2f"
#define WRONG_TOKEN "the token is wrong or has been revoked"

static const char *const schemes[] = {"tcp", "tls"};

static void a_wrong_or_revoked_token(void **state)
{
    (void)state;
    const struct text addresses[] = {address_at("tcp", tcp_port), address_at("tls", tls_port)};
    const struct text token = add_token("bob");
    struct text wrong = token;
    wrong.text[4] ^= 1;
    for (size_t i = 0; i < COUNT(addresses); i++) {
        expect_service(addresses[i].text, token.text);
        expect_refusal(addresses[i].text, wrong.text, AD_ERROR_DENIED, WRONG_TOKEN);
        expect_refusal(addresses[i].text, NULL, AD_ERROR_DENIED, "needs a token");
    }
    char output[256];
    assert_int_equal(run_arrayctl(&server, output, sizeof output, "token", "revoke", "bob", NULL),
                     0);
    for (size_t i = 0; i < COUNT(addresses); i++)
        expect_refusal(addresses[i].text, token.text, AD_ERROR_DENIED, WRONG_TOKEN);
    assert_contains(daemon_log(&server), "from 127.0.0.1 ended: its token is wrong");
    assert_null(strstr(daemon_log(&server), token.text + 5));
}

static void a_server_that_lacks_the_key_hears_nothing(void **state)
{
    (void)state;
    static const struct {
        struct peer_settings settings;
        ad_status status;
        const char *cause;
    } rows[] = {
        {{.has_certificate = true}, AD_ERROR_DENIED, "a certificate and lacks the token's key"},
        {{.has_certificate = false}, AD_ERROR_DENIED, "or it is for another daemon"},
        {{TOKEN_IDENTITY, .key = OTHER_KEY}, AD_ERROR_DENIED, "or it is for another daemon"},
        {{TOKEN_IDENTITY, TOKEN_KEY, true, .highest_version = TLS1_2_VERSION},
         AD_ERROR_UNSUPPORTED,
         "does not speak TLS 1.3"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct peer_server peer;
        peer_serve(&peer, &rows[i].settings);
        expect_refusal(address_at("tls", peer.port).text, TOKEN, rows[i].status, rows[i].cause);
        peer_stop(&peer);
        assert_true(peer.bytes_heard <= 0);
    }
}

static void the_other_kind_of_port(void **state)
{
    (void)state;
    expect_refusal(address_at("tcp", tls_port).text, TOKEN, AD_ERROR_CONNECTION,
                   "this port takes only TLS, so use tls://");
    expect_refusal(address_at("tls", tcp_port).text, TOKEN, AD_ERROR_PROTOCOL,
                   "it does not speak TLS; check that the port is not a tcp:// one");
}

static void a_version_mismatch(void **state)
{
    (void)state;
    static const struct peer_settings newer = {
        TOKEN_IDENTITY, TOKEN_KEY, .answer = "[1, 1, nil, {'version': 2, 'session': 1}]"};
    struct peer_server peer;
    peer_serve(&peer, &newer);
    expect_refusal(address_at("tls", peer.port).text, TOKEN, AD_ERROR_UNSUPPORTED,
                   "the daemon speaks protocol version 2 and this library 1");
    peer_stop(&peer);

    SSL *client = peer_client(connect_from(1, tls_port), &newer);
    assert_int_equal(SSL_connect(client), 1);
    peer_send(client, "[0, 1, 'hello', [{'version': 2, 'token': '" TOKEN "'}]]");
    const struct message answer = peer_receive(client);
    char text[256];
    assert_true(read_string(read_entry(&answer.error, "message"), text, sizeof text));
    assert_string_equal(text, "the client speaks protocol version 2 and this daemon version 1");
    SSL_free(client);
}

static void a_closed_port(void **state)
{
    (void)state;
    int port;
    const int closed = bound_socket(&port);
    for (size_t i = 0; i < COUNT(schemes); i++)
        expect_refusal(address_at(schemes[i], port).text, TOKEN, AD_ERROR_CONNECTION,
                       "Connection refused");
    close(closed);
}

/* The first connection fills the backlog, so the second gets no answer from the kernel either. */
static void a_host_that_never_answers(void **state)
{
    (void)state;
    setenv("ARRAYD_CONNECT_TIMEOUT", "0.2", 1);
    for (size_t i = 0; i < COUNT(schemes); i++) {
        int port;
        const int silent = bound_socket(&port);
        assert_int_equal(listen(silent, 0), 0);
        for (int attempt = 0; attempt < 2; attempt++)
            expect_refusal(address_at(schemes[i], port).text, TOKEN, AD_ERROR_CONNECTION,
                           "it does not answer");
        close(silent);
    }
    unsetenv("ARRAYD_CONNECT_TIMEOUT");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_or_revoked_token),
        cmocka_unit_test(a_server_that_lacks_the_key_hears_nothing),
        cmocka_unit_test(the_other_kind_of_port),
        cmocka_unit_test(a_version_mismatch),
        cmocka_unit_test(a_closed_port),
        cmocka_unit_test(a_host_that_never_answers),
    };
    return cmocka_run_group_tests(tests, fixture_start, fixture_stop);
}
