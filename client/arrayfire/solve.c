/* Systems, inverses, and the numbers that describe a matrix. */
#include "client/arrayfire/handle.h"
#include "client/arrayfire/lapack.h"

#include <math.h>

static bool require_no_options(af_mat_prop options)
{
    return call_require(options == AF_MAT_NONE, AF_ERR_NOT_SUPPORTED,
                        "it takes only AF_MAT_NONE, not the options %d", options);
}

static bool require_system(const ad_array *a, const ad_array *b)
{
    type_require_same(a, b, AF_ERR_DIFF_TYPE);
    for (int dim = 1; dim < AF_MAX_DIMS; dim++)
        call_require(dims_extent(a, dim) == dims_extent(b, dim), AF_ERR_SIZE,
                     "the two sides differ in their rows or their batches");
    return call_ok();
}

static ad_array *solve(ad_array *a, ad_array *b, af_mat_prop options)
{
    const int triangle = options & ~AF_MAT_DIAG_UNIT;
    if (triangle == AF_MAT_LOWER || triangle == AF_MAT_UPPER)
        return dims_require_square(a)
                   ? ad_solve_triangular(a, b, triangle == AF_MAT_LOWER, options & AF_MAT_DIAG_UNIT)
                   : NULL;
    if (!call_require(options == AF_MAT_NONE, AF_ERR_NOT_SUPPORTED,
                      "the options %d are not AF_MAT_LOWER or AF_MAT_UPPER, with or without "
                      "AF_MAT_DIAG_UNIT",
                      options))
        return NULL;
    return dims_extent(a, 0) == dims_extent(a, 1) ? ad_solve(a, b)
                                                  : ad_matmul(ad_pinv(a, ad_none()), b);
}

AF_API af_err af_solve(af_array *out, af_array left, af_array right, af_mat_prop options)
{
    call_begin(__func__);
    ad_array *a = lapack_matrices(left), *b = lapack_matrices(right);
    return require_system(a, b) ? handle_give_owed(out, ad_matrix_transpose(solve(a, b, options)))
                                : call_end();
}

AF_API af_err af_solve_lu(af_array *out, af_array factors, af_array pivots, af_array right,
                          af_mat_prop options)
{
    call_begin(__func__);
    ad_array *lu = lapack_matrix(factors), *b = lapack_matrix(right);
    ad_array *interchanges = handle_operand(pivots);
    require_no_options(options);
    require_system(lu, b);
    dims_require_square(lu);
    call_require(ad_dtype_of(interchanges) == AD_INT32, AF_ERR_DIFF_TYPE, "the pivots must be s32");
    if (!call_require(ad_size(interchanges) == dims_extent(lu, 1), AF_ERR_SIZE,
                      "there must be one pivot for each row"))
        return call_end();
    b = ad_solve_triangular(lu, ad_take(b, lapack_permutation(interchanges), 0), true, true);
    return handle_give_owed(out, ad_matrix_transpose(ad_solve_triangular(lu, b, false, false)));
}

AF_API af_err af_inverse(af_array *out, af_array in, af_mat_prop options)
{
    call_begin(__func__);
    ad_array *x = lapack_matrix(in);
    return require_no_options(options) && dims_require_square(x)
               ? handle_give_owed(out, ad_matrix_transpose(ad_inv(x)))
               : call_end();
}

AF_API af_err af_pinverse(af_array *out, af_array in, double tolerance, af_mat_prop options)
{
    call_begin(__func__);
    ad_array *x = lapack_matrices(in);
    const double side = fmax((double)dims_extent(x, 0), (double)dims_extent(x, 1));
    call_require(tolerance >= 0, AF_ERR_ARG, "the tolerance must be 0 or more");
    return require_no_options(options)
               ? handle_give_owed(out, ad_matrix_transpose(ad_pinv(x, ad_float(tolerance * side))))
               : call_end();
}

AF_API af_err af_det(double *real, double *imag, af_array in)
{
    call_begin(__func__);
    ad_array *x = lapack_matrix(in);
    return dims_require_square(x) ? call_give_number(real, imag, ad_det(x)) : call_end();
}

/* The rows of QR's R that have an element above the tolerance. */
AF_API af_err af_rank(unsigned *rank, af_array in, double tolerance)
{
    call_begin(__func__);
    ad_array *large = ad_greater(ad_abs(ad_qr_r(lapack_matrix(in))), ad_float(tolerance));
    ad_array *count = ad_sum_as(ad_any(large, AD_AXES(1), 0), AD_ALL_AXES, AD_UINT32, 0);
    if (call_require_output(rank))
        call_check(ad_download(count, rank, sizeof *rank));
    return call_end();
}

static ad_array *norm(ad_array *x, af_norm_type type, double p, double q)
{
    switch (type) {
    case AF_NORM_VECTOR_1:
        return ad_vector_norm(x, AD_ALL_AXES, 1, 0);
    case AF_NORM_VECTOR_2:
        return ad_vector_norm(x, AD_ALL_AXES, 2, 0);
    case AF_NORM_VECTOR_INF:
        return ad_vector_norm(x, AD_ALL_AXES, INFINITY, 0);
    case AF_NORM_VECTOR_P:
        return ad_vector_norm(x, AD_ALL_AXES, p, 0);
    case AF_NORM_MATRIX_1:
        return ad_matrix_norm(x, 1, 0);
    case AF_NORM_MATRIX_2:
        return ad_matrix_norm(x, 2, 0);
    case AF_NORM_MATRIX_INF:
        return ad_matrix_norm(x, INFINITY, 0);
    case AF_NORM_MATRIX_L_PQ:
        return ad_vector_norm(ad_vector_norm(x, AD_AXES(AXIS_OF_DIM1), p, 0), AD_ALL_AXES, q, 0);
    default:
        call_require(false, AF_ERR_NOT_SUPPORTED, "%d is not an af_norm_type", type);
        return NULL;
    }
}

AF_API af_err af_norm(double *out, af_array in, af_norm_type type, double p, double q)
{
    call_begin(__func__);
    ad_array *x = handle_operand(in);
    call_require(type_is(x, AD_KIND_INEXACT), AF_ERR_ARG, "it takes floats or complex numbers");
    call_require(dims_count(dims_of(x)) <= 2, AF_ERR_BATCH, "it takes one matrix, and no batch");
    x = ad_matrix_transpose(type_cast(x, type_common(ad_dtype_of(x), AD_FLOAT32)));
    return call_give_number(out, NULL, ad_size(x) > 0 ? norm(x, type, p, q) : ad_float(0));
}
