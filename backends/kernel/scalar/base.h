/* The scalar maths of every backend, in the common subset of C11, CUDA C++ and OpenCL C 1.2. This
 * file holds all that differs between the three. Every function is pure.
 *
 * With S a suffix of AD_DTYPES, "S.h" includes what it needs and gives:
 *
 *   k_S                  the register type, laid out like an element in memory. k_b8 holds 0 or 1,
 *                        so a load must test the byte. k_f16 holds bits. Complex has .re and .im.
 *   k_OP_S(x), (a, b)    each row of arrayd/elementwise.h that has S among its kinds, except that
 *                        float16 has only nextafter
 *   K_CAST(TO, FROM, x)  CODE_CAST between two suffixes; needs both headers, evaluates x twice
 *   k_make_S(re, im)     complex types only
 *   k_philox(key, counter), k_multiply_high(a, b)    u64.h only
 *
 * Headers are guarded. An .inc file is not: it is included once per type, and says which macros
 * it takes. Names that outlive a file start with k_ or K_. Only f64.h and c128.h need K_HAS_F64.
 * The compiler must not contract or reorder floating-point operations. */
#ifndef K_BASE_H
#define K_BASE_H

#if defined(__CUDACC_RTC__) || defined(__CUDACC__)

#define K_INLINE __device__ inline
#define K_ALIGNED(bytes) __align__(bytes)
#define K_HAS_F64 1
#define K_INFINITY __int_as_float(0x7f800000)
#define K_NAN __int_as_float(0x7fc00000)
#define K_MATH_F32(name) name##f
#define K_LGAMMA_F32(x) lgammaf(x)
#define K_LGAMMA_F64(x) lgamma(x)
#define K_FLOAT_BITS(x) __float_as_uint(x)
#define K_BITS_FLOAT(x) __uint_as_float(x)
#define K_MULTIPLY_HIGH(a, b) __umul64hi(a, b)
typedef long long k_i64;
typedef unsigned long long k_u64;

/* The compiler would keep a NaN's bits or not, by what surrounds these, and so differ from the
 * interpreting kernel. */
#define K_FLIP_SIGN k_flip_sign
#define K_CLEAR_SIGN k_clear_sign

K_INLINE float k_flip_sign(float x)
{
    asm("xor.b32 %0, %0, 0x80000000;" : "+f"(x));
    return x;
}

K_INLINE double k_flip_sign(double x)
{
    asm("xor.b64 %0, %0, 0x8000000000000000;" : "+d"(x));
    return x;
}

K_INLINE float k_clear_sign(float x)
{
    asm("and.b32 %0, %0, 0x7fffffff;" : "+f"(x));
    return x;
}

K_INLINE double k_clear_sign(double x)
{
    asm("and.b64 %0, %0, 0x7fffffffffffffff;" : "+d"(x));
    return x;
}

/* NVIDIA's conversions give every NaN a plus sign, so the sign is carried over by hand. */
K_INLINE float k_half_decode(unsigned short bits)
{
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return K_BITS_FLOAT(K_FLOAT_BITS(x) | (bits & 0x8000u) << 16);
}

K_INLINE unsigned short k_half_encode(float x)
{
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return (unsigned short)(bits | (K_FLOAT_BITS(x) >> 16 & 0x8000u));
}

#elif defined(__OPENCL_VERSION__)

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define K_HAS_F64 1
#else
#define K_HAS_F64 0
#endif
#define K_INLINE static inline
#define K_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define K_INFINITY INFINITY
#define K_NAN as_float(0x7fc00000)
#define K_MATH_F32(name) name
#define K_LGAMMA_F32(x) lgamma(x)
#define K_LGAMMA_F64(x) lgamma(x)
#define K_FLOAT_BITS(x) as_uint(x)
#define K_BITS_FLOAT(x) as_float(x)
#define K_MULTIPLY_HIGH(a, b) mul_hi(a, b)
typedef long k_i64;
typedef ulong k_u64;

K_INLINE float k_half_decode(unsigned short bits)
{
    const float x = vload_half(0, (const __private half *)&bits);
    return K_BITS_FLOAT(K_FLOAT_BITS(x) | (bits & 0x8000u) << 16); /* as for CUDA */
}

K_INLINE unsigned short k_half_encode(float x)
{
    unsigned short bits;
    vstore_half_rte(x, 0, (__private half *)&bits);
    return (unsigned short)(bits | (K_FLOAT_BITS(x) >> 16 & 0x8000u));
}

#else

#include <math.h>
#include <stdint.h>

#define K_INLINE static inline __attribute__((unused))
#define K_ALIGNED(bytes)
#define K_HAS_F64 1
#define K_INFINITY INFINITY
#define K_NAN NAN
#define K_MATH_F32(name) name##f
/* Plain lgamma writes the global signgam. */
#define K_LGAMMA_F32(x) lgammaf_r(x, &(int){0})
#define K_LGAMMA_F64(x) lgamma_r(x, &(int){0})
#define K_FLOAT_BITS(x) ((union k_pun){.value = (x)}.bits)
#define K_BITS_FLOAT(x) ((union k_pun){.bits = (x)}.value)
#define K_MULTIPLY_HIGH(a, b) ((k_u64)((__uint128_t)(a) * (b) >> 64))
typedef int64_t k_i64;
typedef uint64_t k_u64;

union k_pun {
    float value;
    uint32_t bits;
};

K_INLINE float k_half_decode(unsigned short bits)
{
    const uint32_t sign = (bits & 0x8000u) << 16, rest = bits & 0x7fffu;
    if (rest < 0x400)
        return K_BITS_FLOAT(sign | K_FLOAT_BITS((float)rest * 0x1p-24f));
    const uint32_t bias = rest >= 0x7c00 ? 255 - 31 : 127 - 15;
    return K_BITS_FLOAT(sign | ((rest << 13) + (bias << 23)));
}

K_INLINE unsigned short k_half_encode(float x)
{
    const uint32_t sign = K_FLOAT_BITS(x) >> 16 & 0x8000u, rest = K_FLOAT_BITS(fabsf(x));
    if (!(fabsf(x) < 65520.0f))
        return (unsigned short)(sign | (isnan(x) ? 0x7e00u : 0x7c00u));
    if (fabsf(x) < 0x1p-14f)
        return (unsigned short)(sign | (uint32_t)rintf(fabsf(x) * 0x1p24f));
    const uint32_t rounded = (rest + 0xfff + (rest >> 13 & 1)) >> 13;
    return (unsigned short)(sign | (rounded - ((127 - 15) << 10)));
}

#endif

#ifndef K_FLIP_SIGN
#define K_FLIP_SIGN(x) (-(x))
#define K_CLEAR_SIGN MATH(fabs) /* in float.inc */
#endif

typedef unsigned char k_b8;
typedef signed char k_i8;
typedef short k_i16;
typedef int k_i32;
typedef unsigned char k_u8;
typedef unsigned short k_u16;
typedef unsigned int k_u32;
typedef unsigned short k_f16;
typedef float k_f32;
typedef struct K_ALIGNED(8) k_c64 {
    k_f32 re, im;
} k_c64;

#if K_HAS_F64
typedef double k_f64;
typedef struct K_ALIGNED(16) k_c128 {
    k_f64 re, im;
} k_c128;
#endif

/* A cast widens both parts, exactly, to the source's K_CARRIER_S: i64, u64, f32 or f64. The
 * target's k_from_CARRIER_S(re, im) then rounds once. */
#define K_CAST(to, from, x) K_CAST_VIA(K_CARRIER_##from, to)(k_real_##from(x), k_imag_##from(x))
#define K_CAST_VIA(carrier, to) K_CAST_NAME(carrier, to)
#define K_CAST_NAME(carrier, to) k_from_##carrier##_##to

#endif
