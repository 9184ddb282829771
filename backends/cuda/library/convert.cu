#include "backends/cuda/library/device.cuh"

namespace
{

template <class T> __global__ void point(stack a, void **pointers)
{
    for_share(a.count, [&](int64_t item) { pointers[item] = matrix_at<T>(a, item); });
}

/* Each row is traced back through the swaps by a thread of its own, a block's worth of swaps at a
 * time. A pivot out of range swaps nothing. */
__global__ void permute(stack a, const int64_t *pivots, int64_t *rows, int8_t *signs)
{
    __shared__ int others[GROUP];
    const int rank = (int)min(a.rows, a.columns), width = (int)blockDim.x;
    const int64_t padded_rows = (a.rows + width - 1) / width * width;
    for_items(a.count, [&](int64_t item) {
        for_share(padded_rows, [&](int64_t i) {
            int row = (int)i, swaps = 0;
            for (int first = (rank - 1) / width * width; first >= 0; first -= width) {
                const int own = first + (int)threadIdx.x;
                const int64_t pivot = own < rank ? pivots[item * rank + own] : 0;
                const int partner = pivot > own && pivot <= a.rows ? (int)pivot - 1 : own;
                others[threadIdx.x] = partner;
                swaps += __syncthreads_count(partner != own);
#pragma unroll 16
                for (int j = width - 1; j >= 0; j--) {
                    const int other = others[j];
                    row = row == first + j ? other : row == other ? first + j : row;
                }
                __syncthreads();
            }
            if (i < a.rows)
                rows[item * a.rows + i] = row;
            if (i == 0)
                signs[item] = swaps % 2 ? -1 : 1;
        });
    });
}

/* Whatever is not finite reaches the diagonal. One warp takes an item. */
template <class T> __global__ void judge_cholesky(stack l, const int *infos, bool *ok)
{
    for_items(l.count, [&](int64_t item) {
        int failed = infos[item] != 0;
        for_share(l.rows, [&](int64_t i) {
            const part_of<T> x = re(matrix_at<T>(l, item)[i * l.rows + i]);
            failed |= !(x > 0 && isfinite(x));
        });
        failed = lane_max(failed);
        if (threadIdx.x == 0)
            ok[item] = !failed;
    });
}

template <class T> __global__ void reshape(stack from, bool adjoint, stack to)
{
    for_items(to.count, [&](int64_t item) {
        for_share(to.rows * to.columns, [&](int64_t i) {
            const int64_t row = adjoint ? i / to.rows : i % to.rows;
            const int64_t column = adjoint ? i % to.rows : i / to.rows;
            const bool inside = row < from.rows && column < from.columns;
            const T x = inside ? matrix_at<T>(from, item)[column * from.rows + row] : T(0);
            matrix_at<T>(to, item)[i] = adjoint ? conjugate(x) : x;
        });
    });
}

template <class R> __global__ void unpack(stack packed, const void *values, void *vectors)
{
    const int64_t n = packed.rows;
    for_items(packed.count, [&](int64_t item) {
        const R *x = matrix_at<R>(packed, item);
        for_share(n * n, [&](int64_t i) {
            const R imaginary = static_cast<const complex<R> *>(values)[item * n + i / n].imag();
            const bool first = imaginary > 0 && i + n < n * n, second = imaginary < 0 && i >= n;
            static_cast<complex<R> *>(vectors)[item * n * n + i] =
                second ? complex<R>(x[i - n], -x[i]) : complex<R>(x[i], first ? x[i + n] : 0);
        });
    });
}

} // namespace

cudaError_t convert_to_pointers(stack a, void **pointers)
{
    return start(TYPED(point, a), a, spread_over(1, a.count), pointers);
}

cudaError_t convert_pivots(stack a, const int64_t *pivots, int64_t *rows, int8_t *signs)
{
    return start(permute, a, spread_over(a.count, a.rows), pivots, rows, signs);
}

cudaError_t convert_cholesky_infos(stack l, const int *infos, bool *ok)
{
    return start(TYPED(judge_cholesky, l), l, spread_over(l.count, WARP), infos, ok);
}

cudaError_t convert_shape(stack from, bool adjoint, stack to)
{
    const spread threads = spread_over(to.count, to.rows * to.columns);
    return start(TYPED(reshape, from), from, threads, adjoint, to);
}

cudaError_t convert_eigenvectors(stack packed, const void *values, void *vectors)
{
    return start(packed.type == AD_FLOAT32 ? unpack<float> : unpack<double>, packed,
                 spread_over(packed.count, packed.rows * packed.columns), values, vectors);
}
