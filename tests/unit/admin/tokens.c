#include "daemon/admin/tokens.h"
#include "daemon/admin/folders.h"
#include "tests/support/harness.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* SHA-256 of "abc", from FIPS 180. */
#define ABC_HASH "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

static char root[64], folder[96], path[128];
static uv_loop_t loop;
static struct tokens *tokens;
static struct error error;

struct outcome {
    int calls;
    struct error error;
    char text[TOKEN_TEXT_BYTES];
};

static void on_done(void *context, const struct error *failure, const char *text)
{
    struct outcome *outcome = context;
    outcome->calls++;
    if (failure)
        outcome->error = *failure;
    if (text)
        snprintf(outcome->text, sizeof outcome->text, "%s", text);
}

static void settle(const struct outcome *outcome)
{
    assert_int_equal(outcome->calls, 0);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(outcome->calls, 1);
}

static struct outcome add(struct tokens *store, const char *name, int64_t uid)
{
    struct outcome outcome = {0};
    assert_int_equal(tokens_add(store, name, uid, on_done, &outcome, &error), AD_OK);
    settle(&outcome);
    return outcome;
}

static struct outcome withdraw(struct tokens *store, const char *name)
{
    struct outcome outcome = {0};
    assert_int_equal(tokens_revoke(store, name, on_done, &outcome, &error), AD_OK);
    settle(&outcome);
    return outcome;
}

static const char *user_of(const char *text)
{
    const struct token *token = tokens_match(tokens, text, strlen(text));
    return token ? token->user : "nobody";
}

static void reopen(void)
{
    tokens_close(tokens);
    assert_int_equal(tokens_open(&loop, folder, &tokens, &error), AD_OK);
}

static int set_up(void **state)
{
    (void)state;
    make_folder(root, sizeof root);
    snprintf(folder, sizeof folder, "%s/new/state", root);
    snprintf(path, sizeof path, "%s/tokens", folder);
    return uv_loop_init(&loop) || tokens_open(&loop, folder, &tokens, &error) != AD_OK;
}

static int tear_down(void **state)
{
    (void)state;
    tokens_close(tokens);
    remove_folder(root);
    return uv_loop_close(&loop);
}

static unsigned mode_of(const char *name)
{
    struct stat facts;
    return stat(name, &facts) == 0 ? facts.st_mode & 0777 : 0;
}

static void tokens_match_until_revoked(void **state)
{
    (void)state;
    const struct outcome ada = add(tokens, "ada", -1), bob = add(tokens, "bob", 1000);
    assert_int_equal(strlen(ada.text), strlen("adt_") + 64);
    reopen();
    assert_string_equal(user_of(ada.text), "token:ada");
    assert_string_equal(user_of(bob.text), "unix:1000");
    assert_null(tokens_match(tokens, ada.text, strlen(ada.text) - 1));
    assert_string_equal(user_of(""), "nobody");

    assert_contains(add(tokens, "ada", -1).error.text, "'ada' already");
    assert_int_equal(withdraw(tokens, "ada").error.status, AD_OK);
    assert_string_equal(user_of(ada.text), "nobody");
    assert_contains(withdraw(tokens, "ada").error.text, "no token named 'ada'");
    reopen();
    assert_string_equal(user_of(ada.text), "nobody");
    assert_string_equal(user_of(bob.text), "unix:1000");
}

static void the_file_is_private_and_holds_no_secret(void **state)
{
    (void)state;
    assert_int_not_equal(access(folder, F_OK), 0);
    const struct outcome ada = add(tokens, "ada", -1);
    assert_int_equal(mode_of(folder), 0700);
    assert_int_equal(mode_of(path), 0600);
    char text[512];
    read_file(path, text, sizeof text);
    assert_contains(text, "arrayd-tokens 1\nada token:ada ");
    assert_null(strstr(text, ada.text + strlen("adt_")));
}

static void format_1_is_read(void **state)
{
    (void)state;
    assert_int_equal(folder_ensure(folder, 0700, &error), AD_OK);
    write_file(path, "arrayd-tokens 1\nci-1.b_c unix:7 1700000000 " ABC_HASH "\n");
    reopen();
    size_t count;
    const struct token *list = tokens_list(tokens, &count);
    assert_int_equal(count, 1);
    assert_string_equal(list[0].name, "ci-1.b_c");
    assert_int_equal(list[0].created, 1700000000);
    assert_string_equal(user_of("abc"), "unix:7");
}

static void an_edited_file_is_read(void **state)
{
    (void)state;
    assert_int_equal(folder_ensure(folder, 0700, &error), AD_OK);
    write_file(path, "\xef\xbb\xbf"
                     "arrayd-tokens\t1 \r\n \r\n  a\tunix:7   1 " ABC_HASH " \r\r");
    reopen();
    assert_string_equal(user_of("abc"), "unix:7");
}

static void a_bad_file_is_reported_and_kept(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"", "damaged at line 1"},
        {"tokens\n", "damaged at line 1"},
        {"arrayd-tokens 2\n", "format 2, from a newer arrayd"},
        {"arrayd-tokens 1\na token:a 1 ba7816", "damaged at line 2"},
        {"arrayd-tokens 1\na token:a\n", "damaged at line 2"},
        {"arrayd-tokens 1\na token:b 1 " ABC_HASH "\n", "damaged at line 2"},
        {"arrayd-tokens 1\na unix:root 1 " ABC_HASH "\n", "damaged at line 2"},
        {"arrayd-tokens 1\na unix:1 1 " ABC_HASH "\na unix:2 1 " ABC_HASH "\n", "at line 3"},
        {"arrayd-tokens 1\na unix:1 1 " ABC_HASH "\n\nb unix:2 1 " ABC_HASH,
         "line 4: an earlier line has the same HASH"},
        {"arrayd-tokens 1\r\n#a unix:1 1 " ABC_HASH, "line 2: NAME is not"},
        {"arrayd-tokens 1\ra unix:1 1 " ABC_HASH " # old", "line 2: expected NAME USER"},
        {"\xff\xfe", "line 1: this is UTF-16"},
    };
    assert_int_equal(folder_ensure(folder, 0700, &error), AD_OK);
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        write_file(path, rows[i][0]);
        struct tokens *other;
        assert_int_equal(tokens_open(&loop, folder, &other, &error), AD_ERROR_FILE);
        assert_contains(error.text, rows[i][1]);
        assert_contains(add(tokens, "ada", -1).error.text, rows[i][1]);
        char text[512];
        read_file(path, text, sizeof text);
        assert_string_equal(text, rows[i][0]);
    }
}

static void a_failed_write_changes_nothing(void **state)
{
    (void)state;
    const struct outcome ada = add(tokens, "ada", -1);
    char draft[160];
    snprintf(draft, sizeof draft, "%s.new", path);
    assert_int_equal(mkdir(draft, 0700), 0);
    const struct outcome bob = add(tokens, "bob", -1);
    assert_contains(bob.error.text, "cannot write");
    assert_string_equal(bob.text, "");
    assert_int_equal(withdraw(tokens, "ada").error.status, AD_ERROR_FILE);
    assert_string_equal(user_of(ada.text), "token:ada");
}

static void bad_names_and_users_are_refused(void **state)
{
    (void)state;
    char longest[TOKEN_NAME_BYTES + 1] = {0};
    memset(longest, 'a', TOKEN_NAME_BYTES);
    const char *const names[] = {"", "a b", "a\nb", "../a", "-a", "a:b", "\xc3\xa9", longest};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        assert_int_equal(tokens_add(tokens, names[i], -1, on_done, NULL, &error), AD_ERROR_VALUE);
    assert_int_equal(tokens_add(tokens, "a", -2, on_done, NULL, &error), AD_ERROR_VALUE);
    assert_int_equal(tokens_add(tokens, "a", UINT32_MAX, on_done, NULL, &error), AD_ERROR_VALUE);
    const struct outcome outcome = add(tokens, longest + 1, -1);
    reopen();
    assert_contains(user_of(outcome.text), longest + 1);
}

static void two_daemons_keep_each_others_changes(void **state)
{
    (void)state;
    enum { CHANGES = 24 };
    struct outcome outcomes[CHANGES] = {0};
    struct tokens *other;
    assert_int_equal(tokens_open(&loop, folder, &other, &error), AD_OK);
    for (int i = 0; i < CHANGES; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%d", i);
        assert_int_equal(
            tokens_add(i % 2 ? tokens : other, name, -1, on_done, &outcomes[i], &error), AD_OK);
    }
    settle(&outcomes[0]);
    reopen();
    for (int i = 0; i < CHANGES; i++)
        assert_contains(user_of(outcomes[i].text), "token:t");

    assert_int_equal(withdraw(other, "t1").error.status, AD_OK);
    assert_int_equal(withdraw(tokens, "t1").error.status, AD_OK);
    assert_string_equal(user_of(outcomes[1].text), "nobody");
    tokens_close(other);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(tokens_match_until_revoked),
        TEST(the_file_is_private_and_holds_no_secret),
        TEST(format_1_is_read),
        TEST(an_edited_file_is_read),
        TEST(a_bad_file_is_reported_and_kept),
        TEST(a_failed_write_changes_nothing),
        TEST(bad_names_and_users_are_refused),
        TEST(two_daemons_keep_each_others_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
