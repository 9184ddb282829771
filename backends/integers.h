/* Arithmetic on sizes that all backends need. Pure; any thread. */
#ifndef BACKENDS_INTEGERS_H
#define BACKENDS_INTEGERS_H

#include <stdint.h>

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Both are at least 1. */
static inline int64_t divide_up(int64_t a, int64_t b)
{
    return (a - 1) / b + 1;
}

/* Powers of two; both give 1 for anything smaller. */
static inline int64_t power_below(int64_t n)
{
    return n <= 1 ? 1 : INT64_C(1) << (63 - __builtin_clzll((uint64_t)n));
}

static inline int64_t power_above(int64_t n)
{
    return n <= 1 ? 1 : 2 * power_below(smaller(n - 1, INT64_MAX / 2));
}

#endif
