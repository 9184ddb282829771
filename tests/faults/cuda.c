/* The CUDA backend on a card, with a compiler, a kernel cache and a driver that fail. */
#include "tests/faults/computations.h"
#include "tests/faults/driver.h"

static int set_up(void **state)
{
    (void)state;
    driver_start(CARD);
    sweep_keep_old_version();
    return 0;
}

static void each_host_allocation_fails(void **state)
{
    (void)state;
    sweep_steps(FAULT_HOST, COMPUTES, 1);
}

static void each_device_allocation_fails(void **state)
{
    (void)state;
    sweep_steps(FAULT_DEVICE_MEMORY, COMPUTES, 1);
    sweep_steps(FAULT_DEVICE_MEMORY, COMPUTES, ALL_CALLS);
}

static void a_failed_command_is_no_loss(void **state)
{
    (void)state;
    sweep_steps(FAULT_COMMAND, COMPUTES, 1);
}

/* From then on the driver itself refuses all work of the process. */
static void a_kernel_that_traps_is_a_loss(void **state)
{
    (void)state;
    ad_scope_begin();
    ad_array *x = ramp(rig.scene.bystander, SMALL), *safe = ad_to_device(x, "cpu");
    assert_ok(ad_publish("kept", x, AD_PERSIST));
    assert_ok(expect_ramp(safe, 0, 1));
    struct raw busy;
    raw_start(&busy, rig.scene.daemon.address, NULL);
    start_runaway(&busy, CARD);

    rig_arm(FAULT_TRAP, 0, 1);
    assert_fails(expect_ramp(ad_floor(x), 0, 1), AD_ERROR_BACKEND, LOSS);
    assert_true(rig_disarm(FAULT_TRAP));
    assert_true(raw_receive(&busy));
    assert_raw_error(&busy, AD_ERROR_BACKEND, LOSS);
    raw_close(&busy);
    assert_fails(expect_ramp(x, 0, 1), AD_ERROR_BACKEND, LOSS);
    assert_ok(expect_ramp(ad_negative(safe), 0, -1));
    assert_contains(rig_scrape(), "arrayd_device_lost{device=\"" CARD "\"} 1\n");
    ad_scope_end();
    rig_leave();
    assert_int_equal(rig_await_exit(), EXIT_DEVICE_LOST);

    driver_relaunch();
    ad_scope_begin();
    assert_ok(expect_ramp(ad_attach(rig.scene.bystander, "kept", CARD), 0, 1));
    ad_scope_end();
    assert_ok(ad_unpublish(rig.scene.bystander, "kept"));
    rig_stop();
}

int main(int argc, char **argv)
{
    if (strcmp(test_device(), CARD) != 0) {
        puts("skipped: this needs a card, and ARRAYD_TEST_DEVICE=" CARD);
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_compilation_fails_once),
        cmocka_unit_test(a_failed_command_is_no_loss),
        cmocka_unit_test(each_device_allocation_fails),
        cmocka_unit_test(each_host_allocation_fails),
        cmocka_unit_test(a_corrupt_cache_is_rebuilt_even_without_a_disk),
        cmocka_unit_test(a_kernel_that_traps_is_a_loss),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, set_up, NULL);
}
