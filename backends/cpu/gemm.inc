/* One product of type T; the batch is the caller's. Takes T, TYPED, BLAS (a routine's name) and
 * FACTOR (alpha or beta as that routine wants it). */

static T *TYPED(start)(const struct gemm_matrix *matrix)
{
    return (T *)matrix->memory + matrix->offset;
}

static T TYPED(element)(const struct gemm_matrix *matrix, int64_t row, int64_t column)
{
    const T x = TYPED(start)(matrix)[row * down(matrix) + column * across(matrix)];
    return matrix->form == GEMM_ADJOINT ? TYPED(k_conj)(x) : x;
}

static void TYPED(multiply_tiny)(const struct gemm *gemm)
{
    const struct gemm_matrix a = gemm->a, b = gemm->b;
    for (int64_t i = 0; i < gemm->m; i++) {
        for (int64_t j = 0; j < gemm->n; j++) {
            T sum = {0};
            for (int64_t l = 0; l < gemm->k; l++)
                sum = TYPED(k_add)(
                    sum, TYPED(k_multiply)(TYPED(element)(&a, i, l), TYPED(element)(&b, l, j)));
            TYPED(start)(&gemm->c)[i * gemm->c.row_stride + j] = sum;
        }
    }
}

/* y = form(matrix) x, with `length` elements in y and `depth` in x. */
static void TYPED(multiply_vector)(const struct gemm_matrix *matrix, enum CBLAS_TRANSPOSE form,
                                   int64_t length, int64_t depth, const T *x, int64_t x_step, T *y,
                                   int64_t y_step)
{
    /* Some releases scale y by a beta of 0, and so keep its NaNs. */
    for (int64_t i = 0; i < length; i++)
        y[i * y_step] = (T){0};
    const bool turned = form == CblasTrans || form == CblasConjTrans;
    BLAS(gemv)
    (CblasRowMajor, form, (int)(turned ? depth : length), (int)(turned ? length : depth), FACTOR(1),
     TYPED(start)(matrix), (int)matrix->row_stride, x, (int)x_step, FACTOR(1), y, (int)y_step);
}

static void TYPED(multiply)(const struct gemm *gemm)
{
    const struct gemm_matrix *a = &gemm->a, *b = &gemm->b, *c = &gemm->c;
    const int64_t m = gemm->m, n = gemm->n, k = gemm->k;
    const T *left = TYPED(start)(a), *right = TYPED(start)(b);
    T *result = TYPED(start)(c);
    if (m * n <= TINY_WORK && m * n * k <= TINY_WORK)
        TYPED(multiply_tiny)(gemm);
    else if (n == 1 && b->form != GEMM_ADJOINT) /* gemv cannot conjugate its vector */
        TYPED(multiply_vector)(a, as_stated(a->form), m, k, right, down(b), result, c->row_stride);
    else if (m == 1 && a->form != GEMM_ADJOINT)
        TYPED(multiply_vector)(b, as_transposed(b->form), n, k, left, across(a), result, 1);
    else
        BLAS(gemm)
    (CblasRowMajor, as_stated(a->form), as_stated(b->form), (int)m, (int)n, (int)k, FACTOR(1), left,
     (int)a->row_stride, right, (int)b->row_stride, FACTOR(0), result, (int)c->row_stride);
}

/* Adds a dense m by n matrix to the result. */
static void TYPED(add_to_result)(const struct gemm *gemm, const void *addend)
{
    const T *x = addend;
    for (int64_t i = 0; i < gemm->m; i++) {
        T *row = TYPED(start)(&gemm->c) + i * gemm->c.row_stride;
        for (int64_t j = 0; j < gemm->n; j++)
            row[j] = TYPED(k_add)(row[j], *x++);
    }
}

#undef T
#undef TYPED
#undef BLAS
#undef FACTOR
