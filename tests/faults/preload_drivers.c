/* Fails calls of OpenCL, CUDA and NVRTC. It has plain types, to build without their headers. */
#include "backends/kernel/source.h"
#include "tests/faults/preload.h"

#include <dlfcn.h>
#include <stdint.h>
#include <unistd.h>

enum { CL_OUT_OF_RESOURCES = -5, CL_BUILD_PROGRAM_FAILURE = -11 };
enum { CUDA_OUT_OF_MEMORY = 2, CUDA_OUT_OF_RESOURCES = 701, NVRTC_COMPILATION_ERROR = 6 };

#define TRAP "extern \"C\" __global__ void " KERNEL_NAME "() { __trap(); }"

/* A kernel's failure is reported once, by the next call that waits. Each thread has one queue. */
static _Thread_local __attribute__((tls_model("initial-exec"))) bool has_failed_late;

static bool refuses_kernel(void)
{
    if (fault_strikes(FAULT_LATE)) {
        has_failed_late = true;
        usleep(2000); /* so that the next jobs come in time for this turn */
    }
    return fault_strikes(FAULT_COMMAND);
}

static bool reports_late(void)
{
    const bool has_failed = has_failed_late;
    has_failed_late = false;
    return has_failed;
}

/* clang-format off */
#define EVENTS uint32_t count, const void *events, void *event
#define OPENCL_CALLS(X)                                                                           \
    X(int32_t, clBuildProgram,                                                                    \
      (void *program, uint32_t count, const void *devices, const char *options,                   \
       void (*done)(void *, void *), void *data),                                                 \
      (program, count, devices, options, done, data), fault_strikes(FAULT_COMPILATION),           \
      CL_BUILD_PROGRAM_FAILURE)                                                                   \
    X(int32_t, clEnqueueReadBuffer,                                                               \
      (void *queue, void *buffer, uint32_t waits, size_t offset, size_t bytes, void *to, EVENTS), \
      (queue, buffer, waits, offset, bytes, to, count, events, event),                            \
      fault_strikes(FAULT_COMMAND), CL_OUT_OF_RESOURCES)                                          \
    X(int32_t, clEnqueueNDRangeKernel,                                                            \
      (void *queue, void *kernel, uint32_t axes, const size_t *start, const size_t *grid,         \
       const size_t *group, EVENTS),                                                              \
      (queue, kernel, axes, start, grid, group, count, events, event),                            \
      refuses_kernel(), CL_OUT_OF_RESOURCES)                                                      \
    X(int32_t, clEnqueueWriteBuffer,                                                              \
      (void *queue, void *buffer, uint32_t waits, size_t offset, size_t bytes, const void *from,  \
       EVENTS),                                                                                   \
      (queue, buffer, waits, offset, bytes, from, count, events, event),                          \
      waits && reports_late(), CL_OUT_OF_RESOURCES)

#define CUDA_CALLS(X)                                                                             \
    X(int, nvrtcCompileProgram, (void *program, int count, const char *const *options),           \
      (program, count, options), fault_strikes(FAULT_COMPILATION), NVRTC_COMPILATION_ERROR)       \
    X(int, cudaLaunchKernelExC, (const void *config, const void *kernel, void **parameters),      \
      (config, kernel, parameters), fault_strikes(FAULT_COMMAND), CUDA_OUT_OF_RESOURCES)          \
    X(int, cudaMemcpyAsync, (void *to, const void *from, size_t bytes, int kind, void *stream),   \
      (to, from, bytes, kind, stream), fault_strikes(FAULT_COMMAND), CUDA_OUT_OF_RESOURCES)       \
    X(int, cudaMallocFromPoolAsync, (void **out, size_t bytes, void *pool, void *stream),         \
      (out, bytes, pool, stream), fault_strikes(FAULT_DEVICE_MEMORY), CUDA_OUT_OF_MEMORY)
/* clang-format on */

/* A driver comes with the module that calls it, and so lies outside the global scope. */
static void *find_real(const char *name, void *caller)
{
    return dlsym(dlopen(module_of(caller), RTLD_LAZY | RTLD_NOLOAD), name);
}

#pragma GCC visibility push(default)
OPENCL_CALLS(INTERPOSE)
CUDA_CALLS(INTERPOSE)

int32_t clFinish(void *queue)
{
    static __typeof__(clFinish) *_Atomic real;
    if (!real)
        real = find_real("clFinish", CALLER);
    const int32_t result = real(queue);
    return reports_late() ? CL_OUT_OF_RESOURCES : result;
}

int nvrtcCreateProgram(void *program, const char *source, const char *name, int count,
                       const void *headers, const void *names)
{
    __typeof__(nvrtcCreateProgram) *real = find_real("nvrtcCreateProgram", CALLER);
    return real(program, fault_strikes(FAULT_TRAP) ? TRAP : source, name, count, headers, names);
}
#pragma GCC visibility pop
