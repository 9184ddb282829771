#include "tests/support/harness.h"
#include "tests/support/process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define LISTENING "listening on "
#define DATA_FIELD "VmData:"

enum { SPARE_BYTES = 512 << 20, PROCESSOR_SECONDS = 60 }; /* for daemon_cap */
enum { MAX_ARGUMENTS = 64, LOG_BYTES = 1 << 18, START_PATIENCE_MS = 120000, POLL_MS = 2 };

struct daemon_path daemon_file(const struct daemon *daemon, const char *name)
{
    struct daemon_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", daemon->folder, name);
    return path;
}

const char *test_device(void)
{
    const char *device = getenv("ARRAYD_TEST_DEVICE");
    return device && *device ? device : "cpu";
}

const char *daemon_log(const struct daemon *daemon)
{
    static char log[LOG_BYTES];
    read_file(daemon_file(daemon, "log").text, log, sizeof log);
    return log;
}

/* cmocka would cut a message as long as a sanitizer's report. */
static void fail_with_log(const struct daemon *daemon, const char *what, int status)
{
    fprintf(stderr, "---- log of the daemon in %s ----\n%s----\n", daemon->folder,
            daemon_log(daemon));
    fail_msg("the daemon %s (exit status %d)", what, status);
}

void daemon_prepare(struct daemon *daemon)
{
    *daemon = (struct daemon){0};
    make_folder(daemon->folder, sizeof daemon->folder);
    snprintf(daemon->address, sizeof daemon->address, "unix:%s/socket", daemon->folder);
}

/* Returns the number of its listeners. The caller's flags come last, so they win. */
static int spawn(struct daemon *daemon, const char *const *flags)
{
    const struct daemon_path state = daemon_file(daemon, "state"),
                             cache = daemon_file(daemon, "cache");
    const char *shared_cache = getenv("ARRAYD_TEST_CACHE");
    const char *kernels = getenv("ARRAYD_TEST_KERNELS");
    char backends[32];
    snprintf(backends, sizeof backends, "%.*s,cpu", (int)strcspn(test_device(), ":"),
             test_device());
    /* clang-format off */
    const char *arguments[MAX_ARGUMENTS] = {
        build_path("bin/arrayd"),
        "--config", "/dev/null",
        "--listen", daemon->address,
        "--state-dir", state.text,
        "--cache-dir", shared_cache && *shared_cache ? shared_cache : cache.text,
        "--backend", backends,
        "--kernels", kernels && *kernels ? kernels : "auto",
    };
    /* clang-format on */
    int count = 0, listeners = 1;
    while (arguments[count])
        count++;
    for (; flags && *flags; flags++) {
        assert_true(count < MAX_ARGUMENTS - 1);
        arguments[count++] = *flags;
        listeners += strncmp(*flags, "--listen", strlen("--listen")) == 0;
    }

    const int log = open(daemon_file(daemon, "log").text,
                         O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    assert_true(log >= 0);
    daemon->pid = process_start(arguments, log);
    close(log);
    return listeners;
}

static int count_listeners(const struct daemon *daemon)
{
    int count = 0;
    for (const char *line = daemon_log(daemon); (line = strstr(line, LISTENING)); line++)
        count += strchr(line, '\n') != NULL;
    return count;
}

/* False if it ended instead. */
static bool await_listeners(struct daemon *daemon, int listeners, int *status)
{
    for (int waited = 0; count_listeners(daemon) < listeners; waited += POLL_MS) {
        if (process_ended(daemon->pid, status)) {
            daemon->pid = 0;
            return false;
        }
        if (waited == START_PATIENCE_MS)
            kill(daemon->pid, SIGKILL);
        sleep_ms(POLL_MS);
    }
    return true;
}

void daemon_launch(struct daemon *daemon, const char *const *flags)
{
    int status;
    if (!await_listeners(daemon, spawn(daemon, flags), &status))
        fail_with_log(daemon, "did not start", status);
}

void daemon_expect_refusal(struct daemon *daemon, const char *const *flags, const char *text)
{
    int status = 0;
    if (await_listeners(daemon, spawn(daemon, flags), &status))
        daemon_kill(daemon);
    if (status == 0 || status >= 127 || !strstr(daemon_log(daemon), text)) {
        print_error("expected \"%s\" in the log\n", text);
        fail_with_log(daemon, "did not refuse as it should", status);
    }
}

void daemon_start(struct daemon *daemon, const char *const *flags)
{
    daemon_prepare(daemon);
    daemon_launch(daemon, flags);
}

void daemon_await_exit(struct daemon *daemon)
{
    const int status = process_wait(daemon->pid);
    daemon->pid = 0;
    if (status != 0)
        fail_with_log(daemon, "did not end cleanly", status);
}

static void send_signal(const struct daemon *daemon, int number)
{
    assert_true(daemon->pid > 0);
    assert_int_equal(kill(daemon->pid, number), 0);
}

void daemon_terminate(struct daemon *daemon)
{
    send_signal(daemon, SIGTERM);
    daemon_await_exit(daemon);
}

void daemon_stop(struct daemon *daemon)
{
    daemon_terminate(daemon);
    remove_folder(daemon->folder);
}

void daemon_kill(struct daemon *daemon)
{
    send_signal(daemon, SIGKILL);
    process_wait(daemon->pid);
    daemon->pid = 0;
}

void daemon_cap(const struct daemon *daemon)
{
    if (IS_SANITIZED || strcmp(test_device(), "cpu") != 0)
        return;
    char path[64], status[4096];
    snprintf(path, sizeof path, "/proc/%d/status", (int)daemon->pid);
    read_file(path, status, sizeof status);
    assert_contains(status, DATA_FIELD);
    const rlim_t used = strtoull(strstr(status, DATA_FIELD) + strlen(DATA_FIELD), NULL, 10) * 1024;
    const struct rlimit memory = {used + SPARE_BYTES, used + SPARE_BYTES};
    const struct rlimit time = {PROCESSOR_SECONDS, PROCESSOR_SECONDS};
    assert_int_equal(prlimit(daemon->pid, RLIMIT_DATA, &memory, NULL), 0);
    assert_int_equal(prlimit(daemon->pid, RLIMIT_CPU, &time, NULL), 0);
}

ad_session *daemon_connect(const struct daemon *daemon)
{
    ad_session *session = ad_connect(daemon->address);
    if (!session)
        fail_msg("%s", ad_last_error());
    assert_ok(ad_set_default_device(session, test_device()));
    return session;
}

void daemon_tcp_address(const struct daemon *daemon, char *address, size_t capacity)
{
    const char *log = daemon_log(daemon);
    assert_contains(log, LISTENING "tcp://");
    const char *start = strstr(log, LISTENING "tcp://") + strlen(LISTENING);
    assert_in_range(snprintf(address, capacity, "%.*s", (int)strcspn(start, " \n"), start), 0,
                    capacity - 1);
}

int run_arrayctl(const struct daemon *daemon, char *output, size_t capacity, ...)
{
    const char *arguments[MAX_ARGUMENTS] = {build_path("bin/arrayctl"), "--address",
                                            daemon->address};
    va_list list;
    va_start(list, capacity);
    for (int count = 3; (arguments[count] = va_arg(list, const char *)); count++)
        assert_true(count < MAX_ARGUMENTS - 1);
    va_end(list);
    return run_program(arguments, output, capacity);
}
