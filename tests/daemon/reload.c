/* SIGHUP, and settings for single users. */
#include "tests/daemon/fixture.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct daemon server;
static struct daemon_path file;
static char tcp[64];

static void start(const char *text, const char *flag)
{
    daemon_prepare(&server);
    file = daemon_file(&server, "arrayd.conf");
    write_file(file.text, text);
    daemon_launch(&server, FLAGS("--config", file.text, "--listen", "tcp://127.0.0.1:0", flag));
    daemon_tcp_address(&server, tcp, sizeof tcp);
}

/* Returns what that logs. */
static const char *hang_up(const char *outcome)
{
    const size_t start = strlen(daemon_log(&server));
    assert_int_equal(kill(server.pid, SIGHUP), 0);
    assert_eventually(strstr(daemon_log(&server) + start, outcome));
    return daemon_log(&server) + start;
}

static const char *reload(const char *text)
{
    write_file(file.text, text);
    return hang_up("reloaded the settings");
}

static void start_with_token(struct raw *admin, const char *name, struct raw *client)
{
    char token[128];
    assert_true(read_string(raw_result(admin, "token_add", "['%s']", name), token, sizeof token));
    raw_start(client, tcp, token);
}

static void expect_quota(struct raw *client, uint64_t bytes, const char *text)
{
    try_store(client, 99, bytes);
    assert_raw_error(client, AD_ERROR_MEMORY, text);
    release(client, 99);
}

static void overrides_come_and_go(void **state)
{
    (void)state;
    start("user-quota = 2M\n[user token:ada]\nquota = 8M\n", NULL);
    struct raw admin, ada, bob;
    raw_start(&admin, server.address, NULL);
    start_with_token(&admin, "ada", &ada);
    start_with_token(&admin, "bob", &bob);
    store(&ada, 1, 4 * MIB);
    expect_quota(&ada, 8 * MIB, "quota of 8.0 MiB");
    expect_quota(&bob, 4 * MIB, "quota of 2.0 MiB");

    assert_null(strstr(reload("user-quota = 1M\n[user token:bob]\nquota = none\n"), "restart"));
    store(&bob, 1, 16 * MIB);
    expect_quota(&ada, 16, "quota of 1.0 MiB has 0 B free");
    assert_int_equal(read_element(&ada, 1, 1000000), 1000000);
    release(&ada, 1);
    store(&ada, 1, MIB);
    raw_close(&admin);
    raw_close(&ada);
    raw_close(&bob);
    daemon_stop(&server);
}

static void flags_still_win(void **state)
{
    (void)state;
    start("user-quota = 8M\n", "--user-quota=1M");
    assert_null(strstr(reload("user-quota = 16M\nstate-dir = /a/much/longer/path/than/the/one/in/"
                              "the/flag/which/wins\nlisten = unix:/other\n"),
                       "restart"));
    struct raw client;
    raw_start(&client, server.address, NULL);
    expect_quota(&client, 2 * MIB, "quota of 1.0 MiB");
    raw_close(&client);
    daemon_stop(&server);
}

static void a_bad_file_changes_nothing(void **state)
{
    (void)state;
    start("user-quota = 1M\n", NULL);
    write_file(file.text, "user-quota = 8M\n[user token:ada]\nquota = 1M\nweight = heavy\n");
    assert_contains(hang_up("kept the old settings"), "arrayd.conf:4: user-weight: 'heavy' is not");
    write_file(file.text, "user-quota = 8M\r\ngc-low = 2M\r\ngc-high = 1M\r\n");
    assert_contains(hang_up("kept the old settings"), "arrayd.conf:3: gc-low must not be above");
    write_file(file.text, "\xff\xfeuser-quota = 8M");
    assert_contains(hang_up("kept the old settings"), "arrayd.conf:1: this is UTF-16");
    assert_int_equal(unlink(file.text), 0);
    assert_contains(hang_up("kept the old settings"), "cannot read");
    assert_int_equal(mkfifo(file.text, 0600), 0);
    assert_contains(hang_up("kept the old settings"), "not a regular file");
    assert_int_equal(unlink(file.text), 0);

    struct raw client;
    raw_start(&client, server.address, NULL);
    expect_quota(&client, 2 * MIB, "quota of 1.0 MiB");
    reload("user-quota = 8M\n");
    store(&client, 1, 2 * MIB);
    raw_close(&client);
    daemon_stop(&server);
}

static void what_takes_a_restart_is_named(void **state)
{
    (void)state;
    start("memory-limit = 64M\ngc-buffers = 5\n", NULL);
    for (int round = 0; round < 2; round++) {
        const char *log = reload("memory-limit = 32M\ngc-buffers = 5\ncpu-devices = 2\n");
        assert_contains(log, "memory-limit has changed, which takes a restart");
        assert_contains(log, "cpu-devices has changed");
        assert_null(strstr(log, "gc-buffers"));
    }
    assert_null(strstr(reload("memory-limit = 64 MiB\ngc-buffers = 5\n"), "restart"));
    struct raw client;
    raw_start(&client, server.address, NULL);
    assert_int_equal(figure_now(&client, "cpu", "bytes_limit"), 64 * MIB);
    raw_close(&client);
    daemon_stop(&server);
}

static void lower_limits_lose_nothing(void **state)
{
    (void)state;
    enum { ARRAYS = 8, HANDLES = 20000 };
    start("memory-limit = 4M\n", NULL);
    struct raw client;
    raw_start(&client, server.address, NULL);
    for (int handle = 1; handle <= ARRAYS; handle++)
        store(&client, handle, MIB);
    for (int handle = 200; handle < HANDLES; handle++)
        raw_notify(&client, "flip", "[[%d], 1]", handle);
    assert_true(figure_after(&client, "bytes_spilled") >= 4 * MIB);

    reload("memory-limit = 4M\nspill-limit = 0\nuser-quota = 1M\nuser-host-limit = 64K\n");
    raw_notify(&client, "flip", "[[%d], 1]", HANDLES);
    raw_call(&client, "eval", "[[%d]]", HANDLES);
    assert_raw_error(&client, AD_ERROR_MEMORY, "user-host-limit of 64.0 KiB");
    for (int handle = 1; handle <= ARRAYS; handle++)
        assert_int_equal(read_element(&client, handle, 1000 + handle), 1000 + handle);
    raw_close(&client);
    daemon_stop(&server);
}

static void the_last_of_many_signals_counts(void **state)
{
    (void)state;
    start("", NULL);
    for (int i = 0; i < 100; i++)
        assert_int_equal(kill(server.pid, SIGHUP), 0);
    write_file(file.text, "idle-exit = 1ms\n");
    assert_int_equal(kill(server.pid, SIGHUP), 0);
    daemon_await_exit(&server);

    write_file(file.text, "");
    daemon_launch(&server, FLAGS("--config", file.text));
    assert_int_equal(kill(server.pid, SIGHUP), 0);
    daemon_stop(&server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overrides_come_and_go),
        cmocka_unit_test(flags_still_win),
        cmocka_unit_test(a_bad_file_changes_nothing),
        cmocka_unit_test(what_takes_a_restart_is_named),
        cmocka_unit_test(lower_limits_lose_nothing),
        cmocka_unit_test(the_last_of_many_signals_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
