/* Running totals and differences, and totals of the runs of equal keys. */
#include "client/arrayfire/fold.h"
#include "client/arrayfire/handle.h"

/* Each element's predecessor by `distance`. The first ones, which have none, get `number`. */
static ad_array *earlier(ad_array *x, int64_t axis, int64_t distance, ad_array *number)
{
    struct dims front = dims_of(x);
    const int64_t extent = front.shape[axis];
    front.shape[axis] = distance;
    return ad_concat(AD_ARRAYS(handle_filled(front, number, ad_dtype_of(x)),
                               dims_slice(x, axis, 0, extent - distance)),
                     axis);
}

/* Numbers the runs of equal keys from 1. */
static ad_array *number_runs(ad_array *keys, int64_t axis)
{
    call_require(type_is(keys, AD_KIND_INTEGER), AF_ERR_TYPE, "keys must be integers, not %s",
                 type_name(ad_dtype_of(keys)));
    ad_array *changes = ad_not_equal(keys, earlier(keys, axis, 1, ad_int(0)));
    ad_array *is_first = ad_equal(dims_positions(dims_of(keys).shape[axis], axis), ad_int(0));
    return ad_cumulative_sum(ad_logical_or(changes, is_first), axis, AD_INT64, false);
}

/* What is `distance` before each element in its run, or else the identity. `runs` may be none. */
static ad_array *earlier_in_run(const struct fold *fold, ad_array *x, ad_array *runs, int64_t axis,
                                int64_t distance)
{
    ad_array *identity = fold->identity(ad_dtype_of(x));
    x = earlier(x, axis, distance, identity);
    return runs == ad_none()
               ? x
               : ad_where(ad_equal(runs, earlier(runs, axis, distance, ad_int(0))), x, identity);
}

/* The daemon scans only whole sums and products. The rest double their reach with each step. */
static ad_array *accumulate(const struct fold *fold, ad_array *x, ad_array *runs, int64_t axis)
{
    if (runs == ad_none() && fold == &fold_sum)
        return ad_cumulative_sum(x, axis, ad_dtype_of(x), false);
    if (runs == ad_none() && fold == &fold_product)
        return ad_cumulative_prod(x, axis, ad_dtype_of(x), false);
    for (int64_t distance = 1; distance < dims_of(x).shape[axis]; distance *= 2)
        x = fold->combine(earlier_in_run(fold, x, runs, axis, distance), x);
    return x;
}

static ad_array *scan(af_binary_op op, ad_array *x, ad_array *keys, int dim, bool is_inclusive)
{
    static const struct fold *const folds[] = {[AF_BINARY_ADD] = &fold_sum,
                                               [AF_BINARY_MUL] = &fold_product,
                                               [AF_BINARY_MIN] = &fold_min,
                                               [AF_BINARY_MAX] = &fold_max};
    const int64_t axis = dims_axis(dim);
    const bool is_known = op >= AF_BINARY_ADD && op <= AF_BINARY_MAX;
    if (!call_require(is_known, AF_ERR_ARG, "%d is not an af_binary_op", op) || !is_known)
        return NULL;
    const struct fold *fold = folds[op];
    x = fold->terms(fold_sum.terms(x));
    if (ad_size(x) == 0)
        return x;
    ad_array *runs = keys == ad_none() ? keys : number_runs(keys, axis);
    x = accumulate(fold, x, runs, axis);
    return is_inclusive ? x : earlier_in_run(fold, x, runs, axis, 1);
}

AF_API af_err af_accum(af_array *out, af_array in, int dim)
{
    call_begin(__func__);
    return handle_give(out, scan(AF_BINARY_ADD, handle_operand(in), ad_none(), dim, true));
}

AF_API af_err af_scan(af_array *out, af_array in, int dim, af_binary_op op, bool is_inclusive)
{
    call_begin(__func__);
    return handle_give(out, scan(op, handle_operand(in), ad_none(), dim, is_inclusive));
}

AF_API af_err af_scan_by_key(af_array *out, af_array keys, af_array in, int dim, af_binary_op op,
                             bool is_inclusive)
{
    call_begin(__func__);
    call_require(dims_equal(handle_value(keys)->dims, handle_value(in)->dims), AF_ERR_ARG,
                 "the keys and the values differ in their dimensions");
    return handle_give(out, scan(op, handle_operand(in), handle_operand(keys), dim, is_inclusive));
}

/* ---- Reductions by key. They wait for the number of runs. ---- */

static af_err reduce_runs(const struct fold *fold, af_array *keys_out, af_array *values_out,
                          af_array keys_in, ad_array *x, int dim)
{
    const int64_t axis = dims_axis(dim), extent = dims_of(x).shape[axis];
    ad_array *keys = handle_operand(keys_in), *ends = NULL;
    call_require(dims_are_linear(dims_of(keys)) && ad_size(keys) == extent && extent > 0,
                 AF_ERR_ARG, "the keys must be a vector as long as dimension %d", dim);
    keys = ad_reshape(keys, AD_SHAPE(extent));
    ad_array *runs = number_runs(dims_line(keys, axis), axis);
    ad_array *line = ad_reshape(runs, AD_SHAPE(extent));
    if (call_ok())
        call_check(ad_nonzero(ad_diff(line, 0, 1, ad_none(), ad_int(0)), &ends));
    ad_array *totals = accumulate(fold, fold->terms(x), runs, axis);
    return handle_give_two(keys_out, ad_take(keys, ends, 0), values_out,
                           ad_take(totals, ends, axis));
}

#define DEFINE_BY_KEY(name)                                                                        \
    AF_API af_err af_##name##_by_key(af_array *keys_out, af_array *values_out, af_array keys,      \
                                     af_array values, int dim)                                     \
    {                                                                                              \
        call_begin(__func__);                                                                      \
        return reduce_runs(&fold_##name, keys_out, values_out, keys, handle_operand(values), dim); \
    }
FOLDS(DEFINE_BY_KEY)

#define DEFINE_NAN_BY_KEY(name)                                                                   \
    AF_API af_err af_##name##_by_key_nan(af_array *keys_out, af_array *values_out, af_array keys, \
                                         af_array values, int dim, double number)                 \
    {                                                                                             \
        call_begin(__func__);                                                                     \
        ad_array *x = fold_replace_nan(handle_operand(values), number);                           \
        return reduce_runs(&fold_##name, keys_out, values_out, keys, x, dim);                     \
    }
FOLD_TOTALS(DEFINE_NAN_BY_KEY)

/* ---- Differences ---- */

static af_err differences(const char *function, af_array *out, af_array in, int dim, int order)
{
    call_begin(function);
    ad_array *x = handle_operand(in);
    return handle_give(out, ad_diff(x, dims_axis(dim), order, ad_none(), ad_none()));
}

AF_API af_err af_diff1(af_array *out, af_array in, int dim)
{
    return differences(__func__, out, in, dim, 1);
}

AF_API af_err af_diff2(af_array *out, af_array in, int dim)
{
    return differences(__func__, out, in, dim, 2);
}
