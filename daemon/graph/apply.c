#include "daemon/graph/apply.h"

#include "daemon/graph/evaluate.h"
#include "daemon/graph/lower.h"

struct failure *apply_obstacle(struct graph *graph, int count, struct cell *const *cells)
{
    for (int i = 0; i < count; i++)
        if (cells[i] && cell_failure(cells[i]))
            return failure_share(cell_failure(cells[i]));
    struct error error;
    return graph_make_room(graph, &error) == AD_OK ? NULL : failure_new(&error);
}

void cell_settle(struct graph *graph, struct cell *cell, struct value *value,
                 struct failure *failure)
{
    if (value)
        cell_set(graph, cell, value);
    else
        cell_fail(graph, cell, failure ? failure : failure_no_memory());
}

struct cell *cell_of(struct graph *graph, int64_t size, struct value *value,
                     struct failure *failure)
{
    struct cell *cell = cell_new(size);
    if (cell) {
        cell_settle(graph, cell, value, failure);
    } else {
        value_drop(graph, value);
        failure_release(failure);
    }
    return cell;
}

/* Operands before `first` are not read. */
static struct value *compute(struct graph *graph, enum op origin, const struct call *call,
                             const struct outcome *outcome, int first, struct failure **failure)
{
    struct cell *cells[CALL_MAX_OPERANDS];
    const int count = call_operand_end(call);
    for (int i = 0; i < count; i++)
        cells[i] = call->operands[i].kind == ARGUMENT_ARRAY ? call->operands[i].owner : NULL;
    *failure = apply_obstacle(graph, count - first, cells + first);
    return *failure ? NULL : lower(graph, origin, call, outcome, cells);
}

struct cell *apply_call(struct graph *graph, enum op origin, const struct call *call,
                        const struct outcome *outcome)
{
    struct failure *failure;
    struct value *value = compute(graph, origin, call, outcome, 0, &failure);
    return cell_of(graph, layout_size(&outcome->type.layout), value, failure);
}

void apply_write(struct graph *graph, enum op origin, const struct call *call,
                 const struct outcome *outcome)
{
    struct cell *target = call->operands[0].owner;
    const int64_t written = layout_size(&outcome->region);
    /* Python's `x[1:] += y` ends by writing the view onto itself. */
    const struct argument *source = &call->operands[1];
    if (written == 0 || (source->kind == ARGUMENT_ARRAY && source->owner == target &&
                         layout_equal(&source->type->layout, &outcome->region)))
        return;
    struct failure *failure;
    struct value *value = compute(graph, origin, call, outcome, written == target->size, &failure);
    cell_settle(graph, target, value, failure);
}
