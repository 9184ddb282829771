/* The steps that make or read runs. */
#include "backends/cpu/interpreter.h"
#include "backends/cpu/transfer.h"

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
        tiling_footprint(&interpreter->plan->tiling, &interpreter->tile,
                         plan_operand(interpreter->plan, step), true, &footprint);
        footprint.strides[0] *= count > 1;
        runs_of_footprint(runs, &footprint);
        return runs->count > 0;
    }
    const uint16_t *in = step->instruction.args;
    const struct runs *a = runs_of(interpreter, in[0], count),
                      *b = runs_of(interpreter, in[1], count);
    const struct runs *args[] = {a, b, step->arity > 2 ? runs_of(interpreter, in[2], count) : a};
    if (!a || !b || !args[2])
        return false;
    runs_compute(runs, &step->instruction, args);
    return runs->count > 0;
}

/* A gather's values if they still lie in its memory, where nothing overwrites them; else NULL. */
static const char *lasting_values(const struct interpreter *interpreter, int index)
{
    const struct step *step = &interpreter->plan->steps[index];
    const char *values = interpreter->registers[index].data;
    return step->instruction.code == CODE_GATHER && values != interpreter->scratch + step->place
               ? values
               : NULL;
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

    char *out = interpreter_destination(interpreter, step);
    const char *values = out;
    const struct source second = expanded(interpreter, in->args[1]);
    if (gathers)
        values =
            runs_gather(plan->loops, step->size, out, runs, plan->launch->operands[in->slot].memory,
                        *(const int64_t *)second.data);
    else if (runs->count == 1 && lasting_values(interpreter, in->args[2 - runs->items[0].base]))
        values = lasting_values(interpreter, in->args[2 - runs->items[0].base]);
    else
        runs_select(plan->loops, step->size, out, runs, second, expanded(interpreter, in->args[2]));
    interpreter->registers[index] = (struct source){values, (size_t)step->size * LOOP_BLOCK};
    return true;
}

bool interpreter_try_runs(struct interpreter *interpreter, int index, int count)
{
    const struct step *step = &interpreter->plan->steps[index];
    if ((step->makes_runs && make_runs(interpreter, index, count)) ||
        follow_runs(interpreter, index))
        return true;
    for (int arg = 0; arg < step->arity; arg++)
        expanded(interpreter, step->instruction.args[arg]);
    return false;
}
