/* Size classes, the thresholds, and the pool over a device that only counts. */
#include "daemon/memory/pool.h"
#include "tests/support/harness.h"

#include <stdlib.h>

#define COUNT(rows) (sizeof(rows) / sizeof(rows)[0])
#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)

static void size_classes_are_aligned_stable_and_tight(void **state)
{
    (void)state;
    static const uint64_t rows[][2] = {
        {1, 256},
        {256, 256},
        {257, 512},
        {4097, 4608},
        {MIB + 1, 9 * MIB / 8},
        {1024 * MIB + 1, 1026 * MIB},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        assert_int_equal(size_class(rows[i][0]), rows[i][1]);

    uint64_t previous = 0;
    for (uint64_t bytes = 1; bytes <= (uint64_t)1 << 60; bytes += 1 + bytes / 97) {
        const uint64_t size = size_class(bytes), waste = size - bytes;
        assert_true(size >= bytes && size >= previous && size % 256 == 0);
        assert_true(waste < 256 || (waste <= bytes / 8 && waste < 2 * MIB));
        assert_int_equal(size_class(size), size);
        previous = size;
    }
}

static void thresholds_trip_only_when_passed(void **state)
{
    (void)state;
    static const struct {
        struct gc_policy policy;
        uint64_t bytes_cached, buffers_cached, bytes, buffers;
    } rows[] = {
        {{100, 40, 8, 0}, 100, 8, 0, 0}, {{100, 40, 8, 0}, 101, 8, 61, 0},
        {{100, 40, 8, 0}, 100, 9, 0, 5}, {{100, 100, 7, 0}, 130, 8, 30, 5},
        {{0, 0, 0, 0}, 256, 1, 256, 1},  {{0, 0, 0, 0}, 0, 0, 0, 0},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        const struct pool_usage usage = {MIB, 1000, rows[i].bytes_cached, rows[i].buffers_cached,
                                         0};
        assert_int_equal(gc_bytes_to_release(&rows[i].policy, usage), rows[i].bytes);
        assert_int_equal(gc_buffers_to_release(&rows[i].policy, usage), rows[i].buffers);
    }
}

static struct {
    uint64_t bytes, allocations;
} device;
static struct stream stream;
static struct pool pool;
static const struct gc_policy lenient = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};

static void start(uint64_t limit, struct gc_policy policy)
{
    device.bytes = device.allocations = 0;
    pool_init(&pool, limit, policy);
}

static void release_evicted(void)
{
    struct block_list blocks = TAILQ_HEAD_INITIALIZER(blocks);
    pool_collect(&pool, &stream, &blocks);
    for (struct block *block = TAILQ_FIRST(&blocks), *next; block; block = next) {
        next = TAILQ_NEXT(block, by_age);
        device.bytes -= block->bytes;
        test_free(block->memory);
        free(block);
    }
}

static uint64_t trim(void)
{
    const uint64_t bytes = pool_trim(&pool);
    release_evicted();
    return bytes;
}

static struct block *take(uint64_t bytes)
{
    struct block *block = pool_take(&pool, &stream, bytes);
    assert_non_null(block);
    if (!block->memory) {
        device.bytes += bytes;
        device.allocations++;
        block->memory = test_malloc(1); /* cmocka reports a leak or a second free */
    }
    return block;
}

/* Caches blocks of 1, 2, 3 and 4 KiB, at the times 10, 20, 30 and 40. */
static void cache_four(void)
{
    struct block *blocks[4];
    for (size_t i = 0; i < COUNT(blocks); i++)
        blocks[i] = take((i + 1) * KIB);
    for (size_t i = 0; i < COUNT(blocks); i++)
        pool_give(&pool, blocks[i], NULL, 10 * (i + 1));
}

static void expect_cache(uint64_t buffers, uint64_t bytes)
{
    release_evicted();
    assert_int_equal(pool.usage.buffers_cached, buffers);
    assert_int_equal(pool.usage.bytes_cached, bytes);
    assert_int_equal(device.bytes, bytes + pool.usage.bytes_in_use);
}

static void a_block_is_reused_only_for_its_own_size(void **state)
{
    (void)state;
    start(MIB, lenient);
    struct block *first = take(256);
    pool_give(&pool, first, NULL, 0);
    struct block *same_bucket = take(256 + 256 * POOL_BUCKETS);
    assert_int_equal(device.allocations, 2);
    assert_ptr_equal(take(256), first);
    assert_int_equal(device.allocations, 2);
    assert_int_equal(pool.usage.buffers_in_use, 2);
    expect_cache(0, 0);

    pool_give(&pool, first, NULL, 0);
    pool_give(&pool, same_bucket, NULL, 0);
    assert_int_equal(trim(), 512 + 256 * POOL_BUCKETS);
    assert_int_equal(device.bytes, 0);
}

static void thresholds_release_the_oldest_first(void **state)
{
    (void)state;
    start(MIB, (struct gc_policy){9 * KIB, 7 * KIB, UINT64_MAX, UINT64_MAX});
    cache_four();
    expect_cache(2, 7 * KIB);
    trim();

    start(MIB, (struct gc_policy){UINT64_MAX, UINT64_MAX, 3, UINT64_MAX});
    cache_four();
    expect_cache(1, 4 * KIB);
    trim();
}

static void blocks_expire_when_they_are_due(void **state)
{
    (void)state;
    static const uint64_t rows[][4] = {
        /* now, next due, buffers left, KiB left */
        {50, 110, 4, 10}, {109, 110, 4, 10}, {110, 120, 3, 9}, {135, 140, 1, 4}, {140, UINT64_MAX},
    };
    start(MIB, (struct gc_policy){UINT64_MAX, UINT64_MAX, UINT64_MAX, 100});
    cache_four();
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_int_equal(pool_expire(&pool, rows[i][0]), rows[i][1]);
        expect_cache(rows[i][2], rows[i][3] * KIB);
    }

    start(MIB, lenient);
    cache_four();
    assert_int_equal(pool_expire(&pool, 1000), UINT64_MAX);
    assert_int_equal(trim(), 10 * KIB);
}

static void the_cache_makes_room_under_the_limit(void **state)
{
    (void)state;
    start(12 * KIB, lenient);
    cache_four();
    struct block *block = take(5 * KIB);
    expect_cache(2, 7 * KIB);
    pool_give(&pool, block, NULL, 50);
    trim();
}

static void a_block_in_flight_serves_only_its_own_stream(void **state)
{
    (void)state;
    struct stream other = {0};
    start(MIB, lenient);
    struct block *block = take(KIB);
    pool_give(&pool, block, &other, 0);
    struct block *second = take(KIB);
    assert_ptr_not_equal(second, block);
    assert_ptr_equal(pool_take(&pool, &other, KIB), block);

    pool_give(&pool, block, &other, 0);
    pool_give(&pool, second, NULL, 0);
    trim();
    assert_int_equal(device.bytes, KIB);
    other.finishes++;
    release_evicted();
    assert_int_equal(device.bytes, 0);
}

static void a_refusal_by_the_device_changes_nothing(void **state)
{
    (void)state;
    start(10 * MIB, lenient);
    cache_four();
    pool_give(&pool, pool_take(&pool, &stream, MIB), NULL, 0);
    assert_int_equal(pool.usage.buffers_in_use, 0);
    expect_cache(4, 10 * KIB);
    trim();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(size_classes_are_aligned_stable_and_tight),
        cmocka_unit_test(thresholds_trip_only_when_passed),
        cmocka_unit_test(a_block_is_reused_only_for_its_own_size),
        cmocka_unit_test(thresholds_release_the_oldest_first),
        cmocka_unit_test(blocks_expire_when_they_are_due),
        cmocka_unit_test(the_cache_makes_room_under_the_limit),
        cmocka_unit_test(a_block_in_flight_serves_only_its_own_stream),
        cmocka_unit_test(a_refusal_by_the_device_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
