#include "backends/kernel/runner.h"

#include "backends/kernel/cache.h"
#include "backends/kernel/stages.h"
#include "backends/kernel/tailor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOADED_KERNELS = 2048,
    DISK_BYTES = 512 << 20,
    MAX_GROUPS = 1 << 22, /* in one start, so that a grid's threads can be counted in an int */
};

struct runner {
    struct runner_setup setup;
    struct kernel_cache *cache;
    struct kernel_disk disk;
    char *cache_dir, *toolchain;
};

static void unload_kernel(void *owner, void *kernel)
{
    const struct runner *runner = owner;
    runner->setup.driver->unload(runner->setup.context, kernel);
}

static ad_status lack_of_memory(struct error *error)
{
    return error_set(error, AD_ERROR_MEMORY, "out of host memory for the kernel cache");
}

ad_status runner_create(const struct runner_setup *setup, struct runner **runner,
                        struct error *error)
{
    struct runner *created = calloc(1, sizeof *created);
    if (!created)
        return lack_of_memory(error);
    created->setup = *setup;
    created->cache = cache_create(LOADED_KERNELS, unload_kernel, created);
    created->toolchain = strdup(setup->toolchain);
    created->cache_dir = setup->cache_dir ? strdup(setup->cache_dir) : NULL;
    created->disk = (struct kernel_disk){.folder = created->cache_dir, .limit_bytes = DISK_BYTES};
    if (!created->cache || !created->toolchain || (setup->cache_dir && !created->cache_dir)) {
        runner_destroy(created);
        return lack_of_memory(error);
    }
    *runner = created;
    return AD_OK;
}

void runner_destroy(struct runner *runner)
{
    if (!runner)
        return;
    cache_destroy(runner->cache);
    free(runner->toolchain);
    free(runner->cache_dir);
    free(runner);
}

static ad_status load_or_compile(struct runner *runner, const char *source, const char *disk_key,
                                 void **kernel, struct error *error)
{
    const struct runner_setup *setup = &runner->setup;
    struct kernel_binary binary;
    ad_status status;
    if (runner->cache_dir && disk_read(&runner->disk, disk_key, &binary)) {
        status = setup->driver->load(setup->context, &binary, kernel, error);
        free(binary.bytes);
        /* An entry that the driver refuses is rebuilt like a damaged one. */
        if (status != AD_ERROR_BACKEND)
            return status;
    }

    status = setup->driver->compile(setup->context, source, &binary, error);
    if (status != AD_OK)
        return status;
    setup->counters->compilations++;
    if (runner->cache_dir)
        disk_write(&runner->disk, disk_key, &binary);
    status = setup->driver->load(setup->context, &binary, kernel, error);
    free(binary.bytes);
    return status;
}

/* Builds a kernel and keeps it under the key. Takes the source, which may be NULL. */
static ad_status add_kernel(struct runner *runner, const void *key, size_t key_bytes, char *source,
                            void **kernel, struct error *error)
{
    char *disk_key;
    if (!source || asprintf(&disk_key, "%s\n%s", runner->toolchain, source) < 0) {
        free(source);
        return lack_of_memory(error);
    }
    const ad_status status = load_or_compile(runner, source, disk_key, kernel, error);
    free(disk_key);
    free(source);
    if (status != AD_OK || cache_insert(runner->cache, key, key_bytes, *kernel))
        return status;
    unload_kernel(runner, *kernel);
    return lack_of_memory(error);
}

static ad_status find_kernel(struct runner *runner, const struct launch *launch,
                             const struct kernel_variant *variant, void **kernel,
                             struct error *error)
{
    struct kernel_key key;
    const size_t code_bytes = (size_t)launch->length * sizeof *launch->code;
    const size_t key_bytes = offsetof(struct kernel_key, code) + code_bytes;
    key.variant = *variant;
    memcpy(key.code, launch->code, code_bytes);
    *kernel = cache_find(runner->cache, &key, key_bytes);
    if (*kernel)
        return AD_OK;
    char *source = source_generate(runner->setup.driver->dialect, &key);
    return add_kernel(runner, &key, key_bytes, source, kernel, error);
}

ad_status runner_find_fixed(struct runner *runner, const struct fixed_kernel *key, void **kernel,
                            struct error *error)
{
    _Static_assert(sizeof *key < sizeof(struct kernel_variant), "no program has such a key");
    *kernel = cache_find(runner->cache, key, sizeof *key);
    if (*kernel)
        return AD_OK;
    const struct runner_setup *setup = &runner->setup;
    char *source = source_generate_fixed(setup->driver->dialect, setup->device.group_size, key);
    return add_kernel(runner, key, sizeof *key, source, kernel, error);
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

static ad_status start_kernel(struct runner *runner, void *kernel, const struct launch *launch,
                              const struct schedule *schedule, struct error *error)
{
    struct kernel_arguments arguments;
    arguments_pack(launch, schedule, &arguments);
    arguments.block.grid.echo = ask_for_echo(&runner->setup, launch, schedule);
    return runner_start(runner, kernel, &arguments, schedule->groups, schedule->splits, error);
}

/* Both kernels are found before either starts, so that a lack of memory for one leaves nothing
 * stored and the launch can be tried again. */
static ad_status run_stages(struct runner *runner, void *first_kernel, const struct launch *launch,
                            const struct schedule *first, struct error *error)
{
    struct stages stages;
    struct schedule second;
    void *second_kernel;
    stages_split(launch, first->splits, runner->setup.scratch, &stages);
    schedule_choose(&runner->setup.device, &stages.second, false, &second);
    ad_status status = find_kernel(runner, &stages.second, &second.variant, &second_kernel, error);
    if (status == AD_OK)
        status = start_kernel(runner, first_kernel, &stages.first, first, error);
    if (status == AD_OK)
        status = start_kernel(runner, second_kernel, &stages.second, &second, error);
    return status;
}

ad_status runner_run(struct runner *runner, const struct launch *launch, struct error *error)
{
    struct schedule schedule;
    void *kernel;
    schedule_choose(&runner->setup.device, launch, true, &schedule);
    schedule_tailor(&runner->setup.device, launch, &schedule);
    const ad_status status = find_kernel(runner, launch, &schedule.variant, &kernel, error);
    if (status != AD_OK)
        return status;
    if (schedule.splits > 1)
        return run_stages(runner, kernel, launch, &schedule, error);
    return start_kernel(runner, kernel, launch, &schedule, error);
}
