/* Runs programs on a device: schedules them, and starts their kernels or else the interpreting one.
 * The context's thread only. */
#ifndef BACKENDS_KERNEL_RUNNER_H
#define BACKENDS_KERNEL_RUNNER_H

#include "backends/kernel/recipe.h"

struct runner_setup {
    const struct kernel_driver *driver;
    struct context *context;
    struct kernel_device device;
    struct backend_counters *counters;
    void *scratch; /* KERNEL_SCRATCH_BYTES on the device; borrowed */
    /* These are read only by runner_create. The last three are as in `struct workshop`. */
    const struct backend_options *options;
    void *driver_device;
    const char *toolchain;
    struct kernel_binary interpreter;

    /* May be NULL. Offers that the kernel which starts next, as the last of its launch, echoes
     * these bytes of the device's memory. An answer of all zeros declines. */
    struct k_echo (*offer_echo)(struct context *context, const void *memory, size_t bytes);
};

struct runner;

/* The runners of one device share their kernels. */
ad_status runner_create(const struct runner_setup *setup, struct runner **runner,
                        struct error *error);
/* Takes NULL too. */
void runner_destroy(struct runner *runner);

ad_status runner_run(struct runner *runner, const struct launch *launch, struct error *error);
/* Sorts, scans and scatters; in routines/. */
ad_status runner_run_routine(struct runner *runner, const struct routine *routine,
                             struct routine_memory *memory, struct error *error);

/* As in backend.h. */
void runner_set_alone(struct runner *runner, bool is_alone);
struct backend_backlog runner_backlog(const struct runner *runner);
void runner_tend(struct runner *runner);

/* What routines are built on. A kernel stays loaded until several others have been found. */
const struct runner_setup *runner_setup_of(const struct runner *runner);
ad_status runner_find_fixed(struct runner *runner, const struct fixed_kernel *key, void **kernel,
                            struct error *error);
ad_status runner_start(struct runner *runner, void *kernel, struct kernel_arguments *arguments,
                       int64_t groups, int64_t splits, struct error *error);

#endif
