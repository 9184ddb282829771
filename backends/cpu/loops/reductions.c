#include "backends/cpu/loops/build.h"

#include <string.h>

#define T k_b8
#define TYPED(name) name##_b8
#include "reductions.inc"

#define T k_i8
#define TYPED(name) name##_i8
#include "reductions.inc"

#define T k_i16
#define TYPED(name) name##_i16
#include "reductions.inc"

#define T k_i32
#define TYPED(name) name##_i32
#include "reductions.inc"

#define T k_i64
#define TYPED(name) name##_i64
#include "reductions.inc"

#define T k_u8
#define TYPED(name) name##_u8
#include "reductions.inc"

#define T k_u16
#define TYPED(name) name##_u16
#include "reductions.inc"

#define T k_u32
#define TYPED(name) name##_u32
#include "reductions.inc"

#define T k_u64
#define TYPED(name) name##_u64
#include "reductions.inc"

#define T k_f32
#define TYPED(name) name##_f32
#include "reductions.inc"

#define T k_f64
#define TYPED(name) name##_f64
#include "reductions.inc"

#define T k_c64
#define TYPED(name) name##_c64
#define IS_COMPLEX
#include "reductions.inc"

#define T k_c128
#define TYPED(name) name##_c128
#define IS_COMPLEX
#include "reductions.inc"

void VARIANT(loops_add_reductions)(struct loops *loops)
{
    add_reductions_b8(loops);
    add_reductions_i8(loops);
    add_reductions_i16(loops);
    add_reductions_i32(loops);
    add_reductions_i64(loops);
    add_reductions_u8(loops);
    add_reductions_u16(loops);
    add_reductions_u32(loops);
    add_reductions_u64(loops);
    add_reductions_f32(loops);
    add_reductions_f64(loops);
    add_reductions_c64(loops);
    add_reductions_c128(loops);
}
