#include "daemon/graph/terms.h"

#include "daemon/graph/evaluate.h"
#include "proto/rules.h"

void builder_init(struct builder *builder, struct graph *graph, enum op origin, int device)
{
    builder->graph = graph;
    builder->origin = origin;
    builder->device = device;
    builder->has_failed = false;
    builder->term_count = builder->value_count = 0;
}

struct value *builder_finish(struct builder *builder, const struct term *term)
{
    if (!term->value || !layout_covers(&term->layout, term->value->size))
        term = term_dense(builder, term, term->dtype);
    struct value *result = builder->has_failed ? NULL : value_hold(term->value);

    /* Temporaries lose their holds before anything starts, so that they are not stored for them. */
    struct value *starters[BUILDER_MAX_TERMS];
    int count = 0;
    for (int i = builder->value_count - 1; i >= 0; i--) {
        if (result && value_is_urgent(builder->values[i], builder->values[i] == result))
            starters[count++] = builder->values[i];
        else
            value_drop(builder->graph, builder->values[i]);
    }
    while (count-- > 0) {
        graph_start(builder->graph, starters[count]);
        value_drop(builder->graph, starters[count]);
    }
    return result;
}

void builder_abandon(struct builder *builder)
{
    while (builder->value_count > 0)
        value_drop(builder->graph, builder->values[--builder->value_count]);
}

static struct term *new_term(struct builder *builder)
{
    builder->has_failed |= builder->term_count == BUILDER_MAX_TERMS;
    builder->term_count -= builder->term_count == BUILDER_MAX_TERMS;
    return &builder->terms[builder->term_count++];
}

static struct term *make_term(struct builder *builder, enum term_kind kind, ad_dtype dtype,
                              struct value *value)
{
    struct term *term = new_term(builder);
    term->kind = kind;
    term->dtype = dtype;
    term->value = value;
    term->scalar = (union scalar){.c128 = {0, 0}};
    term->layout.ndim = 0;
    term->layout.offset = 0;
    return term;
}

struct term *term_copy(struct builder *builder, const struct term *term)
{
    struct term *copy = new_term(builder);
    term_assign(copy, term);
    return copy;
}

const struct term *term_view(struct builder *builder, struct value *value,
                             const struct layout *layout)
{
    struct term *term = make_term(builder, TERM_VALUE, value->dtype, value);
    layout_copy(&term->layout, layout);
    return term;
}

const struct term *term_index(struct builder *builder, const struct layout *layout)
{
    struct term *term = make_term(builder, TERM_INDEX, AD_INT64, NULL);
    layout_copy(&term->layout, layout);
    return term;
}

const struct term *term_number(struct builder *builder, struct number number, ad_dtype dtype)
{
    struct term *term = make_term(builder, TERM_SCALAR, dtype, NULL);
    term->scalar = number_to_scalar(&number, dtype);
    return term;
}

static void stretch(const struct term *term, const struct layout *shape, struct term *result)
{
    struct layout own;
    own.ndim = 0;
    own.offset = term->layout.offset;
    for (int axis = term->layout.ndim > shape->ndim ? term->layout.ndim - shape->ndim : 0;
         axis < term->layout.ndim; axis++)
        layout_append(&own, term->layout.shape[axis], term->layout.strides[axis]);
    memmove(result, term, offsetof(struct term, layout));
    layout_broadcast(&own, shape->ndim, shape->shape, &result->layout);
}

const struct term *term_broadcast(struct builder *builder, const struct term *term,
                                  const struct layout *shape)
{
    if (layout_same_shape(&term->layout, shape))
        return term;
    struct term *result = new_term(builder);
    stretch(term, shape, result);
    return result;
}

const struct term *term_adopt(struct builder *builder, struct value *value,
                              const struct layout *shape)
{
    struct term *term = make_term(builder, TERM_VALUE, value ? value->dtype : AD_BOOL, value);
    layout_init(&term->layout, shape->ndim, shape->shape);
    if (value && !builder->has_failed) {
        value->origin = builder->origin;
        builder->values[builder->value_count++] = value;
    } else {
        value_drop(builder->graph, value);
        term->value = NULL;
        builder->has_failed = true;
    }
    return term;
}

const struct term *term_value(struct builder *builder, const struct recipe *recipe, ad_dtype dtype,
                              const struct layout *shape, int count,
                              const struct term *const *inputs)
{
    const int64_t size = layout_size(shape);
    struct value *value = NULL;
    if (!builder->has_failed && size == 0)
        value = value_stored(builder->graph, dtype, builder->device, 0, NULL);
    else if (!builder->has_failed)
        value = value_pending(builder->graph, recipe, dtype, builder->device, size, count, inputs);
    return term_adopt(builder, value, shape);
}

/* The shape that the terms broadcast to: one of their own, or else `joined`. */
static const struct layout *common_shape(int count, const struct term *const *inputs,
                                         struct layout *joined)
{
    const struct layout *shape = &inputs[0]->layout;
    for (int i = 1; i < count; i++) {
        const struct layout *own = &inputs[i]->layout;
        if (shape->ndim == 0) {
            shape = own;
        } else if (own->ndim > 0 && !layout_same_shape(shape, own)) {
            struct error unused;
            layout_copy(joined, shape);
            shape_join(joined, own->ndim, own->shape, &unused);
            shape = joined;
        }
    }
    return shape;
}

static const struct term *map(struct builder *builder, enum code code, enum op op, ad_dtype compute,
                              ad_dtype dtype, int count, const struct term *const *inputs)
{
    struct layout joined;
    const struct layout *shape = common_shape(count, inputs, &joined);

    struct term stretched[VALUE_MAX_INPUTS];
    const struct term *alike[VALUE_MAX_INPUTS];
    for (int i = 0; i < count; i++) {
        alike[i] = inputs[i];
        if (!layout_same_shape(&inputs[i]->layout, shape)) {
            stretch(inputs[i], shape, &stretched[i]);
            alike[i] = &stretched[i];
        }
    }
    static const struct recipe blank = {.kind = VALUE_MAP};
    struct recipe recipe;
    memcpy(&recipe, &blank, sizeof recipe);
    recipe.code = code;
    recipe.op = op;
    recipe.compute = compute;
    return term_value(builder, &recipe, dtype, shape, count, alike);
}

const struct term *term_dense(struct builder *builder, const struct term *term, ad_dtype dtype)
{
    return map(builder, CODE_CAST, 0, dtype, dtype, 1, &term);
}

const struct term *term_cast(struct builder *builder, const struct term *term, ad_dtype dtype)
{
    return term->dtype == dtype ? term : term_dense(builder, term, dtype);
}

const struct term *term_apply(struct builder *builder, enum op op, ad_dtype compute,
                              const struct term *a, const struct term *b)
{
    const struct term *inputs[] = {a, b};
    return map(builder, CODE_APPLY, op, compute, op_result_type(op, compute), b ? 2 : 1, inputs);
}

const struct term *term_with(struct builder *builder, enum op op, const struct term *a,
                             struct number b)
{
    return term_apply(builder, op, a->dtype, a, term_number(builder, b, a->dtype));
}

const struct term *term_select(struct builder *builder, ad_dtype dtype,
                               const struct term *condition, const struct term *a,
                               const struct term *b)
{
    const struct term *inputs[] = {condition, a, b};
    return map(builder, CODE_SELECT, 0, dtype, dtype, 3, inputs);
}

const struct term *term_words(struct builder *builder, enum code code, const struct term *a,
                              const struct term *b)
{
    const struct term *inputs[] = {a, b};
    return map(builder, code, 0, AD_UINT64, AD_UINT64, 2, inputs);
}

const struct term *term_gather(struct builder *builder, struct value *value,
                               const struct term *positions)
{
    const struct term *inputs[] = {positions, term_view(builder, value, &(struct layout){0})};
    return map(builder, CODE_GATHER, 0, AD_AUTO, value->dtype, 2, inputs);
}

const struct term *term_reduce(struct builder *builder, enum reduction reduction,
                               const struct term *x, uint32_t axes)
{
    struct layout shape = x->layout, positions = x->layout;
    int64_t count = 1;
    positions.offset = 0;
    for (int axis = shape.ndim - 1; axis >= 0; axis--) {
        const bool reduced = axes >> axis & 1;
        positions.strides[axis] = reduced ? count : 0;
        count *= reduced ? shape.shape[axis] : 1;
        shape.shape[axis] = reduced ? 1 : shape.shape[axis];
    }

    if (x->dtype == AD_BOOL && (reduction == REDUCE_SUM || reduction == REDUCE_PROD))
        reduction = reduction == REDUCE_SUM ? REDUCE_MAX : REDUCE_MIN;
    const ad_dtype compute = x->dtype == AD_FLOAT16 ? AD_FLOAT32 : x->dtype;
    if (count == 0) {
        const struct number neutral =
            number_int(reduction == REDUCE_PROD || reduction == REDUCE_MIN);
        return term_broadcast(builder, term_number(builder, neutral, compute), &shape);
    }

    const struct recipe recipe = {
        .kind = VALUE_REDUCE, .op = reduction, .compute = compute, .axes = axes};
    const bool finds = reduction == REDUCE_ARGMIN || reduction == REDUCE_ARGMAX;
    const struct term *inputs[] = {x, finds ? term_index(builder, &positions) : NULL};
    return term_value(builder, &recipe, finds ? AD_INT64 : compute, &shape, 1 + finds, inputs);
}
