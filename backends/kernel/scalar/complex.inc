/* Complex numbers. Takes T, TYPED, LITERAL and these facts of the real type PART:
 *
 *   REAL(op)    its scalar function
 *   EPSILON     the spacing at 1
 *   VERY_LARGE  a few numbers below this can be added without overflow
 *   VERY_SMALL  the smallest normal number over EPSILON
 *   EXP_LIMIT   exp is finite up to here */

K_INLINE T TYPED(k_make)(PART re, PART im)
{
    const T z = {re, im};
    return z;
}

#define MAKE TYPED(k_make)
#define FROM(carrier, re, im) MAKE((PART)re, (PART)im)
#include "casts.inc"

K_INLINE PART TYPED(k_real)(T z)
{
    return z.re;
}

K_INLINE PART TYPED(k_imag)(T z)
{
    return z.im;
}

K_INLINE PART TYPED(k_abs)(T z)
{
    return REAL(hypot)(z.re, z.im);
}

K_INLINE PART TYPED(k_angle)(T z)
{
    return REAL(atan2)(z.im, z.re);
}

K_INLINE k_b8 TYPED(k_isnan)(T z)
{
    return REAL(isnan)(z.re) | REAL(isnan)(z.im);
}

K_INLINE k_b8 TYPED(k_isinf)(T z)
{
    return REAL(isinf)(z.re) | REAL(isinf)(z.im);
}

K_INLINE k_b8 TYPED(k_isfinite)(T z)
{
    return REAL(isfinite)(z.re) & REAL(isfinite)(z.im);
}

K_INLINE k_b8 TYPED(k_equal)(T a, T b)
{
    return a.re == b.re && a.im == b.im;
}

K_INLINE k_b8 TYPED(k_not_equal)(T a, T b)
{
    return a.re != b.re || a.im != b.im;
}

K_INLINE T TYPED(k_positive)(T z)
{
    return z;
}

K_INLINE T TYPED(k_negative)(T z)
{
    return MAKE(-z.re, -z.im);
}

K_INLINE T TYPED(k_conj)(T z)
{
    return MAKE(z.re, -z.im);
}

K_INLINE T TYPED(k_round)(T z)
{
    return MAKE(REAL(round)(z.re), REAL(round)(z.im));
}

K_INLINE T TYPED(k_add)(T a, T b)
{
    return MAKE(a.re + b.re, a.im + b.im);
}

K_INLINE T TYPED(k_subtract)(T a, T b)
{
    return MAKE(a.re - b.re, a.im - b.im);
}

K_INLINE T TYPED(k_multiply)(T a, T b)
{
    return MAKE(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

K_INLINE T TYPED(k_square)(T z)
{
    return TYPED(k_multiply)(z, z);
}

K_INLINE T TYPED(k_scale)(T z, PART factor)
{
    return MAKE(z.re * factor, z.im * factor);
}

/* The size of the larger part. With a NaN it is that of either. */
K_INLINE PART TYPED(k_larger_part)(T z)
{
    const PART x = REAL(abs)(z.re), y = REAL(abs)(z.im);
    return x > y ? x : y;
}

/* A power of four that takes z away from overflow and from the subnormal numbers. */
K_INLINE PART TYPED(k_safe_scale)(T z)
{
    const PART size = TYPED(k_larger_part)(z);
    return size > VERY_LARGE ? 0.25f : size < VERY_SMALL ? 1 / (EPSILON * EPSILON) : 1;
}

/* Smith's method, on scaled operands. */
K_INLINE T TYPED(k_divide)(T a, T b)
{
    if (b.re == 0 && b.im == 0)
        return TYPED(k_scale)(a, (PART)K_INFINITY);
    if (b.im == 0) { /* the same with nothing to scale, and all that is left of a real divisor */
        const PART zero = b.re < 0 ? -b.im : b.im;
        return MAKE((a.re + a.im * zero) / b.re, (a.im - a.re * zero) / b.re);
    }
    const PART a_scale = TYPED(k_safe_scale)(a), b_scale = TYPED(k_safe_scale)(b);
    a = TYPED(k_scale)(a, a_scale);
    b = TYPED(k_scale)(b, b_scale);
    if (REAL(abs)(b.re) < REAL(abs)(b.im)) { /* multiply both by -i */
        a = MAKE(a.im, -a.re);
        b = MAKE(b.im, -b.re);
    }
    const PART ratio = b.im / b.re, divisor = b.re + b.im * ratio;
    const T quotient = MAKE((a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor);
    return TYPED(k_scale)(quotient, b_scale / a_scale);
}

K_INLINE T TYPED(k_reciprocal)(T z)
{
    return TYPED(k_divide)(MAKE(1, 0), z);
}

K_INLINE T TYPED(k_sign)(T z)
{
    if (TYPED(k_isnan)(z) || (REAL(isinf)(z.re) && REAL(isinf)(z.im)))
        return MAKE((PART)K_NAN, (PART)K_NAN);
    if (TYPED(k_isinf)(z))
        return REAL(isinf)(z.re) ? MAKE(REAL(sign)(z.re), 0) : MAKE(0, REAL(sign)(z.im));
    z = TYPED(k_scale)(z, TYPED(k_safe_scale)(z));
    const PART size = TYPED(k_abs)(z);
    return size == 0 ? MAKE(0, 0) : MAKE(z.re / size, z.im / size);
}

#include "complex_power.inc"
#include "complex_trig.inc"

#undef MAKE
#undef T
#undef TYPED
#undef PART
#undef REAL
#undef LITERAL
#undef EPSILON
#undef VERY_LARGE
#undef VERY_SMALL
#undef EXP_LIMIT
