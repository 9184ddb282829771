/* ArrayFire's arrays are column-major with four dimensions. Here each is a row-major array of four
 * axes, in which dimension d is axis 3 - d. Failures go to the current call. */
#ifndef ARRAYFIRE_DIMS_H
#define ARRAYFIRE_DIMS_H

#include "client/arrayfire/interface.h"

#include <arrayd.h>

enum { AXIS_OF_DIM0 = AF_MAX_DIMS - 1, AXIS_OF_DIM1 = AF_MAX_DIMS - 2 };

/* The list of axes for a reduction over one axis, or for AD_NONE over all. It takes an lvalue. */
#define DIMS_OVER(axis) (axis) == AD_NONE ? -1 : 1, (axis) == AD_NONE ? NULL : &(axis)

struct dims {
    int64_t shape[AF_MAX_DIMS]; /* by axis */
};

struct dims_text {
    char text[96];
};

/* No dimensions make an empty array, as does a failure. */
struct dims dims_from(unsigned count, const dim_t *extents);

/* Axes that x lacks come first, and have an extent of 1. */
struct dims dims_of(const ad_array *x);

int64_t dims_extent(const ad_array *x, int dim);
int64_t dims_elements(struct dims dims);

/* Up to the last that is not 1, but at least one; or 0 for an empty array. */
unsigned dims_count(struct dims dims);

/* Whether at most one extent is not 1. */
bool dims_are_linear(struct dims dims);

bool dims_equal(struct dims a, struct dims b);
struct dims_text dims_text(struct dims dims);

/* The dims of a result. An extent of 1 fits any other only if `broadcasts`. */
struct dims dims_match(struct dims a, struct dims b, bool broadcasts);

bool dims_require_square(const ad_array *x);

/* A valid axis, even after a failure. */
int64_t dims_axis(dim_t dim);

/* The same, where -1 means the first dimension that is longer than 1. */
int64_t dims_axis_or_first(const ad_array *x, dim_t dim);

ad_array *dims_reshape(ad_array *x, struct dims dims);
ad_array *dims_broadcast(ad_array *x, struct dims dims);

/* All the elements, along one axis. */
ad_array *dims_line(ad_array *x, int64_t axis);

/* The int64 numbers below `count`, along one axis. */
ad_array *dims_positions(int64_t count, int64_t axis);

/* The part from `start` up to `stop` on one axis. */
ad_array *dims_slice(ad_array *x, int64_t axis, int64_t start, int64_t stop);

#endif
