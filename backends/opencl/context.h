/* An open OpenCL device, shared by the files of this module. */
#ifndef BACKENDS_OPENCL_CONTEXT_H
#define BACKENDS_OPENCL_CONTEXT_H

#include "backends/kernel/runner.h"

#include <CL/cl.h>

/* What `probe` found out. */
struct opencl_device {
    cl_platform_id platform;
    cl_device_id id;
    cl_context handle; /* while it has contexts */
    int context_count;
    struct kernel_device threads;
    /* PoCL caches by source itself, and asking it for a binary doubles its time to compile. There
     * the source stands in for the binary. */
    bool loads_source;
    size_t alignment; /* of a sub-buffer's start, in bytes */
    const char *build_options;
    char toolchain[1024];
};

struct context {
    struct opencl_device *device;
    cl_context handle;
    cl_command_queue queue;
    void *scratch, *arguments;
    cl_int late; /* what another wait has reported, which may concern any work; for `finish` */
    struct runner *runner;
    struct backend_counters counters;
};

/* `arguments` takes a kernel's block or the interpreter's input, which is the larger. */
enum { OPENCL_ARGUMENTS_BYTES = K_INPUT_CELLS * sizeof(struct k_cell) };
_Static_assert(sizeof(struct kernel_block) <= OPENCL_ARGUMENTS_BYTES, "it must fit");

extern const struct backend arrayd_backend;

/* AD_OK for success. Otherwise describes the failure of `action`. */
ad_status opencl_check(cl_int result, const char *action, struct error *error);

ad_status opencl_allocate(struct context *context, size_t bytes, void **memory,
                          struct error *error);

/* device.c. The devices of all platforms form one list, which lasts as long as the module. */
ad_status opencl_probe(const struct backend_options *options, struct device_info *devices,
                       int capacity, int *count, struct error *error);
/* NULL if `probe` found no such device. */
struct opencl_device *opencl_find_device(int ordinal);

/* program.c. Any device can run the schedules of any `threads` within its limits. */
ad_status opencl_open_runner(struct context *context, const struct kernel_device *threads,
                             const struct backend_options *options, struct error *error);
void opencl_set_alone(struct context *context, bool is_alone);
struct backend_backlog opencl_backlog(const struct context *context);
void opencl_tend(struct context *context);

/* gemm.c */
void opencl_prepare_gemm(const struct opencl_device *device);
ad_status opencl_run_gemm(struct context *context, const struct gemm *gemm, struct error *error);

#endif
