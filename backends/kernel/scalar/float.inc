/* Real floats. Takes T, TYPED, MATH (a built-in's name for T), LGAMMA and LITERAL. */

K_INLINE T TYPED(k_ln2)(void)
{
    return LITERAL(0.693147180559945309417);
}

/* The dialect's own functions. */
#define UNARY(function, builtin)    \
    K_INLINE T TYPED(function)(T x) \
    {                               \
        return builtin(x);          \
    }
#define BINARY(function, builtin)        \
    K_INLINE T TYPED(function)(T a, T b) \
    {                                    \
        return builtin(a, b);            \
    }
UNARY(k_abs, K_CLEAR_SIGN)
UNARY(k_acos, MATH(acos))
UNARY(k_acosh, MATH(acosh))
UNARY(k_asin, MATH(asin))
UNARY(k_asinh, MATH(asinh))
UNARY(k_atan, MATH(atan))
UNARY(k_atanh, MATH(atanh))
UNARY(k_cbrt, MATH(cbrt))
UNARY(k_ceil, MATH(ceil))
UNARY(k_cos, MATH(cos))
UNARY(k_cosh, MATH(cosh))
UNARY(k_erf, MATH(erf))
UNARY(k_erfc, MATH(erfc))
UNARY(k_exp, MATH(exp))
UNARY(k_expm1, MATH(expm1))
UNARY(k_floor, MATH(floor))
UNARY(k_lgamma, LGAMMA)
UNARY(k_log, MATH(log))
UNARY(k_log10, MATH(log10))
UNARY(k_log1p, MATH(log1p))
UNARY(k_log2, MATH(log2))
UNARY(k_round, MATH(rint))
UNARY(k_sin, MATH(sin))
UNARY(k_sinh, MATH(sinh))
UNARY(k_sqrt, MATH(sqrt))
UNARY(k_tan, MATH(tan))
UNARY(k_tanh, MATH(tanh))
UNARY(k_trunc, MATH(trunc))
BINARY(k_atan2, MATH(atan2))
BINARY(k_copysign, MATH(copysign))
BINARY(k_hypot, MATH(hypot))
BINARY(k_nextafter, MATH(nextafter))
BINARY(k_pow, MATH(pow))
#undef UNARY
#undef BINARY

K_INLINE k_b8 TYPED(k_isnan)(T x)
{
    return x != x;
}

K_INLINE k_b8 TYPED(k_isinf)(T x)
{
    return MATH(fabs)(x) == (T)K_INFINITY;
}

K_INLINE k_b8 TYPED(k_isfinite)(T x)
{
    return MATH(fabs)(x) < (T)K_INFINITY;
}

K_INLINE k_b8 TYPED(k_signbit)(T x)
{
    return TYPED(k_copysign)(1, x) < 0;
}

#include "ordered.inc"
#define FROM(carrier, re, im) (T) re
#include "casts.inc"

K_INLINE T TYPED(k_add)(T a, T b)
{
    return a + b;
}

K_INLINE T TYPED(k_subtract)(T a, T b)
{
    return a - b;
}

K_INLINE T TYPED(k_multiply)(T a, T b)
{
    return a * b;
}

K_INLINE T TYPED(k_divide)(T a, T b)
{
    return a / b;
}

K_INLINE T TYPED(k_square)(T x)
{
    return x * x;
}

K_INLINE T TYPED(k_negative)(T x)
{
    return K_FLIP_SIGN(x);
}

K_INLINE T TYPED(k_positive)(T x)
{
    return x;
}

K_INLINE T TYPED(k_conj)(T x)
{
    return x;
}

K_INLINE T TYPED(k_reciprocal)(T x)
{
    return 1 / x;
}

K_INLINE T TYPED(k_rsqrt)(T x)
{
    return 1 / MATH(sqrt)(x);
}

K_INLINE T TYPED(k_sign)(T x)
{
    return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? 0 : x;
}

K_INLINE T TYPED(k_angle)(T x)
{
    return TYPED(k_atan2)(0, x);
}

K_INLINE T TYPED(k_sigmoid)(T x)
{
    const T decay = MATH(exp)(-MATH(fabs)(x));
    return (x < 0 ? decay : 1) / (1 + decay);
}

K_INLINE T TYPED(k_logaddexp)(T a, T b)
{
    if (a == b) /* equal infinities have no difference */
        return a + TYPED(k_ln2)();
    return TYPED(k_maximum)(a, b) + MATH(log1p)(MATH(exp)(-MATH(fabs)(a - b)));
}

K_INLINE T TYPED(k_remainder)(T a, T b)
{
    const T rest = MATH(fmod)(a, b);
    if (rest == 0)
        return MATH(copysign)(rest, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* As in Python, it agrees with the exact remainder: 1 // 0.1 is 9. With an infinite operand it is
 * the plain quotient, which the Array API prefers to Python's NaN and -1. */
K_INLINE T TYPED(k_floor_divide)(T a, T b)
{
    if (b == 0 || TYPED(k_isinf)(a) || TYPED(k_isinf)(b))
        return a / b;
    const T rest = MATH(fmod)(a, b);
    const T estimate = (a - rest) / b - (T)(rest != 0 && (rest < 0) != (b < 0));
    if (estimate == 0)
        return MATH(copysign)(estimate, a / b);
    const T below = MATH(floor)(estimate);
    return estimate - below > 0.5f ? below + 1 : below;
}

#undef T
#undef TYPED
#undef MATH
#undef LGAMMA
#undef LITERAL
