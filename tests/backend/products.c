/* GEMM in every form, on padded and offset matrices whose padding is NaN. */
#include "tests/backend/fixture.h"

#include <complex.h>
#include <math.h>

static const struct product_case {
    int64_t m, n, k, batch;
    bool repeats_b;
} product_cases[] = {
    {1, 1, 1, 1, false},   {3, 2, 4, 50, false},  {1, 1, 301, 2, false}, {45, 1, 29, 3, true},
    {1, 45, 29, 2, false}, {21, 19, 1, 1, false}, {17, 33, 9, 3, true},  {45, 1, 29, 1, false},
    {1, 45, 29, 1, false}, {1, 1, 301, 1, false}, {45, 1, 1, 1, false},  {1, 45, 1, 1, false},
};

/* Large enough to be shared among threads, so they are checked in fewer forms. */
static const struct product_case large_cases[] = {
    {131, 150, 170, 1, false}, {701, 1, 600, 1, false},  {1, 701, 600, 1, false},
    {9, 14, 20001, 1, false},  {30, 1, 10007, 1, false}, {4, 4, 4, 7001, false},
    {2, 3, 2, 65539, false}, /* more than a grid's third dimension holds
                              */
};

/* Tall, narrow matrices, the first of them transposed. */
static const struct product_case deep_cases[] = {
    {2, 2, 16384, 1, false}, {14, 18, 20011, 1, false}, {63, 5, 70001, 1, false}};

struct matrix {
    struct gemm_matrix place;
    struct buffer buffer;
    ad_dtype type;
};

static int64_t position(const struct matrix *matrix, int64_t item, int64_t row, int64_t column)
{
    const struct gemm_matrix *place = &matrix->place;
    const int64_t within = place->form == GEMM_PLAIN ? row * place->row_stride + column
                                                     : column * place->row_stride + row;
    return place->offset + item * place->batch_stride + within;
}

static int part_count(const struct matrix *matrix)
{
    return dtype_is(matrix->type, AD_KIND_COMPLEX) ? 2 : 1;
}

static double part(const struct matrix *matrix, int64_t i)
{
    const void *host = matrix->buffer.host;
    return dtype_part(matrix->type) == AD_FLOAT32 ? ((const float *)host)[i]
                                                  : ((const double *)host)[i];
}

static double complex element(const struct matrix *matrix, int64_t item, int64_t row,
                              int64_t column)
{
    const int64_t i = position(matrix, item, row, column) * part_count(matrix);
    const double imag = part_count(matrix) == 2 ? part(matrix, i + 1) : 0;
    return part(matrix, i) + I * (matrix->place.form == GEMM_ADJOINT ? -imag : imag);
}

/* All NaN. The shape is that of form(matrix), and a batch of 1 repeats. */
static struct matrix make_matrix(ad_dtype type, enum gemm_form form, int64_t batch, int64_t rows,
                                 int64_t columns)
{
    const int64_t row_stride = (form == GEMM_PLAIN ? columns : rows) + 2, offset = 3;
    const int64_t size = (form == GEMM_PLAIN ? rows : columns) * row_stride + 1;
    const struct buffer buffer =
        buffer_make(NULL, (size_t)((offset + batch * size) * dtype_size(type)));
    return (struct matrix){
        {buffer.memory, offset, row_stride, batch > 1 ? size : 0, form}, buffer, type};
}

static struct matrix make_input(ad_dtype type, enum gemm_form form, int64_t batch, int64_t rows,
                                int64_t columns)
{
    const struct matrix matrix = make_matrix(type, form, batch, rows, columns);
    const int parts = part_count(&matrix);
    for (int64_t i = 0; i < batch * rows * columns * parts; i++) {
        const int64_t point = i / parts;
        const int64_t at =
            position(&matrix, point / columns / rows, point / columns % rows, point % columns);
        if (dtype_part(type) == AD_FLOAT32)
            ((float *)matrix.buffer.host)[at * parts + i % parts] = (float)scrambled(i + rows, 9);
        else
            ((double *)matrix.buffer.host)[at * parts + i % parts] = scrambled(i + rows, 9);
    }
    buffer_upload(matrix.buffer);
    return matrix;
}

static int64_t count_numbers(const struct matrix *matrix)
{
    const int64_t parts = (int64_t)matrix->buffer.bytes / dtype_size(dtype_part(matrix->type));
    int64_t count = 0;
    for (int64_t i = 0; i < parts; i++)
        count += !isnan(part(matrix, i));
    return count / part_count(matrix);
}

static void check_product(const struct product_case *test, ad_dtype type, enum gemm_form a_form,
                          enum gemm_form b_form)
{
    const int64_t m = test->m, n = test->n, k = test->k, batch = test->batch;
    const struct matrix a = make_input(type, a_form, batch, m, k);
    const struct matrix b = make_input(type, b_form, test->repeats_b ? 1 : batch, k, n);
    const struct matrix c = make_matrix(type, GEMM_PLAIN, batch, m, n);
    const struct gemm gemm = {type, m, n, k, batch, a.place, b.place, c.place};
    expect_ok(fixture.backend->run_gemm(fixture.context, &gemm, &fixture.error));
    buffer_download(c.buffer);

    for (int64_t point = 0; point < batch * m * n; point++) {
        const int64_t item = point / n / m, row = point / n % m, column = point % n;
        double complex expected = 0;
        for (int64_t i = 0; i < k; i++)
            expected += element(&a, item, row, i) * element(&b, item, i, column);
        if (element(&c, item, row, column) != expected)
            fail_msg("%s, %d x %d x %d, forms %d and %d: wrong at point %d", dtype_name(type),
                     (int)m, (int)n, (int)k, a_form, b_form, (int)point);
    }
    assert_int_equal(count_numbers(&c), batch * m * n);
    buffers_release();
}

void products_match_plain_loops(void)
{
    const ad_dtype types[] = {AD_FLOAT32, AD_FLOAT64, AD_COMPLEX64, AD_COMPLEX128};
    for (int t = 0; t < COUNT(types); t++) {
        if (dtype_part(types[t]) == AD_FLOAT64 && !fixture.info.has_float64)
            continue;
        const int forms =
            1 + (dtype_is(types[t], AD_KIND_COMPLEX) ? GEMM_ADJOINT : GEMM_TRANSPOSED);
        for (int i = 0; i < COUNT(product_cases); i++)
            for (int pair = 0; pair < forms * forms; pair++)
                check_product(&product_cases[i], types[t], pair / forms, pair % forms);
    }
    for (int i = 0; i < COUNT(large_cases); i++) {
        check_product(&large_cases[i], AD_FLOAT32, GEMM_PLAIN, GEMM_PLAIN);
        check_product(&large_cases[i], AD_COMPLEX64, GEMM_ADJOINT, GEMM_TRANSPOSED);
    }
    for (int i = 0; i < COUNT(deep_cases); i++)
        check_product(&deep_cases[i], AD_FLOAT32, GEMM_TRANSPOSED, GEMM_PLAIN);
}
