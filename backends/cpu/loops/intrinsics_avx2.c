/* Maps that a compiler cannot vectorise: SLEEF's real functions, float16 and Philox. */
#include "backends/cpu/loops/build.h"
#include "backends/cpu/loops/sleef_routines.h"

#define ANY_LANE(mask) _mm256_movemask_ps((__m256)(mask))

#define T k_f32
#define TYPED(name) name##_f32
#define VECTOR __m256
#define ROUTINE(name, f32, f64) Sleef_finz_##name##f8_##f32##avx2
#include "sleef.inc"

#define T k_f64
#define TYPED(name) name##_f64
#define VECTOR __m256d
#define ROUTINE(name, f32, f64) Sleef_finz_##name##d4_##f64##avx2
#include "sleef.inc"

enum { HALVES = sizeof(__m128i) / sizeof(k_f16) };

static void f32_from_f16(void *out, const struct source args[3], int count)
{
    const k_f16 *in = (const void *)args[0].data;
    const int mask = args[0].advance ? -1 : 0;
    int i = 0;
    for (; i + HALVES <= count; i += HALVES)
        _mm256_storeu_ps((k_f32 *)out + i,
                         _mm256_cvtph_ps(_mm_loadu_si128((const void *)(in + (i & mask)))));
    for (; i < count; i++)
        ((k_f32 *)out)[i] = _cvtsh_ss(in[i & mask]);
}

static void f16_from_f32(void *out, const struct source args[3], int count)
{
    const k_f32 *in = (const void *)args[0].data;
    const int mask = args[0].advance ? -1 : 0;
    int i = 0;
    for (; i + HALVES <= count; i += HALVES)
        _mm_storeu_si128(
            (void *)((k_f16 *)out + i),
            _mm256_cvtps_ph(_mm256_loadu_ps(in + (i & mask)), _MM_FROUND_TO_NEAREST_INT));
    for (; i < count; i++)
        ((k_f16 *)out)[i] = _cvtss_sh(in[i & mask], _MM_FROUND_TO_NEAREST_INT);
}

enum { WORDS = sizeof(__m256i) / sizeof(k_u64) };

/* k_philox with each 32-bit word in the low half of a lane. The high halves hold leftovers, which
 * the multiplications ignore. */
static __m256i philox_vector(__m256i key0, __m256i word0)
{
    __m256i key1 = _mm256_srli_epi64(key0, 32), word1 = _mm256_srli_epi64(word0, 32);
    __m256i word2 = _mm256_setzero_si256(), word3 = word2;
    UNROLL
    for (int i = 0; i < K_PHILOX_ROUNDS; i++) {
        const __m256i product0 = _mm256_mul_epu32(word0, _mm256_set1_epi64x(K_PHILOX_MULTIPLIER0));
        const __m256i product2 = _mm256_mul_epu32(word2, _mm256_set1_epi64x(K_PHILOX_MULTIPLIER2));
        word0 = _mm256_srli_epi64(product2, 32) ^ word1 ^ key0;
        word1 = product2;
        word2 = _mm256_srli_epi64(product0, 32) ^ word3 ^ key1;
        word3 = product0;
        key0 = _mm256_add_epi32(key0, _mm256_set1_epi64x(K_PHILOX_KEY_STEP0));
        key1 = _mm256_add_epi32(key1, _mm256_set1_epi64x(K_PHILOX_KEY_STEP1));
    }
    return _mm256_blend_epi32(word0, _mm256_slli_epi64(word1, 32), 0xaa);
}

static void philox(void *out, const struct source args[3], int count)
{
    const k_u64 *keys = (const void *)args[0].data, *counters = (const void *)args[1].data;
    const int key_mask = args[0].advance ? -1 : 0, counter_mask = args[1].advance ? -1 : 0;
    int i = 0;
    for (; i + WORDS <= count; i += WORDS) {
        const __m256i key = _mm256_loadu_si256((const void *)(keys + (i & key_mask)));
        const __m256i counter = _mm256_loadu_si256((const void *)(counters + (i & counter_mask)));
        _mm256_storeu_si256((void *)((k_u64 *)out + i), philox_vector(key, counter));
    }
    for (; i < count; i++)
        ((k_u64 *)out)[i] = k_philox(keys[i & key_mask], counters[i & counter_mask]);
}

void loops_add_intrinsics_avx2(struct loops *loops)
{
    add_routines_f32(loops);
    add_routines_f64(loops);
    loops->cast[AD_FLOAT32][AD_FLOAT16] = f32_from_f16;
    loops->cast[AD_FLOAT16][AD_FLOAT32] = f16_from_f32;
    loops->philox = philox;
}
