/* What grow.c and its peer echo.c share. */
#ifndef BENCH_GROWTH_H
#define BENCH_GROWTH_H

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CLIENT_STEPS = 100, CLIENT_STACK_BYTES = 256 << 10 };

static inline void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, what);
        _exit(1);
    }
}

static inline void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    require(memory, "out of memory");
    return memory;
}

static inline void raise_descriptor_limit(void)
{
    struct rlimit files;
    require(getrlimit(RLIMIT_NOFILE, &files) == 0, "cannot read the limit on open files");
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

typedef void client_work(int64_t number, pthread_barrier_t *together);

struct member {
    pthread_t thread;
    int64_t number;
    client_work *work;
    pthread_barrier_t *together;
};

static inline void *run_member(void *argument)
{
    const struct member *member = argument;
    member->work(member->number, member->together);
    return NULL;
}

/* Does the work in so many threads at once. */
static inline void run_crowd(int64_t count, client_work *work)
{
    struct member *all = allocate(count, sizeof *all);
    pthread_barrier_t together;
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, CLIENT_STACK_BYTES);
    pthread_barrier_init(&together, NULL, (unsigned)count);
    for (int64_t i = 0; i < count; i++) {
        all[i] = (struct member){.number = i, .work = work, .together = &together};
        require(pthread_create(&all[i].thread, &small_stack, run_member, &all[i]) == 0,
                "cannot start a thread");
    }
    for (int64_t i = 0; i < count; i++)
        pthread_join(all[i].thread, NULL);
    pthread_barrier_destroy(&together);
    pthread_attr_destroy(&small_stack);
    free(all);
}

#endif
