/* Sessions across cuts, restarts and the program's end. */
#include "tests/client/fixture.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 60, WORDS = 300000 };

static char tcp_address[64], token[128];

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static int daemon_port(void)
{
    return (int)strtol(strrchr(tcp_address, ':') + 1, NULL, 10);
}

/* Passes so many bytes in all, and then hangs up on both. */
static void relay(int client, size_t budget)
{
    static char bytes[1 << 16];
    const struct sockaddr_in target = loopback(daemon_port());
    struct pollfd ends[2] = {{client, POLLIN, 0}, {socket(AF_INET, SOCK_STREAM, 0), POLLIN, 0}};
    bool is_open = connect(ends[1].fd, (const struct sockaddr *)&target, sizeof target) == 0;
    for (int i = 0; i < 2; i++)
        setsockopt(ends[i].fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    while (is_open && budget > 0 && poll(ends, 2, -1) > 0) {
        const int from = ends[1].revents != 0;
        const ssize_t count =
            read(ends[from].fd, bytes, budget < sizeof bytes ? budget : sizeof bytes);
        is_open = count > 0 && send(ends[!from].fd, bytes, (size_t)count, MSG_NOSIGNAL) == count;
        budget -= is_open ? (size_t)count : 0;
    }
    close(ends[0].fd);
    close(ends[1].fd);
}

static pid_t start_cutter(char *address, size_t capacity)
{
    static const size_t budgets[] = {90, 2000, 700001, 5, 171, 40000, 1300000, 200, 9000};
    struct sockaddr_in name = loopback(0);
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&name, sizeof name), 0);
    assert_int_equal(listen(listener, 8), 0);
    getsockname(listener, (struct sockaddr *)&name, &(socklen_t){sizeof name});
    snprintf(address, capacity, "tcp://127.0.0.1:%d", ntohs(name.sin_port));
    const pid_t cutter = fork();
    if (cutter == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (size_t i = 0;; i++)
            relay(accept(listener, NULL, NULL), budgets[i % COUNT(budgets)]);
    }
    close(listener);
    return cutter;
}

/* Returns NULL if every result was right. */
static void *count_and_copy(void *owner)
{
    uint32_t *words = pattern(WORDS, 1), *back = calloc(WORDS, sizeof *back);
    ad_scope_begin();
    ad_array *counter = ad_zeros(owner, AD_SHAPE(1), AD_INT64, NULL);
    ad_array *one = ad_ones(owner, AD_SHAPE(1), AD_INT64, NULL);
    bool is_right = true;
    for (int round = 1; round <= ROUNDS && is_right; round++) {
        is_right = ad_add_inplace(counter, one) == AD_OK && total(counter) == round;
        if (round % 20 != 0)
            continue;
        ad_array *copy = ad_asarray(owner, words, AD_SHAPE(WORDS), AD_UINT32, NULL);
        is_right &= ad_download(copy, back, WORDS * sizeof *back) == AD_OK &&
                    memcmp(words, back, WORDS * sizeof *back) == 0;
    }
    if (!is_right)
        fprintf(stderr, "%s\n", ad_last_error());
    ad_scope_end();
    free(words);
    free(back);
    return is_right ? NULL : owner;
}

static void threads_share_a_connection_that_keeps_dropping(void **state)
{
    (void)state;
    char address[64];
    const pid_t cutter = start_cutter(address, sizeof address);
    ad_session *far = ad_connect_with_token(address, token);
    assert_non_null(far);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_and_copy, far), 0);
    for (int i = 0; i < THREADS; i++) {
        void *failure;
        pthread_join(threads[i], &failure);
        assert_null(failure);
    }
    kill(cutter, SIGKILL);
    waitpid(cutter, NULL, 0);
    ad_disconnect(far);
    char output[256];
    assert_int_equal(
        run_arrayctl(&server, output, sizeof output, "kill", "--user", "token:far", NULL), 0);
}

static int option_of(int socket, int level, int name)
{
    int value = 0;
    getsockopt(socket, level, name, &value, &(socklen_t){sizeof value});
    return value;
}

static int socket_to_daemon(void)
{
    for (int socket = 3; socket < 256; socket++) {
        struct sockaddr_in peer = {0};
        if (getpeername(socket, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
            peer.sin_family == AF_INET && ntohs(peer.sin_port) == daemon_port())
            return socket;
    }
    return -1;
}

static void a_silent_peer_is_noticed_and_a_disconnection_frees(void **state)
{
    (void)state;
    ad_session *far = ad_connect_with_token(tcp_address, token);
    const int socket = socket_to_daemon();
    assert_true(option_of(socket, SOL_SOCKET, SO_KEEPALIVE));
    assert_int_equal(option_of(socket, IPPROTO_TCP, TCP_KEEPIDLE), 60);
    assert_int_equal(option_of(socket, IPPROTO_TCP, TCP_USER_TIMEOUT), 120000);
    assert_int_equal(sessions_open(), 1);
    shutdown(socket, SHUT_RDWR);
    ad_disconnect(far);
    assert_eventually(sessions_open() == 0);
}

static void returning_from_main_frees(void **state)
{
    (void)state;
    char output[256];
    const char *program = build_path("tests/bin/test_client_resume");
    setenv("ARRAYD_TOKEN", token, 1);
    assert_int_equal(
        run_program((const char *[]){program, tcp_address, NULL}, output, sizeof output), 0);
    unsetenv("ARRAYD_TOKEN");
    assert_eventually(sessions_open() == 0);
}

static void a_restart_loses_arrays_and_renews_the_session(void **state)
{
    (void)state;
    struct daemon daemon;
    daemon_start(&daemon, NULL);
    ad_session *same = daemon_connect(&daemon);
    uint32_t *words = pattern(MIB, 0), *back = malloc(MIB * sizeof *back);
    for (int life = 0; life < 2; life++) {
        ad_scope_begin();
        ad_array *old = ad_asarray(same, words, AD_SHAPE(MIB), AD_UINT32, NULL);
        ad_array *small = ad_ones(same, AD_SHAPE(1), AD_INT64, NULL);
        for (int i = 0; i < 20; i++) /* enough for a slate */
            assert_int_equal(total(small), 1);
        (life ? daemon_kill : daemon_terminate)(&daemon);
        assert_fails(ad_eval(1, &old), AD_ERROR_CONNECTION, "session lost");
        assert_refused(ad_ones(same, AD_SHAPE(1), AD_INT8, NULL), AD_ERROR_CONNECTION,
                       "cannot reconnect");
        daemon_launch(&daemon, NULL);

        ad_array *fresh = ad_asarray(same, words, AD_SHAPE(MIB), AD_UINT32, NULL);
        assert_ok(ad_download(fresh, back, MIB * sizeof *back));
        assert_memory_equal(words, back, MIB * sizeof *back);
        assert_int_equal(windows_mapped(), 1);
        assert_fails(ad_download(old, back, MIB * sizeof *back), AD_ERROR_CONNECTION,
                     "session lost");
        assert_refused(ad_add(fresh, old), AD_ERROR_CONNECTION, "session lost");
        ad_scope_end();
    }
    free(words);
    free(back);
    ad_disconnect(same);
    daemon_stop(&daemon);
}

static int start(void **state)
{
    const int result = fixture_start(state);
    daemon_tcp_address(&server, tcp_address, sizeof tcp_address);
    assert_int_equal(run_arrayctl(&server, token, sizeof token, "token", "add", "far", NULL), 0);
    token[strcspn(token, "\n")] = '\0';
    return result;
}

int main(int argc, char **argv)
{
    static ad_array *volatile kept;
    if (argc > 1) {
        kept = ad_ones(ad_connect(argv[1]), AD_SHAPE(3), AD_INT64, NULL);
        return total(kept) != 3;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_connection_that_keeps_dropping),
        cmocka_unit_test(a_silent_peer_is_noticed_and_a_disconnection_frees),
        cmocka_unit_test(returning_from_main_frees),
        cmocka_unit_test(a_restart_loses_arrays_and_renews_the_session),
    };
    return cmocka_run_group_tests(tests, start, fixture_stop);
}
