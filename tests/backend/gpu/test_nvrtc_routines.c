/* Sorts, scans and scatters on a driver that compiles for CUDA but starts nothing. Needs no GPU. */
#include "backends/cuda/compiler.h"
#include "backends/kernel/runner.h"
#include "tests/backend/gpu/builder.h"

#include <string.h>

enum { ARCHITECTURE = 90, LONG = 1 << 24, BOTH = ROUTINE_VALUES | ROUTINE_INDICES };

static struct runner *runner;
static struct backend_counters counters;
static struct error error;
static int64_t sorted_keys;
static char anything;

static ad_status compile(void *context, const char *source, struct kernel_binary *binary,
                         struct error *failure)
{
    (void)context;
    return compiler_compile(ARCHITECTURE, source, binary, failure);
}

static ad_status load(void *context, const struct kernel_binary *binary, void **kernel,
                      struct error *failure)
{
    (void)context, (void)failure;
    assert_non_null(memmem(binary->bytes, binary->size, KERNEL_NAME, sizeof KERNEL_NAME));
    *kernel = &anything;
    return AD_OK;
}

static void unload(void *context, void *kernel)
{
    (void)context, (void)kernel;
}

static ad_status start(struct context *context, void *kernel, struct kernel_arguments *arguments,
                       unsigned groups, unsigned splits, struct error *failure)
{
    (void)context, (void)kernel, (void)arguments, (void)failure;
    assert_in_range(groups, 1, INT32_MAX / large_gpu.group_size);
    assert_int_equal(splits, 1);
    return AD_OK;
}

static ad_status sort_keys(struct context *context, struct key_sort *sort, struct error *failure)
{
    (void)context, (void)failure;
    sort->workspace_bytes = 1;
    sorted_keys += sort->workspace.memory ? sort->count : 0;
    return AD_OK;
}

static ad_status grant(struct routine_memory *self, size_t bytes, void **memory,
                       struct error *failure)
{
    (void)self, (void)bytes, (void)failure;
    *memory = &anything;
    return AD_OK;
}

static ad_status refuse(struct routine_memory *self, size_t bytes, void **memory,
                        struct error *failure)
{
    (void)self, (void)memory;
    return error_set(failure, AD_ERROR_MEMORY, "no %zu bytes", bytes);
}

static struct routine_memory memory = {{{&anything, 0}, {&anything, 0}, {&anything, 0}}, grant};

static ad_status run(struct routine routine)
{
    counters.launches = sorted_keys = 0;
    return runner_run_routine(runner, &routine, &memory, &error);
}

static void every_kernel_compiles(void **state)
{
    (void)state;
    /* Each with the narrowest and the widest type that it takes. */
    static const struct routine routines[] = {
        {ROUTINE_SORT, AD_BOOL, BOTH, 3, 0, 10000, 10000},
        {ROUTINE_SORT, AD_BOOL, BOTH, 1, 0, LONG, LONG},
        {ROUTINE_SORT, AD_BOOL, BOTH, 1, 0, LONG, 3},
        {ROUTINE_SORT, AD_FLOAT64, BOTH, 3, 0, 10000, 10000},
        {ROUTINE_SORT, AD_FLOAT64, BOTH, 1, 0, LONG, LONG},
        {ROUTINE_SORT, AD_FLOAT64, BOTH, 1, 0, LONG, 3},
        {ROUTINE_SCAN, AD_INT8, 0, 1, 1, LONG, 0},
        {ROUTINE_SCAN, AD_INT8, 0, 1, 2, LONG, 0},
        {ROUTINE_SCAN, AD_COMPLEX128, ROUTINE_PRODUCT, 1, 1, LONG, 0},
        {ROUTINE_SCAN, AD_COMPLEX128, ROUTINE_PRODUCT, 1, 2, LONG, 0},
        {ROUTINE_SCATTER, AD_BOOL, 0, 1, LONG, LONG, 0},
        {ROUTINE_SCATTER, AD_COMPLEX128, 0, 1, 2, LONG, 0},
        {ROUTINE_SCATTER, AD_INT64, ROUTINE_ADD, 1, LONG, LONG, 0},
        {ROUTINE_SCATTER, AD_FLOAT32, ROUTINE_ADD, 1, LONG, LONG, 0},
        {ROUTINE_SCATTER, AD_FLOAT64, ROUTINE_ADD | ROUTINE_DISTINCT, 1, LONG, LONG, 0},
    };
    for (int i = 0; i < COUNT(routines); i++) {
        if (run(routines[i]) != AD_OK)
            fail_msg("routine %d: %s", i, error.text);
        assert_true(counters.launches > 0);
    }
}

static void a_small_k_sorts_little(void **state)
{
    (void)state;
    assert_int_equal(run((struct routine){ROUTINE_SORT, AD_BOOL, BOTH, 1, 0, LONG, LONG}), AD_OK);
    assert_int_equal(sorted_keys, LONG);
    assert_int_equal(run((struct routine){ROUTINE_SORT, AD_BOOL, BOTH, 1, 0, LONG, 9000}), AD_OK);
    assert_in_range(sorted_keys, 0, LONG / 10);
}

static void a_failure_starts_nothing(void **state)
{
    (void)state;
    const int64_t huge = INT64_C(1) << 32;
    assert_int_equal(run((struct routine){ROUTINE_SORT, AD_BOOL, BOTH, 1, 0, huge, huge}),
                     AD_ERROR_LIMIT);
    assert_int_equal(counters.launches, 0);
    assert_int_equal(run((struct routine){ROUTINE_SCATTER, AD_BOOL, 0, 1, huge, 5, 0}),
                     AD_ERROR_LIMIT);
    assert_int_equal(counters.launches, 0);

    memory.take_workspace = refuse;
    assert_int_equal(run((struct routine){ROUTINE_SCATTER, AD_BOOL, 0, 1, LONG, LONG, 0}),
                     AD_ERROR_MEMORY);
    assert_int_equal(counters.launches, 0);
    memory.take_workspace = grant;
}

static int open_runner(void **state)
{
    (void)state;
    static const struct kernel_driver driver = {DIALECT_CUDA, compile,   load, unload,
                                                start,        sort_keys, NULL, false};
    const struct runner_setup setup = {.driver = &driver,
                                       .device = large_gpu,
                                       .counters = &counters,
                                       .scratch = &anything,
                                       .options = &(struct backend_options){.threads = 1},
                                       .toolchain = ""};
    return runner_create(&setup, &runner, &error);
}

static int close_runner(void **state)
{
    (void)state;
    runner_destroy(runner);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_compiles),
        cmocka_unit_test(a_small_k_sorts_little),
        cmocka_unit_test(a_failure_starts_nothing),
    };
    return cmocka_run_group_tests(tests, open_runner, close_runner);
}
