#include "daemon/admin/config.h"

#include "daemon/admin/config_file.h"
#include "daemon/admin/exposure.h"
#include "daemon/admin/overrides.h"
#include "daemon/admin/processors.h"
#include "daemon/admin/settings.h"
#include "proto/lines.h"
#include "proto/text.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct loader {
    struct config *config;
    int origins[SETTINGS_MAX]; /* of each setting's value: its line, FROM_FLAG, or 0 by default */
    int listen[CONFIG_MAX_LISTENERS], no_admin[CONFIG_MAX_LISTENERS]; /* of each address */
};

enum { FROM_FLAG = -1 };

/* A flag with its value. Without a setting, it is --config, --check, --help or --version. */
struct flag_use {
    const struct setting *setting;
    const char *name, *value;
};

/* The man pages take their lists from here. */
static void print_help(void)
{
    puts("Usage: arrayd [FLAG]...\nComputes on arrays for many programs at once.\n\nSettings:");
    for (const struct setting *setting = settings; setting->name; setting++) {
        printf("  --%s%s%s\n      %s", setting->name, setting->placeholder ? " " : "",
               setting->placeholder ? setting->placeholder : "", setting->help);
        if (setting->initial)
            printf(" (default: %s)", setting->initial);
        puts(setting->is_live ? " [live]" : "");
    }
    puts("\nOptions:\n  --config FILE\n"
         "      an INI file with settings as keys (default for root: " ADDRESS_SYSTEM_CONFIG ")\n"
         "  --check\n      check the settings and exit\n  --help, --version\n\n"
         "A SIZE is like 512M, 8GiB or 80%, and a DURATION like 250ms, 5s, 10m or 2h.\n"
         "SIGHUP reads the file again, and changes the settings marked [live].");
}

/* Reads `--name`, `--name=value` or `--name value`, and moves `*next` past it. */
static ad_status read_flag(int argc, char **argv, int *next, struct flag_use *flag,
                           struct error *error)
{
    const char *word = argv[(*next)++];
    const size_t length = strcspn(word, "=");
    *flag = (struct flag_use){.name = word, .value = word[length] ? word + length + 1 : NULL};
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "--version") == 0 ||
        strcmp(word, "--check") == 0) {
        flag->value = NULL;
        return AD_OK;
    }
    if (strncmp(word, "--", 2) == 0)
        flag->setting = setting_find(word + 2, length - 2);
    if (!flag->setting && !text_equals(word, length, "--config"))
        return error_set(error, AD_ERROR_VALUE, "unknown flag '%s'; see arrayd --help",
                         text_escape(word, length).text);

    if (flag->value)
        return AD_OK;
    if (flag->setting && !flag->setting->placeholder)
        flag->value = "yes";
    else if (*next < argc && strncmp(argv[*next], "--", 2) != 0)
        flag->value = argv[(*next)++];
    else
        return error_set(error, AD_ERROR_VALUE, "%s needs a value; see arrayd --help", word);
    return AD_OK;
}

/* Checks the form of the flags, and handles those that are not settings. */
static ad_status scan_flags(int argc, char **argv, const char **file, bool *checks, bool *answered,
                            struct error *error)
{
    for (int next = 1; next < argc && !*answered;) {
        struct flag_use flag;
        const ad_status status = read_flag(argc, argv, &next, &flag, error);
        if (status != AD_OK)
            return status;
        if (strcmp(flag.name, "--check") == 0) {
            *checks = true;
            continue;
        }
        *answered = !flag.value;
        if (strcmp(flag.name, "--version") == 0)
            puts("arrayd " ARRAYD_VERSION);
        else if (*answered)
            print_help();
        else if (!flag.setting)
            *file = flag.value;
    }
    return AD_OK;
}

/* Any text can name a folder, so a slip would make one with an odd name in an odd place. */
static ad_status check_path(const char *path, int origin, struct error *error)
{
    const char *fault = NULL;
    if (*path == '~' || (origin != FROM_FLAG && strpbrk(path, "$\\")))
        fault = "is not a plain path: ~, $ and \\ are not expanded, so write it out";
    else if (origin != FROM_FLAG && *path != '/')
        fault = "is not an absolute path; in a file, it must start with /";
    return fault ? error_set(error, AD_ERROR_VALUE, "'%s' %s", text_escape(path, strlen(path)).text,
                             fault)
                 : AD_OK;
}

static void note_origin(struct loader *loader, const struct setting *setting, int origin)
{
    loader->origins[setting - settings] = origin;
    if (setting->offset == offsetof(struct config, listen))
        loader->listen[loader->config->listen.count - 1] = origin;
    if (setting->offset == offsetof(struct config, listen_no_admin))
        loader->no_admin[loader->config->listen_no_admin.count - 1] = origin;
}

static ad_status apply_given(struct loader *loader, const struct setting *setting, const char *text,
                             int origin, struct error *error)
{
    const char *path = setting_path_in(setting, text);
    if (setting_apply(setting, text, loader->config, error) == AD_OK &&
        (!path || check_path(path, origin, error) == AD_OK)) {
        note_origin(loader, setting, origin);
        return AD_OK;
    }
    char name[64];
    snprintf(name, sizeof name, "%s%s", origin == FROM_FLAG ? "--" : "", setting->name);
    return error_prefix(error, name);
}

static ad_status apply_entry(void *context, const struct config_entry *entry, struct error *error)
{
    struct loader *loader = context;
    const char *key = entry->key;
    if (entry->user)
        return overrides_add(loader->config, entry->user, key, entry->value, error);
    const struct setting *setting = setting_find(key, strlen(key));
    if (!setting)
        return error_set(error, AD_ERROR_VALUE, "unknown key '%s'; see arrayd --help",
                         text_escape(key, strlen(key)).text);
    const int earlier = loader->origins[setting - settings];
    if (earlier && !setting_is_repeatable(setting))
        log_warning("%s:%d: %s replaces the value of line %d", loader->config->file, entry->line,
                    setting->name, earlier);
    return apply_given(loader, setting, entry->value, entry->line, error);
}

/* The flags' addresses replace the file's. */
static void replace_once(struct address_list *list, bool *is_done)
{
    if (!*is_done)
        *list = (struct address_list){0};
    *is_done = true;
}

static ad_status apply_flags(struct loader *loader, int argc, char **argv, struct error *error)
{
    bool has_listen = false, has_no_admin = false;
    ad_status status = AD_OK;
    for (int next = 1; next < argc && status == AD_OK;) {
        struct flag_use flag;
        status = read_flag(argc, argv, &next, &flag, error);
        if (status != AD_OK || !flag.setting)
            continue;
        if (flag.setting->offset == offsetof(struct config, listen))
            replace_once(&loader->config->listen, &has_listen);
        if (flag.setting->offset == offsetof(struct config, listen_no_admin))
            replace_once(&loader->config->listen_no_admin, &has_no_admin);
        status = apply_given(loader, flag.setting, flag.value, FROM_FLAG, error);
    }
    return status;
}

struct folder_rule {
    const char *flag, *system, *variable, *in_home;
};

static ad_status default_folder(char *path, const struct folder_rule *rule, struct error *error)
{
    if (*path)
        return AD_OK;
    const char *base = getenv(rule->variable), *home = getenv("HOME");
    if (!home || home[0] != '/') {
        const struct passwd *account = getpwuid(geteuid());
        home = account ? account->pw_dir : NULL;
    }
    int length = PATH_MAX;
    if (geteuid() == 0)
        length = snprintf(path, PATH_MAX, "%s/arrayd", rule->system);
    else if (base && base[0] == '/')
        length = snprintf(path, PATH_MAX, "%s/arrayd", base);
    else if (home)
        length = snprintf(path, PATH_MAX, "%s/%s/arrayd", home, rule->in_home);
    if (length >= PATH_MAX)
        return error_set(error, AD_ERROR_VALUE, "there is no usable home folder; set %s or give %s",
                         rule->variable, rule->flag);
    return AD_OK;
}

static int origin_of(const struct loader *loader, const char *name)
{
    return loader->origins[setting_find(name, strlen(name)) - settings];
}

/* A size and a share can be compared only on a device, where the low mark is clamped. */
static ad_status check_marks(const struct loader *loader, struct error *error)
{
    const struct config *config = loader->config;
    const int high = origin_of(loader, "gc-high"), low = origin_of(loader, "gc-low");
    if (!high || !low || config->gc_low.is_share != config->gc_high.is_share ||
        amount_of(config->gc_low, INT64_MAX) <= amount_of(config->gc_high, INT64_MAX))
        return AD_OK;
    error_format(error, AD_ERROR_VALUE, "gc-low must not be above gc-high");
    const int line = high > low ? high : low;
    return line == FROM_FLAG ? AD_ERROR_VALUE : lines_blame(config->file, line, error);
}

static ad_status check_listeners(const struct config *config, const struct address_list *list,
                                 const int *origins, struct error *error)
{
    for (int i = 0; i < list->count; i++)
        if (exposure_check(&list->items[i], config->allow_remote_tcp, error) != AD_OK)
            return origins[i] == FROM_FLAG ? error->status
                                           : lines_blame(config->file, origins[i], error);
    return AD_OK;
}

/* Works out the defaults that depend on the machine, and checks settings against each other. */
static ad_status finish(const struct loader *loader, struct error *error)
{
    static const struct folder_rule state = {"--state-dir", "/var/lib", "XDG_STATE_HOME",
                                             ".local/state"};
    static const struct folder_rule cache = {"--cache-dir", "/var/cache", "XDG_CACHE_HOME",
                                             ".cache"};
    struct config *config = loader->config;
    if (!config->cpu_threads)
        config->cpu_threads = (processors_available() - 1) / config->cpu_devices + 1;

    ad_status status = check_marks(loader, error);
    if (status == AD_OK)
        status = check_listeners(config, &config->listen, loader->listen, error);
    if (status == AD_OK)
        status = check_listeners(config, &config->listen_no_admin, loader->no_admin, error);
    if (status == AD_OK)
        status = default_folder(config->state_dir, &state, error);
    return status == AD_OK ? default_folder(config->cache_dir, &cache, error) : status;
}

/* `config` has its flags and the name of its file, and is otherwise zero. */
static ad_status fill_from_text(struct config *config, const char *text, size_t size,
                                struct error *error)
{
    config->socket_group = (gid_t)-1;
    ad_status status = AD_OK;
    for (const struct setting *setting = settings; setting->name && status == AD_OK; setting++)
        if (setting->initial)
            status = setting_apply(setting, setting->initial, config, error);

    struct loader loader = {.config = config};
    if (status == AD_OK && size > 0)
        status = config_file_parse(config->file, text, size, apply_entry, &loader, error);
    if (status == AD_OK)
        status = apply_flags(&loader, config->argc, config->argv, error);
    if (status == AD_OK)
        status = finish(&loader, error);
    if (status != AD_OK)
        config_free(config);
    return status;
}

static ad_status fill(struct config *config, int argc, char **argv, const char *file,
                      struct error *error)
{
    const bool has_system_file = geteuid() == 0 && access(ADDRESS_SYSTEM_CONFIG, F_OK) == 0;
    if (!file && has_system_file)
        file = ADDRESS_SYSTEM_CONFIG;
    *config = (struct config){.argc = argc, .argv = argv, .file = file};
    char *text = NULL;
    size_t size = 0;
    ad_status status = file ? config_file_read(file, &text, &size, error) : AD_OK;
    if (status == AD_OK)
        status = fill_from_text(config, text, size, error);
    free(text);
    return status;
}

ad_status config_parse(const char *text, size_t size, struct config *config, struct error *error)
{
    *config = (struct config){.file = "arrayd.conf"};
    return fill_from_text(config, text, size, error);
}

ad_status config_load(int argc, char **argv, struct config *config, bool *answered,
                      struct error *error)
{
    const char *file = NULL;
    bool checks = false;
    *config = (struct config){0};
    *answered = false;
    ad_status status = scan_flags(argc, argv, &file, &checks, answered, error);
    if (status != AD_OK || *answered)
        return status;
    status = fill(config, argc, argv, file, error);
    *answered = checks && status == AD_OK;
    if (*answered)
        printf("%s: no mistakes\n", config->file ? config->file : "flags alone, without a file");
    return status;
}

ad_status config_load_again(const struct config *old, struct config *config, struct error *error)
{
    /* A pipe would now be empty, or keep the reader waiting. */
    struct stat facts;
    if (old->file && stat(old->file, &facts) == 0 && !S_ISREG(facts.st_mode))
        return error_set(error, AD_ERROR_FILE, "%s is not a regular file, so it is read only once",
                         old->file);
    return fill(config, old->argc, old->argv, old->file, error);
}
