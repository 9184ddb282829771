/* The OpenCL backend, with a compiler, a kernel cache and a driver that fail. */
#include "tests/faults/computations.h"
#include "tests/faults/driver.h"

#define DEVICE "opencl:0"

static int set_up(void **state)
{
    (void)state;
    driver_start(DEVICE);
    return 0;
}

/* The step is new, so this goes through the making of its kernels, and through the host. */
static void each_host_allocation_fails(void **state)
{
    (void)state;
    print_message("%ld runs met a fault\n", sweep(step_named("transform"), FAULT_HOST, 1));
    assert_true(figure_now(&rig.scene.admin, DEVICE, "host_detours") > 0);
}

static void a_failed_command_is_no_loss(void **state)
{
    (void)state;
    assert_true(sweep(step_named("sort"), FAULT_COMMAND, 1) >= 2);
}

/* The sum's arguments are so many that they go in a buffer, by a write that waits for the sort. */
static void a_late_failure_is_not_taken_for_that_of_the_next_launch(void **state)
{
    (void)state;
    ad_array *parts[48];
    ad_scope_begin();
    for (size_t i = 0; i < COUNT(parts); i++)
        parts[i] = ramp(rig.scene.bystander, SMALL);
    assert_ok(ad_eval(COUNT(parts), parts));
    ad_array *sum = parts[0];
    for (size_t i = 1; i < COUNT(parts); i++)
        sum = ad_add(sum, parts[i]);

    rig_arm(FAULT_LATE, 0, 1);
    ad_array *sorted = ad_sort(parts[0], 0, false);
    ad_eval(1, &sum); /* it fails too if they share a turn */
    assert_fails(ad_eval(1, &sorted), AD_ERROR_BACKEND, "OpenCL error -5");
    assert_true(rig_disarm(FAULT_LATE));
    ad_scope_end();
    scene_check(&rig.scene);
}

static void a_driver_that_keeps_failing_is_a_loss(void **state)
{
    (void)state;
    int64_t total;
    ad_scope_begin();
    rig_arm(FAULT_COMMAND, 0, ALL_CALLS);
    assert_fails(ad_item_i64(ad_sum(rig.scene.counters, AD_ALL_AXES, 0), &total), AD_ERROR_BACKEND,
                 DEVICE " is lost");
    ad_scope_end();
    rig_leave();
    assert_int_equal(rig_await_exit(), EXIT_DEVICE_LOST);
    remove_folder(rig.scene.daemon.folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_compilation_fails_once),
        cmocka_unit_test(each_host_allocation_fails),
        cmocka_unit_test(a_failed_command_is_no_loss),
        cmocka_unit_test(a_late_failure_is_not_taken_for_that_of_the_next_launch),
        cmocka_unit_test(a_corrupt_cache_is_rebuilt_even_without_a_disk),
        cmocka_unit_test(a_driver_that_keeps_failing_is_a_loss),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
