/* Makes a map_loop of an expression. */
#ifndef CPU_LOOPS_MAP_H
#define CPU_LOOPS_MAP_H

#include "backends/cpu/loops/build.h"

/* Computes element i of `out` from element i of each argument. Returns the size of the result. */
typedef size_t point_function(void *out, const void *a, const void *b, const void *c, int i);

SPECIALISED void map(point_function *point, char *out, const struct source *args, int count)
{
    struct source a = args[0], b = args[1], c = args[2];
    for (; count >= LOOP_BLOCK; count -= LOOP_BLOCK) {
        size_t size = 0;
        VECTORISE
        for (int i = 0; i < LOOP_BLOCK; i++)
            size = point(out, a.data, b.data, c.data, i);
        out += LOOP_BLOCK * size;
        a.data += a.advance;
        b.data += b.advance;
        c.data += c.advance;
    }
    for (int i = 0; i < count; i++)
        point(out, a.data, b.data, c.data, i);
}

/* Defines the map_loop `name`. The expression reads the arguments a, b and c through AT. */
#define AT(argument, suffix) ((const k_##suffix *)argument)[i]
#define DEFINE(name, expression)                                                                   \
    SPECIALISED size_t name##_point(void *out, const void *a, const void *b, const void *c, int i) \
    {                                                                                              \
        (void)b, (void)c;                                                                          \
        ((__typeof__(expression) *)out)[i] = expression;                                           \
        return sizeof(__typeof__(expression));                                                     \
    }                                                                                              \
    static void name(void *out, const struct source args[3], int count)                            \
    {                                                                                              \
        map(name##_point, out, args, count);                                                       \
    }

/* clang-format off */
#define UNARY(op, type)  DEFINE(op##_##type, k_##op##_##type(AT(a, type)))
#define BINARY(op, type) DEFINE(op##_##type, k_##op##_##type(AT(a, type), AT(b, type)))

/* Compilers vectorise only the conversion of signed integers, and see through a plain cast to one. */
#define SIGNED_CAST(to, from) DEFINE(to##_from_small_##from, (k_##to)(AT(a, from) - 1) + 1)

/* A mask, because a branch on data would not vectorise. */
#define SELECT(type) DEFINE(select_##type, (k_##type)( \
    AT(c, type) ^ ((AT(b, type) ^ AT(c, type)) & -(k_##type)AT(a, b8))))
/* clang-format on */

#endif
