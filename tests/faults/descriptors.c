/* The daemon really runs out of descriptors. */
#include "tests/faults/scenario.h"

#include <sys/resource.h>
#include <time.h>

enum { SPARE = 4, CROWD = 12, PAUSE_MS = 100, LISTENERS = 3 };

static long milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Each listener tries once in a pause, however long this takes. */
static void check_it_does_not_spin(void)
{
    const long start_ms = milliseconds_now();
    rig_arm(FAULT_DESCRIPTOR, ALL_CALLS, 1);
    sleep_ms(3 * PAUSE_MS);
    const long calls = rig.board->plans[FAULT_DESCRIPTOR].calls;
    rig_disarm(FAULT_DESCRIPTOR);
    const long pauses = (milliseconds_now() - start_ms) / PAUSE_MS + 2;
    assert_in_range(calls, 0, LISTENERS * pauses);
}

static void it_serves_those_it_has_and_then_the_rest(void **state)
{
    (void)state;
    rig_start(CARD, FLAGS(SCENARIO_FLAGS));
    const rlim_t most = (rlim_t)rig.descriptors + SPARE;
    assert_int_equal(
        prlimit(rig.scene.daemon.pid, RLIMIT_NOFILE, &(struct rlimit){most, most}, NULL), 0);
    struct raw crowd[CROWD], scraper, stranger;
    for (int i = 0; i < CROWD; i++) {
        raw_open(&crowd[i], rig.scene.daemon.address);
        raw_request(&crowd[i], "hello", "[{'version': 1}]");
    }
    assert_eventually(strstr(daemon_log(&rig.scene.daemon), "Too many open files"));
    char tls_port[64];
    snprintf(tls_port, sizeof tls_port, "tcp%s", strchr(rig.tls_address, ':'));
    raw_open(&stranger, tls_port);
    raw_open(&scraper, rig.metrics_address);
    check_it_does_not_spin();

    /* A session does without a window or a slate, but not without a file. */
    ad_scope_begin();
    assert_ok(step_named("transfer")->run(rig.scene.bystander));
    assert_ok(step_named("poll often")->run(rig.scene.bystander));
    assert_fails(step_named("withdraw")->run(rig.scene.bystander), AD_ERROR_FILE,
                 "Too many open files");
    ad_scope_end();
    scene_check(&rig.scene);

    raw_close(&stranger);
    raw_close(&scraper);
    for (int i = 0; i < CROWD; i++) {
        assert_true(raw_receive(&crowd[i]));
        assert_int_equal(crowd[i].error.status, AD_OK);
        raw_close(&crowd[i]);
    }
    static const char *const names[] = {"withdraw", "resume", "transfer", "scrape"};
    for (size_t i = 0; i < COUNT(names); i++) {
        struct error error;
        if (step_run(step_named(names[i]), &error) != AD_OK)
            fail_msg("%s: %s", names[i], error.text);
    }
    rig_stop();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_serves_those_it_has_and_then_the_rest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
