/* The interpreting kernel's input, on which it and the host agree. The includer defines k_u32.
 *
 * A group's shared memory is an array of cells. It starts with a copy of the input: a k_machine, a
 * cell for each operand, and then the tables that those point to by cell number. The rest holds
 * what the threads compute. There a *row* of cells has one for each active thread, with 32 bits of
 * each of the thread's K_WIDTH points. */
#ifndef K_MACHINE_H
#define K_MACHINE_H

enum {
    K_WIDTH = 4,
    K_CELLS = 3000,       /* just under 48 KiB */
    K_INPUT_CELLS = 1280, /* at most */
    K_NEAR_CELLS = 128,   /* an input of up to so many is a parameter, where the dialect allows */
    K_OPERANDS = 40,
};

struct __attribute__((aligned(16))) k_cell {
    k_u32 word[K_WIDTH];
};

/* A group has `members`, which are the threads of the compiled kernel. Its `active` threads, as
 * many as have room for their registers, play them one after another. */
struct __attribute__((aligned(16))) k_machine {
    k_u32 members, active;
    k_u32 lanes, lane_shift, lane_mask, keepers, keeper_shift, keeper_mask;
    k_u32 kept_steps, walked_steps;
    k_u32 split_chunk, group_chunk; /* steps; one of them is 0 */
    k_u32 run_bits, last_extent;    /* a step is 2^run_bits points along the last axis */
    k_u32 block_points, stretch_blocks;
    k_u32 operand_count, kept_axes, axis_count, reduction_count, has_folds;
    k_u32 axes, reductions, code, code_end; /* tables */
    k_u32 coordinates;                      /* a row for each axis */
};

#define K_FIRST_OPERAND (sizeof(struct k_machine) / sizeof(struct k_cell))

/* The words of cells. Pairs hold 64 bits, and addresses and strides count bytes. */
enum { K_AXIS_STEPS, K_AXIS_MAGIC, K_AXIS_SHIFT };
enum { K_OPERAND_ADDRESS, K_OPERAND_TERMS = 2, K_OPERAND_TERMS_END };
enum { K_TERM_STRIDE, K_TERM_ROW = 2 };
enum { K_TOTAL_VALUE, K_TOTAL_INDEX = 2 };
/* The first holds the action, the flags and a detail. The others name the rows of the low and high
 * halves of a value, in 16 bits each. */
enum { K_CODE_ACTION, K_CODE_A, K_CODE_B, K_CODE_RESULT };

/* A reduction combines by one of the ways, in one of the carriers of scalar/base.h. */
enum { K_IN_f32, K_IN_f64, K_IN_i64, K_IN_u64 };
enum { K_BY_ADD, K_BY_MULTIPLY, K_BY_MINIMUM, K_BY_MAXIMUM, K_BY_SEARCH_LOW, K_BY_SEARCH_HIGH };

struct __attribute__((aligned(16))) k_reduction {
    struct k_cell identity;
    k_u32 carrier, way;
    k_u32 block, stretch; /* rows */
    k_u32 totals;         /* a cell for each member */
    k_u32 code_end;       /* of a fold's pass */
    k_u32 operand, value_bytes, split_stride;
};

/* An instruction's result replaces its operand `a`, and so is the next one's unless that fetches
 * another, as it does for any of 64 bits. A constant has one cell for all threads, where a register
 * has a row. */
enum {
    K_FETCH_A = 1 << 9,
    K_CONSTANT_A = 1 << 10,
    K_CONSTANT_B = 1 << 11,
    K_HIGH_A = 1 << 12,
    K_HIGH_B = 1 << 13,
    K_KEEP = 1 << 14,
    K_KEEP_HIGH = 1 << 15,
    K_DETAIL_SHIFT = 16,
};

/* The most usual operations have actions of their own, which save a choice for each point. The
 * quick ones, which have only 32 bits, come last. */
/* clang-format off */
#define K_QUICK_UNARY(X) \
    X(abs, f32, f32) X(negative, f32, f32) X(square, f32, f32) X(sqrt, f32, f32) X(exp, f32, f32) \
    X(log, f32, f32) X(tanh, f32, f32) X(logical_not, b8, b8)
#define K_QUICK_BINARY(X) \
    X(add, f32, f32) X(subtract, f32, f32) X(multiply, f32, f32) X(divide, f32, f32) \
    X(maximum, f32, f32) X(minimum, f32, f32) X(less, f32, b8) X(greater, f32, b8) \
    X(logical_and, b8, b8)
#define K_USUAL_INT64(X) X(add, i64, i64) X(subtract, i64, i64) X(multiply, i64, i64) X(less, i64, b8)
#define K_USUAL_FLOAT64(X) X(add, f64, f64) X(subtract, f64, f64) X(multiply, f64, f64)
#define K_ACTION(name, from, to) K_DO_##name##_##from,

enum {
    K_DO_CALL,      /* the function in the detail */
    K_DO_INDEX,     /* the detail is an operand */
    K_DO_LOAD,      /* the detail is an operand times 16, plus the size of its elements */
    K_DO_GATHER,    /* likewise */
    K_DO_STORE,     /* likewise */
    K_DO_SELECT_64,
    K_DO_MERGE,     /* the detail is a reduction, and `b` its index */
    K_DO_TOTAL,     /* the result of the fold in the detail */
    K_USUAL_INT64(K_ACTION)
    K_USUAL_FLOAT64(K_ACTION)
    K_DO_CONDITION, /* `a` decides the next selection */
    K_DO_SELECT,
    K_QUICK_UNARY(K_ACTION)
    K_QUICK_BINARY(K_ACTION)
    K_FIRST_QUICK = K_DO_CONDITION,
};
/* clang-format on */

#endif
