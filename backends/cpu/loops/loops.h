/* The inner loops of the interpreter, built once for each instruction set. Loops are pure and run
 * on any thread. None touches memory past the count that it is given. */
#ifndef CPU_LOOPS_H
#define CPU_LOOPS_H

#include "backends/program.h"

/* Loops advance by blocks of this many elements, which fill whole vectors in every type. */
enum { LOOP_BLOCK = 32 };

/* A uniform value is one block of copies with `advance` 0, so that no loop needs a second form for
 * scalars and a constant takes little cache. */
struct source {
    const char *data;
    size_t advance; /* bytes from one block to the next */
};

/* out[i] = f(args[0][i], ...). `out` may be exactly an argument of the same element size. A result
 * never depends on its position or its neighbours. */
typedef void map_loop(void *out, const struct source args[3], int count);

/* Element (row, column) is at offset + row * row_stride + column * column_stride. */
struct grid {
    int64_t offset, row_stride, column_stride;
};

struct patch {
    struct grid to, from;
    int rows, columns;
};

/* Copies between elements that do not overlap. */
typedef void move_loop(void *to, const void *from, const struct patch *patch);

/* Candidates or results of a reduction. Only argmin and argmax have indices. */
struct partial {
    void *values;
    int64_t *indices;
};

struct reduce_loops {
    /* out[i] = a[i] with b[i]. `out` may be exactly `a`. */
    void (*merge)(struct partial out, struct partial a, struct partial b, int count);
    /* out[i] = all of row i. `out` does not overlap `in`. */
    void (*rows)(struct partial out, struct partial in, int rows, int columns);
};

enum { LOOP_SIZE_END = sizeof(union scalar) + 1, LOOP_REDUCTION_END = REDUCE_ARGMAX + 1 };

/* An entry is NULL where program.h allows no such instruction. */
struct loops {
    const char *name;
    map_loop *apply[OP_ELEMENTWISE_END][DTYPE_END]; /* by the type of the arguments */
    map_loop *cast[DTYPE_END][DTYPE_END];           /* to, from */
    map_loop *select[LOOP_SIZE_END];                /* by element size */
    map_loop *philox, *multiply_high;
    map_loop *gather[DTYPE_END]; /* args[2].data is the memory to read */
    move_loop *move[LOOP_SIZE_END];
    move_loop *positions; /* writes, as int64, the positions that `from` names */
    struct reduce_loops reduce[LOOP_REDUCTION_END][DTYPE_END];
};

/* The best set that this processor runs, up to ARRAYD_CPU_SIMD if that is "baseline" or "avx2". */
const struct loops *loops_get(void);

#endif
