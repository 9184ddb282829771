/* Values as bits, and the functions on them. The generator lists those as X(number, result type,
 * expression of `a` and `b`) in K_FUNCTIONS. */
#include "b8.h"
#include "f16.h"
#include "f32.h"
#include "i16.h"
#include "i32.h"
#include "i64.h"
#include "i8.h"
#include "machine.h"
#include "u16.h"
#include "u32.h"
#include "u64.h"
#include "u8.h"

#define K_ALWAYS(text) text
#if K_HAS_F64
#include "f64.h"
#define K_WITH_F64 K_ALWAYS
#else
#define K_WITH_F64(text)
#endif

/* A value of each of a thread's points. One of 32 bits or fewer leaves `high` arbitrary. */
struct k_value {
    struct k_cell low, high;
};

#define K_EACH(point) _Pragma("unroll") for (int point = 0; point < K_WIDTH; point++)

#define K_BITS(type)                               \
    K_FUNCTION k_##type k_as_##type(k_u64 bits)    \
    {                                              \
        union {                                    \
            k_u64 bits;                            \
            k_##type value;                        \
        } both = {bits};                           \
        return both.value;                         \
    }                                              \
    K_FUNCTION k_u64 k_bits_##type(k_##type value) \
    {                                              \
        union {                                    \
            k_u64 bits;                            \
            k_##type value;                        \
        } both = {0};                              \
        both.value = value;                        \
        return both.bits;                          \
    }
K_TYPES(K_BITS)

K_FUNCTION k_u64 k_pair(struct k_cell cell, int first)
{
    return (k_u64)cell.word[first + 1] << 32 | cell.word[first];
}

K_FUNCTION void k_set_pair(struct k_cell *cell, int first, k_u64 bits)
{
    cell->word[first] = (k_u32)bits;
    cell->word[first + 1] = (k_u32)(bits >> 32);
}

K_FUNCTION k_u64 k_get(const struct k_value *value, int point)
{
    return (k_u64)value->high.word[point] << 32 | value->low.word[point];
}

K_FUNCTION void k_set(struct k_value *value, int point, k_u64 bits, int bytes)
{
    value->low.word[point] = (k_u32)bits;
    if (bytes == 8)
        value->high.word[point] = (k_u32)(bits >> 32);
}

#define K_FUNCTION_CASE(number, type, expression) \
    case number:                                  \
        return k_bits_##type(expression);

K_LARGE_FUNCTION k_u64 k_call(k_u32 function, k_u64 a, k_u64 b)
{
    switch (function) {
        K_FUNCTIONS(K_FUNCTION_CASE)
    }
    return 0;
}

/* Moves each point down by one, so that a loop which is not unrolled can keep to registers. */
K_FUNCTION void k_rotate(struct k_value *value, k_u64 last)
{
    K_EACH (point)
        k_set(value, point, point + 1 < K_WIDTH ? k_get(value, (point + 1) % K_WIDTH) : last, 8);
}

#define K_COMBINER(type)                                                                           \
    K_FUNCTION void k_combine_##type(k_u32 way, struct k_cell *total, k_u64 value, k_u64 index)    \
    {                                                                                              \
        const k_##type held = k_as_##type(k_pair(*total, K_TOTAL_VALUE));                          \
        const k_##type offered = k_as_##type(value);                                               \
        k_##type result = held;                                                                    \
        if (way == K_BY_ADD)                                                                       \
            result = k_add_##type(held, offered);                                                  \
        else if (way == K_BY_MAXIMUM)                                                              \
            result = k_maximum_##type(held, offered);                                              \
        else if (way == K_BY_MINIMUM)                                                              \
            result = k_minimum_##type(held, offered);                                              \
        else if (way == K_BY_MULTIPLY)                                                             \
            result = k_multiply_##type(held, offered);                                             \
        else if (k_wins(way == K_BY_SEARCH_LOW ? offered < held : offered > held, offered == held, \
                        offered != offered, held != held, total, index))                           \
            result = offered;                                                                      \
        k_set_pair(total, K_TOTAL_VALUE, k_bits_##type(result));                                   \
    }

/* Whether a search takes the offer, whose index it then has taken. */
K_FUNCTION bool k_wins(bool beats, bool ties, bool is_nan, bool holds_nan, struct k_cell *total,
                       k_u64 index)
{
    const k_u64 held = k_pair(*total, K_TOTAL_INDEX);
    const bool wins = beats | (is_nan & !holds_nan) |
                      ((ties | (is_nan & holds_nan)) & ((k_i64)index < (k_i64)held));
    k_set_pair(total, K_TOTAL_INDEX, wins ? index : held);
    return wins;
}

K_COMBINER(f32)
K_COMBINER(i64)
K_COMBINER(u64)
#if K_HAS_F64
K_COMBINER(f64)
#endif

K_FUNCTION void k_combine(k_u32 carrier, k_u32 way, struct k_cell *total, k_u64 value, k_u64 index)
{
    if (carrier == K_IN_f32)
        k_combine_f32(way, total, value, index);
    else if (carrier == K_IN_i64)
        k_combine_i64(way, total, value, index);
    else if (carrier == K_IN_u64)
        k_combine_u64(way, total, value, index);
#if K_HAS_F64
    else
        k_combine_f64(way, total, value, index);
#endif
}
