/* The kernels that OpenBLAS ends up with. This runs with OPENBLAS_CORETYPE=Prescott, which makes
 * the library start as it does on a processor that it does not know. */
#include "backends/cpu/blas_core.h"

#include <cblas.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void only_an_unwanted_fallback_is_corrected(void **state)
{
    (void)state;
    if (!strstr(openblas_get_config(), "DYNAMIC_ARCH") || !__builtin_cpu_supports("avx2"))
        skip();
    blas_core_correct();
    assert_string_equal(blas_core_name(), "Prescott");

    unsetenv("OPENBLAS_CORETYPE");
    blas_core_correct();
    assert_string_equal(blas_core_name(),
                        __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell");
    assert_null(getenv("OPENBLAS_CORETYPE"));

    enum { SIDE = 200 };
    static double ones[SIDE * SIDE], product[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        ones[i] = 1;
    openblas_set_num_threads(1);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, SIDE, SIDE, SIDE, 1, ones, SIDE, ones,
                SIDE, 0, product, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        assert_true(product[i] == SIDE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_an_unwanted_fallback_is_corrected)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
