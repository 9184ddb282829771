/* Resumption as the protocol shows it. */
#include "tests/daemon/fixture.h"

#include <inttypes.h>

#define KEY "<00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff>"
#define OTHER_KEY "<00112233445566778899aabbccddeeff00112233445566778899aabbccddee00>"

static struct scene scene;
static char address[64], tokens[2][128];

static int start(void **state)
{
    (void)state;
    scene_start(&scene, FLAGS("--listen", "tcp://127.0.0.1:0"));
    daemon_cap(&scene.daemon);
    daemon_tcp_address(&scene.daemon, address, sizeof address);
    for (int i = 0; i < 2; i++)
        assert_true(read_string(raw_result(&scene.admin, "token_add", "['%c']", 'a' + i), tokens[i],
                                sizeof tokens[i]));
    return 0;
}

static int stop(void **state)
{
    (void)state;
    scene_stop(&scene);
    return 0;
}

static ad_status greet(struct raw *raw, int user, const char *options)
{
    raw_open(raw, address);
    return raw_call(raw, "hello", "[{'version': 1, 'token': '%s', %s}]", tokens[user], options);
}

static void only_its_user_resumes_with_its_key(void **state)
{
    (void)state;
    static const struct {
        int user;
        ad_status status;
        const char *options;
    } rows[] = {
        {1, AD_ERROR_MISSING, "'key': " KEY ", 'resume': 0"},
        {1, AD_ERROR_MISSING, "'key': " KEY ", 'resume': 0, 'goodbye': true"},
        {0, AD_ERROR_MISSING, "'key': " OTHER_KEY ", 'resume': 0"},
        {0, AD_ERROR_VALUE, "'key': <00>, 'resume': 0"},
        {0, AD_ERROR_VALUE, "'resume': 0"},
        {0, AD_ERROR_VALUE, "'key': " KEY ", 'resume': -1"},
        {0, AD_ERROR_CONNECTION, "'key': " KEY ", 'resume': 9223372036854775807"},
        {0, AD_ERROR_VALUE, "'key': " KEY},
        {0, AD_ERROR_VALUE, "'key': 'short'"},
    };
    struct raw first, other;
    assert_int_equal(greet(&first, 0, "'key': " KEY), AD_OK);
    assert_int_equal(raw_figure(&first.message.result, "grace_ms"), 12 * 3600 * 1000);
    const uint64_t id = raw_figure(&first.message.result, "session");
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_int_equal(greet(&other, rows[i].user, rows[i].options), rows[i].status);
        raw_close(&other);
    }
    raw_notify(&first, "ack", "[[], 9223372036854775807]");
    store(&first, 1, 64);

    assert_int_equal(greet(&other, 0, "'key': " KEY ", 'resume': 0"), AD_OK);
    assert_true(raw_figure(&other.message.result, "received") > 0);
    assert_false(raw_receive(&first));
    assert_true(raw_receive(&other));
    assert_int_equal(raw_figure(&other.message.result, "session"), id);
    assert_true(raw_receive(&other));
    assert_int_equal(read_element(&other, 1, 5), 5);
    raw_notify(&other, "goodbye", "[[]]");
    assert_false(raw_receive(&other));
    raw_close(&first);
    raw_close(&other);
}

static void a_goodbye_counts_while_the_daemon_is_not_reading(void **state)
{
    (void)state;
    struct raw raw;
    assert_eventually(session_count(&scene.admin) == 2);
    assert_int_equal(greet(&raw, 0, "'key': " OTHER_KEY), AD_OK);
    start_runaway(&raw, test_device());
    for (int i = 0; i < 1100; i++) /* more jobs than a session may queue */
        raw_request(&raw, "device_status", "['%s']", test_device());
    raw_notify(&raw, "goodbye", "[[]]");
    raw_close(&raw);
    assert_eventually(session_count(&scene.admin) == 2);
}

static void a_client_that_never_acknowledges_costs_a_bounded_backlog(void **state)
{
    (void)state;
    struct raw raw, other;
    assert_int_equal(greet(&raw, 1, "'key': " KEY), AD_OK);
    store(&raw, 1, MIB);
    for (int i = 0; i < 70; i++)
        raw_result(&raw, "read", "[1, 0, 1048576]");
    raw_close(&raw);
    assert_int_equal(greet(&other, 1, "'key': " KEY ", 'resume': 1000000"), AD_ERROR_CONNECTION);
    raw_close(&other);
    assert_int_equal(greet(&other, 1, "'key': " KEY ", 'resume': 0, 'goodbye': true"),
                     AD_ERROR_CONNECTION);
    raw_close(&other);
    assert_eventually(session_count(&scene.admin) == 2);
}

static uint64_t host_bytes_of(const char *user)
{
    const msgpack_object *users = read_entry(raw_result(&scene.admin, "status", "[]"), "users");
    char name[32];
    for (size_t i = 0; i < users->via.array.size; i++)
        if (read_string(read_entry(&users->via.array.ptr[i], "user"), name, sizeof name) &&
            strcmp(name, user) == 0)
            return raw_figure(&users->via.array.ptr[i], "host_bytes");
    return 0;
}

/* Returns the bytes that came, up to and including so many responses. */
static uint64_t receive_responses(struct raw *raw, int count)
{
    uint64_t bytes = 0;
    for (; count > 0; count -= raw->message.kind == MESSAGE_RESPONSE) {
        assert_true(raw_receive(raw));
        assert_raw_error(raw, AD_OK, "");
        bytes += raw->message.length;
    }
    return bytes;
}

static void the_buffer_of_a_long_replay_is_not_used_again(void **state)
{
    (void)state;
    enum { READS = 40, WRITES = 4 };
    struct raw raw;
    assert_int_equal(greet(&raw, 0, "'key': " KEY), AD_OK);
    store(&raw, 1, MIB);
    for (int i = 0; i < READS; i++)
        raw_result(&raw, "read", "[1, 0, 1048576]");
    raw_close(&raw);
    assert_int_equal(greet(&raw, 0, "'key': " KEY ", 'resume': 0"), AD_OK);
    uint64_t received = receive_responses(&raw, 2 + READS);
    for (int i = 0; i < WRITES; i++) {
        raw_notify(&raw, "ack", "[[], %" PRIu64 "]", received);
        raw_request(&raw, "read", "[1, 0, 1048576]");
        received += receive_responses(&raw, 1);
        raw_request(&raw, "reserve", "[[2], [1048576], 'int8', '%s']", test_device());
        raw_request(&raw, "write", "[2, 0, #1048576]");
        received += receive_responses(&raw, 2);
    }
    assert_in_range(host_bytes_of("token:a"), 1, 20 * MIB);

    /* The others go too once it is detached, and no longer count. */
    raw_notify(&raw, "ack", "[[], %" PRIu64 "]", received);
    raw_request(&raw, "describe", "[1]");
    receive_responses(&raw, 1);
    raw_close(&raw);
    assert_eventually(host_bytes_of("token:a") < 2 * MIB);
    greet(&raw, 0, "'key': " KEY ", 'resume': 0, 'goodbye': true");
    raw_close(&raw);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_its_user_resumes_with_its_key),
        cmocka_unit_test(a_goodbye_counts_while_the_daemon_is_not_reading),
        cmocka_unit_test(a_client_that_never_acknowledges_costs_a_bounded_backlog),
        cmocka_unit_test(the_buffer_of_a_long_replay_is_not_used_again),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
