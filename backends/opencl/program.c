/* Builds, loads and starts generated kernels. */
#include "backends/opencl/context.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct kernel {
    cl_kernel entry; /* keeps its program alive */
    size_t group_size;
    pthread_mutex_t lock; /* its arguments are shared until it has been queued */
};

static ad_status build(const struct opencl_device *device, cl_program program, struct error *error)
{
    const cl_int result =
        clBuildProgram(program, 1, &device->id, device->build_options, NULL, NULL);
    ad_status status = opencl_check(result, "compile a kernel", error);
    size_t size = 0;
    if (result != CL_BUILD_PROGRAM_FAILURE ||
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size))
        return status;

    char *log = calloc(size + 1, 1);
    if (log && !clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL))
        status = error_set(error, AD_ERROR_BACKEND, "cannot compile a kernel: %s", log);
    free(log);
    return status;
}

static cl_int copy_binary(cl_program program, struct kernel_binary *binary)
{
    cl_int result = clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary->size,
                                     &binary->size, NULL);
    if (result != CL_SUCCESS)
        return result;
    binary->bytes = malloc(binary->size);
    if (!binary->bytes)
        return CL_OUT_OF_HOST_MEMORY;
    result =
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary->bytes, &binary->bytes, NULL);
    if (result != CL_SUCCESS)
        free(binary->bytes);
    return result;
}

static ad_status compile(void *owner, const char *source, struct kernel_binary *binary,
                         struct error *error)
{
    const struct opencl_device *device = owner;
    if (device->loads_source) {
        *binary = (struct kernel_binary){strdup(source), strlen(source)};
        return opencl_check(binary->bytes ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "keep a kernel",
                            error);
    }
    cl_int result;
    cl_program program = clCreateProgramWithSource(device->handle, 1, &source, NULL, &result);
    if (result != CL_SUCCESS)
        return opencl_check(result, "create a program", error);
    ad_status status = build(device, program, error);
    if (status == AD_OK)
        status = opencl_check(copy_binary(program, binary), "read a compiled kernel", error);
    clReleaseProgram(program);
    return status;
}

static void unload(void *owner, void *loaded)
{
    (void)owner;
    struct kernel *kernel = loaded;
    if (kernel->entry)
        clReleaseKernel(kernel->entry);
    pthread_mutex_destroy(&kernel->lock);
    free(kernel);
}

static cl_int find_entry(struct opencl_device *device, cl_program program, void **loaded)
{
    struct kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return CL_OUT_OF_HOST_MEMORY;
    pthread_mutex_init(&kernel->lock, NULL);
    cl_int result;
    size_t sizes[3];
    kernel->entry = clCreateKernel(program, KERNEL_NAME, &result);
    if (result == CL_SUCCESS)
        result =
            clGetKernelWorkGroupInfo(kernel->entry, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                     sizeof sizes, sizes, NULL);
    if (result != CL_SUCCESS) {
        unload(device, kernel);
        return result;
    }
    kernel->group_size = sizes[0];
    *loaded = kernel;
    return CL_SUCCESS;
}

static ad_status load(void *owner, const struct kernel_binary *binary, void **loaded,
                      struct error *error)
{
    struct opencl_device *device = owner;
    cl_int result;
    const char *text = binary->bytes;
    const unsigned char *bytes = binary->bytes;
    cl_program program =
        device->loads_source
            ? clCreateProgramWithSource(device->handle, 1, &text, &binary->size, &result)
            : clCreateProgramWithBinary(device->handle, 1, &device->id, &binary->size, &bytes, NULL,
                                        &result);
    if (result != CL_SUCCESS)
        return opencl_check(result, "load a kernel", error);
    ad_status status = build(device, program, error);
    if (status == AD_OK)
        status = opencl_check(find_entry(device, program, loaded), "load a kernel", error);
    clReleaseProgram(program);
    return status;
}

/* Blocking, because the bytes are only borrowed. */
static cl_int send_arguments(struct context *context, const void *arguments, size_t bytes)
{
    const cl_int result = clEnqueueWriteBuffer(context->queue, context->arguments, CL_TRUE, 0,
                                               bytes, arguments, 0, NULL, NULL);
    if (context->late == CL_SUCCESS)
        context->late = result;
    return result;
}

struct parameter {
    size_t bytes;
    const void *value;
};

static cl_int enqueue(struct context *context, struct kernel *kernel,
                      const struct parameter *parameters, int count, unsigned groups,
                      unsigned splits)
{
    const size_t grid[] = {groups * kernel->group_size, splits}, group[] = {kernel->group_size, 1};
    cl_int result = CL_SUCCESS;
    pthread_mutex_lock(&kernel->lock);
    for (int i = 0; i < count && result == CL_SUCCESS; i++)
        result =
            clSetKernelArg(kernel->entry, (cl_uint)i, parameters[i].bytes, parameters[i].value);
    if (result == CL_SUCCESS)
        result = clEnqueueNDRangeKernel(context->queue, kernel->entry, 2, NULL, grid, group, 0,
                                        NULL, NULL);
    pthread_mutex_unlock(&kernel->lock);
    return result == CL_SUCCESS ? clFlush(context->queue) : result;
}

static ad_status start(struct context *context, void *kernel, struct kernel_arguments *arguments,
                       unsigned groups, unsigned splits, struct error *error)
{
    struct parameter parameters[PROGRAM_MAX_OPERANDS + 1];
    const int count = arguments->memory_count;
    for (int i = 0; i < count; i++)
        parameters[i] = (struct parameter){sizeof(cl_mem), &arguments->memory[i]};
    parameters[count] = (struct parameter){arguments->block_bytes, &arguments->block};
    cl_int result = CL_SUCCESS;
    if (arguments->indirect) {
        parameters[count] = (struct parameter){sizeof(cl_mem), &context->arguments};
        result = send_arguments(context, &arguments->block, arguments->block_bytes);
    }
    if (result == CL_SUCCESS)
        result = enqueue(context, kernel, parameters, count + 1, groups, splits);
    return opencl_check(result, "start a kernel", error);
}

static ad_status interpret(struct context *context, void *kernel, struct interpretation *input,
                           struct error *error)
{
    struct parameter parameters[2 + K_OPERANDS] = {{sizeof(cl_mem), &context->arguments},
                                                   {sizeof(cl_uint), &input->cell_count}};
    for (int slot = 0; slot < K_OPERANDS; slot++)
        parameters[2 + slot] = (struct parameter){sizeof(cl_mem), &input->memory[slot]};
    cl_int result = send_arguments(context, input->cells, input->cell_count * sizeof *input->cells);
    if (result == CL_SUCCESS)
        result = enqueue(context, kernel, parameters, 2 + K_OPERANDS, input->groups, input->splits);
    return opencl_check(result, "start the interpreting kernel", error);
}

ad_status opencl_open_runner(struct context *context, const struct kernel_device *threads,
                             const struct backend_options *options, struct error *error)
{
    static const struct kernel_driver driver = {DIALECT_OPENCL, compile, load,      unload,
                                                start,          NULL,    interpret, true};
    const struct runner_setup setup = {
        .driver = &driver,
        .context = context,
        .device = *threads,
        .counters = &context->counters,
        .scratch = context->scratch,
        .options = options,
        .driver_device = context->device,
        .toolchain = context->device->toolchain,
    };
    return runner_create(&setup, &context->runner, error);
}

void opencl_set_alone(struct context *context, bool is_alone)
{
    runner_set_alone(context->runner, is_alone);
}

struct backend_backlog opencl_backlog(const struct context *context)
{
    return runner_backlog(context->runner);
}

void opencl_tend(struct context *context)
{
    runner_tend(context->runner);
}
