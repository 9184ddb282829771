#include "daemon/graph/joins.h"

#include "daemon/graph/views.h"

#include <stdlib.h>

enum {
    MOST_PARTS = 7,  /* a volume and its margins */
    MOST_ARRAYS = 4, /* among those; each may cost a load at every point */
    MOST_BOUNDS = 8,
    MOST_PASSES = 9, /* a 3 by 3 stencil. What is read more often is better stored. */
    /* Positions that jump more often or step further than this cost more than a stored copy, unless
     * there are so few that launches decide. */
    SHORTEST_RUN = 32,
    WIDEST_STEP = 4,
    FEW_POINTS = 4096,
};

const struct term *term_join(struct builder *builder, const struct layout *whole, ad_dtype dtype,
                             struct value *rest, const struct layout *region,
                             const struct term *part)
{
    const struct term *inputs[] = {
        term_dense(builder, term_broadcast(builder, part, region), dtype),
        rest ? term_view(builder, rest, region) : term_index(builder, region),
        term_index(builder, whole),
    };
    return term_value(builder, &(struct recipe){.kind = VALUE_WRITE}, dtype, whole, 3, inputs);
}

struct part {
    const struct layout *region;
    struct term source; /* of the region's shape, unless it is a scalar */
    bool is_seen;       /* the view may pick some of it */
};

/* Along each axis, a point's place counts the elements from the start of that axis, those of later
 * axes included. Unlike a coordinate, it lets the backend merge the axis with the later ones. */
struct reading {
    struct builder builder;
    const struct layout *whole, *view;
    struct layout places[AD_MAX_DIMS];
    int64_t ranges[AD_MAX_DIMS][2];
    struct part parts[MOST_PARTS]; /* the earlier hide the later */
    int part_count, bound_count;
    bool is_unfit;
};

static const struct term *cast_input(const struct value *value)
{
    const bool is_cast = value->recipe.kind == VALUE_MAP && value->recipe.code == CODE_CAST;
    return is_cast ? &value->inputs[0].term : NULL;
}

/* Takes a value that fills the region in order, and looks through a pending copy or constant. */
static void add_part(struct reading *reading, const struct layout *region, struct value *value)
{
    struct part *part = &reading->parts[reading->part_count++];
    const struct term *input = cast_input(value);
    *part =
        (struct part){region, {.kind = TERM_VALUE, .dtype = value->dtype, .value = value}, false};
    layout_init(&part->source.layout, region->ndim, region->shape);
    if (input && input->value && layout_same_shape(&input->layout, region))
        part->source = *input;
    input = cast_input(part->source.value);
    if (input && input->kind == TERM_SCALAR && input->dtype == part->source.dtype)
        part->source = *input;
}

static bool find_parts(struct reading *reading, struct value *join)
{
    for (struct value *rest = join; rest;) {
        if (reading->part_count == MOST_PARTS)
            return false;
        if (!value_is_join(rest) || !layout_equal(&rest->inputs[2].term.layout, reading->whole)) {
            add_part(reading, reading->whole, rest);
            break;
        }
        add_part(reading, &rest->inputs[1].term.layout, rest->inputs[0].term.value);
        rest = rest->inputs[1].term.value;
    }

    /* A gather stores a pending array first, and all of it. That pays only for a single one, of
     * which much is wanted; the writes would compute each part straight into its place. */
    const struct value *pending = NULL;
    int arrays = 0;
    for (int i = 0; i < reading->part_count; i++) {
        const struct value *base = reading->parts[i].source.value;
        arrays += base != NULL;
        if (!base || value_is_stored(base))
            continue;
        if ((pending && pending != base) || base->size / 2 > join->size)
            return false;
        pending = base;
    }
    return arrays <= MOST_ARRAYS;
}

static bool find_places(struct reading *reading)
{
    struct layout inner = *reading->whole;
    for (int axis = 0; axis < inner.ndim; inner.strides[axis++] = 0)
        if (!view_compose(reading->view, &inner, &reading->places[axis]) ||
            !layout_range(&reading->places[axis], reading->ranges[axis]))
            return false;
    return true;
}

/* The places of a part along an axis are [ends[0], ends[1]). */
static void find_ends(const struct reading *reading, const struct part *part, int axis,
                      int64_t ends[2])
{
    const int64_t stride = reading->whole->strides[axis];
    ends[0] = part->region->offset / stride % reading->whole->shape[axis] * stride;
    ends[1] = ends[0] + part->region->shape[axis] * stride;
}

static void find_seen(struct reading *reading)
{
    bool is_hidden = false;
    for (struct part *part = reading->parts; part < reading->parts + reading->part_count; part++) {
        bool holds_all = true;
        part->is_seen = !is_hidden;
        for (int axis = 0; axis < reading->whole->ndim; axis++) {
            const int64_t *range = reading->ranges[axis];
            int64_t ends[2];
            find_ends(reading, part, axis, ends);
            part->is_seen &= range[1] >= ends[0] && range[0] < ends[1];
            holds_all &= range[0] >= ends[0] && range[1] < ends[1];
        }
        is_hidden |= holds_all;
    }
}

/* An array that is not seen is still read, so that its errors are not lost. */
static void drop_unseen(struct reading *reading)
{
    bool is_needed[MOST_PARTS];
    for (int i = 0; i < reading->part_count; i++) {
        const struct part *part = &reading->parts[i];
        bool is_represented = !part->source.value;
        for (int k = 0; k < reading->part_count; k++)
            is_represented |=
                reading->parts[k].is_seen && reading->parts[k].source.value == part->source.value;
        is_needed[i] = part->is_seen || !is_represented;
    }
    int count = 0;
    for (int i = 0; i < reading->part_count; i++)
        if (is_needed[i])
            reading->parts[count++] = reading->parts[i];
    reading->part_count = count;
}

static const struct term *index_term(struct reading *reading, const struct layout *layout)
{
    struct layout runs;
    layout_coalesce(layout, &runs);
    const int last = runs.ndim - 1;
    reading->is_unfit |=
        layout_size(layout) > FEW_POINTS &&
        (runs.shape[last] < SHORTEST_RUN || llabs(runs.strides[last]) > WIDEST_STEP);
    return term_index(&reading->builder, layout);
}

/* Whether a point lies in the part, by those of its bounds that the view crosses. */
static const struct term *inside(struct reading *reading, const struct part *part)
{
    struct builder *builder = &reading->builder;
    const struct term *all = NULL;
    for (int axis = 0; axis < reading->whole->ndim; axis++) {
        int64_t ends[2];
        find_ends(reading, part, axis, ends);
        for (int end = 0; end < 2; end++) {
            if (end ? reading->ranges[axis][1] < ends[1] : reading->ranges[axis][0] >= ends[0])
                continue;
            reading->is_unfit |= ++reading->bound_count > MOST_BOUNDS;
            const struct term *holds =
                term_with(builder, end ? OP_less : OP_greater_equal,
                          index_term(reading, &reading->places[axis]), number_int(ends[end]));
            all = all ? term_apply(builder, OP_logical_and, AD_BOOL, all, holds) : holds;
        }
    }
    return all ? all : term_number(builder, number_bool(true), AD_BOOL);
}

/* Where in its base the part's elements would be, if it went on over all of the view. */
static struct layout positions_of(struct reading *reading, const struct part *part)
{
    const struct layout *whole = reading->whole, *own = &part->source.layout;
    struct layout spread = *whole, positions = *reading->view;
    int64_t range[2];
    spread.offset = own->offset;
    for (int axis = 0; axis < whole->ndim; axis++) {
        int64_t ends[2], skipped;
        find_ends(reading, part, axis, ends);
        spread.strides[axis] = own->strides[axis];
        reading->is_unfit |=
            __builtin_mul_overflow(ends[0] / whole->strides[axis], own->strides[axis], &skipped) ||
            __builtin_sub_overflow(spread.offset, skipped, &spread.offset);
    }
    reading->is_unfit = reading->is_unfit || !layout_range(&spread, range) ||
                        range[0] < -LAYOUT_MAX_ELEMENTS || range[1] > LAYOUT_MAX_ELEMENTS ||
                        !view_compose(reading->view, &spread, &positions);
    return reading->is_unfit ? *reading->view : positions;
}

static bool have_one_source(const struct part *a, const struct part *b)
{
    if (a->source.value || b->source.value)
        return a->source.value == b->source.value;
    return a->source.dtype == b->source.dtype &&
           memcmp(&a->source.scalar, &b->source.scalar, dtype_size(a->source.dtype)) == 0;
}

/* Lays parts [first, end), which have one source, over `rest`. They share a gather. */
static const struct term *overlay(struct reading *reading, int first, int end, ad_dtype dtype,
                                  const struct term *rest)
{
    struct builder *builder = &reading->builder;
    const struct term *source = &reading->parts[first].source, *any = NULL, *positions = NULL;
    for (int i = end - 1; i >= first; i--) {
        const struct part *part = &reading->parts[i];
        /* Beyond a small slice, its positions would fetch the rest of its base for nothing. */
        const bool is_masked = source->value && !positions && end - first < reading->part_count &&
                               layout_size(part->region) <= source->value->size / 2;
        const struct term *holds = rest || positions || is_masked ? inside(reading, part) : NULL;
        if (is_masked)
            positions = term_number(builder, number_int(-1), AD_INT64);
        if (rest)
            any = any ? term_apply(builder, OP_logical_or, AD_BOOL, any, holds) : holds;
        if (!source->value)
            continue;
        const struct layout layout = positions_of(reading, part);
        if (reading->part_count == 1)
            return term_view(builder, source->value, &layout);
        const struct term *own = index_term(reading, &layout);
        positions = positions ? term_select(builder, AD_INT64, holds, own, positions) : own;
    }

    struct term *constant = term_copy(builder, source);
    layout_init(&constant->layout, reading->view->ndim, reading->view->shape);
    source = source->value ? term_gather(builder, source->value, positions) : constant;
    return rest ? term_select(builder, dtype, any, source, rest) : source;
}

/* A hold on a value with the view's elements that reads the parts, or NULL. */
static struct value *read_parts(const struct builder *outer, struct value *join,
                                const struct layout *view)
{
    struct reading reading;
    reading.whole = &join->inputs[2].term.layout;
    reading.view = view;
    reading.part_count = reading.bound_count = 0;
    reading.is_unfit = false;
    if (!find_parts(&reading, join) || !find_places(&reading))
        return NULL;
    find_seen(&reading);
    drop_unseen(&reading);

    builder_init(&reading.builder, outer->graph, join->origin, join->device);
    const struct term *result = NULL;
    for (int end = reading.part_count, first; end > 0; end = first) {
        first = end - 1;
        while (first > 0 && have_one_source(&reading.parts[first - 1], &reading.parts[first]))
            first--;
        result = overlay(&reading, first, end, join->dtype, result);
    }
    if (result && !reading.is_unfit)
        return builder_finish(&reading.builder, term_cast(&reading.builder, result, join->dtype));
    builder_abandon(&reading.builder);
    return NULL;
}

const struct term *term_read_join(struct builder *builder, struct value *join,
                                  const struct layout *view)
{
    const int64_t points = layout_size(view);
    struct value *value = NULL;
    if (points > 0 && points <= join->size && join->computed + points <= MOST_PASSES * join->size)
        value = read_parts(builder, join, view);
    if (!value)
        return term_view(builder, join, view);
    join->computed += points;
    return term_adopt(builder, value, view);
}
