#include "backends/cuda/courier_kernel.h"

typedef uint64_t k_word;
#include "backends/kernel/skeleton/layout.h"

static __global__ void fill_cells(const volatile uint32_t *words, volatile uint64_t *cells)
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
    cells[threadIdx.x] = K_CELL(words[threadIdx.x]);
}

cudaError_t courier_load_kernel(bool *overlaps)
{
    cudaFuncAttributes attributes = {};
    const cudaError_t result = cudaFuncGetAttributes(&attributes, fill_cells);
    *overlaps = attributes.ptxVersion >= 90;
    return result;
}

cudaError_t courier_start_kernel(const uint32_t *words, unsigned count, uint64_t *cells,
                                 bool overlaps, cudaStream_t stream)
{
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t launch = {dim3(1), dim3(count), 0, stream, &early, overlaps ? 1U : 0U};
    return cudaLaunchKernelEx(&launch, fill_cells, words, cells);
}
