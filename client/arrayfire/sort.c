/* Sorting, the greatest and least elements, positions of nonzeros, and sets. */
#include "client/arrayfire/handle.h"

static ad_array *sortable(af_array in)
{
    return type_require(handle_operand(in), AD_KIND_ORDERED);
}

AF_API af_err af_sort(af_array *out, af_array in, unsigned dim, bool ascends)
{
    call_begin(__func__);
    return handle_give_owed(out, ad_sort(sortable(in), dims_axis(dim), !ascends));
}

AF_API af_err af_sort_index(af_array *out, af_array *indices, af_array in, unsigned dim,
                            bool ascends)
{
    call_begin(__func__);
    const int64_t axis = dims_axis(dim);
    ad_array *x = sortable(in), *order = ad_argsort(x, axis, !ascends);
    return handle_give_two(out, ad_take_along_axis(x, order, axis), indices,
                           ad_astype(order, AD_UINT32));
}

AF_API af_err af_sort_by_key(af_array *keys_out, af_array *values_out, af_array keys_in,
                             af_array values_in, unsigned dim, bool ascends)
{
    call_begin(__func__);
    const int64_t axis = dims_axis(dim);
    ad_array *keys = sortable(keys_in), *values = handle_operand(values_in);
    dims_match(dims_of(keys), dims_of(values), false);
    ad_array *order = ad_argsort(keys, axis, !ascends);
    return handle_give_two(keys_out, ad_take_along_axis(keys, order, axis), values_out,
                           ad_take_along_axis(values, order, axis));
}

/* Ties are always in their first order, which is what AF_TOPK_STABLE asks for. */
AF_API af_err af_topk(af_array *values_out, af_array *indices_out, af_array in, int k, int dim,
                      af_topk_function order)
{
    call_begin(__func__);
    ad_array *x = sortable(in), *values = NULL, *indices = NULL;
    const int64_t axis = dims_axis_or_first(x, dim);
    const int end = order & ~AF_TOPK_STABLE;
    call_require(end >= AF_TOPK_DEFAULT && end <= AF_TOPK_MAX, AF_ERR_ARG,
                 "%d is not an af_topk_function", order);
    if (call_require(k > 0 && k <= dims_of(x).shape[axis], AF_ERR_ARG,
                     "k is %d, and must be from 1 to the dimension's extent", k))
        call_check(ad_topk(x, k, axis, end != AF_TOPK_MIN, &values, &indices));
    return handle_give_two(values_out, values, indices_out, ad_astype(indices, AD_UINT32));
}

static ad_array *flat(ad_array *x)
{
    return ad_reshape(x, AD_SHAPE(ad_size(x)));
}

static ad_array *nonzeros(ad_array *vector)
{
    ad_array *positions = NULL;
    if (call_ok())
        call_check(ad_nonzero(vector, &positions));
    return positions;
}

AF_API af_err af_where(af_array *out, af_array in)
{
    call_begin(__func__);
    return handle_give(out, ad_astype(nonzeros(flat(handle_operand(in))), AD_UINT32));
}

/* ---- Sets. They need no promise that their input is sorted or unique. ---- */

static ad_array *members(af_array in)
{
    ad_array *x = sortable(in);
    call_require(dims_are_linear(dims_of(x)) || ad_size(x) == 0, AF_ERR_ARG,
                 "a set must be a vector");
    return call_ok() ? flat(x) : NULL;
}

AF_API af_err af_set_unique(af_array *out, af_array in, bool is_sorted)
{
    (void)is_sorted;
    call_begin(__func__);
    return handle_give(out, ad_unique_values(members(in)));
}

AF_API af_err af_set_union(af_array *out, af_array first, af_array second, bool are_unique)
{
    (void)are_unique;
    call_begin(__func__);
    ad_array *a = members(first), *b = members(second);
    type_require_same(a, b, AF_ERR_ARG);
    return handle_give(out, ad_unique_values(ad_concat(AD_ARRAYS(a, b), 0)));
}

AF_API af_err af_set_intersect(af_array *out, af_array first, af_array second, bool are_unique)
{
    (void)are_unique;
    call_begin(__func__);
    ad_array *a = members(first), *b = members(second);
    type_require_same(a, b, AF_ERR_ARG);
    a = ad_unique_values(a);
    return handle_give(out, ad_take(a, nonzeros(ad_isin(a, b, false)), 0));
}
