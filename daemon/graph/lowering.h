/* What the lowerings share among themselves. Each gives a term with the result's elements in
 * order, in any shape. The result is never empty. */
#ifndef DAEMON_GRAPH_LOWERING_H
#define DAEMON_GRAPH_LOWERING_H

#include "daemon/graph/lower.h"
#include "daemon/graph/terms.h"

struct lowering {
    struct builder *builder;
    const struct call *call;
    const struct outcome *outcome;
    struct cell *const *cells;
};

typedef const struct term *lowering_function(const struct lowering *lowering);

lowering_function lower_elementwise, lower_power, lower_where, lower_clip;
lowering_function lower_asarray, lower_filled, lower_arange, lower_linspace, lower_eye;
lowering_function lower_random_real, lower_random_integers;
lowering_function lower_reduction, lower_matmul;

/* That of the device which runs the result. */
const struct device_info *lowering_device(const struct lowering *lowering);

/* An array operand as it is, or a number as an element of `dtype`. */
const struct term *lowering_operand(const struct lowering *lowering, int operand, ad_dtype dtype);

/* The row-major positions of the result's elements. */
const struct term *lowering_positions(const struct lowering *lowering);

#endif
