#include "daemon/graph/engine.h"

#include "daemon/graph/apply.h"
#include "daemon/graph/evaluate.h"
#include "daemon/graph/joins.h"

static struct cell *cell_in(const struct item *item)
{
    return item->argument.owner;
}

/* Starts a builder, unless the items have a failure, which it then gives a share of. */
static struct failure *begin(struct builder *builder, struct composer *composer, int count,
                             const struct item *const *items)
{
    struct cell *cells[ROUTINE_MAX_SLOTS];
    for (int i = 0; i < count; i++)
        cells[i] = cell_in(items[i]);
    builder_init(builder, composer->context, composer->op, composer->device);
    return apply_obstacle(builder->graph, count, cells);
}

static const struct term *term_of(struct builder *builder, const struct item *item)
{
    return term_view(builder, cell_in(item)->value, &item->type.layout);
}

static void *apply(struct composer *composer, const struct call *call,
                   const struct outcome *outcome)
{
    return apply_call(composer->context, composer->op, call, outcome);
}

static void write_through(struct composer *composer, const struct call *call,
                          const struct outcome *outcome)
{
    apply_write(composer->context, composer->op, call, outcome);
}

static void place(const struct item *whole, const struct item *region, const struct item *part,
                  bool is_first)
{
    struct builder builder;
    struct cell *target = cell_in(whole);
    struct failure *failure =
        begin(&builder, whole->composer, 2, (const struct item *[]){whole, part});
    struct value *value = NULL;
    if (!failure)
        value = builder_finish(&builder, term_join(&builder, &whole->type.layout, whole->type.dtype,
                                                   is_first ? NULL : target->value,
                                                   &region->type.layout, term_of(&builder, part)));
    cell_settle(builder.graph, target, value, failure);
}

static void *positions(struct composer *composer, const struct layout *layout)
{
    struct builder builder;
    struct failure *failure = begin(&builder, composer, 0, NULL);
    struct value *value = failure ? NULL : builder_finish(&builder, term_index(&builder, layout));
    return cell_of(builder.graph, layout_size(layout), value, failure);
}

static void *gather(const struct item *x, const struct item *places)
{
    struct builder builder;
    struct failure *failure = begin(&builder, x->composer, 2, (const struct item *[]){x, places});
    struct value *value = failure
                              ? NULL
                              : builder_finish(&builder, term_gather(&builder, cell_in(x)->value,
                                                                     term_of(&builder, places)));
    return cell_of(builder.graph, layout_size(&places->type.layout), value, failure);
}

static void *guard(const struct item *x, const struct item *holds, const struct error *otherwise)
{
    struct builder builder;
    struct failure *failure = begin(&builder, x->composer, 2, (const struct item *[]){x, holds});
    struct value *value = NULL;
    if (!failure) {
        const struct term *all = term_of(&builder, holds), *own = term_of(&builder, x);
        all = term_reduce(&builder, REDUCE_MIN, all, (1U << all->layout.ndim) - 1);
        const struct recipe recipe = {.kind = VALUE_CHECK, .failure = failure_new(otherwise)};
        const struct term *verdict =
            term_value(&builder, &recipe, AD_BOOL, &(struct layout){0}, 1, &all);
        failure_release(recipe.failure);
        value = builder_finish(&builder, term_select(&builder, own->dtype, verdict, own, own));
    }
    return cell_of(builder.graph, layout_size(&x->type.layout), value, failure);
}

/* The item as a run of elements that a backend may take as a slot. */
static const struct term *slot_input(struct builder *builder, const struct item *item)
{
    const struct term *term = term_of(builder, item);
    const bool is_part = layout_size(&term->layout) < term->value->size;
    if (!layout_contiguous(&term->layout) || (is_part && !value_is_stored(term->value)) ||
        term->layout.offset * dtype_size(term->dtype) % 16 != 0)
        return term_dense(builder, term, term->dtype);
    return term;
}

/* A hold on the value that a routine leaves in a slot, or NULL. */
static struct value *slot_output(struct builder *builder, const struct recipe *recipe,
                                 const struct routine_slot *slot, int count,
                                 const struct term *const *inputs)
{
    struct layout flat;
    layout_init(&flat, 1, &(int64_t){slot->elements * recipe->routine.batch});
    const struct term *term = term_value(builder, recipe, slot->dtype, &flat, count, inputs);
    return builder->has_failed ? NULL : value_hold(term->value);
}

static void scatter(const struct item *x, const struct item *places, const struct item *values,
                    unsigned flags)
{
    struct builder builder;
    struct cell *target = cell_in(x);
    struct failure *failure =
        begin(&builder, x->composer, 3, (const struct item *[]){x, places, values});
    struct value *value = NULL;
    if (!failure) {
        struct layout whole;
        layout_init(&whole, 1, &target->size);
        const struct term *inputs[] = {term_view(&builder, target->value, &whole),
                                       slot_input(&builder, places), slot_input(&builder, values)};
        const struct recipe recipe = {
            .kind = VALUE_ROUTINE,
            .routine = {ROUTINE_SCATTER, x->type.dtype, flags, .batch = 1, .n = target->size,
                        .m = layout_size(&places->type.layout)},
            .group = ++builder.graph->serial,
        };
        value = builder_finish(&builder,
                               term_value(&builder, &recipe, x->type.dtype, &whole, 3, inputs));
    }
    cell_settle(builder.graph, target, value, failure);
}

static void routine(struct composer *composer, const struct routine *routine,
                    const struct item *const *items, void **cells)
{
    struct routine_slot slots[ROUTINE_MAX_SLOTS];
    const int slot_count = routine_slots(routine, slots);
    int count = 0;
    while (count < slot_count && slots[count].role != SLOT_OUT)
        count++;

    struct builder builder;
    struct failure *failure = begin(&builder, composer, count, items);
    const struct term *inputs[VALUE_MAX_INPUTS];
    for (int i = 0; i < count && !failure; i++)
        inputs[i] = slot_input(&builder, items[i]);
    struct recipe recipe = {
        .kind = VALUE_ROUTINE, .routine = *routine, .group = ++builder.graph->serial};
    for (int i = 0; i < slot_count; i++) {
        if (slots[i].role != SLOT_INOUT && slots[i].role != SLOT_OUT)
            continue;
        recipe.op = i;
        struct value *value =
            failure ? NULL : slot_output(&builder, &recipe, &slots[i], count, inputs);
        cells[i] = cell_of(builder.graph, slots[i].elements * routine->batch, value,
                           failure_share(failure));
    }
    builder_abandon(&builder);
    failure_release(failure);
}

static void release(struct composer *composer, void *cell)
{
    cell_release(composer->context, cell);
}

void composing_start(struct composing *composing, struct graph *graph)
{
    static const struct engine engine = {apply, write_through, place,   positions, gather,
                                         guard, scatter,       routine, release};
    composing->composer.devices = &graph->registry->list;
    composing->composer.engine = &engine;
    composing->composer.context = graph;
    composing->serial = graph->serial;
}

void composing_end(struct composing *composing)
{
    composer_end(&composing->composer);
    if (composing->composer.effort == EFFORT_STARTS)
        graph_start_routines(composing->composer.context, composing->serial);
}
