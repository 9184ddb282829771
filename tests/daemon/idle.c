/* What idle sessions cost the daemon. */
#include "tests/daemon/fixture.h"

#include <inttypes.h>
#include <time.h>

enum { SESSIONS = 1000, MOST_BYTES_EACH = 256 << 10 };
enum { SETTLING_MS = 1500 }; /* so that the figure it prints is the last one */

static struct raw sessions[SESSIONS];

static void do_nothing(struct raw *raw)
{
    (void)raw;
}

static void compute_a_little(struct raw *raw)
{
    store(raw, 1, 4096);
    raw_notify(raw, "multiply", "[[2], 1, [3]]");
    assert_int_equal(read_element(raw, 2, 5), 15);
    raw_notify(raw, "release", "[[], [1, 2]]");
}

/* It grows the input, the output, the table of handles and the decoder's space. */
static void grow_every_buffer(struct raw *raw)
{
    enum { BYTES = 400000, PAGE = 16, PAGES = 128, HANDLES = 15000 };
    raw_result(raw, "reserve", "[[1], [%d], 'int8', '%s']", BYTES, test_device());
    raw_result(raw, "write", "[1, 0, #%d]", BYTES);
    raw_result(raw, "read", "[1, 0, %d]", BYTES);
    for (int page = 1; page < PAGES; page++)
        raw_notify(raw, "flip", "[[%d], 1]", page * PAGE);

    struct writer writer = {0};
    write_notification(&writer, "release");
    write_array(&writer, 2);
    write_array(&writer, 0);
    write_array(&writer, HANDLES);
    for (int handle = 1; handle <= HANDLES; handle++)
        write_uint(&writer, (uint64_t)handle);
    raw_send(raw, writer.data, writer.size);
    writer_free(&writer);
}

/* The sanitizers' allocators keep what is freed. */
static bool has_shrunk(struct scene *scene, uint64_t before, int count)
{
    return IS_SANITIZED ||
           resident_bytes(&scene->daemon) <= before + (uint64_t)count * MOST_BYTES_EACH;
}

static void measure(void (*work)(struct raw *raw))
{
    struct scene scene;
    if (!allow_descriptors(SESSIONS))
        skip();
    scene_start(&scene, NULL);
    raw_result(&scene.admin, "gc", "[]");
    const uint64_t device_bytes = figure_after(&scene.admin, "bytes_in_use");
    const uint64_t before = resident_bytes(&scene.daemon);
    for (int i = 0; i < SESSIONS; i++) {
        raw_start(&sessions[i], scene.daemon.address, NULL);
        work(&sessions[i]);
    }
    assert_eventually(figure_now(&scene.admin, test_device(), "bytes_in_use") == device_bytes);
    raw_result(&scene.admin, "gc", "[]");
    assert_int_equal(figure_after(&scene.admin, "bytes_allocated"), device_bytes);
    sleep_ms(SETTLING_MS);
    assert_eventually(has_shrunk(&scene, before, SESSIONS));
    assert_int_equal(session_count(&scene.admin), SESSIONS + 2);
    print_message("%" PRId64 " KiB for each session\n",
                  (int64_t)(resident_bytes(&scene.daemon) - before) / SESSIONS / 1024);
    for (int i = 0; i < SESSIONS; i++)
        raw_close(&sessions[i]);
    scene_stop(&scene);
}

static void sessions_that_did_nothing(void **state)
{
    (void)state;
    measure(do_nothing);
}

static void sessions_that_computed_a_little(void **state)
{
    (void)state;
    measure(compute_a_little);
}

static void sessions_that_grew_every_buffer(void **state)
{
    (void)state;
    measure(grow_every_buffer);
}

/* They end with full buffers, which lie below a later session's in the heap. */
static void sessions_that_have_ended(void **state)
{
    (void)state;
    enum { COUNT = 100, BYTES = 1 << 18, READS = 6 };
    struct scene scene;
    scene_start(&scene, NULL);
    compute_a_little(&scene.admin);
    const uint64_t before = resident_bytes(&scene.daemon);
    for (int round = 0; round < 2; round++) { /* after the first, malloc maps less by itself */
        for (int i = 0; i <= COUNT; i++) {
            raw_start(&sessions[i], scene.daemon.address, NULL);
            raw_notify(&sessions[i], "zeros", "[[1], [%d], 'int8', '%s']", BYTES, test_device());
            raw_result(&sessions[i], "eval", "[[1]]");
            for (int k = 0; k < READS; k++)
                raw_request(&sessions[i], "read", "[1, 0, %d]", BYTES);
            raw_notify(&sessions[i], "release", "[[], [1]]");
        }
        for (int i = 0; i < COUNT; i++)
            raw_close(&sessions[i]);
        assert_eventually(session_count(&scene.admin) <= 3);
        assert_eventually(has_shrunk(&scene, before, COUNT));
        raw_close(&sessions[COUNT]);
    }
    scene_stop(&scene);
}

/* Whether it uses less than a hundredth of a core. A GPU's driver has timers of its own. */
static bool stands_still(const struct daemon *daemon)
{
    clockid_t clock;
    struct timespec before, after;
    assert_int_equal(clock_getcpuclockid(daemon->pid, &clock), 0);
    clock_gettime(clock, &before);
    sleep_ms(100);
    clock_gettime(clock, &after);
    return (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec < 1000000;
}

static void no_thread_spins_for_ever(void **state)
{
    (void)state;
    struct scene scene;
    scene_start(&scene, FLAGS("--cpu-threads", "4"));
    compute_a_little(&scene.admin);
    assert_eventually(stands_still(&scene.daemon));
    scene_stop(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_thread_spins_for_ever),
        cmocka_unit_test(sessions_that_did_nothing),
        cmocka_unit_test(sessions_that_computed_a_little),
        cmocka_unit_test(sessions_that_grew_every_buffer),
        cmocka_unit_test(sessions_that_have_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
