/* Seeing who holds what, ending sessions, and draining. */
#include "proto/text.h"
#include "tests/daemon/fixture.h"
#include "tests/support/process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#define arrayctl(...) run_arrayctl(&scene.daemon, output, sizeof output, __VA_ARGS__, NULL)

static struct scene scene;
static char output[1 << 20], tcp[64], ada[128], bob[128];

static int set_up(void **state)
{
    (void)state;
    scene_start(&scene, FLAGS("--listen", "tcp://127.0.0.1:0", "--user-quota", "64M",
                              "--memory-limit", "20M", "--user-max-connections", "4096"));
    daemon_cap(&scene.daemon);
    daemon_tcp_address(&scene.daemon, tcp, sizeof tcp);
    assert_true(read_string(raw_result(&scene.admin, "token_add", "['ada']"), ada, sizeof ada));
    assert_true(read_string(raw_result(&scene.admin, "token_add", "['bob']"), bob, sizeof bob));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    scene_stop(&scene);
    return 0;
}

static uint64_t start(struct raw *raw, const char *token)
{
    raw_start(raw, tcp, token);
    return raw_figure(&raw->message.result, "session");
}

static struct phrase decimal(uint64_t number)
{
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%" PRIu64, number);
    return phrase;
}

static msgpack_object_array list(struct raw *raw, const char *key)
{
    return read_entry(raw_result(raw, "status", "[]"), key)->via.array;
}

/* The administrator's view of the user's first row. */
static uint64_t figure_of(const char *key, const char *user, const char *figure)
{
    const msgpack_object_array rows = list(&scene.admin, key);
    for (size_t i = 0; i < rows.size; i++) {
        const msgpack_object_str name = read_entry(&rows.ptr[i], "user")->via.str;
        if (text_equals(name.ptr, name.size, user))
            return raw_figure(&rows.ptr[i], figure);
    }
    fail_msg("%s is not among the %s", user, key);
    return 0;
}

static void status_shows_memory_spill_time_and_queue(void **state)
{
    (void)state;
    struct raw first, second, other;
    start(&first, ada), start(&second, ada), start(&other, bob);
    store(&first, 1, 16 * MIB);
    store(&second, 1, 8 * MIB);
    assert_int_equal(figure_of("sessions", "token:ada", "bytes"), 16 * MIB);
    assert_int_equal(figure_of("users", "token:ada", "bytes"), 24 * MIB);
    assert_int_equal(figure_of("users", "token:ada", "bytes_spilled"), 16 * MIB);
    assert_int_equal(figure_of("users", "token:ada", "quota"), 64 * MIB);
    assert_int_equal(figure_of("users", "token:ada", "sessions"), 2);
    assert_int_equal(figure_of("users", "token:bob", "busy_ns"), 0);
    assert_int_equal(arrayctl("status"), 0);
    assert_contains(output, "24.0 MiB  16.0 MiB  64.0 MiB");
    assert_contains(output, "  test_daemon_control\n");

    start_runaway(&other, test_device());
    static const char *const lists[] = {"users", "sessions"};
    for (size_t i = 0; i < COUNT(lists); i++) {
        assert_true(figure_of(lists[i], "token:bob", "busy_ns") > 0);
        assert_true(figure_of(lists[i], "token:bob", "jobs_queued") > 0);
        assert_eventually(figure_of(lists[i], "token:ada", "jobs_queued") == 0);
    }
    raw_close(&first), raw_close(&second), raw_close(&other);
}

static void status_gives_login_names(void **state)
{
    (void)state;
    const struct passwd *account = getpwuid(geteuid());
    char text[512];
    snprintf(text, sizeof text, "\"login\": \"%s\"", account ? account->pw_name : "");
    assert_int_equal(arrayctl("status", "--json"), 0);
    assert_contains(output, account ? text : "\"login\": null");
}

static void a_user_sees_nobody_else(void **state)
{
    (void)state;
    struct raw other;
    start(&other, bob);
    setenv("ARRAYD_TOKEN", ada, 1);
    assert_int_equal(arrayctl("status", "--json", "--address", tcp), 0);
    unsetenv("ARRAYD_TOKEN");
    assert_contains(output, "\"users\": [{\"user\": \"token:ada\"");
    assert_null(strstr(output, "bob"));
    assert_null(strstr(output, "\"unix:"));
    raw_close(&other);
}

static void a_command_is_bounded_and_stays_text(void **state)
{
    (void)state;
    struct raw raw;
    char padding[900] = {0};
    memset(padding, 'x', sizeof padding - 1);
    raw_open(&raw, scene.daemon.address);
    const msgpack_object *hello = raw_result(
        &raw, "hello", "[{'version': 1, 'command': '\033[2J\n\"%%s\\\xc3\xa9\xff%s'}]", padding);
    const struct phrase id = decimal(raw_figure(hello, "session"));
    assert_int_equal(list(&raw, "sessions").size, 3);
    assert_int_equal(read_entry(&list(&raw, "sessions").ptr[2], "command")->via.str.size, 128);

    const char *escaped = "\\x1b[2J\\x0a\"%s\\x5c\\xc3\\xa9?xxx";
    assert_int_equal(arrayctl("status"), 0);
    assert_contains(output, escaped);
    assert_int_equal(arrayctl("top", "--interval", "0.1"), 0);
    assert_contains(output, escaped);
    assert_int_equal(arrayctl("status", "--json"), 0);
    assert_contains(output, "\"\\u001b[2J\\u000a\\\"%s\\\\\\u00e9?xxx");
    assert_int_equal(arrayctl("kill", id.text), 0);
    assert_contains(daemon_log(&scene.daemon), escaped);
    raw_close(&raw);
}

static void a_crowd_is_cut_to_those_who_hold_most(void **state)
{
    (void)state;
    enum { CROWD = 2100 };
    static struct raw crowd[CROWD];
    if (!allow_descriptors(CROWD))
        skip();
    for (int i = 0; i < CROWD; i++) {
        raw_open(&crowd[i], scene.daemon.address);
        raw_result(&crowd[i], "hello", "[{'version': 1, 'command': '%0200d'}]", i);
    }
    store(&crowd[CROWD - 1], 1, MIB);
    assert_int_equal(raw_figure(list(&scene.admin, "sessions").ptr, "bytes"), MIB);
    assert_int_equal(arrayctl("status"), 0);
    assert_contains(output, "\nand 103 more");
    for (int i = 0; i < CROWD; i++)
        raw_close(&crowd[i]);
}

static void kill_stops_the_work_and_tells_the_victim(void **state)
{
    (void)state;
    struct raw busy;
    const struct phrase id = decimal(start(&busy, bob));
    start_runaway(&busy, test_device());
    assert_int_equal(arrayctl("kill", id.text), 0);
    assert_string_equal(output, "ended 1 session\n");
    expect_dismissal(&busy, AD_ERROR_DENIED, "killed by the administrator unix:");
    assert_eventually(figure_now(&scene.admin, test_device(), "jobs_queued") == 0);
    assert_int_equal(arrayctl("kill", id.text), 1);
    assert_contains(output, "there is no other session");
    raw_close(&busy);

    ad_session *asleep[] = {ad_connect_with_token(tcp, ada), ad_connect_with_token(tcp, ada)};
    assert_int_equal(arrayctl("kill", "--user", "token:ada"), 0);
    assert_string_equal(output, "ended 2 sessions\n");
    for (size_t i = 0; i < COUNT(asleep); i++) {
        ad_array *x = ad_ones(asleep[i], AD_SHAPE(3), AD_INT8, NULL);
        assert_fails(ad_eval(1, &x), AD_ERROR_CONNECTION, "with `arrayctl kill`");
        ad_release(x);
        ad_disconnect(asleep[i]);
    }
}

static void a_user_kills_only_their_own(void **state)
{
    (void)state;
    struct raw caller, own[2], other;
    const uint64_t self = start(&caller, ada), first = start(&own[0], ada);
    const uint64_t foreign = start(&other, bob);
    start(&own[1], ada);
    const uint64_t refused[] = {foreign, self, 0, UINT32_MAX};
    for (size_t i = 0; i < COUNT(refused); i++) {
        raw_call(&caller, "kill", "[%" PRIu64 "]", refused[i]);
        assert_raw_error(&caller, AD_ERROR_VALUE, "you have no other session");
    }
    static const char *const malformed[] = {"[]", "['']", "[-1]", "[[1]]", "[1.5]"};
    for (size_t i = 0; i < COUNT(malformed); i++)
        assert_int_equal(raw_call(&caller, "kill", "%s", malformed[i]), AD_ERROR_VALUE);
    assert_int_equal(raw_call(&caller, "kill", "['token:bob']"), AD_ERROR_DENIED);
    assert_int_equal(raw_call(&caller, "drain", "[true]"), AD_ERROR_DENIED);

    assert_int_equal(raw_result(&caller, "kill", "[%" PRIu64 "]", first)->via.u64, 1);
    assert_int_equal(raw_result(&caller, "kill", "['token:ada']")->via.u64, 1);
    for (size_t i = 0; i < COUNT(own); i++) {
        expect_dismissal(&own[i], AD_ERROR_DENIED, "killed by token:ada");
        raw_close(&own[i]);
    }
    store(&other, 1, 64);
    raw_close(&caller), raw_close(&other);
}

static void drain_refuses_newcomers_but_not_children(void **state)
{
    (void)state;
    assert_int_equal(arrayctl("drain", "--timeout", "0"), 1);
    assert_contains(output, "2 sessions left");
    assert_null(ad_connect(scene.daemon.address));
    assert_fails(ad_last_status(), AD_ERROR_DENIED, "draining");
    assert_int_equal(arrayctl("status"), 0);
    assert_contains(output, "is draining");
    assert_int_equal(arrayctl("ls"), 0);
    scene_check(&scene);

    const pid_t child = fork();
    if (child == 0) {
        int64_t last = 0;
        ad_item_i64(ad_max(scene.counters, AD_ALL_AXES, 0), &last);
        _exit(last != 999 + scene.checks);
    }
    assert_int_equal(process_wait(child), 0);

    assert_int_equal(arrayctl("drain", "--undo"), 0);
    ad_disconnect(daemon_connect(&scene.daemon));
}

static void a_control_session_gets_no_arrays(void **state)
{
    (void)state;
    static const char *const calls[][2] = {
        {"reserve", "[[1], [4], 'int8']"}, {"window", "[]"}, {"unique_values", "[[1], 1]"}};
    struct raw raw;
    raw_open(&raw, scene.daemon.address);
    raw_result(&raw, "hello", "[{'version': 1, 'control': true}]");
    for (size_t i = 0; i < COUNT(calls); i++)
        assert_int_equal(raw_call(&raw, calls[i][0], "%s", calls[i][1]), AD_ERROR_DENIED);
    raw_notify(&raw, "zeros", "[[1], [4]]");
    expect_dismissal(&raw, AD_ERROR_DENIED, "control session");
    raw_close(&raw);
}

static void drain_waits_for_the_last_session_or_an_undo(void **state)
{
    (void)state;
    daemon_start(&scene.daemon, NULL);
    ad_session *session = daemon_connect(&scene.daemon);
    const struct daemon_path log = daemon_file(&scene.daemon, "drain");
    for (int undoes = 1; undoes >= 0; undoes--) {
        const int file = open(log.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        const pid_t pid = process_start(
            FLAGS(build_path("bin/arrayctl"), "--address", scene.daemon.address, "drain"), file);
        close(file);
        assert_eventually((read_file(log.text, output, sizeof output), strstr(output, "for 1 s")));
        if (undoes)
            assert_int_equal(arrayctl("drain", "--undo"), 0);
        else
            ad_disconnect(session);
        assert_int_equal(process_wait(pid), undoes);
        read_file(log.text, output, sizeof output);
        assert_contains(output, undoes ? "undone" : "drained");
    }
    daemon_stop(&scene.daemon);
}

static void an_administrator_gets_into_a_full_daemon(void **state)
{
    (void)state;
    struct raw raw;
    daemon_start(&scene.daemon, FLAGS("--max-connections", "1"));
    raw_start(&raw, scene.daemon.address, NULL);
    assert_null(ad_connect(scene.daemon.address));
    assert_fails(ad_last_status(), AD_ERROR_CONNECTION, "limit of 1 connections");
    assert_int_equal(arrayctl("kill", "--user", decimal(geteuid()).text), 0);
    expect_dismissal(&raw, AD_ERROR_DENIED, "killed");
    raw_close(&raw);
    daemon_stop(&scene.daemon);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    unsetenv("ARRAYD_TOKEN");
    const struct CMUnitTest tests[] = {
        TEST(status_shows_memory_spill_time_and_queue),
        TEST(status_gives_login_names),
        TEST(a_user_sees_nobody_else),
        TEST(a_command_is_bounded_and_stays_text),
        TEST(a_crowd_is_cut_to_those_who_hold_most),
        TEST(kill_stops_the_work_and_tells_the_victim),
        TEST(a_user_kills_only_their_own),
        TEST(drain_refuses_newcomers_but_not_children),
        TEST(a_control_session_gets_no_arrays),
        cmocka_unit_test(drain_waits_for_the_last_session_or_an_undo),
        cmocka_unit_test(an_administrator_gets_into_a_full_daemon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
