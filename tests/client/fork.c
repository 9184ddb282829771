/* A child's sessions are private copies. Children report through their exit status alone. */
#include "tests/client/fixture.h"
#include "tests/support/process.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORDS = 600000 };

static pid_t start_child(bool (*work)(ad_array *x), ad_array *x)
{
    const pid_t pid = fork();
    if (pid != 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const bool right = work(x);
    if (!right)
        fprintf(stderr, "the child's last error: %s\n", ad_last_error());
    _exit(right ? 0 : 1);
}

static bool succeeds(pid_t pid)
{
    int status;
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

/* Holds children back until the parent has done its part. */
static int gate[2];

static void close_gate(void)
{
    assert_int_equal(pipe2(gate, O_CLOEXEC), 0);
}

static void open_gate(void)
{
    close(gate[0]);
    close(gate[1]);
}

static bool await_gate(ad_array *x)
{
    (void)x;
    char byte;
    close(gate[1]);
    return read(gate[0], &byte, 1) == 0;
}

static bool check_and_change(ad_array *x)
{
    return await_gate(x) && total(x) == 45 && ad_multiply_inplace(x, ad_int(2)) == AD_OK &&
           total(x) == 90;
}

static void each_side_writes_its_own_copy(void **state)
{
    (void)state;
    ad_session *sessions[] = {session, connect_over_tcp()};
    for (int round = 0; round < 4; round++) {
        ad_array *x = ad_arange(sessions[round % 2], 0, 10, 1, AD_INT64, NULL);
        if (round < 2) /* in the later rounds it has not even been sent */
            assert_ok(ad_eval(AD_ARRAYS(x)));
        close_gate();
        const pid_t child = start_child(check_and_change, x);
        assert_ok(ad_add_inplace(x, ad_int(1)));
        assert_int_equal(total(x), 55);
        open_gate();
        assert_int_equal(process_wait(child), 0);
        assert_int_equal(total(x), 55);
    }
    ad_disconnect(sessions[1]);
}

static ad_array *base;

static bool write_through_view(ad_array *view)
{
    return ad_assign(view, ad_int(100)) == AD_OK && total(base) == 205;
}

static void views_still_alias_in_the_child(void **state)
{
    (void)state;
    base = iota(4);
    ad_array *view = ad_getitem(base, AD_INDEX(ad_range(0, 2)));
    assert_int_equal(process_wait(start_child(write_through_view, view)), 0);
    assert_int_equal(total(base), 6);
}

static bool transfer_once(uint32_t seed)
{
    uint32_t *sent = pattern(WORDS, seed), *received = pattern(WORDS, 0);
    ad_array *x = ad_asarray(session, sent, AD_SHAPE(WORDS), AD_UINT32, NULL);
    const bool right = ad_download(x, received, WORDS * sizeof *sent) == AD_OK &&
                       memcmp(sent, received, WORDS * sizeof *sent) == 0;
    ad_release(x);
    free(received);
    free(sent);
    return right;
}

static bool use_own_window(ad_array *x)
{
    return windows_mapped() == 0 && transfer_once(1) && windows_mapped() == 1 && total(x) == 45;
}

static bool beget_grandchildren(ad_array *x)
{
    return succeeds(start_child(use_own_window, x)) && use_own_window(x) &&
           succeeds(start_child(use_own_window, x));
}

static void grandchildren_inherit_too(void **state)
{
    (void)state;
    assert_true(transfer_once(2));
    assert_int_equal(process_wait(start_child(beget_grandchildren, iota(10))), 0);
    assert_true(transfer_once(3));
}

static bool await_gate_and_exec(ad_array *x)
{
    return await_gate(x) && execlp("sleep", "sleep", "600", (char *)NULL) == 0;
}

static void exit_and_exec_free_the_snapshot(void **state)
{
    (void)state;
    for (int execs = 0; execs < 2; execs++) {
        ad_array *x = iota(MIB);
        assert_ok(ad_eval(AD_ARRAYS(x)));
        close_gate();
        const pid_t child = start_child(execs ? await_gate_and_exec : await_gate, x);
        ad_release(x);
        assert_eventually(handles_after_flush() == 1);
        assert_true(device_figure("bytes_in_use") >= 8 * MIB);

        open_gate();
        assert_eventually(sessions_open() == 1 && device_figure("bytes_in_use") == 0);
        if (execs)
            kill(child, SIGKILL);
        assert_int_equal(process_wait(child), execs ? 128 + SIGKILL : 0);
    }
}

static void a_child_does_not_prolong_the_parents_session(void **state)
{
    (void)state;
    ad_array *x = iota(10);
    close_gate();
    const pid_t child = start_child(check_and_change, x);
    assert_eventually(sessions_open() == 2);
    ad_disconnect(session);
    session = NULL;
    assert_eventually(sessions_open() == 1);
    open_gate();
    assert_int_equal(process_wait(child), 0);
}

static atomic_bool stopping;

static void *work_until_stopped(void *x)
{
    bool right = true;
    for (uint32_t round = 0; right && !stopping; round++)
        right = total(x) == 45 && transfer_once(round);
    return right ? x : NULL;
}

static void forking_is_safe_while_other_threads_work(void **state)
{
    (void)state;
    ad_array *x = iota(10);
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work_until_stopped, x), 0);
    int failures = 0;
    for (int i = 0; i < 20; i++)
        failures += process_wait(start_child(use_own_window, x)) != 0;
    stopping = true;
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        failures += result == NULL;
    }
    assert_int_equal(failures, 0);
}

struct forker {
    bool is_upload;
    uint64_t at_bytes;
    pid_t child;
};

static bool fork_on_the_way(void *context, const ad_transfer *transfer)
{
    struct forker *forker = context;
    if (forker->child < 0 && transfer->is_upload == forker->is_upload &&
        transfer->bytes_done == forker->at_bytes && (forker->child = fork()) == 0)
        alarm(60);
    return true;
}

/* The child returns into the transfer, as it would from one of Python's signal handlers. */
static void a_transfer_goes_on_in_the_parent_alone(void **state)
{
    (void)state;
    enum { BYTES = 16 << 20, MANY = BYTES / sizeof(uint32_t) }; /* enough for copying threads */
    ad_session *remote = connect_over_tcp();
    const struct {
        ad_session *session;
        struct forker forker;
    } rows[] = {{session, {true, 2 * MIB, -1}},
                {session, {false, 2 * MIB, -1}},
                {session, {false, BYTES, -1}},
                {remote, {false, 2 * MIB, -1}}};
    uint32_t *sent = pattern(MANY, 4), *received = malloc(BYTES);
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct forker forker = rows[i].forker;
        memset(received, 0, BYTES);
        ad_set_progress(rows[i].session, fork_on_the_way, &forker);
        ad_array *x = ad_asarray(rows[i].session, sent, AD_SHAPE(MANY), AD_UINT32, NULL);
        const ad_status status = ad_download(x, received, BYTES);
        ad_set_progress(rows[i].session, NULL, NULL);
        if (forker.child == 0) {
            session = rows[i].session;
            const bool is_right = status == AD_ERROR_INTERRUPTED && transfer_once(5);
            ad_disconnect(remote);
            _exit(!is_right);
        }
        assert_ok(status);
        assert_memory_equal(sent, received, BYTES);
        assert_true(succeeds(forker.child));
    }
    free(received);
    free(sent);
    ad_disconnect(remote);
}

static bool outlive_the_daemon(ad_array *x)
{
    ad_set_progress(session, NULL, NULL);
    return use_own_window(x) && raise(SIGSTOP) == 0 && total(x) == INT64_MIN && transfer_once(6);
}

static pid_t survivor;

static bool start_survivor(void *x, const ad_transfer *transfer)
{
    if (!survivor && transfer->bytes_done > 0)
        survivor = start_child(outlive_the_daemon, x);
    return true;
}

static void the_parents_transfer_does_not_keep_a_child_from_renewal(void **state)
{
    (void)state;
    int status;
    struct daemon daemon;
    daemon_start(&daemon, NULL);
    session = daemon_connect(&daemon);
    ad_array *x = iota(10);
    ad_set_progress(session, start_survivor, x);
    assert_true(transfer_once(7));
    assert_true(waitpid(survivor, &status, WUNTRACED) == survivor && WIFSTOPPED(status));
    daemon_terminate(&daemon);
    daemon_launch(&daemon, NULL);
    kill(survivor, SIGCONT);
    assert_true(succeeds(survivor));
    ad_release(x);
    ad_disconnect(session);
    daemon_stop(&daemon);
}

static bool finds_the_session_lost(ad_array *x)
{
    return total(x) == INT64_MIN && ad_last_status() == AD_ERROR_CONNECTION &&
           strstr(ad_last_error(), "not copied at the fork");
}

static void a_session_that_cannot_be_copied_fails_in_the_child_alone(void **state)
{
    (void)state;
    ad_array *x = iota(10);
    const struct daemon_path socket = daemon_file(&server, "socket"),
                             hidden = daemon_file(&server, "hidden");
    assert_int_equal(rename(socket.text, hidden.text), 0);
    const int status = process_wait(start_child(finds_the_session_lost, x));
    assert_int_equal(rename(hidden.text, socket.text), 0);
    assert_int_equal(status, 0);
    assert_int_equal(total(x), 45);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(each_side_writes_its_own_copy),
        SESSION_TEST(views_still_alias_in_the_child),
        SESSION_TEST(grandchildren_inherit_too),
        SESSION_TEST(exit_and_exec_free_the_snapshot),
        SESSION_TEST(a_child_does_not_prolong_the_parents_session),
        SESSION_TEST(forking_is_safe_while_other_threads_work),
        SESSION_TEST(a_transfer_goes_on_in_the_parent_alone),
        cmocka_unit_test(the_parents_transfer_does_not_keep_a_child_from_renewal),
        SESSION_TEST(a_session_that_cannot_be_copied_fails_in_the_child_alone),
    };
    return cmocka_run_group_tests(tests, fixture_start, fixture_stop);
}
