#include "client/arrayfire/dims.h"

#include "client/arrayfire/backend.h"
#include "client/arrayfire/call.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* So that the bytes of any type can be counted. */
#define MOST_ELEMENTS (INT64_MAX / 16)

static const struct dims empty = {{1, 1, 1, 0}}, single = {{1, 1, 1, 1}};

struct dims dims_from(unsigned count, const dim_t *extents)
{
    if (count == 0 || !call_require_pointer(extents, "the list of dimensions") ||
        !call_require(count <= AF_MAX_DIMS, AF_ERR_SIZE, "%u dimensions are more than 4", count))
        return empty;
    struct dims dims = single;
    int64_t room = MOST_ELEMENTS;
    for (unsigned dim = 0; dim < count; dim++) {
        const dim_t extent = extents[dim];
        if (!call_require(extent >= 0 && extent <= room, AF_ERR_SIZE,
                          "dimension %u is %lld, which is %s", dim, extent,
                          extent < 0 ? "negative" : "too large"))
            return empty;
        dims.shape[AXIS_OF_DIM0 - dim] = extent;
        room /= extent > 0 ? extent : 1;
    }
    return dims;
}

struct dims dims_of(const ad_array *x)
{
    struct dims dims = single;
    const int ndim = ad_ndim(x);
    for (int axis = 0; axis < ndim; axis++)
        dims.shape[AF_MAX_DIMS - ndim + axis] = ad_shape(x)[axis];
    return dims;
}

int64_t dims_extent(const ad_array *x, int dim)
{
    return dims_of(x).shape[AXIS_OF_DIM0 - dim];
}

int64_t dims_elements(struct dims dims)
{
    return dims.shape[0] * dims.shape[1] * dims.shape[2] * dims.shape[3];
}

unsigned dims_count(struct dims dims)
{
    unsigned count = AF_MAX_DIMS;
    while (count > 1 && dims.shape[AF_MAX_DIMS - count] == 1)
        count--;
    return dims_elements(dims) == 0 ? 0 : count;
}

bool dims_are_linear(struct dims dims)
{
    int others = 0;
    for (int axis = 0; axis < AF_MAX_DIMS; axis++)
        others += dims.shape[axis] != 1;
    return others <= 1;
}

bool dims_equal(struct dims a, struct dims b)
{
    return memcmp(a.shape, b.shape, sizeof a.shape) == 0;
}

struct dims_text dims_text(struct dims dims)
{
    struct dims_text result;
    snprintf(result.text, sizeof result.text, "[%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "]",
             dims.shape[3], dims.shape[2], dims.shape[1], dims.shape[0]);
    return result;
}

struct dims dims_match(struct dims a, struct dims b, bool broadcasts)
{
    if (dims_equal(a, b))
        return a;
    dim_t extents[AF_MAX_DIMS];
    bool fit = broadcasts;
    for (int axis = 0; axis < AF_MAX_DIMS; axis++) {
        fit &= a.shape[axis] == b.shape[axis] || a.shape[axis] == 1 || b.shape[axis] == 1;
        extents[AXIS_OF_DIM0 - axis] = a.shape[axis] == 1 ? b.shape[axis] : a.shape[axis];
    }
    if (!fit)
        call_require(false, AF_ERR_SIZE, "the dimensions %s and %s %s", dims_text(a).text,
                     dims_text(b).text, broadcasts ? "do not fit" : "differ");
    return dims_from(AF_MAX_DIMS, extents);
}

bool dims_require_square(const ad_array *x)
{
    return ad_size(x) == 0 || dims_extent(x, 0) == dims_extent(x, 1)
               ? call_ok()
               : call_require(false, AF_ERR_SIZE, "%s is not square", dims_text(dims_of(x)).text);
}

int64_t dims_axis(dim_t dim)
{
    const bool exists = dim >= 0 && dim < AF_MAX_DIMS;
    call_require(exists, AF_ERR_ARG, "there is no dimension %lld; they run from 0 to 3", dim);
    return AXIS_OF_DIM0 - (exists ? dim : 0);
}

int64_t dims_axis_or_first(const ad_array *x, dim_t dim)
{
    for (int other = 0; dim == -1 && other < AF_MAX_DIMS; other++)
        if (dims_extent(x, other) > 1)
            dim = other;
    return dims_axis(dim == -1 ? 0 : dim);
}

ad_array *dims_reshape(ad_array *x, struct dims dims)
{
    return ad_ndim(x) == AF_MAX_DIMS && dims_equal(dims_of(x), dims)
               ? x
               : ad_reshape(x, AF_MAX_DIMS, dims.shape);
}

ad_array *dims_broadcast(ad_array *x, struct dims dims)
{
    return dims_equal(dims_of(x), dims) ? x : ad_broadcast_to(x, AF_MAX_DIMS, dims.shape);
}

ad_array *dims_line(ad_array *x, int64_t axis)
{
    struct dims dims = single;
    dims.shape[axis] = ad_size(x);
    return dims_reshape(x, dims);
}

ad_array *dims_positions(int64_t count, int64_t axis)
{
    return dims_line(ad_arange(backend_session(), 0, count, 1, AD_INT64, backend_device_name()),
                     axis);
}

ad_array *dims_slice(ad_array *x, int64_t axis, int64_t start, int64_t stop)
{
    ad_index index[AF_MAX_DIMS] = {AD_WHOLE, AD_WHOLE, AD_WHOLE, AD_WHOLE};
    index[axis] = ad_range(start, stop);
    return ad_getitem(x, AF_MAX_DIMS, index);
}
