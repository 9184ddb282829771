/* A backend module with mock cards, which compute with the CPU module and fail as the board
 * says. New memory holds rubbish, so that a result shows if its launch was left out. */
#include "backends/backend.h"
#include "tests/faults/board.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RUBBISH = 2 << 20 };

struct mock {
    struct context *inner;
    int ordinal;
    bool has_failed_late;
};

static const struct backend *cpu;
static _Atomic bool lost[MOST_CARDS];

static struct mock *mock_of(const struct context *context)
{
    return (struct mock *)context;
}

static ad_status check(struct mock *mock, struct error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock); /* once the test has seen the fault, every thread does */
    if (mock->ordinal == fault_board->doomed_card && fault_strikes(FAULT_LOSS))
        lost[mock->ordinal] = true;
    pthread_mutex_unlock(&lock);
    return lost[mock->ordinal] ? error_set(error, AD_ERROR_BACKEND, "it fell off the bus") : AD_OK;
}

/* Whether the work is to be done. If not, the call gives the error's status. */
static bool launches(struct context *context, struct error *error)
{
    struct mock *mock = mock_of(context);
    error->status = check(mock, error);
    if (error->status == AD_OK && fault_strikes(FAULT_LAUNCH))
        error_format(error, AD_ERROR_BACKEND, "the launch failed");
    const bool fails_late = error->status == AD_OK && fault_strikes(FAULT_LATE);
    mock->has_failed_late |= fails_late;
    if (fails_late)
        usleep(2000); /* so that the next jobs come in time for this turn */
    return error->status == AD_OK && !fails_late;
}

static ad_status probe(const struct backend_options *options, struct device_info *devices,
                       int capacity, int *count, struct error *error)
{
    Dl_info self;
    char path[PATH_MAX];
    dladdr(&cpu, &self);
    snprintf(path, sizeof path, "%.*s/cpu.so", (int)(strrchr(self.dli_fname, '/') - self.dli_fname),
             self.dli_fname);
    void *module = dlopen(path, RTLD_NOW);
    cpu = module ? dlsym(module, BACKEND_SYMBOL) : NULL;
    if (!cpu)
        return error_set(error, AD_ERROR_BACKEND, "%s", dlerror());
    if (cpu->probe(options, devices, capacity, count, error) != AD_OK)
        return error->status;
    devices[0].is_gpu = true;
    devices[0].slice_instructions = 1 << 20;
    for (*count = 0; *count < 2 + fault_board->more_cards; ++*count) {
        devices[*count] = devices[0];
        snprintf(devices[*count].identity, sizeof devices->identity, "mock %d", *count);
    }
    return AD_OK;
}

static ad_status open_context(const struct backend_options *options, int ordinal,
                              struct context **context, struct error *error)
{
    struct mock mock = {.ordinal = ordinal}, *kept = malloc(sizeof *kept);
    if (!kept)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory");
    if (cpu->open(options, 0, &mock.inner, error) != AD_OK) {
        free(kept);
        return error->status;
    }
    *kept = mock;
    *context = (struct context *)kept;
    return AD_OK;
}

static void close_context(struct context *context)
{
    cpu->close(mock_of(context)->inner);
    free(context);
}

static ad_status allocate(struct context *context, size_t bytes, void **memory, struct error *error)
{
    if (check(mock_of(context), error) != AD_OK)
        return error->status;
    if (fault_strikes(FAULT_DEVICE_MEMORY))
        return error_set(error, AD_ERROR_MEMORY, "out of device memory");
    if (cpu->allocate(mock_of(context)->inner, bytes, memory, error) != AD_OK)
        return error->status;
    memset(*memory, 0x5a, bytes < MOST_RUBBISH ? bytes : MOST_RUBBISH);
    fault_board->device_blocks++;
    return AD_OK;
}

static void release(struct context *context, void *memory, size_t bytes)
{
    cpu->release(mock_of(context)->inner, memory, bytes);
    fault_board->device_blocks--;
}

static ad_status upload(struct context *context, void *memory, size_t offset, const void *host,
                        size_t bytes, struct error *error)
{
    return launches(context, error)
               ? cpu->upload(mock_of(context)->inner, memory, offset, host, bytes, error)
               : error->status;
}

static ad_status download(struct context *context, void *memory, size_t offset, void *host,
                          size_t bytes, struct error *error)
{
    memset(host, 0x5a, bytes);
    return launches(context, error)
               ? cpu->download(mock_of(context)->inner, memory, offset, host, bytes, error)
               : error->status;
}

static ad_status run_program(struct context *context, const struct launch *launch,
                             struct error *error)
{
    return launches(context, error) ? cpu->run_program(mock_of(context)->inner, launch, error)
                                    : error->status;
}

static ad_status run_gemm(struct context *context, const struct gemm *gemm, struct error *error)
{
    return launches(context, error) ? cpu->run_gemm(mock_of(context)->inner, gemm, error)
                                    : error->status;
}

static ad_status run_routine(struct context *context, const struct routine *routine,
                             struct routine_memory *memory, struct error *error)
{
    if (!launches(context, error))
        return error->status;
    return (routine_is_library(routine) ? cpu->run_library : cpu->run_routine)(
        mock_of(context)->inner, routine, memory, error);
}

static ad_status finish(struct context *context, struct error *error)
{
    struct mock *mock = mock_of(context);
    const bool has_failed = mock->has_failed_late;
    mock->has_failed_late = false;
    return has_failed ? error_set(error, AD_ERROR_BACKEND, "the launch failed")
                      : check(mock, error);
}

/* As on OpenCL, the question takes the report of any earlier failure. */
static bool is_lost(struct context *context)
{
    mock_of(context)->has_failed_late = false;
    return lost[mock_of(context)->ordinal];
}

static struct backend_counters counters(const struct context *context)
{
    return cpu->counters(mock_of(context)->inner);
}

BACKEND_EXPORT const struct backend arrayd_backend = {
    .abi = BACKEND_ABI,
    .probe = probe,
    .open = open_context,
    .close = close_context,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .run_program = run_program,
    .run_gemm = run_gemm,
    .run_routine = run_routine,
    .run_library = run_routine,
    .finish = finish,
    .is_lost = is_lost,
    .counters = counters,
};
