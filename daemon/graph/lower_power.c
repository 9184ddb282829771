/* Powers by small whole and half numbers, as a few cheap operations. */
#include "daemon/graph/lowering.h"

#include <math.h>

/* The unary operation that NumPy also takes for this exponent, or OP_pow. */
static enum op unary_power(double exponent, ad_dtype compute)
{
    if (exponent == 1 || exponent == 2)
        return exponent == 1 ? OP_positive : OP_square;
    if (dtype_is(compute, AD_KIND_INEXACT) && (exponent == 0.5 || exponent == -1))
        return exponent == 0.5 ? OP_sqrt : OP_reciprocal;
    return OP_pow;
}

/* Unlike sqrt, pow takes -0 and -infinity for their absolute values. */
static const struct term *half_power(struct builder *builder, const struct term *x, double exponent,
                                     ad_dtype compute)
{
    const struct term *power =
        term_apply(builder, exponent > 0 ? OP_sqrt : OP_rsqrt, compute, x, NULL);
    if (fabs(exponent) > 1)
        power = term_apply(builder, exponent > 0 ? OP_multiply : OP_divide, compute, power, x);
    const struct term *lowest = term_number(builder, number_float(-INFINITY), compute);
    return term_select(builder, compute, term_apply(builder, OP_equal, compute, x, lowest),
                       term_number(builder, number_float(exponent > 0 ? INFINITY : 0), compute),
                       term_apply(builder, OP_abs, compute, power, NULL));
}

/* These round at most three times, and overflow only where the result does. NULL for others. */
static const struct term *short_power(struct builder *builder, const struct term *x,
                                      double exponent, ad_dtype compute)
{
    if (fabs(exponent) == 1.5 || exponent == -0.5)
        return half_power(builder, x, exponent, compute);
    if (exponent == -2)
        return term_apply(builder, OP_divide, compute,
                          term_apply(builder, OP_reciprocal, compute, x, NULL), x);
    if (exponent != 3 && exponent != 4)
        return NULL;
    const struct term *square = term_apply(builder, OP_square, compute, x, NULL);
    return term_apply(builder, OP_multiply, compute, square, exponent == 3 ? x : square);
}

const struct term *lower_power(const struct lowering *lowering)
{
    struct builder *builder = lowering->builder;
    const ad_dtype compute = lowering->outcome->compute;
    const struct argument *argument = &lowering->call->operands[1];
    const bool is_real = argument->kind == ARGUMENT_NUMBER && argument->number.imag == 0;
    const double exponent = is_real ? argument->number.real : NAN;
    const struct term *x = lowering_operand(lowering, 0, compute), *power = NULL;

    const enum op unary = unary_power(exponent, compute);
    if (unary == OP_sqrt && dtype_is(compute, AD_KIND_FLOAT))
        return half_power(builder, x, exponent, compute);
    if (unary != OP_pow)
        return term_apply(builder, unary, compute, x, NULL);
    if (compute == AD_FLOAT32 || compute == AD_FLOAT64)
        power = short_power(builder, x, exponent, compute);
    return power ? power
                 : term_apply(builder, OP_pow, compute, x, lowering_operand(lowering, 1, compute));
}
