/* Who may connect, and who may administer. */
#include "tests/daemon/fixture.h"
#include "tests/daemon/workload.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define WITH_TCP FLAGS("--listen", "tcp://127.0.0.1:0")

enum { NOBODY = 65534 };

struct secret {
    char text[256];
};

static struct scene scene;
static char tcp[64];

static int set_up(void **state)
{
    (void)state;
    scene_start(&scene, WITH_TCP);
    daemon_tcp_address(&scene.daemon, tcp, sizeof tcp);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    scene_stop(&scene);
    return 0;
}

static struct secret add_token(const struct daemon *daemon, const char *name)
{
    struct secret secret;
    assert_int_equal(
        run_arrayctl(daemon, secret.text, sizeof secret.text, "token", "add", name, NULL), 0);
    secret.text[strcspn(secret.text, "\n")] = '\0';
    return secret;
}

static void assert_admitted(const struct secret *secret)
{
    ad_session *session = ad_connect_with_token(tcp, secret->text);
    assert_ok(ad_set_default_device(session, test_device()));
    assert_true(workload_run(session, 1, WORKLOAD_LARGE));
    ad_disconnect(session);
}

static void assert_turned_away(const char *token)
{
    assert_null(ad_connect_with_token(tcp, token));
    assert_fails(ad_last_status(), AD_ERROR_DENIED, "token");
}

static void assert_user(const struct raw *raw, const char *expected)
{
    char user[96];
    assert_true(read_string(read_entry(&raw->message.result, "user"), user, sizeof user));
    assert_string_equal(user, expected);
}

static void assert_no_administrator(struct raw *raw)
{
    static const char *const rows[][2] = {
        {"gc", "[]"}, {"token_add", "['eve']"}, {"token_list", "[]"}, {"token_revoke", "['ada']"}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        raw_call(raw, rows[i][0], "%s", rows[i][1]);
        assert_raw_error(raw, AD_ERROR_DENIED, "administrator");
    }
}

static void tcp_needs_the_right_token(void **state)
{
    (void)state;
    struct secret ada = add_token(&scene.daemon, "ada");
    assert_admitted(&ada);
    assert_turned_away(NULL);
    assert_turned_away("");
    assert_turned_away("ada");
    ada.text[20] ^= 1;
    assert_turned_away(ada.text);
    assert_null(strstr(daemon_log(&scene.daemon), ada.text + 21));

    struct raw client;
    raw_open(&client, tcp);
    raw_request(&client, "hello", "[{'version': 1, 'token': 5}]");
    expect_dismissal(&client, AD_ERROR_DENIED, "token");
    raw_close(&client);
}

static void revoking_a_token_ends_its_sessions_alone(void **state)
{
    (void)state;
    const struct secret ada = add_token(&scene.daemon, "ada"),
                        bob = add_token(&scene.daemon, "bob");
    struct raw revoked, kept;
    raw_start(&revoked, tcp, ada.text);
    assert_user(&revoked, "token:ada");
    raw_start(&kept, tcp, bob.text);
    store(&revoked, 1, MIB);
    store(&kept, 1, MIB);

    char output[1024];
    assert_int_equal(
        run_arrayctl(&scene.daemon, output, sizeof output, "token", "revoke", "ada", NULL), 0);
    expect_dismissal(&revoked, AD_ERROR_DENIED, "revoked");
    assert_turned_away(ada.text);
    assert_int_equal(read_element(&kept, 1, 9), 9);
    const msgpack_object *list = raw_result(&scene.admin, "token_list", "[]");
    assert_int_equal(list->via.array.size, 1);
    assert_true(raw_figure(raw_named(list, "bob"), "created") > 0);
    raw_close(&revoked);
    raw_close(&kept);
}

static void a_token_is_never_an_administrator(void **state)
{
    (void)state;
    const struct secret ada = add_token(&scene.daemon, "ada");
    struct raw client;
    raw_start(&client, tcp, ada.text);
    assert_no_administrator(&client);
    assert_int_equal(session_count(&client), 1);
    assert_int_not_equal(raw_call(&client, "window", "[]"), AD_OK);
    raw_close(&client);

    struct secret owner;
    char user[32];
    snprintf(user, sizeof user, "unix:%u", geteuid());
    assert_true(read_string(raw_result(&scene.admin, "token_add", "['owner', %u]", geteuid()),
                            owner.text, sizeof owner.text));
    raw_start(&client, tcp, owner.text);
    assert_user(&client, user);
    assert_no_administrator(&client);
    raw_close(&client);
}

static void a_listener_can_have_no_administrator(void **state)
{
    (void)state;
    struct daemon daemon;
    char address[160];
    daemon_prepare(&daemon);
    snprintf(address, sizeof address, "unix:%s", daemon_file(&daemon, "guests").text);
    daemon_launch(&daemon, FLAGS("--listen-no-admin", address));
    struct raw guest, admin;
    raw_start(&guest, address, NULL);
    assert_no_administrator(&guest);
    store(&guest, 1, MIB);
    raw_start(&admin, daemon.address, NULL);
    raw_result(&admin, "gc", "[]");
    raw_close(&guest);
    raw_close(&admin);
    daemon_stop(&daemon);
}

/* Returns errno. */
static int connect_as(gid_t group, const char *path)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path, sizeof name.sun_path, "%.100s", path);
    const int client = socket(AF_UNIX, SOCK_STREAM, 0);
    assert_true(setegid(group) == 0 && seteuid(NOBODY) == 0);
    const int cause = connect(client, (struct sockaddr *)&name, sizeof name) == 0 ? 0 : errno;
    assert_true(seteuid(0) == 0 && setegid(0) == 0);
    close(client);
    return cause;
}

static void the_socket_admits_its_group(void **state)
{
    (void)state;
    if (geteuid() != 0)
        skip();
    struct daemon daemon;
    daemon_start(&daemon, FLAGS("--socket-group", "54321"));
    assert_int_equal(chmod(daemon.folder, 0711), 0);
    assert_int_equal(connect_as(54321, daemon_file(&daemon, "socket").text), 0);
    assert_int_equal(connect_as(0, daemon_file(&daemon, "socket").text), EACCES);
    daemon_stop(&daemon);
}

static void another_unix_user_is_no_administrator(void **state)
{
    (void)state;
    if (geteuid() != 0)
        skip();
    const char *path = scene.daemon.address + strlen("unix:");
    assert_int_equal(chmod(scene.daemon.folder, 0711), 0);
    assert_int_equal(chown(path, NOBODY, -1), 0);
    struct raw client;
    assert_int_equal(seteuid(NOBODY), 0);
    raw_start(&client, scene.daemon.address, NULL);
    assert_int_equal(seteuid(0), 0);
    assert_user(&client, "unix:65534");
    assert_no_administrator(&client);
    assert_int_equal(session_count(&client), 1);
    assert_eventually(session_count(&scene.admin) == 3);
    raw_close(&client);
}

static void tokens_survive_a_crash(void **state)
{
    (void)state;
    struct daemon daemon;
    daemon_start(&daemon, NULL);
    const struct secret ada = add_token(&daemon, "ada"), bob = add_token(&daemon, "bob");
    char output[1024];
    assert_int_equal(run_arrayctl(&daemon, output, sizeof output, "token", "revoke", "bob", NULL),
                     0);
    daemon_kill(&daemon);

    daemon_launch(&daemon, WITH_TCP);
    daemon_tcp_address(&daemon, tcp, sizeof tcp);
    assert_admitted(&ada);
    assert_turned_away(bob.text);
    daemon_terminate(&daemon);

    write_file(daemon_file(&daemon, "state/tokens").text, "arrayd-tokens 1\nada\n");
    daemon_expect_refusal(&daemon, NULL, "tokens is damaged at line 2");
    remove_folder(daemon.folder);
}

/* No machine has these addresses, so a daemon that failed to refuse would still expose nothing. */
static void tcp_beyond_loopback_is_refused(void **state)
{
    (void)state;
    struct daemon daemon;
    daemon_prepare(&daemon);
    daemon_expect_refusal(&daemon, FLAGS("--listen", "tcp://192.0.2.1:0"), "--allow-remote-tcp");
    daemon_expect_refusal(&daemon, FLAGS("--listen", "tcp://[2001:db8::1]:0"),
                          "--allow-remote-tcp");
    remove_folder(daemon.folder);

    enum { BAD_SETTINGS = 2 }; /* after which systemd does not start it again */
    char output[512];
    const char *const check[] = {build_path("bin/arrayd"), "--check", "--listen=tcp://192.0.2.1:0",
                                 NULL};
    assert_int_equal(run_program(check, output, sizeof output), BAD_SETTINGS);
}

static void connections_are_limited(void **state)
{
    (void)state;
    scene_start(&scene, FLAGS("--max-connections", "3"));
    daemon_cap(&scene.daemon);
    ad_session *third = daemon_connect(&scene.daemon);
    assert_null(ad_connect(scene.daemon.address));
    assert_fails(ad_last_status(), AD_ERROR_CONNECTION, "limit of 3 connections");
    ad_disconnect(third);
    assert_eventually((third = ad_connect(scene.daemon.address)));
    ad_disconnect(third);
    scene_stop(&scene);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    unsetenv("ARRAYD_TOKEN");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_listener_can_have_no_administrator),
        cmocka_unit_test(the_socket_admits_its_group),
        TEST(tcp_needs_the_right_token),
        TEST(revoking_a_token_ends_its_sessions_alone),
        TEST(a_token_is_never_an_administrator),
        TEST(another_unix_user_is_no_administrator),
        cmocka_unit_test(tokens_survive_a_crash),
        cmocka_unit_test(tcp_beyond_loopback_is_refused),
        cmocka_unit_test(connections_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
