/* The program's parent is a keeper, a copy of this process that lasts until companion_settle.
 * Without it, a prompt would outlive a caller that was interrupted, and keep the terminal. */
#include "client/src/companion.h"

#include "client/src/clock.h"
#include "client/src/platform.h"
#include "client/src/spawn.h"
#include "client/src/transport.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each of the keeper's descriptors has its place here as its number. */
enum { INPUT, OUTPUT, COMPLAINTS, LEASH, DESCRIPTORS };
enum { ENDING_SECONDS = 1 };

/* From here to companion_start, code makes only async-signal-safe calls. */
static bool arrange(int ends[DESCRIPTORS])
{
    for (int i = 0; i < DESCRIPTORS; i++)
        ends[i] = fcntl(ends[i], F_DUPFD, DESCRIPTORS);
    for (int i = 0; i < DESCRIPTORS; i++) {
        /* Complaints that nobody reads must not hold the program up. */
        if (dup2(ends[i], i) != i || (i != COMPLAINTS && fcntl(i, F_SETFL, 0) != 0))
            return false;
    }
    platform_close_from(DESCRIPTORS);
    return true;
}

static void reset_handlers(void)
{
    for (int number = 1; number < platform_signal_count(); number++) {
        struct sigaction old;
        if (sigaction(number, NULL, &old) == 0 &&
            (old.sa_handler != SIG_IGN || number == SIGCHLD || number == SIGTERM))
            sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
}

/* The keyboard's signals are blocked in case the program sets handlers, and ignored in case it or a
 * child of it clears the mask. */
static _Noreturn void execute(const char *path, const char *const *arguments)
{
    static const int keys[] = {SIGINT, SIGQUIT};
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        sigaction(keys[i], &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
        sigaddset(&blocked, keys[i]);
    }
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    close(LEASH);
    spawn_execute(path, arguments);
}

static void end(pid_t program)
{
    kill(program, SIGTERM); /* so that a prompt can put the terminal back */
    for (const int64_t deadline = clock_after(ENDING_SECONDS); clock_now() < deadline;
         clock_pause())
        if (waitpid(program, NULL, WNOHANG) != 0)
            return;
    kill(program, SIGKILL);
    waitpid(program, NULL, 0);
}

static _Noreturn void keep(int ends[DESCRIPTORS], const char *path, const char *const *arguments)
{
    reset_handlers();
    const pid_t program = arrange(ends) ? platform_fork() : -1;
    if (program == 0)
        execute(path, arguments);
    for (int i = 0; i < LEASH; i++)
        close(i);
    char runs_on = 0;
    if (program > 0 && (read(LEASH, &runs_on, 1) != 1 || !runs_on))
        end(program);
    _exit(0);
}

ad_status companion_start(struct companion *companion, const char *path,
                          const char *const *arguments, struct error *error)
{
    int stream[2] = {-1, -1}, complaints[2] = {-1, -1}, leash[2] = {-1, -1};
    const pid_t keeper = platform_socket_pair(stream) && platform_socket_pair(complaints) &&
                                 platform_socket_pair(leash)
                             ? spawn_copy()
                             : -1;
    if (keeper == 0)
        keep((int[]){stream[1], stream[1], complaints[1], leash[1]}, path, arguments);
    const int cause = errno;
    for (int i = keeper < 0 ? 0 : 1; i < 2; i++) {
        descriptor_close(&stream[i]);
        descriptor_close(&complaints[i]);
        descriptor_close(&leash[i]);
    }
    *companion = (struct companion){stream[0], complaints[0], leash[0], keeper};
    if (keeper > 0)
        return AD_OK;
    return error_set(error, AD_ERROR_CONNECTION, "cannot run %s: %s", path, strerror(cause));
}

void companion_settle(struct companion *companion, bool runs_on)
{
    transport_send(companion->leash, &(char){(char)runs_on}, 1);
    descriptor_close(&companion->leash);
    spawn_reap(companion->keeper);
}
