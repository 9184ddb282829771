#include "backends/cpu/shortcuts.h"

#include "backends/cpu/runs.h"
#include "backends/integers.h"

/* Runs start at INDEX, and go on through the arithmetic whose other arguments are uniform. */
void shortcuts_find_runs(struct plan *plan)
{
    for (int i = 0; i < plan->launch->length; i++) {
        struct step *step = &plan->steps[i];
        const struct instruction *in = &step->instruction;
        step->makes_runs =
            step->variation != VARIES_NEVER &&
            (in->code == CODE_INDEX || runs_suit(in, plan->launch->code[in->args[0]].type));
        step->meets_runs = false;
        for (int arg = 0; arg < step->arity; arg++) {
            const struct step *used = &plan->steps[in->args[arg]];
            step->makes_runs &= used->makes_runs || used->variation != VARIES_BY_POINT;
            step->meets_runs |= used->makes_runs;
        }
        step->meets_runs |= step->makes_runs;
    }
}

/* Gives room for so many elements, or false if there is none left. */
static bool claim(uint32_t *next, uint32_t end, const struct step *step, int count, uint32_t *place)
{
    const uint32_t bytes =
        (uint32_t)divide_up(count, 2 * (int64_t)LOOP_BLOCK) * 2 * LOOP_BLOCK * step->size;
    if (bytes > end - *next)
        return false;
    *place = *next;
    *next += bytes;
    return true;
}

/* The axis along which a thread usually goes from one tile to the next; -1 if there is one tile. */
static int marching_axis(const struct tiling *tiling)
{
    for (int i = 0; i < tiling->rank; i++)
        if (tiling->axes[i].tile_count > 1 &&
            tiling->axes[i].is_reduced == (tiling->reduced_tiles > 1))
            return i;
    return -1;
}

/* A bit for each axis of the tiling that the step's own operand varies along. */
static uint32_t operand_axes(const struct plan *plan, const struct step *step)
{
    uint32_t axes = 0;
    for (int i = 0; step_has_operand(step) && i < plan->tiling.rank; i++)
        axes |= (uint32_t)(plan_operand(plan, step)->strides[plan->tiling.axes[i].origin] != 0)
                << i;
    return axes;
}

static bool may_be_steady(const struct plan *plan, const struct step *step, int marching)
{
    if (marching < 0 || step_is_output(step) || step->instruction.code == CODE_FOLD ||
        operand_axes(plan, step) >> marching & 1)
        return false;
    for (int arg = 0; arg < step->arity; arg++) {
        const struct step *used = &plan->steps[step->instruction.args[arg]];
        if (!used->is_steady && used->variation != VARIES_NEVER)
            return false;
    }
    return true;
}

static bool may_go_by_row(const struct plan *plan, const struct step *step)
{
    const enum code code = step->instruction.code;
    if (code == CODE_FOLD)
        return true;
    if (step->meets_runs || code == CODE_SCALAR ||
        ((code == CODE_LOAD || code == CODE_STORE) &&
         plan_operand(plan, step)->strides[plan->launch->kept] != 0))
        return false;
    for (int arg = 0; arg < step->arity; arg++) {
        const struct step *used = &plan->steps[step->instruction.args[arg]];
        if (!used->is_by_row && used->variation == VARIES_BY_POINT)
            return false;
    }
    return true;
}

void shortcuts_take(struct plan *plan, uint32_t start)
{
    const struct tiling *tiling = &plan->tiling;
    const uint32_t end = start + PLAN_SHORTCUT_BYTES;
    const int marching = marching_axis(tiling);
    const int rows = tiling->has_whole_rows
                         ? tiling->tile_points / (int)plan->launch->extents[plan->launch->kept]
                         : 1;
    plan->steady_axes = 0;
    plan->first_order.count = plan->later_order.count = 0;
    for (int i = 0; i < plan->launch->length; i++) {
        struct step *step = &plan->steps[i];
        if (step->variation == VARIES_NEVER)
            continue;
        const bool is_by_point = step->variation == VARIES_BY_POINT;
        step->is_steady =
            may_be_steady(plan, step, marching) &&
            claim(&start, end, step, is_by_point ? tiling->tile_points : 1, &step->place);
        step->is_by_row = rows > 1 && is_by_point && !step->is_steady &&
                          may_go_by_row(plan, step) &&
                          claim(&start, end, step, rows, &step->row_place);
        for (int arg = 0; arg < step->arity; arg++)
            plan->steps[step->instruction.args[arg]].is_spread |=
                !step->is_by_row || step->instruction.code == CODE_FOLD;

        plan->first_order.steps[plan->first_order.count++] = (uint8_t)i;
        if (step->is_steady) {
            step->home = NULL;
            plan->steady_axes |= operand_axes(plan, step);
        } else {
            plan->later_order.steps[plan->later_order.count++] = (uint8_t)i;
        }
    }
}
