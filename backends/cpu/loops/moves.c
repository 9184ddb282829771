/* Strided and gathered copies between a tile and memory. */
#include "backends/cpu/loops/build.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_ROW = 8, LONG_ROW_BYTES = 512, LINE_BYTES = 64, PREFETCH_ROWS = 6 };

static struct grid transposed(struct grid grid)
{
    return (struct grid){grid.offset, grid.column_stride, grid.row_stride};
}

/* The same patch, turned if its columns make the better inner loop: because its rows are short, or
 * because each step along one would touch a new cache line. */
SPECIALISED struct patch oriented(const struct patch *patch)
{
    const int64_t along = llabs(patch->to.column_stride * patch->from.column_stride);
    const int64_t down = llabs(patch->to.row_stride * patch->from.row_stride);
    const bool turn = patch->columns < SHORT_ROW
                          ? patch->rows > patch->columns
                          : patch->rows >= SHORT_ROW && down > 0 && down < along;
    if (!turn)
        return *patch;
    return (struct patch){transposed(patch->to), transposed(patch->from), patch->columns,
                          patch->rows};
}

/* For a row of at least one vector. The last vector overlaps the one before it. */
SPECIALISED void copy_row(char *to, const char *from, size_t bytes)
{
    if (bytes >= LONG_ROW_BYTES) {
        memcpy(to, from, bytes);
        return;
    }
    for (size_t done = 0; done + VECTOR_BYTES < bytes; done += VECTOR_BYTES)
        copy_vector(to + done, from + done);
    copy_vector(to + bytes - VECTOR_BYTES, from + bytes - VECTOR_BYTES);
}

SPECIALISED void fill_row(char *to, const char *element, size_t bytes, size_t size)
{
    char vector[VECTOR_BYTES];
    const size_t lanes = VECTOR_BYTES / size;
    VECTORISE
    for (size_t i = 0; i < lanes; i++)
        memcpy(vector + i * size, element, size);
    for (size_t done = 0; done + VECTOR_BYTES < bytes; done += VECTOR_BYTES)
        copy_vector(to + done, vector);
    copy_vector(to + bytes - VECTOR_BYTES, vector);
}

/* Whether the rows are short runs far apart, which the hardware does not fetch ahead. */
static bool is_scattered(const struct grid *grid, size_t row_bytes, int64_t size)
{
    return grid->column_stride == 1 && row_bytes <= LONG_ROW_BYTES &&
           llabs(grid->row_stride * size) > 2 * (int64_t)LONG_ROW_BYTES;
}

SPECIALISED void prefetch_row(const char *row, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += LINE_BYTES)
        __builtin_prefetch(row + done);
    __builtin_prefetch(row + bytes - 1);
}

/* For rows of one or two vectors that follow each other in `to`, as a short broadcast has. */
SPECIALISED void repeat_rows(char *to, const char *from, const struct patch *patch, int64_t size)
{
    const int64_t bytes = patch->columns * size, last = bytes - VECTOR_BYTES;
    const int64_t down = patch->from.row_stride * size;
    const int rows = patch->rows;
    if (patch->from.column_stride == 0) {
        for (int row = 0; row < rows; row++) {
            fill_row(to + row * bytes, from + row * down, VECTOR_BYTES, (size_t)size);
            fill_row(to + row * bytes + last, from + row * down, VECTOR_BYTES, (size_t)size);
        }
        return;
    }
    for (int row = 0; row < rows; row++) {
        copy_vector(to + row * bytes, from + row * down);
        copy_vector(to + row * bytes + last, from + row * down + last);
    }
}

SPECIALISED void move(char *to, const char *from, const struct patch *given, int64_t size)
{
    const struct patch patch = oriented(given);
    const size_t bytes = (size_t)(patch.columns * size);
    const bool vectors = patch.to.column_stride == 1 && bytes >= VECTOR_BYTES;
    const int64_t to_step = patch.to.column_stride * size,
                  from_step = patch.from.column_stride * size;
    if (vectors && bytes <= 2 * (size_t)VECTOR_BYTES &&
        llabs(patch.from.row_stride) <= patch.columns && patch.to.row_stride == patch.columns &&
        (from_step == size || from_step == 0)) {
        repeat_rows(to + patch.to.offset * size, from + patch.from.offset * size, &patch, size);
        return;
    }
    const int to_ahead = is_scattered(&patch.to, bytes, size) ? patch.rows - PREFETCH_ROWS : 0;
    const int from_ahead = is_scattered(&patch.from, bytes, size) ? patch.rows - PREFETCH_ROWS : 0;
    for (int row = 0; row < patch.rows; row++) {
        char *target = to + (patch.to.offset + row * patch.to.row_stride) * size;
        const char *origin = from + (patch.from.offset + row * patch.from.row_stride) * size;
        if (row < to_ahead)
            prefetch_row(target + PREFETCH_ROWS * patch.to.row_stride * size, bytes);
        if (row < from_ahead)
            prefetch_row(origin + PREFETCH_ROWS * patch.from.row_stride * size, bytes);
        if (vectors && from_step == size) {
            copy_row(target, origin, bytes);
        } else if (vectors && from_step == 0) {
            fill_row(target, origin, bytes, (size_t)size);
        } else {
#pragma GCC unroll 8
            for (int i = 0; i < patch.columns; i++)
                memcpy(target + i * to_step, origin + i * from_step, (size_t)size);
        }
    }
}

#define SIZES(X) X(1) X(2) X(4) X(8) X(16)
#define DEFINE(size)                                                               \
    static void move_##size(void *to, const void *from, const struct patch *patch) \
    {                                                                              \
        move(to, from, patch, size);                                               \
    }
SIZES(DEFINE)

static void positions(void *to, const void *from, const struct patch *given)
{
    (void)from;
    const struct patch patch = oriented(given);
    const int64_t step = patch.from.column_stride;
    int64_t ramp[SHORT_ROW];
    for (int i = 0; i < SHORT_ROW; i++)
        ramp[i] = i < patch.columns ? i * step : 0;
    for (int row = 0; row < patch.rows; row++) {
        int64_t *target = (int64_t *)to + patch.to.offset + row * patch.to.row_stride;
        const int64_t first = patch.from.offset + row * patch.from.row_stride;
        int done = 0;
        for (; patch.to.column_stride == 1 && done + SHORT_ROW <= patch.columns;
             done += SHORT_ROW) {
            const int64_t start = first + done * step;
            VECTORISE
            for (int i = 0; i < SHORT_ROW; i++)
                target[done + i] = start + ramp[i];
        }
        for (; done < patch.columns; done++)
            target[done * patch.to.column_stride] = first + done * step;
    }
}

SPECIALISED void gather(char *out, const struct source args[3], int count, int64_t size,
                        bool is_bool)
{
    static const union scalar zero;
    const char *memory = args[2].data;
    for (int block = 0; block * LOOP_BLOCK < count; block++) {
        const int64_t *places = (const int64_t *)(args[0].data + (size_t)block * args[0].advance);
        const int64_t *limits = (const int64_t *)(args[1].data + (size_t)block * args[1].advance);
        const int rest = count - block * LOOP_BLOCK;
        for (int i = 0; i < (rest < LOOP_BLOCK ? rest : LOOP_BLOCK); i++, out += size) {
            const bool inside = places[i] >= 0 && places[i] < limits[i];
            const char *element = inside ? memory + places[i] * size : (const char *)&zero;
            if (is_bool)
                *out = (char)(*element != 0);
            else
                memcpy(out, element, (size_t)size);
        }
    }
}

#define DEFINE_GATHER(constant, name, suffix, ...)                                 \
    static void gather_##suffix(void *out, const struct source args[3], int count) \
    {                                                                              \
        gather(out, args, count, sizeof(k_##suffix), (constant) == AD_BOOL);       \
    }
AD_DTYPES(DEFINE_GATHER)

#define GATHER_ENTRY(constant, name, suffix, ...) loops->gather[constant] = gather_##suffix;
#define ENTRY(size) loops->move[size] = move_##size;

void VARIANT(loops_add_moves)(struct loops *loops)
{
    SIZES(ENTRY)
    AD_DTYPES(GATHER_ENTRY)
    loops->positions = positions;
}
