#include "backends/cpu/interpreter.h"

#include "backends/cpu/transfer.h"

#include <string.h>

static void locate(const struct interpreter *interpreter, const struct operand *operand,
                   struct footprint *footprint)
{
    tiling_footprint(&interpreter->plan->tiling, &interpreter->tile, operand, true, footprint);
}

static char *address(const struct operand *operand, int64_t offset, const struct step *step)
{
    return (char *)operand->memory + offset * step->size;
}

static void apply(const struct interpreter *interpreter, const struct step *step, void *out,
                  int count)
{
    /* Loops step through all three, so the unused ones repeat the first. */
    const uint16_t *args = step->instruction.args;
    struct source sources[3] = {interpreter->registers[args[0]],
                                interpreter->registers[args[step->arity > 1]],
                                interpreter->registers[args[step->arity > 2 ? 2 : 0]]};
    if (step->instruction.code == CODE_GATHER)
        sources[2].data = interpreter->plan->launch->operands[step->instruction.slot].memory;
    step->loop(out, sources, count);
}

static void normalise_bools(const struct step *step, void *out, const char *bytes, int count)
{
    const struct source source = {bytes, LOOP_BLOCK};
    step->loop(out, (struct source[]){source, source, source}, count);
}

/* Returns the result of each row of the tile. A row longer than a usual tile is alone in its own,
 * and is taken in pieces so that its sum does not drift. */
static const void *fold(struct interpreter *interpreter, const struct step *step)
{
    enum { PIECE = PLAN_MAX_CAPACITY, MOST_PIECES = PROGRAM_MAX_ROW / PIECE };
    const uint16_t *args = step->instruction.args;
    const struct step *source = &interpreter->plan->steps[args[0]];
    const struct reduce_loops *loops =
        &interpreter->plan->loops->reduce[step->instruction.op][source->instruction.type];
    struct partial in = {(void *)interpreter->registers[args[0]].data,
                         (int64_t *)interpreter->registers[args[step->arity - 1]].data};
    int columns = interpreter->tile.reduced_points;

    union scalar values[MOST_PIECES];
    int64_t indices[MOST_PIECES];
    if (columns > PIECE) {
        ptrdiff_t piece = 0;
        for (; columns > 0; columns -= PIECE, piece++) {
            const struct partial out = {(char *)values + piece * source->size, indices + piece};
            const struct partial part = {(char *)in.values + piece * PIECE * source->size,
                                         step->arity > 1 ? in.indices + piece * PIECE : NULL};
            loops->rows(out, part, 1, columns < PIECE ? columns : PIECE);
        }
        in = (struct partial){values, indices};
        columns = (int)piece;
    }
    const struct partial out = {interpreter->row_values, interpreter->row_indices};
    loops->rows(out, in, interpreter->tile.kept_points, columns);
    return step->arity > 1 ? out.indices : out.values;
}

static void spread_fold(struct interpreter *interpreter, const struct step *step, char *out)
{
    const struct tile *tile = &interpreter->tile;
    const struct patch patch = {
        {0, tile->reduced_points, 1}, {0, 1, 0}, tile->kept_points, tile->reduced_points};
    interpreter->plan->loops->move[step->size](out, fold(interpreter, step), &patch);
}

/* Fills the one block of a register that is the same throughout the tile. */
static void run_uniform(struct interpreter *interpreter, int index)
{
    const struct plan *plan = interpreter->plan;
    const struct step *step = &plan->steps[index];
    union scalar value;
    if (step->instruction.code == CODE_SCALAR) {
        value = plan->launch->scalars[step->instruction.slot];
    } else if (step->instruction.code == CODE_FOLD) {
        memcpy(&value, fold(interpreter, step), step->size);
    } else if (step->arity > 0) {
        apply(interpreter, step, &value, 1);
    } else {
        const struct operand *operand = &plan->launch->operands[step->instruction.slot];
        struct footprint footprint;
        locate(interpreter, operand, &footprint);
        if (step->instruction.code == CODE_INDEX)
            value.i64 = footprint.offset;
        else if (step->loop)
            normalise_bools(step, &value, address(operand, footprint.offset, step), 1);
        else
            memcpy(&value, address(operand, footprint.offset, step), step->size);
    }
    char *block = interpreter->scratch + step->place;
    transfer_fill(plan->loops->move[step->size], block, &value, LOOP_BLOCK);
    interpreter->registers[index] = (struct source){block, 0};
}

/* Returns where the values are: in `out`, or still in the operand. */
static const char *load(const struct interpreter *interpreter, const struct step *step, char *out,
                        int count)
{
    const struct plan *plan = interpreter->plan;
    const struct operand *operand = &plan->launch->operands[step->instruction.slot];
    struct footprint footprint;
    locate(interpreter, operand, &footprint);

    const char *values = out;
    if (step->instruction.code == CODE_INDEX)
        transfer_gather(plan->loops->positions, out, NULL, &footprint);
    else if (footprint_is_dense(&footprint) && !step->must_copy)
        values = address(operand, footprint.offset, step);
    else
        transfer_gather(plan->loops->move[step->size], out, operand->memory, &footprint);
    if (!step->loop)
        return values;
    normalise_bools(step, out, values, count);
    return out;
}

static void store(struct interpreter *interpreter, const struct step *step)
{
    const struct plan *plan = interpreter->plan;
    const struct operand *operand = &plan->launch->operands[step->instruction.slot];
    const char *values = interpreter->registers[step->instruction.args[0]].data;
    struct footprint footprint;
    const bool by_row = plan->tiling.has_whole_rows && operand->strides[plan->launch->kept] == 0;
    tiling_footprint(&plan->tiling, &interpreter->tile, operand, !by_row, &footprint);
    if (by_row) {
        const struct footprint firsts = {
            0, 1, {interpreter->tile.kept_points}, {interpreter->tile.reduced_points}};
        transfer_gather(plan->loops->move[step->size], interpreter->row_values, values, &firsts);
        values = (const char *)interpreter->row_values;
    }
    if (values != address(operand, footprint.offset, step))
        transfer_scatter(plan->loops->move[step->size], operand->memory, values, &footprint);
}

static char *destination(struct interpreter *interpreter, const struct step *step)
{
    if (step->home) {
        struct footprint footprint;
        locate(interpreter, step->home, &footprint);
        if (footprint_is_dense(&footprint))
            return address(step->home, footprint.offset, step);
    }
    return interpreter->scratch + step->place;
}

static void run_varying(struct interpreter *interpreter, int index, int count)
{
    const struct plan *plan = interpreter->plan;
    const struct step *step = &plan->steps[index];
    char *out = destination(interpreter, step);
    const char *values = out;
    if (step->instruction.code == CODE_FOLD)
        spread_fold(interpreter, step, out);
    else if (step->arity > 0)
        apply(interpreter, step, out, count);
    else if (step->instruction.code == CODE_SCALAR)
        transfer_fill(plan->loops->move[step->size], out,
                      &plan->launch->scalars[step->instruction.slot], count);
    else
        values = load(interpreter, step, out, count);
    interpreter->registers[index] = (struct source){values, (size_t)step->size * LOOP_BLOCK};
}

/* The runs of an int64 or bool register, or NULL. */
static const struct runs *runs_of(struct interpreter *interpreter, int index, int count)
{
    const struct step *step = &interpreter->plan->steps[index];
    struct runs *runs = &interpreter->runs[index];
    if (!step->makes_runs) {
        const char *data = interpreter->registers[index].data;
        if (step->variation == VARIES_BY_POINT)
            return NULL;
        runs_of_constant(runs, step->size == 1 ? *data : *(const int64_t *)data, count);
    }
    return runs->count ? runs : NULL;
}

/* Gives values to a register that has only runs. */
static struct source expanded(struct interpreter *interpreter, int index)
{
    const struct plan *plan = interpreter->plan;
    const struct step *step = &plan->steps[index];
    struct source *source = &interpreter->registers[index];
    if (source->data)
        return *source;
    char *out = interpreter->scratch + step->place;
    const bool is_uniform = step->variation != VARIES_BY_POINT;
    if (is_uniform) {
        const int64_t wide = interpreter->runs[index].items[0].base;
        const bool narrow = wide;
        transfer_fill(plan->loops->move[step->size], out,
                      step->size == 1 ? (const void *)&narrow : &wide, LOOP_BLOCK);
    } else {
        runs_expand(plan->loops, step->size, out, &interpreter->runs[index]);
    }
    return *source = (struct source){out, is_uniform ? 0 : (size_t)step->size * LOOP_BLOCK};
}

static bool make_runs(struct interpreter *interpreter, int index, int count)
{
    const struct step *step = &interpreter->plan->steps[index];
    struct runs *runs = &interpreter->runs[index];
    interpreter->registers[index].data = NULL;
    runs->count = 0;
    if (step->instruction.code == CODE_INDEX) {
        struct footprint footprint;
        locate(interpreter, &interpreter->plan->launch->operands[step->instruction.slot],
               &footprint);
        footprint.strides[0] *= count > 1;
        runs_of_footprint(runs, &footprint);
        return runs->count > 0;
    }
    const struct runs *args[3];
    for (int arg = 0; arg < 3; arg++) {
        args[arg] =
            arg < step->arity ? runs_of(interpreter, step->instruction.args[arg], count) : args[0];
        if (!args[arg])
            return false;
    }
    runs_compute(runs, &step->instruction, args);
    return runs->count > 0;
}

/* Does a gather or a selection whose first argument has runs. False for any other step. */
static bool follow_runs(struct interpreter *interpreter, int index)
{
    const struct plan *plan = interpreter->plan;
    const struct step *step = &plan->steps[index];
    const struct instruction *in = &step->instruction;
    const bool gathers = in->code == CODE_GATHER && in->type != AD_BOOL &&
                         plan->steps[in->args[1]].variation != VARIES_BY_POINT;
    const struct runs *runs = &interpreter->runs[in->args[0]];
    if (!(gathers || in->code == CODE_SELECT) || step->variation != VARIES_BY_POINT ||
        !plan->steps[in->args[0]].makes_runs || runs->count == 0)
        return false;

    char *out = destination(interpreter, step);
    const char *values = out;
    const struct source second = expanded(interpreter, in->args[1]);
    if (gathers)
        values =
            runs_gather(plan->loops, step->size, out, runs, plan->launch->operands[in->slot].memory,
                        *(const int64_t *)second.data);
    else
        runs_select(plan->loops, step->size, out, runs, second, expanded(interpreter, in->args[2]));
    interpreter->registers[index] = (struct source){values, (size_t)step->size * LOOP_BLOCK};
    return true;
}

/* Does the step on runs, or else makes sure that its arguments have values and returns false. */
static bool run_on_runs(struct interpreter *interpreter, int index, int count)
{
    const struct step *step = &interpreter->plan->steps[index];
    if ((step->makes_runs && make_runs(interpreter, index, count)) ||
        follow_runs(interpreter, index))
        return true;
    for (int arg = 0; arg < step->arity; arg++)
        expanded(interpreter, step->instruction.args[arg]);
    return false;
}

void interpreter_start(struct interpreter *interpreter, const struct plan *plan)
{
    interpreter->plan = plan;
    tiling_seek(&plan->tiling, &interpreter->tile, false, 0);
    tiling_seek(&plan->tiling, &interpreter->tile, true, 0);
    for (int i = 0; i < plan->launch->length; i++)
        if (plan->steps[i].variation == VARIES_NEVER)
            run_uniform(interpreter, i);
}

void interpreter_run(struct interpreter *interpreter)
{
    const struct plan *plan = interpreter->plan;
    const int count = interpreter->tile.kept_points * interpreter->tile.reduced_points;
    for (int i = 0; i < plan->launch->length; i++) {
        const struct step *step = &plan->steps[i];
        if (step->variation == VARIES_NEVER ||
            (step->meets_runs && run_on_runs(interpreter, i, count)) ||
            step->instruction.code == CODE_REDUCE)
            continue;
        if (step->variation == VARIES_BY_TILE)
            run_uniform(interpreter, i);
        else if (step->instruction.code == CODE_STORE)
            store(interpreter, step);
        else
            run_varying(interpreter, i, count);
    }
}
