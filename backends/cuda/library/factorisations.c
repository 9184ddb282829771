/* LU, triangular solves, Cholesky and QR. The method follows from the shape alone. */
#include "backends/cuda/library/call.h"

enum {
    /* What one block of threads does while cuSOLVER would take one item, and the most that it is
     * given: in multiply-adds, and in rows. */
    BLOCK_WORK = 1 << 18,
    BLOCK_MOST_WORK = 1 << 27,
    BLOCK_ROWS = 512,
    PANELLED_WORK = 1 << 24, /* like BLOCK_WORK, for an LU in panels */
    /* A batched call is worth it when its side is at most this many times the items. */
    SIDE_PER_ITEM = 32,
    BATCHED_SIDE = 512,
};

/* `width` is the larger of the columns and the columns of Q. */
static bool suits_blocks(struct stack a, int64_t width)
{
    const double work = (double)a.rows * (double)width * (double)smaller(a.rows, a.columns);
    return work <= BLOCK_MOST_WORK && work <= BLOCK_WORK * (double)a.count &&
           a.rows / BLOCK_ROWS < a.count;
}

static bool suits_panels(struct stack a)
{
    const double work = (double)a.rows * (double)a.columns * (double)smaller(a.rows, a.columns);
    return a.count > 1 && a.rows <= SMALL_LU_ROWS && work <= BLOCK_MOST_WORK &&
           work <= PANELLED_WORK * (double)a.count;
}

static bool suits_batched_call(struct stack a)
{
    return a.count > 1 && a.rows <= BATCHED_SIDE && a.rows / SIDE_PER_ITEM <= a.count;
}

static void **take_pointers(struct call *call, struct stack a)
{
    void **pointers = call_take(call, a.count, sizeof(void *));
    CUDA(call, convert_to_pointers(a, pointers));
    return pointers;
}

static void large_lu(struct call *call, struct stack a)
{
    const struct libraries *libraries = call->libraries;
    const cudaDataType type = cuda_type(a.type);
    const int64_t m = a.rows, n = a.columns, rank = smaller(m, n);
    int *magnitudes = call_take(call, a.count, sizeof(int)), *infos = call_take_infos(call);
    int64_t *pivots = call_take(call, a.count * rank, sizeof(int64_t));
    struct work work = {0};
    call_open_solver(call);
    SOLVER(call, cusolverDnXgetrf_bufferSize(libraries->solver, libraries->options, m, n, type,
                                             a.first, m, type, WORK_SIZES(work)));
    work_take(call, &work);

    CUDA(call, screen_input(a, 0, magnitudes));
    for (int64_t i = 0; i < a.count && call_ok(call); i++)
        SOLVER(call,
               cusolverDnXgetrf(libraries->solver, libraries->options, m, n, type, stack_item(a, i),
                                m, pivots + i * rank, type, WORK(work), infos + i));
    CUDA(call, screen_output(a, 0, magnitudes));
    CUDA(call, convert_pivots(a, pivots, call->slots[1], call->slots[2]));
    work_release(call, &work);
}

void run_lu(struct call *call)
{
    const struct stack a = call_stack(call, 0, call->routine->m);
    if (suits_blocks(a, a.columns) || suits_panels(a))
        CUDA(call, small_lu(a, call->slots[1], call->slots[2]));
    else
        large_lu(call, a);
}

void run_triangular_solve(struct call *call)
{
    const struct routine *routine = call->routine;
    const int m = (int)routine->m, n = (int)routine->n;
    const struct stack a = call_stack(call, 0, m), b = call_stack(call, 1, m);
    const cublasFillMode_t half =
        routine->flags & ROUTINE_LOWER ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const cublasDiagType_t diagonal =
        routine->flags & ROUTINE_UNIT ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    static const cuComplex single_one = {1, 0};
    static const cuDoubleComplex double_one = {1, 0};
    const void *one = dtype_part(a.type) == AD_FLOAT32 ? (const void *)&single_one : &double_one;
    cublasHandle_t blas = call->context->blas;

    if (suits_batched_call(a) && n <= BATCH_LIMIT) {
        void **as = take_pointers(call, a), **bs = take_pointers(call, b);
        for (int64_t i = 0; i < a.count && call_ok(call); i += BATCH_LIMIT)
            BLAS(call, BY_TYPE(a.type, cublasStrsmBatched, cublasDtrsmBatched, cublasCtrsmBatched,
                               cublasZtrsmBatched, blas, CUBLAS_SIDE_LEFT, half, CUBLAS_OP_N,
                               diagonal, m, n, one, (void *)(as + i), m, (void *)(bs + i), m,
                               (int)smaller(BATCH_LIMIT, a.count - i)));
        return;
    }
    for (int64_t i = 0; i < a.count && call_ok(call); i++)
        BLAS(call, BY_TYPE(a.type, cublasStrsm_64, cublasDtrsm_64, cublasCtrsm_64, cublasZtrsm_64,
                           blas, CUBLAS_SIDE_LEFT, half, CUBLAS_OP_N, diagonal, m, n, one,
                           stack_item(a, i), m, stack_item(b, i), m));
}

static void batched_cholesky(struct call *call, struct stack a, int *infos)
{
    void **pointers = take_pointers(call, a);
    const int n = (int)a.rows;
    for (int64_t i = 0; i < a.count && call_ok(call); i += BATCH_LIMIT)
        SOLVER(call,
               BY_TYPE(a.type, cusolverDnSpotrfBatched, cusolverDnDpotrfBatched,
                       cusolverDnCpotrfBatched, cusolverDnZpotrfBatched, call->libraries->solver,
                       CUBLAS_FILL_MODE_LOWER, n, (void *)(pointers + i), n, infos + i,
                       (int)smaller(BATCH_LIMIT, a.count - i)));
}

static void large_cholesky(struct call *call, struct stack a, int *infos)
{
    const struct libraries *libraries = call->libraries;
    const cudaDataType type = cuda_type(a.type);
    const int64_t n = a.rows;
    struct work work = {0};
    SOLVER(call, cusolverDnXpotrf_bufferSize(libraries->solver, libraries->options,
                                             CUBLAS_FILL_MODE_LOWER, n, type, a.first, n, type,
                                             WORK_SIZES(work)));
    work_take(call, &work);
    for (int64_t i = 0; i < a.count && call_ok(call); i++)
        SOLVER(call, cusolverDnXpotrf(libraries->solver, libraries->options, CUBLAS_FILL_MODE_LOWER,
                                      n, type, stack_item(a, i), n, type, WORK(work), infos + i));
    work_release(call, &work);
}

void run_cholesky(struct call *call)
{
    const struct stack a = call_stack(call, 0, call->routine->n);
    int *infos = call_take_infos(call);
    call_open_solver(call);
    if (suits_batched_call(a))
        batched_cholesky(call, a, infos);
    else
        large_cholesky(call, a, infos);
    CUDA(call, convert_cholesky_infos(a, infos, call->slots[1]));
}

static void form_q(struct call *call, struct stack a, struct stack q, struct stack scales,
                   int *infos, void *work, int length)
{
    CUDA(call, convert_shape(a, false, q));
    for (int64_t i = 0; i < a.count && call_ok(call); i++)
        SOLVER(call, BY_TYPE(a.type, cusolverDnSorgqr, cusolverDnDorgqr, cusolverDnCungqr,
                             cusolverDnZungqr, call->libraries->solver, (int)q.rows, (int)q.columns,
                             (int)scales.rows, stack_item(q, i), (int)q.rows, stack_item(scales, i),
                             work, length, infos + i));
}

static void large_qr(struct call *call, struct stack a, struct stack q, struct stack scales)
{
    const struct libraries *libraries = call->libraries;
    const cudaDataType type = cuda_type(a.type);
    const int64_t m = a.rows, n = a.columns;
    int *magnitudes = call_take(call, a.count, sizeof(int)), *infos = call_take_infos(call);
    /* Columns can be scaled one by one without changing Q. */
    const struct stack columns = {a.stream, a.type, a.first, a.count * n, m, 1};
    int *column_magnitudes = call_take(call, columns.count, sizeof(int));
    struct work work = {0};
    int q_length = 0;
    call_open_solver(call);
    SOLVER(call,
           cusolverDnXgeqrf_bufferSize(libraries->solver, libraries->options, m, n, type, a.first,
                                       m, type, scales.first, type, WORK_SIZES(work)));
    if (q.first)
        SOLVER(call, BY_TYPE(a.type, cusolverDnSorgqr_bufferSize, cusolverDnDorgqr_bufferSize,
                             cusolverDnCungqr_bufferSize, cusolverDnZungqr_bufferSize,
                             libraries->solver, (int)m, (int)q.columns, (int)scales.rows, q.first,
                             (int)m, scales.first, &q_length));
    void *q_work = call_take(call, q_length, (size_t)dtype_size(a.type));
    work_take(call, &work);

    CUDA(call, screen_input(a, 0, magnitudes));
    CUDA(call, screen_input(columns, SCREEN_SCALE, column_magnitudes));
    for (int64_t i = 0; i < a.count && call_ok(call); i++)
        SOLVER(call,
               cusolverDnXgeqrf(libraries->solver, libraries->options, m, n, type, stack_item(a, i),
                                m, type, stack_item(scales, i), type, WORK(work), infos + i));
    if (q.first) {
        form_q(call, a, q, scales, infos, q_work, q_length);
        CUDA(call, screen_output(q, 0, magnitudes));
    }
    CUDA(call, screen_output(columns, SCREEN_SCALE, column_magnitudes));
    CUDA(call, screen_output(a, 0, magnitudes));
    work_release(call, &work);
}

void run_qr(struct call *call)
{
    const int64_t m = call->routine->m;
    const struct stack a = call_stack(call, 0, m), q = call_stack(call, 1, m);
    const struct stack scales = call_take_stack(call, smaller(m, a.columns), 1);
    if (suits_blocks(a, a.columns > q.columns ? a.columns : q.columns))
        CUDA(call, small_qr(a, q, scales.first));
    else
        large_qr(call, a, q, scales);
}
