/* A program: straight-line scalar code that runs once at every point of a box of indices. */
#ifndef BACKENDS_PROGRAM_H
#define BACKENDS_PROGRAM_H

#include "proto/number.h"
#include "proto/op.h"

enum {
    PROGRAM_MAX_INSTRUCTIONS = 256,
    PROGRAM_MAX_OPERANDS = 40,
    PROGRAM_MAX_SCALARS = 80,
    PROGRAM_MAX_REDUCTIONS = 8, /* or folds */
    PROGRAM_MAX_AXES = AD_MAX_DIMS + 2,
    PROGRAM_MAX_ROW = 1 << 15,       /* the points of a row, in a program with folds */
    PROGRAM_MAX_ROW_CELLS = 1 << 19, /* those points times the registers that it defines */
};

/* Instruction i defines register i, of type `type`, from earlier registers.
 *
 * float16 is only a format: it occurs in LOAD, GATHER, STORE, SCALAR, CAST and SELECT, and as the
 * operands of nextafter. All other work on it arrives as float32 between casts. */
enum code {
    CODE_LOAD,   /* the element of operand `slot`; any nonzero byte is a true bool */
    CODE_INDEX,  /* int64: the position that LOAD would read; the operand has no memory */
    CODE_SCALAR, /* scalars[slot] */
    /* Element args[0] of operand `slot`'s memory, whose offset and strides are 0; or zero, without
     * a read, unless 0 <= args[0] < args[1]. Both are int64. No program stores to that memory. */
    CODE_GATHER,
    /* args[0] converted, with one rounding. Complex to real keeps the real part. A float goes to an
     * integer by truncating into [INT64_MIN, UINT64_MAX] for uint64 and into int64 for the rest,
     * NaN to 0, and then wraps. */
    CODE_CAST,
    /* The unary or binary `enum op` in `op`. Its arguments have one type, of the op's `kinds`. */
    CODE_APPLY,
    CODE_SELECT, /* args[0], a bool, ? args[1] : args[2] */
    /* uint64: words 0 (low) and 1 (high) of Philox4x32-10, with the halves of args[0] as the key
     * and {low half of args[1], high half, 0, 0} as the counter. */
    CODE_PHILOX,
    CODE_MULTIPLY_HIGH, /* uint64: the upper half of the 128-bit product of args[0] and args[1] */
    CODE_STORE,         /* writes args[0], of `type`, to operand `slot`; defines nothing */
    /* Combines args[0] over the reduced axes by the `enum reduction` in `op` and writes the result,
     * of `type`, to operand `slot`, whose strides on those axes are 0. Defines nothing. */
    CODE_REDUCE,
    CODE_FOLD, /* what REDUCE would write for the point's row; see struct launch */
};

enum reduction {
    REDUCE_SUM,  /* numeric types; pairwise or blocked, so that float32 does not drift */
    REDUCE_PROD, /* numeric types */
    REDUCE_MIN,  /* bool and real types; NaN wins */
    REDUCE_MAX,
    /* The int64 in args[1] that goes with the extreme of args[0]. NaN is the extreme, and the
     * smallest args[1] wins a tie. */
    REDUCE_ARGMIN,
    REDUCE_ARGMAX,
};

static inline bool reduction_finds_index(enum reduction reduction)
{
    return reduction == REDUCE_ARGMIN || reduction == REDUCE_ARGMAX;
}

/* Has no padding and its unused fields are 0, so code can be hashed and compared as bytes. */
struct instruction {
    uint8_t code; /* enum code */
    uint8_t type; /* ad_dtype */
    uint8_t op;
    uint8_t slot;
    uint16_t args[3];
};

/* At the point p it names element `offset + sum(p[axis] * strides[axis])` of `memory`, always in
 * bounds. Strides may be zero or negative. Exactly one instruction uses each operand. */
struct operand {
    void *memory;
    int64_t offset;
    int64_t strides[PROGRAM_MAX_AXES];
};

/* The box has `kept` axes (at least one) and then `reduced` axes (at least one if the code reduces,
 * else none). Within each group the later axes are the ones that move least in memory. Extents are
 * at least 1.
 *
 * Every STORE and REDUCE comes after all other instructions, and no two points store to one
 * element. A stored operand shares elements with a loaded one only point for point, with the same
 * element size. The order of a reduction may depend on this structure and on the device, and on
 * nothing else: not on addresses, load or timing.
 *
 * A *row program* has FOLD and no REDUCE. Its rows lie along its one reduced axis, and
 * `kept_is_inner` is false. A STORE with stride 0 along them takes a register that is the same
 * throughout a row. The order of a fold depends only on its type, the row's length and the device.
 */
struct launch {
    const struct instruction *code;
    const struct operand *operands;
    const union scalar *scalars;
    int length, operand_count, scalar_count;
    int kept, reduced;
    bool kept_is_inner; /* the last kept axis moves less in memory than the last reduced one */
    bool is_awaited;    /* a hint: a download of its first output may come next */
    int64_t extents[PROGRAM_MAX_AXES];
};

static inline bool launch_has_folds(const struct launch *launch)
{
    for (int i = 0; launch->reduced && i < launch->length; i++)
        if (launch->code[i].code == CODE_FOLD)
            return true;
    return false;
}

#endif
