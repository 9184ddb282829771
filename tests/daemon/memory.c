/* The pool's thresholds and limit, seen from outside. */
#include "tests/daemon/fixture.h"

#define BUFFER (16 * MIB)

enum { BUFFERS = 8 };

static struct daemon server;
static struct raw client;

/* Only the thresholds that a test names can trip. */
#define START(...) start(FLAGS("--gc-idle", "1h", "--gc-high", "100%", __VA_ARGS__))

static void start(const char *const *flags)
{
    daemon_start(&server, flags);
    raw_start(&client, server.address, NULL);
}

static void stop(void)
{
    raw_close(&client);
    daemon_stop(&server);
}

/* Returns the daemon's resident bytes with all the buffers in use. */
static uint64_t fill(void)
{
    for (int handle = 1; handle <= BUFFERS; handle++)
        store(&client, handle, BUFFER);
    assert_int_equal(figure_after(&client, "bytes_in_use"), BUFFERS * BUFFER);
    assert_int_equal(figure_after(&client, "bytes_allocated"), BUFFERS * BUFFER);
    return resident_bytes(&server);
}

static void release_range(int first, int last)
{
    for (int handle = first; handle <= last; handle++)
        release(&client, handle);
}

static void assert_buffers(uint64_t in_use, uint64_t cached)
{
    assert_int_equal(figure_after(&client, "bytes_in_use"), in_use * BUFFER);
    assert_int_equal(figure_after(&client, "bytes_allocated"), (in_use + cached) * BUFFER);
    assert_int_equal(figure_after(&client, "buffers_allocated"), in_use + cached);
}

/* Only the CPU's memory shows in the process. Half a buffer allows for the heap's own changes. */
static void assert_system_got_back(uint64_t resident_before, uint64_t buffers)
{
    if (strcmp(test_device(), "cpu") == 0)
        assert_eventually(resident_bytes(&server) + buffers * BUFFER <=
                          resident_before + BUFFER / 2);
}

static void the_high_mark_collects_down_to_the_low_one(void **state)
{
    (void)state;
    START("--gc-high", "64M", "--gc-low", "32M");
    const uint64_t resident = fill();
    release_range(1, 4);
    assert_buffers(4, 4);
    release(&client, 5);
    assert_buffers(3, 2);
    assert_system_got_back(resident, 3);
    release(&client, 6);
    assert_buffers(2, 3);
    assert_int_equal(read_element(&client, 7, 123456), 123456);
    stop();
}

static void marks_can_be_shares_and_the_low_one_is_clamped(void **state)
{
    (void)state;
    START("--memory-limit", "400M", "--gc-high", "10%");
    assert_int_equal(figure_after(&client, "bytes_limit"), 400 * MIB);
    fill();
    release_range(1, 2);
    assert_buffers(6, 2);
    release(&client, 3);
    assert_buffers(5, 2);
    stop();
}

static void the_buffer_count_collects_down_to_half(void **state)
{
    (void)state;
    START("--gc-buffers", "4");
    const uint64_t resident = fill();
    release_range(1, 4);
    assert_buffers(4, 4);
    release(&client, 5);
    assert_buffers(3, 2);
    assert_system_got_back(resident, 3);
    stop();
}

static void idle_time_collects(void **state)
{
    (void)state;
    START("--gc-idle", "100ms");
    const uint64_t resident = fill();
    release_range(1, 7);
    /* `status` does not wake the device, so its own timer has to. */
    assert_eventually(figure_now(&client, test_device(), "bytes_allocated") == BUFFER);
    assert_system_got_back(resident, 7);
    assert_int_equal(read_element(&client, 8, 99), 99);
    stop();
}

static void gc_gives_back_the_whole_cache(void **state)
{
    (void)state;
    START("--gc-low", "100%");
    const uint64_t resident = fill();
    release_range(1, 6);
    assert_buffers(2, 6);
    assert_int_equal(figure_after(&client, "bytes_peak"), BUFFERS * BUFFER);
    uint64_t given = 0;
    assert_true(read_uint(raw_result(&client, "gc", "[]"), &given));
    assert_int_equal(given, 6 * BUFFER);
    assert_buffers(2, 0);
    assert_system_got_back(resident, 6);

    release(&client, 7);
    assert_buffers(1, 1);
    assert_int_equal(figure_after(&client, "bytes_peak"), 2 * BUFFER);
    char output[1024];
    assert_int_equal(run_arrayctl(&server, output, sizeof output, "gc", NULL), 0);
    assert_buffers(1, 0);
    stop();
}

static void cached_buffers_are_reused_and_show_no_old_bytes(void **state)
{
    (void)state;
    START("--gc-low", "100%");
    store(&client, 1, BUFFER);
    release(&client, 1);
    assert_buffers(0, 1);

    struct raw other;
    raw_start(&other, server.address, NULL);
    raw_notify(&other, "empty", "[[1], [%d], 'int32', '%s']", (int)(BUFFER / 4) - 10,
               test_device());
    raw_notify(&other, "setitem", "[[1], 1, [5], [-1]]");
    raw_result(&other, "eval", "[[1]]");
    assert_buffers(1, 0);
    assert_int_equal(read_element(&other, 1, 5), -1);
    assert_int_equal(read_element(&other, 1, 123456), 0);
    raw_close(&other);
    stop();
}

static void the_cache_goes_before_memory_runs_out(void **state)
{
    (void)state;
    START("--memory-limit", "128M", "--spill-limit", "0");
    fill();
    release_range(1, BUFFERS);
    assert_buffers(0, BUFFERS);
    store(&client, 1, BUFFERS * BUFFER);
    assert_int_equal(figure_after(&client, "bytes_allocated"), BUFFERS * BUFFER);
    assert_int_equal(read_element(&client, 1, 30000000), 30000000);
    stop();
}

static void out_of_memory_leaves_the_value_pending(void **state)
{
    (void)state;
    struct scene scene;
    scene_start(&scene, FLAGS("--memory-limit", "40M", "--spill-limit", "0"));
    raw_start(&client, scene.daemon.address, NULL);
    store(&client, 1, BUFFER);
    store(&client, 2, BUFFER);
    raw_notify(&client, "add", "[[3], 1, [10]]");
    for (int attempt = 0; attempt < 2; attempt++) {
        raw_call(&client, "eval", "[[3]]");
        assert_raw_error(&client, AD_ERROR_MEMORY, "out of memory");
        assert_contains(client.error.text, test_device());
        assert_contains(client.error.text, "16.0 MiB");
        scene_check(&scene);
    }
    raw_call(&client, "reserve", "[[4], [%d], 'int8', '%s']", (int)BUFFER, test_device());
    assert_raw_error(&client, AD_ERROR_MEMORY, "out of memory");
    assert_int_equal(read_element(&client, 2, 7), 7);

    release(&client, 2);
    raw_result(&client, "eval", "[[3]]");
    assert_int_equal(read_element(&client, 3, 4000000), 4000010);
    raw_close(&client);
    scene_stop(&scene);
}

static void the_library_can_retry_after_a_release(void **state)
{
    (void)state;
    struct scene scene;
    scene_start(&scene, FLAGS("--memory-limit", "40M", "--spill-limit", "0"));
    ad_session *session = daemon_connect(&scene.daemon);
    ad_scope_begin();
    ad_array *huge = ad_arange(session, 0, (int64_t)1 << 40, 1, AD_INT64, NULL);
    assert_fails(ad_eval(1, &huge), AD_ERROR_MEMORY, "8.0 TiB");

    ad_array *first = ad_arange(session, 0, 3 << 20, 1, AD_INT64, NULL);
    ad_array *second = ad_arange(session, 1, 3 << 20, 1, AD_INT64, NULL);
    assert_ok(ad_eval(1, &first));
    assert_fails(ad_eval(1, &second), AD_ERROR_MEMORY, "out of memory");
    scene_check(&scene);
    ad_release(first);
    assert_ok(ad_eval(1, &second));
    int64_t largest = 0;
    assert_ok(ad_item_i64(ad_max(second, AD_ALL_AXES, 0), &largest));
    assert_int_equal(largest, (3 << 20) - 1);
    ad_scope_end();
    ad_disconnect(session);
    scene_stop(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_high_mark_collects_down_to_the_low_one),
        cmocka_unit_test(marks_can_be_shares_and_the_low_one_is_clamped),
        cmocka_unit_test(the_buffer_count_collects_down_to_half),
        cmocka_unit_test(idle_time_collects),
        cmocka_unit_test(gc_gives_back_the_whole_cache),
        cmocka_unit_test(cached_buffers_are_reused_and_show_no_old_bytes),
        cmocka_unit_test(the_cache_goes_before_memory_runs_out),
        cmocka_unit_test(out_of_memory_leaves_the_value_pending),
        cmocka_unit_test(the_library_can_retry_after_a_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
