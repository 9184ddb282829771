#include "backends/kernel/runner.h"

#include "backends/kernel/stages.h"
#include "backends/kernel/stock.h"
#include "backends/kernel/tailor.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_GROUPS = 1 << 22, /* in one start, so that a grid's threads can be counted in an int */
    /* Interpreting a launch for longer than this takes more time than compiling it. */
    COMPILE_NS = 50000000,
    /* Beyond this the interpreter's slowness shows, where less is lost in the cost of a start. */
    NOTICEABLE_NS = 10000,
};

/* A launch that is ready to start. */
struct stage {
    struct kernel_key key;
    struct recipe recipe;
    void *kernel;
    bool is_interpreted;
    struct interpretation interpretation;
};

struct runner {
    struct runner_setup setup;
    enum kernel_mode mode;
    bool is_alone;
    struct customer customer;
    struct stage first, second;
};

static enum kernel_mode choose_mode(const struct runner_setup *setup)
{
    const enum kernel_mode mode = setup->options->kernel_mode;
    /* A CPU's OpenCL takes too long over the interpreter for that to pay. */
    if (!setup->driver->interpret || setup->device.group_size < K_OPERANDS ||
        (mode == KERNELS_AUTO && !setup->device.is_gpu))
        return KERNELS_COMPILED;
    return mode;
}

/* Without the interpreter programs wait for the compiler, so a failure here is not the caller's. */
static void call_for_interpreter(struct runner *runner)
{
    struct finding finding;
    struct error ignored;
    const bool is_built = runner->setup.interpreter.size > 0;
    if (!is_built)
        stock_order(&runner->customer, interpreter_recipe);
    stock_find(&runner->customer, interpreter_recipe, is_built ? PATIENCE_BUILD : PATIENCE_NONE,
               &finding, &ignored);
    runner->setup.counters->waits = 0; /* that was no job's */
}

ad_status runner_create(const struct runner_setup *setup, struct runner **runner,
                        struct error *error)
{
    struct runner *created = calloc(1, sizeof *created);
    if (!created)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory for the kernel cache");
    created->setup = *setup;
    created->mode = choose_mode(setup);
    const struct workshop workshop = {
        setup->driver,    setup->driver_device, setup->device.group_size, setup->options->cache_dir,
        setup->toolchain, setup->interpreter};
    const int threads = created->mode == KERNELS_AUTO ? (setup->options->threads + 1) / 2 : 0;
    const ad_status status =
        stock_join(&workshop, threads, setup->counters, &created->customer, error);
    if (status != AD_OK) {
        free(created);
        return status;
    }
    if (created->mode == KERNELS_AUTO)
        call_for_interpreter(created);
    *runner = created;
    return AD_OK;
}

void runner_destroy(struct runner *runner)
{
    if (runner)
        stock_leave(&runner->customer);
    free(runner);
}

void runner_set_alone(struct runner *runner, bool is_alone)
{
    runner->is_alone = is_alone;
}

struct backend_backlog runner_backlog(const struct runner *runner)
{
    return stock_backlog(&runner->customer);
}

void runner_tend(struct runner *runner)
{
    stock_tend(&runner->customer);
}

static ad_status find(struct runner *runner, struct recipe recipe, enum patience patience,
                      void **kernel, struct error *error)
{
    struct finding finding;
    const ad_status status = stock_find(&runner->customer, recipe, patience, &finding, error);
    *kernel = finding.kernel;
    return status;
}

ad_status runner_find_fixed(struct runner *runner, const struct fixed_kernel *key, void **kernel,
                            struct error *error)
{
    return find(runner, (struct recipe){key, sizeof *key}, PATIENCE_BUILD, kernel, error);
}

/* Whether to interpret a launch whose kernel is not ready. A large program that has come back is
 * likely to go on, so it waits if that holds up nobody else. */
static bool is_worth_interpreting(const struct runner *runner, const struct finding *finding,
                                  int64_t nanoseconds)
{
    if (runner->mode == KERNELS_INTERPRETED)
        return true;
    return !finding->has_failed &&
           nanoseconds < (runner->is_alone && finding->is_ordered ? NOTICEABLE_NS : COMPILE_NS);
}

static ad_status prepare(struct runner *runner, const struct launch *launch,
                         const struct schedule *schedule, struct stage *stage, struct error *error)
{
    const struct runner_setup *setup = &runner->setup;
    const size_t code_bytes = (size_t)launch->length * sizeof *launch->code;
    stage->key.variant = schedule->variant;
    memcpy(stage->key.code, launch->code, code_bytes);
    stage->recipe = (struct recipe){&stage->key, offsetof(struct kernel_key, code) + code_bytes};
    stage->is_interpreted = false;

    const enum patience patience = runner->mode != KERNELS_AUTO ? PATIENCE_BUILD
                                   : runner->is_alone           ? PATIENCE_LOAD
                                                                : PATIENCE_NONE;
    struct finding finding = {0};
    ad_status status = AD_OK;
    if (runner->mode != KERNELS_INTERPRETED)
        status = stock_find(&runner->customer, stage->recipe, patience, &finding, error);
    stage->kernel = finding.kernel;
    if (status != AD_OK || stage->kernel)
        return status;

    if (interpreter_prepare(setup->driver->dialect, &setup->device, launch, schedule,
                            &stage->interpretation) &&
        is_worth_interpreting(runner, &finding, stage->interpretation.nanoseconds)) {
        status = find(runner, interpreter_recipe, patience, &stage->kernel, error);
        if (!stage->kernel) /* it may have been evicted */
            stock_order(&runner->customer, interpreter_recipe);
    }
    stage->is_interpreted = stage->kernel != NULL;
    if (status != AD_OK || stage->kernel)
        return status;
    return find(runner, stage->recipe, PATIENCE_BUILD, &stage->kernel, error);
}

const struct runner_setup *runner_setup_of(const struct runner *runner)
{
    return &runner->setup;
}

ad_status runner_start(struct runner *runner, void *kernel, struct kernel_arguments *arguments,
                       int64_t groups, int64_t splits, struct error *error)
{
    const struct runner_setup *setup = &runner->setup;
    for (int64_t first = 0; first < groups; first += MAX_GROUPS) {
        const int64_t rest = groups - first;
        arguments->block.grid.first_group = (k_word)first;
        const ad_status status = setup->driver->start(
            setup->context, kernel, arguments, rest < MAX_GROUPS ? (unsigned)rest : MAX_GROUPS,
            (unsigned)splits, error);
        if (status != AD_OK)
            return status;
        setup->counters->launches++;
    }
    return AD_OK;
}

/* Only a kernel with one result knows that it is the last to write, and so can echo it. */
static struct k_echo ask_for_echo(const struct runner_setup *setup, const struct launch *launch,
                                  const struct schedule *schedule)
{
    bool has_one = launch->is_awaited && schedule->splits == 1 && !launch_has_folds(launch);
    for (int axis = 0; axis < launch->kept; axis++)
        has_one &= launch->extents[axis] == 1;
    for (int i = 0; i < launch->length && has_one && setup->offer_echo; i++) {
        const struct instruction *output = &launch->code[i];
        if (output->code != CODE_REDUCE && (output->code != CODE_STORE || launch->reduced))
            continue;
        const struct operand *operand = &launch->operands[output->slot];
        const int64_t bytes = dtype_size(output->type);
        struct k_echo echo = setup->offer_echo(
            setup->context, (char *)operand->memory + operand->offset * bytes, (size_t)bytes);
        echo.fences = i < launch->length - 1 || launch->code[i - 1].code == CODE_STORE;
        return echo;
    }
    return (struct k_echo){0};
}

static ad_status interpret(struct runner *runner, struct stage *stage, struct error *error)
{
    const struct runner_setup *setup = &runner->setup;
    const ad_status status =
        setup->driver->interpret(setup->context, stage->kernel, &stage->interpretation, error);
    if (status != AD_OK)
        return status;
    setup->counters->launches++;
    setup->counters->interpreted++;
    if (runner->mode == KERNELS_AUTO)
        stock_order(&runner->customer, stage->recipe);
    return AD_OK;
}

static ad_status start(struct runner *runner, struct stage *stage, const struct launch *launch,
                       const struct schedule *schedule, struct error *error)
{
    if (stage->is_interpreted)
        return interpret(runner, stage, error);
    struct kernel_arguments arguments;
    arguments_pack(launch, schedule, &arguments);
    arguments.may_start_early = runner->is_alone;
    arguments.block.grid.echo = ask_for_echo(&runner->setup, launch, schedule);
    return runner_start(runner, stage->kernel, &arguments, schedule->groups, schedule->splits,
                        error);
}

/* Both kernels are found before either starts, so that a lack of memory for one leaves nothing
 * stored and the launch can be tried again. */
static ad_status run_stages(struct runner *runner, const struct launch *launch,
                            const struct schedule *first, struct error *error)
{
    struct stages stages;
    struct schedule second;
    stages_split(launch, first->splits, runner->setup.scratch, &stages);
    schedule_choose(&runner->setup.device, &stages.second, false, &second);
    ad_status status = prepare(runner, &stages.first, first, &runner->first, error);
    if (status == AD_OK)
        status = prepare(runner, &stages.second, &second, &runner->second, error);
    if (status == AD_OK)
        status = start(runner, &runner->first, &stages.first, first, error);
    if (status == AD_OK)
        status = start(runner, &runner->second, &stages.second, &second, error);
    return status;
}

ad_status runner_run(struct runner *runner, const struct launch *launch, struct error *error)
{
    struct schedule schedule;
    schedule_choose(&runner->setup.device, launch, true, &schedule);
    schedule_tailor(&runner->setup.device, launch, &schedule);
    if (schedule.splits > 1)
        return run_stages(runner, launch, &schedule, error);
    const ad_status status = prepare(runner, launch, &schedule, &runner->first, error);
    return status == AD_OK ? start(runner, &runner->first, launch, &schedule, error) : status;
}
