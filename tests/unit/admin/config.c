#include "daemon/admin/config.h"
#include "daemon/admin/folders.h"
#include "daemon/admin/processors.h"
#include "daemon/admin/settings.h"
#include "tests/support/harness.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FLAGS(...) ((const char *[]){__VA_ARGS__, NULL})

static char folder[64], file[96];
static struct config config;
static struct error error;

static ad_status load(const char *text, const char *const *flags)
{
    const char *arguments[64] = {"arrayd", "--config", text ? file : "/dev/null"};
    int count = 3;
    for (; flags && *flags; flags++)
        arguments[count++] = *flags;
    if (text)
        write_file(file, text);
    bool answered;
    config_free(&config);
    error = (struct error){0};
    const ad_status status = config_load(count, (char **)arguments, &config, &answered, &error);
    assert_false(answered);
    return status;
}

static void must_load(const char *text, const char *const *flags)
{
    if (load(text, flags) != AD_OK)
        fail_msg("%s", error.text);
}

static void defaults_are_as_documented(void **state)
{
    (void)state;
    must_load(NULL, NULL);
    assert_int_equal(config.listen.count, 0);
    assert_false(config.allow_remote_tcp || config.has_memory_limit);
    assert_int_equal(config.max_connections, 4096);
    assert_int_equal(config.users.max_connections, 2048);
    assert_string_equal(config.module_dir, "");
    assert_int_equal(config.backend_count, 3);
    assert_string_equal(config.backends[0], "cuda");
    assert_int_equal(amount_of(config.gc_high, 100), 50);
    assert_int_equal(amount_of(config.gc_low, 100), 25);
    assert_int_equal(config.gc_buffers, 4096);
    assert_int_equal(config.gc_idle_ms, 10000);
    assert_int_equal(config.idle_exit_ms, 0);
    assert_int_equal(config.log_level, LOG_LEVEL_INFO);
}

static void default_folders_depend_on_the_user(void **state)
{
    (void)state;
    const uid_t user = geteuid();
    if (user == 0) {
        must_load(NULL, NULL);
        assert_string_equal(config.state_dir, "/var/lib/arrayd");
        assert_string_equal(config.cache_dir, "/var/cache/arrayd");
        assert_int_equal(seteuid(65534), 0);
    }
    setenv("HOME", "/home/ada", 1);
    setenv("XDG_CACHE_HOME", "/scratch", 1);
    setenv("XDG_STATE_HOME", "relative", 1);
    const ad_status status = load(NULL, NULL);
    assert_int_equal(seteuid(user), 0);
    assert_int_equal(status, AD_OK);
    assert_string_equal(config.state_dir, "/home/ada/.local/state/arrayd");
    assert_string_equal(config.cache_dir, "/scratch/arrayd");
}

static void files_load_as_people_save_them(void **state)
{
    (void)state;
    must_load("\xef\xbb\xbf# comment = 1\r\n"
              "Memory_Limit=8 GiB\r\n"
              "\r\n"
              "  [ ArrayD ] ; the only section\r\n"
              "\tLISTEN = unix:/run/a#1.sock   # local\r\n"
              "  listen: 'tcp://[::1]:7000'\r\n"
              "  ; gc-low = 1\r\n"
              "state-dir = \"/srv/a ; b #c\" ; quoted\r\n"
              "backend = CPU, opencl cpu\r\n"
              "allow_remote-TCP = On\r\n"
              "log-level = Debug",
              NULL);
    assert_true(config.has_memory_limit && config.allow_remote_tcp);
    assert_int_equal(config.memory_limit.bytes, (uint64_t)8 << 30);
    assert_int_equal(config.listen.count, 2);
    assert_string_equal(config.listen.items[0].path, "/run/a#1.sock");
    assert_string_equal(config.listen.items[1].host, "::1");
    assert_string_equal(config.state_dir, "/srv/a ; b #c");
    assert_int_equal(config.backend_count, 2);
    assert_string_equal(config.backends[1], "opencl");
    assert_int_equal(config.log_level, LOG_LEVEL_DEBUG);
}

static void long_lines_stay_whole(void **state)
{
    (void)state;
    char text[16384];
    snprintf(text, sizeof text, "#%05000d\ncache-dir = /%03000d\ngc-idle%400s= 1m\n", 0, 7, "");
    must_load(text, NULL);
    assert_int_equal(strlen(config.cache_dir), 3001);
    assert_int_equal(config.gc_idle_ms, 60000);

    snprintf(text, sizeof text, "#%05000d\ncache-dir = /%05000d\n", 0, 7);
    assert_int_equal(load(text, NULL), AD_ERROR_VALUE);
    assert_contains(error.text, ":2: cache-dir: the path is empty or too long");
}

static void flags_win_over_the_file(void **state)
{
    (void)state;
    must_load("listen = unix:/a\ngc-buffers = 1\ngc-idle = 2\nallow-remote-tcp = yes\n",
              FLAGS("--listen", "unix:/b", "--gc-buffers=9", "--listen=unix:/c",
                    "--allow-remote-tcp=no"));
    assert_int_equal(config.listen.count, 2);
    assert_string_equal(config.listen.items[0].path, "/b");
    assert_int_equal(config.gc_buffers, 9);
    assert_int_equal(config.gc_idle_ms, 2000);
    assert_false(config.allow_remote_tcp);

    must_load(NULL, FLAGS("--allow-remote-tcp", "--gc-high", "10%"));
    assert_true(config.allow_remote_tcp);
}

static void users_have_their_own_settings(void **state)
{
    (void)state;
    must_load("user-override = token:key , Quota = 3 GiB, user-weight=4\n"
              "[user root]\nquota = 1G\nquota = 2G\n"
              "[ User  unix:0 ] ; the same one\nuser_weight = 5\n"
              "[user unix:007]\nquota = none\nhost-limit = 9M\n"
              "[user token:a123456789b123456789c123456789d123456789e123456789f123456789]\n"
              "weight: 6\n"
              "[user token:flag]\nquota = 1G\nweight = 7\n"
              "[user no-such-login]\nquota = 1\n"
              "[arrayd]\nuser-weight = 2\nuser-host-limit = 1M\n",
              FLAGS("--user-quota", "5G", "--user-override", "token:flag,quota=4G"));
    static const struct {
        const char *name;
        uint64_t quota, host_limit;
        int weight;
    } rows[] = {
        {"unix:0", 2ULL << 30, 1 << 20, 5},
        {"unix:7", UINT64_MAX, 9 << 20, 2},
        {"unix:70", 5ULL << 30, 1 << 20, 2},
        {"token:key", 3ULL << 30, 1 << 20, 4},
        {"token:a123456789b123456789c123456789d123456789e123456789f123456789", 5ULL << 30, 1 << 20,
         6},
        {"token:flag", 4ULL << 30, 1 << 20, 7},
        {"token:root", 5ULL << 30, 1 << 20, 2},
    };
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        const struct user_settings own = config_for_user(&config, rows[i].name);
        assert_int_equal(own.quota.bytes, rows[i].quota);
        assert_int_equal(own.host_limit.bytes, rows[i].host_limit);
        assert_int_equal(own.weight, rows[i].weight);
    }
}

static void a_mistake_names_its_place(void **state)
{
    (void)state;
    static const struct {
        const char *file, *flags[5], *message;
    } rows[] = {
        {"\n\ngc-hihg = 1\n", {0}, "arrayd.conf:3: unknown key 'gc-hihg'"},
        {"#\r\ngc-high = lots\r\n", {0}, ":2: gc-high: 'lots' is not a size"},
        {"gc-idle = 1\n  backend\nbad = 1\n", {0}, ":2: expected KEY = VALUE"},
        {"[arrayd\n", {0}, ":1: expected KEY = VALUE"},
        {"[server]\ngc-idle = 1\n", {0}, ":1: unknown section [server]"},
        {"[user]\nquota = 1\n", {0}, ":1: unknown section [user]"},
        {"[user root]\ngc-idle = 1\n", {0}, ":2: 'gc-idle' cannot be set for one user"},
        {"[user root]\noverride = root,weight=1\n", {0}, "cannot be set for one user"},
        {"[user root]\nqouta = 1\n", {0}, ":2: unknown key 'qouta'"},
        {"[user no-such-login]\nweight = 0\n", {0}, ":2: user-weight: '0' is not"},
        {"[user 1000]\nweight = 1\n", {0}, "'1000' is not a login, unix:UID or token:NAME"},
        {"[user unix:4294967296]\nweight = 1\n", {0}, "is not a login"},
        {"[user token:]\nweight = 1\n", {0}, "is not a login"},
        {NULL, {"--user-override", "root"}, "--user-override: 'root' is not like"},
        {NULL, {"--user-override", "root,weight=1,"}, "is not like"},
        {NULL, {"--user-override", "quota=1G,weight=1"}, "is not a login"},
        {NULL, {"--socket-group", "no-such-group"}, "is not a group's name or id"},
        {NULL, {"--cpu-devices", "17"}, "is not a whole number from 1 to 16"},
        {NULL, {"--check", "--gc-idle=x"}, "is not a duration"},
        {"state-dir = \"/a\n", {0}, ":1: quotes must enclose"},
        {"state-dir = \"/a\" b\n", {0}, ":1: quotes must enclose"},
        {"state-dir = ; none\n", {0}, ":1: state-dir: the path is empty"},
        {"listen = unix:/a\nlisten = unix:/a\n", {0}, ":2: listen: 'unix:/a' is not new"},
        {"listen = tcp://a:1\nlisten = tls://a:1\n", {0}, ":2: listen: 'tls://a:1' is not new"},
        {"listen = tcp://0.0.0.0:1\nlisten = unix:/a\n", {0}, ":1: cannot listen on 0.0.0.0"},
        {"listen = unix:/a\nlisten-no-admin = tcp://[::]:1\n", {0}, ":2: cannot listen on ::"},
        {NULL, {"--check", "--listen=tcp://192.0.2.1:1"}, "--allow-remote-tcp"},
        {"listen = :80\n", {0}, ":1: listen: bad address"},
        {"gc-low = 60%\n", {"--gc-high", "50%"}, ":1: gc-low must not be above gc-high"},
        {"gc-low = 2G\n\ngc-high = 1G\n", {0}, ":3: gc-low must not be above gc-high"},
        {NULL, {"--state-dir=~/a"}, "--state-dir: '~/a' is not a plain path"},
        {NULL, {"--gc-high", "1M", "--gc-low", "2M"}, "gc-low must not be above gc-high"},
        {NULL, {"--listne"}, "unknown flag '--listne'"},
        {NULL, {"x"}, "unknown flag 'x'"},
        {NULL, {"--gc-idle"}, "--gc-idle needs a value"},
        {NULL, {"--state-dir", "--gc-idle=1"}, "--state-dir needs a value"},
        {NULL, {"--backend", "cpu,metal"}, "--backend: 'cpu,metal' is not a list of"},
        {NULL, {"--backend", ","}, "--backend: ',' is not a list of"},
        {NULL, {"--cpu-threads", "0"}, "--cpu-threads: '0' is not a whole number from 1"},
        {NULL, {"--max-connections", "4294967297"}, "is not a whole number from 1"},
        {NULL, {"--memory-limit", "0%"}, "--memory-limit: '0%' is not enough"},
        {NULL, {"--allow-remote-tcp=maybe"}, "is not yes or no"},
        {NULL, {"--kernels", "fast"}, "is not auto, compiled or interpreted"},
        {NULL, {"--log-level", "loud"}, "is not error, warning, info or debug"},
        {NULL, {"--config", "/"}, "cannot read /: Is a directory"},
        {NULL, {"--config", "/dev/null/none"}, "cannot read /dev/null/none"},
        {NULL, {"--config", "/dev/zero"}, "/dev/zero is too large"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        const ad_status status = load(rows[i].file, rows[i].flags);
        assert_contains(error.text, rows[i].message);
        assert_int_not_equal(status, AD_OK);
    }
}

static ad_status parse(const char *text, size_t size)
{
    config_free(&config);
    return config_parse(text, size, &config, &error);
}

static void every_form_gives_the_same_settings(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "# old Mac\rcache-dir = /é b\rlisten = unix:/s\r[user token:A]\rquota = 8G\r",
        "\xef\xbb\xbf; “joined” caf\xe9\r\n\xef\xbb\xbf"
        "cache-dir='/é b'\nlisten=unix:/s\r[user token:A]\r\nquota=8g",
        "CACHE_DIR\t:\t/é b\t# tabs\nLISTEN = UNIX:/s\n[USER\tTOKEN:A]\nQUOTA = 8 GIB\n",
        "[user \"token:A\"]# as in git\n\"quota\" = \"8G\";\n[arrayd]\nlisten = 'unix:/s'\n"
        "cache-dir = /old\ncache-dir = /é b",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        if (parse(forms[i], strlen(forms[i])) != AD_OK)
            fail_msg("%s", error.text);
        assert_string_equal(config.cache_dir, "/é b");
        assert_int_equal(config.listen.count, 1);
        assert_string_equal(config.listen.items[0].path, "/s");
        assert_int_equal(config_for_user(&config, "token:A").quota.bytes, 8ULL << 30);
    }
    must_load("cache-dir = \"/ada’s\"\n", FLAGS("--state-dir", "relative$"));
    assert_string_equal(config.cache_dir, "/ada’s");
    assert_string_equal(config.state_dir, "relative$");
}

static void what_could_be_misread_is_refused(void **state)
{
    (void)state;
#define ROW(text, message)                                                   \
    {                                                                        \
        "#\r\n\r" text, sizeof "#\r\n\r" text - 1, "arrayd.conf:3: " message \
    }
    static const struct {
        const char *text;
        size_t size;
        const char *message;
    } rows[] = {
        ROW("\xff\xfe#\0\n\0", "this is UTF-16"),
        ROW("#\0\n\0", "this line holds zero bytes"),
        ROW("state-dir = /a\0b", "this line holds zero bytes"),
        ROW("state-dir = “/a”", "this line has a typographic quote (U+201C)"),
        ROW("state-dir = \"/a”", "this line has a typographic quote (U+201D)"),
        ROW("[user ‘root’]", "this line has a typographic quote (U+2018)"),
        ROW("state-dir = /a\xc2\xa0# note", "this line has an unusual space (U+00A0)"),
        ROW("\xc2\xa0gc-idle = 1", "this line has an unusual space"),
        ROW("state-dir = /a\xe2\x80\x8b", "this line has an invisible character (U+200B)"),
        ROW("state-dir = /a\x1a", "this line has an invisible character (U+001A)"),
        ROW("state-dir = '/caf\xe9'", "this line is not UTF-8"),
        ROW("state-dir = ~/a", "state-dir: '~/a' is not a plain path"),
        ROW("state-dir = /home/$USER", "state-dir: '/home/$USER' is not a plain path"),
        ROW("state-dir = /a\\ b", "state-dir: '/a\\x5c b' is not a plain path"),
        ROW("state-dir := /a", "state-dir: '= /a' is not an absolute path"),
        ROW("listen = unix: /a", "listen: ' /a' is not an absolute path"),
        ROW("listen = unix:/a, unix:/b", "listen: 'unix:/a, unix:/b' is not one address"),
        ROW("memory-limit = 0.8", "memory-limit: '0.8' is not a size"),
        ROW("[user root] quota = 1G", "only a comment may follow ]"),
        ROW("user-override = root bin, weight=2", "user-override: 'root bin' is not a login"),
        ROW("gc-idle # = 1", "expected KEY = VALUE"),
        ROW("= 1", "expected KEY = VALUE"),
    };
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        assert_int_not_equal(parse(rows[i].text, rows[i].size), AD_OK);
        assert_contains(error.text, rows[i].message);
    }
}

static void a_repeated_key_is_pointed_out(void **state)
{
    (void)state;
    char output[1024];
    write_file(file, "backend = cuda\nlisten = unix:/a\nlisten = unix:/b\nBackend = cpu\n");
    assert_int_equal(run_program(FLAGS(build_path("bin/arrayd"), "--check", "--config", file),
                                 output, sizeof output),
                     0);
    assert_contains(output, "arrayd.conf:4: backend replaces the value of line 1");
    assert_null(strstr(output, "listen"));
}

static void remote_listeners_need_tls_or_consent(void **state)
{
    (void)state;
    must_load("listen = tcp://0.0.0.0:1\nallow-remote-tcp = yes\n", FLAGS("--gc-idle=1"));
    must_load("listen = tcp://0.0.0.0:1\n", FLAGS("--listen=tls://0.0.0.0:1"));
}

static void listeners_are_limited(void **state)
{
    (void)state;
    const char *flags[CONFIG_MAX_LISTENERS + 2] = {0};
    for (int i = 0; i <= CONFIG_MAX_LISTENERS; i++)
        flags[i] = "--listen=tcp://127.0.0.1:0";
    must_load(NULL, flags + 1);
    assert_int_equal(load(NULL, flags), AD_ERROR_LIMIT);
}

static void help_lists_every_setting(void **state)
{
    (void)state;
    char output[8192];
    assert_int_equal(run_program(FLAGS(build_path("bin/arrayd"), "--help"), output, sizeof output),
                     0);
    for (const struct setting *setting = settings; setting->name; setting++) {
        assert_contains(output, setting->name);
        if (setting_is_per_user(setting) && !setting->is_live)
            fail_msg("a reload changes overrides, so it must change %s too", setting->name);
    }
    assert_int_equal(
        run_program(FLAGS(build_path("bin/arrayd"), "--version"), output, sizeof output), 0);
    assert_string_equal(output, "arrayd " ARRAYD_VERSION "\n");
}

static void write_in(const char *group, const char *name, const char *text)
{
    char path[256];
    const int length = snprintf(path, sizeof path, "%s%s", folder, group);
    assert_int_equal(folder_ensure(path, 0700, &error), AD_OK);
    snprintf(path + length, sizeof path - (size_t)length, "/%s", name);
    write_file(path, text);
}

static void threads_follow_affinity_and_quota(void **state)
{
    (void)state;
    write_in("/slice/unit", "cpu.max", "max 100000\n");
    assert_int_equal(processors_quota(folder, "/slice/unit"), INT_MAX);
    write_in("/slice", "cpu.max", "250000 100000\n");
    assert_int_equal(processors_quota(folder, "/slice/unit"), 3);
    write_in("/old", "cpu.cfs_period_us", "100000\n");
    write_in("/old", "cpu.cfs_quota_us", "-1\n");
    assert_int_equal(processors_quota(folder, "/old"), INT_MAX);
    write_in("/old", "cpu.cfs_quota_us", "10000\n");
    assert_int_equal(processors_quota(folder, "/old"), 1);

    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    must_load(NULL, NULL);
    assert_int_equal(config.cpu_threads, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_as_documented),
        cmocka_unit_test(default_folders_depend_on_the_user),
        cmocka_unit_test(files_load_as_people_save_them),
        cmocka_unit_test(long_lines_stay_whole),
        cmocka_unit_test(flags_win_over_the_file),
        cmocka_unit_test(users_have_their_own_settings),
        cmocka_unit_test(a_mistake_names_its_place),
        cmocka_unit_test(every_form_gives_the_same_settings),
        cmocka_unit_test(what_could_be_misread_is_refused),
        cmocka_unit_test(a_repeated_key_is_pointed_out),
        cmocka_unit_test(remote_listeners_need_tls_or_consent),
        cmocka_unit_test(listeners_are_limited),
        cmocka_unit_test(help_lists_every_setting),
        cmocka_unit_test(threads_follow_affinity_and_quota),
    };
    make_folder(folder, sizeof folder);
    snprintf(file, sizeof file, "%s/arrayd.conf", folder);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_folder(folder);
    return failures;
}
