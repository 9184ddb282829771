/* Elementwise functions of one array. */
#include "client/arrayfire/arithmetic.h"
#include "client/arrayfire/handle.h"

static ad_array *as_is(ad_array *x)
{
    return x;
}

static ad_array *real_floating(ad_array *x)
{
    call_require(!type_is(x, AD_KIND_COMPLEX), AF_ERR_ARG, "it does not take complex arrays");
    return type_floating(x);
}

static ad_array *bits(ad_array *x)
{
    return type_require(x, AD_KIND_BITS);
}

static ad_array *sign_bit(ad_array *x)
{
    return ad_astype(ad_signbit(x), ad_dtype_of(x));
}

static ad_array *phase(ad_array *x)
{
    return type_is(x, AD_KIND_COMPLEX) ? ad_angle(x) : ad_imag(x);
}

static ad_array *conjugate(ad_array *x)
{
    return type_is(x, AD_KIND_COMPLEX) ? ad_conj(x) : x;
}

static ad_array *to_complex(ad_array *x)
{
    return ad_astype(x, type_common(ad_dtype_of(x), AD_COMPLEX64));
}

static ad_array *power_of_two(ad_array *x)
{
    if (type_is(x, AD_KIND_BOOL))
        return handle_filled(dims_of(x), ad_bool(true), AD_BOOL);
    return type_is(x, AD_KIND_INTEGER) ? ad_bitwise_left_shift(ad_int(1), x)
                                       : ad_pow(ad_float(2), x);
}

static ad_array *factorial(ad_array *x)
{
    return arithmetic_gamma(ad_add(x, ad_int(1)));
}

/* clang-format off */
#define UNARY_FUNCTIONS(X)                          \
    /* name      operand        result */           \
    X(abs,       type_floating, ad_abs)             \
    X(acos,      type_floating, ad_acos)            \
    X(acosh,     type_floating, ad_acosh)           \
    X(asin,      type_floating, ad_asin)            \
    X(asinh,     type_floating, ad_asinh)           \
    X(atan,      type_floating, ad_atan)            \
    X(atanh,     type_floating, ad_atanh)           \
    X(cos,       type_floating, ad_cos)             \
    X(cosh,      type_floating, ad_cosh)            \
    X(exp,       type_floating, ad_exp)             \
    X(log,       type_floating, ad_log)             \
    X(sin,       type_floating, ad_sin)             \
    X(sinh,      type_floating, ad_sinh)            \
    X(sqrt,      type_floating, ad_sqrt)            \
    X(tan,       type_floating, ad_tan)             \
    X(tanh,      type_floating, ad_tanh)            \
    X(cbrt,      real_floating, ad_cbrt)            \
    X(ceil,      real_floating, ad_ceil)            \
    X(cplx,      real_floating, to_complex)         \
    X(erf,       real_floating, ad_erf)             \
    X(erfc,      real_floating, ad_erfc)            \
    X(expm1,     real_floating, ad_expm1)           \
    X(factorial, real_floating, factorial)          \
    X(floor,     real_floating, ad_floor)           \
    X(lgamma,    real_floating, ad_lgamma)          \
    X(log10,     real_floating, ad_log10)           \
    X(log1p,     real_floating, ad_log1p)           \
    X(log2,      real_floating, ad_log2)            \
    X(round,     real_floating, arithmetic_round)   \
    X(rsqrt,     real_floating, ad_rsqrt)           \
    X(sigmoid,   real_floating, ad_sigmoid)         \
    X(sign,      real_floating, sign_bit)           \
    X(tgamma,    real_floating, arithmetic_gamma)   \
    X(trunc,     real_floating, ad_trunc)           \
    X(bitnot,    bits,          ad_bitwise_invert)  \
    X(arg,       as_is,         phase)              \
    X(conjg,     as_is,         conjugate)          \
    X(imag,      as_is,         ad_imag)            \
    X(isinf,     as_is,         ad_isinf)           \
    X(isnan,     as_is,         ad_isnan)           \
    X(iszero,    as_is,         ad_logical_not)     \
    X(not,       as_is,         ad_logical_not)     \
    X(pow2,      as_is,         power_of_two)       \
    X(real,      as_is,         ad_real)
/* clang-format on */

#define DEFINE_UNARY(name, operand, result)                           \
    AF_API af_err af_##name(af_array *out, af_array in)               \
    {                                                                 \
        call_begin(__func__);                                         \
        return handle_give(out, result(operand(handle_operand(in)))); \
    }
UNARY_FUNCTIONS(DEFINE_UNARY)

AF_API af_err af_cast(af_array *out, af_array in, af_dtype type)
{
    call_begin(__func__);
    ad_array *x = handle_operand(in);
    const ad_dtype dtype = type_from(type);
    call_require(!type_is(x, AD_KIND_COMPLEX) || type_kind(dtype) != AD_KIND_FLOAT, AF_ERR_TYPE,
                 "a complex array cannot become %s; use af_real, af_imag or af_abs",
                 type_name(dtype));
    if (type_kind(dtype) & AD_KIND_BITS)
        x = arithmetic_key(x);
    return handle_give(out, type_cast(x, dtype));
}
