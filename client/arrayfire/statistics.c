/* Means, variances, medians and correlation. An axis of AD_NONE means all of them. */
#include "client/arrayfire/handle.h"

/* Integers of 64 bits compute in float64, and all narrower types in float32. */
static ad_array *sample(af_array in)
{
    ad_array *x = handle_operand(in);
    const bool is_long = type_is(x, AD_KIND_INTEGER) && ad_dtype_size(ad_dtype_of(x)) == 8;
    return type_cast(x, type_common(ad_dtype_of(x), is_long ? AD_FLOAT64 : AD_FLOAT32));
}

static ad_array *real_sample(af_array in)
{
    return type_require(sample(in), AD_KIND_FLOAT);
}

static ad_array *total(ad_array *x, int64_t axis)
{
    return ad_sum(x, DIMS_OVER(axis), AD_KEEPDIMS);
}

static ad_array *mean(ad_array *x, int64_t axis)
{
    return ad_mean(x, DIMS_OVER(axis), AD_KEEPDIMS);
}

static ad_array *centred(ad_array *x, int64_t axis)
{
    return ad_subtract(x, mean(x, axis));
}

/* What is taken from the number of terms. Functions differ in what the default bias means. */
static int correction(af_var_bias bias, af_var_bias usual)
{
    call_require(bias >= AF_VARIANCE_DEFAULT && bias <= AF_VARIANCE_POPULATION, AF_ERR_ARG,
                 "%d is not an af_var_bias", bias);
    return (bias == AF_VARIANCE_DEFAULT ? usual : bias) == AF_VARIANCE_SAMPLE;
}

/* Despite its name, the old flag asks for the unbiased estimate. */
static af_var_bias bias_of(bool is_biased)
{
    return is_biased ? AF_VARIANCE_SAMPLE : AF_VARIANCE_POPULATION;
}

static ad_array *average(ad_array *terms, int64_t axis, int less)
{
    const int64_t count = axis == AD_NONE ? ad_size(terms) : dims_of(terms).shape[axis];
    return ad_divide(total(terms, axis), ad_int(count - less));
}

/* ArrayFire squares complex deviations, and not their magnitudes. */
static ad_array *variance(ad_array *x, int64_t axis, int less)
{
    return type_is(x, AD_KIND_COMPLEX) ? average(ad_square(centred(x, axis)), axis, less)
                                       : ad_var(x, DIMS_OVER(axis), less, AD_KEEPDIMS);
}

/* ---- Means ---- */

static ad_array *keep_half(ad_array *result, af_array in)
{
    return handle_value(in)->dtype == AD_FLOAT16 ? ad_astype(result, AD_FLOAT16) : result;
}

AF_API af_err af_mean(af_array *out, af_array in, dim_t dim)
{
    call_begin(__func__);
    return handle_give(out, keep_half(mean(sample(in), dims_axis(dim)), in));
}

AF_API af_err af_mean_all(double *real, double *imag, af_array in)
{
    call_begin(__func__);
    return call_give_number(real, imag, mean(sample(in), AD_NONE));
}

/* ---- Variances and deviations ---- */

static af_err give_variance(af_array *out, af_array in, af_var_bias bias, dim_t dim)
{
    const int less = correction(bias, AF_VARIANCE_SAMPLE);
    return handle_give(out, variance(sample(in), dims_axis(dim), less));
}

static ad_array *variance_of_all(af_array in, af_var_bias bias)
{
    return variance(sample(in), AD_NONE, correction(bias, AF_VARIANCE_POPULATION));
}

static ad_array *deviation(af_array in, af_var_bias bias, int64_t axis)
{
    return ad_sqrt(variance(real_sample(in), axis, correction(bias, AF_VARIANCE_POPULATION)));
}

AF_API af_err af_var(af_array *out, af_array in, bool is_biased, dim_t dim)
{
    call_begin(__func__);
    return give_variance(out, in, bias_of(is_biased), dim);
}

AF_API af_err af_var_v2(af_array *out, af_array in, af_var_bias bias, dim_t dim)
{
    call_begin(__func__);
    return give_variance(out, in, bias, dim);
}

AF_API af_err af_var_all(double *real, double *imag, af_array in, bool is_biased)
{
    call_begin(__func__);
    return call_give_number(real, imag, variance_of_all(in, bias_of(is_biased)));
}

AF_API af_err af_var_all_v2(double *real, double *imag, af_array in, af_var_bias bias)
{
    call_begin(__func__);
    return call_give_number(real, imag, variance_of_all(in, bias));
}

AF_API af_err af_stdev(af_array *out, af_array in, dim_t dim)
{
    call_begin(__func__);
    return handle_give(out, deviation(in, AF_VARIANCE_DEFAULT, dims_axis(dim)));
}

AF_API af_err af_stdev_v2(af_array *out, af_array in, af_var_bias bias, dim_t dim)
{
    call_begin(__func__);
    return handle_give(out, deviation(in, bias, dims_axis(dim)));
}

AF_API af_err af_stdev_all(double *real, double *imag, af_array in)
{
    call_begin(__func__);
    return call_give_number(real, imag, deviation(in, AF_VARIANCE_DEFAULT, AD_NONE));
}

AF_API af_err af_stdev_all_v2(double *real, double *imag, af_array in, af_var_bias bias)
{
    call_begin(__func__);
    return call_give_number(real, imag, deviation(in, bias, AD_NONE));
}

/* ---- With weights, which may lack dimensions of the array ---- */

struct moments {
    ad_array *mean, *variance;
};

static struct moments weigh(af_array in, af_array weights, int64_t axis, int less)
{
    ad_array *x = sample(in), *w = handle_operand(weights);
    call_require(type_is(w, AD_KIND_FLOAT), AF_ERR_ARG, "the weights must be real floats");
    call_require(dims_equal(dims_match(dims_of(x), dims_of(w), true), dims_of(x)), AF_ERR_SIZE,
                 "the weights have more dimensions than the array");
    w = dims_broadcast(type_cast(w, ad_dtype_of(ad_real(x))), dims_of(x));
    ad_array *weight = total(w, axis);
    ad_array *centre = ad_divide(total(ad_multiply(x, w), axis), weight);
    ad_array *spread = total(ad_multiply(ad_square(ad_subtract(x, centre)), w), axis);
    return (struct moments){centre, ad_divide(spread, ad_subtract(weight, ad_int(less)))};
}

AF_API af_err af_mean_weighted(af_array *out, af_array in, af_array weights, dim_t dim)
{
    call_begin(__func__);
    return handle_give(out, keep_half(weigh(in, weights, dims_axis(dim), 0).mean, in));
}

AF_API af_err af_mean_all_weighted(double *real, double *imag, af_array in, af_array weights)
{
    call_begin(__func__);
    return call_give_number(real, imag, weigh(in, weights, AD_NONE, 0).mean);
}

AF_API af_err af_var_weighted(af_array *out, af_array in, af_array weights, dim_t dim)
{
    call_begin(__func__);
    return handle_give(out, weigh(in, weights, dims_axis(dim), 0).variance);
}

AF_API af_err af_var_all_weighted(double *real, double *imag, af_array in, af_array weights)
{
    call_begin(__func__);
    return call_give_number(real, imag, weigh(in, weights, AD_NONE, 0).variance);
}

/* The weights may be NULL or empty. */
AF_API af_err af_meanvar(af_array *mean_out, af_array *variance_out, af_array in, af_array weights,
                         af_var_bias bias, dim_t dim)
{
    call_begin(__func__);
    ad_array *x = sample(in);
    const int64_t axis = dims_axis_or_first(x, dim);
    const struct moments moments =
        weights && dims_elements(handle_value(weights)->dims) > 0
            ? weigh(in, weights, axis, correction(bias, AF_VARIANCE_POPULATION))
            : (struct moments){mean(x, axis),
                               variance(x, axis, correction(bias, AF_VARIANCE_SAMPLE))};
    return handle_give_two(mean_out, moments.mean, variance_out, moments.variance);
}

/* ---- Medians ---- */

static ad_array *median(af_array in, int64_t axis)
{
    ad_array *x = real_sample(in);
    call_require(ad_size(x) > 0, AF_ERR_ARG, "an empty array has no median");
    return ad_median(x, DIMS_OVER(axis), AD_KEEPDIMS);
}

AF_API af_err af_median(af_array *out, af_array in, dim_t dim)
{
    call_begin(__func__);
    return handle_give(out, median(in, dims_axis(dim)));
}

AF_API af_err af_median_all(double *real, double *imag, af_array in)
{
    call_begin(__func__);
    return call_give_number(real, imag, median(in, AD_NONE));
}

/* ---- Two samples, each centred on the mean of all its elements ---- */

struct pair {
    ad_array *x, *y;
};

static struct pair centre_both(af_array first, af_array second)
{
    ad_array *x = real_sample(first), *y = real_sample(second);
    type_require_same(x, y, AF_ERR_ARG);
    call_require(dims_equal(dims_of(x), dims_of(y)), AF_ERR_ARG,
                 "the samples differ in their dimensions");
    return (struct pair){centred(x, AD_NONE), centred(y, AD_NONE)};
}

static af_err give_covariance(af_array *out, af_array x, af_array y, af_var_bias bias)
{
    const struct pair pair = centre_both(x, y);
    const int less = correction(bias, AF_VARIANCE_POPULATION);
    return handle_give(out, average(ad_multiply(pair.x, pair.y), AXIS_OF_DIM0, less));
}

AF_API af_err af_cov(af_array *out, af_array x, af_array y, bool is_biased)
{
    call_begin(__func__);
    return give_covariance(out, x, y, bias_of(is_biased));
}

AF_API af_err af_cov_v2(af_array *out, af_array x, af_array y, af_var_bias bias)
{
    call_begin(__func__);
    return give_covariance(out, x, y, bias);
}

AF_API af_err af_corrcoef(double *real, double *imag, af_array x, af_array y)
{
    call_begin(__func__);
    const struct pair pair = centre_both(x, y);
    ad_array *scale = ad_multiply(ad_sqrt(ad_inner_product(pair.x, pair.x)),
                                  ad_sqrt(ad_inner_product(pair.y, pair.y)));
    return call_give_number(real, imag, ad_divide(ad_inner_product(pair.x, pair.y), scale));
}
