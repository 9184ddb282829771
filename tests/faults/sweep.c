#include "tests/faults/sweep.h"

#include <glob.h>
#include <unistd.h>

#define BIT(status) (1U << (status))

enum { REMOTE_BURST = 2 }; /* a remote client waits ever longer between its attempts */

/* A session that the daemon has no means to answer is ended. */
static const unsigned fitting_errors[FAULT_COUNT] = {
    [FAULT_HOST] = BIT(AD_ERROR_MEMORY) | BIT(AD_ERROR_CONNECTION) | BIT(AD_ERROR_FILE),
    [FAULT_TLS] = BIT(AD_ERROR_MEMORY) | BIT(AD_ERROR_CONNECTION) | BIT(AD_ERROR_BACKEND),
    [FAULT_DESCRIPTOR] = BIT(AD_ERROR_MEMORY) | BIT(AD_ERROR_FILE),
    [FAULT_DISK] = BIT(AD_ERROR_FILE),
    [FAULT_COMPILATION] = BIT(AD_ERROR_BACKEND),
    [FAULT_COMMAND] = BIT(AD_ERROR_BACKEND),
    [FAULT_DEVICE_MEMORY] = BIT(AD_ERROR_MEMORY),
    [FAULT_LAUNCH] = BIT(AD_ERROR_BACKEND),
    [FAULT_LATE] = BIT(AD_ERROR_BACKEND),
};

/* Whether only the administrator and the bystander are left, with the bystander's one array. */
static bool is_tidy(void)
{
    const msgpack_object *status = raw_result(&rig.scene.admin, "status", "[]");
    const msgpack_object_array devices = read_entry(status, "devices")->via.array;
    uint64_t buffers = 0, spilled = 0;
    for (size_t i = 0; i < devices.size; i++) {
        assert_null(read_entry(&devices.ptr[i], "error"));
        buffers += raw_figure(&devices.ptr[i], "buffers_in_use");
        spilled += raw_figure(&devices.ptr[i], "bytes_spilled");
    }
    return buffers == 1 && spilled == 0 && read_entry(status, "sessions")->via.array.size == 2;
}

static void check_files(void)
{
    static const char *const leftovers[] = {"state/published/*/*.damaged",
                                            "state/published/*/*.draft", "state/tokens.new"};
    for (size_t i = 0; i < COUNT(leftovers); i++) {
        glob_t found;
        if (glob(daemon_file(&rig.scene.daemon, leftovers[i]).text, 0, NULL, &found) == 0)
            fail_msg("%s is left", found.gl_pathv[0]);
        globfree(&found);
    }
}

bool sweep_once(const struct step *step, enum fault fault, long first, long count)
{
    struct error error;
    if (getenv("ARRAYD_TEST_VERBOSE"))
        print_message("%s, from call %ld\n", step->name, first);
    rig_arm(fault, first, count);
    const ad_status status = step_run(step, &error);
    const bool has_struck = rig_disarm(fault);
    if (status != AD_OK && getenv("ARRAYD_TEST_VERBOSE"))
        print_message("    %s: %s\n", ad_status_name(status), error.text);
    if (status != AD_OK && !(has_struck && (fitting_errors[fault] & BIT(status))))
        fail_msg("%s, from call %ld: %s: %s", step->name, first, ad_status_name(status),
                 error.text);

    /* A remote session whose goodbye has not arrived waits for its client. */
    if (step->traits & REMOTE)
        raw_result(&rig.scene.admin, "kill", "['token:ada']");
    if (step->check)
        step->check();
    /* A draft that could not be removed is left for the next writer. */
    if ((step->traits & STORES) && (count == 1 || !has_struck))
        check_files();
    scene_check(&rig.scene);
    ad_memory memory; /* this sends its releases */
    assert_ok(ad_memory_info(rig.scene.bystander, NULL, &memory));
    for (int pauses = 0; !is_tidy(); pauses++) {
        if (pauses == 100000)
            fail_msg("%s, from call %ld: something is left", step->name, first);
        usleep(200);
    }
    return has_struck;
}

long sweep(const struct step *step, enum fault fault, long count)
{
    long runs = 0;
    while (sweep_once(step, fault, runs, count))
        runs++;
    return runs;
}

void sweep_steps(enum fault fault, unsigned traits, long count)
{
    long total = 0;
    for (const struct step *step = steps; step->name; step++) {
        if (traits && !(step->traits & traits))
            continue;
        const long runs =
            sweep(step, fault, count > 1 && (step->traits & REMOTE) ? REMOTE_BURST : count);
        if (runs == 0)
            fail_msg("%s met no fault", step->name);
        total += runs;
    }
    print_message("%ld runs met a fault\n", total);
}

void sweep_keep_old_version(void)
{
    assert_false(sweep_once(step_named("persist"), FAULT_DISK, ALL_CALLS, 1));
}
