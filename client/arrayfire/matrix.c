/* Transposes, diagonals and triangles. Our last two axes hold a matrix transposed. */
#include "client/arrayfire/handle.h"

#include <stdlib.h>

static ad_array *transpose(ad_array *x, bool conjugates)
{
    return conjugates && type_is(x, AD_KIND_COMPLEX) ? ad_adjoint(x) : ad_matrix_transpose(x);
}

AF_API af_err af_transpose(af_array *out, af_array in, bool conjugates)
{
    call_begin(__func__);
    return handle_give(out, transpose(handle_operand(in), conjugates));
}

AF_API af_err af_transpose_inplace(af_array target, bool conjugates)
{
    call_begin(__func__);
    ad_array *x = handle_operand(target);
    dims_require_square(x);
    return handle_replace(target, transpose(x, conjugates));
}

AF_API af_err af_lower(af_array *out, af_array in, bool has_unit_diagonal)
{
    call_begin(__func__);
    return handle_give(out, ad_triu(handle_operand(in), 0, has_unit_diagonal));
}

AF_API af_err af_upper(af_array *out, af_array in, bool has_unit_diagonal)
{
    call_begin(__func__);
    return handle_give(out, ad_tril(handle_operand(in), 0, has_unit_diagonal));
}

/* Each column makes a matrix. */
AF_API af_err af_diag_create(af_array *out, af_array in, int above)
{
    call_begin(__func__);
    ad_array *x = handle_operand(in);
    call_require(dims_count(dims_of(x)) <= 2, AF_ERR_SIZE, "the array has more than 2 dimensions");
    if (ad_size(x) == 0)
        return handle_give(out, x);
    const int64_t shift = llabs(above), side = dims_extent(x, 0) + shift;
    ad_array *by_row = ad_reshape(x, AD_SHAPE(dims_extent(x, 1), 1, dims_extent(x, 0)));
    if (shift > 0)
        by_row = ad_pad(by_row, AD_SHAPE(0, 0, above < 0 ? shift : 0),
                        AD_SHAPE(0, 0, above > 0 ? shift : 0), NULL, ad_none());
    ad_array *diagonal =
        ad_eye(backend_session(), side, side, -(int64_t)above, AD_BOOL, backend_device_name());
    return handle_give(out, ad_where(diagonal, by_row, type_number(ad_dtype_of(x), 0)));
}

AF_API af_err af_diag_extract(af_array *out, af_array in, int above)
{
    call_begin(__func__);
    ad_array *diagonals = ad_diagonal(handle_operand(in), -(int64_t)above);
    return handle_give(out, ad_expand_dims(diagonals, AD_AXES(AXIS_OF_DIM1)));
}
