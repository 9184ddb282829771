#include "proto/rule.h"

#include <inttypes.h>

#define RULE_ROW(name, signature, parameters, summary, rule) [OP_##name] = rule_##rule,
static rule_function *const rules[OP_COUNT] = {CORE_OPS(RULE_ROW)};

ad_status outcome_dense(struct outcome *outcome, ad_dtype dtype, int ndim, const int64_t *shape,
                        struct error *error)
{
    if (!shape_valid(ndim, shape))
        return error_set(error, AD_ERROR_SHAPE,
                         "shape %s has a negative extent or more than 2^56 elements",
                         text_tuple(ndim, shape).text);
    outcome->type.dtype = dtype;
    layout_init(&outcome->type.layout, ndim, shape);
    return AD_OK;
}

struct layout *outcome_view(struct outcome *outcome, const struct array_type *x)
{
    outcome->is_view = true;
    outcome->type.dtype = x->dtype;
    outcome->type.read_only = x->read_only;
    outcome->type.layout.ndim = 0;
    outcome->type.layout.offset = x->layout.offset;
    return &outcome->type.layout;
}

ad_status shape_join(struct layout *common, int ndim, const int64_t *shape, struct error *error)
{
    const int count = ndim > common->ndim ? ndim : common->ndim;
    int64_t joined[LAYOUT_MAX_DIMS];
    for (int back = 1; back <= count; back++) {
        const int64_t a = back <= common->ndim ? common->shape[common->ndim - back] : 1;
        const int64_t b = back <= ndim ? shape[ndim - back] : 1;
        if (a != b && a != 1 && b != 1)
            return error_set(error, AD_ERROR_SHAPE,
                             "shapes %s and %s do not broadcast: %" PRId64 " is not %" PRId64
                             " or 1",
                             layout_text(common).text, text_tuple(ndim, shape).text, a, b);
        joined[count - back] = a == 1 ? b : a;
    }
    common->ndim = count;
    memcpy(common->shape, joined, sizeof joined);
    return AD_OK;
}

ad_status axes_mask(struct list axes, int ndim, uint32_t *mask, struct error *error)
{
    *mask = axes.count < 0 ? (1U << ndim) - 1 : 0;
    for (int i = 0; i < axes.count; i++) {
        const int64_t axis = axes.items[i];
        if (axis < -ndim || axis >= ndim)
            return error_set(error, AD_ERROR_AXIS,
                             "axis %" PRId64 " is out of range for %d dimension%s", axis, ndim,
                             ndim == 1 ? "" : "s");
        const uint32_t bit = 1U << (axis < 0 ? axis + ndim : axis);
        if (*mask & bit)
            return error_set(error, AD_ERROR_AXIS, "axis %" PRId64 " is repeated", axis);
        *mask |= bit;
    }
    return AD_OK;
}

static ad_status check_argument(const struct argument *argument, char letter, bool optional,
                                struct error *error)
{
    if (argument->kind == ARGUMENT_ABSENT && !optional)
        return error_set(error, AD_ERROR_VALUE, "an operand is missing");
    if (argument->kind == ARGUMENT_NUMBER && letter == 'x')
        return error_set(error, AD_ERROR_TYPE, "it needs an array, not a number");
    if (argument->kind == ARGUMENT_ARRAY && letter == 'n')
        return error_set(error, AD_ERROR_TYPE, "it needs a number, not an array");
    return AD_OK;
}

static ad_status check_list(struct list list, bool is_shape, bool optional, struct error *error)
{
    const ad_status status = is_shape ? AD_ERROR_SHAPE : AD_ERROR_AXIS;
    if (list.count > AD_MAX_DIMS)
        return error_set(error, status, "%d dimensions are more than the limit of %d", list.count,
                         AD_MAX_DIMS);
    if (list.count < 0 ? !optional : list.count > 0 && !list.items)
        return error_set(error, status, "the %s missing", is_shape ? "shape is" : "axes are");
    return AD_OK;
}

static ad_status check_index(const struct call *call, struct error *error)
{
    if (call->index_count < 0 || call->index_count > CALL_MAX_INDEX ||
        (call->index_count > 0 && !call->index))
        return error_set(error, AD_ERROR_INDEX, "an index cannot have %d items", call->index_count);
    for (int i = 0; i < call->index_count; i++)
        if ((unsigned)call->index[i].kind > AD_INDEX_ARRAY)
            return error_set(error, AD_ERROR_INDEX, "item %d of the index is of no known kind", i);
    return AD_OK;
}

static ad_status check_rest(const struct call *call, char letter, bool optional,
                            struct error *error)
{
    if (letter == 't' && !dtype_valid(call->dtype) && !(optional && call->dtype == AD_AUTO))
        return error_set(error, AD_ERROR_TYPE, "%d is not an element type", (int)call->dtype);
    if (letter == 'w' && !call->bytes && !optional)
        return error_set(error, AD_ERROR_VALUE, "the text is missing");
    if (letter == 'w' && call->byte_count > CALL_MAX_WORD)
        return error_set(error, AD_ERROR_LIMIT, "the text is longer than %d bytes", CALL_MAX_WORD);
    return letter == 'k' ? check_index(call, error) : AD_OK;
}

ad_status call_check_parameters(const struct call *call, struct error *error)
{
    const struct argument *operand = call->operands;
    const struct list *list = call->lists;
    const int64_t *integer = call->integers;
    bool optional = false;
    ad_status status = AD_OK;
    for (const char *letter = op_table[call->op].signature; *letter && status == AD_OK; letter++) {
        if (*letter == '|')
            optional = true;
        else if (*letter == 'x' || *letter == 'o' || *letter == 'n')
            status = check_argument(operand++, *letter, optional, error);
        else if (*letter == 's' || *letter == 'a')
            status = check_list(*list++, *letter == 's', optional, error);
        else if (*letter != 'i' && *letter != 'u')
            status = check_rest(call, *letter, optional, error);
        else if (*integer++ == AD_NONE && *letter == 'i' && !optional)
            status = error_set(error, AD_ERROR_VALUE, "an integer is missing");
    }
    return status;
}

/* An operation runs where its arrays are, unless it names a device. */
ad_status call_choose_device(const struct call *call, const struct device_list *devices,
                             int *device, struct error *error)
{
    const struct array_type *first = NULL;
    for (int i = 0; i < call_argument_count(call); i++) {
        if (call_argument(call, i)->kind != ARGUMENT_ARRAY)
            continue;
        const struct array_type *type = call_argument(call, i)->type;
        if (first && first->device != type->device)
            return error_set(error, AD_ERROR_DEVICE,
                             "the operands are on %s and %s; move one with to_device",
                             devices->items[first->device].name, devices->items[type->device].name);
        first = type;
    }
    *device = first && call->op != OP_to_device ? first->device : call_device(call, devices);
    if (*device < 0 || *device >= devices->count)
        return error_set(error, AD_ERROR_DEVICE, "there is no device number %d", *device);
    return AD_OK;
}

ad_status call_apply_rule(const struct call *call, const struct device_list *devices,
                          struct outcome *outcome, struct error *error)
{
    outcome->is_view = outcome->type.read_only = false;
    if (rule_alike_floats(call, outcome))
        return AD_OK;
    rule_function *rule = op_table[call->op].arity ? rule_elementwise : rules[call->op];
    outcome->compute = AD_AUTO;
    if (call_check_parameters(call, error) != AD_OK ||
        call_choose_device(call, devices, &outcome->type.device, error) != AD_OK ||
        rule(call, outcome, error) != AD_OK)
        return error->status;

    if (!devices->items[outcome->type.device].has_float64 &&
        (dtype_part(outcome->type.dtype) == AD_FLOAT64 ||
         dtype_part(outcome->compute) == AD_FLOAT64))
        return error_set(error, AD_ERROR_UNSUPPORTED,
                         "%s has no float64; use float32 or another device",
                         devices->items[outcome->type.device].name);
    return AD_OK;
}

ad_status call_check(const struct call *call, const struct device_list *devices,
                     struct outcome *outcome, struct error *error)
{
    if (call_apply_rule(call, devices, outcome, error) == AD_OK)
        return AD_OK;
    return error_prefix(error, op_table[call->op].name);
}
