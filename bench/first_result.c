/* The C process that startup.py times. It prints the sum of the squares below 100. */
#include <arrayd.h>

#include <stdio.h>

int main(void)
{
    ad_session *session = ad_connect(NULL);
    ad_scope_begin();
    ad_array *x = ad_arange(session, 0, 100, 1, AD_FLOAT32, NULL);
    double sum;
    const ad_status status = ad_item_f64(ad_sum(ad_multiply(x, x), AD_ALL_AXES, 0), &sum);
    if (status == AD_OK)
        printf("%.1f\n", sum);
    else
        fprintf(stderr, "first_result: %s\n", ad_last_error());
    fflush(stdout);
    ad_scope_end();
    ad_disconnect(session);
    return status != AD_OK;
}
