/* Runs programs on a device: schedules them, finds or builds their kernels, and starts those.
 * The context's thread only. */
#ifndef BACKENDS_KERNEL_RUNNER_H
#define BACKENDS_KERNEL_RUNNER_H

#include "backends/backend.h"
#include "backends/kernel/arguments.h"
#include "backends/kernel/disk.h"
#include "backends/kernel/key_sort.h"
#include "backends/kernel/source.h"

/* What differs between the GPU backends. Compiling is apart from loading because only loading
 * touches the device. */
struct kernel_driver {
    enum kernel_dialect dialect;
    ad_status (*compile)(struct context *context, const char *source, struct kernel_binary *binary,
                         struct error *error);
    /* The binary is borrowed for the call. */
    ad_status (*load)(struct context *context, const struct kernel_binary *binary, void **kernel,
                      struct error *error);
    /* The kernel may still be running. */
    void (*unload)(struct context *context, void *kernel);
    /* Queues a grid of `groups` by `splits` groups. The arguments are borrowed for the call. */
    ad_status (*start)(struct context *context, void *kernel, struct kernel_arguments *arguments,
                       unsigned groups, unsigned splits, struct error *error);
    /* NULL if there is no such library. */
    ad_status (*sort_keys)(struct context *context, struct key_sort *sort, struct error *error);
};

struct runner_setup {
    const struct kernel_driver *driver;
    struct context *context;
    struct kernel_device device;
    struct backend_counters *counters;
    void *scratch;         /* KERNEL_SCRATCH_BYTES on the device; borrowed */
    const char *cache_dir; /* or NULL; copied */
    const char *toolchain; /* all but the source that a binary depends on; copied */
    /* May be NULL. Offers that the kernel which starts next, as the last of its launch, echoes
     * these bytes of the device's memory. An answer of all zeros declines. */
    struct k_echo (*offer_echo)(struct context *context, const void *memory, size_t bytes);
};

struct runner;

ad_status runner_create(const struct runner_setup *setup, struct runner **runner,
                        struct error *error);
/* Unloads every kernel. Takes NULL too. */
void runner_destroy(struct runner *runner);

ad_status runner_run(struct runner *runner, const struct launch *launch, struct error *error);
/* Sorts, scans and scatters; in routines/. */
ad_status runner_run_routine(struct runner *runner, const struct routine *routine,
                             struct routine_memory *memory, struct error *error);

/* What those are built on. A kernel stays loaded until many others have been found. */
const struct runner_setup *runner_setup_of(const struct runner *runner);
ad_status runner_find_fixed(struct runner *runner, const struct fixed_kernel *key, void **kernel,
                            struct error *error);
ad_status runner_start(struct runner *runner, void *kernel, struct kernel_arguments *arguments,
                       int64_t groups, int64_t splits, struct error *error);

#endif
