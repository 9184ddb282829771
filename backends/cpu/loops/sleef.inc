/* SLEEF's routines as map_loops over T. Takes T, TYPED, VECTOR, ANY_LANE and ROUTINE, which names
 * the routine of a row of the tables. */

#define LANES (int)(sizeof(VECTOR) / sizeof(T))

/* Either the unary or the binary pair is set. SLEEF's return types vary in their qualifiers. */
struct TYPED(routine) {
    __typeof__(ROUTINE(exp, u10, u10)) *unary;
    T (*scalar_unary)(T);
    __typeof__(ROUTINE(pow, u10, u10)) *binary;
    T (*scalar_binary)(T, T);
    bool overflows_early;
};

SPECIALISED bool TYPED(any_infinite)(VECTOR x)
{
    return ANY_LANE((x == (T)INFINITY) | (x == (T)-INFINITY)) != 0;
}

/* Out of line, so that the usual path keeps its result in a register. */
__attribute__((noinline, cold)) static VECTOR TYPED(recheck)(T (*unary)(T), T (*binary)(T, T),
                                                             VECTOR result, VECTOR x, VECTOR y)
{
    for (int i = 0; i < LANES; i++)
        if (TYPED(k_isinf)(result[i]))
            result[i] = binary ? binary(x[i], y[i]) : unary(x[i]);
    return result;
}

SPECIALISED void TYPED(evaluate)(struct TYPED(routine) routine, T *out, const T *a, const T *b,
                                 int count)
{
    /* A tail goes through the same routine, so that a result does not depend on its position. */
    VECTOR x = {0}, y = {0};
    memcpy(&x, a, (size_t)count * sizeof(T));
    if (routine.binary)
        memcpy(&y, b, (size_t)count * sizeof(T));
    VECTOR result = routine.binary ? routine.binary(x, y) : routine.unary(x);
    if (routine.overflows_early && TYPED(any_infinite)(result))
        result = TYPED(recheck)(routine.scalar_unary, routine.scalar_binary, result, x, y);
    memcpy(out, &result, (size_t)count * sizeof(T));
}

SPECIALISED void TYPED(map)(struct TYPED(routine) routine, T *out, const struct source *args,
                            int count)
{
    const T *a = (const void *)args[0].data, *b = (const void *)args[1].data;
    const int a_step = args[0].advance ? LANES : 0;
    const int b_step = routine.binary && args[1].advance ? LANES : 0;
    for (; count >= LANES; count -= LANES, out += LANES, a += a_step, b += b_step)
        TYPED(evaluate)(routine, out, a, b, LANES);
    if (count > 0)
        TYPED(evaluate)(routine, out, a, b, count);
}

#define WRAP(arity, name, f32, f64, early)                                        \
    static void TYPED(name)(void *out, const struct source args[3], int count)    \
    {                                                                             \
        const struct TYPED(routine) routine = {.arity = ROUTINE(name, f32, f64),  \
                                               .scalar_##arity = TYPED(k_##name), \
                                               .overflows_early = early};         \
        TYPED(map)(routine, out, args, count);                                    \
    }
#define WRAP_UNARY(...) WRAP(unary, __VA_ARGS__)
#define WRAP_BINARY(...) WRAP(binary, __VA_ARGS__)
#define ENTRY(name, ...) loops->apply[OP_##name][TYPED(DTYPE)] = TYPED(name);

UNARY_ROUTINES(WRAP_UNARY)
BINARY_ROUTINES(WRAP_BINARY)

static void TYPED(add_routines)(struct loops *loops)
{
    UNARY_ROUTINES(ENTRY)
    BINARY_ROUTINES(ENTRY)
}

#undef WRAP
#undef WRAP_UNARY
#undef WRAP_BINARY
#undef ENTRY
#undef LANES
#undef T
#undef TYPED
#undef VECTOR
#undef ROUTINE
