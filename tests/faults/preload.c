/* Preloaded into a daemon, this fails calls of libc and OpenCL as the board says. It is built
 * without sanitizers, since it runs before they have started. */
#include "tests/faults/board.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

struct board *fault_board;

__attribute__((constructor)) static void map_board(void)
{
    const char *path = getenv(BOARD_VARIABLE);
    const int file = path ? open(path, O_RDWR) : -1;
    if (file < 0)
        abort();
    fault_board = mmap(NULL, sizeof *fault_board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    unsetenv("LD_PRELOAD"); /* PoCL runs a linker */
}

static bool is_armed(enum fault fault)
{
    return fault_board && fault_board->plans[fault].end > 0;
}

bool fault_strikes(enum fault fault)
{
    if (!is_armed(fault))
        return false;
    struct plan *plan = &fault_board->plans[fault];
    const long first = plan->first, end = plan->end;
    const long call = plan->calls++; /* last, so that a call which the test has seen does fail */
    return call >= first && call < end;
}

/* The file name of the module that has this code; empty for the program itself. */
static const char *module_of(void *code)
{
    struct dl_find_object found;
    return _dl_find_object(code, &found) == 0 ? found.dlfo_link_map->l_name : "unknown";
}

/* The rest are spared, since they abort: libuv, FFTW, OpenBLAS, drivers and the loader. */
static bool is_ours(const char *module)
{
    return !module[0] || strstr(module, "/lib/arrayd/") || strstr(module, "/libmsgpack") ||
           strstr(module, "/libxxhash") ||
           (strstr(module, "/libc.so") && !fault_board->spares_libc);
}

static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_spared;

static bool refuses(enum fault fault, int cause, void *caller)
{
    if (!is_armed(fault) || is_spared)
        return false;
    const char *module = module_of(caller);
    const bool counts = fault == FAULT_TLS ? strstr(module, "/libcrypto") != NULL : is_ours(module);
    if (!counts || !fault_strikes(fault))
        return false;
    errno = cause;
    return true;
}

static bool refuses_disk(int file, void *caller)
{
    struct stat facts;
    return is_armed(FAULT_DISK) && file > STDERR_FILENO && fstat(file, &facts) == 0 &&
           (S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode)) && refuses(FAULT_DISK, EIO, caller);
}

#define CALLER __builtin_return_address(0)
#define MEMORY (refuses(FAULT_HOST, ENOMEM, CALLER) || refuses(FAULT_TLS, ENOMEM, CALLER))
#define DESCRIPTOR refuses(FAULT_DESCRIPTOR, EMFILE, CALLER)
#define FILE_CALL refuses_disk(file, CALLER)
#define PATH_CALL refuses(FAULT_DISK, ENOSPC, CALLER)

/* clang-format off */
#define LIBC_CALLS(X)                                                                             \
    X(void *, malloc, (size_t bytes), (bytes), MEMORY, NULL)                                      \
    X(void *, calloc, (size_t count, size_t bytes), (count, bytes), MEMORY, NULL)                 \
    X(void *, realloc, (void *old, size_t bytes), (old, bytes), MEMORY, NULL)                     \
    X(void *, aligned_alloc, (size_t step, size_t bytes), (step, bytes), MEMORY, NULL)            \
    X(int, posix_memalign, (void **out, size_t step, size_t bytes), (out, step, bytes), MEMORY,   \
      ENOMEM)                                                                                     \
    X(void *, mmap, (void *at, size_t bytes, int rights, int flags, int file, off_t offset),      \
      (at, bytes, rights, flags, file, offset), MEMORY, MAP_FAILED)                               \
    X(int, pthread_create,                                                                        \
      (pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *argument),       \
      (thread, how, run, argument), MEMORY, EAGAIN)                                               \
    X(int, accept4, (int from, __SOCKADDR_ARG name, socklen_t *size, int flags),                  \
      (from, name, size, flags), DESCRIPTOR, -1)                                                  \
    X(int, memfd_create, (const char *name, unsigned flags), (name, flags), DESCRIPTOR, -1)       \
    X(DIR *, opendir, (const char *path), (path), DESCRIPTOR, NULL)                               \
    X(ssize_t, read, (int file, void *to, size_t bytes), (file, to, bytes), FILE_CALL, -1)        \
    X(ssize_t, write, (int file, const void *from, size_t bytes), (file, from, bytes), FILE_CALL, \
      -1)                                                                                         \
    X(ssize_t, writev, (int file, const struct iovec *parts, int count), (file, parts, count),    \
      FILE_CALL, -1)                                                                              \
    X(int, fsync, (int file), (file), FILE_CALL, -1)                                              \
    X(int, ftruncate, (int file, off_t size), (file, size), FILE_CALL, -1)                        \
    X(int, fallocate, (int file, int mode, off_t start, off_t size), (file, mode, start, size),   \
      FILE_CALL, -1)                                                                              \
    X(int, rename, (const char *from, const char *to), (from, to), PATH_CALL, -1)                 \
    X(int, unlink, (const char *path), (path), PATH_CALL, -1)

/* With plain types, so that this builds without OpenCL's headers. */
enum { CL_OUT_OF_RESOURCES = -5, CL_BUILD_PROGRAM_FAILURE = -11 };

/* A kernel's failure is reported once, by the next call that waits. Each thread has one queue. */
static _Thread_local __attribute__((tls_model("initial-exec"))) bool has_failed_late;

static bool refuses_kernel(void)
{
    if (fault_strikes(FAULT_LATE)) {
        has_failed_late = true;
        usleep(2000); /* so that the next jobs come in time for this turn */
    }
    return fault_strikes(FAULT_OPENCL);
}

static bool reports_late(void)
{
    const bool has_failed = has_failed_late;
    has_failed_late = false;
    return has_failed;
}

#define EVENTS uint32_t count, const void *events, void *event
#define OPENCL_CALLS(X)                                                                           \
    X(int32_t, clBuildProgram,                                                                    \
      (void *program, uint32_t count, const void *devices, const char *options,                   \
       void (*done)(void *, void *), void *data),                                                 \
      (program, count, devices, options, done, data), fault_strikes(FAULT_COMPILATION),           \
      CL_BUILD_PROGRAM_FAILURE)                                                                   \
    X(int32_t, clEnqueueReadBuffer,                                                               \
      (void *queue, void *buffer, uint32_t waits, size_t offset, size_t bytes, void *to, EVENTS), \
      (queue, buffer, waits, offset, bytes, to, count, events, event),                            \
      fault_strikes(FAULT_OPENCL), CL_OUT_OF_RESOURCES)                                           \
    X(int32_t, clEnqueueNDRangeKernel,                                                            \
      (void *queue, void *kernel, uint32_t axes, const size_t *start, const size_t *grid,         \
       const size_t *group, EVENTS),                                                              \
      (queue, kernel, axes, start, grid, group, count, events, event),                            \
      refuses_kernel(), CL_OUT_OF_RESOURCES)                                                      \
    X(int32_t, clEnqueueWriteBuffer,                                                              \
      (void *queue, void *buffer, uint32_t waits, size_t offset, size_t bytes, const void *from,  \
       EVENTS),                                                                                   \
      (queue, buffer, waits, offset, bytes, from, count, events, event),                          \
      waits && reports_late(), CL_OUT_OF_RESOURCES)
/* clang-format on */

/* OpenCL comes with a module, and so lies outside the global scope. */
static void *find_real(const char *name)
{
    const bool is_opencl = name[0] == 'c' && name[1] == 'l';
    return dlsym(is_opencl ? dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD) : RTLD_NEXT, name);
}

#define INTERPOSE(type, name, parameters, arguments, fails, failure) \
    type name parameters                                             \
    {                                                                \
        static __typeof__(name) *_Atomic real;                       \
        if (!real)                                                   \
            real = find_real(#name);                                 \
        return fails ? failure : real arguments;                     \
    }

#pragma GCC visibility push(default)
LIBC_CALLS(INTERPOSE)
OPENCL_CALLS(INTERPOSE)

int32_t clFinish(void *queue)
{
    static __typeof__(clFinish) *_Atomic real;
    if (!real)
        real = find_real("clFinish");
    const int32_t result = real(queue);
    return reports_late() ? CL_OUT_OF_RESOURCES : result;
}

/* The sanitizers call this for each new thread, and abort if it fails. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    is_spared = true;
    __typeof__(pthread_getattr_np) *real = find_real("pthread_getattr_np");
    const int result = real(thread, attributes);
    is_spared = false;
    return result;
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return DESCRIPTOR || ((flags & O_CREAT) && PATH_CALL) ? -1
                                                          : openat(AT_FDCWD, path, flags, mode);
}
#pragma GCC visibility pop
