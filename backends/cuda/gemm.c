/* Matrix products through cuBLAS. It is column-major, and so sees each of our matrices transposed:
 * c = a b is asked for as c' = b' a'. */
#include "backends/cuda/context.h"
#include "backends/cuda/library/deep.h"

#include <assert.h>

enum { WORKSPACE_BYTES = 32 << 20 }; /* what cuBLAS recommends for Hopper, its largest */

static const struct {
    cudaDataType data;
    cublasComputeType_t compute;
    union scalar one;
} types[DTYPE_END] = {
    [AD_FLOAT32] = {CUDA_R_32F, CUBLAS_COMPUTE_32F, {.f32 = 1}},
    [AD_FLOAT64] = {CUDA_R_64F, CUBLAS_COMPUTE_64F, {.f64 = 1}},
    [AD_COMPLEX64] = {CUDA_C_32F, CUBLAS_COMPUTE_32F, {.c64 = {1, 0}}},
    [AD_COMPLEX128] = {CUDA_C_64F, CUBLAS_COMPUTE_64F, {.c128 = {1, 0}}},
};

static const cublasOperation_t operations[] = {
    [GEMM_PLAIN] = CUBLAS_OP_N, [GEMM_TRANSPOSED] = CUBLAS_OP_T, [GEMM_ADJOINT] = CUBLAS_OP_C};

/* alpha and beta, aligned as cuDoubleComplex. With a beta of 0 cuBLAS does not read c. */
struct factors {
    _Alignas(16) union scalar one, zero;
};

cudaDataType cuda_type(ad_dtype type)
{
    return types[type].data;
}

ad_status cuda_check_blas(cublasStatus_t result, const char *action, struct error *error)
{
    if (result == CUBLAS_STATUS_SUCCESS)
        return AD_OK;
    cudaGetLastError();
    const ad_status status =
        result == CUBLAS_STATUS_ALLOC_FAILED ? AD_ERROR_MEMORY : AD_ERROR_BACKEND;
    return error_set(error, status, "cannot %s: %s", action, cublasGetStatusString(result));
}

static void *first_element(const struct gemm *gemm, const struct gemm_matrix *matrix)
{
    return (char *)matrix->memory + matrix->offset * dtype_size(gemm->type);
}

static cublasStatus_t multiply_matrices(cublasHandle_t blas, const struct gemm *gemm,
                                        const struct factors *factors)
{
    const struct gemm_matrix *a = &gemm->a, *b = &gemm->b, *c = &gemm->c;
    const cudaDataType data = types[gemm->type].data;
    if (gemm->batch == 1)
        return cublasGemmEx(blas, operations[b->form], operations[a->form], (int)gemm->n,
                            (int)gemm->m, (int)gemm->k, &factors->one, first_element(gemm, b), data,
                            (int)b->row_stride, first_element(gemm, a), data, (int)a->row_stride,
                            &factors->zero, first_element(gemm, c), data, (int)c->row_stride,
                            types[gemm->type].compute, CUBLAS_GEMM_DEFAULT);
    return cublasGemmStridedBatchedEx(
        blas, operations[b->form], operations[a->form], (int)gemm->n, (int)gemm->m, (int)gemm->k,
        &factors->one, first_element(gemm, b), data, (int)b->row_stride, b->batch_stride,
        first_element(gemm, a), data, (int)a->row_stride, a->batch_stride, &factors->zero,
        first_element(gemm, c), data, (int)c->row_stride, c->batch_stride, (int)gemm->batch,
        types[gemm->type].compute, CUBLAS_GEMM_DEFAULT);
}

/* y = operation(matrix) x, in cuBLAS's terms. */
struct gemv {
    cublasOperation_t operation;
    int rows, columns;
    const struct gemm_matrix *matrix, *x;
    int x_stride, y_stride;
};

/* False where gemv cannot do it: that conjugates only a matrix, and only with a transposition. */
static bool as_gemv(const struct gemm *gemm, struct gemv *gemv)
{
    const struct gemm_matrix *a = &gemm->a, *b = &gemm->b;
    const int m = (int)gemm->m, n = (int)gemm->n, k = (int)gemm->k;
    const bool a_plain = a->form == GEMM_PLAIN, b_plain = b->form == GEMM_PLAIN;
    if (gemm->batch > 1 || a->form == GEMM_ADJOINT)
        return false;
    if (m == 1) {
        *gemv = (struct gemv){.operation = operations[b->form],
                              .rows = b_plain ? n : k,
                              .columns = b_plain ? k : n,
                              .matrix = b,
                              .x = a,
                              .x_stride = a_plain ? 1 : (int)a->row_stride,
                              .y_stride = 1};
        return true;
    }
    *gemv = (struct gemv){.operation = a_plain ? CUBLAS_OP_T : CUBLAS_OP_N,
                          .rows = a_plain ? k : m,
                          .columns = a_plain ? m : k,
                          .matrix = a,
                          .x = b,
                          .x_stride = b_plain ? (int)b->row_stride : 1,
                          .y_stride = (int)gemm->c.row_stride};
    return n == 1 && b->form != GEMM_ADJOINT;
}

static cublasStatus_t multiply_vector(cublasHandle_t blas, const struct gemm *gemm,
                                      const struct gemv *gemv, const struct factors *factors)
{
#define GEMV_ARGUMENTS                                                              \
    blas, gemv->operation, gemv->rows, gemv->columns, (const void *)&factors->one,  \
        first_element(gemm, gemv->matrix), (int)gemv->matrix->row_stride,           \
        first_element(gemm, gemv->x), gemv->x_stride, (const void *)&factors->zero, \
        first_element(gemm, &gemm->c), gemv->y_stride
    switch (gemm->type) {
    case AD_FLOAT32:
        return cublasSgemv(GEMV_ARGUMENTS);
    case AD_FLOAT64:
        return cublasDgemv(GEMV_ARGUMENTS);
    case AD_COMPLEX64:
        return cublasCgemv(GEMV_ARGUMENTS);
    default:
        return cublasZgemv(GEMV_ARGUMENTS);
    }
#undef GEMV_ARGUMENTS
}

static ad_status multiply(cublasHandle_t blas, const struct gemm *gemm, struct error *error)
{
    const struct factors factors = {.one = types[gemm->type].one, .zero = {.c128 = {0, 0}}};
    struct gemv gemv;
    return cuda_check_blas(as_gemv(gemm, &gemv) ? multiply_vector(blas, gemm, &gemv, &factors)
                                                : multiply_matrices(blas, gemm, &factors),
                           "multiply matrices", error);
}

/* x.T @ y for tall, narrow float32 matrices, which leave most of cuBLAS's tiles empty. The widest
 * fill them, and gain only from symmetry. */
static bool is_deep(const struct gemm *gemm)
{
    const int64_t widest = DEEP_MOST_COLUMNS;
    return gemm->type == AD_FLOAT32 && gemm->batch == 1 && gemm->a.form == GEMM_TRANSPOSED &&
           gemm->b.form == GEMM_PLAIN && gemm->k >= DEEP_FEWEST_ROWS && gemm->m > 1 &&
           gemm->m <= widest && gemm->n > 1 && gemm->n <= widest &&
           (gemm->m * gemm->n <= widest * widest * 3 / 4 ||
            first_element(gemm, &gemm->a) == first_element(gemm, &gemm->b));
}

static ad_status multiply_deep(const struct context *context, const struct gemm *gemm,
                               struct error *error)
{
    static_assert((size_t)DEEP_WORKSPACE_BYTES <= WORKSPACE_BYTES, "it borrows cuBLAS's");
    const struct deep_product product = {
        .x = {first_element(gemm, &gemm->a), (int)gemm->m, gemm->a.row_stride},
        .y = {first_element(gemm, &gemm->b), (int)gemm->n, gemm->b.row_stride},
        .rows = gemm->k,
        .result = first_element(gemm, &gemm->c),
        .result_stride = gemm->c.row_stride,
        .workspace = context->workspace,
    };
    return cuda_check(
        deep_multiply(product, runner_setup_of(context->runner)->device.units, context->stream),
        "multiply matrices", error);
}

ad_status cuda_run_gemm(struct context *context, const struct gemm *gemm, struct error *error)
{
    cuda_select(context);
    const ad_status status =
        is_deep(gemm) ? multiply_deep(context, gemm, error) : multiply(context->blas, gemm, error);
    context->counters.launches += status == AD_OK;
    return status;
}

/* The first product loads much of the library, and waits for every running kernel meanwhile. */
static ad_status warm_up(struct context *context, struct error *error)
{
    const int64_t side = 64;
    const struct gemm_matrix input = {.memory = context->scratch, .row_stride = side};
    const struct gemm_matrix output = {
        .memory = context->scratch, .offset = side * side, .row_stride = side};
    const struct gemm gemm = {AD_FLOAT32, side, side, side, 1, input, input, output};
    const ad_status status =
        cuda_check(cudaMemsetAsync(context->scratch, 0, KERNEL_SCRATCH_BYTES, context->stream),
                   "clear device memory", error);
    return status == AD_OK ? multiply(context->blas, &gemm, error) : status;
}

/* Setting the stream drops the workspace. The default modes use neither TF32 nor atomics. */
cublasStatus_t cuda_bind_blas(const struct context *context)
{
    const cublasStatus_t result = cublasSetStream(context->blas, context->stream);
    return result == CUBLAS_STATUS_SUCCESS
               ? cublasSetWorkspace(context->blas, context->workspace, WORKSPACE_BYTES)
               : result;
}

ad_status cuda_open_blas(struct context *context, struct error *error)
{
    ad_status status = cuda_check(cudaMalloc(&context->workspace, WORKSPACE_BYTES),
                                  "allocate the cuBLAS workspace", error);
    if (status != AD_OK)
        return status;
    cublasHandle_t blas;
    cublasStatus_t result = cublasCreate(&blas);
    if (result == CUBLAS_STATUS_SUCCESS) {
        context->blas = blas;
        result = cuda_bind_blas(context);
    }
    status = cuda_check_blas(result, "start cuBLAS", error);
    return status == AD_OK ? warm_up(context, error) : status;
}
