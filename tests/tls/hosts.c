/* Host names and IPv6. Names under .test are resolved here, and no name server is asked. */
#include "tests/tls/fixture.h"

#include <netdb.h>
#include <unistd.h>

static struct sockaddr_in names[3];
static struct addrinfo several[COUNT(names)];

/* A sanitizer's runtime refers to these names too, so the linker wants them visible. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) __typeof__(getaddrinfo) __real_getaddrinfo,
    __wrap_getaddrinfo;
__attribute__((visibility("default"))) __typeof__(freeaddrinfo) __real_freeaddrinfo,
    __wrap_freeaddrinfo;

int __wrap_getaddrinfo(const char *host, const char *port, const struct addrinfo *hints,
                       struct addrinfo **found)
{
    if (!strstr(host, ".test"))
        return __real_getaddrinfo(host, port, hints, found);
    *found = several;
    return strcmp(host, "several.test") == 0 ? 0 : EAI_NONAME;
}

void __wrap_freeaddrinfo(struct addrinfo *found)
{
    if (found != several)
        __real_freeaddrinfo(found);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void dead_addresses_are_passed_over(void **state)
{
    (void)state;
    int ports[COUNT(names)] = {[2] = tls_port};
    const int silent = bound_socket(&ports[0]), closed = bound_socket(&ports[1]);
    assert_int_equal(listen(silent, 0), 0);
    const int filler = connect_from(1, ports[0]);
    for (size_t i = 0; i < COUNT(names); i++) {
        names[i] = loopback(1, ports[i]);
        several[i] = (struct addrinfo){.ai_addr = (struct sockaddr *)&names[i],
                                       .ai_addrlen = sizeof names[i],
                                       .ai_next = i + 1 < COUNT(names) ? &several[i + 1] : NULL};
    }
    expect_service("tls://several.test:1", TOKEN);
    expect_refusal("tls://none.test:1", TOKEN, AD_ERROR_CONNECTION, "cannot look up the host");
    close(filler);
    close(silent);
    close(closed);
}

static void serve_at(const char *host)
{
    struct daemon daemon;
    char start[64], address[80];
    snprintf(start, sizeof start, "tls://%s:", host);
    snprintf(address, sizeof address, "%s0", start);
    daemon_start(&daemon, (const char *[]){"--listen", address, "--backend", "cpu", "--state-dir",
                                           daemon_file(&server, "state").text, NULL});
    snprintf(address, sizeof address, "%s%d", start, port_of(&daemon, start));
    expect_service(address, TOKEN);
    daemon_stop(&daemon);
}

static void a_name_works_at_both_ends(void **state)
{
    (void)state;
    serve_at("localhost");
}

static void ipv6_works_at_both_ends(void **state)
{
    (void)state;
    const struct sockaddr_in6 name = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    const int probe = socket(AF_INET6, SOCK_STREAM, 0);
    const bool has_ipv6 =
        probe >= 0 && bind(probe, (const struct sockaddr *)&name, sizeof name) == 0;
    if (probe >= 0)
        close(probe);
    if (!has_ipv6)
        skip();
    serve_at("[::1]");
}

/* No machine has this address, so the daemon gets as far as binding it and exposes nothing. */
static void tls_may_listen_beyond_loopback(void **state)
{
    (void)state;
    struct daemon daemon;
    daemon_prepare(&daemon);
    daemon_expect_refusal(&daemon, (const char *[]){"--listen", "tls://192.0.2.1:0", NULL},
                          "Cannot assign requested address");
    daemon_expect_refusal(&daemon, (const char *[]){"--listen", "ssh://localhost", NULL},
                          "is not an address to listen at");
    remove_folder(daemon.folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dead_addresses_are_passed_over),
        cmocka_unit_test(a_name_works_at_both_ends),
        cmocka_unit_test(ipv6_works_at_both_ends),
        cmocka_unit_test(tls_may_listen_beyond_loopback),
    };
    return cmocka_run_group_tests(tests, fixture_start, fixture_stop);
}
