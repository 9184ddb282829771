/* When memory is pinned and unpinned, and how much, with a backend that only counts. */
#include "daemon/memory/pinning.h"
#include "tests/support/harness.h"

#include <stdatomic.h>
#include <sys/mman.h>

static atomic_int pinned_count, attempts;
static atomic_bool refuses;

static bool pin(int ordinal, void *host, size_t bytes)
{
    (void)ordinal, (void)host, (void)bytes;
    attempts++;
    pinned_count += !refuses;
    return !refuses;
}

static void unpin(int ordinal, void *host)
{
    (void)ordinal, (void)host;
    pinned_count--;
}

static const struct backend backend = {.pin = pin, .unpin = unpin};
static struct device device = {.worker.backend = &backend};
static struct registry registry = {.list.count = 1, .devices = {&device}};
static struct pinning pinning;
static uv_loop_t loop;
static char *shared;

static int set_up(void **state)
{
    (void)state;
    struct error error;
    attempts = 0;
    refuses = false;
    pinning = (struct pinning){0};
    shared = mmap(NULL, PIN_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return shared == MAP_FAILED || uv_loop_init(&loop) != 0 ||
           pinning_start(&pinning, &loop, &registry, &error) != AD_OK;
}

static int tear_down(void **state)
{
    (void)state;
    pinning_stop(&pinning);
    uv_run(&loop, UV_RUN_DEFAULT);
    pinning_free(&pinning);
    munmap(shared, PIN_BYTES);
    return uv_loop_close(&loop) != 0 || pinned_count != 0;
}

static void settle(void)
{
    while (pinning.task)
        uv_run(&loop, UV_RUN_ONCE);
}

static void a_pin_shows_the_same_bytes_elsewhere(void **state)
{
    (void)state;
    const struct pin *own = pin_take(&pinning, &device, shared);
    assert_null(pin_bytes(own));
    settle();
    shared[PIN_BYTES - 1] = 7;
    assert_ptr_not_equal(pin_bytes(own), shared);
    assert_int_equal(pin_bytes(own)[PIN_BYTES - 1], 7);
}

static void pins_are_bounded_and_end_when_the_device_is_quiet(void **state)
{
    (void)state;
    struct pin *pins[MOST_PINS];
    device.jobs = 1;
    for (int i = 0; i < MOST_PINS; i++)
        pins[i] = pin_take(&pinning, &device, shared);
    settle();
    for (int i = 0; i < MOST_PINS; i++)
        pin_retire(pins[i]);
    settle();
    assert_int_equal(pinned_count, MOST_PINS);
    assert_null(pin_take(&pinning, &device, shared));

    device.jobs = 0;
    while (pinned_count > 0)
        uv_run(&loop, UV_RUN_ONCE);
    settle();
    assert_non_null(pin_take(&pinning, &device, shared));
}

static void a_pin_may_be_retired_before_it_is_ready(void **state)
{
    (void)state;
    struct pin *first = pin_take(&pinning, &device, shared);
    pin_retire(pin_take(&pinning, &device, shared));
    pin_retire(first);
    settle();
    assert_int_equal(attempts, 1);
    assert_int_equal(pinned_count, 0);
}

static void a_refused_pin_is_not_used(void **state)
{
    (void)state;
    refuses = true;
    struct pin *own = pin_take(&pinning, &device, shared);
    settle();
    assert_null(pin_bytes(own));
    pin_retire(own);
    settle();
    assert_int_equal(attempts, 1);
    assert_int_equal(pinned_count, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_pin_shows_the_same_bytes_elsewhere),
        TEST(pins_are_bounded_and_end_when_the_device_is_quiet),
        TEST(a_pin_may_be_retired_before_it_is_ready),
        TEST(a_refused_pin_is_not_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
