#include "backends/cuda/courier_kernel.h"

static __global__ void fill_cells(const uint8_t *memory, unsigned bytes, volatile uint64_t *cells)
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
    const unsigned first = threadIdx.x * COURIER_CELL_BYTES;
    uint64_t cell = UINT64_C(1) << 32;
    for (unsigned i = 0; i < COURIER_CELL_BYTES; i++)
        if (first + i < bytes)
            cell |= static_cast<uint64_t>(__ldcg(memory + first + i)) << 8 * i;
    cells[threadIdx.x] = cell;
}

cudaError_t courier_start_kernel(const void *memory, unsigned bytes, uint64_t *cells, bool overlaps,
                                 cudaStream_t stream)
{
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const dim3 threads((bytes + COURIER_CELL_BYTES - 1) / COURIER_CELL_BYTES);
    const cudaLaunchConfig_t launch = {dim3(1), threads, 0, stream, &early, overlaps ? 1U : 0U};
    return cudaLaunchKernelEx(&launch, fill_cells, static_cast<const uint8_t *>(memory), bytes,
                              cells);
}

cudaError_t courier_load_kernel(bool *overlaps)
{
    cudaFuncAttributes attributes = {};
    const cudaError_t result = cudaFuncGetAttributes(&attributes, fill_cells);
    *overlaps = attributes.ptxVersion >= 90;
    return result;
}
