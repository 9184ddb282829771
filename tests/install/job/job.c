/* Prints figures from a product, a factorisation and a transform. It is both C and C++. */
#include <arrayd.h>
#include <stdio.h>

enum { N = 200 };

static bool show(ad_array *x)
{
    double value;
    if (ad_item_f64(x, &value) != AD_OK) {
        fprintf(stderr, "%s\n", ad_last_error());
        return false;
    }
    printf("%.17g\n", value);
    return fflush(stdout) == 0;
}

static ad_array *total(ad_array *x)
{
    return ad_sum(x, AD_ALL_AXES, 0);
}

int main(void)
{
    ad_session *session = ad_connect(NULL);
    ad_scope_begin();
    ad_array *lower = ad_tril(ad_ones(session, AD_SHAPE(N, N), AD_FLOAT64, NULL), 0, false);
    bool ok = show(total(lower));
    getchar(); /* a test may upgrade the packages meanwhile */

    ad_array *product = ad_matmul(lower, ad_matrix_transpose(lower));
    ad_array *spectrum = ad_fft(ad_arange(session, 0, N, 1, AD_FLOAT64, NULL), N, 0, NULL);
    ok = ok && show(total(product)) && show(total(ad_cholesky(product, false))) &&
         show(ad_max(ad_imag(spectrum), AD_ALL_AXES, 0));
    ad_scope_end();
    return ok ? 0 : 1;
}
