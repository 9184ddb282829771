/* Reductions along a dimension, which stays with an extent of 1, and over all of them. */
#include "client/arrayfire/fold.h"
#include "client/arrayfire/handle.h"

static bool require_elements(const ad_array *x)
{
    return call_require(ad_size(x) > 0, AF_ERR_ARG, "an empty array has no extreme");
}

static ad_array *along(const struct fold *fold, ad_array *x, int dim)
{
    const int64_t axis = dims_axis(dim);
    return ad_size(x) > 0 ? fold->reduce(fold->terms(x), axis) : fold->terms(x);
}

static ad_array *over_all(const struct fold *fold, ad_array *x)
{
    if (fold == &fold_min || fold == &fold_max)
        require_elements(x);
    return fold->reduce(fold->terms(x), AD_NONE);
}

#define DEFINE_REDUCTIONS(name)                                                          \
    AF_API af_err af_##name(af_array *out, af_array in, int dim)                         \
    {                                                                                    \
        call_begin(__func__);                                                            \
        return handle_give(out, along(&fold_##name, handle_operand(in), dim));           \
    }                                                                                    \
    AF_API af_err af_##name##_all(double *real, double *imag, af_array in)               \
    {                                                                                    \
        call_begin(__func__);                                                            \
        return call_give_number(real, imag, over_all(&fold_##name, handle_operand(in))); \
    }                                                                                    \
    AF_API af_err af_##name##_all_array(af_array *out, af_array in)                      \
    {                                                                                    \
        call_begin(__func__);                                                            \
        return handle_give(out, over_all(&fold_##name, handle_operand(in)));             \
    }
FOLDS(DEFINE_REDUCTIONS)

#define DEFINE_NAN_REDUCTIONS(name)                                                           \
    AF_API af_err af_##name##_nan(af_array *out, af_array in, int dim, double number)         \
    {                                                                                         \
        call_begin(__func__);                                                                 \
        ad_array *x = fold_replace_nan(handle_operand(in), number);                           \
        return handle_give(out, along(&fold_##name, x, dim));                                 \
    }                                                                                         \
    AF_API af_err af_##name##_nan_all(double *real, double *imag, af_array in, double number) \
    {                                                                                         \
        call_begin(__func__);                                                                 \
        ad_array *x = fold_replace_nan(handle_operand(in), number);                           \
        return call_give_number(real, imag, over_all(&fold_##name, x));                       \
    }                                                                                         \
    AF_API af_err af_##name##_nan_all_array(af_array *out, af_array in, double number)        \
    {                                                                                         \
        call_begin(__func__);                                                                 \
        ad_array *x = fold_replace_nan(handle_operand(in), number);                           \
        return handle_give(out, over_all(&fold_##name, x));                                   \
    }
FOLD_TOTALS(DEFINE_NAN_REDUCTIONS)

/* ---- Extremes with their positions ---- */

struct extreme {
    ad_array *value, *position;
};

static struct extreme find(const struct fold *fold, ad_array *x, int64_t axis)
{
    require_elements(x);
    x = fold->terms(x);
    return (struct extreme){fold->reduce(x, axis),
                            ad_astype(fold_locate(fold, x, axis), AD_UINT32)};
}

static af_err find_along(const struct fold *fold, af_array *value, af_array *position, af_array in,
                         int dim)
{
    const struct extreme extreme = find(fold, handle_operand(in), dims_axis(dim));
    return handle_give_two(value, extreme.value, position, extreme.position);
}

static af_err find_over_all(const struct fold *fold, double *real, double *imag, unsigned *position,
                            af_array in)
{
    const struct extreme extreme =
        find(fold, dims_line(handle_operand(in), AXIS_OF_DIM0), AXIS_OF_DIM0);
    if (call_require_output(position))
        call_check(ad_download(extreme.position, position, sizeof *position));
    return call_give_number(real, imag, extreme.value);
}

#define DEFINE_EXTREMES(name)                                                                   \
    AF_API af_err af_i##name(af_array *value, af_array *position, af_array in, int dim)         \
    {                                                                                           \
        call_begin(__func__);                                                                   \
        return find_along(&fold_##name, value, position, in, dim);                              \
    }                                                                                           \
    AF_API af_err af_i##name##_all(double *real, double *imag, unsigned *position, af_array in) \
    {                                                                                           \
        call_begin(__func__);                                                                   \
        return find_over_all(&fold_##name, real, imag, position, in);                           \
    }
DEFINE_EXTREMES(min)
DEFINE_EXTREMES(max)
