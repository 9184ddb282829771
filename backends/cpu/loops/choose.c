#include "backends/cpu/loops/build.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>

static bool add_wider(struct loops *loops, bool stops_at_avx2)
{
    unsigned eax, ebx, ecx, edx;
    const bool has_f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
    if (!has_f16c || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return false;
    loops_add_maps_avx2(loops);
    loops_add_moves_avx2(loops);
    loops_add_reductions_avx2(loops);
    loops_add_intrinsics_avx2(loops);
    loops->name = "AVX2";
    /* The processors before VBMI2 lower their clock for wide vectors. */
    if (!stops_at_avx2 && __builtin_cpu_supports("avx512vbmi2") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq")) {
        loops_add_maps_avx512(loops);
        loops->name = "AVX-512";
    }
    return true;
}
#else
static bool add_wider(struct loops *loops, bool stops_at_avx2)
{
    (void)loops, (void)stops_at_avx2;
    return false;
}
#endif

static struct loops chosen;

static void choose(void)
{
    const char *request = getenv("ARRAYD_CPU_SIMD");
    request = request ? request : "";
    if (strcmp(request, "baseline") != 0 && add_wider(&chosen, strcmp(request, "avx2") == 0))
        return;
    loops_add_maps_baseline(&chosen);
    loops_add_moves_baseline(&chosen);
    loops_add_reductions_baseline(&chosen);
    chosen.name = "baseline";
}

const struct loops *loops_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    return &chosen;
}
