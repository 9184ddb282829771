/* Where an array's elements lie among those of its base. Pure; any thread. */
#ifndef PROTO_LAYOUT_H
#define PROTO_LAYOUT_H

#include "proto/arrayd/types.h"
#include "proto/text.h"

/* The daemon works on two axes more than an array has: a product of 16-axis arrays runs over 17,
 * and a sliced reduction adds one for its partial results. */
enum { LAYOUT_MAX_DIMS = AD_MAX_DIMS + 2 };

/* The most elements in an array, counting an extent of 0 as 1. Sums of a few offsets or sizes in
 * bytes then stay far from overflow. */
#define LAYOUT_MAX_ELEMENTS ((int64_t)1 << 56)

/* Element p is element `offset + sum(p[axis] * strides[axis])` of the base. */
struct layout {
    int ndim;
    int64_t offset;
    int64_t shape[LAYOUT_MAX_DIMS];
    int64_t strides[LAYOUT_MAX_DIMS];
};

/* Whether the extents are not negative and within LAYOUT_MAX_ELEMENTS. */
bool shape_valid(int ndim, const int64_t *shape);

/* These make a layout row-major from offset 0. The shape must be valid, and may be its own. */
static inline void layout_init(struct layout *layout, int ndim, const int64_t *shape)
{
    int64_t stride = 1;
    layout->ndim = ndim;
    layout->offset = 0;
    for (int axis = ndim; axis-- > 0;) {
        const int64_t extent = shape[axis];
        layout->shape[axis] = extent;
        layout->strides[axis] = stride;
        stride *= extent ? extent : 1;
    }
}

static inline void layout_make_dense(struct layout *layout)
{
    layout_init(layout, layout->ndim, layout->shape);
}

/* Like assignment, which takes several times as long over the axes that are not in use. */
static inline void layout_copy(struct layout *to, const struct layout *from)
{
    enum { USUAL_DIMS = 4 };
    if (from->ndim > USUAL_DIMS || to == from) {
        *to = *from;
        return;
    }
    to->ndim = from->ndim;
    to->offset = from->offset;
    memcpy(to->shape, from->shape, USUAL_DIMS * sizeof *to->shape);
    memcpy(to->strides, from->strides, USUAL_DIMS * sizeof *to->strides);
}

static inline void layout_append(struct layout *layout, int64_t extent, int64_t stride)
{
    layout->shape[layout->ndim] = extent;
    layout->strides[layout->ndim++] = stride;
}

static inline int64_t layout_size(const struct layout *layout)
{
    int64_t size = 1;
    for (int axis = 0; axis < layout->ndim; axis++)
        size *= layout->shape[axis];
    return size;
}

static inline bool layout_same_shape(const struct layout *a, const struct layout *b)
{
    if (a->ndim != b->ndim)
        return false;
    for (int axis = 0; axis < a->ndim; axis++)
        if (a->shape[axis] != b->shape[axis])
            return false;
    return true;
}

/* The lowest and highest positions that the layout picks; false if they are beyond 2^60. */
bool layout_range(const struct layout *layout, int64_t range[2]);

/* The same shape and the same elements at each point. */
bool layout_equal(const struct layout *a, const struct layout *b);

/* Row-major without gaps, from any offset. */
static inline bool layout_contiguous(const struct layout *layout)
{
    int64_t stride = 1;
    for (int axis = layout->ndim - 1; axis >= 0; axis--) {
        if (layout->shape[axis] != 1 && layout->strides[axis] != stride)
            return layout_size(layout) == 0;
        stride *= layout->shape[axis];
    }
    return true;
}

/* Stretches the layout to a shape, by NumPy's rules. `result` is not `layout`. */
bool layout_broadcast(const struct layout *layout, int ndim, const int64_t *shape,
                      struct layout *result);

/* The same elements under a shape of the same size; false if strides cannot express that. */
bool layout_reshape(const struct layout *layout, int ndim, const int64_t *shape,
                    struct layout *result);

/* The same elements in the same order on the fewest axes. */
void layout_coalesce(const struct layout *layout, struct layout *result);

static inline struct phrase layout_text(const struct layout *layout)
{
    return text_tuple(layout->ndim, layout->shape);
}

#endif
