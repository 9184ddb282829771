#include "client/src/spawn.h"

#include "client/src/clock.h"
#include "client/src/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { START_SECONDS = 60 };

extern char **environ; // NOLINT(readability-redundant-declaration): POSIX has it in no header

static bool find_in(const char *folder, size_t length, const char *name, char path[PATH_MAX])
{
    char candidate[PATH_MAX];
    struct stat facts;
    return snprintf(candidate, sizeof candidate, "%.*s/%s", (int)length, folder, name) < PATH_MAX &&
           realpath(candidate, path) && stat(path, &facts) == 0 && S_ISREG(facts.st_mode) &&
           access(path, X_OK) == 0;
}

static bool find_near(const char *file, char path[PATH_MAX])
{
    char real[PATH_MAX];
    /* A bare name is the program's argv[0], which says nothing about its place. */
    if (!file || !strchr(file, '/') || !realpath(file, real))
        return false;
    const size_t length = (size_t)(strrchr(real, '/') - real);
    return find_in(real, length, "bin/arrayd", path) ||
           find_in(real, length, "../bin/arrayd", path);
}

bool spawn_find_on_path(const char *name, char path[PATH_MAX])
{
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        const size_t length = strcspn(folder, ":");
        if (folder[0] == '/' && find_in(folder, length, name, path))
            return true;
        folder += length + (folder[length] == ':');
    }
    return false;
}

bool spawn_find_daemon(char path[PATH_MAX])
{
    return find_near(platform_library_file(), path) || find_near(platform_program_file(), path) ||
           spawn_find_on_path("arrayd", path);
}

pid_t spawn_copy(void)
{
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    const pid_t child = platform_fork();
    if (child != 0)
        pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return child;
}

void spawn_reap(pid_t child)
{
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

_Noreturn void spawn_execute(const char *path, const char *const *arguments)
{
    execv(path, (char *const *)arguments);
    static const char message[] = "the program cannot be executed\n";
    _exit(write(STDERR_FILENO, message, sizeof message - 1) > 0 ? 126 : 127);
}

/* From here to spawn_detached, code runs in a copy of a threaded process, and makes only
 * async-signal-safe calls. */
static bool detach(const char *log)
{
    for (int number = 1; number < platform_signal_count(); number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    platform_close_from(0);
    return setsid() >= 0 && chdir("/") == 0 && open("/dev/null", O_RDONLY) == STDIN_FILENO &&
           open(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600) == STDOUT_FILENO &&
           dup(STDOUT_FILENO) == STDERR_FILENO;
}

/* The daemon must not report its own starting and stopping as those of the caller's service. */
static void forget_service_manager(void)
{
    static const char prefix[] = "NOTIFY_SOCKET=";
    char **kept = environ;
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, prefix, sizeof prefix - 1) != 0)
            *kept++ = *entry;
    if (kept)
        *kept = NULL;
}

static _Noreturn void execute(const char *const *arguments)
{
    forget_service_manager();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    spawn_execute(arguments[0], arguments);
}

/* The go-between is the daemon's parent only while it starts, when its death is worth knowing. */
static _Noreturn void go_between(const char *const *arguments, const char *log,
                                 const struct endpoint *endpoint)
{
    const pid_t daemon = detach(log) ? platform_fork() : -1;
    if (daemon == 0)
        execute(arguments);
    const int64_t deadline = clock_after(START_SECONDS);
    while (daemon > 0 && transport_connect(endpoint) < 0 && waitpid(daemon, NULL, WNOHANG) == 0 &&
           clock_now() < deadline)
        clock_pause();
    _exit(0);
}

ad_status spawn_detached(const char *const *arguments, const char *log,
                         const struct endpoint *endpoint, struct error *error)
{
    const pid_t child = spawn_copy();
    if (child == 0)
        go_between(arguments, log, endpoint);
    if (child < 0)
        return error_set(error, AD_ERROR_CONNECTION, "cannot fork: %s", strerror(errno));
    spawn_reap(child);
    return AD_OK;
}
