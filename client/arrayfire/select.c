/* Choosing between two arrays, or an array and a number, by a mask. */
#include "client/arrayfire/handle.h"

static ad_array *choose(af_array condition, ad_array *a, ad_array *b)
{
    ad_array *mask = handle_operand(condition);
    call_require(type_is(mask, AD_KIND_BOOL), AF_ERR_ARG, "the condition is %s, and must be b8",
                 type_name(ad_dtype_of(mask)));
    dims_match(dims_of(mask), dims_match(dims_of(a), dims_of(b), true), true);
    return ad_where(mask, a, b);
}

static ad_array *choose_array(af_array condition, af_array first, af_array second)
{
    ad_array *a = handle_operand(first), *b = handle_operand(second);
    type_require_same(a, b, AF_ERR_ARG);
    return choose(condition, a, b);
}

static af_err replace(af_array target, ad_array *result)
{
    if (call_check_array(result))
        dims_match(handle_value(target)->dims, dims_of(result), false);
    return handle_replace(target, result);
}

AF_API af_err af_select(af_array *out, af_array condition, af_array a, af_array b)
{
    call_begin(__func__);
    return handle_give(out, choose_array(condition, a, b));
}

/* This and its kin keep the elements where the condition holds. */
AF_API af_err af_replace(af_array a, af_array condition, af_array b)
{
    call_begin(__func__);
    return replace(a, choose_array(condition, a, b));
}

#define DEFINE_WITH_NUMBER(suffix, type, number_of)                                         \
    AF_API af_err af_select_scalar_l##suffix(af_array *out, af_array condition, type a,     \
                                             af_array b)                                    \
    {                                                                                       \
        call_begin(__func__);                                                               \
        ad_array *x = handle_operand(b);                                                    \
        return handle_give(out, choose(condition, number_of(ad_dtype_of(x), a), x));        \
    }                                                                                       \
    AF_API af_err af_select_scalar_r##suffix(af_array *out, af_array condition, af_array a, \
                                             type b)                                        \
    {                                                                                       \
        call_begin(__func__);                                                               \
        ad_array *x = handle_operand(a);                                                    \
        return handle_give(out, choose(condition, x, number_of(ad_dtype_of(x), b)));        \
    }                                                                                       \
    AF_API af_err af_replace_scalar##suffix(af_array a, af_array condition, type b)         \
    {                                                                                       \
        call_begin(__func__);                                                               \
        ad_array *x = handle_operand(a);                                                    \
        return replace(a, choose(condition, x, number_of(ad_dtype_of(x), b)));              \
    }
DEFINE_WITH_NUMBER(, double, type_number)
DEFINE_WITH_NUMBER(_long, long long, type_signed_number)
DEFINE_WITH_NUMBER(_ulong, unsigned long long, type_unsigned_number)
