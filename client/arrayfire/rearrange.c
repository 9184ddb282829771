/* Reshaping, joining, repeating and padding. */
#include "client/arrayfire/handle.h"

#include <stdlib.h>

AF_API af_err af_moddims(af_array *out, af_array in, unsigned ndims, const dim_t *dims)
{
    call_begin(__func__);
    ad_array *x = handle_operand(in);
    const struct dims wanted = ndims > 0 ? dims_from(ndims, dims) : dims_of(x);
    if (dims_elements(wanted) != ad_size(x))
        call_require(false, AF_ERR_SIZE, "%s and %s hold different numbers of elements",
                     dims_text(dims_of(x)).text, dims_text(wanted).text);
    return handle_give(out, dims_reshape(x, wanted));
}

AF_API af_err af_flat(af_array *out, af_array in)
{
    call_begin(__func__);
    return handle_give(out, dims_line(handle_operand(in), AXIS_OF_DIM0));
}

AF_API af_err af_flip(af_array *out, af_array in, unsigned dim)
{
    call_begin(__func__);
    return handle_give(out, ad_flip(handle_operand(in), AD_AXES(dims_axis(dim))));
}

AF_API af_err af_reorder(af_array *out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w)
{
    call_begin(__func__);
    const unsigned order[] = {w, z, y, x};
    unsigned seen = 0;
    for (int axis = 0; axis < AF_MAX_DIMS; axis++)
        seen |= order[axis] < AF_MAX_DIMS ? 1u << order[axis] : 0;
    call_require(seen == 0xf, AF_ERR_SIZE, "%u %u %u %u is not an order of the four dimensions", x,
                 y, z, w);
    return handle_give(
        out, ad_permute_dims(handle_operand(in),
                             AD_AXES(dims_axis(w), dims_axis(z), dims_axis(y), dims_axis(x))));
}

AF_API af_err af_shift(af_array *out, af_array in, int x, int y, int z, int w)
{
    call_begin(__func__);
    return handle_give(out, ad_roll(handle_operand(in), AD_SHAPE(w, z, y, x), AD_AXES(0, 1, 2, 3)));
}

AF_API af_err af_tile(af_array *out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w)
{
    call_begin(__func__);
    call_require(x && y && z && w, AF_ERR_SIZE, "a count of repetitions is 0");
    return handle_give(out, ad_tile(handle_operand(in), AD_SHAPE(w, z, y, x)));
}

static void require_joinable(const ad_array *first, const ad_array *next, int64_t axis)
{
    struct dims fitting = dims_of(first);
    fitting.shape[axis] = dims_of(next).shape[axis];
    type_require_same(first, next, AF_ERR_ARG);
    if (!dims_equal(fitting, dims_of(next)))
        call_require(false, AF_ERR_SIZE, "%s and %s differ in another dimension than %d",
                     dims_text(dims_of(first)).text, dims_text(dims_of(next)).text,
                     (int)(AXIS_OF_DIM0 - axis));
}

/* Empty arrays are left out, whatever their dimensions. */
static ad_array *join(int dim, unsigned count, const af_array *handles)
{
    const int64_t axis = dims_axis(dim);
    call_require(count > 0 && count <= INT32_MAX, AF_ERR_ARG, "it cannot join %u arrays", count);
    if (count == 0 || !call_require_pointer(handles, "the list of arrays"))
        return NULL;
    ad_array **parts = calloc(count, sizeof(ad_array *));
    int used = 0;
    for (unsigned i = 0; i < count && call_require_memory(parts); i++) {
        parts[used] = handle_operand(handles[i]);
        if (ad_size(parts[used]) > 0)
            require_joinable(parts[0], parts[used++], axis);
    }
    ad_array *result = NULL;
    if (call_require_memory(parts))
        result = used > 1 ? ad_concat(used, parts, axis) : parts[0];
    free(parts);
    return result;
}

AF_API af_err af_join(af_array *out, int dim, af_array first, af_array second)
{
    call_begin(__func__);
    return handle_give(out, join(dim, 2, (af_array[]){first, second}));
}

AF_API af_err af_join_many(af_array *out, int dim, unsigned count, const af_array *arrays)
{
    call_begin(__func__);
    return handle_give(out, join(dim, count, arrays));
}

static struct dims widths_from(unsigned count, const dim_t *widths)
{
    struct dims dims = dims_from(count, widths);
    call_require(count > 0, AF_ERR_SIZE, "a list of widths is empty");
    for (unsigned dim = count; dim < AF_MAX_DIMS; dim++)
        dims.shape[AXIS_OF_DIM0 - dim] = 0;
    return dims;
}

AF_API af_err af_pad(af_array *out, af_array in, unsigned before_count, const dim_t *before,
                     unsigned after_count, const dim_t *after, af_border_type border)
{
    static const char *const modes[] = {[AF_PAD_ZERO] = "constant",
                                        [AF_PAD_SYM] = "symmetric",
                                        [AF_PAD_CLAMP_TO_EDGE] = "edge",
                                        [AF_PAD_PERIODIC] = "wrap"};
    call_begin(__func__);
    ad_array *x = handle_operand(in);
    const struct dims low = widths_from(before_count, before);
    const struct dims high = widths_from(after_count, after);
    const bool is_known = border >= AF_PAD_ZERO && border <= AF_PAD_PERIODIC;
    call_require(is_known, AF_ERR_ARG, "%d is not an af_border_type", border);
    if (is_known && ad_size(x) > 0)
        x = ad_pad(x, AF_MAX_DIMS, low.shape, AF_MAX_DIMS, high.shape, modes[border], ad_none());
    return handle_give(out, x);
}
