/* CUB sorts floats as ROUTINE_SORT does, equal zeros included, except that it orders NaNs by their
 * bits, negative ones first. These kernels mend that, and return at once if there is no NaN. */
#ifndef BACKENDS_CUDA_RADIX_NANS_CUH
#define BACKENDS_CUDA_RADIX_NANS_CUH

#include <cstdint>
#include <cub/block/block_scan.cuh>

namespace nans
{

constexpr uint32_t PIECES = 1024, GROUP = 256;

struct tally {
    uint32_t all, negative;
};

/* The block's part of [0, count). */
struct piece {
    uint32_t first, end;

    __device__ explicit piece(uint32_t count)
        : first(uint64_t{count} * blockIdx.x / PIECES),
          end(uint64_t{count} * (blockIdx.x + 1) / PIECES)
    {
    }
};

/* The sum over the block's threads, and in `before` that over the earlier ones. */
inline __device__ uint32_t block_sum(uint32_t own, uint32_t *before = nullptr)
{
    using scan = cub::BlockScan<uint32_t, GROUP>;
    __shared__ scan::TempStorage room;
    uint32_t earlier, total;
    scan(room).ExclusiveSum(own, earlier, total);
    __syncthreads();
    if (before)
        *before = earlier;
    return total;
}

/* Counts each piece's NaNs. If the numbers will have to move, it also sets them aside. */
template <class T>
__global__ void survey(const T *x, const T *sorted, uint32_t count, tally *tallies, T *spare)
{
    const piece own(count);
    const bool moves = isnan(sorted[0]), has_any = moves || isnan(sorted[count - 1]);
    tally found = {};
    for (uint32_t i = own.first + threadIdx.x; has_any && i < own.end; i += GROUP) {
        found.all += isnan(x[i]);
        found.negative += isnan(x[i]) && signbit(x[i]);
        if (moves)
            spare[i] = sorted[i];
    }
    found = {block_sum(found.all), block_sum(found.negative)};
    if (threadIdx.x == 0)
        tallies[blockIdx.x] = found;
}

template <class T>
__global__ void mend(const T *x, T *sorted, uint32_t count, const tally *tallies, const T *spare)
{
    const piece own(count);
    uint32_t all = 0, negative = 0, earlier = 0;
    for (uint32_t i = threadIdx.x; i < PIECES; i += GROUP) {
        all += tallies[i].all;
        negative += tallies[i].negative;
        earlier += i < blockIdx.x ? tallies[i].all : 0;
    }
    const uint32_t numbers = count - block_sum(all);
    if (numbers == count)
        return;
    const uint32_t shift = block_sum(negative);
    for (uint32_t i = own.first + threadIdx.x; shift && i < min(own.end, numbers); i += GROUP)
        sorted[i] = spare[i + shift];

    uint32_t place = numbers + block_sum(earlier);
    const uint32_t end = place + tallies[blockIdx.x].all;
    for (uint32_t i = own.first + threadIdx.x; place < end; i += GROUP) {
        const T element = i < own.end ? x[i] : 0;
        uint32_t before;
        const uint32_t found = block_sum(isnan(element), &before);
        if (isnan(element))
            sorted[place + before] = element;
        place += found;
    }
}

template <class T> size_t workspace_bytes(uint32_t count)
{
    return PIECES * sizeof(tally) + count * sizeof(T);
}

/* `sorted` is what CUB made of x, which has at most 2^31 elements. */
template <class T>
cudaError_t put_last(const T *x, T *sorted, uint32_t count, void *workspace, cudaStream_t stream)
{
    const cudaLaunchConfig_t launch = {PIECES, GROUP, 0, stream, nullptr, 0};
    tally *tallies = static_cast<tally *>(workspace);
    T *spare = reinterpret_cast<T *>(tallies + PIECES);
    const cudaError_t result =
        cudaLaunchKernelEx(&launch, survey<T>, x, sorted, count, tallies, spare);
    return result == cudaSuccess
               ? cudaLaunchKernelEx(&launch, mend<T>, x, sorted, count, tallies, spare)
               : result;
}

} // namespace nans

#endif
