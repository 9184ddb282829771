#include "client/src/platform.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int platform_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

static void *map_shared(int descriptor, size_t bytes, int protection)
{
    struct stat facts;
    const int seals = fcntl(descriptor, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(descriptor, &facts) != 0 ||
        (size_t)facts.st_size < bytes)
        return NULL;

    void *memory = mmap(NULL, bytes, protection, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED)
        return NULL;
    if (madvise(memory, bytes, MADV_DONTFORK) == 0)
        return memory;
    munmap(memory, bytes);
    return NULL;
}

void *platform_map_window(int descriptor, size_t bytes)
{
    return map_shared(descriptor, bytes, PROT_READ | PROT_WRITE);
}

void *platform_map_slate(int descriptor, size_t bytes)
{
    return map_shared(descriptor, bytes, PROT_READ);
}

void platform_keep_alive(int socket)
{
    const int on = 1, idle_seconds = 60, interval_seconds = 10, patience_ms = 120000;
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &idle_seconds, sizeof idle_seconds);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &interval_seconds, sizeof interval_seconds);
    setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &patience_ms, sizeof patience_ms);
}

int platform_terminal_columns(int terminal)
{
    struct winsize size;
    return ioctl(terminal, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

int platform_open_unnamed(const char *folder, mode_t mode)
{
    return access("/proc/self/fd", X_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)
                                              : -1;
}

bool platform_name_file(int file, const char *path)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

int platform_socket(int family)
{
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

bool platform_socket_pair(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0;
}

bool platform_pipe(int ends[2])
{
    return pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0;
}

ssize_t platform_receive(int socket, struct msghdr *message)
{
    return recvmsg(socket, message, MSG_CMSG_CLOEXEC);
}

bool platform_lock_file(int file, bool locked)
{
    return flock(file, locked ? LOCK_EX : LOCK_UN) == 0;
}

void platform_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline)
{
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC,
                           &(struct timespec){deadline / 1000000000, deadline % 1000000000});
}

bool platform_random(void *bytes, size_t count)
{
    return getentropy(bytes, count) == 0;
}

pid_t platform_fork(void)
{
    return _Fork();
}

int platform_signal_count(void)
{
    return NSIG;
}

void platform_close_from(int first)
{
    struct rlimit limit;
    if (close_range((unsigned)first, ~0U, 0) == 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    for (rlim_t descriptor = (rlim_t)first; descriptor < limit.rlim_cur; descriptor++)
        close((int)descriptor);
}

const char *platform_library_file(void)
{
    static const char landmark = 0;
    Dl_info facts;
    return dladdr(&landmark, &facts) ? facts.dli_fname : NULL;
}

const char *platform_program_file(void)
{
    return "/proc/self/exe";
}

void platform_command(char *text, size_t capacity)
{
    char words[1024] = "";
    const int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    ssize_t end = file >= 0 ? read(file, words, sizeof words - 1) : 0;
    if (file >= 0)
        close(file);
    while (end > 0 && !words[end - 1])
        end--;

    const char *slash = strrchr(words, '/');
    size_t used = 0;
    for (ssize_t i = slash ? slash + 1 - words : 0; i < end && used + 1 < capacity; i++)
        text[used++] = (char)(words[i] ? words[i] : ' ');
    text[used] = '\0';
}
