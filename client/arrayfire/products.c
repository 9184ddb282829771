/* Products of matrices and of vectors. */
#include "client/arrayfire/handle.h"

static ad_array *factor(ad_array *x, af_mat_prop option)
{
    call_require(option == AF_MAT_NONE || option == AF_MAT_TRANS || option == AF_MAT_CTRANS,
                 AF_ERR_NOT_SUPPORTED,
                 "option %d is not AF_MAT_NONE, AF_MAT_TRANS or AF_MAT_CTRANS", option);
    x = type_require(ad_dtype_of(x) == AD_INT8 ? type_floating(x) : x, AD_KIND_INEXACT);
    if (option == AF_MAT_NONE)
        return x;
    return option == AF_MAT_CTRANS ? ad_adjoint(x) : ad_matrix_transpose(x);
}

static ad_array *multiply(af_array left, af_array right, af_mat_prop left_option,
                          af_mat_prop right_option)
{
    ad_array *a = handle_operand(left), *b = handle_operand(right);
    type_require_same(a, b, AF_ERR_DIFF_TYPE);
    a = factor(a, left_option);
    b = factor(b, right_option);
    for (int dim = 2; dim < AF_MAX_DIMS; dim++)
        call_require(dims_extent(a, dim) == dims_extent(b, dim) || dims_extent(a, dim) == 1 ||
                         dims_extent(b, dim) == 1,
                     AF_ERR_BATCH, "the batches differ in dimension %d", dim);
    if (dims_extent(a, 1) != dims_extent(b, 0))
        call_require(false, AF_ERR_SIZE, "%s has not as many columns as %s has rows",
                     dims_text(dims_of(a)).text, dims_text(dims_of(b)).text);
    /* We hold the transposes, and (A B)' is B' A'. */
    return call_ok() ? ad_matmul(b, a) : NULL;
}

AF_API af_err af_matmul(af_array *out, af_array left, af_array right, af_mat_prop left_option,
                        af_mat_prop right_option)
{
    call_begin(__func__);
    return handle_give_owed(out, multiply(left, right, left_option, right_option));
}

static ad_array *scale_at(const void *scale, ad_dtype dtype)
{
    return call_require_pointer(scale, "a scale")
               ? ad_asarray(backend_session(), scale, AD_NO_DIMS, dtype, backend_device_name())
               : NULL;
}

/* An array that is at `out` already is scaled by `beta`, and receives the sum. */
AF_API af_err af_gemm(af_array *out, af_mat_prop left_option, af_mat_prop right_option,
                      const void *alpha, af_array left, af_array right, const void *beta)
{
    call_begin(__func__);
    ad_array *product = multiply(left, right, left_option, right_option);
    call_check_array(product);
    product = ad_multiply(scale_at(alpha, ad_dtype_of(product)), product);
    if (!out || !*out || !call_check_array(product))
        return handle_give_owed(out, product);

    ad_array *old = handle_operand(*out), *scale = scale_at(beta, ad_dtype_of(product));
    type_require_same(old, product, AF_ERR_DIFF_TYPE);
    dims_match(dims_of(old), dims_of(product), false);
    /* As in BLAS, a beta of 0 also drops NaNs. */
    return handle_replace(*out, ad_where(ad_equal(scale, ad_int(0)), product,
                                         ad_add(product, ad_multiply(scale, old))));
}

static ad_array *vector(af_array in, af_mat_prop option)
{
    ad_array *x = type_require(handle_operand(in), AD_KIND_INEXACT);
    call_require(option == AF_MAT_NONE || option == AF_MAT_CONJ, AF_ERR_NOT_SUPPORTED,
                 "option %d is not AF_MAT_NONE or AF_MAT_CONJ", option);
    call_require(dims_count(dims_of(x)) <= 1, AF_ERR_BATCH, "it takes only column vectors");
    return option == AF_MAT_CONJ ? ad_conj(x) : x;
}

static ad_array *dot(af_array left, af_array right, af_mat_prop left_option,
                     af_mat_prop right_option)
{
    ad_array *a = vector(left, left_option), *b = vector(right, right_option);
    type_require_same(a, b, AF_ERR_DIFF_TYPE);
    dims_match(dims_of(a), dims_of(b), false);
    return ad_sum(ad_multiply(a, b), AD_ALL_AXES, AD_KEEPDIMS);
}

AF_API af_err af_dot(af_array *out, af_array left, af_array right, af_mat_prop left_option,
                     af_mat_prop right_option)
{
    call_begin(__func__);
    return handle_give(out, dot(left, right, left_option, right_option));
}

AF_API af_err af_dot_all(double *real, double *imag, af_array left, af_array right,
                         af_mat_prop left_option, af_mat_prop right_option)
{
    call_begin(__func__);
    return call_give_number(real, imag, dot(left, right, left_option, right_option));
}
