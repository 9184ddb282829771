/* Dispatch, and the operations that only move elements. */
#include "daemon/graph/joins.h"
#include "daemon/graph/lowering.h"

static bool fuses_its_operands(enum op op);

const struct term *lowering_operand(const struct lowering *lowering, int operand, ad_dtype dtype)
{
    const struct argument *argument = &lowering->call->operands[operand];
    if (argument->kind == ARGUMENT_NUMBER)
        return term_number(lowering->builder, argument->number, dtype);
    struct value *value = lowering->cells[operand]->value;
    if (value_is_join(value) && fuses_its_operands(lowering->call->op))
        return term_read_join(lowering->builder, value, &argument->type->layout);
    return term_view(lowering->builder, value, &argument->type->layout);
}

const struct device_info *lowering_device(const struct lowering *lowering)
{
    const struct builder *builder = lowering->builder;
    return &builder->graph->registry->devices[builder->device]->info;
}

const struct term *lowering_positions(const struct lowering *lowering)
{
    return term_index(lowering->builder, &lowering->outcome->type.layout);
}

/* A copy of a whole array shares its value, which never changes. */
static const struct term *lower_astype(const struct lowering *lowering)
{
    return term_cast(lowering->builder, lowering_operand(lowering, 0, AD_AUTO),
                     lowering->outcome->type.dtype);
}

static const struct term *lower_getitem(const struct lowering *lowering)
{
    return term_view(lowering->builder, lowering->cells[0]->value, &lowering->outcome->region);
}

static const struct term *lower_copy(const struct lowering *lowering)
{
    struct builder *builder = lowering->builder;
    const struct term *x = lowering_operand(lowering, 0, AD_AUTO);
    const int destination = builder->device;
    if (x->value->device == destination)
        return x;

    builder->device = x->value->device;
    if (!layout_contiguous(&x->layout) ||
        (!value_is_stored(x->value) && layout_size(&x->layout) < x->value->size))
        x = term_dense(builder, x, x->dtype);
    builder->device = destination;
    return term_value(builder, &(struct recipe){.kind = VALUE_TRANSFER}, x->dtype, &x->layout, 1,
                      &x);
}

static const struct term *lower_setitem(const struct lowering *lowering)
{
    struct builder *builder = lowering->builder;
    const struct cell *target = lowering->cells[0];
    const struct layout *region = &lowering->outcome->region;
    const ad_dtype dtype = lowering->outcome->type.dtype;
    const struct term *source =
        term_broadcast(builder, lowering_operand(lowering, 1, dtype), region);
    if (layout_covers(region, target->size))
        return term_cast(builder, source, dtype);

    /* The source is a value of its own, so that it can be stored first if it overlaps the target.
     * A writable view never repeats an element, so one as large as its base covers it. */
    const struct term *inputs[] = {
        term_dense(builder, source, dtype),
        layout_size(region) == target->size ? term_index(builder, region)
                                            : term_view(builder, target->value, region),
    };
    struct layout flat;
    layout_init(&flat, 1, &target->size);
    return term_value(builder, &(struct recipe){.kind = VALUE_WRITE}, dtype, &flat, 2, inputs);
}

/* An operation is lowered by the namesake of its rule. Views need no lowering. */
#define lower_reshape lower_copy
#define lower_permute_dims NULL
#define lower_expand_dims NULL
#define lower_squeeze NULL
#define lower_broadcast_to NULL
#define lower_flip NULL
#define lower_diagonal NULL
#define LOWERING_ROW(name, signature, parameters, summary, rule) [OP_##name] = lower_##rule,
static lowering_function *const lowerings[OP_COUNT] = {CORE_OPS(LOWERING_ROW)};

static bool fuses_its_operands(enum op op)
{
    return op_table[op].arity || op == OP_where || op == OP_clip ||
           lowerings[op] == lower_reduction;
}

struct value *lower(struct graph *graph, enum op origin, const struct call *call,
                    const struct outcome *outcome, struct cell *const *cells)
{
    const struct array_type *type = &outcome->type;
    if (layout_size(&type->layout) == 0)
        return value_stored(graph, type->dtype, type->device, 0, NULL);

    struct builder builder;
    const struct lowering lowering = {&builder, call, outcome, cells};
    lowering_function *function =
        op_table[call->op].arity ? lower_elementwise : lowerings[call->op];
    builder_init(&builder, graph, origin, type->device);
    return builder_finish(&builder, function(&lowering));
}

struct value *lower_view(struct graph *graph, struct value *value, const struct layout *layout)
{
    struct builder builder;
    builder_init(&builder, graph, value_is_stored(value) ? OP_copy : value->origin, value->device);
    return builder_finish(&builder, term_view(&builder, value, layout));
}
