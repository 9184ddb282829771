/* Compiling in the background, under runners whose driver only keeps count. */
#include "backends/kernel/runner.h"
#include "backends/kernel/stock.h"
#include "tests/backend/gpu/builder.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CONTEXTS = 3, SMALL = 1000, LARGE = 1 << 26 };

static struct context {
    struct backend_counters counters;
    struct runner *runner;
    struct builder builder;
    int failures;
} contexts[CONTEXTS];

static struct {
    _Atomic bool is_stuck, fails; /* the compiler */
    _Atomic int compilations, loaded;
} device;

static ad_status compile(void *owner, const char *source, struct kernel_binary *binary,
                         struct error *error)
{
    (void)owner, (void)source;
    while (device.is_stuck)
        usleep(200);
    if (device.fails)
        return error_set(error, AD_ERROR_BACKEND, "broken");
    device.compilations++;
    *binary = (struct kernel_binary){strdup("c"), 1};
    return AD_OK;
}

/* A kernel is a letter on the heap, so that sanitizers see any use after its unloading. */
static ad_status load(void *owner, const struct kernel_binary *binary, void **kernel,
                      struct error *error)
{
    (void)owner, (void)error;
    device.loaded++;
    *kernel = strndup(binary->bytes, 1);
    return AD_OK;
}

static void unload(void *owner, void *kernel)
{
    (void)owner;
    device.loaded--;
    *(char *)kernel = 0;
    free(kernel);
}

static ad_status start(struct context *context, void *kernel, struct kernel_arguments *arguments,
                       unsigned groups, unsigned splits, struct error *error)
{
    (void)context, (void)arguments, (void)groups, (void)splits;
    return *(char *)kernel == 'c' ? AD_OK : error_set(error, AD_ERROR_BACKEND, "not compiled");
}

static ad_status interpret(struct context *context, void *kernel, struct interpretation *input,
                           struct error *error)
{
    (void)context, (void)input;
    return *(char *)kernel == 'i' ? AD_OK : error_set(error, AD_ERROR_BACKEND, "no interpreter");
}

static int open_runners(void **state)
{
    (void)state;
    static const struct kernel_driver driver = {DIALECT_CUDA, compile, load,      unload,
                                                start,        NULL,    interpret, false};
    const struct backend_options options = {.threads = 4, .kernel_mode = KERNELS_AUTO};
    device.is_stuck = device.fails = false;
    device.compilations = 0;
    for (struct context *context = contexts; context < contexts + CONTEXTS; context++) {
        const struct runner_setup setup = {.driver = &driver,
                                           .context = context,
                                           .device = large_gpu,
                                           .counters = &context->counters,
                                           .options = &options,
                                           .driver_device = &device,
                                           .toolchain = "",
                                           .interpreter = {"i", 1}};
        struct error error;
        context->counters = (struct backend_counters){0};
        assert_int_equal(runner_create(&setup, &context->runner, &error), AD_OK);
    }
    assert_int_equal(device.loaded, 1);
    return 0;
}

static int close_runners(void **state)
{
    (void)state;
    device.is_stuck = false;
    for (int i = 0; i < CONTEXTS; i++)
        runner_destroy(contexts[i].runner);
    return device.loaded;
}

/* Each number has a program of its own. */
static ad_status run(struct context *context, int number, ad_dtype type, int64_t points)
{
    struct builder *builder = &context->builder;
    const struct operand dense = {.strides = {1}};
    build_box(builder, 1, 0, &points);
    int x = build_load(builder, type, dense);
    for (; number; number /= 2)
        x = build_apply(builder, number % 2 ? OP_negative : OP_square, x, 0);
    build_store(builder, x, dense);
    struct error error;
    return runner_run(context->runner, &builder->launch, &error);
}

static bool is_interpreted(struct context *context, int number, ad_dtype type, int64_t points)
{
    const uint64_t before = context->counters.interpreted;
    assert_int_equal(run(context, number, type, points), AD_OK);
    return context->counters.interpreted > before;
}

static struct backend_backlog backlog(void)
{
    return runner_backlog(contexts->runner);
}

static void await_chores(void)
{
    while (backlog().chores == CHORES_NONE)
        usleep(200);
}

static void settle(void)
{
    while (backlog().pending || backlog().chores != CHORES_NONE) {
        runner_tend(contexts->runner);
        usleep(100);
    }
}

static void a_program_runs_at_once_and_is_compiled_once(void **state)
{
    (void)state;
    device.is_stuck = true;
    for (int i = 0; i < CONTEXTS; i++)
        assert_true(is_interpreted(&contexts[i], 1, AD_FLOAT32, SMALL));
    assert_int_equal(backlog().pending, 1);
    device.is_stuck = false;
    await_chores();
    assert_int_equal(backlog().chores, CHORES_PRESSING);
    assert_true(is_interpreted(contexts, 1, AD_FLOAT32, SMALL));
    assert_int_equal(device.loaded, 1);

    runner_tend(contexts[1].runner);
    for (int i = 0; i < CONTEXTS; i++) {
        assert_false(is_interpreted(&contexts[i], 1, AD_FLOAT32, SMALL));
        assert_int_equal(contexts[i].counters.waits, 0);
    }
    assert_int_equal(backlog().pending, 0);
    assert_int_equal(backlog().compilations, 1);
    assert_int_equal(device.compilations, 1);
}

static void a_lone_client_loads_its_kernel_when_it_comes_back(void **state)
{
    (void)state;
    runner_set_alone(contexts->runner, true);
    assert_true(is_interpreted(contexts, 1, AD_FLOAT32, SMALL));
    await_chores();
    assert_int_equal(backlog().chores, CHORES_CAN_WAIT);
    assert_false(is_interpreted(contexts, 1, AD_FLOAT32, SMALL));
}

static void *free_compiler_soon(void *unused)
{
    usleep(20000);
    device.is_stuck = false;
    return unused;
}

static void some_launches_wait_for_the_compiler(void **state)
{
    (void)state;
    static const struct {
        ad_dtype type;
        int64_t points;
        bool is_alone;
        int interpreted; /* of two */
    } rows[] = {
        {AD_FLOAT32, SMALL, true, 2},   {AD_FLOAT32, LARGE, false, 2},
        {AD_FLOAT32, LARGE, true, 1},   {AD_FLOAT32, INT64_C(1) << 35, false, 0},
        {AD_COMPLEX64, SMALL, true, 0},
    };
    for (int i = 0; i < COUNT(rows); i++) {
        pthread_t thread;
        device.is_stuck = true;
        runner_set_alone(contexts->runner, rows[i].is_alone);
        for (int round = 0; round < 2; round++) {
            if (round == rows[i].interpreted)
                assert_int_equal(pthread_create(&thread, NULL, free_compiler_soon, NULL), 0);
            assert_int_equal(is_interpreted(contexts, i, rows[i].type, rows[i].points),
                             round < rows[i].interpreted);
        }
        if (rows[i].interpreted < 2)
            pthread_join(thread, NULL);
        device.is_stuck = false;
        settle();
        assert_int_equal(device.compilations, i + 1);
    }
}

static void orders_are_bounded(void **state)
{
    (void)state;
    device.is_stuck = true;
    for (int number = 0; number <= STOCK_ORDERS; number++)
        assert_true(is_interpreted(contexts, number, AD_INT32, SMALL));
    assert_int_equal(backlog().pending, STOCK_ORDERS);
    device.is_stuck = false;
    settle();
    assert_true(is_interpreted(contexts, STOCK_ORDERS, AD_INT32, SMALL));
    settle();
    assert_false(is_interpreted(contexts, STOCK_ORDERS, AD_INT32, SMALL));
    /* These are still on their way at the close. */
    for (int number = 0; number < STOCK_ORDERS; number++)
        assert_true(is_interpreted(contexts, number, AD_INT8, SMALL));
}

static void a_failure_in_the_background_is_reported_and_not_kept(void **state)
{
    (void)state;
    device.fails = true;
    assert_true(is_interpreted(contexts, 1, AD_FLOAT32, SMALL));
    settle();
    assert_int_equal(run(contexts, 1, AD_FLOAT32, SMALL), AD_ERROR_BACKEND);
    device.fails = false;
    assert_false(is_interpreted(contexts, 1, AD_FLOAT32, SMALL));
}

static void an_evicted_kernel_stays_until_it_is_tended(void **state)
{
    (void)state;
    for (int number = 0; number < STOCK_KERNELS + 9; number++)
        assert_int_equal(run(contexts, number, AD_COMPLEX64, SMALL), AD_OK);
    const int loaded = device.loaded;
    assert_int_equal(loaded, STOCK_KERNELS + 10);
    assert_int_equal(backlog().chores, CHORES_CAN_WAIT);
    settle();
    assert_in_range(device.loaded, STOCK_KERNELS, STOCK_KERNELS + 1); /* others hold the first */

    /* That was the interpreter, which the next program calls back. */
    assert_false(is_interpreted(contexts, 1, AD_FLOAT32, SMALL));
    settle();
    assert_true(is_interpreted(contexts, 2, AD_FLOAT32, SMALL));
}

static void *churn(void *argument)
{
    struct context *context = argument;
    for (int i = 0; i < STOCK_KERNELS + 300; i++) {
        runner_set_alone(context->runner, i % 3 == 0);
        context->failures += run(context, i, AD_INT32, i % 4 ? LARGE : SMALL) != AD_OK;
        context->failures += run(context, i / 2, AD_COMPLEX64, SMALL) != AD_OK;
        if (context == contexts)
            runner_tend(context->runner);
    }
    return NULL;
}

static void contexts_share_the_stock_through_evictions(void **state)
{
    (void)state;
    pthread_t threads[CONTEXTS];
    for (int i = 0; i < CONTEXTS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, churn, &contexts[i]), 0);
    for (int i = 0; i < CONTEXTS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(contexts[i].failures, 0);
    }
    settle();
    assert_in_range(device.loaded, 1, STOCK_KERNELS + CONTEXTS * STOCK_HELD);
}

int main(void)
{
#define WITH_RUNNERS(test) cmocka_unit_test_setup_teardown(test, open_runners, close_runners)
    const struct CMUnitTest tests[] = {
        WITH_RUNNERS(a_program_runs_at_once_and_is_compiled_once),
        WITH_RUNNERS(a_lone_client_loads_its_kernel_when_it_comes_back),
        WITH_RUNNERS(some_launches_wait_for_the_compiler),
        WITH_RUNNERS(orders_are_bounded),
        WITH_RUNNERS(a_failure_in_the_background_is_reported_and_not_kept),
        WITH_RUNNERS(an_evicted_kernel_stays_until_it_is_tended),
        WITH_RUNNERS(contexts_share_the_stock_through_evictions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
