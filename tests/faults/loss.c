/* A device that does no more work. */
#include "tests/faults/scenario.h"

enum { SIZE = 100, TOTAL = SIZE * (SIZE - 1) / 2 };

static ad_array *stored_ramp(ad_session *session, const char *device)
{
    ad_array *x = ad_arange(session, 0, SIZE, 1, AD_INT64, device);
    assert_ok(ad_eval(1, &x));
    return x;
}

static ad_status check_ramp(ad_array *x)
{
    int64_t total = 0;
    const ad_status status = ad_item_i64(ad_sum(x, AD_ALL_AXES, 0), &total);
    assert_true(status != AD_OK || total == TOTAL);
    return status;
}

static void lose_card_of(ad_array *x)
{
    rig_arm(FAULT_LOSS, 0, 1);
    assert_fails(check_ramp(x), AD_ERROR_BACKEND, "is lost, and its arrays with it (it fell off");
    assert_true(rig_disarm(FAULT_LOSS));
}

static void expect_exit(void)
{
    const int status = rig_await_exit();
    if (status != EXIT_DEVICE_LOST)
        fail_msg("exit status %d: %s", status, daemon_log(&rig.scene.daemon));
    assert_contains(daemon_log(&rig.scene.daemon), "only a restart brings " CARD " back");
    assert_int_equal(rig.board->device_blocks, 0);
}

static void check_reports(void)
{
    static char output[1 << 14];
    static const char *const commands[] = {"status", "info", "top"};
    for (size_t i = 0; i < COUNT(commands); i++) {
        assert_int_equal(run_arrayctl(&rig.scene.daemon, output, sizeof output, commands[i], NULL),
                         0);
        assert_contains(output, "\n" LOSS);
        assert_null(strstr(output, OTHER_CARD " is lost"));
    }
    assert_contains(rig_scrape(), "arrayd_device_lost{device=\"" CARD "\"} 1\n");
    assert_contains(rig_scrape(), "arrayd_device_lost{device=\"" OTHER_CARD "\"} 0\n");
    const char *logged = strstr(daemon_log(&rig.scene.daemon), LOSS);
    assert_true(logged && !strstr(logged + 1, LOSS));
}

static void others_go_on_and_a_restart_follows_their_end(void **state)
{
    (void)state;
    rig_start(OTHER_CARD, NULL);
    ad_scope_begin();
    ad_session *session = daemon_connect(&rig.scene.daemon);
    ad_array *x = stored_ramp(session, CARD), *idle = stored_ramp(session, CARD);
    ad_array *safe = stored_ramp(session, "cpu");
    assert_ok(ad_publish("kept", x, AD_PERSIST));
    assert_ok(ad_publish("rescued", x, AD_PERSIST));
    assert_ok(ad_publish("brief", idle, 0));
    struct raw busy;
    raw_start(&busy, rig.scene.daemon.address, NULL);
    start_runaway(&busy, CARD);
    lose_card_of(x);

    assert_true(raw_receive(&busy));
    assert_raw_error(&busy, AD_ERROR_BACKEND, LOSS);
    raw_close(&busy);
    assert_fails(ad_eval(1, &idle), AD_ERROR_BACKEND, LOSS);
    assert_fails(check_ramp(ad_to_device(idle, "cpu")), AD_ERROR_BACKEND, LOSS);
    assert_fails(check_ramp(ad_to_device(safe, CARD)), AD_ERROR_BACKEND, LOSS);
    assert_fails(check_ramp(ad_ones(session, AD_SHAPE(4), AD_INT8, CARD)), AD_ERROR_BACKEND, LOSS);
    assert_fails(ad_publish("kept", idle, AD_PERSIST), AD_ERROR_BACKEND, LOSS);
    assert_fails(check_ramp(ad_attach(session, "brief", "cpu")), AD_ERROR_BACKEND, LOSS);
    assert_ok(check_ramp(ad_attach(session, "kept", "cpu")));
    char output[512];
    const struct daemon_path rescued = daemon_file(&rig.scene.daemon, "rescued.npy");
    assert_int_equal(run_arrayctl(&rig.scene.daemon, output, sizeof output, "get", "rescued",
                                  rescued.text, NULL),
                     0);
    assert_ok(check_ramp(ad_load(rig.scene.bystander, rescued.text)));
    assert_ok(ad_unpublish(session, "rescued"));
    assert_ok(check_ramp(safe));
    ad_memory memory;
    assert_ok(ad_memory_info(session, CARD, &memory));
    check_reports();

    ad_session *newcomer = ad_connect(rig.scene.daemon.address);
    assert_string_equal(ad_default_device(newcomer), OTHER_CARD);
    assert_ok(check_ramp(stored_ramp(newcomer, NULL)));
    ad_scope_end();
    ad_disconnect(newcomer);
    ad_disconnect(session);
    sleep_ms(250); /* the daemon looks more often than that whether it may stop */
    scene_check(&rig.scene);
    rig_leave();
    expect_exit();

    rig_launch(CARD, NULL);
    ad_scope_begin();
    assert_ok(check_ramp(ad_attach(rig.scene.bystander, "kept", CARD)));
    ad_scope_end();
    assert_ok(ad_unpublish(rig.scene.bystander, "kept"));
    rig_stop();
}

static void the_grace_period_ends_the_sessions(void **state)
{
    (void)state;
    rig_start(CARD, FLAGS("--lost-device-grace", "200ms"));
    ad_scope_begin();
    ad_array *safe = stored_ramp(rig.scene.bystander, "cpu");
    lose_card_of(stored_ramp(rig.scene.bystander, CARD));
    expect_exit();
    assert_fails(check_ramp(safe), AD_ERROR_CONNECTION, "only a restart brings " CARD " back");
    ad_scope_end();
    rig_leave();
    remove_folder(rig.scene.daemon.folder);
}

/* Each run loses another card, and a daemon that has none left is replaced. */
static void next_card(int *card)
{
    if (++*card == MOST_CARDS) {
        rig_leave();
        assert_int_equal(rig_await_exit(), EXIT_DEVICE_LOST);
        assert_int_equal(rig.board->device_blocks, 0);
        rig_launch("cpu", FLAGS(SCENARIO_FLAGS));
        *card = 0;
    }
    rig.board->doomed_card = *card;
    char name[32];
    snprintf(name, sizeof name, "cuda:%d", *card);
    setenv("ARRAYD_TEST_DEVICE", name, 1);
}

static void it_may_come_at_any_call(void **state)
{
    (void)state;
    static const char *const names[] = {"spill", "persist", "factorise", "move"};
    rig_start("cpu", NULL);
    rig_leave();
    daemon_terminate(&rig.scene.daemon);
    rig.board->more_cards = MOST_CARDS - 2;
    rig_launch("cpu", FLAGS(SCENARIO_FLAGS));
    int card = -1;
    for (size_t i = 0; i < COUNT(names); i++) {
        long first = 0;
        for (bool has_struck = true; has_struck; first++) {
            struct error error;
            next_card(&card);
            rig_arm(FAULT_LOSS, first, 1);
            const ad_status status = step_run(step_named(names[i]), &error);
            has_struck = rig_disarm(FAULT_LOSS);
            if (status != AD_OK) {
                assert_true(has_struck);
                assert_contains(error.text, " is lost, and its arrays with it");
            }
            assert_int_equal(step_run(step_named("fuse"), &error),
                             has_struck ? AD_ERROR_BACKEND : AD_OK);
            scene_check(&rig.scene);
        }
        assert_true(first > 3);
    }
    rig_leave();
    daemon_terminate(&rig.scene.daemon);
    remove_folder(rig.scene.daemon.folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(others_go_on_and_a_restart_follows_their_end),
        cmocka_unit_test(the_grace_period_ends_the_sessions),
        cmocka_unit_test(it_may_come_at_any_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
