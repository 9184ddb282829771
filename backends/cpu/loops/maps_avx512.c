/* The usual maps of real floats at twice the width, with the same bits. Reductions stay as they
 * are, since their order follows the width, and so do complex numbers, whose products GCC would
 * fuse. */
#include "backends/cpu/loops/map.h"
#include "backends/cpu/loops/sleef_routines.h"

#define ANY_LANE(mask) _mm512_test_epi32_mask((__m512i)(mask), (__m512i)(mask))

#define T k_f32
#define TYPED(name) name##_f32
#define VECTOR __m512
#define ROUTINE(name, f32, f64) Sleef_finz_##name##f16_##f32##avx512f
#include "sleef.inc"

#define T k_f64
#define TYPED(name) name##_f64
#define VECTOR __m512d
#define ROUTINE(name, f32, f64) Sleef_finz_##name##d8_##f64##avx512f
#include "sleef.inc"

/* clang-format off */
#define UNARY_OPS(X, type)  X(abs, type) X(negative, type) X(square, type)
#define BINARY_OPS(X, type) X(add, type) X(subtract, type) X(multiply, type) \
                            X(minimum, type) X(maximum, type) X(equal, type) X(not_equal, type) \
                            X(less, type) X(less_equal, type) X(greater, type) X(greater_equal, type)
#define ENTRY(op, type)     loops->apply[OP_##op][DTYPE_##type] = op##_##type;

UNARY_OPS(UNARY, f32) BINARY_OPS(BINARY, f32)
UNARY_OPS(UNARY, f64) BINARY_OPS(BINARY, f64)
SELECT(u32) SELECT(u64)

void loops_add_maps_avx512(struct loops *loops)
{
    UNARY_OPS(ENTRY, f32) BINARY_OPS(ENTRY, f32)
    UNARY_OPS(ENTRY, f64) BINARY_OPS(ENTRY, f64)
    loops->select[sizeof(k_u32)] = select_u32;
    loops->select[sizeof(k_u64)] = select_u64;
    add_routines_f32(loops);
    add_routines_f64(loops);
}
/* clang-format on */
