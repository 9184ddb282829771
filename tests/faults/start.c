/* Faults while the daemon starts and stops. */
#include "tests/faults/scenario.h"

static char output[1 << 16];

static int run_briefly(void)
{
    const struct daemon *daemon = &rig.scene.daemon;
    const struct daemon_path config = daemon_file(daemon, "conf"),
                             state = daemon_file(daemon, "state"),
                             cache = daemon_file(daemon, "cache");
    rig_preload();
    /* clang-format off */
    const int status = run_program(
        FLAGS(build_path("bin/arrayd"),
              "--config", config.text,
              "--listen", daemon->address,
              "--state-dir", state.text,
              "--cache-dir", cache.text),
        output, sizeof output);
    /* clang-format on */
    unsetenv("LD_PRELOAD");
    return status;
}

static void it_serves_or_says_why_not_and_keeps_its_state(void **state)
{
    (void)state;
    struct error error;
    rig_start(CARD, FLAGS(SCENARIO_FLAGS));
    assert_int_equal(step_run(step_named("persist"), &error), AD_OK);
    rig_leave();
    daemon_terminate(&rig.scene.daemon);
    write_file(daemon_file(&rig.scene.daemon, "conf").text,
               "backend = cpu\ncpu-threads = 2\nidle-exit = 1ms\n[user unix:1]\nquota = 1G\n");

    static const enum fault faults[] = {FAULT_HOST, FAULT_DESCRIPTOR, FAULT_DISK};
    for (size_t i = 0; i < COUNT(faults); i++) {
        long first = 0;
        for (bool has_struck = true; has_struck; first++) {
            rig_arm(faults[i], first, 1);
            const int status = run_briefly();
            has_struck = rig_disarm(faults[i]);
            const bool has_explained = strstr(output, "error: ") || strstr(output, "arrayd: ");
            if (strstr(output, "Sanitizer") ||
                (status != 0 && !(has_struck && status <= 2 && has_explained)))
                fail_msg("from call %ld, exit status %d: %s", first, status, output);
        }
        print_message("%ld runs met a fault\n", first - 1);
        assert_true(first > 1);
    }

    rig_launch(CARD, FLAGS(SCENARIO_FLAGS));
    step_named("persist")->check();
    assert_int_equal(step_run(step_named("greet remotely"), &error), AD_OK);
    rig_stop();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_serves_or_says_why_not_and_keeps_its_state)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
