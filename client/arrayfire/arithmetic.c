#include "client/arrayfire/arithmetic.h"

#include "client/arrayfire/types.h"

#include <math.h>

static ad_array *is_negative(ad_array *x)
{
    return ad_less(x, ad_int(0));
}

static bool are_of_kind(const ad_array *a, const ad_array *b, unsigned kinds)
{
    return type_is(a, kinds) && type_is(b, kinds);
}

/* Where flooring a / b, which leaves `rest`, is not the same as truncating it. */
static ad_array *floors_lower(ad_array *a, ad_array *b, ad_array *rest)
{
    return ad_logical_and(rest, is_negative(ad_bitwise_xor(a, b)));
}

ad_array *arithmetic_divide(ad_array *a, ad_array *b)
{
    if (!are_of_kind(a, b, AD_KIND_INTEGER))
        return ad_divide(a, b);
    ad_array *floor = ad_floor_divide(a, b);
    return type_is(a, AD_KIND_SIGNED) ? ad_add(floor, floors_lower(a, b, ad_remainder(a, b)))
                                      : floor;
}

ad_array *arithmetic_power(ad_array *a, ad_array *b)
{
    if (!are_of_kind(a, b, AD_KIND_SIGNED))
        return ad_pow(a, b);
    ad_array *inverts = is_negative(b);
    return ad_pow(ad_where(inverts, ad_reciprocal(a), a),
                  ad_where(inverts, ad_subtract(ad_int(2), ad_bitwise_and(b, ad_int(1))), b));
}

ad_array *arithmetic_modulo(ad_array *a, ad_array *b)
{
    if (type_is(a, AD_KIND_FLOAT))
        return ad_copysign(ad_remainder(ad_abs(a), ad_abs(b)), a);
    ad_array *rest = ad_remainder(a, b);
    return type_is(a, AD_KIND_SIGNED)
               ? ad_where(floors_lower(a, b, rest), ad_subtract(rest, b), rest)
               : rest;
}

/* Every step is exact. A tie goes to the even quotient, which twice the divisor reveals. */
ad_array *arithmetic_remainder(ad_array *a, ad_array *b)
{
    if (!type_is(a, AD_KIND_FLOAT))
        return arithmetic_modulo(a, b);
    b = ad_abs(b);
    ad_array *rest = ad_remainder(ad_abs(a), ad_add(b, b));
    ad_array *is_odd = ad_greater_equal(rest, b);
    rest = ad_where(is_odd, ad_subtract(rest, b), rest);
    ad_array *gap = ad_subtract(b, rest);
    ad_array *rounds_up = ad_where(is_odd, ad_greater_equal(rest, gap), ad_greater(rest, gap));
    rest = ad_where(rounds_up, ad_negative(gap), rest);
    return ad_where(ad_signbit(a), ad_negative(rest), rest);
}

ad_array *arithmetic_key(ad_array *x)
{
    return type_is(x, AD_KIND_COMPLEX) ? ad_abs(x) : x;
}

static ad_array *choose(ad_array *a_wins, ad_array *a, ad_array *b)
{
    return ad_where(ad_logical_or(a_wins, ad_isnan(b)), a, b);
}

ad_array *arithmetic_lesser(ad_array *a, ad_array *b)
{
    return type_is(a, AD_KIND_BITS) ? ad_minimum(a, b)
                                    : choose(ad_less(arithmetic_key(a), arithmetic_key(b)), a, b);
}

ad_array *arithmetic_greater(ad_array *a, ad_array *b)
{
    return type_is(a, AD_KIND_BITS)
               ? ad_maximum(a, b)
               : choose(ad_greater(arithmetic_key(a), arithmetic_key(b)), a, b);
}

ad_array *arithmetic_complex(ad_array *real, ad_array *imag)
{
    /* The product would have a NaN for its real part wherever `imag` is not finite. */
    ad_array *part = ad_multiply(imag, ad_complex(0, 1));
    part = ad_where(ad_equal(imag, ad_float(INFINITY)), ad_complex(0, INFINITY), part);
    part = ad_where(ad_equal(imag, ad_float(-INFINITY)), ad_complex(0, -INFINITY), part);
    return ad_add(real, ad_where(ad_isnan(imag), ad_complex(0, NAN), part));
}

ad_array *arithmetic_round(ad_array *x)
{
    ad_array *whole = ad_trunc(x);
    ad_array *is_far = ad_greater_equal(ad_abs(ad_subtract(x, whole)), ad_float(0.5));
    return ad_copysign(ad_add(ad_abs(whole), is_far), x);
}

/* In float64, because exp magnifies the rounding of lgamma. */
ad_array *arithmetic_gamma(ad_array *x)
{
    ad_array *wide = type_cast(x, AD_FLOAT64), *below = ad_floor(wide);
    ad_array *size = ad_exp(ad_lgamma(wide)), *is_whole = ad_equal(wide, below);
    ad_array *right = ad_copysign(ad_where(is_whole, ad_round(size), size), wide);
    ad_array *is_odd = ad_not_equal(ad_remainder(below, ad_int(2)), ad_int(0));
    ad_array *left = ad_where(is_whole, ad_float(NAN), ad_where(is_odd, ad_negative(size), size));
    return type_cast(ad_where(is_negative(wide), left, right), ad_dtype_of(x));
}
