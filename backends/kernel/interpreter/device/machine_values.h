/* Values as bits, and the functions on them. The generator lists those as X(number, result type,
 * expression of `a` and `b`) in K_FUNCTIONS, and as K_ADD_F32 gives the number of one. */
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

K_CALLED k_u64 k_call(k_u32 function, k_u64 a, k_u64 b)
{
    switch (function) {
        K_FUNCTIONS(K_FUNCTION_CASE)
    }
    return 0;
}

#define K_SEARCH_CASE(type)                                                   \
    case K_SEARCH_##type: {                                                   \
        const k_##type old = k_as_##type(held), fresh = k_as_##type(offered); \
        if (old != old || fresh != fresh)                                     \
            return (fresh != fresh) - (old != old);                           \
        return ((fresh > old) - (fresh < old)) * (wants_largest ? 1 : -1);    \
    }

/* Positive if the offered value is the more extreme, and 0 for a tie. */
K_CALLED int k_compare(k_u32 search, k_u32 wants_largest, k_u64 held, k_u64 offered)
{
    switch (search) {
        K_SEARCH_CASE(i64)
        K_SEARCH_CASE(u64)
        K_SEARCH_CASE(f32)
#if K_HAS_F64
        K_SEARCH_CASE(f64)
#endif
    }
    return 0;
}

K_FUNCTION void k_combine(k_u32 search, k_u32 function, struct k_cell *total, k_u64 value,
                          k_u64 index)
{
    const k_u64 held = k_pair(*total, K_TOTAL_VALUE);
    if (search == K_NO_SEARCH) {
        k_set_pair(total, K_TOTAL_VALUE,
                   function == K_ADD_F32 ? k_bits_f32(k_add_f32(k_as_f32(held), k_as_f32(value)))
                                         : k_call(function, held, value));
        return;
    }
    const int order = k_compare(search, function, held, value);
    if (order > 0 || (order == 0 && (k_i64)index < (k_i64)k_pair(*total, K_TOTAL_INDEX))) {
        k_set_pair(total, K_TOTAL_VALUE, value);
        k_set_pair(total, K_TOTAL_INDEX, index);
    }
}
