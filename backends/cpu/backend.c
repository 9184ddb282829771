/* The CPU backend. Every call finishes its work before it returns. */
#include "backends/backend.h"

#include "backends/cpu/blas_core.h"
#include "backends/cpu/executor.h"
#include "backends/cpu/gemm.h"
#include "backends/cpu/host.h"
#include "backends/cpu/library/fourier.h"
#include "backends/cpu/library/matrices.h"
#include "backends/cpu/loops/loops.h"
#include "backends/cpu/memory.h"
#include "backends/cpu/routines/routines.h"

#include <stdio.h>
#include <stdlib.h>

/* What one thread does in roughly 10 ms. */
enum {
    SLICE_INSTRUCTIONS = (1 << 25) / SLOWDOWN,
    SLICE_MULTIPLY_ADDS = 1 << 29,
    SLICE_BYTES = 1 << 26
};

struct context {
    struct crew *crew;
    struct executor *executor;
    struct fourier_cache plans;
    uint64_t launches;
};

static ad_status cpu_probe(const struct backend_options *options, struct device_info *devices,
                           int capacity, int *count, struct error *error)
{
    if (capacity < 1)
        return error_set(error, AD_ERROR_LIMIT, "there is no room to list the CPU");
    gemm_prepare();
    const uint64_t bytes = host_memory_bytes();
    devices[0] = (struct device_info){
        .identity = "host",
        .has_float64 = true,
        .memory_bytes = bytes,
        .largest_buffer_bytes = bytes,
        .slice_instructions = (int64_t)SLICE_INSTRUCTIONS * options->threads,
        .slice_multiply_adds = (int64_t)SLICE_MULTIPLY_ADDS * options->threads,
        .slice_bytes = (int64_t)SLICE_BYTES * options->threads,
    };
    snprintf(devices[0].description, sizeof devices[0].description,
             "%.80s, %d thread%s, %s, OpenBLAS %s", host_processor_name().text, options->threads,
             options->threads == 1 ? "" : "s", loops_get()->name, blas_core_name());
    *count = 1;
    return AD_OK;
}

static void cpu_close(struct context *context)
{
    fourier_clear(&context->plans);
    if (context->executor)
        executor_destroy(context->executor);
    if (context->crew)
        crew_destroy(context->crew);
    free(context);
}

static ad_status cpu_open(const struct backend_options *options, int ordinal,
                          struct context **result, struct error *error)
{
    if (ordinal != 0)
        return error_set(error, AD_ERROR_DEVICE, "there is no CPU device %d, only 0", ordinal);
    struct context *context = calloc(1, sizeof *context);
    if (!context)
        return error_set(error, AD_ERROR_MEMORY, "no memory to open the CPU");

    ad_status status = crew_create(options->threads, &context->crew, error);
    if (status == AD_OK)
        status = executor_create(context->crew, &context->executor, error);
    if (status == AD_OK)
        *result = context;
    else
        cpu_close(context);
    return status;
}

static ad_status cpu_allocate(struct context *context, size_t bytes, void **memory,
                              struct error *error)
{
    (void)context;
    *memory = memory_allocate(bytes);
    if (!*memory)
        return error_set(error, AD_ERROR_MEMORY, "the system refused %s of memory",
                         text_bytes(bytes).text);
    return AD_OK;
}

static void cpu_release(struct context *context, void *memory, size_t bytes)
{
    (void)context;
    memory_release(memory, bytes);
}

static ad_status cpu_upload(struct context *context, void *memory, size_t offset, const void *host,
                            size_t bytes, struct error *error)
{
    (void)context, (void)error;
    memcpy((char *)memory + offset, host, bytes);
    return AD_OK;
}

static ad_status cpu_download(struct context *context, void *memory, size_t offset, void *host,
                              size_t bytes, struct error *error)
{
    (void)context, (void)error;
    memcpy(host, (const char *)memory + offset, bytes);
    return AD_OK;
}

static ad_status cpu_run_program(struct context *context, const struct launch *launch,
                                 struct error *error)
{
    context->launches++;
    return executor_run(context->executor, launch, error);
}

static ad_status cpu_run_gemm(struct context *context, const struct gemm *gemm, struct error *error)
{
    (void)error;
    context->launches++;
    gemm_run(context->crew, gemm);
    return AD_OK;
}

static ad_status cpu_run_library(struct context *context, const struct routine *routine,
                                 struct routine_memory *memory, struct error *error)
{
    context->launches++;
    return routine->kind == ROUTINE_FFT
               ? fourier_run(&context->plans, context->crew, routine, memory, error)
               : matrices_run(context->crew, routine, memory, error);
}

static ad_status cpu_run_routine(struct context *context, const struct routine *routine,
                                 struct routine_memory *memory, struct error *error)
{
    context->launches++;
    if (routine->kind == ROUTINE_SORT)
        return sort_run(context->crew, routine, memory, error);
    if (routine->kind == ROUTINE_SCAN)
        return scan_run(context->crew, routine, memory, error);
    scatter_run(context->crew, routine, memory);
    return AD_OK;
}

static ad_status cpu_finish(struct context *context, struct error *error)
{
    (void)context, (void)error;
    return AD_OK;
}

static struct backend_counters cpu_counters(const struct context *context)
{
    return (struct backend_counters){.launches = context->launches};
}

BACKEND_EXPORT const struct backend arrayd_backend = {
    .abi = BACKEND_ABI,
    .probe = cpu_probe,
    .open = cpu_open,
    .close = cpu_close,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .upload = cpu_upload,
    .download = cpu_download,
    .run_program = cpu_run_program,
    .run_gemm = cpu_run_gemm,
    .run_library = cpu_run_library,
    .run_routine = cpu_run_routine,
    .finish = cpu_finish,
    .counters = cpu_counters,
};
