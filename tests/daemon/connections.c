/* One user, or a crowd of strangers, cannot take all the connections or hold the loop. */
#include "tests/daemon/fixture.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#define arrayctl(...) run_arrayctl(&scene.daemon, output, sizeof output, __VA_ARGS__, NULL)
#define REFUSAL "user-max-connections of 3"

enum { RESERVE = 8, MOST_STRANGERS = 512, REQUESTS = 4000 };

static struct scene scene;
static char output[4096], tcp[64], guests[160], ada[128], bob[128];

/* The scene has two sessions of the test's own user. */
static int set_up(void **state)
{
    static char folder[64];
    make_folder(folder, sizeof folder);
    *state = folder;
    snprintf(guests, sizeof guests, "unix:%s/guests", folder);
    scene_start(&scene, FLAGS("--listen", "tcp://127.0.0.1:0", "--listen-no-admin", guests,
                              "--user-max-connections", "3", "--max-connections", "520",
                              "--user-override", "token:bob,max-connections=4"));
    daemon_cap(&scene.daemon);
    daemon_tcp_address(&scene.daemon, tcp, sizeof tcp);
    assert_true(read_string(raw_result(&scene.admin, "token_add", "['ada']"), ada, sizeof ada));
    assert_true(read_string(raw_result(&scene.admin, "token_add", "['bob']"), bob, sizeof bob));
    return 0;
}

static int tear_down(void **state)
{
    scene_stop(&scene);
    remove_folder(*state);
    return 0;
}

static void close_all(struct raw *raws, size_t count)
{
    for (size_t i = 0; i < count; i++)
        raw_close(&raws[i]);
}

static void a_full_user_can_still_look_and_kill(void **state)
{
    (void)state;
    struct raw own[3], others[4];
    for (size_t i = 0; i < COUNT(own); i++)
        raw_start(&own[i], tcp, ada);
    assert_null(ad_connect_with_token(tcp, ada));
    assert_fails(ad_last_status(), AD_ERROR_CONNECTION, REFUSAL);
    assert_contains(daemon_log(&scene.daemon), "token:ada has reached");
    for (size_t i = 0; i < COUNT(others); i++)
        raw_start(&others[i], tcp, bob);

    setenv("ARRAYD_TOKEN", ada, 1);
    assert_int_equal(arrayctl("kill", "--user", "token:ada", "--address", tcp), 0);
    unsetenv("ARRAYD_TOKEN");
    assert_string_equal(output, "ended 3 sessions\n");
    close_all(own, COUNT(own));
    assert_eventually(session_count(&scene.admin) == 2 + COUNT(others));
    for (size_t i = 0; i < COUNT(own); i++)
        raw_start(&own[i], tcp, ada);
    close_all(own, COUNT(own));
    close_all(others, COUNT(others));
}

static void control_sessions_have_only_a_reserve(void **state)
{
    (void)state;
    struct raw own[3 + RESERVE + 1], *last = &own[COUNT(own) - 1];
    for (struct raw *raw = own; raw <= last; raw++) {
        raw_open(raw, tcp);
        raw_request(raw, "hello", "[{'version': 1, 'control': true, 'token': '%s'}]", ada);
        if (raw == last)
            expect_dismissal(raw, AD_ERROR_LIMIT, REFUSAL);
        else
            assert_true(raw_receive(raw) && raw->error.status == AD_OK);
    }
    close_all(own, COUNT(own));
}

static void silent_local_connections_count(void **state)
{
    (void)state;
    struct raw silent[1 + RESERVE + 1];
    for (size_t i = 0; i < COUNT(silent); i++)
        raw_open(&silent[i], guests);
    expect_dismissal(&silent[COUNT(silent) - 1], AD_ERROR_LIMIT, REFUSAL);
    assert_false(raw_has_input(&silent[COUNT(silent) - 2]));
    assert_int_equal(arrayctl("status"), 0);
    assert_null(ad_connect(scene.daemon.address));
    assert_fails(ad_last_status(), AD_ERROR_CONNECTION, REFUSAL);

    close_all(silent, COUNT(silent));
    ad_session *third;
    assert_eventually((third = ad_connect(scene.daemon.address)));
    ad_disconnect(third);
}

static void the_oldest_stranger_makes_way(void **state)
{
    (void)state;
    static struct raw silent[MOST_STRANGERS + 20];
    struct raw user;
    if (!allow_descriptors(COUNT(silent)))
        skip();
    for (size_t i = 0; i < COUNT(silent); i++)
        raw_open(&silent[i], tcp);
    raw_start(&user, tcp, ada);
    store(&user, 1, 64);
    expect_dismissal(&silent[0], AD_ERROR_LIMIT, "have not said hello");
    raw_close(&user);
    close_all(silent, COUNT(silent));
}

static void send_batch(struct raw *raw)
{
    struct writer batch = {0};
    for (uint32_t i = 0; i < REQUESTS; i++) {
        write_request(&batch, i, "status");
        write_array(&batch, 0);
    }
    raw_send(raw, batch.data, batch.size);
    writer_free(&batch);
}

/* The daemon finds both clients' messages waiting, and the batch first. */
static void others_are_served_within_a_long_batch(void **state)
{
    (void)state;
    static struct raw crowd[400]; /* which each `status` has to walk past */
    for (size_t i = 0; i < COUNT(crowd); i++)
        raw_open(&crowd[i], tcp);
    struct raw busy;
    raw_start(&busy, guests, NULL);
    const uint64_t id = raw_figure(&busy.message.result, "session");
    send_batch(&busy);
    for (uint32_t i = 0; i < REQUESTS; i++)
        assert_true(raw_receive(&busy) && busy.message.id == i);

    assert_int_equal(kill(scene.daemon.pid, SIGSTOP), 0);
    assert_int_equal(waitpid(scene.daemon.pid, NULL, WUNTRACED), scene.daemon.pid);
    send_batch(&busy);
    raw_request(&scene.admin, "kill", "[%" PRIu64 "]", id);
    assert_int_equal(kill(scene.daemon.pid, SIGCONT), 0);
    int answered = 0;
    while (raw_receive(&busy))
        answered += busy.message.kind == MESSAGE_RESPONSE;
    assert_true(answered < REQUESTS);
    assert_true(raw_receive(&scene.admin));
    raw_close(&busy);
    close_all(crowd, COUNT(crowd));
}

static uint64_t handles_of_newest(void)
{
    const msgpack_object_array sessions =
        read_entry(raw_result(&scene.admin, "status", "[]"), "sessions")->via.array;
    return raw_figure(&sessions.ptr[sessions.size - 1], "handles");
}

static void a_long_batch_ends_though_no_answer_is_read(void **state)
{
    (void)state;
    struct raw deaf;
    raw_start(&deaf, guests, NULL);
    send_batch(&deaf);
    raw_notify(&deaf, "zeros", "[[1], [4]]");
    assert_eventually(handles_of_newest() == 1);
    raw_close(&deaf);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    unsetenv("ARRAYD_TOKEN");
    const struct CMUnitTest tests[] = {
        TEST(a_full_user_can_still_look_and_kill),
        TEST(control_sessions_have_only_a_reserve),
        TEST(silent_local_connections_count),
        TEST(the_oldest_stranger_makes_way),
        TEST(others_are_served_within_a_long_batch),
        TEST(a_long_batch_ends_though_no_answer_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
