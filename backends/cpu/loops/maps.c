/* A loop around every scalar definition: the rows of the operation table, casts and the rest. */
#include "backends/cpu/loops/map.h"

/* clang-format off */
/* The types that each set of kinds computes in. */
#define EACH_BOOL(X, op)    X(op, b8)
#define EACH_INTEGER(X, op) X(op, i8) X(op, i16) X(op, i32) X(op, i64) \
                            X(op, u8) X(op, u16) X(op, u32) X(op, u64)
#define EACH_FLOAT(X, op)   X(op, f32) X(op, f64)
#define EACH_INEXACT(X, op) EACH_FLOAT(X, op) X(op, c64) X(op, c128)
#define EACH_BITS(X, op)    EACH_BOOL(X, op) EACH_INTEGER(X, op)
#define EACH_REAL(X, op)    EACH_INTEGER(X, op) EACH_FLOAT(X, op)
#define EACH_ORDERED(X, op) EACH_BOOL(X, op) EACH_REAL(X, op)
#define EACH_NUMERIC(X, op) EACH_INTEGER(X, op) EACH_INEXACT(X, op)
#define EACH_ANY(X, op)     EACH_BOOL(X, op) EACH_NUMERIC(X, op)
#define EACH_STORED(X, op)  EACH_ANY(X, op) X(op, f16)

#define CAST(to, from)   DEFINE(to##_from_##from, K_CAST(to, from, AT(a, from)))
#define UNARY_ROW(op, kinds, ...)         EACH_##kinds(UNARY, op)
#define BINARY_ROW(op, kinds, ...)        EACH_##kinds(BINARY, op)
#define CAST_ROW(constant, name, to, ...) EACH_STORED(CAST, to)

AD_UNARY_OPS(UNARY_ROW)
AD_BINARY_OPS(BINARY_ROW)
BINARY(nextafter, f16)
AD_DTYPES(CAST_ROW)
DEFINE(philox, k_philox(AT(a, u64), AT(b, u64)))
DEFINE(multiply_high, k_multiply_high(AT(a, u64), AT(b, u64)))

SIGNED_CAST(f32, u8) SIGNED_CAST(f32, u16) SIGNED_CAST(f64, u8) SIGNED_CAST(f64, u16)

typedef __uint128_t k_u128 __attribute__((aligned(8)));
SELECT(u8) SELECT(u16) SELECT(u32) SELECT(u64) SELECT(u128)

/* The squares are exact in float64, and this vectorises as hypot does not. */
SPECIALISED k_f32 magnitude(k_c64 z)
{
    const k_f32 root = (k_f32)sqrt((k_f64)z.re * z.re + (k_f64)z.im * z.im);
    return k_isinf_c64(z) ? INFINITY : root;
}
DEFINE(magnitude_c64, magnitude(AT(a, c64)))

#define APPLY_ENTRY(op, type)                 .apply[OP_##op][DTYPE_##type] = op##_##type,
#define CAST_ENTRY(to, from)                  .cast[DTYPE_##to][DTYPE_##from] = to##_from_##from,
#define APPLY_ENTRIES(op, kinds, ...)         EACH_##kinds(APPLY_ENTRY, op)
#define CAST_ENTRIES(constant, name, to, ...) EACH_STORED(CAST_ENTRY, to)

static const struct loops maps = {
    AD_UNARY_OPS(APPLY_ENTRIES)
    AD_BINARY_OPS(APPLY_ENTRIES)
    APPLY_ENTRY(nextafter, f16)
    AD_DTYPES(CAST_ENTRIES)
    .select = {[1] = select_u8, [2] = select_u16, [4] = select_u32, [8] = select_u64,
               [16] = select_u128},
    .philox = philox,
    .multiply_high = multiply_high,
};
/* clang-format on */

void VARIANT(loops_add_maps)(struct loops *loops)
{
    *loops = maps;
    loops->apply[OP_abs][AD_COMPLEX64] = magnitude_c64;
    loops->cast[AD_FLOAT32][AD_BOOL] = loops->cast[AD_FLOAT32][AD_UINT8] = f32_from_small_u8;
    loops->cast[AD_FLOAT64][AD_BOOL] = loops->cast[AD_FLOAT64][AD_UINT8] = f64_from_small_u8;
    loops->cast[AD_FLOAT32][AD_UINT16] = f32_from_small_u16;
    loops->cast[AD_FLOAT64][AD_UINT16] = f64_from_small_u16;
}
