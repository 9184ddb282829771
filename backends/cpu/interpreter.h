/* Runs the instructions of a plan over one tile. An interpreter belongs to one thread. */
#ifndef CPU_INTERPRETER_H
#define CPU_INTERPRETER_H

#include "backends/cpu/plan.h"
#include "backends/cpu/runs.h"

struct interpreter {
    const struct plan *plan;
    struct tile tile;
    struct source
        registers[PROGRAM_MAX_INSTRUCTIONS]; /* `data` is NULL while there are only runs */
    struct source by_row[PROGRAM_MAX_INSTRUCTIONS];
    struct tile steady_tile; /* the last that the steady registers served */
    bool has_steady;
    struct runs runs[PROGRAM_MAX_INSTRUCTIONS];
    /* One value for each row of the tile, on its way from a fold or to a store: */
    _Alignas(64) union scalar row_values[PLAN_MAX_CAPACITY];
    int64_t row_indices[PLAN_MAX_CAPACITY];
    _Alignas(64) char scratch[PLAN_MAX_REGISTER_BYTES + PLAN_SHORTCUT_BYTES];
};

/* Computes the registers that never vary. */
void interpreter_start(struct interpreter *interpreter, const struct plan *plan);

/* Runs all but REDUCE over `tile`. The arguments of that are then in `registers`. */
void interpreter_run(struct interpreter *interpreter);

/* ---- Between the interpreter's own files ---- */

/* Where to compute a register that varies by point. */
char *interpreter_destination(struct interpreter *interpreter, const struct step *step);

/* Does a step on runs, or else makes sure that its arguments have values and returns false. */
bool interpreter_try_runs(struct interpreter *interpreter, int index, int count);

#endif
