/* Where a client finds its token. */
#include "tests/tls/fixture.h"

#include <sys/stat.h>

static void keep(const char *name, const char *text, mode_t mode)
{
    write_file(daemon_file(&server, name).text, text);
    assert_int_equal(chmod(daemon_file(&server, name).text, mode), 0);
}

static void a_named_file_must_be_private(void **state)
{
    (void)state;
    static char endless[2000];
    memset(endless, 'a', sizeof endless - 1);
    static const struct {
        const char *text;
        mode_t mode;
        ad_status status;
        const char *cause;
    } rows[] = {
        {TOKEN "\n", 0640, AD_ERROR_DENIED, "secret is open to other users (mode 640); run chmod"},
        {TOKEN "\n", 0604, AD_ERROR_DENIED, "open to other users"},
        {"", 0600, AD_ERROR_VALUE, "secret holds no token"},
        {"# " TOKEN "\n\n", 0600, AD_ERROR_VALUE, "secret holds no token"},
        {"\xff\xfe" TOKEN, 0600, AD_ERROR_VALUE, "secret:1: this is UTF-16"},
        {"\n“" TOKEN "”\n", 0600, AD_ERROR_VALUE, "secret:2: this line has a typographic quote"},
        {TOKEN "\xe2\x80\x8b", 0600, AD_ERROR_VALUE, "an invisible character (U+200B)"},
        {TOKEN "\r\nother\r\n", 0600, AD_ERROR_VALUE, "secret:2: a token file holds one token"},
        {"ada " TOKEN, 0600, AD_ERROR_VALUE, "secret:1: a token file holds one token"},
        {"ARRAYD_TOKEN=" TOKEN, 0600, AD_ERROR_VALUE, "secret:1: a token file holds one token"},
        {endless, 0600, AD_ERROR_VALUE, "at most 1024 bytes"},
    };
    const struct text address = address_at("tls", tls_port);
    setenv("ARRAYD_TOKEN_FILE", daemon_file(&server, "secret").text, 1);
    expect_refusal(address.text, NULL, AD_ERROR_FILE, "secret: No such file");
    for (size_t i = 0; i < COUNT(rows); i++) {
        keep("secret", rows[i].text, rows[i].mode);
        expect_refusal(address.text, NULL, rows[i].status, rows[i].cause);
        expect_service(server.address, NULL);
    }
    static const char *const forms[] = {"\xef\xbb\xbf" TOKEN "\r\n", "\r\t" TOKEN " \r\r",
                                        "# the lab's\n\"" TOKEN "\" # ada\n"};
    for (size_t i = 0; i < COUNT(forms); i++) {
        keep("secret", forms[i], 0600);
        expect_service(address.text, NULL);
    }
    keep("secret", TOKEN "\r\n", 0400);
    expect_service(address.text, NULL);
    expect_service(address_at("tcp", tcp_port).text, NULL);

    setenv("ARRAYD_TOKEN", "other", 1);
    expect_refusal(address.text, NULL, AD_ERROR_DENIED, "the token is wrong");
    expect_service(address.text, TOKEN);
    setenv("ARRAYD_TOKEN", " " TOKEN "\r\n", 1);
    expect_service(address.text, NULL);
    unsetenv("ARRAYD_TOKEN");
    unsetenv("ARRAYD_TOKEN_FILE");
}

static void the_usual_file_is_never_sent_in_clear(void **state)
{
    (void)state;
    const struct text address = address_at("tls", tls_port);
    expect_refusal(address.text, NULL, AD_ERROR_DENIED, "~/.config/arrayd/token");
    assert_int_equal(mkdir(daemon_file(&server, ".config").text, 0700), 0);
    assert_int_equal(mkdir(daemon_file(&server, ".config/arrayd").text, 0700), 0);
    keep(".config/arrayd/token", TOKEN, 0600);
    expect_service(address.text, NULL);
    expect_refusal(address_at("tcp", tcp_port).text, NULL, AD_ERROR_DENIED, "needs a token");

    setenv("HOME", daemon_file(&server, "state").text, 1);
    setenv("XDG_CONFIG_HOME", daemon_file(&server, ".config").text, 1);
    expect_service(address.text, NULL);
    keep(".config/arrayd/token", TOKEN, 0644);
    expect_refusal(address.text, NULL, AD_ERROR_DENIED, "open to other users");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_named_file_must_be_private),
        cmocka_unit_test(the_usual_file_is_never_sent_in_clear),
    };
    return cmocka_run_group_tests(tests, fixture_start, fixture_stop);
}
