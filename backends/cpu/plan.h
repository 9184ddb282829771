/* How a launch will run: a loop and a place for each instruction, and the shape of the tiles. It
 * follows from the launch alone. Building one is pure and allocates nothing. */
#ifndef CPU_PLAN_H
#define CPU_PLAN_H

#include "backends/cpu/loops/loops.h"
#include "backends/cpu/tiling.h"

enum {
    /* What the registers of a tile may take of a 32 KiB first-level cache. A program that needs
     * more even for the smallest tile is left to the second level. */
    PLAN_CACHE_BYTES = 24 << 10,
    PLAN_IDLE_BYTES = 128 << 10, /* for registers that should not need values, but may */
    PLAN_SHORTCUT_BYTES = 256 << 10,
    PLAN_MIN_CAPACITY = 256,
    PLAN_MAX_CAPACITY = 4096,
    PLAN_MAX_REGISTER_BYTES = sizeof(union scalar) * (PROGRAM_MAX_INSTRUCTIONS * PLAN_MIN_CAPACITY +
                                                      PROGRAM_MAX_ROW_CELLS),
    PLAN_MAX_LAYER_BYTES = sizeof(union scalar) * PROGRAM_MAX_REDUCTIONS * PLAN_MIN_CAPACITY,
};

/* How often a register changes. Each level includes the ones before it. */
enum variation { VARIES_NEVER, VARIES_BY_TILE, VARIES_BY_POINT };

struct step {
    struct instruction instruction;
    uint8_t variation; /* enum variation */
    uint8_t arity;
    uint8_t size;    /* of an element of the register, or of what a STORE or REDUCE consumes */
    bool must_copy;  /* a load that a store could overwrite before its last use */
    bool is_folded;  /* an argument of a fold */
    bool makes_runs; /* in the tiles where it can, the register is kept as runs */
    bool meets_runs; /* it or one of its arguments makes them */
    bool is_steady;  /* mostly the same as in the tile before, so it has a place of its own */
    bool is_by_row;  /* computed once for each row of a tile, at `row_place` */
    bool is_spread;  /* some step reads it by point */
    uint16_t last_use;
    uint32_t row_place;
    uint32_t place; /* of the register in the scratch space, or of a REDUCE in a layer; bytes */
    map_loop *loop; /* for a LOAD, what makes bools 0 or 1 */
    const struct operand *home; /* a stored operand that the register may be computed into */
};

/* A layer holds a partial result of every reduction, for each of `capacity` points. */
struct reducer {
    struct step *step;
    struct reduce_loops loops;
    bool has_indices; /* they come first, then the values */
};

struct order {
    int count;
    uint8_t steps[PROGRAM_MAX_INSTRUCTIONS];
};

struct plan {
    const struct launch *launch;
    const struct loops *loops;
    struct tiling tiling;
    int capacity; /* the points that a register has room for */
    int cost;     /* of one point, in additions, roughly */
    size_t layer_bytes;
    int reducer_count;
    struct reducer reducers[PROGRAM_MAX_REDUCTIONS];
    uint32_t steady_axes; /* those of the tiling that some steady register varies along */
    struct order first_order, later_order; /* with the steady steps, and without */
    struct step steps[PROGRAM_MAX_INSTRUCTIONS];
};

static inline bool step_is_output(const struct step *step)
{
    return step->instruction.code == CODE_STORE || step->instruction.code == CODE_REDUCE;
}

static inline bool step_has_operand(const struct step *step)
{
    return step->instruction.code == CODE_LOAD || step->instruction.code == CODE_INDEX;
}

static inline const struct operand *plan_operand(const struct plan *plan, const struct step *step)
{
    return &plan->launch->operands[step->instruction.slot];
}

/* The plan refers to the launch and the loops. Fails if an instruction has no loop. */
ad_status plan_build(struct plan *plan, const struct launch *launch, const struct loops *loops,
                     struct error *error);

#endif
