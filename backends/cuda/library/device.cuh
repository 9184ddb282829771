/* What the kernels of kernels.h share. */
#ifndef BACKENDS_CUDA_LIBRARY_DEVICE_CUH
#define BACKENDS_CUDA_LIBRARY_DEVICE_CUH

#include "backends/cuda/library/kernels.h"

#include <algorithm>
#include <cuda/std/complex>
#include <cuda/std/limits>

using cuda::std::complex;
using cuda::std::numeric_limits;

constexpr int WARP = 32, GROUP = 256, MAX_GRID_SIDE = 65535;
constexpr unsigned ALL_LANES = ~0u;

/* Real and complex numbers alike. */
template <class T> struct number {
    using part = T;
    static __device__ T make(part real, part)
    {
        return real;
    }
    static __device__ part real(T x)
    {
        return x;
    }
    static __device__ part imaginary(T)
    {
        return 0;
    }
};

template <class R> struct number<complex<R>> {
    using part = R;
    static __device__ complex<R> make(R real, R imaginary)
    {
        return {real, imaginary};
    }
    static __device__ R real(complex<R> x)
    {
        return x.real();
    }
    static __device__ R imaginary(complex<R> x)
    {
        return x.imag();
    }
};

template <class T> using part_of = typename number<T>::part;

template <class T> __device__ part_of<T> re(T x)
{
    return number<T>::real(x);
}

template <class T> __device__ part_of<T> im(T x)
{
    return number<T>::imaginary(x);
}

template <class T> __device__ T conjugate(T x)
{
    return number<T>::make(re(x), -im(x));
}

/* The library's complex product spends most of its time on infinities. */
template <class R> __device__ R times(R a, R b)
{
    return a * b;
}

template <class R> __device__ complex<R> times(complex<R> a, complex<R> b)
{
    return {re(a) * re(b) - im(a) * im(b), re(a) * im(b) + im(a) * re(b)};
}

/* Combines the values of `width` neighbouring lanes, and gives each of them the same result. */
template <class V, class F> __device__ V across_lanes(V value, F combine, int width = WARP)
{
    for (int distance = width / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

template <class V> __device__ V lane_sum(V value, int width = WARP)
{
    return across_lanes(
        value, [](V a, V b) { return a + b; }, width);
}

template <class R> __device__ complex<R> lane_sum(complex<R> value, int width = WARP)
{
    return {lane_sum(re(value), width), lane_sum(im(value), width)};
}

template <class V> __device__ V lane_max(V value)
{
    return across_lanes(value, [](V a, V b) { return a > b ? a : b; });
}

template <class T> __device__ T *matrix_at(const stack &a, int64_t item)
{
    return static_cast<T *>(a.first) + item * a.rows * a.columns;
}

/* For a kernel started by `spread`: calls body(item) in every thread that shares that item. */
template <class F> __device__ void for_items(int64_t count, F body)
{
    for (int64_t item = blockIdx.y; item < count; item += gridDim.y)
        body(item);
}

/* Calls body(i) for this thread's share of an item's [0, count). */
template <class F> __device__ void for_share(int64_t count, F body)
{
    const int64_t step = int64_t{gridDim.x} * blockDim.x;
    for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += step)
        body(i);
}

struct spread {
    dim3 grid, group;
    size_t shared_bytes;
};

inline unsigned whole_warps(int64_t threads, int most)
{
    return (unsigned)std::min<int64_t>((threads + WARP - 1) / WARP * WARP, most);
}

/* Threads for so many items of so many elements. */
inline spread spread_over(int64_t items, int64_t elements)
{
    constexpr int64_t ENOUGH_GROUPS = 2048;
    const int64_t groups = std::min((elements + GROUP - 1) / GROUP, 1 + ENOUGH_GROUPS / items);
    return {dim3((unsigned)groups, (unsigned)std::min<int64_t>(items, MAX_GRID_SIDE)),
            dim3(whole_warps(elements, GROUP)), 0};
}

template <class... P, class... A>
cudaError_t start(void (*kernel)(P...), const stack &a, spread threads, A... arguments)
{
    const cudaLaunchConfig_t launch = {threads.grid, threads.group, threads.shared_bytes,
                                       a.stream,     nullptr,       0};
    return cudaLaunchKernelEx(&launch, kernel, a, arguments...);
}

/* The instance of a kernel template for a stack's type. */
#define TYPED(kernel, a)                                 \
    ((a).type == AD_FLOAT32     ? kernel<float>          \
     : (a).type == AD_FLOAT64   ? kernel<double>         \
     : (a).type == AD_COMPLEX64 ? kernel<complex<float>> \
                                : kernel<complex<double>>)

#endif
