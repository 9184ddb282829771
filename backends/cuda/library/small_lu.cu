/* LU with a block of threads for each matrix. cuBLAS's batched call is slower, takes only square
 * matrices, and does not factorise singular ones. Both kernels here give the same bits. */
#include "backends/cuda/library/blocks.cuh"

namespace
{

constexpr int PANEL_ROW_BYTES = SHARED_BYTES / SMALL_LU_ROWS;
template <class T> constexpr int PANEL = PANEL_ROW_BYTES / sizeof(T); /* its columns */

template <class V> __device__ void exchange(V &a, V &b)
{
    const V old = a;
    a = b;
    b = old;
}

/* The first of the largest in [first, end). A NaN is the largest, so that it spreads. */
template <class T> __device__ int find_pivot(const T *column, int first, int end)
{
    part_of<T> largest = -1;
    int place = end;
    for_rows(first, end, [&](int i) {
        part_of<T> size = fabs(re(column[i])) + fabs(im(column[i]));
        size = isnan(size) ? numeric_limits<part_of<T>>::infinity() : size;
        place = size > largest ? i : place;
        largest = fmax(size, largest);
    });
    const bool holds_it = lane_max(largest) == largest;
    return -lane_max(holds_it ? -place : -end);
}

/* LAPACK's getf2. Every thread calls note(j, other) as those two rows are swapped. */
template <class T, class F> __device__ void eliminate(T *a, int m, int n, F note)
{
    for (int j = 0; j < min(m, n); j++) {
        T *column = a + j * m;
        const int other = find_pivot(column, j, m);
        const T pivot = column[other];
        __syncthreads();
        note(j, other);
        for_share(n, [&](int64_t c) { exchange(a[c * m + j], a[c * m + other]); });
        __syncthreads();
        if (pivot != T(0))
            for_share(m - j - 1, [&](int64_t i) { column[j + 1 + i] /= pivot; });
        __syncthreads();
        for_columns(j + 1, n, [&](int c) {
            const T top = a[c * m + j];
            for_rows(j + 1, m, [&](int i) { a[c * m + i] -= times(column[i], top); });
        });
        __syncthreads();
    }
}

template <class T>
__global__ void __launch_bounds__(MAX_GROUP) lu(stack all, int64_t *all_rows, int8_t *signs)
{
    const int m = (int)all.rows, n = (int)all.columns;
    for_items(all.count, [&](int64_t item) {
        int64_t *rows = all_rows + item * m;
        int sign = 1;
        for_share(m, [&](int64_t i) { rows[i] = i; });
        eliminate(matrix_at<T>(all, item), m, n, [&](int j, int other) {
            sign = other == j ? sign : -sign;
            if (threadIdx.x == 0)
                exchange(rows[j], rows[other]);
        });
        if (threadIdx.x == 0)
            signs[item] = (int8_t)sign;
    });
}

/* Some columns from the diagonal down, factorised in shared memory. */
template <class T> struct panel {
    T *elements;
    int *others; /* the row that each of the first was swapped with */
    int rows, width;
};

/* Does to the top of another column what the panel's elimination would have. By one thread. */
template <class T> __device__ void solve_top(T *column, const panel<T> &panel)
{
    T top[PANEL<T>];
#pragma unroll
    for (int i = 0; i < PANEL<T>; i++)
        top[i] = i < panel.width ? column[i] : T(0);
#pragma unroll
    for (int i = 1; i < PANEL<T>; i++) {
        if (i >= panel.width)
            break;
#pragma unroll
        for (int k = 0; k < i; k++)
            top[i] -= times(panel.elements[k * panel.rows + i], top[k]);
        column[i] = top[i];
    }
}

/* The same for the rest of `count` columns, which are m apart. The panel has its full width. */
template <class T> __device__ void update_rest(T *columns, int m, int count, const panel<T> &panel)
{
    constexpr int TOGETHER = 4; /* they share each element read from the panel */
    for_columns(0, (count + TOGETHER - 1) / TOGETHER, [&](int group) {
        T *first = columns + group * TOGETHER * m;
        const int last = min(TOGETHER, count - group * TOGETHER) - 1;
        T tops[TOGETHER][PANEL<T>];
#pragma unroll
        for (int i = 0; i < TOGETHER * PANEL<T>; i++)
            tops[i / PANEL<T>][i % PANEL<T>] = first[min(i / PANEL<T>, last) * m + i % PANEL<T>];
        for_rows(PANEL<T>, panel.rows, [&](int i) {
            T x[TOGETHER];
#pragma unroll
            for (int c = 0; c < TOGETHER; c++)
                x[c] = first[min(c, last) * m + i];
#pragma unroll
            for (int k = 0; k < PANEL<T> * TOGETHER; k++)
                x[k % TOGETHER] -= times(panel.elements[k / TOGETHER * panel.rows + i],
                                         tops[k % TOGETHER][k / TOGETHER]);
#pragma unroll
            for (int c = 0; c < TOGETHER; c++)
                if (c <= last)
                    first[c * m + i] = x[c];
        });
    });
}

/* Brings the other columns of a, whose first row is the panel's, in line with it. */
template <class T> __device__ void apply(const panel<T> &panel, int place, T *a, int m, int n)
{
    const int end = place + panel.width;
    for_share(n - panel.width, [&](int64_t c) {
        T *column = a + (c < place ? c : c + panel.width) * m;
        for (int j = 0; j < panel.width; j++)
            exchange(column[j], column[panel.others[j]]);
        if (c >= place)
            solve_top(column, panel);
    });
    __syncthreads();
    if (panel.width == PANEL<T>)
        update_rest(a + end * m, m, n - end, panel);
    __syncthreads();
}

/* LAPACK's getrf. A narrow panel is the last, and has no rows below it or no columns after it. */
template <class T>
__global__ void __launch_bounds__(MAX_GROUP) blocked_lu(stack all, int64_t *all_rows, int8_t *signs)
{
    extern __shared__ __align__(16) unsigned char room[];
    __shared__ int others[PANEL<T>], rows[SMALL_LU_ROWS];
    const int m = (int)all.rows, n = (int)all.columns, rank = min(m, n);
    for_items(all.count, [&](int64_t item) {
        int sign = 1;
        for_share(m, [&](int64_t i) { rows[i] = (int)i; });
        for (int place = 0; place < rank; place += PANEL<T>) {
            const panel<T> panel = {reinterpret_cast<T *>(room), others, m - place,
                                    min(PANEL<T>, rank - place)};
            T *a = matrix_at<T>(all, item) + place, *corner = a + place * m;
            const auto for_elements = [&](auto move) {
                for_columns(0, panel.width, [&](int c) {
                    for_rows(0, panel.rows, [&](int i) {
                        move(panel.elements[c * panel.rows + i], corner[c * m + i]);
                    });
                });
            };
            for_elements([](T &shared, T &global) { shared = global; });
            __syncthreads();
            eliminate(panel.elements, panel.rows, panel.width, [&](int j, int other) {
                sign = other == j ? sign : -sign;
                if (threadIdx.x == 0) {
                    others[j] = other;
                    exchange(rows[place + j], rows[place + other]);
                }
            });
            for_elements([](T &shared, T &global) { global = shared; });
            apply(panel, place, a, m, n);
        }
        for_share(m, [&](int64_t i) { all_rows[item * m + i] = rows[i]; });
        if (threadIdx.x == 0)
            signs[item] = (int8_t)sign;
    });
}

} // namespace

cudaError_t small_lu(stack a, int64_t *rows, int8_t *signs)
{
    constexpr int UNBLOCKED_SIDE = 32;
    if (a.rows > SMALL_LU_ROWS || std::min(a.rows, a.columns) <= UNBLOCKED_SIDE)
        return start(TYPED(lu, a), a, block_each(a, a.columns), rows, signs);
    /* Fewer threads wait less for each other, and let more matrices run at once. */
    spread threads = block_each(a, std::max(a.rows, a.columns) / 4);
    threads.shared_bytes = a.rows * PANEL_ROW_BYTES;
    return start(TYPED(blocked_lu, a), a, threads, rows, signs);
}
