#include "tests/faults/computations.h"

#include "tests/support/harness.h"

#include <math.h>

ad_array *ramp(ad_session *session, int64_t count)
{
    static double values[LARGE];
    for (int i = values[1] == 0 ? 0 : LARGE; i < LARGE; i++)
        values[i] = i;
    return ad_asarray(session, values, AD_SHAPE(count), AD_FLOAT64, NULL);
}

ad_status expect_ramp(ad_array *x, double first, double step)
{
    static double values[LARGE];
    const ad_status status = ad_download(x, values, ad_nbytes(x));
    for (int64_t i = 0, size = ad_size(x); status == AD_OK && i < size; i++)
        if (!(fabs(values[i] - (first + step * (double)i)) < 1e-6))
            fail_msg("a wrong result: element %d is %g", (int)i, values[i]);
    return status;
}

ad_status step_greet(ad_session *session)
{
    ad_memory memory;
    return ad_memory_info(session, NULL, &memory);
}

ad_status step_transfer(ad_session *session)
{
    return expect_ramp(ramp(session, LARGE), 0, 1);
}

ad_status step_fuse(ad_session *session)
{
    ad_array *x = ramp(session, SMALL);
    ad_array *y = ad_subtract(ad_multiply(x, ad_int(2)), ad_max(x, AD_ALL_AXES, 0));
    return expect_ramp(y, 1 - SMALL, 2);
}

ad_status step_update(ad_session *session)
{
    ad_array *x = ramp(session, SMALL), *old = ad_multiply(x, ad_int(3));
    ad_status status = ad_add_inplace(ad_getitem(x, AD_INDEX(ad_range(SIDE, AD_NONE))), ad_int(5));
    if (status == AD_OK)
        status = ad_setitem(x, AD_INDEX(ad_range(0, SIDE)),
                            ad_arange(session, 5, 5 + SIDE, 1, AD_FLOAT64, NULL));
    if (status == AD_OK)
        status = expect_ramp(x, 5, 1);
    return status == AD_OK ? expect_ramp(old, 0, 3) : status;
}

ad_status step_pick(ad_session *session)
{
    ad_array *x = ramp(session, SMALL);
    ad_array *low = ad_getitem(x, AD_INDEX(ad_pick(ad_less(x, ad_int(SIDE)))));
    ad_array *high = ad_take(x, ad_arange(session, SIDE, SMALL, 1, AD_INT64, NULL), 0);
    return expect_ramp(ad_concat(AD_ARRAYS(low, high), 0), 0, 1);
}

static ad_array *twice_identity(ad_session *session)
{
    return ad_multiply(ad_eye(session, SIDE, SIDE, 0, AD_FLOAT64, NULL), ad_int(2));
}

ad_status step_multiply(ad_session *session)
{
    ad_array *x = ad_reshape(ramp(session, SMALL), AD_SHAPE(SIDE, SIDE));
    return expect_ramp(ad_matmul(twice_identity(session), x), 0, 2);
}

/* The check of the indices waits for the device, and so for unrelated work before it. */
ad_status step_overlap(ad_session *session)
{
    ad_array *unrelated = ramp(session, SIDE);
    ad_array *places = ad_arange(session, 0, SIDE, 1, AD_INT64, NULL);
    const ad_status status = expect_ramp(ad_take(ramp(session, SMALL), places, 0), 0, 1);
    const ad_status later = expect_ramp(unrelated, 0, 1);
    return later == AD_OK ? status : later;
}

/* A mock card takes it in slices, and then adds their results. */
ad_status step_reduce(ad_session *session)
{
    enum { ROWS = 3 << 12 };
    ad_array *rows = ad_broadcast_to(ramp(session, SMALL), AD_SHAPE(ROWS, SMALL));
    return expect_ramp(ad_sum(rows, AD_ALL_AXES, 0), 0.5 * ROWS * SMALL * (SMALL - 1), 0);
}

ad_status step_sort(ad_session *session)
{
    return expect_ramp(ad_sort(ad_negative(ramp(session, SMALL)), 0, false), 1 - SMALL, 1);
}

ad_status step_transform(ad_session *session)
{
    ad_array *spectrum = ad_fft(ramp(session, SMALL), AD_NONE, 0, NULL);
    return expect_ramp(ad_real(ad_ifft(spectrum, AD_NONE, 0, NULL)), 0, 1);
}

ad_status step_factorise(ad_session *session)
{
    return expect_ramp(ad_solve(twice_identity(session), ramp(session, SIDE)), 0, 0.5);
}

ad_status step_move(ad_session *session)
{
    return expect_ramp(ad_to_device(ramp(session, SMALL), "cpu"), 0, 1);
}

ad_status step_spill(ad_session *session)
{
    ad_array *arrays[3];
    ad_status status = AD_OK;
    for (int i = 0; i < 3 && status == AD_OK; i++) {
        arrays[i] = ad_arange(session, i, i + LARGE, 1, AD_FLOAT64, NULL);
        status = ad_eval(1, &arrays[i]);
    }
    for (int i = 0; i < 2 && status == AD_OK; i++)
        status = expect_ramp(ad_getitem(arrays[i], AD_INDEX(ad_range(-SIDE, AD_NONE))),
                             i + LARGE - SIDE, 1);
    return status;
}

/* Enough to get a slate. */
ad_status step_poll_often(ad_session *session)
{
    ad_array *x = ramp(session, 2);
    ad_status status = AD_OK;
    for (int i = 0; i < 20 && status == AD_OK; i++)
        status = expect_ramp(x, 0, 1);
    return status;
}
