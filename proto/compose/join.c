/* Joining arrays, and splitting one. */
#include "proto/compose/join.h"

#include "proto/compose/parameters.h"
#include "proto/compose/result.h"

#include <inttypes.h>

/* From so many elements, filling a frame costs more than a launch for each of its margins. */
enum { LARGE_FRAME = 1 << 22 };

/* Inexact types go first: float16 holds int8 and uint8, but not their own common type. */
static ad_dtype common_dtype(int count, const struct item *const *parts)
{
    ad_dtype common = AD_BOOL;
    for (int i = 0; i < count; i++)
        if (dtype_is(item_dtype(parts[i]), AD_KIND_INEXACT))
            common = dtype_promote(common, item_dtype(parts[i]));
    for (int i = 0; i < count; i++)
        common = dtype_promote(common, item_dtype(parts[i]));
    return common;
}

/* Like item_assign, but readers may fuse with the result; see `place` in struct engine. */
static void place(const struct item *whole, const struct item *region, const struct item *part,
                  bool is_first)
{
    struct composer *c = whole->composer;
    if (c->has_failed || item_size(region) == 0)
        return;
    item_spend(c, EFFORT_STORES);
    if (item_size(region) == item_size(whole))
        item_assign(region, part);
    else if (c->engine)
        c->engine->place(whole, region, part, is_first);
}

const struct item *item_concat(int count, const struct item *const *parts, int64_t axis)
{
    const struct item *first = parts[0];
    struct composer *c = first->composer;
    for (int i = 0; i < count; i++)
        composer_require(c, item_ndim(parts[i]) == item_ndim(first), AD_ERROR_SHAPE,
                         "shapes %s and %s differ in their number of axes",
                         item_shape_text(first).text, item_shape_text(parts[i]).text);
    composer_require(c, item_ndim(first) > 0, AD_ERROR_SHAPE,
                     "0-d arrays have no axis to join along; use stack");
    const int along = composer_axis(c, axis, item_ndim(first));
    struct layout shape = first->type.layout;
    int64_t total = 0;
    for (int i = 0; i < count && !c->has_failed; i++) {
        shape.shape[along] = item_extent(parts[i], along);
        composer_require(c, layout_same_shape(&shape, &parts[i]->type.layout), AD_ERROR_SHAPE,
                         "shapes %s and %s may differ only along axis %d",
                         item_shape_text(first).text, item_shape_text(parts[i]).text, along);
        total = extent_sum(total, shape.shape[along]);
    }
    shape.shape[along] = total;
    composer_require_shape(c, &shape);

    const struct item *result = item_zeros(c, shape_of(&shape), common_dtype(count, parts));
    int64_t start = 0;
    for (int i = 0; i < count && !c->has_failed; i++) {
        const int64_t stop = start + item_extent(parts[i], along);
        place(result, item_slice(result, along, start, stop, 1), parts[i], start == 0);
        start = stop;
    }
    return result;
}

const struct item *item_frame(const struct item *x, const int64_t *before, const int64_t *after,
                              const struct item *value)
{
    struct composer *c = x->composer;
    struct layout shape = x->type.layout;
    ad_index inside[AD_MAX_DIMS + 1];
    for (int axis = 0; axis < shape.ndim; axis++) {
        const int64_t stop = extent_sum(before[axis], shape.shape[axis]);
        inside[axis] = (ad_index){AD_INDEX_SLICE, before[axis], stop, 1, NULL};
        shape.shape[axis] = extent_sum(stop, after[axis]);
    }
    inside[shape.ndim] = (ad_index){.kind = AD_INDEX_ELLIPSIS};
    composer_require_shape(c, &shape);

    const struct item *result = item_zeros(c, shape_of(&shape), item_dtype(x));
    const bool has_value = value && item_is_given(value);
    const bool spares_fill = item_size(x) >= LARGE_FRAME && (!has_value || item_ndim(value) == 0);
    const struct item *margin = spares_fill ? item_zeros(c, NO_DIMS, item_dtype(x)) : result;
    if (has_value)
        item_assign(margin, value);
    place(result, item_index(result, shape.ndim + 1, inside), x, spares_fill);
    for (int axis = 0; spares_fill && axis < shape.ndim; axis++) {
        place(result, item_slice(result, axis, 0, inside[axis].start, 1), margin, false);
        place(result, item_slice(result, axis, inside[axis].stop, AD_NONE, 1), margin, false);
    }
    return result;
}

static bool has_arrays(struct composer *c, const struct call *call)
{
    return composer_require(c, call->array_count > 0, AD_ERROR_VALUE,
                            "it needs at least one array");
}

void compose_concat(struct composer *c, const struct call *call)
{
    if (!has_arrays(c, call))
        return;
    for (int i = 0; call->integers[0] == AD_NONE && i < call->array_count; i++)
        c->arrays[i] = item_flatten(c->arrays[i]);
    composer_yield(item_concat(call->array_count, c->arrays, call_integer(call, 0, 0)));
}

void compose_stack(struct composer *c, const struct call *call)
{
    if (!has_arrays(c, call))
        return;
    const struct item *first = c->arrays[0];
    const int axis = composer_axis(c, call_integer(call, 0, 0), item_ndim(first) + 1);
    for (int i = 0; i < call->array_count && !c->has_failed; i++) {
        composer_require(c, layout_same_shape(&first->type.layout, &c->arrays[i]->type.layout),
                         AD_ERROR_SHAPE, "shapes %s and %s are not the same",
                         item_shape_text(first).text, item_shape_text(c->arrays[i]).text);
        c->arrays[i] = item_expand(c->arrays[i], axis);
    }
    composer_yield(item_concat(call->array_count, c->arrays, axis));
}

void compose_unstack(struct composer *c, const struct call *call)
{
    const struct item *x = c->operands[0];
    const int axis = composer_axis(c, call_integer(call, 0, 0), item_ndim(x));
    const int64_t count = item_extent(x, axis);
    composer_require(c, count <= CALL_MAX_ARRAYS, AD_ERROR_LIMIT,
                     "%" PRId64 " arrays are more than the limit of %d; take slices first", count,
                     CALL_MAX_ARRAYS);
    for (int64_t i = 0; i < count && !c->has_failed; i++)
        composer_yield_view(item_at(x, axis, i));
}
