#include "daemon/graph/fusion.h"
#include "daemon/graph/lowering.h"

#include <math.h>

enum { LARGE_POINTS = 1 << 20 }; /* below these, another launch costs more than another pass */

/* A short kept axis along which the pending term repeats costly work, or -1. */
static int repeating_axis(const struct term *x, uint32_t axes)
{
    const struct value *value = x->value;
    if (!value || value->recipe.kind != VALUE_MAP || value->size < LARGE_POINTS ||
        !layout_covers(&x->layout, value->size))
        return -1;
    for (int i = 0; i < value->input_count; i++) {
        const struct term *input = &value->inputs[i].term;
        if (!input->value || input->value->recipe.kind != VALUE_MAP ||
            value_is_cheap(input->value) || !layout_same_shape(&input->layout, &x->layout))
            continue;
        for (int axis = 0; axis < x->layout.ndim; axis++) {
            const int64_t extent = x->layout.shape[axis];
            if (!(axes >> axis & 1) && input->layout.strides[axis] == 0 && extent > 1 &&
                extent <= FUSION_MAX_UNROLLED && input->value->size * extent == value->size)
                return axis;
        }
    }
    return -1;
}

/* Weighted vectors are summed one component at a time. The sums then share a pass, in which each
 * weight is computed once and never stored. */
static const struct term *total(struct builder *builder, const struct term *x, uint32_t axes)
{
    const int axis = repeating_axis(x, axes);
    if (axis < 0)
        return term_reduce(builder, REDUCE_SUM, x, axes);
    struct layout components = {.ndim = x->layout.ndim};
    for (int i = 0; i < components.ndim; i++)
        components.shape[i] = i == axis ? x->layout.shape[i] : 1;
    components.strides[axis] = 1;
    const struct term *result = NULL, *component = term_index(builder, &components);
    for (int64_t i = 0; i < components.shape[axis]; i++) {
        struct term *part = term_copy(builder, x);
        part->layout.offset = i * x->layout.strides[axis];
        part->layout.shape[axis] = 1;
        const struct term *sum = term_reduce(builder, REDUCE_SUM, part, axes);
        result = i == 0 ? sum
                        : term_select(builder, sum->dtype,
                                      term_with(builder, OP_equal, component, number_int(i)), sum,
                                      result);
    }
    return result;
}

static double count_terms(const struct term *x, uint32_t axes)
{
    double count = 1;
    for (int axis = 0; axis < x->layout.ndim; axis++)
        count *= axes >> axis & 1 ? (double)x->layout.shape[axis] : 1;
    return count;
}

/* The standard asks for NaN unless the count is positive. */
static const struct term *per_term(struct builder *builder, const struct term *sum, double count)
{
    return term_with(builder, OP_divide, sum, number_float(count > 0 ? count : NAN));
}

static const struct term *average(struct builder *builder, const struct term *x, uint32_t axes)
{
    return per_term(builder, total(builder, x, axes), count_terms(x, axes));
}

static const struct term *squared_magnitude(struct builder *builder, const struct term *x)
{
    const ad_dtype part = dtype_part(x->dtype);
    if (part == x->dtype)
        return term_apply(builder, OP_square, part, x, NULL);
    const struct term *real = term_apply(builder, OP_real, x->dtype, x, NULL);
    const struct term *imag = term_apply(builder, OP_imag, x->dtype, x, NULL);
    return term_apply(builder, OP_add, part, term_apply(builder, OP_square, part, real, NULL),
                      term_apply(builder, OP_square, part, imag, NULL));
}

/* The sum of squared deviations in one pass. A sum of squares less a squared sum loses everything
 * to a large mean, so the terms are taken from the first. What cancels then is at most as many
 * times the result as there are terms, and float64 has that to spare. */
static const struct term *scatter_at_once(struct builder *builder, const struct term *x,
                                          uint32_t axes)
{
    struct term *first = term_copy(builder, x);
    for (int axis = 0; axis < x->layout.ndim; axis++)
        first->layout.shape[axis] = axes >> axis & 1 ? 1 : x->layout.shape[axis];
    const struct term *shifted =
        term_apply(builder, OP_subtract, AD_FLOAT64, x, term_dense(builder, first, x->dtype));
    const struct term *sum = term_reduce(builder, REDUCE_SUM, shifted, axes);
    const struct term *squares =
        term_reduce(builder, REDUCE_SUM, squared_magnitude(builder, shifted), axes);
    const struct term *excess =
        per_term(builder, squared_magnitude(builder, sum), count_terms(x, axes));
    return term_with(builder, OP_maximum,
                     term_apply(builder, OP_subtract, AD_FLOAT64, squares, excess), number_int(0));
}

/* Rows that a program can fold are read once anyway. */
static bool suits_one_pass(const struct lowering *lowering, const struct term *x, uint32_t axes)
{
    enum { FEWEST_TERMS = 64 };
    const struct device_info *device = lowering_device(lowering);
    const double count = count_terms(x, axes);
    return device->compiles_programs && device->has_float64 &&
           (x->dtype == AD_FLOAT32 || x->dtype == AD_FLOAT16) &&
           layout_size(&x->layout) >= LARGE_POINTS && count >= FEWEST_TERMS && count <= 0x1p32 &&
           !fusion_folds_rows(&x->layout, axes);
}

static const struct term *variance(const struct lowering *lowering, const struct term *x)
{
    struct builder *builder = lowering->builder;
    const struct argument *correction = &lowering->call->operands[1];
    const uint32_t axes = lowering->outcome->axes;
    const double count =
        count_terms(x, axes) - (correction->kind == ARGUMENT_NUMBER ? correction->number.real : 0);
    if (suits_one_pass(lowering, x, axes))
        return per_term(builder, scatter_at_once(builder, x, axes), count);
    const struct term *mean = average(builder, x, axes);
    const struct term *deviation = term_apply(builder, OP_subtract, mean->dtype, x, mean);
    return per_term(builder, total(builder, squared_magnitude(builder, deviation), axes), count);
}

static const struct term *reduce(const struct lowering *lowering, const struct term *x)
{
    static const enum reduction reductions[OP_COUNT] = {
        [OP_prod] = REDUCE_PROD,     [OP_min] = REDUCE_MIN,       [OP_max] = REDUCE_MAX,
        [OP_argmin] = REDUCE_ARGMIN, [OP_argmax] = REDUCE_ARGMAX, [OP_any] = REDUCE_MAX,
        [OP_all] = REDUCE_MIN,
    };
    struct builder *builder = lowering->builder;
    switch (lowering->call->op) {
    case OP_sum:
        return total(builder, x, lowering->outcome->axes);
    case OP_mean:
        return average(builder, x, lowering->outcome->axes);
    case OP_var:
        return variance(lowering, x);
    case OP_std:
        x = variance(lowering, x);
        return term_apply(builder, OP_sqrt, x->dtype, x, NULL);
    default:
        return term_reduce(builder, reductions[lowering->call->op], x, lowering->outcome->axes);
    }
}

const struct term *lower_reduction(const struct lowering *lowering)
{
    const struct term *x = lowering_operand(lowering, 0, AD_AUTO);
    x = reduce(lowering, term_cast(lowering->builder, x, lowering->outcome->compute));
    return term_cast(lowering->builder, x, lowering->outcome->type.dtype);
}
