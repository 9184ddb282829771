/* The default address and the private daemon. Each test installs the client in a folder of its
 * own, beside a script that records each start and keeps the daemon's files in that folder. */
#include "proto/address.h"
#include "tests/client/fixture.h"
#include "tests/support/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOTICE "started a private daemon"

enum { MAX_STARTS = 8 };

static struct daemon root;
static char output[8192];

static void install(const char *built, const char *name)
{
    const struct daemon_path target = daemon_file(&root, name);
    const char *const copy[] = {"install", "-D", build_path(built), target.text, NULL};
    assert_int_equal(run_program(copy, output, sizeof output), 0);
}

static void install_script(const char *text)
{
    write_file(daemon_file(&root, "bin/arrayd").text, text);
    assert_int_equal(chmod(daemon_file(&root, "bin/arrayd").text, 0700), 0);
}

static int set_up(void **state)
{
    (void)state;
    char script[8192];
    daemon_prepare(&root);
    install("bin/arrayctl", "bin/arrayctl");
    snprintf(script, sizeof script,
             "#!/bin/sh\ncd '%s'\necho $$ >> starts\necho \"$@\" $NOTIFY_SOCKET > flags\nexec '%s' "
             "--backend cpu "
             "--config /dev/null --state-dir state --cache-dir cache \"$@\"\n",
             root.folder, build_path("bin/arrayd"));
    install_script(script);
    setenv("XDG_RUNTIME_DIR", root.folder, 1);
    setenv("NOTIFY_SOCKET", daemon_file(&root, "manager").text, 1); /* not to be passed on */
    unsetenv("CUDA_VISIBLE_DEVICES");
    return 0;
}

static int started(pid_t pids[MAX_STARTS])
{
    char text[256], *next = text;
    read_file(daemon_file(&root, "starts").text, text, sizeof text);
    int count = 0;
    while (count < MAX_STARTS && (pids[count] = (pid_t)strtol(next, &next, 10)) > 0)
        count++;
    return count;
}

/* As the subreaper this process is their parent, so an id that it can wait for is still theirs. */
static int tear_down(void **state)
{
    (void)state;
    pid_t pids[MAX_STARTS];
    for (int i = started(pids) - 1; i >= 0; i--) {
        if (waitpid(pids[i], NULL, WNOHANG) != 0)
            continue;
        kill(pids[i], SIGTERM);
        assert_int_equal(process_wait(pids[i]), 0);
    }
    remove_folder(root.folder);
    return 0;
}

static int arrayctl(const char *command)
{
    const struct daemon_path program = daemon_file(&root, "bin/arrayctl");
    return run_program((const char *[]){program.text, command, NULL}, output, sizeof output);
}

static void the_library_starts_one_and_detaches_it(void **state)
{
    (void)state;
    install("lib/libarrayd.so", "lib/libarrayd.so");
    void *library = dlopen(daemon_file(&root, "lib/libarrayd.so").text, RTLD_NOW);
    assert_non_null(library);
    ad_session *(*connect_copy)(const char *) = dlsym(library, "ad_connect");
    void (*disconnect_copy)(ad_session *) = dlsym(library, "ad_disconnect");

    int inheritable[2];
    assert_int_equal(pipe2(inheritable, O_NONBLOCK), 0);
    ad_session *connected = connect_copy(NULL);
    assert_non_null(connected);
    close(inheritable[1]);
    assert_int_equal(read(inheritable[0], output, 1), 0);
    close(inheritable[0]);

    pid_t pids[MAX_STARTS] = {0};
    assert_int_equal(started(pids), 1);
    assert_int_not_equal(getsid(pids[0]), getsid(0));
    assert_int_equal(waitpid(-1, NULL, WNOHANG), 0);
    read_file(daemon_file(&root, "flags").text, output, sizeof output);
    assert_contains(output, "--idle-exit 10m\n");

    glob_t found;
    struct stat facts;
    assert_int_equal(glob(daemon_file(&root, "arrayd/*").text, 0, NULL, &found), 0);
    assert_int_equal(stat(found.gl_pathv[0], &facts), 0);
    globfree(&found);
    assert_int_equal(facts.st_mode, S_IFDIR | 0700);
    disconnect_copy(connected);
}

static void only_info_starts_one_and_says_so_once(void **state)
{
    (void)state;
    pid_t pids[MAX_STARTS];
    assert_int_equal(arrayctl("status"), 1);
    assert_contains(output, "no daemon is running");
    assert_int_equal(arrayctl("info"), 0);
    assert_contains(output, NOTICE);
    assert_int_equal(arrayctl("info"), 0);
    assert_null(strstr(output, NOTICE));
    assert_int_equal(arrayctl("status"), 0);
    assert_int_equal(started(pids), 1);

    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    assert_int_equal(arrayctl("info"), 0);
    assert_int_equal(started(pids), 2);
}

static void programs_that_start_together_share_one(void **state)
{
    (void)state;
    const struct daemon_path program = daemon_file(&root, "bin/arrayctl");
    const int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    pid_t clients[6], pids[MAX_STARTS];
    for (size_t i = 0; i < COUNT(clients); i++)
        clients[i] = process_start((const char *[]){program.text, "info", NULL}, sink);
    close(sink);
    for (size_t i = 0; i < COUNT(clients); i++)
        assert_int_equal(process_wait(clients[i]), 0);
    assert_int_equal(started(pids), 1);
}

static void one_that_exits_or_dies_is_replaced(void **state)
{
    (void)state;
    static const int signals[] = {SIGTERM, SIGKILL};
    pid_t pids[MAX_STARTS];
    assert_int_equal(arrayctl("info"), 0);
    for (size_t i = 0; i < COUNT(signals); i++) {
        const int count = started(pids);
        assert_in_range(count, i + 1, MAX_STARTS);
        kill(pids[i], signals[i]);
        assert_int_equal(arrayctl("info"), 0); /* this races with the exit */
        process_wait(pids[i]);
        assert_int_equal(arrayctl("info"), 0);
    }
    assert_int_equal(started(pids), 3);
}

static void it_is_looked_for_on_the_path(void **state)
{
    (void)state;
    install("bin/arrayctl", "far/away/arrayctl");
    const struct daemon_path program = daemon_file(&root, "far/away/arrayctl");
    char path[256] = "PATH=";
    const char *const command[] = {"env", path, program.text, "info", NULL};
    assert_int_equal(run_program(command, output, sizeof output), 1);
    assert_contains(output, "nor on PATH");
    snprintf(path, sizeof path, "PATH=%s/far:%s/bin", root.folder, root.folder);
    assert_int_equal(run_program(command, output, sizeof output), 0);
    assert_contains(output, NOTICE);
}

static void a_failed_start_points_to_the_log(void **state)
{
    (void)state;
    install_script("#!/bin/sh\necho no luck >&2\nexit 1\n");
    assert_int_equal(arrayctl("info"), 1);
    glob_t found;
    assert_int_equal(glob(daemon_file(&root, "arrayd/*/log").text, 0, NULL, &found), 0);
    assert_contains(output, found.gl_pathv[0]);
    read_file(found.gl_pathv[0], output, sizeof output);
    globfree(&found);
    assert_string_equal(output, "no luck\n");
}

static void the_users_own_daemon_or_a_given_address_comes_first(void **state)
{
    (void)state;
    char address[160];
    pid_t pids[MAX_STARTS];
    assert_int_equal(mkdir(daemon_file(&root, "arrayd").text, 0700), 0);
    snprintf(address, sizeof address, "unix:%s/arrayd/" ADDRESS_SOCKET_NAME, root.folder);
    struct daemon own;
    daemon_start(&own, (const char *[]){"--listen", address, NULL});
    assert_int_equal(arrayctl("info"), 0);
    assert_contains(output, own.address);

    setenv("ARRAYD_ADDRESS", root.address, 1);
    const int status = arrayctl("info");
    unsetenv("ARRAYD_ADDRESS");
    assert_int_equal(status, 1);
    assert_contains(output, root.address);
    assert_int_equal(started(pids), 0);
    daemon_stop(&own);
}

static void a_folder_that_others_can_enter_is_refused(void **state)
{
    (void)state;
    assert_int_equal(mkdir(daemon_file(&root, "arrayd").text, 0700), 0);
    assert_int_equal(chmod(daemon_file(&root, "arrayd").text, 0777), 0);
    assert_int_equal(arrayctl("info"), 1);
    assert_contains(output, "you alone");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    if (access(ADDRESS_SYSTEM_FOLDER, F_OK) == 0 || access(ADDRESS_SYSTEM_CONFIG, F_OK) == 0) {
        puts("skipped: the default address leads to this machine's own daemon");
        return TEST_SKIPPED;
    }
    unsetenv("ARRAYD_ADDRESS");
    unsetenv("ARRAYD_DEVICE");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const struct CMUnitTest tests[] = {
        TEST(the_library_starts_one_and_detaches_it),
        TEST(only_info_starts_one_and_says_so_once),
        TEST(programs_that_start_together_share_one),
        TEST(one_that_exits_or_dies_is_replaced),
        TEST(it_is_looked_for_on_the_path),
        TEST(a_failed_start_points_to_the_log),
        TEST(the_users_own_daemon_or_a_given_address_comes_first),
        TEST(a_folder_that_others_can_enter_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
