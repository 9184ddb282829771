/* Fourier transforms over the first one, two or three dimensions. Neither direction is scaled,
 * except by the caller's factor. */
#include "client/arrayfire/handle.h"

enum { MOST_RANK = 3 };

struct transform {
    ad_array *(*apply)(ad_array *x, int count, const int64_t *axes, const int64_t *sizes,
                       const char *norm);
    const char *unscaled; /* the norm that scales only the other direction */
    unsigned kinds;
};

static const struct transform fft = {ad_fftn, "backward", AD_KIND_INEXACT};
static const struct transform ifft = {ad_ifftn, "forward", AD_KIND_INEXACT};
static const struct transform from_real = {ad_rfftn, "backward", AD_KIND_FLOAT};
static const struct transform to_real = {ad_irfftn, "forward", AD_KIND_COMPLEX};

/* `lengths` are by dimension. Unless all are positive, the array's own stand. */
static ad_array *transform(const struct transform *kind, ad_array *x, double factor, int rank,
                           const dim_t *lengths)
{
    x = type_require(type_require_lapack(x), kind->kinds);
    if (ad_size(x) == 0)
        return x;
    int64_t axes[MOST_RANK], sizes[MOST_RANK];
    bool are_given = true;
    for (int dim = 0; dim < rank; dim++) {
        axes[rank - 1 - dim] = AXIS_OF_DIM0 - dim;
        sizes[rank - 1 - dim] = lengths[dim];
        are_given &= lengths[dim] > 0;
    }
    x = kind->apply(x, rank, axes, are_given ? sizes : NULL, kind->unscaled);
    return factor == 1 ? x : ad_multiply(x, ad_float(factor));
}

static af_err give_padded(const char *function, const struct transform *kind, af_array *out,
                          af_array in, double factor, int rank, const dim_t *lengths)
{
    call_begin(function);
    return handle_give_owed(out, transform(kind, handle_operand(in), factor, rank, lengths));
}

static af_err replace(const char *function, const struct transform *kind, af_array target,
                      double factor, int rank)
{
    call_begin(function);
    ad_array *x = type_require(handle_operand(target), AD_KIND_COMPLEX);
    return handle_replace(target, transform(kind, x, factor, rank, (dim_t[MOST_RANK]){0}));
}

static af_err give_real(const char *function, af_array *out, af_array in, double factor, int rank,
                        bool is_odd)
{
    call_begin(function);
    ad_array *x = handle_operand(in);
    const dim_t lengths[] = {2 * (dims_extent(x, 0) - 1) + is_odd, dims_extent(x, 1),
                             dims_extent(x, 2)};
    return handle_give_owed(out, transform(&to_real, x, factor, rank, lengths));
}

#define DEFINE_PADDED(first, second, third, kind)                                            \
    AF_API af_err af_##first(af_array *out, af_array in, double factor, dim_t n0)            \
    {                                                                                        \
        return give_padded(__func__, &kind, out, in, factor, 1, &n0);                        \
    }                                                                                        \
    AF_API af_err af_##second(af_array *out, af_array in, double factor, dim_t n0, dim_t n1) \
    {                                                                                        \
        return give_padded(__func__, &kind, out, in, factor, 2, (dim_t[]){n0, n1});          \
    }                                                                                        \
    AF_API af_err af_##third(af_array *out, af_array in, double factor, dim_t n0, dim_t n1,  \
                             dim_t n2)                                                       \
    {                                                                                        \
        return give_padded(__func__, &kind, out, in, factor, 3, (dim_t[]){n0, n1, n2});      \
    }
DEFINE_PADDED(fft, fft2, fft3, fft)
DEFINE_PADDED(ifft, ifft2, ifft3, ifft)
DEFINE_PADDED(fft_r2c, fft2_r2c, fft3_r2c, from_real)

#define DEFINE_UNPADDED(suffix, rank)                                                          \
    AF_API af_err af_fft##suffix##_inplace(af_array target, double factor)                     \
    {                                                                                          \
        return replace(__func__, &fft, target, factor, rank);                                  \
    }                                                                                          \
    AF_API af_err af_ifft##suffix##_inplace(af_array target, double factor)                    \
    {                                                                                          \
        return replace(__func__, &ifft, target, factor, rank);                                 \
    }                                                                                          \
    AF_API af_err af_fft##suffix##_c2r(af_array *out, af_array in, double factor, bool is_odd) \
    {                                                                                          \
        return give_real(__func__, out, in, factor, rank, is_odd);                             \
    }
DEFINE_UNPADDED(, 1)
DEFINE_UNPADDED(2, 2)
DEFINE_UNPADDED(3, 3)
