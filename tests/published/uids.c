/* Two real Unix users on one daemon. Needs root, to become them. */
#include "tests/published/fixture.h"
#include "tests/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define KEY "<000102030405060708090a0b0c0d0e0f>"

enum { FIRST_UID = 61001 };

static struct daemon server;
static struct person {
    uid_t uid;
    uint64_t session;
    struct raw raw;
} people[2];

/* Whether the action succeeds in a child process that has become the user. */
static bool succeeds_as(uid_t uid, bool (*action)(const void *context), const void *context)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(setgroups(0, NULL) != 0 || setgid(uid) != 0 || setuid(uid) != 0 || !action(context));
    return child > 0 && process_wait(child) == 0;
}

static bool connect_socket(const void *socket)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", server.folder);
    return connect(*(const int *)socket, (struct sockaddr *)&address, sizeof address) == 0;
}

/* A connection belongs to the user whose process made it. */
static void open_as(struct raw *raw, uid_t uid)
{
    const int shared = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_true(succeeds_as(uid, connect_socket, &shared));
    raw_open(raw, server.address);
    assert_int_equal(dup3(shared, raw->socket, O_CLOEXEC), raw->socket);
    close(shared);
}

static int set_up(void **state)
{
    (void)state;
    daemon_start(&server, FLAGS(NO_FLOOR));
    assert_int_equal(chmod(server.folder, 0755), 0);
    assert_int_equal(chmod(daemon_file(&server, "socket").text, 0666), 0);
    for (int i = 0; i < 2; i++) {
        char user[32], expected[32];
        people[i].uid = FIRST_UID + i;
        open_as(&people[i].raw, people[i].uid);
        const msgpack_object *hello = raw_result(&people[i].raw, "hello", "[{'version': 1}]");
        people[i].session = raw_figure(hello, "session");
        snprintf(expected, sizeof expected, "unix:%u", people[i].uid);
        assert_true(read_string(read_entry(hello, "user"), user, sizeof user));
        assert_string_equal(user, expected);
    }
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    raw_close(&people[0].raw);
    raw_close(&people[1].raw);
    daemon_stop(&server);
    return 0;
}

static void handles(struct person *owner, struct person *other)
{
    static const char *const rows[][2] = {{"read", "[7, 0, 4]"},
                                          {"describe", "[7]"},
                                          {"eval", "[[7]]"},
                                          {"write", "[7, 0, <00000000>]"},
                                          {"publish", "['taken', 7]"}};
    store(&owner->raw, 7, 64);
    for (size_t i = 0; i < COUNT(rows); i++)
        assert_int_equal(raw_call(&other->raw, rows[i][0], "%s", rows[i][1]), AD_ERROR_HANDLE);
    raw_notify(&other->raw, "copy", "[[8], 7]");
    assert_int_equal(raw_call(&other->raw, "eval", "[[8]]"), AD_ERROR_HANDLE);
    release(&other->raw, 7);
    raw_result(&other->raw, "status", "[]");
    assert_int_equal(read_element(&owner->raw, 7, 3), 3);
    release(&owner->raw, 7);
}

static bool is_refused(const void *path)
{
    return open(path, O_RDONLY | O_CLOEXEC) < 0 && errno == EACCES;
}

/* All that the other user can learn about the name. */
struct answers {
    struct error attach, unpublish;
    size_t listed;
};

static struct answers ask_about(const struct person *owner, struct raw *raw)
{
    struct answers answers;
    raw_call(raw, "attach", "[[1], 'unix:%u/secret']", owner->uid);
    answers.attach = raw->error;
    raw_call(raw, "unpublish", "['unix:%u/secret']", owner->uid);
    answers.unpublish = raw->error;
    answers.listed = raw_result(raw, "published", "[]")->via.array.size;
    assert_int_equal(answers.attach.status, AD_ERROR_MISSING);
    assert_int_equal(answers.unpublish.status, AD_ERROR_MISSING);
    return answers;
}

static void private_names(struct person *owner, struct person *other)
{
    const struct answers missing = ask_about(owner, &other->raw);
    store(&owner->raw, 1, 64);
    raw_result(&owner->raw, "publish", "['secret', 1, false, true]");
    const struct answers hidden = ask_about(owner, &other->raw);
    assert_string_equal(hidden.attach.text, missing.attach.text);
    assert_string_equal(hidden.unpublish.text, missing.unpublish.text);
    assert_int_equal(hidden.listed, missing.listed);
    assert_int_equal(raw_call(&other->raw, "attach", "[[1], 'secret']"), AD_ERROR_MISSING);

    char path[PATH_MAX];
    assert_int_equal(find_files(&server, ".array", path), 1);
    assert_true(succeeds_as(other->uid, is_refused, path));

    raw_result(&owner->raw, "publish", "['secret', 1, true]");
    raw_result(&other->raw, "attach", "[[1], 'unix:%u/secret']", owner->uid);
    assert_int_equal(read_element(&other->raw, 1, 5), 5);
    assert_int_equal(raw_result(&other->raw, "published", "[]")->via.array.size, 1);
    raw_result(&owner->raw, "unpublish", "['secret']");
}

/* Leaves a used buffer of 1 MiB as the only one in the cache. */
static uint64_t recycle(struct raw *owner)
{
    store(owner, 1, MIB);
    release(owner, 1);
    assert_eventually(figure_after(owner, "bytes_in_use") == 0);
    return figure_after(owner, "bytes_allocated");
}

static void recycled_memory(struct person *owner, struct person *other)
{
    static const char zeros[MIB];
    struct raw *raw = &other->raw;
    const uint64_t allocated = recycle(&owner->raw);
    raw_notify(raw, "empty", "[[1], [%" PRIu64 "], 'uint8', '%s']", MIB, test_device());
    const msgpack_object *bytes = raw_result(raw, "read", "[1, 0, %" PRIu64 "]", MIB);
    assert_memory_equal(bytes->via.bin.ptr, zeros, MIB);
    assert_int_equal(figure_after(raw, "bytes_allocated"), allocated);
    release(raw, 1);

    recycle(&owner->raw);
    raw_result(raw, "reserve", "[[1], [%" PRIu64 "], 'uint8', '%s']", MIB, test_device());
    raw_result(raw, "write", "[1, 0, #64]");
    raw_notify(raw, "copy", "[[2], 1]");
    static const char *const rows[][2] = {
        {"read", "[1, 64, 64]"}, {"read", "[2, 64, 64]"}, {"publish", "['rest', 1]"}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        raw_call(raw, rows[i][0], "%s", rows[i][1]);
        assert_raw_error(raw, AD_ERROR_VALUE, "before its last reserved byte");
    }
    release(raw, 1);
}

static void snapshots(struct person *owner, struct person *other)
{
    store(&owner->raw, 1, 64);
    raw_notify(&owner->raw, "snapshot", "[[], " KEY "]");
    raw_result(&owner->raw, "status", "[]");
    const struct person *const heirs[] = {other, owner};
    for (int i = 0; i < 2; i++) {
        struct raw child;
        open_as(&child, heirs[i]->uid);
        raw_call(&child, "hello", "[{'version': 1, 'inherit': [%" PRIu64 ", " KEY "]}]",
                 owner->session);
        if (heirs[i] == owner)
            assert_int_equal(read_element(&child, 1, 2), 2);
        else
            assert_raw_error(&child, AD_ERROR_HANDLE, "lost");
        raw_close(&child);
    }
}

static void sessions(struct person *owner, struct person *other)
{
    const msgpack_object *list = read_entry(raw_result(&other->raw, "status", "[]"), "sessions");
    assert_int_equal(list->via.array.size, 1);
    assert_int_equal(raw_figure(list->via.array.ptr, "id"), other->session);
    assert_int_equal(raw_call(&other->raw, "token_add", "['eve', %u]", owner->uid),
                     AD_ERROR_DENIED);
    assert_int_equal(raw_call(&other->raw, "kill", "[%" PRIu64 "]", owner->session),
                     AD_ERROR_VALUE);
    assert_int_equal(raw_call(&other->raw, "kill", "['unix:%u']", owner->uid), AD_ERROR_DENIED);
    assert_int_equal(read_entry(raw_result(&other->raw, "status", "[]"), "users")->via.array.size,
                     1);
    raw_result(&owner->raw, "status", "[]");
}

struct trial {
    void (*run)(struct person *owner, struct person *other);
};

static void in_both_directions(void **state)
{
    const struct trial *trial = *state;
    trial->run(&people[0], &people[1]);
    trial->run(&people[1], &people[0]);
}

static bool nothing(const void *context)
{
    return !context;
}

#define TEST(name)                                                    \
    {                                                                 \
#name, in_both_directions, set_up, tear_down, &(struct trial) \
        {                                                             \
            name                                                      \
        }                                                             \
    }

int main(void)
{
    if (!succeeds_as(FIRST_UID, nothing, NULL)) {
        puts("skipped: only root can run processes as two other users");
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        TEST(handles), TEST(private_names), TEST(recycled_memory), TEST(snapshots), TEST(sessions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
