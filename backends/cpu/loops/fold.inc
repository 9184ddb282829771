/* The reduce_loops of a plain reduction over T. Takes NAMED and COMBINE. */

/* Elements combined side by side. Four such groups hide the latency of an addition. */
#define LANES (int)(VECTOR_BYTES / sizeof(T))

SPECIALISED void NAMED(lanes)(T *out, const T *a, const T *b)
{
    VECTORISE
    for (int i = 0; i < LANES; i++)
        out[i] = COMBINE(a[i], b[i]);
}

static void NAMED(merge)(struct partial out, struct partial a, struct partial b, int count)
{
    T *to = out.values;
    const T *first = a.values, *second = b.values;
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        NAMED(lanes)(to + i, first + i, second + i);
    for (; i < count; i++)
        to[i] = COMBINE(first[i], second[i]);
}

/* Combines the whole groups of a row, which has at least one, lane by lane. */
SPECIALISED void NAMED(groups)(T *out, const T *x, int count)
{
    T lanes[4][LANES];
    int i = LANES;
    if (count >= 4 * LANES) {
        UNROLL
        for (ptrdiff_t group = 0; group < 4; group++)
            copy_vector(lanes[group], x + group * LANES);
        for (i = 4 * LANES; i + 4 * LANES <= count; i += 4 * LANES) {
            UNROLL
            for (ptrdiff_t group = 0; group < 4; group++)
                NAMED(lanes)(lanes[group], lanes[group], x + i + group * LANES);
        }
        NAMED(lanes)(lanes[0], lanes[0], lanes[1]);
        NAMED(lanes)(lanes[2], lanes[2], lanes[3]);
        NAMED(lanes)(out, lanes[0], lanes[2]);
    } else {
        copy_vector(out, x);
    }
    for (; i + LANES <= count; i += LANES)
        NAMED(lanes)(out, out, x + i);
}

/* Combines the lanes of each row, leaving row i in x[i]. Neighbours are paired throughout the
 * batch, which fills vectors as the lanes of a single row would not. */
static inline void NAMED(collapse)(T *x, int rows)
{
    for (int count = rows * LANES / 2; count >= rows; count /= 2) {
        ptrdiff_t done = 0;
        for (; done + LANES <= count; done += LANES) {
            T pairs[LANES];
            VECTORISE
            for (ptrdiff_t i = 0; i < LANES; i++)
                pairs[i] = COMBINE(x[2 * (done + i)], x[2 * (done + i) + 1]);
            copy_vector(x + done, pairs);
        }
        for (; done < count; done++)
            x[done] = COMBINE(x[2 * done], x[2 * done + 1]);
    }
}

SPECIALISED T NAMED(in_order)(T result, const T *x, int first, int end)
{
#pragma GCC unroll 3
    for (int i = first; i < end; i++)
        result = COMBINE(result, x[i]);
    return result;
}

/* For rows shorter than a group, of a constant length, so that whole blocks of them vectorise. */
SPECIALISED void NAMED(short_rows)(T *out, const T *x, int rows, int columns)
{
    ptrdiff_t row = 0;
    for (; row + LANES <= rows; row += LANES) {
        VECTORISE
        for (ptrdiff_t i = 0; i < LANES; i++)
            out[row + i] =
                NAMED(in_order)(x[(row + i) * columns], x + (row + i) * columns, 1, columns);
    }
    for (; row < rows; row++)
        out[row] = NAMED(in_order)(x[row * columns], x + row * columns, 1, columns);
}

SPECIALISED void NAMED(any_rows)(struct partial out, struct partial in, int rows, int columns)
{
    const int grouped = columns - columns % LANES;
    _Alignas(VECTOR_BYTES) T lanes[LOOP_BLOCK * LANES];
    for (ptrdiff_t first = 0; first < rows; first += LOOP_BLOCK) {
        const T *x = (const T *)in.values + first * columns;
        const int batch = rows - first < LOOP_BLOCK ? (int)(rows - first) : LOOP_BLOCK;
        if (grouped) {
            for (ptrdiff_t row = 0; row < batch; row++)
                NAMED(groups)(lanes + row * LANES, x + row * columns, columns);
            NAMED(collapse)(lanes, batch);
        }
        T *results = (T *)out.values + first;
        if (grouped == columns && batch == LOOP_BLOCK) {
            memcpy(results, lanes, LOOP_BLOCK * sizeof(T));
            continue;
        }
        for (int row = 0; row < batch; row++, x += columns)
            results[row] =
                NAMED(in_order)(*(grouped ? lanes + row : x), x, grouped ? grouped : 1, columns);
    }
}

/* The usual short lengths have code of their own in the usual types. The order is the same. */
static void NAMED(rows)(struct partial out, struct partial in, int rows, int columns)
{
    const bool is_usual = (int)TYPED(DTYPE) == AD_FLOAT32 || (int)TYPED(DTYPE) == AD_FLOAT64;
    if (is_usual && columns == 2)
        NAMED(short_rows)(out.values, in.values, rows, 2);
    else if (is_usual && columns == 3)
        NAMED(short_rows)(out.values, in.values, rows, 3);
    else if (is_usual && columns == 4 && LANES > 4)
        NAMED(short_rows)(out.values, in.values, rows, 4);
    else if (is_usual && columns == LANES)
        NAMED(any_rows)(out, in, rows, LANES);
    else if (is_usual && columns == 2 * LANES)
        NAMED(any_rows)(out, in, rows, 2 * LANES);
    else
        NAMED(any_rows)(out, in, rows, columns);
}

#undef LANES
#undef NAMED
#undef COMBINE
