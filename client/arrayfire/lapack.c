#include "client/arrayfire/lapack.h"

#include "client/arrayfire/handle.h"

#include <stdlib.h>

ad_array *lapack_matrices(af_array in)
{
    ad_array *x = handle_operand(in);
    call_require(type_is(x, AD_KIND_INEXACT), AF_ERR_ARG,
                 "it takes floats or complex numbers, not %s", type_name(ad_dtype_of(x)));
    return ad_matrix_transpose(type_require_lapack(x));
}

ad_array *lapack_matrix(af_array in)
{
    ad_array *x = lapack_matrices(in);
    if (ad_size(x) == 0)
        return ad_reshape(x, AD_SHAPE(0, 0));
    return call_require(dims_extent(x, 2) == 1 && dims_extent(x, 3) == 1, AF_ERR_BATCH,
                        "it takes one matrix, and no batch")
               ? ad_squeeze(x, AD_AXES(0, 1))
               : NULL;
}

ad_array *lapack_pack(ad_array *lower, ad_array *upper)
{
    const int64_t m = dims_extent(lower, 1), k = dims_extent(lower, 0), n = dims_extent(upper, 0);
    lower = ad_pad(lower, AD_SHAPE(0), AD_SHAPE(0, n - k), NULL, ad_none());
    upper = ad_pad(upper, AD_SHAPE(0), AD_SHAPE(m - k, 0), NULL, ad_none());
    ad_array *rows = ad_reshape(dims_positions(m, 0), AD_SHAPE(m, 1));
    return ad_where(ad_greater(rows, ad_reshape(dims_positions(n, 0), AD_SHAPE(n))), lower, upper);
}

/* ---- Pivots ---- */

/* The vector as int32, followed by two lists of as many numbers that count up from 0. */
static int32_t *fetch_pivots(ad_array *x)
{
    const size_t count = (size_t)ad_size(x);
    int32_t *numbers = calloc(3 * count + 1, sizeof *numbers);
    if (!call_require_memory(numbers) ||
        !call_check(ad_download(type_cast(x, AD_INT32), numbers, count * sizeof *numbers))) {
        free(numbers);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        numbers[count + i] = numbers[2 * count + i] = (int32_t)i;
    return numbers;
}

static ad_array *send_pivots(const int32_t *numbers, int64_t count)
{
    return ad_asarray(backend_session(), numbers, AD_SHAPE(count), AD_INT32, backend_device_name());
}

ad_array *lapack_interchanges(ad_array *permutation, int64_t count)
{
    int32_t *wanted = fetch_pivots(permutation);
    if (!wanted)
        return NULL;
    int32_t *row_at = wanted + ad_size(permutation), *place_of = row_at + ad_size(permutation);
    for (int64_t i = 0; i < count; i++) {
        const int32_t place = place_of[wanted[i]];
        row_at[place] = row_at[i];
        place_of[row_at[i]] = place;
        wanted[i] = place + 1;
    }
    ad_array *interchanges = send_pivots(wanted, count);
    free(wanted);
    return interchanges;
}

ad_array *lapack_permutation(ad_array *interchanges)
{
    const int64_t count = ad_size(interchanges);
    int32_t *others = fetch_pivots(interchanges);
    if (!others)
        return NULL;
    int32_t *row_at = others + count;
    for (int64_t i = 0; i < count; i++) {
        if (!call_require(others[i] >= 1 && others[i] <= count, AF_ERR_ARG,
                          "pivot %d is not a row counted from 1; ask af_lu_inplace for LAPACK's",
                          others[i]))
            break;
        const int32_t row = row_at[i];
        row_at[i] = row_at[others[i] - 1];
        row_at[others[i] - 1] = row;
    }
    ad_array *permutation = send_pivots(row_at, count);
    free(others);
    return permutation;
}

/* ---- Reflectors ----
 *
 * Their product is I - V T V*, where V holds their vectors and T is triangular with their scales on
 * its diagonal. So eliminating I - Q without pivoting leaves V below the diagonal, and the scales
 * on it. A scale is 0, for a column that needed no reflection, or else at least 1. */

static ad_array *is_reflection(ad_array *scales)
{
    return ad_greater(ad_abs(scales), ad_float(0.5));
}

/* The daemon's LU pivots, but has no cause to unless a scale is 0 or a vector has a large entry.
 * Returns NULL if it had. */
static ad_array *eliminate_at_once(ad_array *w)
{
    const int64_t m = dims_extent(w, 1);
    ad_array *places, *lower, *upper;
    if (!call_check(ad_lu(w, true, &places, &lower, &upper)))
        return NULL;
    ad_array *in_place = ad_equal(places, dims_positions(m, AXIS_OF_DIM0));
    ad_array *divisors = ad_getitem(ad_diagonal(upper, 0), AD_INDEX(ad_range(0, m - 1)));
    bool is_sound = false;
    call_check(ad_item_bool(ad_logical_and(ad_all(in_place, AD_ALL_AXES, 0),
                                           ad_all(is_reflection(divisors), AD_ALL_AXES, 0)),
                            &is_sound));
    return is_sound ? lapack_pack(lower, upper) : NULL;
}

static ad_array *eliminate_by_columns(ad_array *w)
{
    const int64_t k = dims_extent(w, 0);
    w = ad_copy(w);
    for (int64_t j = 0; j < k && call_ok(); j++) {
        ad_scope_begin();
        const ad_index here = ad_range(j, j + 1), later = ad_range(j + 1, AD_NONE);
        ad_array *scale = ad_getitem(w, AD_INDEX(here, here));
        ad_array *column = ad_getitem(w, AD_INDEX(later, here));
        ad_array *vector = ad_where(is_reflection(scale), ad_divide(column, scale), ad_int(0));
        ad_array *update = ad_multiply(vector, ad_getitem(w, AD_INDEX(here, later)));
        call_check(ad_assign(column, vector));
        call_check(ad_subtract_inplace(ad_getitem(w, AD_INDEX(later, later)), update));
        ad_scope_end();
    }
    return w;
}

ad_array *lapack_reflectors(ad_array *q, ad_array **scales)
{
    ad_array *w = ad_subtract(ad_eye(backend_session(), dims_extent(q, 1), dims_extent(q, 0), 0,
                                     ad_dtype_of(q), backend_device_name()),
                              q);
    ad_array *packed = eliminate_at_once(w);
    if (!packed)
        packed = eliminate_by_columns(w);
    ad_array *diagonal = ad_diagonal(packed, 0);
    *scales = ad_where(is_reflection(diagonal), diagonal, ad_int(0));
    return packed;
}
