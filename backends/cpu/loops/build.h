/* What the files that are compiled once per instruction set share. */
#ifndef CPU_LOOPS_BUILD_H
#define CPU_LOOPS_BUILD_H

#include "backends/cpu/loops/loops.h"
#include "backends/kernel/scalar/b8.h"
#include "backends/kernel/scalar/c128.h"
#include "backends/kernel/scalar/c64.h"
#include "backends/kernel/scalar/f16.h"
#include "backends/kernel/scalar/i16.h"
#include "backends/kernel/scalar/i32.h"
#include "backends/kernel/scalar/i64.h"
#include "backends/kernel/scalar/i8.h"
#include "backends/kernel/scalar/u16.h"
#include "backends/kernel/scalar/u32.h"
#include "backends/kernel/scalar/u64.h"
#include "backends/kernel/scalar/u8.h"

#ifdef __AVX2__
#define VARIANT(name) name##_avx2
#else
#define VARIANT(name) name##_baseline
#endif

/* For a generic loop whose constant arguments must fold away. */
#define SPECIALISED static inline __attribute__((always_inline))

/* Precedes a loop of fixed length whose iterations are independent. */
#ifdef __clang__
#define VECTORISE
#else
#define VECTORISE _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

/* Precedes a loop of at most ten rounds whose counter should become a constant. */
#define UNROLL _Pragma("GCC unroll 10")

enum { VECTOR_BYTES = 32 };

/* memcpy would move two halves, and a load of the whole would then stall behind them. */
SPECIALISED void copy_vector(void *to, const void *from)
{
    typedef char vector __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
    *(vector *)to = *(const vector *)from;
}

#define DTYPE_OF_SUFFIX(constant, name, suffix, ...) DTYPE_##suffix = constant,
enum { AD_DTYPES(DTYPE_OF_SUFFIX) };

/* The maps start the table afresh, so they come first. The intrinsics replace some of them. */
void loops_add_maps_baseline(struct loops *loops);
void loops_add_moves_baseline(struct loops *loops);
void loops_add_reductions_baseline(struct loops *loops);
void loops_add_maps_avx2(struct loops *loops);
void loops_add_moves_avx2(struct loops *loops);
void loops_add_reductions_avx2(struct loops *loops);
void loops_add_intrinsics_avx2(struct loops *loops);
void loops_add_maps_avx512(struct loops *loops);

#endif
