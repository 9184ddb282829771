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

/* Word by word, as it was written: one wide load would wait for all earlier stores to drain. */
static struct source source_at(const volatile struct source *source)
{
    return (struct source){source->data, source->advance};
}

static void apply(const struct plan *plan, const struct source *registers, const struct step *step,
                  void *out, int count)
{
    /* Loops step through all three, so the unused ones repeat the first. */
    const uint16_t *args = step->instruction.args;
    struct source sources[3] = {source_at(&registers[args[0]]),
                                source_at(&registers[args[step->arity > 1]]),
                                source_at(&registers[args[step->arity > 2 ? 2 : 0]])};
    if (step->instruction.code == CODE_GATHER)
        sources[2].data = plan_operand(plan, step)->memory;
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

static void spread(const struct interpreter *interpreter, const struct step *step, char *out,
                   const void *by_row)
{
    const struct tile *tile = &interpreter->tile;
    const struct patch patch = {
        {0, tile->reduced_points, 1}, {0, 1, 0}, tile->kept_points, tile->reduced_points};
    interpreter->plan->loops->move[step->size](out, by_row, &patch);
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
        apply(plan, interpreter->registers, step, &value, 1);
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
    interpreter->registers[index] = interpreter->by_row[index] = (struct source){block, 0};
}

/* Returns where the values are: in `out`, or still in the operand. */
static const char *load(const struct interpreter *interpreter, const struct step *step, char *out,
                        int count)
{
    const struct plan *plan = interpreter->plan;
    const struct operand *operand = &plan->launch->operands[step->instruction.slot];
    struct footprint footprint;
    tiling_footprint(&plan->tiling, &interpreter->tile, operand, !step->is_by_row, &footprint);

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
    if (step->is_by_row) {
        values = interpreter->by_row[step->instruction.args[0]].data;
    } else if (by_row) {
        const struct footprint firsts = {
            0, 1, {interpreter->tile.kept_points}, {interpreter->tile.reduced_points}};
        transfer_gather(plan->loops->move[step->size], interpreter->row_values, values, &firsts);
        values = (const char *)interpreter->row_values;
    }
    if (values != address(operand, footprint.offset, step))
        transfer_scatter(plan->loops->move[step->size], operand->memory, values, &footprint);
}

char *interpreter_destination(struct interpreter *interpreter, const struct step *step)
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
    char *out = interpreter_destination(interpreter, step);
    const char *values = out;
    if (step->instruction.code == CODE_FOLD)
        spread(interpreter, step, out, fold(interpreter, step));
    else if (step->arity > 0)
        apply(plan, interpreter->registers, step, out, count);
    else if (step->instruction.code == CODE_SCALAR)
        transfer_fill(plan->loops->move[step->size], out,
                      &plan->launch->scalars[step->instruction.slot], count);
    else
        values = load(interpreter, step, out, count);
    interpreter->registers[index] = (struct source){values, (size_t)step->size * LOOP_BLOCK};
}

static void run_by_row(struct interpreter *interpreter, int index)
{
    const struct step *step = &interpreter->plan->steps[index];
    const int rows = interpreter->tile.kept_points;
    const size_t advance = (size_t)step->size * LOOP_BLOCK;
    char *out = interpreter->scratch + step->row_place;
    const char *values = out;
    if (step->instruction.code == CODE_FOLD)
        memcpy(out, fold(interpreter, step), (size_t)rows * step->size);
    else if (step->arity > 0)
        apply(interpreter->plan, interpreter->by_row, step, out, rows);
    else
        values = load(interpreter, step, out, rows);
    interpreter->by_row[index] = (struct source){values, advance};
    if (step->is_spread) {
        out = interpreter_destination(interpreter, step);
        spread(interpreter, step, out, values);
        interpreter->registers[index] = (struct source){out, advance};
    }
}

void interpreter_start(struct interpreter *interpreter, const struct plan *plan)
{
    interpreter->plan = plan;
    interpreter->has_steady = false;
    tiling_seek(&plan->tiling, &interpreter->tile, false, 0);
    tiling_seek(&plan->tiling, &interpreter->tile, true, 0);
    for (int i = 0; i < plan->launch->length; i++)
        if (plan->steps[i].variation == VARIES_NEVER)
            run_uniform(interpreter, i);
}

/* Whether the steady registers are those of this tile. They will be, once it has run. */
static bool renew_steady(struct interpreter *interpreter)
{
    const struct plan *plan = interpreter->plan;
    const struct tile *tile = &interpreter->tile;
    struct tile *steady = &interpreter->steady_tile;
    bool is_same = interpreter->has_steady;
    for (int i = 0; i < plan->tiling.rank; i++) {
        is_same &= steady->extents[i] == tile->extents[i] &&
                   (steady->starts[i] == tile->starts[i] || !(plan->steady_axes >> i & 1));
        steady->extents[i] = tile->extents[i];
        steady->starts[i] = tile->starts[i];
    }
    interpreter->has_steady = true;
    return is_same;
}

void interpreter_run(struct interpreter *interpreter)
{
    const struct plan *plan = interpreter->plan;
    const int count = interpreter->tile.kept_points * interpreter->tile.reduced_points;
    const struct order *order = renew_steady(interpreter) ? &plan->later_order : &plan->first_order;
    for (const uint8_t *next = order->steps, *end = next + order->count; next < end; next++) {
        const int i = *next;
        const struct step *step = &plan->steps[i];
        if ((step->meets_runs && interpreter_try_runs(interpreter, i, count)) ||
            step->instruction.code == CODE_REDUCE)
            continue;
        if (step->variation == VARIES_BY_TILE)
            run_uniform(interpreter, i);
        else if (step->instruction.code == CODE_STORE)
            store(interpreter, step);
        else if (step->is_by_row)
            run_by_row(interpreter, i);
        else
            run_varying(interpreter, i, count);
    }
}
