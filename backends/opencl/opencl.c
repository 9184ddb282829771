/* The OpenCL backend: contexts, memory and the module's table. */
#include "backends/opencl/context.h"

#include <pthread.h>
#include <stdlib.h>

ad_status opencl_check(cl_int result, const char *action, struct error *error)
{
    if (result == CL_SUCCESS)
        return AD_OK;
    if (result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY)
        return error_set(error, AD_ERROR_MEMORY, "cannot %s: out of memory", action);
    return error_set(error, AD_ERROR_BACKEND, "cannot %s: OpenCL error %d", action, result);
}

ad_status opencl_allocate(struct context *context, size_t bytes, void **memory, struct error *error)
{
    cl_int result;
    cl_mem buffer = clCreateBuffer(context->handle, CL_MEM_READ_WRITE, bytes, NULL, &result);
    if (result == CL_SUCCESS) {
        /* Drivers allocate at first use, so use it. */
        const cl_uint zero = 0;
        result = clEnqueueFillBuffer(context->queue, buffer, &zero, sizeof zero, 0, sizeof zero, 0,
                                     NULL, NULL);
        if (result == CL_SUCCESS)
            *memory = buffer;
        else
            clReleaseMemObject(buffer);
    }
    if (result == CL_INVALID_BUFFER_SIZE || result == CL_OUT_OF_RESOURCES)
        result = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return opencl_check(result, "allocate device memory", error);
}

static void release(struct context *context, void *memory, size_t bytes)
{
    (void)context;
    (void)bytes;
    clReleaseMemObject(memory);
}

static ad_status finish(struct context *context, struct error *error)
{
    const cl_int result = clFinish(context->queue), late = context->late;
    context->late = CL_SUCCESS;
    return opencl_check(late == CL_SUCCESS ? result : late, "finish the device's work", error);
}

/* No error code means a loss on every driver, so this sees whether the least work still fails. The
 * first attempt may only report earlier work. */
static bool is_lost(struct context *context)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        cl_uint word;
        struct error error;
        const cl_int result = clEnqueueReadBuffer(context->queue, context->scratch, CL_TRUE, 0,
                                                  sizeof word, &word, 0, NULL, NULL);
        if (opencl_check(result, "read", &error) != AD_ERROR_BACKEND)
            return false;
    }
    return true;
}

/* Memory belongs to an OpenCL context, so all of ours on one device share one of those. */
static pthread_mutex_t handles_lock = PTHREAD_MUTEX_INITIALIZER;

static cl_int join_handle(struct context *context)
{
    struct opencl_device *device = context->device;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    cl_int result = CL_SUCCESS;
    pthread_mutex_lock(&handles_lock);
    if (device->context_count == 0)
        device->handle = clCreateContext(properties, 1, &device->id, NULL, NULL, &result);
    if (result == CL_SUCCESS) {
        context->handle = device->handle;
        device->context_count++;
    }
    pthread_mutex_unlock(&handles_lock);
    return result;
}

static void leave_handle(struct opencl_device *device)
{
    pthread_mutex_lock(&handles_lock);
    if (--device->context_count == 0)
        clReleaseContext(device->handle);
    pthread_mutex_unlock(&handles_lock);
}

static void close_context(struct context *context)
{
    if (context->queue)
        clFinish(context->queue);
    runner_destroy(context->runner);
    if (context->arguments)
        clReleaseMemObject(context->arguments);
    if (context->scratch)
        clReleaseMemObject(context->scratch);
    if (context->queue)
        clReleaseCommandQueue(context->queue);
    if (context->handle)
        leave_handle(context->device);
    free(context);
}

static cl_int open_queue(struct context *context)
{
    cl_int result = join_handle(context);
    if (result == CL_SUCCESS)
        context->queue = clCreateCommandQueue(context->handle, context->device->id, 0, &result);
    return result;
}

static ad_status open_context(const struct backend_options *options, int ordinal,
                              struct context **opened, struct error *error)
{
    struct opencl_device *device = opencl_find_device(ordinal);
    if (!device)
        return error_set(error, AD_ERROR_DEVICE, "there is no OpenCL device %d", ordinal);
    struct context *context = calloc(1, sizeof *context);
    if (!context)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory for an OpenCL context");
    context->device = device;
    opencl_prepare_gemm(device);

    ad_status status = opencl_check(open_queue(context), "open the device", error);
    if (status == AD_OK)
        status = opencl_allocate(context, KERNEL_SCRATCH_BYTES, &context->scratch, error);
    if (status == AD_OK)
        status = opencl_allocate(context, OPENCL_ARGUMENTS_BYTES, &context->arguments, error);
    if (status == AD_OK)
        status = opencl_open_runner(context, &device->threads, options, error);
    if (status == AD_OK)
        status = finish(context, error);
    if (status == AD_OK)
        *opened = context;
    else
        close_context(context);
    return status;
}

/* OpenCL refuses to copy no bytes. */
static ad_status upload(struct context *context, void *memory, size_t offset, const void *host,
                        size_t bytes, struct error *error)
{
    if (bytes == 0)
        return AD_OK;
    const cl_int result =
        clEnqueueWriteBuffer(context->queue, memory, CL_FALSE, offset, bytes, host, 0, NULL, NULL);
    return opencl_check(result, "copy to the device", error);
}

static ad_status download(struct context *context, void *memory, size_t offset, void *host,
                          size_t bytes, struct error *error)
{
    if (bytes == 0)
        return AD_OK;
    const cl_int result =
        clEnqueueReadBuffer(context->queue, memory, CL_FALSE, offset, bytes, host, 0, NULL, NULL);
    return opencl_check(result, "copy from the device", error);
}

static ad_status run_program(struct context *context, const struct launch *launch,
                             struct error *error)
{
    return runner_run(context->runner, launch, error);
}

static ad_status run_routine(struct context *context, const struct routine *routine,
                             struct routine_memory *memory, struct error *error)
{
    return runner_run_routine(context->runner, routine, memory, error);
}

static struct backend_counters counters(const struct context *context)
{
    return context->counters;
}

BACKEND_EXPORT const struct backend arrayd_backend = {
    .abi = BACKEND_ABI,
    .probe = opencl_probe,
    .open = open_context,
    .close = close_context,
    .allocate = opencl_allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .run_program = run_program,
    .run_gemm = opencl_run_gemm,
    .run_routine = run_routine,
    .finish = finish,
    .is_lost = is_lost,
    .counters = counters,
    .set_alone = opencl_set_alone,
    .backlog = opencl_backlog,
    .tend = opencl_tend,
};
