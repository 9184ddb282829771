/* LAPACK's unblocked methods, with a block of threads for each matrix and a warp for each column.
 * The libraries have no batched call that forms Q, and take many launches over one small matrix. */
#include "backends/cuda/library/blocks.cuh"

namespace
{

/* LAPACK's larfg, by one warp. Leaves beta in x[0] and the rest of v after it, and returns tau. */
template <class T> __device__ T make_reflector(T *x, int length)
{
    using R = part_of<T>;
    R largest = 0, tail = 0;
    for_rows(0, length,
             [&](int i) { largest = fmax(largest, fmax(fabs(re(x[i])), fabs(im(x[i])))); });
    largest = lane_max(largest);
    const R unit = largest > 0 && isfinite(largest) ? ldexp(R(1), ilogb(largest)) : 1;
    const T alpha = x[0] / unit;
    for_rows(1, length, [&](int i) {
        const T y = x[i] / unit;
        tail += re(y) * re(y) + im(y) * im(y);
    });
    tail = lane_sum(tail);
    if (tail == 0 && im(alpha) == 0)
        return T(0);
    const R beta = -copysign(sqrt(re(alpha) * re(alpha) + im(alpha) * im(alpha) + tail), re(alpha));
    const T gap = alpha - beta;
    const T factor = conjugate(gap) / (re(gap) * re(gap) + im(gap) * im(gap));
    __syncwarp();
    for_rows(0, length,
             [&](int i) { x[i] = i == 0 ? T(beta * unit) : times(x[i] / unit, factor); });
    return -gap / beta;
}

/* An element of a reflector, whose first is 1 and is not stored. */
template <class T> __device__ T element(const T *v, int i)
{
    return i == 0 ? T(1) : v[i];
}

/* x' v, by one warp. */
template <class T> __device__ T project(const T *x, const T *v, int length)
{
    T sum = 0;
    for_rows(0, length, [&](int i) { sum += times(conjugate(x[i]), element(v, i)); });
    return lane_sum(sum);
}

/* x = (1 - tau v v') x, by one warp. */
template <class T> __device__ void reflect(T *x, const T *v, T tau, int length)
{
    if (tau == T(0))
        return;
    const T weight = times(tau, conjugate(project(x, v, length)));
    for_rows(0, length, [&](int i) { x[i] -= times(weight, element(v, i)); });
    __syncwarp();
}

template <class T>
__global__ void __launch_bounds__(MAX_GROUP) qr(stack all, stack all_q, void *scales)
{
    const int m = (int)all.rows, n = (int)all.columns, rank = min(m, n);
    for_items(all.count, [&](int64_t item) {
        T *a = matrix_at<T>(all, item), *tau = static_cast<T *>(scales) + item * rank;
        for (int j = 0; j < rank; j++) {
            T *v = a + j * m + j;
            if (threadIdx.x < WARP) {
                const T scale = make_reflector(v, m - j);
                if (lane() == 0)
                    tau[j] = scale;
            }
            __syncthreads();
            for_columns(j + 1, n,
                        [&](int c) { reflect(a + c * m + j, v, conjugate(tau[j]), m - j); });
            __syncthreads();
        }
        for_columns(0, (int)all_q.columns, [&](int c) {
            T *q = matrix_at<T>(all_q, item) + int64_t{c} * m;
            for_rows(0, m, [&](int i) { q[i] = T(i == c); });
            __syncwarp();
            for (int j = min(c, rank - 1); j >= 0; j--)
                reflect(q + j, a + j * m + j, tau[j], m - j);
        });
    });
}

/* So many lanes share a column, or the search for an eigenvalue. */
constexpr int TEAM = 8;

/* Calls body(i, is_own) for this team's share of [0, count). A warp's teams keep in step, so some
 * repeat the last i, which is not their own. */
template <class F> __device__ void for_teams(int count, F body)
{
    for_columns(0, (count * TEAM + WARP - 1) / WARP, [&](int group) {
        const int i = (group * WARP + lane()) / TEAM;
        body(min(i, count - 1), i < count);
    });
}

/* x' y, by one team. */
template <class T> __device__ T team_dot(const T *x, const T *y, int length)
{
    T sum = 0;
#pragma unroll 4
    for (int i = lane() % TEAM; i < length; i += TEAM)
        sum += times(conjugate(x[i]), y[i]);
    return lane_sum(sum, TEAM);
}

/* LAPACK's hetd2, on both triangles. The result is on and just below the diagonal. */
template <class T> __device__ void make_tridiagonal(T *a, int n, int pitch)
{
    __shared__ __align__(16) unsigned char room[(2 * SMALL_EIGENVALUES + 1) * sizeof(T)];
    T *v = reinterpret_cast<T *>(room), *w = v + SMALL_EIGENVALUES, *scale = w + SMALL_EIGENVALUES;
    for (int j = 0; j + 1 < n; j++) {
        const int length = n - j - 1;
        T *column = a + j * pitch + j + 1, *rest = column + pitch;
        if (threadIdx.x < WARP) {
            const T tau = make_reflector(column, length);
            for_rows(0, length, [&](int i) { v[i] = element(column, i); });
            if (lane() == 0)
                *scale = tau;
        }
        __syncthreads();
        const T tau = *scale;
        for_teams(length, [&](int c, bool is_own) {
            const T sum = team_dot(rest + c * pitch, v, length);
            if (is_own && lane() % TEAM == 0)
                w[c] = times(tau, sum);
        });
        __syncthreads();
        for_teams(length, [&](int c, bool is_own) {
            const T alpha = times(tau, team_dot(w, v, length)) * part_of<T>(-0.5);
            const T w_c = conjugate(w[c] + times(alpha, v[c])), v_c = conjugate(v[c]);
#pragma unroll 4
            for (int i = lane() % TEAM; is_own && i < length; i += TEAM)
                rest[c * pitch + i] -= times(v[i], w_c) + times(w[i] + times(alpha, v[i]), v_c);
        });
        __syncthreads();
    }
}

/* Unsigned keys that ascend with the floating-point numbers they stand for. */
__device__ float from_key(uint32_t key)
{
    return __uint_as_float(key >> 31 ? key << 1 >> 1 : ~key);
}

__device__ double from_key(uint64_t key)
{
    return __longlong_as_double((long long)(key >> 63 ? key << 1 >> 1 : ~key));
}

/* A row of the tridiagonal matrix. */
template <class R> struct band {
    R diagonal, square_before;
};

/* Sturm's count of the eigenvalues up to x. A zero pivot is taken as just negative. */
template <class R> __device__ int count_up_to(const band<R> *rows, int n, R x)
{
    int count = 0;
    R pivot = 1;
#pragma unroll 4
    for (int i = 0; i < n; i++) {
        const R square = rows[i].square_before;
        pivot = (rows[i].diagonal - x) - (square == 0 ? 0 : square / pivot);
        pivot = pivot == 0 ? -R(0) : pivot;
        count += pivot <= 0;
    }
    return count;
}

/* Searches among all numbers, so that even a diagonal matrix comes out exact. By one team. */
template <class R> __device__ R find_eigenvalue(const band<R> *rows, int n, int index)
{
    using key = cuda::std::conditional_t<sizeof(R) == 4, uint32_t, uint64_t>;
    constexpr int BITS = 8 * sizeof(key), BITS_PER_ROUND = 3;
    /* The ends lie far outside a screened matrix's spectrum, and far inside the type's range. */
    key low = key{1} << (BITS - 4), high = ~low;
    for (int bits = 0; bits < BITS - 1; bits += BITS_PER_ROUND) {
        const key step = (high - low + TEAM) / (TEAM + 1);
        const key probe = min(high, low + step * key(lane() % TEAM + 1));
        low += step * key(lane_sum(int{count_up_to(rows, n, from_key(probe)) <= index}, TEAM));
        high = min(high, low + step);
    }
    return from_key(high) + 0; /* never -0 */
}

/* Of a matrix's columns in shared memory: a warp's teams then meet different banks. */
__host__ __device__ int shared_pitch(int n)
{
    return (n + TEAM - 1) / (2 * TEAM) * (2 * TEAM) + TEAM;
}

template <class T, bool IS_SHARED>
__global__ void __launch_bounds__(MAX_GROUP) eigenvalues(stack all, void *values)
{
    using R = part_of<T>;
    extern __shared__ __align__(16) unsigned char room[];
    __shared__ band<R> rows[SMALL_EIGENVALUES];
    const int n = (int)all.rows, pitch = IS_SHARED ? shared_pitch(n) : n;
    for_items(all.count, [&](int64_t item) {
        T *given = matrix_at<T>(all, item), *a = IS_SHARED ? reinterpret_cast<T *>(room) : given;
        for (int i = (int)threadIdx.x; IS_SHARED && i < n * n; i += (int)blockDim.x)
            a[i / n * pitch + i % n] = given[i];
        __syncthreads();
        make_tridiagonal(a, n, pitch);
        for_share(n, [&](int64_t i) {
            const R before = i == 0 ? 0 : re(a[(i - 1) * pitch + i]);
            rows[i] = {re(a[i * pitch + i]), before * before};
        });
        __syncthreads();
        for_teams(n, [&](int index, bool is_own) {
            const R value = find_eigenvalue(rows, n, index);
            if (is_own && lane() % TEAM == 0)
                static_cast<R *>(values)[item * n + index] = value;
        });
    });
}

template <class T> cudaError_t start_eigenvalues(const stack &a, void *values)
{
    spread threads = block_each(a, a.columns);
    const size_t bytes = sizeof(T) * shared_pitch((int)a.rows) * a.columns;
    threads.shared_bytes = bytes <= SHARED_BYTES ? bytes : 0;
    return start(threads.shared_bytes ? eigenvalues<T, true> : eigenvalues<T, false>, a, threads,
                 values);
}

} // namespace

cudaError_t small_qr(stack a, stack q, void *scales)
{
    return start(TYPED(qr, a), a, block_each(a, std::max(a.columns, q.columns)), q, scales);
}

cudaError_t small_eigenvalues(stack a, void *values)
{
    return TYPED(start_eigenvalues, a)(a, values);
}
