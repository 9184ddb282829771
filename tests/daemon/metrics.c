/* The Prometheus page, and the server behind it. */
#include "tests/daemon/fixture.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define REQUEST "GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n"

enum { CANNOT_RUN = 127, PATIENCE_MS = 60000 };

static struct scene scene;
static char server[64], answer[1 << 20];

static int set_up(void **state)
{
    (void)state;
    scene_start(&scene, FLAGS("--metrics", "127.0.0.1:0", "--listen", "tcp://127.0.0.1:0"));
    daemon_cap(&scene.daemon);
    const char *log = daemon_log(&scene.daemon);
    assert_contains(log, "metrics are at http://127.0.0.1:");
    const char *host = strstr(log, "http://") + strlen("http://");
    snprintf(server, sizeof server, "tcp://%.*s", (int)strcspn(host, "/"), host);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    scene_stop(&scene);
    return 0;
}

/* Reads until the daemon hangs up, and closes. */
static const char *finish(struct raw *raw)
{
    size_t used = 0;
    for (ssize_t count = 1; count > 0; used += count > 0 ? (size_t)count : 0) {
        assert_int_equal(poll(&(struct pollfd){raw->socket, POLLIN, 0}, 1, PATIENCE_MS), 1);
        count = read(raw->socket, answer + used, sizeof answer - 1 - used);
    }
    answer[used] = '\0';
    raw_close(raw);
    return answer;
}

static const char *ask(const char *request)
{
    struct raw raw;
    raw_open(&raw, server);
    raw_send(&raw, request, strlen(request));
    return finish(&raw);
}

static const char *scrape(void)
{
    assert_contains(ask(REQUEST), "HTTP/1.1 200 OK\r\n");
    const char *body = strstr(answer, "\r\n\r\n") + 4;
    assert_int_equal(strtoull(strstr(answer, "Length: ") + strlen("Length: "), NULL, 10),
                     strlen(body));
    return body;
}

/* `series` may have a %s for the test device. */
static double sample(const char *series)
{
    char start[256] = "\n";
    snprintf(start + 1, sizeof start - 1, series, test_device());
    const char *body = scrape();
    assert_contains(body, start);
    return strtod(strstr(body, start) + strlen(start), NULL);
}

static void start_user(struct raw *raw, int number)
{
    char tcp[64], token[128];
    daemon_tcp_address(&scene.daemon, tcp, sizeof tcp);
    assert_true(
        read_string(raw_result(&scene.admin, "token_add", "['u%d']", number), token, sizeof token));
    raw_open(raw, tcp);
    raw_result(raw, "hello", "[{'version': 1, 'token': '%s', 'command': 'secret\"}\n'}]", token);
}

static void figures_follow_what_users_do(void **state)
{
    (void)state;
    struct raw raw;
    start_user(&raw, 1);
    store(&raw, 1, 3 * MIB);
    assert_true(sample("arrayd_user_stored_bytes{user=\"token:u1\"} ") == 3 * MIB);
    assert_true(sample("arrayd_device_used_bytes{device=\"%s\"} ") >= 3 * MIB);
    assert_true(sample("arrayd_connections ") == 3);
    assert_contains(scrape(), "arrayd_user_quota_bytes{user=\"token:u1\"} +Inf\n");
    assert_null(strstr(scrape(), "secret"));

    start_runaway(&raw, test_device());
    assert_true(sample("arrayd_user_queued_jobs{user=\"token:u1\",device=\"%s\"} ") > 0);
    raw_close(&raw);
    assert_eventually(sample("arrayd_user_queued_jobs{user=\"token:u1\",device=\"%s\"} ") == 0);
    assert_true(sample("arrayd_user_busy_seconds_total{user=\"token:u1\",device=\"%s\"} ") > 0);
    assert_true(sample("arrayd_user_sessions{user=\"token:u1\"} ") == 0);

    assert_true(sample("arrayd_draining ") == 0);
    raw_result(&scene.admin, "drain", "[true]");
    assert_true(sample("arrayd_draining ") == 1);
}

static void promtool_accepts_the_page(void **state)
{
    (void)state;
    char output[4096];
    const struct daemon_path page = daemon_file(&scene.daemon, "page");
    write_file(page.text, scrape());
    const int status =
        run_program(FLAGS("sh", "-c", "\"${PROMTOOL:-promtool}\" check metrics <\"$0\"", page.text),
                    output, sizeof output);
    if (status == CANNOT_RUN) {
        print_message("promtool is missing; put it on PATH, or name it in PROMTOOL\n");
        skip();
    }
    assert_string_equal(output, "");
    assert_int_equal(status, 0);
}

static void late_users_share_a_label(void **state)
{
    (void)state;
    enum { USERS = 258 }; /* with the administrator, three too many */
    static struct raw users[USERS];
    for (int i = 0; i < USERS; i++)
        start_user(&users[i], i);
    assert_true(sample("arrayd_user_sessions{user=\"token:u254\"} ") == 1);
    assert_true(sample("arrayd_user_sessions{user=\"other\"} ") == 3);
    assert_null(strstr(scrape(), "token:u255"));
    for (int i = 0; i < USERS; i++)
        raw_close(&users[i]);
}

static void requests_get_their_statuses(void **state)
{
    (void)state;
    static char endless[100000];
    memset(endless, 'a', sizeof endless - 1);
    static const struct {
        const char *request, *status;
        bool has_body;
    } cases[] = {
        {"GET /metrics?x=1 HTTP/1.0\n\n", "200", true},
        {"HEAD /metrics HTTP/1.1\r\n\r\n", "200", false},
        {"GET / HTTP/1.1\r\n\r\n", "404", false},
        {"GET /metricsx HTTP/1.1\r\n\r\n", "404", false},
        {"POST /metrics HTTP/1.1\r\nContent-Length: 1\r\n\r\nx", "405", false},
        {"GET /metrics\r\n\r\n", "400", false},
        {"\r\n\r\n", "400", false},
        {"\xff\x01 \n\n", "400", false},
        {endless, "431", false},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_memory_equal(ask(cases[i].request) + strlen("HTTP/1.1 "), cases[i].status, 3);
        assert_int_equal(strstr(answer, "# TYPE") != NULL, cases[i].has_body);
    }

    struct raw raw;
    raw_open(&raw, server);
    for (const char *byte = REQUEST; *byte; byte++, sleep_ms(1))
        raw_send(&raw, byte, 1);
    shutdown(raw.socket, SHUT_WR);
    assert_contains(finish(&raw), "\narrayd_user_busy_seconds_total");
}

static void silent_connections_make_way_and_expire(void **state)
{
    (void)state;
    struct raw silent[40], last;
    for (size_t i = 0; i < COUNT(silent); i++)
        raw_open(&silent[i], server);
    assert_contains(scrape(), "arrayd_build_info{release=\"" ARRAYD_VERSION "\"} 1\n");
    for (size_t i = 0; i < COUNT(silent) - 16; i++)
        assert_true(raw_has_input(&silent[i]));
    for (size_t i = 0; i < COUNT(silent); i++)
        assert_string_equal(finish(&silent[i]), "");

    raw_open(&last, server);
    scrape();
    scene_stop(&scene);
    raw_close(&last);
}

static void a_bad_or_taken_address_stops_the_start(void **state)
{
    (void)state;
    struct daemon second;
    daemon_prepare(&second);
    daemon_expect_refusal(&second, FLAGS("--metrics", "9420"), "'9420' is not HOST:PORT");
    daemon_expect_refusal(&second, FLAGS("--metrics", server + strlen("tcp://")),
                          "metrics: cannot listen");
    remove_folder(second.folder);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(figures_follow_what_users_do),
        TEST(promtool_accepts_the_page),
        TEST(late_users_share_a_label),
        TEST(requests_get_their_statuses),
        cmocka_unit_test_setup(silent_connections_make_way_and_expire, set_up),
        TEST(a_bad_or_taken_address_stops_the_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
