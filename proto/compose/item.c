/* Items from the operations that have rules. */
#include "proto/compose/item.h"

#include "proto/compose/result.h"
#include "proto/rule.h"

int64_t item_extent(const struct item *x, int axis)
{
    const int ndim = item_ndim(x);
    return axis < -ndim || axis >= ndim ? 1 : x->type.layout.shape[axis < 0 ? axis + ndim : axis];
}

int64_t item_span(const struct item *x, int first, int end)
{
    int64_t span = 1;
    for (int axis = first < 0 ? 0 : first; axis < end; axis++)
        span *= item_extent(x, axis);
    return span;
}

bool item_require_kind(const struct item *x, int kinds)
{
    return composer_require(x->composer, dtype_is(item_dtype(x), kinds), AD_ERROR_TYPE,
                            "it is not defined for %s", dtype_name(item_dtype(x)));
}

const struct item *item_result(struct composer *c, ad_dtype dtype, struct list shape, void *cell)
{
    if (c->engine && !cell)
        composer_fail(c, AD_ERROR_MEMORY, "the daemon is out of host memory");
    struct item *item = composer_item(c, &c->stand_in);
    if (!item) {
        if (c->engine && cell)
            c->engine->release(c, cell);
        return &c->stand_in;
    }
    item->argument.owner = cell;
    item->has_own_cell = cell != NULL;
    item->type.dtype = dtype;
    layout_init(&item->type.layout, shape.count, shape.items);
    return item;
}

const struct item *item_call(struct composer *c, struct call *call, int count,
                             const struct item *const *operands)
{
    struct outcome outcome;
    struct error error;
    for (int i = 0; i < count; i++)
        call->operands[i] = operands[i]->argument;
    call->device = c->device;
    if (c->has_failed ||
        !composer_check(c, call_apply_rule(call, c->devices, &outcome, &error), &error))
        return &c->stand_in;

    if (outcome.is_view && count > 0) {
        struct item *view = composer_item(c, operands[0]);
        if (view)
            array_type_copy(&view->type, &outcome.type);
        return view ? view : &c->stand_in;
    }
    item_spend(c, call->op == OP_reshape ? EFFORT_FUSES : op_effort(call->op));
    if (op_writes(call->op) && count > 0) {
        if (c->engine)
            c->engine->write(c, call, &outcome);
        return operands[0];
    }
    return item_result(c, outcome.type.dtype, shape_of(&outcome.type.layout),
                       c->engine ? c->engine->apply(c, call, &outcome) : NULL);
}

const struct item *item_number(struct composer *c, struct number number)
{
    struct item *item = composer_item(c, &c->stand_in);
    if (!item)
        return &c->stand_in;
    item->argument.kind = ARGUMENT_NUMBER;
    item->argument.number = number;
    item->type.dtype = number.type;
    return item;
}

const struct item *item_int(struct composer *c, int64_t value)
{
    return item_number(c, number_int(value));
}

const struct item *item_float(struct composer *c, double value)
{
    return item_number(c, number_float(value));
}

const struct item *item_full(struct composer *c, struct list shape, struct number fill,
                             ad_dtype dtype)
{
    struct call call = call_of(OP_full);
    call.lists[0] = shape;
    call.dtype = dtype;
    call.operands[0] = (struct argument){.kind = ARGUMENT_NUMBER, .number = fill};
    return item_call(c, &call, 0, NULL);
}

const struct item *item_zeros(struct composer *c, struct list shape, ad_dtype dtype)
{
    return item_full(c, shape, number_bool(false), dtype);
}

const struct item *item_unary(enum op op, const struct item *x)
{
    struct call call = call_of(op);
    return item_call(x->composer, &call, 1, &x);
}

const struct item *item_binary(enum op op, const struct item *a, const struct item *b)
{
    struct call call = call_of(op);
    return item_call(a->composer, &call, 2, (const struct item *[]){a, b});
}

const struct item *item_with(enum op op, const struct item *a, int64_t b)
{
    struct call call = call_of(op);
    call.operands[1] = (struct argument){.kind = ARGUMENT_NUMBER, .number = number_int(b)};
    return item_call(a->composer, &call, 1, &a);
}

const struct item *item_where(const struct item *condition, const struct item *a,
                              const struct item *b)
{
    struct call call = call_of(OP_where);
    return item_call(condition->composer, &call, 3, (const struct item *[]){condition, a, b});
}

const struct item *item_cast(const struct item *x, ad_dtype dtype)
{
    if (x->argument.kind == ARGUMENT_NUMBER)
        return item_full(x->composer, NO_DIMS, x->argument.number, dtype);
    if (item_is_given(x) && item_dtype(x) == dtype)
        return x;
    struct call call = call_of(OP_astype);
    call.dtype = dtype;
    return item_call(x->composer, &call, 1, &x);
}

const struct item *item_copy(const struct item *x)
{
    return item_unary(OP_copy, x);
}

const struct item *item_reduce(enum op op, const struct item *x, struct list axes, bool keepdims)
{
    struct call call = call_of(op);
    call.lists[0] = axes;
    call.flags[0] = flag_of(keepdims);
    return item_call(x->composer, &call, 1, &x);
}

const struct item *item_matmul(const struct item *a, const struct item *b)
{
    return item_binary(OP_matmul, a, b);
}

void item_assign(const struct item *x, const struct item *value)
{
    item_binary(OP_setitem, x, value);
}
