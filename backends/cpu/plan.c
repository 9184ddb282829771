#include "backends/cpu/plan.h"

#include "backends/cpu/shortcuts.h"

#include <string.h>

enum { FUNCTION_COST = 10 };

_Static_assert(PLAN_CACHE_BYTES <= PLAN_MAX_LAYER_BYTES, "a larger tile must fit a layer too");

static bool add_reducer(struct plan *plan, struct step *step, ad_dtype type)
{
    const enum reduction reduction = step->instruction.op;
    const struct reducer reducer = {step, plan->loops->reduce[reduction][type],
                                    reduction_finds_index(reduction)};
    plan->reducers[plan->reducer_count++] = reducer;
    step->arity = reducer.has_indices ? 2 : 1;
    step->size = (uint8_t)dtype_size(type);
    return reducer.loops.merge != NULL;
}

static bool use_loop(struct step *step, map_loop *loop, int arity)
{
    step->loop = loop;
    step->arity = (uint8_t)arity;
    return loop != NULL;
}

static bool decode(struct plan *plan, struct step *step)
{
    const struct loops *loops = plan->loops;
    const struct instruction *in = &step->instruction;
    const ad_dtype first = plan->launch->code[in->args[0]].type;
    switch ((enum code)in->code) {
    case CODE_LOAD:
        step->loop = in->type == AD_BOOL ? loops->cast[AD_BOOL][AD_UINT8] : NULL;
        return true;
    case CODE_INDEX:
    case CODE_SCALAR:
        return true;
    case CODE_GATHER:
        plan->cost += FUNCTION_COST;
        return use_loop(step, loops->gather[in->type], 2);
    case CODE_CAST:
        return use_loop(step, loops->cast[in->type][first], 1);
    case CODE_APPLY:
        /* The operations that only floats have are, by and large, the slow ones. */
        plan->cost += op_table[in->op].kinds & AD_KIND_INTEGER ? 0 : FUNCTION_COST;
        return use_loop(step, loops->apply[in->op][first], op_table[in->op].arity);
    case CODE_SELECT:
        return use_loop(step, loops->select[step->size], 3);
    case CODE_PHILOX:
        plan->cost += FUNCTION_COST;
        return use_loop(step, loops->philox, 2);
    case CODE_MULTIPLY_HIGH:
        return use_loop(step, loops->multiply_high, 2);
    case CODE_STORE:
        step->arity = 1;
        return true;
    case CODE_REDUCE:
        return add_reducer(plan, step, first);
    case CODE_FOLD:
        step->arity = 1 + reduction_finds_index(in->op);
        for (int arg = 0; arg < step->arity; arg++)
            plan->steps[in->args[arg]].is_folded = true;
        return loops->reduce[in->op][first].rows != NULL;
    }
    return false;
}

static bool is_constant(const struct launch *launch, const struct operand *operand)
{
    for (int axis = 0; axis < launch->kept + launch->reduced; axis++)
        if (operand->strides[axis] != 0 && launch->extents[axis] > 1)
            return false;
    return true;
}

/* Before there is a tiling, whatever is not constant counts as varying by point. So does what an
 * output or a fold consumes, since they take whole registers. */
static void find_variation(struct plan *plan, const struct tiling *tiling)
{
    for (int i = 0; i < plan->launch->length; i++) {
        struct step *step = &plan->steps[i];
        step->variation = VARIES_NEVER;
        if (step_is_output(&plan->steps[step->last_use]) || step->is_folded) {
            step->variation = VARIES_BY_POINT;
        } else if (step->instruction.code == CODE_FOLD) {
            const bool one_row =
                tiling && tiling->tile_points == plan->launch->extents[plan->launch->kept];
            step->variation = one_row ? VARIES_BY_TILE : VARIES_BY_POINT;
            continue;
        } else if (step_has_operand(step) && !is_constant(plan->launch, plan_operand(plan, step))) {
            const bool uniform = tiling && tiling_is_uniform(tiling, plan_operand(plan, step));
            step->variation = uniform ? VARIES_BY_TILE : VARIES_BY_POINT;
        }
        for (int arg = 0; arg < step->arity; arg++)
            if (plan->steps[step->instruction.args[arg]].variation > step->variation)
                step->variation = plan->steps[step->instruction.args[arg]].variation;
    }
}

static int place_class(const struct step *step)
{
    return step->makes_runs ? 0 : step->size;
}

/* Places the registers that vary, in bytes per point, and returns the total. A place is reused by
 * the next register of its size, but never by the instruction that last reads it: an argument may
 * turn out to be a single block that is read again and again. Registers that make runs share places
 * only among themselves, and seldom touch them; `*idle` is their part of the total. */
static int share_places(struct plan *plan, int *idle)
{
    int16_t first_free[LOOP_SIZE_END], next_free[PROGRAM_MAX_INSTRUCTIONS];
    memset(first_free, -1, sizeof first_free);
    int total = 0;
    *idle = 0;
    for (int i = 0; i < plan->launch->length && !step_is_output(&plan->steps[i]); i++) {
        struct step *step = &plan->steps[i];
        if (step->variation == VARIES_NEVER)
            continue;
        const int donor = first_free[place_class(step)];
        if (donor >= 0) {
            step->place = plan->steps[donor].place;
            first_free[place_class(step)] = next_free[donor];
        } else {
            step->place = (uint32_t)total;
            total += step->makes_runs ? (int)sizeof(int64_t) : step->size;
            *idle += step->makes_runs ? (int)sizeof(int64_t) : 0;
        }
        const uint16_t *args = step->instruction.args;
        for (int arg = 0; arg < step->arity; arg++) {
            const struct step *used = &plan->steps[args[arg]];
            const bool repeated =
                (arg > 0 && args[arg] == args[0]) || (arg > 1 && args[arg] == args[1]);
            if (used->last_use == i && used->variation != VARIES_NEVER && !repeated) {
                next_free[args[arg]] = first_free[place_class(used)];
                first_free[place_class(used)] = (int16_t)args[arg];
            }
        }
    }
    return total;
}

/* Chooses the capacity, and lays out the varying registers, then the constant blocks. Returns
 * the bytes that they take. */
static uint32_t lay_out(struct plan *plan)
{
    int idle_bytes;
    const int register_bytes = share_places(plan, &idle_bytes);
    int layer_bytes = 0;
    for (int i = 0; i < plan->reducer_count; i++) {
        struct reducer *reducer = &plan->reducers[i];
        reducer->step->place = (uint32_t)layer_bytes;
        layer_bytes += reducer->step->size + (reducer->has_indices ? (int)sizeof(int64_t) : 0);
    }

    plan->capacity = PLAN_MAX_CAPACITY;
    while (plan->capacity > PLAN_MIN_CAPACITY &&
           (plan->capacity * (register_bytes - idle_bytes + layer_bytes) > PLAN_CACHE_BYTES ||
            plan->capacity * idle_bytes > PLAN_IDLE_BYTES))
        plan->capacity /= 2;
    if (launch_has_folds(plan->launch)) {
        const int row = (int)plan->launch->extents[plan->launch->kept];
        if (row > plan->capacity)
            plan->capacity = (row + PLAN_MIN_CAPACITY - 1) / PLAN_MIN_CAPACITY * PLAN_MIN_CAPACITY;
    }
    plan->layer_bytes = (size_t)layer_bytes * (size_t)plan->capacity;

    uint32_t end = (uint32_t)(register_bytes * plan->capacity);
    for (int i = 0; i < plan->launch->length; i++) {
        struct step *step = &plan->steps[i];
        if (step->variation == VARIES_NEVER) {
            step->place = end;
            end += step->size * LOOP_BLOCK;
        } else {
            step->place *= (uint32_t)plan->capacity;
        }
    }
    return (end + 63) / 64 * 64;
}

/* A dense load is read where it lies, and a result may be computed straight into its store. Both
 * are safe unless the store would then overtake a use of the old contents. */
static void avoid_copies(struct plan *plan, const struct step *store)
{
    const struct operand *target = plan_operand(plan, store);
    const int producer = store->instruction.args[0];
    bool overtakes = false;
    for (struct step *load = plan->steps; !step_is_output(load); load++) {
        if (load->instruction.code != CODE_LOAD ||
            plan_operand(plan, load)->memory != target->memory)
            continue;
        overtakes |= load->last_use > producer;
        load->must_copy = step_is_output(&plan->steps[load->last_use]);
    }
    if (!overtakes)
        plan->steps[producer].home = target;
}

ad_status plan_build(struct plan *plan, const struct launch *launch, const struct loops *loops,
                     struct error *error)
{
    plan->launch = launch;
    plan->loops = loops;
    plan->cost = launch->length;
    plan->reducer_count = 0;
    for (int i = 0; i < launch->length; i++) {
        struct step *step = &plan->steps[i];
        *step = (struct step){.instruction = launch->code[i],
                              .size = (uint8_t)dtype_size(launch->code[i].type),
                              .last_use = (uint16_t)i};
        if (!decode(plan, step))
            return error_set(error, AD_ERROR_UNSUPPORTED,
                             "the CPU has no loop for instruction %d (code %d, operation %d, %s)",
                             i, step->instruction.code, step->instruction.op,
                             dtype_name(step->instruction.type));
        for (int arg = 0; arg < step->arity; arg++)
            plan->steps[step->instruction.args[arg]].last_use = (uint16_t)i;
    }

    find_variation(plan, NULL);
    shortcuts_find_runs(plan);
    const uint32_t used_bytes = lay_out(plan);
    tiling_choose(&plan->tiling, launch, plan->capacity);
    if (plan->tiling.rank > 1 || plan->tiling.has_whole_rows)
        find_variation(plan, &plan->tiling);
    shortcuts_find_runs(plan);
    for (int i = 0; i < launch->length; i++)
        if (launch->code[i].code == CODE_STORE)
            avoid_copies(plan, &plan->steps[i]);
    shortcuts_take(plan, used_bytes);
    return AD_OK;
}
