/* The limits that a running daemon reaches only with gigabytes of arrays. */
#include "client/src/handles.h"
#include "daemon/device/buffer.h"
#include "proto/wire.h"
#include "tests/support/harness.h"

#include <stdlib.h>

static void a_session_runs_out_of_handles_until_one_comes_back(void **state)
{
    (void)state;
    struct handles handles = {0};
    struct error error;
    uint32_t handle = 0;
    while (handles_take(&handles, &handle, &error) == AD_OK)
        continue;
    assert_int_equal(handle, WIRE_MAX_HANDLE);
    assert_int_equal(error.status, AD_ERROR_LIMIT);
    handles_give_back(&handles, 7);
    assert_int_equal(handles_take(&handles, &handle, &error), AD_OK);
    assert_int_equal(handle, 7);
    handles_free(&handles);
}

static void a_user_runs_out_of_buffers_before_a_device_does(void **state)
{
    (void)state;
    struct device *device = calloc(1, sizeof *device);
    assert_non_null(device);
    struct overflow overflow = {0};
    device->overflow = &overflow;
    device->limit = device->info.largest_buffer_bytes = UINT32_MAX;
    struct account full = {.quota = UINT64_MAX, .buffer_count = MOST_BUFFERS_PER_ACCOUNT};
    struct account other = {.quota = UINT64_MAX, .buffer_count = MOST_BUFFERS_PER_ACCOUNT - 1};
    struct buffer *buffer;
    struct error error;
    assert_int_equal(buffer_new(device, &full, 1, "add", &buffer, &error), AD_ERROR_MEMORY);
    assert_contains(error.text, "you have 8388608 stored arrays");

    device->id_count = SLOT_PAGE * SLOT_PAGES;
    assert_int_equal(buffer_new(device, &other, 1, "add", &buffer, &error), AD_ERROR_MEMORY);
    assert_contains(error.text, "it has 33554431 stored arrays");
    device->id_count = 0;
    assert_int_equal(buffer_new(device, &other, 1, "add", &buffer, &error), AD_OK);
    free(buffer);
    device_free(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_session_runs_out_of_handles_until_one_comes_back),
        cmocka_unit_test(a_user_runs_out_of_buffers_before_a_device_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
