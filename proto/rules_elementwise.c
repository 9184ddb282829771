/* Rules for operations that compute each element from the same place in their operands. */
#include "proto/rule.h"

/* The type that the operands from `first` on promote to. Numbers only ever raise the kind. */
static ad_dtype common_type(const struct call *call, int first)
{
    ad_dtype common = AD_BOOL;
    for (int i = first; i < CALL_MAX_OPERANDS; i++)
        if (call->operands[i].kind == ARGUMENT_ARRAY)
            common = dtype_promote(common, call->operands[i].type->dtype);
    for (int i = first; i < CALL_MAX_OPERANDS; i++)
        if (call->operands[i].kind == ARGUMENT_NUMBER)
            common = number_promote(&call->operands[i].number, common);
    return common;
}

static ad_status check_numbers(const struct call *call, ad_dtype dtype, struct error *error)
{
    for (int i = 0; i < CALL_MAX_OPERANDS; i++)
        if (call->operands[i].kind == ARGUMENT_NUMBER &&
            number_check(&call->operands[i].number, dtype, error) != AD_OK)
            return error->status;
    return AD_OK;
}

static ad_status broadcast_operands(const struct call *call, ad_dtype dtype,
                                    struct outcome *outcome, struct error *error)
{
    struct layout *common = &outcome->type.layout;
    common->ndim = 0;
    for (int i = 0; i < CALL_MAX_OPERANDS; i++) {
        const struct array_type *type = call->operands[i].type;
        if (call->operands[i].kind == ARGUMENT_ARRAY &&
            shape_join(common, type->layout.ndim, type->layout.shape, error) != AD_OK)
            return error->status;
    }
    return outcome_dense(outcome, dtype, common->ndim, common->shape, error);
}

static bool both_arrays(const struct call *call)
{
    return call->operands[0].kind == ARGUMENT_ARRAY && call->operands[1].kind == ARGUMENT_ARRAY;
}

/* What the op computes in when it has no definition for the operands' common type. */
static ad_dtype lifted_type(const struct call *call, ad_dtype common)
{
    const enum op_others others = op_table[call->op].others;
    if (others == OTHERS_BOOL)
        return AD_BOOL;
    if (others == OTHERS_REJECT || !dtype_is(common, AD_KIND_BITS))
        return common;
    if (others != OTHERS_FLOAT)
        return others == OTHERS_INT8 ? AD_INT8 : AD_FLOAT64;
    /* Each goes by itself: int8 with uint8 is int16, but float16 holds them both. */
    if (both_arrays(call))
        return dtype_promote(dtype_promote(call->operands[0].type->dtype, AD_FLOAT16),
                             call->operands[1].type->dtype);
    return dtype_promote(common, AD_FLOAT16);
}

ad_dtype op_result_type(enum op op, ad_dtype compute)
{
    const enum op_result result = op_table[op].result;
    return result == RESULT_BOOL ? AD_BOOL : result == RESULT_PART ? dtype_part(compute) : compute;
}

ad_status rule_elementwise(const struct call *call, struct outcome *outcome, struct error *error)
{
    const struct op_info *op = &op_table[call->op];
    const struct argument *a = &call->operands[0], *b = &call->operands[1];
    if (a->kind != ARGUMENT_ARRAY && b->kind != ARGUMENT_ARRAY)
        return error_set(error, AD_ERROR_TYPE, "one operand must be an array");

    ad_dtype compute = common_type(call, 0);
    if (!dtype_is(compute, op->kinds))
        compute = lifted_type(call, compute);
    if (!dtype_is(compute, op->kinds))
        return error_set(error, AD_ERROR_TYPE, "it is not defined for %s", dtype_name(compute));

    /* Integers compare exactly, whatever their range. */
    const bool compares = op->arity == 2 && op->result == RESULT_BOOL;
    if (compares && compute == AD_FLOAT64 && both_arrays(call) &&
        dtype_is(a->type->dtype, AD_KIND_INTEGER) && dtype_is(b->type->dtype, AD_KIND_INTEGER))
        compute = AD_UINT64;
    if (!compares && check_numbers(call, compute, error) != AD_OK)
        return error->status;
    if (call->op == OP_pow && dtype_is(compute, AD_KIND_INTEGER) && b->kind == ARGUMENT_NUMBER &&
        b->number.real < 0)
        return error_set(error, AD_ERROR_VALUE,
                         "integers have no negative integer powers; use a floating type");

    outcome->compute = compute;
    return broadcast_operands(call, op_result_type(call->op, compute), outcome, error);
}

static bool goes_with(const struct argument *other, const struct array_type *type)
{
    if (other->kind != ARGUMENT_ARRAY)
        return other->kind == ARGUMENT_NUMBER && other->number.type != AD_COMPLEX128;
    return other->type->dtype == type->dtype && other->type->device == type->device &&
           layout_same_shape(&other->type->layout, &type->layout);
}

bool rule_alike_floats(const struct call *call, struct outcome *outcome)
{
    const struct op_info *op = &op_table[call->op];
    const int side = op->arity == 2 && call->operands[0].kind != ARGUMENT_ARRAY;
    if (op->arity == 0 || call->operands[side].kind != ARGUMENT_ARRAY)
        return false;
    const struct array_type *type = call->operands[side].type;
    if (!dtype_is(type->dtype, op->kinds & AD_KIND_FLOAT) ||
        (op->arity == 2 && !goes_with(&call->operands[!side], type)))
        return false;
    outcome->compute = type->dtype;
    outcome->type.dtype = op_result_type(call->op, type->dtype);
    outcome->type.device = type->device;
    layout_init(&outcome->type.layout, type->layout.ndim, type->layout.shape);
    return true;
}

ad_status rule_where(const struct call *call, struct outcome *outcome, struct error *error)
{
    outcome->compute = common_type(call, 1);
    if (check_numbers(call, outcome->compute, error) != AD_OK)
        return error->status;
    return broadcast_operands(call, outcome->compute, outcome, error);
}

ad_status rule_clip(const struct call *call, struct outcome *outcome, struct error *error)
{
    const ad_dtype compute = common_type(call, 0);
    if (!dtype_is(compute, AD_KIND_ORDERED))
        return error_set(error, AD_ERROR_TYPE, "it is not defined for %s", dtype_name(compute));

    /* A bound that lies outside the type on its own side binds nothing, and is allowed. */
    for (int i = 1; i <= 2; i++) {
        const struct argument *bound = &call->operands[i];
        if (bound->kind == ARGUMENT_NUMBER && (bound->number.real < 0) != (i == 1) &&
            number_check(&bound->number, compute, error) != AD_OK)
            return error->status;
    }
    outcome->compute = compute;
    return broadcast_operands(call, compute, outcome, error);
}

ad_status rule_astype(const struct call *call, struct outcome *outcome, struct error *error)
{
    return broadcast_operands(call, call->dtype, outcome, error);
}

ad_status rule_copy(const struct call *call, struct outcome *outcome, struct error *error)
{
    return broadcast_operands(call, call->operands[0].type->dtype, outcome, error);
}

ad_status inplace_check(enum op op, const struct array_type *x, const struct array_type *result,
                        struct error *error)
{
    const char *name = op_table[op].name;
    if (x->read_only)
        return error_set(error, AD_ERROR_VALUE, "%s in place: the array is read-only", name);
    if (!dtype_casts_within_kind(result->dtype, x->dtype))
        return error_set(error, AD_ERROR_TYPE, "%s in place: a result of %s cannot be stored in %s",
                         name, dtype_name(result->dtype), dtype_name(x->dtype));
    if (!layout_same_shape(&x->layout, &result->layout))
        return error_set(error, AD_ERROR_SHAPE, "%s in place: a result of shape %s does not fit %s",
                         name, layout_text(&result->layout).text, layout_text(&x->layout).text);
    return AD_OK;
}
