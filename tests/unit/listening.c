/* What a listener refuses once it has resolved a name, which the settings' check cannot know. */
#include "daemon/net/listener.h"
#include "tests/support/harness.h"

/* No machine has these addresses, so a failure to refuse would still expose nothing. */
static void tcp_beyond_loopback_is_refused(void **state)
{
    (void)state;
    static const struct address addresses[] = {{.kind = ADDRESS_TCP, .host = "192.0.2.1"},
                                               {.kind = ADDRESS_TCP, .host = "2001:db8::1"}};
    for (size_t i = 0; i < sizeof addresses / sizeof addresses[0]; i++) {
        struct listener listener;
        struct error error;
        const struct listener_options options = {0};
        assert_int_not_equal(listener_open(&listener, &addresses[i], &options, &error), AD_OK);
        assert_contains(error.text, "--allow-remote-tcp");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tcp_beyond_loopback_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
