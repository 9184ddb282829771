/* A program as the interpreting kernel's instructions, with registers assigned. Pure; any thread.
 */
#ifndef BACKENDS_KERNEL_INTERPRETER_LISTING_H
#define BACKENDS_KERNEL_INTERPRETER_LISTING_H

#include "backends/kernel/interpreter/interpreter.h"

/* The functions of K_DO_CALL: for each type, the elementwise operations, and then these. */
enum {
    FUNCTION_PHILOX = OP_ELEMENTWISE_END,
    FUNCTION_MULTIPLY_HIGH,
    FUNCTION_CAST, /* plus the result's type */
    FUNCTIONS_PER_TYPE = FUNCTION_CAST + DTYPE_END,
};

static inline int function_number(int function, ad_dtype type)
{
    return (int)type * FUNCTIONS_PER_TYPE + function;
}

enum {
    LISTING_MAX_LINES = 3 * PROGRAM_MAX_INSTRUCTIONS,
    LISTING_NONE = -1,
    LISTING_CONSTANTS = LISTING_MAX_LINES, /* plus a slot, names a scalar where a line could be */
};

struct line {
    int action, detail;
    int a, b;        /* the lines that give them */
    bool fetches_a;  /* else the line before left it in place */
    bool is_wide;    /* its result has 64 bits */
    int last_reader; /* that fetches the result, or LISTING_NONE if that needs no register */
    int rows[2];     /* of the register's halves, counted from the first register's */
};

struct listed_reduction {
    const struct instruction *instruction;
    ad_dtype type; /* in which it combines */
    int end;       /* the line after its K_DO_MERGE */
};

struct listing {
    int length, row_count, reduction_count;
    bool is_scalar_wide[PROGRAM_MAX_SCALARS];
    struct listed_reduction reductions[PROGRAM_MAX_REDUCTIONS];
    struct line lines[LISTING_MAX_LINES];
};

/* The launch has no complex type, and outlives the listing. */
void listing_make(const struct launch *launch, struct listing *listing);

static inline bool listing_is_wide(const struct listing *listing, int value)
{
    return value >= LISTING_CONSTANTS ? listing->is_scalar_wide[value - LISTING_CONSTANTS]
                                      : listing->lines[value].is_wide;
}

#endif
