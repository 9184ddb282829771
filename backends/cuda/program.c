/* Builds, loads and starts generated kernels. */
#include "backends/cuda/compiler.h"
#include "backends/cuda/context.h"
#include "backends/cuda/prebuilt.h"
#include "backends/cuda/radix.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CARDS = 64, HOPPER = 90 };
enum { PARAMETER_BYTES = 32764 }; /* since Volta */
static_assert(sizeof(struct kernel_arguments) <= PARAMETER_BYTES, "no launch needs to be indirect");

struct kernel {
    cudaLibrary_t library;
    cudaKernel_t entry;
};

/* What the contexts of a device have in common. */
static struct card {
    _Atomic int architecture;
} cards[MOST_CARDS];

static ad_status compile(void *card, const char *source, struct kernel_binary *binary,
                         struct error *error)
{
    return compiler_compile(((struct card *)card)->architecture, source, binary, error);
}

static cudaError_t find_entry(struct kernel *kernel)
{
    const cudaError_t result = cudaLibraryGetKernel(&kernel->entry, kernel->library, KERNEL_NAME);
    /* Loading is lazy. Asking for the attributes makes it happen, and fail, here. */
    struct cudaFuncAttributes attributes;
    return result == cudaSuccess ? cudaFuncGetAttributes(&attributes, kernel->entry) : result;
}

static ad_status load(void *card, const struct kernel_binary *binary, void **loaded,
                      struct error *error)
{
    (void)card;
    struct kernel *kernel = malloc(sizeof *kernel);
    if (!kernel)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory for a kernel");
    cudaError_t result =
        cudaLibraryLoadData(&kernel->library, binary->bytes, NULL, NULL, 0, NULL, NULL, 0);
    if (result == cudaSuccess) {
        result = find_entry(kernel);
        if (result != cudaSuccess)
            cudaLibraryUnload(kernel->library);
    }
    if (result == cudaSuccess)
        *loaded = kernel;
    else
        free(kernel);
    return cuda_check(result, "load a kernel", error);
}

/* A failure of the work waited for here is sticky, so the next `finish` still reports it. */
static void unload(void *card, void *loaded)
{
    (void)card;
    struct kernel *kernel = loaded;
    cudaDeviceSynchronize();
    cudaLibraryUnload(kernel->library);
    free(kernel);
}

static ad_status start(struct context *context, void *loaded, struct kernel_arguments *arguments,
                       unsigned groups, unsigned splits, struct error *error)
{
    const struct kernel *kernel = loaded;
    void *parameters[PROGRAM_MAX_OPERANDS + 1];
    for (int i = 0; i < arguments->memory_count; i++)
        parameters[i] = &arguments->memory[i];
    parameters[arguments->memory_count] = &arguments->block;
    cudaLaunchAttribute early = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                 .val.programmaticStreamSerializationAllowed = 1};
    const cudaLaunchConfig_t config = {
        .gridDim = {groups, splits, 1},
        .blockDim = {KERNEL_MAX_GROUP_SIZE, 1, 1},
        .stream = context->stream,
        .attrs = &early,
        .numAttrs = arguments->may_start_early && context->architecture >= HOPPER,
    };
    return cuda_check(cudaLaunchKernelExC(&config, kernel->entry, parameters), "start a kernel",
                      error);
}

static ad_status interpret(struct context *context, void *loaded, struct interpretation *input,
                           struct error *error)
{
    const struct kernel *kernel = loaded;
    void *parameters[] = {input->cells, &context->far_input, &input->cell_count};
    const dim3 grid = {input->groups, input->splits, 1}, group = {KERNEL_MAX_GROUP_SIZE, 1, 1};
    cudaError_t result = cudaSuccess;
    /* Pageable memory has been read by the time that the call returns. */
    if (input->cell_count > K_NEAR_CELLS)
        result = cudaMemcpyAsync(context->far_input, input->cells,
                                 input->cell_count * sizeof *input->cells, cudaMemcpyHostToDevice,
                                 context->stream);
    if (result == cudaSuccess)
        result = cudaLaunchKernel(kernel->entry, grid, group, parameters, 0, context->stream);
    return cuda_check(result, "start the interpreting kernel", error);
}

static ad_status sort_keys(struct context *context, struct key_sort *sort, struct error *error)
{
    return cuda_check(radix_sort_keys(sort, context->stream), "start a radix sort", error);
}

static struct k_echo offer_echo(struct context *context, const void *memory, size_t bytes)
{
    if (!courier_has_room(&context->courier, memory, bytes))
        return (struct k_echo){0};
    context->ends_with_parcel = true;
    return courier_expect_echo(&context->courier, memory, bytes);
}

static struct kernel_binary find_interpreter(const char *toolchain)
{
    for (const struct prebuilt *const *built = prebuilt_interpreters; *built; built++)
        if (strcmp((*built)->toolchain, toolchain) == 0)
            return (struct kernel_binary){(void *)(*built)->bytes, (*built)->size};
    return (struct kernel_binary){0};
}

ad_status cuda_open_runner(struct context *context, const struct cudaDeviceProp *properties,
                           const struct backend_options *options, struct error *error)
{
    static const struct kernel_driver driver = {DIALECT_CUDA, compile,   load,      unload,
                                                start,        sort_keys, interpret, false};
    if (context->ordinal >= MOST_CARDS)
        return error_set(error, AD_ERROR_LIMIT, "only the first %d cards can be used", MOST_CARDS);
    const ad_status status =
        cuda_check(cudaMalloc(&context->far_input, K_INPUT_CELLS * sizeof(struct k_cell)),
                   "open the device", error);
    if (status != AD_OK)
        return status;
    cards[context->ordinal].architecture = context->architecture;
    const struct phrase toolchain = compiler_describe(context->architecture);
    const struct runner_setup setup = {
        .driver = &driver,
        .context = context,
        .device = {.is_gpu = true,
                   .units = properties->multiProcessorCount,
                   .group_size = KERNEL_MAX_GROUP_SIZE,
                   .parameter_bytes = PARAMETER_BYTES},
        .counters = &context->counters,
        .scratch = context->scratch,
        .options = options,
        .driver_device = &cards[context->ordinal],
        .toolchain = toolchain.text,
        .interpreter = find_interpreter(toolchain.text),
        .offer_echo = offer_echo,
    };
    return runner_create(&setup, &context->runner, error);
}

void cuda_close_runner(struct context *context)
{
    runner_destroy(context->runner);
    cudaFree(context->far_input);
}

void cuda_set_alone(struct context *context, bool is_alone)
{
    runner_set_alone(context->runner, is_alone);
}

struct backend_backlog cuda_backlog(const struct context *context)
{
    return runner_backlog(context->runner);
}

void cuda_tend(struct context *context)
{
    cuda_select(context);
    runner_tend(context->runner);
}
