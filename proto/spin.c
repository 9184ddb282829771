#include "proto/spin.h"

#include <sched.h>
#include <time.h>

enum {
    EAGER_CORES = 4,     /* the loop, a worker, a client, and one for everybody else */
    EAGER_NS = 10000000, /* waking two threads in a virtual machine costs about 4% of this */
    MODEST_NS = 100000,
    STRETCH_NS = 20000, /* that an eager thread keeps its core for */
    /* A thread that has yielded cannot be woken: it waits out the other's whole time slice. After
     * that has happened, it sleeps at once for many times as long. */
    DISPLACED_NS = 500000,
    SHY_FACTOR = 40,
    MOST_SHY_NS = 1000000000,
    PAUSES = 3, /* between two looks */
    LOCK_TRIES = 200,
};

static uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Leaves the core's units to its other hardware thread. */
static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

enum spin_style spin_style_for(int cores)
{
    if (cores >= EAGER_CORES)
        return SPIN_EAGER;
    return cores > 1 ? SPIN_MODEST : SPIN_NEVER;
}

static void plan_yield(struct spin *spin)
{
    spin->yield_ns = spin->now_ns + (spin->style == SPIN_EAGER ? STRETCH_NS : 0);
}

bool spin_begin(struct spin *spin)
{
    if (spin->style == SPIN_NEVER)
        return false;
    spin->now_ns = monotonic_ns();
    if (spin->now_ns < spin->shy_until_ns)
        return false;
    spin->end_ns = spin->now_ns + (spin->style == SPIN_EAGER ? EAGER_NS : MODEST_NS);
    plan_yield(spin);
    return true;
}

bool spin_goes_on(struct spin *spin)
{
    const uint64_t before_ns = spin->now_ns = monotonic_ns();
    if (before_ns >= spin->end_ns)
        return false;
    if (before_ns < spin->yield_ns) {
        for (int i = 0; i < PAUSES; i++)
            relax();
        return true;
    }
    sched_yield();
    spin->now_ns = monotonic_ns();
    plan_yield(spin);
    if (spin->now_ns - before_ns < DISPLACED_NS)
        return true;
    const uint64_t shy_ns = SHY_FACTOR * (spin->now_ns - before_ns);
    spin->shy_until_ns = spin->now_ns + (shy_ns < MOST_SHY_NS ? shy_ns : MOST_SHY_NS);
    spin->end_ns = 0;
    return false;
}

void spin_lock(pthread_mutex_t *mutex)
{
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (pthread_mutex_trylock(mutex) == 0)
            return;
        relax();
    }
    pthread_mutex_lock(mutex);
}
