/* The functions that SLEEF computes. Only its "finz" routines give a lane the same bits whatever
 * the other lanes hold, and whatever the width of a vector. */
#ifndef CPU_LOOPS_SLEEF_ROUTINES_H
#define CPU_LOOPS_SLEEF_ROUTINES_H

#include <immintrin.h>
#include <sleef.h>
#include <string.h>

/* The routine of each type, by its error bound in tenths of a unit in the last place. In float32
 * tanh is over twice as fast at 3.5 units as at 1. Where SLEEF overflows too early, the scalar
 * definition has the last word on an infinite result. */
/* clang-format off */
#define UNARY_ROUTINES(X)               \
    /* name   f32  f64  too early */    \
    X(acos,   u10, u10, false)          \
    X(acosh,  u10, u10, true)           \
    X(asin,   u10, u10, false)          \
    X(asinh,  u10, u10, true)           \
    X(atan,   u10, u10, false)          \
    X(atanh,  u10, u10, false)          \
    X(cbrt,   u10, u10, false)          \
    X(cos,    u10, u10, false)          \
    X(cosh,   u10, u10, true)           \
    X(erf,    u10, u10, false)          \
    X(exp,    u10, u10, true)           \
    X(expm1,  u10, u10, true)           \
    X(log,    u10, u10, false)          \
    X(log10,  u10, u10, false)          \
    X(log1p,  u10, u10, true)           \
    X(log2,   u10, u10, false)          \
    X(sin,    u10, u10, false)          \
    X(sinh,   u10, u10, true)           \
    X(tan,    u10, u10, false)          \
    X(tanh,   u35, u10, false)
#define BINARY_ROUTINES(X)              \
    X(atan2,  u10, u10, false)          \
    X(hypot,  u05, u05, false)          \
    X(pow,    u10, u10, true)
/* clang-format on */

#endif
