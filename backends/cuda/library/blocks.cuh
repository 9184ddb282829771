/* For kernels that give each matrix to one block of threads. */
#ifndef BACKENDS_CUDA_LIBRARY_BLOCKS_CUH
#define BACKENDS_CUDA_LIBRARY_BLOCKS_CUH

#include "backends/cuda/library/device.cuh"

constexpr int MAX_GROUP = 512;
constexpr size_t SHARED_BYTES = 40 << 10;

inline __device__ int lane()
{
    return (int)threadIdx.x % WARP;
}

/* Calls body(j) for this warp's share of the columns [first, end). */
template <class F> __device__ void for_columns(int first, int end, F body)
{
    for (int j = first + (int)threadIdx.x / WARP; j < end; j += (int)blockDim.x / WARP)
        body(j);
}

template <class F> __device__ void for_rows(int first, int end, F body)
{
    for (int i = first + lane(); i < end; i += WARP)
        body(i);
}

inline spread block_each(const stack &a, int64_t columns)
{
    constexpr int COLUMNS_PER_WARP = 4;
    spread threads = spread_over(a.count, 1);
    threads.group = dim3(whole_warps(columns * WARP / COLUMNS_PER_WARP, MAX_GROUP));
    return threads;
}

#endif
