/* The parser of the configuration file. It gives settings that the daemon can work with, or an
 * error that names a line. */
#include "daemon/admin/accounts.h"
#include "daemon/admin/settings.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <string.h>

/* The system's own would ask its directory servers about every name that is made up. */
bool accounts_find_user(const char *login, uid_t *uid)
{
    *uid = 1000;
    return strcmp(login, "ada") == 0;
}

bool accounts_find_group(const char *text, gid_t *gid)
{
    *gid = 100;
    return strcmp(text, "users") == 0;
}

static void check_amount(struct amount amount)
{
    assert_true(!amount.is_share || (amount.share >= 0 && amount.share <= 1));
    assert_true(!amount.is_share || amount_of(amount, UINT64_MAX) >= amount_of(amount, 1000));
}

static void check_settings(const struct config *config)
{
    static const char *const users[] = {"unix:0", "unix:1000", "token:ci"};
    for (size_t i = 0; i < FUZZ_COUNT(users); i++) {
        const struct user_settings user = config_for_user(config, users[i]);
        assert_true(user.weight >= 1 && user.max_connections >= 1);
        check_amount(user.quota);
        check_amount(user.host_limit);
        check_amount(user.persist_quota);
    }
    check_amount(config->memory_limit);
    check_amount(config->gc_high);
    check_amount(config->spill_limit);
    assert_in_range(config->backend_count, 1, CONFIG_MAX_BACKENDS);
    assert_in_range(config->cpu_devices, 1, CONFIG_MAX_CPU_DEVICES);
    assert_in_range(config->listen.count, 0, CONFIG_MAX_LISTENERS);
    assert_in_range(config->listen_no_admin.count, 0, CONFIG_MAX_LISTENERS);
    assert_true(config->cpu_threads >= 1 && config->max_connections >= 1);
    assert_true(config->state_dir[0] == '/' && config->cache_dir[0] == '/');
}

static void run(const uint8_t *data, size_t size)
{
    struct config config;
    struct error error;
    if (config_parse((const char *)data, size, &config, &error) == AD_OK) {
        check_settings(&config);
        config_free(&config);
        return;
    }
    if (fuzz_is_verbose)
        puts(error.text);
    fuzz_require_message(error.text);
    assert_contains(error.text, "arrayd.conf:");
}

static void start(void)
{
    log_set_level(LOG_LEVEL_ERROR);
}

static void list_seeds(fuzz_input *take)
{
    static const char *const seeds[] = {
        "\xef\xbb\xbf[ArrayD] ; here\r\nMemory_Limit = '8 GiB' # why\r\ngc-idle: 250ms\r\n",
        "listen = unix:/a\nlisten = \"tls://[::1]:70\"\nlisten-no-admin = tcp://localhost:1\n",
        "metrics = 127.0.0.1:9100\nsocket-group = users\nstate-dir = /var/x\ncpu-threads = 3\n",
        "gc-high = 1.5g\ngc-low = 1G\nresume-grace = 2h\nresume-grace = 0.5\n",
        "[user ada]\nquota = 12.5%\nweight = 2\n[user token:ci]\nhost-limit = 1e3\n",
        "user-override = unix:0,quota=none,max-connections=2\nuser-override = ada,weight=3\n",
        NULL,
    };
    fuzz_take_texts(take, seeds);
    for (const struct setting *setting = settings; setting->name; setting++) {
        char line[128];
        snprintf(line, sizeof line, "%s = %s\n", setting->name,
                 setting->initial ? setting->initial : "/1");
        fuzz_take_texts(take, (const char *[]){line, NULL});
    }
}

const struct fuzz_target fuzz_target = {
    .start = start, .run = run, .list_seeds = list_seeds, .variants = 100};
