/* `reserve`, `write` and the shared window, used rightly and wrongly. */
#include "tests/daemon/fixture.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static struct scene scene;
static struct raw client;

static int set_up(void **state)
{
    (void)state;
    scene_start(&scene, NULL);
    raw_start(&client, scene.daemon.address, NULL);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    raw_close(&client);
    scene_stop(&scene);
    return 0;
}

static void reserve(int handle, uint64_t elements)
{
    raw_result(&client, "reserve", "[[%d], [%" PRIu64 "], 'int32', '%s']", handle, elements,
               test_device());
}

static uint64_t open_window(void)
{
    uint64_t size = 0;
    assert_true(read_uint(raw_result(&client, "window", "[]"), &size));
    assert_true(client.descriptor >= 0 && size >= MIB);
    return size;
}

static void an_upload_needs_no_waiting(void **state)
{
    (void)state;
    raw_request(&client, "reserve", "[[1], [%d], 'int32', '%s']", (1 << 18) + 1, test_device());
    raw_request(&client, "write", "[1, 0, #1048576]");
    raw_request(&client, "write", "[1, 1048576, <2a000000>]");
    raw_notify(&client, "add", "[[2], 1, [1]]");
    for (int answers = 0; answers < 3; answers++) {
        assert_true(raw_receive(&client));
        assert_raw_error(&client, AD_OK, "");
    }
    assert_int_equal(read_element(&client, 2, 0), 1);
    assert_int_equal(read_element(&client, 2, 1 << 18), 43);
}

static void a_bad_write_is_refused(void **state)
{
    (void)state;
    static const char *const rows[] = {
        "[1, 8, #4]",  "[1, 0, #4]",     "[1, 4, #13]",
        "[1, -4, #4]", "[1, 4, 'text']", "[1, 4, [0, 4]]",
        "[1, 4]",      "[2, 0, #4]",     "[1, 18446744073709551612, #8]",
    };
    store(&client, 2, 16);
    for (size_t i = 0; i < COUNT(rows); i++) {
        reserve(1, 4);
        raw_result(&client, "write", "[1, 0, #4]");
        raw_call(&client, "write", "%s", rows[i]);
        assert_raw_error(&client, AD_ERROR_VALUE, "write");
        scene_check(&scene);
    }
    raw_call(&client, "write", "[77, 0, #4]");
    assert_raw_error(&client, AD_ERROR_HANDLE, "77");
    assert_int_equal(read_element(&client, 2, 3), 3);
}

static void chunks_are_limited(void **state)
{
    (void)state;
    reserve(1, MIB);
    raw_call(&client, "write", "[1, 0, #1048580]");
    assert_raw_error(&client, AD_ERROR_LIMIT, "limit of 1048576");
    store(&client, 2, 2 * MIB);
    raw_call(&client, "read", "[2, 0, 1048580]");
    assert_raw_error(&client, AD_ERROR_LIMIT, "limit of 1048576");
}

/* The rest of its buffer still holds the bytes of whoever had it before. */
static void an_incomplete_array_cannot_be_used(void **state)
{
    (void)state;
    static const char *const uses[][2] = {
        {"add", "[[2], 1, [0]]"}, {"getitem", "[[2], 1, [[2, 4, 1]]]"}, {"copy", "[[2], 1]"}};
    reserve(1, 4);
    raw_result(&client, "write", "[1, 0, #8]");
    raw_call(&client, "read", "[1, 8, 4]");
    assert_raw_error(&client, AD_ERROR_VALUE, "before its last reserved byte");
    for (size_t i = 0; i < COUNT(uses); i++) {
        raw_notify(&client, uses[i][0], "%s", uses[i][1]);
        raw_call(&client, "read", "[2, 0, 8]");
        assert_raw_error(&client, AD_ERROR_VALUE, "before its last reserved byte");
    }
    raw_result(&client, "write", "[1, 8, <0100000002000000>]");
    assert_int_equal(read_element(&client, 1, 3), 2);
    raw_call(&client, "write", "[1, 16, #4]");
    assert_raw_error(&client, AD_ERROR_VALUE, "write");
    reserve(3, MIB); /* abandoned */
}

static void bytes_travel_through_the_window(void **state)
{
    (void)state;
    const uint64_t size = open_window();
    assert_int_not_equal(ftruncate(client.descriptor, 0), 0);
    int32_t *window = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, client.descriptor, 0);
    assert_true(window != MAP_FAILED);
    window[size / 4 - 2] = 20;
    window[size / 4 - 1] = 21;

    reserve(1, 2);
    raw_result(&client, "write", "[1, 0, [%" PRIu64 ", 8]]", size - 8);
    raw_notify(&client, "multiply", "[[2], 1, [2]]");
    raw_result(&client, "read", "[2, 4, 4, 12]");
    assert_memory_equal(window, ((int32_t[]){0, 0, 0, 42, 0}), 5 * sizeof *window);
    munmap(window, size);
    assert_int_not_equal(raw_call(&client, "window", "[]"), AD_OK);
}

/* Gives a window in which an upload has left 42. */
static int32_t *use_window(struct raw *raw)
{
    raw_start(raw, scene.daemon.address, NULL);
    raw_result(raw, "window", "[]");
    int32_t *window = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_SHARED, raw->descriptor, 0);
    assert_true(window != MAP_FAILED);
    *window = 42;
    raw_result(raw, "reserve", "[[1], [1], 'int32', '%s']", test_device());
    raw_result(raw, "write", "[1, 0, [0, 4]]");
    return window;
}

static bool has_pages(const struct raw *raw)
{
    struct stat facts;
    assert_int_equal(fstat(raw->descriptor, &facts), 0);
    return facts.st_blocks > 0;
}

/* Windows are looked at in the order of their last use, so the others' turn has come as well. */
static void only_a_resting_window_loses_its_pages(void **state)
{
    (void)state;
    enum { SILENT, UPLOADING, DOWNLOADING, RESTING, SESSIONS };
    static struct raw sessions[SESSIONS];
    int32_t *windows[SESSIONS];
    for (int i = 0; i < SESSIONS; i++) {
        windows[i] = use_window(&sessions[i]);
        if (i != SILENT)
            raw_notify(&sessions[i], "rest", "[[]]");
        if (i == UPLOADING)
            raw_result(&sessions[i], "reserve", "[[2], [1], 'int32', '%s']", test_device());
        if (i == DOWNLOADING)
            raw_result(&sessions[i], "read", "[1, 0, 4, 0]");
    }
    assert_eventually(!has_pages(&sessions[RESTING]));
    raw_result(&sessions[RESTING], "read", "[1, 0, 4, 0]");
    for (int i = 0; i < SESSIONS; i++) {
        assert_int_equal(*windows[i], 42);
        munmap(windows[i], MIB);
        raw_close(&sessions[i]);
    }
}

static void ranges_outside_the_window_are_refused(void **state)
{
    (void)state;
    store(&client, 2, 16);
    raw_call(&client, "read", "[2, 0, 8, 0]");
    assert_raw_error(&client, AD_ERROR_VALUE, "window");

    const uint64_t size = open_window();
    const uint64_t offsets[] = {size - 7, size, (uint64_t)1 << 62, UINT64_MAX - 3};
    for (size_t i = 0; i < COUNT(offsets); i++) {
        reserve(1, 4);
        raw_call(&client, "write", "[1, 0, [%" PRIu64 ", 8]]", offsets[i]);
        assert_raw_error(&client, AD_ERROR_VALUE, "window");
        raw_call(&client, "read", "[2, 0, 8, %" PRIu64 "]", offsets[i]);
        assert_raw_error(&client, AD_ERROR_VALUE, "window");
        scene_check(&scene);
    }
}

static void a_client_may_leave_during_transfers(void **state)
{
    (void)state;
    enum { CHUNKS = 32 };
    open_window();
    store(&client, 2, MIB);
    reserve(1, CHUNKS * MIB / 2);
    for (int i = 0; i < CHUNKS; i++) {
        raw_request(&client, "write", "[1, %d, [0, 1048576]]", i << 20);
        raw_request(&client, "read", "[2, 0, 1048576, 0]");
    }
    shutdown(client.socket, SHUT_RDWR);
    assert_eventually(figure_now(&scene.admin, test_device(), "bytes_in_use") < MIB);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_upload_needs_no_waiting),
        TEST(a_bad_write_is_refused),
        TEST(chunks_are_limited),
        TEST(an_incomplete_array_cannot_be_used),
        TEST(bytes_travel_through_the_window),
        TEST(only_a_resting_window_loses_its_pages),
        TEST(ranges_outside_the_window_are_refused),
        TEST(a_client_may_leave_during_transfers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
