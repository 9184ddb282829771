/* Every kind of fault at every point of the scenario, in one daemon. */
#include "tests/faults/sweep.h"

enum { BURST = 8 }; /* enough to meet the code that deals with the first fault */

static int set_up(void **state)
{
    (void)state;
    rig_start(CARD, FLAGS(SCENARIO_FLAGS));
    sweep_keep_old_version();
    return 0;
}

static void nothing_is_left_at_the_end(void **state)
{
    (void)state;
    assert_contains(rig_scrape(), "arrayd_user_host_bytes{user=\"token:ada\"} 0\n");
    rig_stop();
}

static void a_host_allocation_fails(void **state)
{
    (void)state;
    sweep_steps(FAULT_HOST, 0, 1);
}

static void several_host_allocations_fail(void **state)
{
    (void)state;
    sweep_steps(FAULT_HOST, 0, BURST);
}

static void an_allocation_of_openssl_fails(void **state)
{
    (void)state;
    static const char *const names[] = {"greet remotely", "withdraw", "administer"};
    for (size_t i = 0; i < COUNT(names); i++)
        assert_true(sweep(step_named(names[i]), FAULT_TLS, 1) > 0);
}

static void a_device_allocation_fails(void **state)
{
    (void)state;
    sweep_steps(FAULT_DEVICE_MEMORY, COMPUTES, 1);
    sweep_steps(FAULT_DEVICE_MEMORY, COMPUTES, ALL_CALLS);
}

static void a_launch_fails(void **state)
{
    (void)state;
    sweep_steps(FAULT_LAUNCH, COMPUTES, 1);
    sweep_steps(FAULT_LATE, COMPUTES, 1);
}

static void a_failed_launch_does_not_hide_a_late_failure_before_it(void **state)
{
    (void)state;
    bool has_struck = true;
    for (long first = 0; has_struck; first++) {
        struct error error;
        rig_arm(FAULT_LATE, first, 1);
        rig_arm(FAULT_LAUNCH, first + 1, 1);
        step_run(step_named("overlap"), &error);
        has_struck = rig_disarm(FAULT_LATE);
        rig_disarm(FAULT_LAUNCH);
        scene_check(&rig.scene);
    }
}

static void the_disk_fails(void **state)
{
    (void)state;
    sweep_steps(FAULT_DISK, STORES, 1);
    sweep_steps(FAULT_DISK, STORES, ALL_CALLS);
}

static void a_descriptor_is_refused(void **state)
{
    (void)state;
    sweep_steps(FAULT_DESCRIPTOR, STORES | SHARES, 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_allocation_fails),
        cmocka_unit_test(several_host_allocations_fail),
        cmocka_unit_test(an_allocation_of_openssl_fails),
        cmocka_unit_test(a_device_allocation_fails),
        cmocka_unit_test(a_launch_fails),
        cmocka_unit_test(a_failed_launch_does_not_hide_a_late_failure_before_it),
        cmocka_unit_test(the_disk_fails),
        cmocka_unit_test(a_descriptor_is_refused),
        cmocka_unit_test(nothing_is_left_at_the_end),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, set_up, NULL);
}
