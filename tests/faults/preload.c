/* Preloaded into a daemon, this fails calls of libc as the board says. It is built without
 * sanitizers, since it runs before they have started. */
#include "tests/faults/preload.h"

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

const char *module_of(void *code)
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
/* clang-format on */

static void *find_real(const char *name, void *caller)
{
    (void)caller;
    return dlsym(RTLD_NEXT, name);
}

#pragma GCC visibility push(default)
LIBC_CALLS(INTERPOSE)

/* The sanitizers call this for each new thread, and abort if it fails. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    is_spared = true;
    __typeof__(pthread_getattr_np) *real = find_real("pthread_getattr_np", CALLER);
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
