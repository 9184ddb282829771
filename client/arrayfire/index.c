/* Reading and writing parts of arrays. Each index chooses along its own dimension, so two arrays
 * of indices choose a grid; a single index of an array with more dimensions sees it flat. A
 * dimension that has no index is taken at 0, except that a read through an array takes it whole. */
#include "client/arrayfire/handle.h"

#include <math.h>
#include <stdlib.h>

static const af_seq whole = {1, 1, 0};

/* What the indices choose of `array`, by axis. */
struct region {
    ad_array *array;
    ad_index index[AF_MAX_DIMS];
    struct dims dims;
    int picks; /* the indices that are arrays */
};

static int64_t slice_of(ad_index *slice, af_seq seq, int64_t extent)
{
    if (seq.begin == whole.begin && seq.end == whole.end && seq.step == whole.step)
        return extent;
    const double size = (double)extent;
    const double first = trunc(seq.begin < 0 ? seq.begin + size : seq.begin);
    const double last = trunc(seq.end < 0 ? seq.end + size : seq.end);
    const double step = trunc(fmin(fmax(seq.step, -size), size));
    call_require(first >= 0 && last >= 0 && fabs(seq.step) >= 1 && (last - first) * seq.step >= 0,
                 AF_ERR_ARG, "a step of %g does not lead from %g to %g in a dimension of %g",
                 seq.step, seq.begin, seq.end, size);
    if (!call_require(first < size && last < size, AF_ERR_SIZE,
                      "the sequence from %g to %g leaves a dimension of %g", seq.begin, seq.end,
                      size))
        return 0;
    const int64_t stop = (int64_t)last + (step > 0 ? 1 : -1);
    *slice = ad_slice((int64_t)first, stop < 0 ? AD_NONE : stop, (int64_t)step);
    return (int64_t)((last - first) / step) + 1;
}

/* An index out of range comes back in from the far end, as it does in ArrayFire. */
static ad_array *positions_of(af_array indices, int64_t extent)
{
    ad_array *x = handle_operand(indices);
    call_require(type_is(x, AD_KIND_REAL), AF_ERR_ARG, "an array of %s cannot be an index",
                 type_name(ad_dtype_of(x)));
    x = type_cast(ad_reshape(x, AD_SHAPE(ad_size(x))), AD_INT64);
    ad_array *rest = ad_remainder(x, ad_int(extent));
    return ad_where(ad_equal(rest, x), x, ad_subtract(ad_int(extent - 1), rest));
}

static void choose(struct region *region, int64_t axis, const af_index_t *index)
{
    int64_t *extent = &region->dims.shape[axis];
    if (index->is_seq) {
        *extent = slice_of(&region->index[axis], index->seq, *extent);
        return;
    }
    region->index[axis] = ad_pick(positions_of(index->array, *extent));
    *extent = ad_size(region->index[axis].array);
    region->picks++;
}

static struct region all_of(ad_array *x)
{
    return (struct region){x, {AD_WHOLE, AD_WHOLE, AD_WHOLE, AD_WHOLE}, dims_of(x), 0};
}

static bool require_indices(dim_t count, const void *indices)
{
    const bool is_count = count >= 1 && count <= AF_MAX_DIMS;
    return call_require(is_count, AF_ERR_ARG, "it takes 1 to 4 indices, not %lld", count) &&
           is_count && call_require_pointer(indices, "the list of indices");
}

static struct region region_of(ad_array *x, dim_t count, const af_index_t *indices)
{
    struct region region = all_of(count == 1 ? dims_line(x, AXIS_OF_DIM0) : x);
    if (ad_size(x) > 0 && require_indices(count, indices))
        for (int dim = 0; dim < count; dim++)
            choose(&region, AXIS_OF_DIM0 - dim, &indices[dim]);
    return region;
}

static void narrow_unindexed(struct region *region, dim_t count)
{
    for (int dim = 0; dim < AF_MAX_DIMS; dim++)
        if (dim >= count && region->dims.shape[AXIS_OF_DIM0 - dim] > 1)
            choose(region, AXIS_OF_DIM0 - dim, &(af_index_t){.seq = {0, 0, 1}, .is_seq = true});
}

static ad_array *read_region(struct region region)
{
    ad_array *picks[AF_MAX_DIMS];
    for (int axis = 0; axis < AF_MAX_DIMS; axis++) {
        picks[axis] = region.index[axis].array;
        if (picks[axis])
            region.index[axis] = AD_WHOLE;
    }
    ad_array *x = call_ok() ? ad_getitem(region.array, AF_MAX_DIMS, region.index) : NULL;
    for (int axis = 0; axis < AF_MAX_DIMS; axis++)
        if (picks[axis])
            x = ad_take(x, picks[axis], axis);
    return x;
}

static af_err give_part(af_array *out, af_array in, dim_t count, const af_index_t *indices)
{
    struct region region = region_of(handle_operand(in), count, indices);
    if (region.picks == 0 && ad_size(region.array) > 0)
        narrow_unindexed(&region, count);
    return handle_give(out, read_region(region));
}

/* Several arrays of indices would be paired, so each gets its own axis, as do the slices. */
static void make_grid(struct region *region)
{
    for (int axis = 0; axis < AF_MAX_DIMS; axis++) {
        ad_index *index = &region->index[axis];
        ad_array *positions = index->array;
        if (!positions)
            positions = ad_getitem(dims_positions(dims_of(region->array).shape[axis], AXIS_OF_DIM0),
                                   AD_INDEX(AD_ELLIPSIS, *index));
        *index = ad_pick(dims_line(positions, axis));
    }
}

static ad_array *fit_source(ad_array *source, const struct region *region)
{
    const ad_dtype dtype = ad_dtype_of(region->array);
    call_require(!type_is(source, AD_KIND_COMPLEX) || type_kind(dtype) == AD_KIND_COMPLEX,
                 AF_ERR_TYPE, "a complex array cannot be written to one of %s", type_name(dtype));
    if (dims_are_linear(region->dims) && ad_size(source) == dims_elements(region->dims))
        source = dims_reshape(source, region->dims);
    else if (ad_size(source) != 1)
        dims_match(region->dims, dims_of(source), false);
    return type_cast(source, dtype);
}

static af_err assign(af_array *out, af_array target, dim_t count, const af_index_t *indices,
                     af_array source)
{
    ad_array *x = handle_operand(target), *values = handle_operand(source);
    struct region region = region_of(x, count, indices);
    if (call_ok() && ad_size(x) > 0 && ad_size(values) > 0) {
        narrow_unindexed(&region, count);
        values = fit_source(values, &region);
        if (region.picks > 1)
            make_grid(&region);
        ad_array *copy = ad_copy(region.array);
        if (call_ok())
            call_check(ad_setitem(copy, AF_MAX_DIMS, region.index, values));
        x = dims_reshape(copy, dims_of(x));
    }
    return out && *out == target ? handle_replace(target, x) : handle_give(out, x);
}

struct indices {
    af_index_t items[AF_MAX_DIMS];
};

static struct indices indices_of(unsigned count, const af_seq *seqs)
{
    struct indices indices = {0};
    if (require_indices(count, seqs))
        for (unsigned dim = 0; dim < count; dim++)
            indices.items[dim] = (af_index_t){.seq = seqs[dim], .is_seq = true};
    return indices;
}

AF_API af_err af_index(af_array *out, af_array in, unsigned count, const af_seq *seqs)
{
    call_begin(__func__);
    const struct indices indices = indices_of(count, seqs);
    return give_part(out, in, count, indices.items);
}

AF_API af_err af_index_gen(af_array *out, af_array in, dim_t count, const af_index_t *indices)
{
    call_begin(__func__);
    return give_part(out, in, count, indices);
}

AF_API af_err af_lookup(af_array *out, af_array in, af_array indices, unsigned dim)
{
    call_begin(__func__);
    struct region region = all_of(handle_operand(in));
    call_require(dims_are_linear(handle_value(indices)->dims), AF_ERR_ARG,
                 "the indices must be a vector");
    choose(&region, dims_axis(dim), &(af_index_t){.array = indices});
    return handle_give(out, read_region(region));
}

AF_API af_err af_assign_seq(af_array *out, af_array target, unsigned count, const af_seq *seqs,
                            af_array source)
{
    call_begin(__func__);
    const struct indices indices = indices_of(count, seqs);
    return assign(out, target, count, indices.items, source);
}

AF_API af_err af_assign_gen(af_array *out, af_array target, dim_t count, const af_index_t *indices,
                            af_array source)
{
    call_begin(__func__);
    return assign(out, target, count, indices, source);
}

/* ---- Lists of indices, for bindings that cannot lay out a union ---- */

AF_API af_seq af_make_seq(double begin, double end, double step)
{
    return (af_seq){begin, end, step};
}

AF_API af_err af_create_indexers(af_index_t **out)
{
    call_begin(__func__);
    if (!call_require_output(out))
        return call_end();
    *out = calloc(AF_MAX_DIMS, sizeof(af_index_t));
    for (int dim = 0; dim < AF_MAX_DIMS && call_require_memory(*out); dim++)
        (*out)[dim] = (af_index_t){.seq = whole, .is_seq = true};
    return call_end();
}

AF_API af_err af_release_indexers(af_index_t *indexers)
{
    free(indexers);
    return AF_SUCCESS;
}

static af_err set_indexer(af_index_t *indexers, dim_t dim, af_index_t index)
{
    const int64_t axis = dims_axis(dim);
    if (call_require_pointer(indexers, "the list of indices"))
        indexers[AXIS_OF_DIM0 - axis] = index;
    return call_end();
}

AF_API af_err af_set_array_indexer(af_index_t *indexers, af_array indices, dim_t dim)
{
    call_begin(__func__);
    call_require_pointer(indices, "the array");
    return set_indexer(indexers, dim, (af_index_t){.array = indices});
}

AF_API af_err af_set_seq_indexer(af_index_t *indexers, const af_seq *seq, dim_t dim, bool is_batch)
{
    call_begin(__func__);
    if (!call_require_pointer(seq, "the sequence"))
        return call_end();
    return set_indexer(indexers, dim, (af_index_t){{.seq = *seq}, true, is_batch});
}

AF_API af_err af_set_seq_param_indexer(af_index_t *indexers, double begin, double end, double step,
                                       dim_t dim, bool is_batch)
{
    call_begin(__func__);
    return set_indexer(indexers, dim, (af_index_t){{.seq = {begin, end, step}}, true, is_batch});
}
