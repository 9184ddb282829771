#include "tests/fuzz/session/values.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define POWER(exponent) ((int64_t)1 << (exponent))

/* Around the sizes of vectors, tiles, rows and slices, and the planner's thresholds. */
static const int64_t middling[] = {
    7,   8,   9,   15,  16,  17,   31,   32,   33,   63,   64,   65,   100,   127,   128,   255,
    256, 257, 511, 512, 513, 1000, 1024, 1025, 2048, 4095, 4096, 4097, 16384, 32768, 32769, 65536};
static const int64_t extreme[] = {
    POWER(17) + 1, POWER(20), POWER(21),     POWER(22),     POWER(24) + 1, POWER(28),
    INT32_MAX,     POWER(31), POWER(32),     POWER(32) + 1, POWER(40),     POWER(53) + 1,
    POWER(55),     POWER(56), POWER(56) + 1, POWER(62),     INT64_MAX,     INT64_MAX - 1,
    INT64_MIN + 1, INT64_MIN, -POWER(62),    -POWER(56),    INT32_MIN,     -POWER(32),
};
static const double reals[] = {0.0,     -0.0,     0.5,     -0.5,      1,        -1,        2,
                               3,       -2,       0.1,     1e-3,      255.5,    65504,     65520,
                               0x1p31,  0x1p53,   0x1p63,  -0x1p63,   0x1p64,   FLT_MAX,   FLT_MIN,
                               DBL_MAX, -DBL_MAX, DBL_MIN, 0x1p-1074, INFINITY, -INFINITY, NAN};

int64_t values_extent(struct dice *dice)
{
    static const int64_t small[] = {0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6};
    const uint64_t bits = dice_bits(dice), kind = bits % 20, place = bits / 20;
    if (kind < 13)
        return small[place % FUZZ_COUNT(small)];
    return kind < 19 ? middling[place % FUZZ_COUNT(middling)]
                     : extreme[place % FUZZ_COUNT(extreme)];
}

int64_t values_integer(struct dice *dice)
{
    switch (dice_below(dice, 8)) {
    case 0:
        return DICE_PICK(dice, extreme);
    case 1:
    case 2:
        return values_extent(dice);
    default:
        return dice_below(dice, 8) - 3;
    }
}

int64_t values_position(struct dice *dice, int64_t extent)
{
    if (dice_one_in(dice, 12))
        return values_integer(dice);
    const int64_t ends[] = {0, 1, -1, extent - 1, extent / 2, -extent};
    const uint64_t bits = dice_bits(dice);
    if (bits % 2 || extent == 0)
        return ends[bits / 2 % FUZZ_COUNT(ends)];
    return (int64_t)(bits / 2 % (uint64_t)(2 * extent)) - extent;
}

struct number values_number(struct dice *dice)
{
    switch (dice_below(dice, 16)) {
    case 0:
        return number_bool(dice_one_in(dice, 2));
    case 1:
        return number_uint(UINT64_MAX >> dice_below(dice, 2));
    case 2: {
        const double real = DICE_PICK(dice, reals);
        return number_complex(real, DICE_PICK(dice, reals));
    }
    case 3:
    case 4:
    case 5:
    case 6:
    case 7:
        return number_float(DICE_PICK(dice, reals));
    default:
        return number_int(values_integer(dice));
    }
}

ad_dtype values_dtype(struct dice *dice)
{
    static const ad_dtype usual[] = {AD_BOOL, AD_INT32, AD_INT64, AD_INT64, AD_FLOAT32, AD_FLOAT64};
    const size_t choice = (size_t)dice_below(dice, DTYPE_END - 1 + 2 * FUZZ_COUNT(usual));
    return choice < DTYPE_END - 1 ? (ad_dtype)(choice + 1) : usual[choice % FUZZ_COUNT(usual)];
}

void values_fill(struct dice *dice, ad_dtype dtype, char *bytes, size_t count)
{
    const size_t size = (size_t)dtype_size(dtype);
    const int style = dice_below(dice, 8);
    uint64_t state = dice_bits(dice);
    for (size_t done = 0; done < count; done += size) {
        const uint64_t bits = fuzz_random(&state);
        struct number number = number_int((int64_t)(bits % (2U << style % 4)) - (style > 5));
        if (style == 0 && dtype_is(dtype, AD_KIND_INEXACT))
            number = number_float(reals[bits % FUZZ_COUNT(reals)]);
        else if (style == 0 && bits % 4 == 0)
            number = number_int(extreme[bits / 4 % FUZZ_COUNT(extreme)]);
        const union scalar element =
            style == 1 ? (union scalar){.u64 = bits} : number_to_scalar(&number, dtype);
        memcpy(bytes + done, &element, count - done < size ? count - done : size);
    }
}
