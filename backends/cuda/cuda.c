/* The CUDA backend: devices, memory and the module's table. */
#include "backends/cuda/context.h"
#include "backends/kernel/gpu.h"

#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_MAJOR = 7 }; /* Volta, for its large kernel parameters */

ad_status cuda_check(cudaError_t result, const char *action, struct error *error)
{
    if (result == cudaSuccess)
        return AD_OK;
    cudaGetLastError();
    const ad_status status =
        result == cudaErrorMemoryAllocation ? AD_ERROR_MEMORY : AD_ERROR_BACKEND;
    return error_set(error, status, "cannot %s: %s", action, cudaGetErrorString(result));
}

void cuda_select(struct context *context)
{
    int current;
    context->ends_with_parcel = false;
    if (cudaGetDevice(&current) != cudaSuccess || current != context->ordinal)
        cudaSetDevice(context->ordinal);
}

static ad_status read_properties(int ordinal, struct cudaDeviceProp *properties,
                                 struct error *error)
{
    return cuda_check(cudaGetDeviceProperties(properties, ordinal), "describe a device", error);
}

static void describe(const struct cudaDeviceProp *properties, struct device_info *info)
{
    *info = (struct device_info){.has_float64 = true,
                                 .compiles_programs = true,
                                 .splits_deep_products = true,
                                 .memory_bytes = properties->totalGlobalMem,
                                 .largest_buffer_bytes = properties->totalGlobalMem};
    snprintf(info->description, sizeof info->description, "%.100s, sm_%d%d, %d multiprocessors",
             properties->name, properties->major, properties->minor,
             properties->multiProcessorCount);
    gpu_describe(info, properties->multiProcessorCount);
    gpu_identify(info, (const unsigned char *)properties->uuid.bytes);
}

static ad_status probe(const struct backend_options *options, struct device_info *devices,
                       int capacity, int *count, struct error *error)
{
    (void)options;
    int driver = 0, found = 0;
    *count = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        return error_set(error, AD_ERROR_DEVICE, "no NVIDIA driver is installed");
    const cudaError_t result = cudaGetDeviceCount(&found);
    if (result != cudaSuccess || found == 0)
        return error_set(error, AD_ERROR_DEVICE, "no CUDA device can be used: %s",
                         cudaGetErrorString(result == cudaSuccess ? cudaErrorNoDevice : result));

    for (; *count < found && *count < capacity; ++*count) {
        struct cudaDeviceProp properties;
        const ad_status status = read_properties(*count, &properties, error);
        if (status != AD_OK)
            return status;
        describe(&properties, &devices[*count]);
    }
    return AD_OK;
}

static void close_context(struct context *context)
{
    if (context->stream)
        cudaStreamSynchronize(context->stream);
    cuda_close_libraries(context);
    cuda_close_runner(context);
    if (context->blas)
        cublasDestroy(context->blas);
    courier_close(&context->courier);
    cudaFree(context->workspace);
    cudaFree(context->scratch);
    if (context->plain_stream)
        cudaStreamDestroy(context->plain_stream);
    if (context->urgent_stream)
        cudaStreamDestroy(context->urgent_stream);
    free(context);
}

/* After a fault no parcel arrives, and `finish` finds out why. */
static bool is_finished(struct context *context)
{
    if (context->ends_with_parcel)
        return courier_has_arrived(&context->courier);
    const cudaError_t result = cudaStreamQuery(context->stream);
    cudaGetLastError();
    return result != cudaErrorNotReady;
}

static ad_status finish(struct context *context, struct error *error)
{
    const bool has_ended =
        context->ends_with_parcel && !context->has_released && is_finished(context);
    cudaError_t result = has_ended ? cudaSuccess : cudaStreamSynchronize(context->stream);
    context->ends_with_parcel = false;
    if (!courier_deliver(&context->courier) && result == cudaSuccess)
        return error_set(error, AD_ERROR_BACKEND, "a kernel ended without sending its result");
    if (result == cudaSuccess && context->has_released) {
        context->has_released = false;
        result = cudaMemPoolTrimTo(context->pool, 0);
    }
    return cuda_check(result, "finish the device's work", error);
}

/* A sticky error, whichever library met it, is one that comes back after it has been cleared. */
static bool is_lost(struct context *context)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        const cudaError_t result = cudaStreamQuery(context->stream);
        cudaGetLastError();
        if (result == cudaSuccess || result == cudaErrorNotReady)
            return false;
    }
    return true;
}

static cudaError_t open_device(struct context *context)
{
    int lowest = 0, highest = 0, no = 0;
    cudaError_t result = cudaSetDevice(context->ordinal);
    if (result == cudaSuccess)
        result = cudaDeviceGetStreamPriorityRange(&lowest, &highest);
    if (result == cudaSuccess)
        result =
            cudaStreamCreateWithPriority(&context->plain_stream, cudaStreamNonBlocking, lowest);
    if (result == cudaSuccess)
        result =
            cudaStreamCreateWithPriority(&context->urgent_stream, cudaStreamNonBlocking, highest);
    context->stream = context->plain_stream;
    if (result == cudaSuccess)
        result = cudaDeviceGetDefaultMemPool(&context->pool, context->ordinal);
    /* Or an allocation could make its stream wait for another's work. */
    if (result == cudaSuccess)
        result =
            cudaMemPoolSetAttribute(context->pool, cudaMemPoolReuseAllowInternalDependencies, &no);
    if (result == cudaSuccess)
        result = cudaMalloc(&context->scratch, KERNEL_SCRATCH_BYTES);
    if (result == cudaSuccess)
        result = courier_open(&context->courier);
    return result;
}

static ad_status open_context(const struct backend_options *options, int ordinal,
                              struct context **opened, struct error *error)
{
    struct cudaDeviceProp properties;
    ad_status status = read_properties(ordinal, &properties, error);
    if (status != AD_OK)
        return status;
    if (properties.major < OLDEST_MAJOR)
        return error_set(error, AD_ERROR_UNSUPPORTED,
                         "%.100s is older than Volta; use it through OpenCL", properties.name);
    struct context *context = calloc(1, sizeof *context);
    if (!context)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory for a CUDA context");
    context->ordinal = ordinal;
    context->architecture = 10 * properties.major + properties.minor;

    status = cuda_check(open_device(context), "open the device", error);
    if (status == AD_OK)
        status = cuda_open_runner(context, &properties, options, error);
    if (status == AD_OK)
        status = cuda_open_blas(context, error);
    if (status == AD_OK)
        status = finish(context, error);
    if (status == AD_OK)
        *opened = context;
    else
        close_context(context);
    return status;
}

static ad_status allocate(struct context *context, size_t bytes, void **memory, struct error *error)
{
    cuda_select(context);
    const cudaError_t result =
        cudaMallocFromPoolAsync(memory, bytes, context->pool, context->stream);
    return cuda_check(result, "allocate device memory", error);
}

static void release(struct context *context, void *memory, size_t bytes)
{
    (void)bytes;
    cudaFreeAsync(memory, context->stream);
    context->has_released = true;
}

static ad_status upload(struct context *context, void *memory, size_t offset, const void *host,
                        size_t bytes, struct error *error)
{
    cuda_select(context);
    const cudaError_t result = cudaMemcpyAsync((char *)memory + offset, host, bytes,
                                               cudaMemcpyHostToDevice, context->stream);
    return cuda_check(result, "copy to the device", error);
}

static ad_status download(struct context *context, void *memory, size_t offset, void *host,
                          size_t bytes, struct error *error)
{
    const char *source = (char *)memory + offset;
    if (context->ends_with_parcel && courier_claim_echo(&context->courier, source, host, bytes))
        return AD_OK;
    cuda_select(context);
    if (courier_has_room(&context->courier, source, bytes)) {
        const cudaError_t result =
            courier_send(&context->courier, source, host, bytes, context->stream);
        context->ends_with_parcel = result == cudaSuccess;
        return cuda_check(result, "copy from the device", error);
    }
    const cudaError_t result =
        cudaMemcpyAsync(host, source, bytes, cudaMemcpyDeviceToHost, context->stream);
    return cuda_check(result, "copy from the device", error);
}

static ad_status run_program(struct context *context, const struct launch *launch,
                             struct error *error)
{
    cuda_select(context);
    const ad_status status = runner_run(context->runner, launch, error);
    context->ends_with_parcel &= status == AD_OK;
    return status;
}

static ad_status run_routine(struct context *context, const struct routine *routine,
                             struct routine_memory *memory, struct error *error)
{
    cuda_select(context);
    return runner_run_routine(context->runner, routine, memory, error);
}

static void set_urgent(struct context *context, bool is_urgent)
{
    cudaStream_t old = context->stream;
    context->stream = is_urgent ? context->urgent_stream : context->plain_stream;
    if (cuda_bind_blas(context) != CUBLAS_STATUS_SUCCESS) {
        context->stream = old;
        cuda_bind_blas(context);
    }
}

static struct backend_counters counters(const struct context *context)
{
    return context->counters;
}

BACKEND_EXPORT const struct backend arrayd_backend = {
    .abi = BACKEND_ABI,
    .probe = probe,
    .open = open_context,
    .close = close_context,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .pin = cuda_pin,
    .unpin = cuda_unpin,
    .run_program = run_program,
    .run_gemm = cuda_run_gemm,
    .run_routine = run_routine,
    .run_library = cuda_run_library,
    .set_urgent = set_urgent,
    .is_finished = is_finished,
    .finish = finish,
    .is_lost = is_lost,
    .counters = counters,
    .set_alone = cuda_set_alone,
    .backlog = cuda_backlog,
    .tend = cuda_tend,
};
