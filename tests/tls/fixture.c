#include "tests/tls/fixture.h"

#include <arpa/inet.h>
#include <sys/stat.h>
#include <sys/time.h>

struct daemon server;
int tls_port, tcp_port;

int port_of(const struct daemon *daemon, const char *start)
{
    assert_eventually(strstr(daemon_log(daemon), start));
    return (int)strtol(strstr(daemon_log(daemon), start) + strlen(start), NULL, 10);
}

int fixture_start(void **state)
{
    (void)state;
    daemon_prepare(&server);
    assert_int_equal(mkdir(daemon_file(&server, "state").text, 0700), 0);
    write_file(daemon_file(&server, "state/tokens").text,
               "arrayd-tokens 1\nada token:ada 1 " TOKEN_HASH "\n");
    daemon_launch(&server, (const char *[]){"--listen", "tls://127.0.0.1:0", "--listen",
                                            "tcp://127.0.0.1:0", "--max-connections", "20",
                                            "--backend", "cpu", "--log-level", "debug", NULL});
    daemon_cap(&server);
    tls_port = port_of(&server, "tls://127.0.0.1:");
    tcp_port = port_of(&server, "tcp://127.0.0.1:");

    static const char *const variables[] = {"ARRAYD_TOKEN", "ARRAYD_TOKEN_FILE", "ARRAYD_DEVICE",
                                            "ARRAYD_CONNECT_TIMEOUT", "XDG_CONFIG_HOME"};
    for (size_t i = 0; i < COUNT(variables); i++)
        unsetenv(variables[i]);
    return setenv("HOME", server.folder, 1);
}

int fixture_stop(void **state)
{
    (void)state;
    daemon_stop(&server);
    return 0;
}

struct text address_at(const char *scheme, int port)
{
    struct text address;
    snprintf(address.text, sizeof address.text, "%s://127.0.0.1:%d", scheme, port);
    return address;
}

struct text add_token(const char *name)
{
    struct text token;
    assert_int_equal(
        run_arrayctl(&server, token.text, sizeof token.text, "token", "add", name, NULL), 0);
    token.text[strcspn(token.text, "\n")] = '\0';
    return token;
}

void expect_refusal(const char *address, const char *token, ad_status status, const char *cause)
{
    assert_null(ad_connect_with_token(address, token));
    assert_fails(ad_last_status(), status, cause);
    assert_contains(ad_last_error(), address);
    assert_null(strstr(ad_last_error(), "lost the daemon"));
}

int64_t sum_of(ad_array *x)
{
    int64_t value;
    ad_array *sum = ad_sum(x, AD_ALL_AXES, 0);
    const ad_status status = ad_item_i64(sum, &value);
    ad_release(sum);
    return status == AD_OK ? value : -1;
}

void expect_service(const char *address, const char *token)
{
    ad_session *session = ad_connect_with_token(address, token);
    if (!session)
        fail_msg("%s", ad_last_error());
    ad_array *x = ad_arange(session, 0, 10, 1, AD_INT64, NULL);
    assert_int_equal(sum_of(x), 45);
    ad_release(x);
    ad_disconnect(session);
}

struct sockaddr_in loopback(int host, int port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr = {htonl(127U << 24 | (uint32_t)host)}};
}

static int socket_at(int host)
{
    const struct sockaddr_in name = loopback(host, 0);
    const struct timeval patience = {.tv_sec = 60};
    const int stream = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(stream, (const struct sockaddr *)&name, sizeof name), 0);
    setsockopt(stream, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(stream, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return stream;
}

int bound_socket(int *port)
{
    struct sockaddr_in name = {0};
    const int stream = socket_at(1);
    assert_int_equal(getsockname(stream, (struct sockaddr *)&name, &(socklen_t){sizeof name}), 0);
    *port = ntohs(name.sin_port);
    return stream;
}

int connect_from(int host, int port)
{
    const struct sockaddr_in name = loopback(1, port);
    const int stream = socket_at(host);
    assert_int_equal(connect(stream, (const struct sockaddr *)&name, sizeof name), 0);
    return stream;
}
