/* ROUTINE_SORT, against qsort on the elements' values and indices. */
#include "tests/backend/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VALUES = ROUTINE_VALUES, INDICES = ROUTINE_INDICES, BOTH = VALUES | INDICES };
enum { DOWN = ROUTINE_DESCENDING };

enum pattern {
    MIXED,   /* any bits, with many extremes, zeros and NaNs of both signs */
    ANY,     /* any bits */
    CROWDED, /* nearly all close together, and often equal */
    RISING,  /* as unsigned integers; narrow types start again and again */
    STEPPED, /* two rising halves, the greater one first */
    EQUAL,
};

static const struct sort_case {
    ad_dtype type; /* AD_AUTO for every one */
    enum pattern pattern;
    unsigned flags;
    int64_t batch, n, k;
} sort_cases[] = {
    {AD_AUTO, MIXED, BOTH, 3, 1, 1},
    {AD_AUTO, MIXED, BOTH, 701, 7, 7},
    {AD_AUTO, MIXED, BOTH | DOWN, 23, 301, 290},
    {AD_AUTO, MIXED, VALUES | DOWN, 3, 9001, 9001},
    {AD_AUTO, MIXED, BOTH, 3, 9001, 5},
    {AD_AUTO, MIXED, BOTH | DOWN, 1, 70001, 70001},
    {AD_AUTO, ANY, VALUES, 1, 66001, 66001},
    {AD_FLOAT32, MIXED, VALUES, 1, 400009, 400009},
    {AD_FLOAT64, MIXED, VALUES, 1, 70001, 70001},
    {AD_FLOAT32, RISING, VALUES, 1, 65536, 65536},
    {AD_FLOAT32, EQUAL, VALUES, 1, 65537, 65537},
    {AD_FLOAT32, MIXED, VALUES, 9, 2304, 2304},
    {AD_FLOAT32, MIXED, INDICES, 2, 2305, 2305},
    {AD_FLOAT32, ANY, BOTH, 2, 4352, 4352},
    {AD_FLOAT32, ANY, BOTH, 2, 4353, 4000},
    {AD_INT32, ANY, VALUES, 7, 8704, 1000},
    {AD_FLOAT32, MIXED, VALUES, 2, 131073, 100000},
    {AD_FLOAT64, CROWDED, INDICES, 1, 400009, 400009},
    {AD_INT64, CROWDED, BOTH | DOWN, 5, 70001, 9000},
    {AD_INT32, RISING, BOTH, 1, 100003, 100003},
    {AD_INT32, RISING, BOTH | DOWN, 1, 100003, 100003},
    {AD_INT32, STEPPED, BOTH, 1, 65536, 65536},
    {AD_UINT8, EQUAL, BOTH, 1, 70001, 70001},
    {AD_FLOAT32, ANY, BOTH | DOWN, 1, 500009, 100},
    {AD_FLOAT32, MIXED, VALUES | DOWN, 2, 100003, 3000},
    {AD_FLOAT64, ANY, INDICES, 2, 100003, 1},
    {AD_INT64, CROWDED, BOTH, 1, 200003, 50},
    {AD_INT32, RISING, BOTH | DOWN, 1, 100003, 70},
    {AD_UINT8, EQUAL, BOTH, 2, 70001, 33},
    {AD_INT16, ANY, BOTH, 1100, 1000, 4},
};

static uint64_t make_bits(const struct sort_case *test, ad_dtype type, int64_t place)
{
    const uint64_t bits = scrambled_bits(place), sign = UINT64_C(1) << (8 * dtype_size(type) - 1);
    const uint64_t infinity = type == AD_FLOAT16   ? 0x7c00
                              : type == AD_FLOAT32 ? 0x7f800000
                                                   : 0x7ff0000000000000;
    const uint64_t extremes[] = {0, 1, sign - 1, infinity, infinity + 1, infinity - 1};
    const int choice = scrambled(place, 10) + 10;
    switch (test->pattern) {
    case MIXED:
        return choice < COUNT(extremes) ? extremes[choice] ^ (bits & sign) : bits;
    case CROWDED:
        return choice == 0 ? bits : bits % 5000;
    case RISING:
        return (uint64_t)place / 3;
    case STEPPED:
        return (uint64_t)((place + test->n / 2) % test->n);
    default:
        return test->pattern == EQUAL ? UINT64_MAX : bits;
    }
}

static long double half_value(unsigned bits)
{
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                        : exponent == 0 ? ldexp(fraction, -24)
                                        : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

static long double value_of(ad_dtype type, const char *element)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } number = {0};
    memcpy(&number, element, (size_t)dtype_size(type));
    const int spare_bits = 64 - 8 * dtype_size(type);
    if (type == AD_FLOAT16)
        return half_value((unsigned)number.bits);
    if (dtype_is(type, AD_KIND_FLOAT))
        return type == AD_FLOAT32 ? number.single : number.wide;
    if (dtype_is(type, AD_KIND_SIGNED))
        return (int64_t)(number.bits << spare_bits) >> spare_bits;
    return type == AD_BOOL ? number.bits != 0 : number.bits;
}

struct entry {
    long double value; /* 0 for a NaN */
    int64_t index;
    int nan; /* 1 for a NaN that goes last, -1 for one that goes first */
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->nan != b->nan)
        return a->nan - b->nan;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

/* Returns the first wrong place, or -1. */
static int64_t check_row(const struct trial *trial, int64_t row, struct entry *entries)
{
    const struct routine *routine = &trial->routine;
    const int64_t size = dtype_size(routine->type);
    const int direction = routine->flags & DOWN ? -1 : 1;
    const char *x = (const char *)trial->slots[0] + row * routine->n * size;
    for (int64_t i = 0; i < routine->n; i++) {
        const long double value = value_of(routine->type, x + i * size);
        entries[i] = isnan(value) ? (struct entry){0, i, direction}
                                  : (struct entry){direction * value, i, 0};
    }
    qsort(entries, (size_t)routine->n, sizeof *entries, compare_entries);

    const char *values = trial->slots[1];
    const int64_t *indices = trial->slots[2];
    for (int64_t i = 0, place = row * routine->k; i < routine->k; i++, place++) {
        const char *expected = x + entries[i].index * size;
        if (indices && indices[place] != entries[i].index)
            return place;
        if (values &&
            (routine->type == AD_BOOL ? !values[place] != !*expected
                                      : memcmp(values + place * size, expected, (size_t)size) != 0))
            return place;
    }
    return -1;
}

static void check_sort(const struct sort_case *test, ad_dtype type)
{
    const struct trial trial = trial_make(
        (struct routine){ROUTINE_SORT, type, test->flags, test->batch, 0, test->n, test->k});
    for (int64_t i = 0; i < test->batch * test->n; i++) {
        const uint64_t bits = make_bits(test, type, i);
        memcpy((char *)trial.slots[0] + i * dtype_size(type), &bits, (size_t)dtype_size(type));
    }
    trial_run(&trial);

    struct entry *entries = malloc((size_t)test->n * sizeof *entries);
    assert_non_null(entries);
    int64_t wrong = -1;
    for (int64_t row = 0; row < test->batch && wrong < 0; row++)
        wrong = check_row(&trial, row, entries);
    free(entries);
    if (wrong >= 0)
        trial_fail(&trial, "a wrong item", wrong);
    buffers_release();
}

void routine_sorts_are_stable(void)
{
    for (const struct sort_case *test = sort_cases; test < sort_cases + COUNT(sort_cases); test++)
        for (ad_dtype type = AD_BOOL; dtype_valid(type); type++)
            if (test->type ? type == test->type : dtype_is(type, AD_KIND_ORDERED))
                check_sort(test, type);
}
