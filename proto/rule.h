/* What the rules share among themselves and with the composer. A rule sees a call whose parameters
 * are of the right kinds and whose arrays are on one device, which is already in the outcome. */
#ifndef PROTO_RULE_H
#define PROTO_RULE_H

#include "proto/rules.h"

typedef ad_status rule_function(const struct call *call, struct outcome *outcome,
                                struct error *error);

rule_function rule_elementwise, rule_where, rule_clip, rule_astype, rule_copy;
rule_function rule_asarray, rule_filled, rule_arange, rule_linspace, rule_eye;
rule_function rule_random_real, rule_random_integers;
rule_function rule_reduction, rule_matmul;
rule_function rule_getitem, rule_setitem;
rule_function rule_reshape, rule_permute_dims, rule_expand_dims, rule_squeeze, rule_broadcast_to;
rule_function rule_flip, rule_diagonal;

/* The commonest call, which nothing can be wrong with: a unary or binary operation on real numbers
 * and on arrays of one floating type, shape and device. Takes any call, and is false for others. */
bool rule_alike_floats(const struct call *call, struct outcome *outcome);

/* Makes the outcome a new dense array. `shape` may be the outcome's own. */
ad_status outcome_dense(struct outcome *outcome, ad_dtype dtype, int ndim, const int64_t *shape,
                        struct error *error);

/* Makes the outcome a view of x, with no axes yet. Returns its layout. */
struct layout *outcome_view(struct outcome *outcome, const struct array_type *x);

/* A bit for each of the axes, or for all `ndim` if the list is absent. */
ad_status axes_mask(struct list axes, int ndim, uint32_t *mask, struct error *error);

/* call_check without the operation's name in the error, and its first two steps. */
ad_status call_apply_rule(const struct call *call, const struct device_list *devices,
                          struct outcome *outcome, struct error *error);
ad_status call_check_parameters(const struct call *call, struct error *error);
ad_status call_choose_device(const struct call *call, const struct device_list *devices,
                             int *device, struct error *error);

#endif
