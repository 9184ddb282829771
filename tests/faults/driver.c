#include "tests/faults/driver.h"

#include <glob.h>

#define DAEMON_FLAGS FLAGS(SCENARIO_FLAGS, "--kernels", "compiled")

void driver_start(const char *device)
{
    unsetenv("ARRAYD_TEST_CACHE");
    rig.has_real_driver = true;
    rig_start(device, DAEMON_FLAGS);
    rig.board->spares_libc = true;
}

void driver_relaunch(void)
{
    rig_launch(test_device(), DAEMON_FLAGS);
}

/* A kernel is kept once it is built, so each run fails the one after that which failed last. */
void each_compilation_fails_once(void **state)
{
    (void)state;
    const struct step *step = step_named("sort");
    assert_true(sweep_once(step, FAULT_COMPILATION, 0, 1));
    while (sweep_once(step, FAULT_COMPILATION, 1, 1))
        continue;
    assert_contains(daemon_log(&rig.scene.daemon), "cannot compile a kernel");
}

void a_corrupt_cache_is_rebuilt_even_without_a_disk(void **state)
{
    (void)state;
    glob_t found;
    assert_int_equal(glob(daemon_file(&rig.scene.daemon, "cache/*.kernel").text, 0, NULL, &found),
                     0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        write_file(found.gl_pathv[i], "rubbish");
    rig_leave();
    daemon_terminate(&rig.scene.daemon);
    driver_relaunch();
    size_t renewed = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char text[16];
        read_file(found.gl_pathv[i], text, sizeof text);
        renewed += strcmp(text, "rubbish") != 0;
    }
    assert_true(renewed > 0);

    struct error error;
    const uint64_t compilations = figure_now(&rig.scene.admin, test_device(), "compilations");
    rig_arm(FAULT_DISK, 0, ALL_CALLS);
    assert_int_equal(step_run(step_named("sort"), &error), AD_OK);
    assert_true(rig_disarm(FAULT_DISK));
    assert_true(figure_now(&rig.scene.admin, test_device(), "compilations") > compilations);
    globfree(&found);
}
