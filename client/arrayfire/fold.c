#include "client/arrayfire/fold.h"

#include "client/arrayfire/arithmetic.h"
#include "client/arrayfire/dims.h"
#include "client/arrayfire/types.h"

#include <math.h>

ad_array *fold_replace_nan(ad_array *x, double number)
{
    return type_is(x, AD_KIND_INEXACT) ? ad_where(ad_isnan(x), ad_float(number), x) : x;
}

/* ---- Identities ---- */

static ad_array *zero(ad_dtype dtype)
{
    return type_number(dtype, 0);
}

static ad_array *one(ad_dtype dtype)
{
    return type_number(dtype, 1);
}

static unsigned long long top_bit(ad_dtype dtype)
{
    return type_kind(dtype) == AD_KIND_SIGNED ? 1ull << (8 * ad_dtype_size(dtype) - 1) : 0;
}

static ad_array *highest(ad_dtype dtype)
{
    return type_kind(dtype) & AD_KIND_INEXACT ? ad_float(INFINITY)
                                              : type_unsigned_number(dtype, top_bit(dtype) - 1);
}

static ad_array *lowest(ad_dtype dtype)
{
    return type_kind(dtype) == AD_KIND_FLOAT ? ad_float(-INFINITY)
                                             : type_unsigned_number(dtype, top_bit(dtype));
}

/* ---- Terms ---- */

/* Types of fewer than 32 bits grow to 32. */
static ad_array *widened(ad_array *x)
{
    const ad_dtype least = type_is(x, AD_KIND_INEXACT)  ? AD_FLOAT32
                           : type_is(x, AD_KIND_SIGNED) ? AD_INT32
                                                        : AD_UINT32;
    return type_cast(x, type_common(ad_dtype_of(x), least));
}

static ad_array *factors(ad_array *x)
{
    return type_is(x, AD_KIND_BOOL) ? x : widened(x);
}

static ad_array *truths(ad_array *x)
{
    return type_cast(x, AD_BOOL);
}

static ad_array *tallies(ad_array *x)
{
    return widened(truths(x));
}

static ad_array *nan_as_highest(ad_array *x)
{
    return fold_replace_nan(x, INFINITY);
}

static ad_array *nan_as_lowest(ad_array *x)
{
    return fold_replace_nan(x, type_is(x, AD_KIND_COMPLEX) ? 0 : -INFINITY);
}

/* ---- Reductions ---- */

static ad_array *sum(ad_array *x, int64_t axis)
{
    return ad_sum_as(x, DIMS_OVER(axis), ad_dtype_of(x), AD_KEEPDIMS);
}

static ad_array *all(ad_array *x, int64_t axis)
{
    return ad_all(x, DIMS_OVER(axis), AD_KEEPDIMS);
}

static ad_array *any(ad_array *x, int64_t axis)
{
    return ad_any(x, DIMS_OVER(axis), AD_KEEPDIMS);
}

static ad_array *product(ad_array *x, int64_t axis)
{
    return type_is(x, AD_KIND_BOOL) ? all(x, axis)
                                    : ad_prod_as(x, DIMS_OVER(axis), ad_dtype_of(x), AD_KEEPDIMS);
}

ad_array *fold_locate(const struct fold *min_or_max, ad_array *terms, int64_t axis)
{
    ad_array *keys = arithmetic_key(terms);
    if (min_or_max == &fold_max)
        return ad_argmax(keys, 1, &axis, AD_KEEPDIMS);
    return ad_subtract(ad_int(dims_of(terms).shape[axis] - 1),
                       ad_argmin(ad_flip(keys, 1, &axis), 1, &axis, AD_KEEPDIMS));
}

static ad_array *by_magnitude(const struct fold *min_or_max, ad_array *x, int64_t axis)
{
    if (axis == AD_NONE) {
        axis = AXIS_OF_DIM0;
        x = dims_line(x, axis);
    }
    return ad_take_along_axis(x, fold_locate(min_or_max, x, axis), axis);
}

static ad_array *least(ad_array *x, int64_t axis)
{
    return type_is(x, AD_KIND_COMPLEX) ? by_magnitude(&fold_min, x, axis)
                                       : ad_min(x, DIMS_OVER(axis), AD_KEEPDIMS);
}

static ad_array *greatest(ad_array *x, int64_t axis)
{
    return type_is(x, AD_KIND_COMPLEX) ? by_magnitude(&fold_max, x, axis)
                                       : ad_max(x, DIMS_OVER(axis), AD_KEEPDIMS);
}

const struct fold fold_sum = {widened, ad_add, sum, zero};
const struct fold fold_product = {factors, ad_multiply, product, one};
const struct fold fold_min = {nan_as_highest, arithmetic_lesser, least, highest};
const struct fold fold_max = {nan_as_lowest, arithmetic_greater, greatest, lowest};
const struct fold fold_all_true = {truths, ad_logical_and, all, one};
const struct fold fold_any_true = {truths, ad_logical_or, any, zero};
const struct fold fold_count = {tallies, ad_add, sum, zero};
