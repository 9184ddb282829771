/* Images to the columns or rows of their windows, and back. */
#include "client/arrayfire/handle.h"

/* Each pair is by axis: y, then x. */
struct windows {
    int64_t size[2], stride[2], padding[2];
};

static bool require_windows(const struct windows *windows)
{
    for (int i = 0; i < 2; i++)
        call_require(windows->size[i] > 0 && windows->stride[i] > 0 && windows->padding[i] >= 0 &&
                         windows->padding[i] < windows->size[i],
                     AF_ERR_ARG,
                     "a window and its stride must be positive, and its padding less than it");
    return call_ok();
}

AF_API af_err af_unwrap(af_array *out, af_array in, dim_t wx, dim_t wy, dim_t sx, dim_t sy,
                        dim_t px, dim_t py, bool is_column)
{
    call_begin(__func__);
    const struct windows windows = {{wy, wx}, {sy, sx}, {py, px}};
    ad_array *x = handle_operand(in);
    if (!require_windows(&windows))
        return call_end();
    call_require(wx - px - px <= dims_extent(x, 0) && wy - py - py <= dims_extent(x, 1), AF_ERR_ARG,
                 "the window is larger than the padded image");
    ad_array *rows = ad_unfold(x, windows.size, windows.stride, windows.padding);
    return handle_give(out, is_column ? ad_matrix_transpose(rows) : rows);
}

static ad_array *wrap(af_array in, dim_t ox, dim_t oy, struct windows windows, bool is_column)
{
    ad_array *x = handle_operand(in);
    if (!require_windows(&windows))
        return NULL;
    ad_array *images = ad_fold(is_column ? ad_matrix_transpose(x) : x, (int64_t[]){oy, ox},
                               windows.size, windows.stride, windows.padding);
    return type_cast(images, ad_dtype_of(x));
}

AF_API af_err af_wrap(af_array *out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx,
                      dim_t sy, dim_t px, dim_t py, bool is_column)
{
    call_begin(__func__);
    const struct windows windows = {{wy, wx}, {sy, sx}, {py, px}};
    return handle_give(out, wrap(in, ox, oy, windows, is_column));
}

/* An array that is at `out` already receives the result. */
AF_API af_err af_wrap_v2(af_array *out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy,
                         dim_t sx, dim_t sy, dim_t px, dim_t py, bool is_column)
{
    call_begin(__func__);
    const struct windows windows = {{wy, wx}, {sy, sx}, {py, px}};
    ad_array *images = wrap(in, ox, oy, windows, is_column);
    if (!out || !*out || !call_check_array(images))
        return handle_give(out, images);
    dims_match(handle_value(*out)->dims, dims_of(images), false);
    type_require_same(handle_operand(*out), images, AF_ERR_DIFF_TYPE);
    return handle_replace(*out, images);
}
