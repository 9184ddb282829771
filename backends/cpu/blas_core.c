#include "backends/cpu/blas_core.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only a library that was built for several processors has these. The first forgets its choice,
 * and the second chooses as it did when it was loaded. */
__attribute__((weak)) void gotoblas_dynamic_quit(void);
__attribute__((weak)) void gotoblas_dynamic_init(void);

static char *best_setting(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq"))
        return "OPENBLAS_CORETYPE=SkylakeX";
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return "OPENBLAS_CORETYPE=Haswell";
#endif
    return NULL;
}

/* The library takes a choice only from the environment. A driver's threads may be reading that,
 * which setenv could free under them, so a longer copy stands in for a moment and is never freed.
 */
static void choose_again(char *setting)
{
    static char **volatile longer;
    char **own = environ;
    size_t count = 0;
    while (own && own[count])
        count++;
    longer = calloc(count + 2, sizeof *longer);
    if (!longer)
        return;
    for (size_t i = 0; i < count; i++)
        longer[i] = own[i];
    longer[count] = setting;

    environ = longer;
    gotoblas_dynamic_quit();
    gotoblas_dynamic_init();
    environ = own;
}

void blas_core_correct(void)
{
    char *setting = best_setting();
    if (setting && gotoblas_dynamic_quit && gotoblas_dynamic_init && !getenv("OPENBLAS_CORETYPE") &&
        strcmp(blas_core_name(), "Prescott") == 0)
        choose_again(setting);
}

const char *blas_core_name(void)
{
    return openblas_get_corename();
}
