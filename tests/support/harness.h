/* Daemons and processes for tests. Failures here fail the current cmocka test, so call these from
 * its own thread and process. Programs are found relative to the test's executable, so a build
 * tree can be moved. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <arrayd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <sys/types.h>

#include <cmocka.h>

enum { TEST_SKIPPED = 77 }; /* the exit status of a test that cannot run here */

struct daemon {
    pid_t pid;
    char folder[64];  /* temporary; holds the socket, `state`, `cache` and `log` */
    char address[96]; /* unix:FOLDER/socket */
};

/* The device that tests compute on: $ARRAYD_TEST_DEVICE, else "cpu". */
const char *test_device(void);

/* The path of a file in the build tree, such as "bin/arrayctl". Valid until the next call. */
const char *build_path(const char *relative);

/* Starts a daemon in a new folder and waits until it accepts. `flags` ends with NULL, or is NULL.
 * Unless they hold --backend, it has the CPU and the test device. It dies with the test. Kernels
 * are cached in $ARRAYD_TEST_CACHE if that is set. */
void daemon_start(struct daemon *daemon, const char *const *flags);

/* Sends SIGTERM, requires exit status 0 (showing the log otherwise), and removes the folder. */
void daemon_stop(struct daemon *daemon);

/* The same two steps without making or removing the folder, to test what survives a restart. */
void daemon_launch(struct daemon *daemon, const char *const *flags);
void daemon_terminate(struct daemon *daemon);

/* Ends it with SIGKILL and keeps the folder. */
void daemon_kill(struct daemon *daemon);

/* Waits for it to end by itself, and requires exit status 0. Keeps the folder. */
void daemon_await_exit(struct daemon *daemon);

/* Launches it with flags that it must refuse, and requires its log to contain the text. */
void daemon_expect_refusal(struct daemon *daemon, const char *const *flags, const char *text);

/* From now on it can take only a little more memory, and only so much processor time. This does
 * nothing under a sanitizer or beside a GPU's driver, which take what they like. */
void daemon_cap(const struct daemon *daemon);

/* Makes the folder without launching. */
void daemon_prepare(struct daemon *daemon);

/* The path of a file in its folder. */
struct daemon_path {
    char text[128];
};
struct daemon_path daemon_file(const struct daemon *daemon, const char *name);

/* What it has logged since its launch. Valid until the next call. */
const char *daemon_log(const struct daemon *daemon);

/* A session whose default device is the test device. */
ad_session *daemon_connect(const struct daemon *daemon);

/* The address that the flags `--listen tcp://127.0.0.1:0` led to. */
void daemon_tcp_address(const struct daemon *daemon, char *address, size_t capacity);

/* Runs a program to its end with stdout and stderr in `output`. Returns its exit status. */
int run_program(const char *const *arguments, char *output, size_t capacity);

/* Runs arrayctl against the daemon, with arguments that end with NULL. */
int run_arrayctl(const struct daemon *daemon, char *output, size_t capacity, ...);

void make_folder(char *path, size_t capacity);
void remove_folder(const char *path);
void sleep_ms(int milliseconds);

/* Replaces the file. */
void write_file(const char *path, const char *text);

/* Gives as much of the file's end as fits, or nothing if it is missing. */
void read_file(const char *path, char *text, size_t capacity);

/* For what happens soon but not at once: retries the condition for up to a minute. */
#define assert_eventually(condition)                       \
    for (int attempt = 0; !(condition); attempt++) {       \
        if (attempt == 6000)                               \
            fail_msg("never became true: %s", #condition); \
        sleep_ms(10);                                      \
    }

/* Fails with the library's message unless the status is AD_OK. */
#define assert_ok(status) check_ok((status), __FILE__, __LINE__)
void check_ok(ad_status status, const char *file, int line);

#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* Requires that status, and the library's message to contain the text. */
#define assert_fails(status, expected, text) \
    check_failure((status), (expected), (text), __FILE__, __LINE__)
void check_failure(ad_status status, ad_status expected, const char *text, const char *file,
                   int line);

#endif
