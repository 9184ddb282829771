/* The ways to combine elements, which reductions, scans and their keyed forms share. */
#ifndef ARRAYFIRE_FOLD_H
#define ARRAYFIRE_FOLD_H

#include <arrayd.h>

struct fold {
    ad_array *(*terms)(ad_array *x); /* in the result's type */
    ad_array *(*combine)(ad_array *a, ad_array *b);
    ad_array *(*reduce)(ad_array *terms, int64_t axis); /* over all axes for AD_NONE */
    ad_array *(*identity)(ad_dtype dtype);              /* a number */
};

extern const struct fold fold_sum, fold_product, fold_min, fold_max, fold_all_true, fold_any_true,
    fold_count;

/* For the functions that each fold has. Those of the first list can also replace NaNs. */
#define FOLD_TOTALS(X) X(sum) X(product)
#define FOLDS(X) FOLD_TOTALS(X) X(min) X(max) X(all_true) X(any_true) X(count)

/* An int64 position of the extreme along the axis: the last least, or the first greatest. */
ad_array *fold_locate(const struct fold *min_or_max, ad_array *terms, int64_t axis);

ad_array *fold_replace_nan(ad_array *x, double number);

#endif
