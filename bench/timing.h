/* What arrayd and its peers share, so that they are timed alike. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stdbool.h>
#include <time.h>

enum { REPEATS = 21 };

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Starts zeroed, but for `seconds`. */
struct warm_up {
    double seconds, end;
    int runs;
};

/* Whether to run once more, by the rule of warm_up in setting.py. */
static inline bool is_warming_up(struct warm_up *warm_up)
{
    if (warm_up->runs == 1)
        warm_up->end = seconds_now() + warm_up->seconds;
    return warm_up->runs++ < 2 || seconds_now() < warm_up->end;
}

#endif
