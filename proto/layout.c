#include "proto/layout.h"

bool shape_valid(int ndim, const int64_t *shape)
{
    int64_t size = 1;
    for (int axis = 0; axis < ndim; axis++)
        if (shape[axis] < 0 || __builtin_mul_overflow(size, shape[axis] ? shape[axis] : 1, &size))
            return false;
    return size <= LAYOUT_MAX_ELEMENTS;
}

bool layout_range(const struct layout *layout, int64_t range[2])
{
    const int64_t most = (int64_t)1 << 60;
    range[0] = range[1] = layout->offset;
    for (int axis = 0; axis < layout->ndim; axis++) {
        int64_t reach = 0;
        if (layout->shape[axis] > 1 &&
            __builtin_mul_overflow(layout->shape[axis] - 1, layout->strides[axis], &reach))
            return false;
        if (__builtin_add_overflow(range[reach > 0], reach, &range[reach > 0]))
            return false;
    }
    return range[0] >= -most && range[1] <= most;
}

bool layout_equal(const struct layout *a, const struct layout *b)
{
    if (a->offset != b->offset || !layout_same_shape(a, b))
        return false;
    for (int axis = 0; axis < a->ndim; axis++)
        if (a->shape[axis] != 1 && a->strides[axis] != b->strides[axis])
            return false;
    return true;
}

bool layout_broadcast(const struct layout *layout, int ndim, const int64_t *shape,
                      struct layout *result)
{
    const int added = ndim - layout->ndim;
    if (added < 0)
        return false;
    result->ndim = 0;
    result->offset = layout->offset;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t extent = axis < added ? 1 : layout->shape[axis - added];
        if (extent != 1 && extent != shape[axis])
            return false;
        layout_append(result, shape[axis], extent == 1 ? 0 : layout->strides[axis - added]);
    }
    return true;
}

void layout_coalesce(const struct layout *layout, struct layout *result)
{
    result->ndim = 0;
    result->offset = layout->offset;
    for (int axis = 0; axis < layout->ndim; axis++) {
        const int64_t extent = layout->shape[axis], stride = layout->strides[axis];
        const int last = result->ndim - 1;
        if (extent == 1)
            continue;
        if (last >= 0 && result->strides[last] == stride * extent) {
            result->shape[last] *= extent;
            result->strides[last] = stride;
        } else {
            layout_append(result, extent, stride);
        }
    }
}

bool layout_reshape(const struct layout *layout, int ndim, const int64_t *shape,
                    struct layout *result)
{
    struct layout runs;
    layout_coalesce(layout, &runs);
    layout_init(result, ndim, shape);
    result->offset = runs.offset;
    if (layout_size(result) == 0)
        return true;

    /* Each new axis has to divide what is left of one evenly strided run. */
    int run = runs.ndim - 1;
    for (int axis = ndim - 1; axis >= 0; axis--) {
        if (shape[axis] == 1)
            continue;
        if (run < 0 || runs.shape[run] % shape[axis] != 0)
            return false;
        result->strides[axis] = runs.strides[run];
        runs.strides[run] *= shape[axis];
        runs.shape[run] /= shape[axis];
        run -= runs.shape[run] == 1;
    }
    return true;
}
