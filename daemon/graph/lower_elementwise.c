#include "daemon/graph/lowering.h"

/* How a comparison comes out when operand `side` is surely the greater, or surely the smaller. */
static const struct term *foregone(const struct lowering *lowering, int side, bool is_greater)
{
    const enum op op = lowering->call->op;
    const bool first_is_greater = is_greater == (side == 0);
    const bool holds =
        op == OP_not_equal || (first_is_greater ? op == OP_greater || op == OP_greater_equal
                                                : op == OP_less || op == OP_less_equal);
    return term_number(lowering->builder, number_bool(holds), AD_BOOL);
}

/* Integers compare exactly, even where no one type holds both. */
static const struct term *lower_comparison(const struct lowering *lowering,
                                           const struct term *const *terms)
{
    struct builder *builder = lowering->builder;
    const ad_dtype compute = lowering->outcome->compute;
    for (int side = 0; side < 2; side++) {
        const struct argument *operand = &lowering->call->operands[side];
        if (operand->kind == ARGUMENT_NUMBER && !number_fits(&operand->number, compute)) {
            /* The array is still read, so that its errors are not lost. */
            const struct term *answer = foregone(lowering, side, operand->number.real > 0);
            return term_select(builder, AD_BOOL, terms[!side], answer, answer);
        }
    }
    const struct term *result =
        term_apply(builder, lowering->call->op, compute, terms[0], terms[1]);
    for (int side = 0; side < 2 && compute == AD_UINT64; side++)
        if (dtype_is(terms[side]->dtype, AD_KIND_SIGNED))
            result = term_select(builder, AD_BOOL,
                                 term_with(builder, OP_less, terms[side], number_int(0)),
                                 foregone(lowering, side, false), result);
    return result;
}

const struct term *lower_elementwise(const struct lowering *lowering)
{
    const ad_dtype compute = lowering->outcome->compute;
    const enum op op = lowering->call->op;
    if (op == OP_pow)
        return lower_power(lowering);
    const struct term *terms[] = {lowering_operand(lowering, 0, compute), NULL};
    if (op_table[op].arity == 1)
        return term_apply(lowering->builder, op, compute, terms[0], NULL);

    terms[1] = lowering_operand(lowering, 1, compute);
    if (op_table[op].result == RESULT_BOOL)
        return lower_comparison(lowering, terms);
    return term_apply(lowering->builder, op, compute, terms[0], terms[1]);
}

const struct term *lower_where(const struct lowering *lowering)
{
    const ad_dtype dtype = lowering->outcome->compute;
    return term_select(lowering->builder, dtype, lowering_operand(lowering, 0, AD_BOOL),
                       lowering_operand(lowering, 1, dtype), lowering_operand(lowering, 2, dtype));
}

const struct term *lower_clip(const struct lowering *lowering)
{
    const ad_dtype compute = lowering->outcome->compute;
    const struct term *x = lowering_operand(lowering, 0, compute);
    for (int i = 1; i <= 2; i++) {
        const struct argument *bound = &lowering->call->operands[i];
        if (bound->kind == ARGUMENT_ARRAY ||
            (bound->kind == ARGUMENT_NUMBER && number_fits(&bound->number, compute)))
            x = term_apply(lowering->builder, i == 1 ? OP_maximum : OP_minimum, compute, x,
                           lowering_operand(lowering, i, compute));
    }
    return x;
}
