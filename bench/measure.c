/* Times workloads through the public interface for bandwidth.py, which checks and reports them. */
#include <arrayd.h>

#include "timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static ad_array *chain(ad_array *x, ad_array *y)
{
    ad_array *bell = ad_exp(ad_multiply(ad_negative(x), x));
    ad_array *root = ad_sqrt(ad_add(ad_multiply(bell, y), ad_int(1)));
    return ad_subtract(ad_multiply(root, ad_float(0.5)), ad_tanh(ad_add(x, y)));
}

static ad_array *sum_all(ad_array *x, ad_array *y)
{
    (void)y;
    return ad_sum(x, AD_ALL_AXES, 0);
}

static ad_array *sum_rows(ad_array *x, ad_array *y)
{
    (void)y;
    return ad_sum(x, AD_AXES(1), 0);
}

static ad_array *sum_columns(ad_array *x, ad_array *y)
{
    (void)y;
    return ad_sum(x, AD_AXES(0), 0);
}

static ad_array *variance(ad_array *x, ad_array *y)
{
    (void)y;
    return ad_var(x, AD_ALL_AXES, 0, 0);
}

static ad_array *argmax(ad_array *x, ad_array *y)
{
    (void)y;
    return ad_argmax(x, AD_ALL_AXES, 0);
}

static ad_array *transpose(ad_array *x, ad_array *y)
{
    (void)y;
    return ad_copy(ad_matrix_transpose(x));
}

static const struct workload {
    const char *name;
    ad_array *(*build)(ad_array *x, ad_array *y);
} workloads[] = {
    {"add", ad_add},
    {"chain", chain},
    {"sum_all", sum_all},
    {"sum_rows", sum_rows},
    {"sum_columns", sum_columns},
    {"var", variance},
    {"argmax", argmax},
    {"transpose", transpose},
};

struct trial {
    double seconds;
    uint64_t launches;
};

/* Times one evaluation. After the clock stops, it replaces the sample with a copy of every
 * step-th element of the result. */
static ad_status run_trial(const struct workload *workload, ad_array *x, ad_array *y, int64_t step,
                           struct trial *trial, ad_array **sample)
{
    uint64_t before = 0, after = 0;
    ad_status status = ad_device_counter(ad_session_of(x), NULL, "launches", &before);
    ad_scope_begin();
    const double start = seconds_now();
    ad_array *result = workload->build(x, y);
    if (status == AD_OK)
        status = ad_eval(1, &result);
    trial->seconds = seconds_now() - start;

    if (status == AD_OK)
        status = ad_device_counter(ad_session_of(x), NULL, "launches", &after);
    trial->launches = after - before;
    ad_array *flat = ad_reshape(result, AD_SHAPE(-1));
    ad_release(*sample);
    *sample = ad_keep(ad_copy(ad_getitem(flat, AD_INDEX(ad_slice(0, AD_NONE, step)))));
    if (status == AD_OK)
        status = ad_eval(1, sample);
    ad_scope_end();
    return status;
}

/* Prints a line for each repeat, and saves its sample as NAME-REPEAT.npy. */
static ad_status measure(const struct workload *workload, ad_array *x, ad_array *y, int64_t step,
                         struct warm_up warm_up)
{
    struct trial trials[REPEATS];
    ad_array *samples[REPEATS] = {NULL};
    ad_status status = AD_OK;
    while (status == AD_OK && is_warming_up(&warm_up))
        status = run_trial(workload, x, y, step, &trials[0], &samples[0]);
    for (int i = 0; i < REPEATS && status == AD_OK; i++)
        status = run_trial(workload, x, y, step, &trials[i], &samples[i]);

    for (int i = 0; i < REPEATS; i++) {
        char path[64];
        snprintf(path, sizeof path, "%s-%d.npy", workload->name, i);
        if (status == AD_OK && (status = ad_save(samples[i], path)) == AD_OK)
            printf("%s %.9f %" PRIu64 " %s\n", workload->name, trials[i].seconds,
                   trials[i].launches, path);
        ad_release(samples[i]);
    }
    return status;
}

static ad_status measure_all(ad_session *session, int64_t step, struct warm_up warm_up)
{
    ad_array *x = ad_load(session, "x.npy"), *y = ad_load(session, "y.npy");
    ad_status status = ad_eval(AD_ARRAYS(x, y));
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads && status == AD_OK; i++)
        status = measure(&workloads[i], x, y, step, warm_up);
    return status;
}

/* Measures the default device on x.npy and y.npy in the working folder. */
int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: measure SAMPLE_STEP WARM_UP_SECONDS\n");
        return 2;
    }
    ad_session *session = ad_connect(NULL);
    ad_scope_begin();
    const struct warm_up warm_up = {.seconds = strtod(argv[2], NULL)};
    const ad_status status = measure_all(session, strtoll(argv[1], NULL, 10), warm_up);
    if (status != AD_OK)
        fprintf(stderr, "measure: %s\n", ad_last_error());
    ad_scope_end();
    ad_disconnect(session);
    return status != AD_OK;
}
