#include "daemon/admin/settings.h"

#include "daemon/admin/accounts.h"
#include "daemon/admin/overrides.h"
#include "daemon/admin/quantity.h"
#include "proto/text.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_CONNECTIONS = 1 << 20, MAX_THREADS = 1024, MAX_WEIGHT = 1000 };

static ad_status refuse(const char *text, const char *expected, struct error *error)
{
    return error_set(error, AD_ERROR_VALUE, "'%s' is not %s", text_escape(text, strlen(text)).text,
                     expected);
}

/* The word's place in the list, or -1. */
static int find_word(const char *word, size_t length, const char *const *words, int count)
{
    for (int i = 0; i < count; i++)
        if (strlen(words[i]) == length && strncasecmp(word, words[i], length) == 0)
            return i;
    return -1;
}

ad_status error_too_many_listeners(struct error *error)
{
    return error_set(error, AD_ERROR_LIMIT, "there can be at most %d listeners",
                     CONFIG_MAX_LISTENERS);
}

/* Port 0 picks another port each time. */
static bool repeats_earlier(const struct address_list *list, const struct address *address)
{
    for (const struct address *other = list->items; other < address; other++)
        if (other->port == address->port && (address->port || address->kind == ADDRESS_UNIX) &&
            strcmp(other->path, address->path) == 0 && strcmp(other->host, address->host) == 0)
            return true;
    return false;
}

static ad_status parse_listener(const char *text, void *field, struct config *config,
                                struct error *error)
{
    struct address_list *list = field;
    (void)config;
    if (list->count == CONFIG_MAX_LISTENERS)
        return error_too_many_listeners(error);
    struct address *address = &list->items[list->count++];
    const ad_status status = address_parse(text, address, error);
    if (status == AD_OK && address->kind == ADDRESS_SSH)
        return refuse(text, "an address to listen at; ssh:// clients come through a Unix socket",
                      error);
    if (status == AD_OK && (strstr(address->path, "unix:") || strstr(address->path, "://")))
        return refuse(text, "one address; repeat the setting for each", error);
    if (status == AD_OK && repeats_earlier(list, address))
        return refuse(text, "new; give each socket or port once", error);
    return status;
}

static ad_status parse_group(const char *text, void *field, struct config *config,
                             struct error *error)
{
    (void)config;
    return accounts_find_group(text, field) ? AD_OK : refuse(text, "a group's name or id", error);
}

static ad_status parse_override(const char *text, void *field, struct config *config,
                                struct error *error)
{
    (void)field;
    return overrides_add_list(config, text, error);
}

static ad_status parse_metrics(const char *text, void *field, struct config *config,
                               struct error *error)
{
    (void)config;
    char address[512];
    const int length = snprintf(address, sizeof address, "tcp://%s", text);
    return length < (int)sizeof address && address_parse(address, field, error) == AD_OK
               ? AD_OK
               : refuse(text, "HOST:PORT, such as 127.0.0.1:9420", error);
}

static ad_status parse_switch(const char *text, void *field, struct config *config,
                              struct error *error)
{
    (void)config;
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    const int index = find_word(text, strlen(text), words, sizeof words / sizeof words[0]);
    *(bool *)field = index % 2 == 1;
    return index < 0 ? refuse(text, "yes or no", error) : AD_OK;
}

static ad_status parse_up_to(int most, const char *text, int *field, struct error *error)
{
    uint64_t count;
    if (quantity_count(text, &count) && count >= 1 && count <= (uint64_t)most) {
        *field = (int)count;
        return AD_OK;
    }
    char expected[64];
    snprintf(expected, sizeof expected, "a whole number from 1 to %d", most);
    return refuse(text, expected, error);
}

static ad_status parse_connections(const char *text, void *field, struct config *config,
                                   struct error *error)
{
    (void)config;
    return parse_up_to(MAX_CONNECTIONS, text, field, error);
}

static ad_status parse_threads(const char *text, void *field, struct config *config,
                               struct error *error)
{
    (void)config;
    return parse_up_to(MAX_THREADS, text, field, error);
}

static ad_status parse_devices(const char *text, void *field, struct config *config,
                               struct error *error)
{
    (void)config;
    return parse_up_to(CONFIG_MAX_CPU_DEVICES, text, field, error);
}

static ad_status parse_count(const char *text, void *field, struct config *config,
                             struct error *error)
{
    (void)config;
    return quantity_count(text, field) ? AD_OK : refuse(text, "a whole number", error);
}

static ad_status parse_path(const char *text, void *field, struct config *config,
                            struct error *error)
{
    (void)config;
    if (!*text || strlen(text) >= PATH_MAX)
        return error_set(error, AD_ERROR_VALUE, "the path is empty or too long");
    memset(field, 0, PATH_MAX);
    memcpy(field, text, strlen(text) + 1);
    return AD_OK;
}

static ad_status parse_backends(const char *text, void *field, struct config *config,
                                struct error *error)
{
    (void)field;
    static const char *const names[CONFIG_MAX_BACKENDS] = {"cuda", "opencl", "cpu"};
    static const char separators[] = ", \t", expected[] = "a list of cuda, opencl and cpu";
    bool seen[CONFIG_MAX_BACKENDS] = {false};
    memset(config->backends, 0, sizeof config->backends);
    config->backend_count = 0;
    for (const char *word = text; *(word += strspn(word, separators));) {
        const size_t length = strcspn(word, separators);
        const int index = find_word(word, length, names, CONFIG_MAX_BACKENDS);
        if (index < 0)
            return refuse(text, expected, error);
        if (!seen[index])
            memcpy(config->backends[config->backend_count++], names[index], length + 1);
        seen[index] = true;
        word += length;
    }
    return config->backend_count ? AD_OK : refuse(text, expected, error);
}

static ad_status parse_amount(const char *text, void *field, struct config *config,
                              struct error *error)
{
    (void)config;
    return quantity_amount(text, field)
               ? AD_OK
               : refuse(text, "a size such as 512M or 8 GiB, or a share up to 100%", error);
}

static ad_status parse_limit(const char *text, void *field, struct config *config,
                             struct error *error)
{
    config->has_memory_limit = true;
    const ad_status status = parse_amount(text, field, config, error);
    if (status == AD_OK && amount_of(config->memory_limit, INT64_MAX) == 0)
        return refuse(text, "enough for any array", error);
    return status;
}

static ad_status parse_quota(const char *text, void *field, struct config *config,
                             struct error *error)
{
    if (strcasecmp(text, "none") != 0)
        return parse_amount(text, field, config, error);
    *(struct amount *)field = (struct amount){.bytes = UINT64_MAX};
    return AD_OK;
}

static ad_status parse_weight(const char *text, void *field, struct config *config,
                              struct error *error)
{
    (void)config;
    return parse_up_to(MAX_WEIGHT, text, field, error);
}

static ad_status parse_duration(const char *text, void *field, struct config *config,
                                struct error *error)
{
    (void)config;
    return quantity_duration(text, field)
               ? AD_OK
               : refuse(text, "a duration such as 250ms, 5s, 10m or 2h", error);
}

static ad_status parse_level(const char *text, void *field, struct config *config,
                             struct error *error)
{
    (void)config;
    const int index = find_word(text, strlen(text), log_level_names, LOG_LEVEL_COUNT);
    if (index < 0)
        return refuse(text, "error, warning, info or debug", error);
    *(enum log_level *)field = (enum log_level)index;
    return AD_OK;
}

static ad_status parse_kernels(const char *text, void *field, struct config *config,
                               struct error *error)
{
    (void)config;
    static const char *const names[] = {[KERNELS_COMPILED] = "compiled",
                                        [KERNELS_AUTO] = "auto",
                                        [KERNELS_INTERPRETED] = "interpreted"};
    const int index = find_word(text, strlen(text), names, sizeof names / sizeof *names);
    if (index < 0)
        return refuse(text, "auto, compiled or interpreted", error);
    *(enum kernel_mode *)field = (enum kernel_mode)index;
    return AD_OK;
}

#define PLACE(name) offsetof(struct config, name), sizeof(((struct config *)0)->name)
#define FIELD(name) PLACE(name), false
#define LIVE_FIELD(name) PLACE(name), true

const struct setting settings[] = {
    {"listen", "ADDRESS", parse_listener, FIELD(listen), NULL,
     "unix:PATH, tls://HOST:PORT or tcp://HOST:PORT; repeatable (default: the standard socket)"},
    {"listen-no-admin", "ADDRESS", parse_listener, FIELD(listen_no_admin), NULL,
     "a further listener, on which not even root administers; repeatable"},
    {"socket-group", "GROUP", parse_group, FIELD(socket_group), NULL,
     "the group that may use the Unix sockets that the daemon makes (default: the daemon's)"},
    {"allow-remote-tcp", NULL, parse_switch, FIELD(allow_remote_tcp), "no",
     "let tcp://, which is not encrypted, listen beyond loopback"},
    {"max-connections", "COUNT", parse_connections, LIVE_FIELD(max_connections), "4096",
     "the most clients at once"},
    {"user-max-connections", "COUNT", parse_connections, LIVE_FIELD(users.max_connections), "2048",
     "the same for one user"},
    {"metrics", "HOST:PORT", parse_metrics, FIELD(metrics), NULL,
     "serve Prometheus metrics here, to anyone who can connect (default: nowhere)"},
    {"state-dir", "FOLDER", parse_path, FIELD(state_dir), NULL,
     "holds tokens and arrays (default: /var/lib/arrayd for root, else $XDG_STATE_HOME/arrayd)"},
    {"cache-dir", "FOLDER", parse_path, FIELD(cache_dir), NULL,
     "holds compiled kernels (default: /var/cache/arrayd for root, else $XDG_CACHE_HOME/arrayd)"},
    {"module-dir", "FOLDER", parse_path, FIELD(module_dir), NULL,
     "holds the backend modules (default: ../lib/arrayd from the executable)"},
    {"backend", "LIST", parse_backends, FIELD(backends), "cuda,opencl,cpu", "the backends to load"},
    {"kernels", "MODE", parse_kernels, FIELD(kernel_mode), "auto",
     "GPU programs are compiled, interpreted, or with auto interpreted until they are compiled"},
    {"cpu-devices", "COUNT", parse_devices, FIELD(cpu_devices), "1",
     "divide the host's memory and processors into this many devices: cpu, cpu:1 and so on"},
    {"cpu-threads", "COUNT", parse_threads, FIELD(cpu_threads), NULL,
     "threads of each cpu device (default: its part of the processors that the daemon may use)"},
    {"memory-limit", "SIZE", parse_limit, FIELD(memory_limit), NULL,
     "the most memory on each device (default: 90% of a GPU's, 50% of the host's)"},
    {"gc-high", "SIZE", parse_amount, FIELD(gc_high), "50%",
     "give memory back when more than this is cached; a share is of the limit"},
    {"gc-low", "SIZE", parse_amount, FIELD(gc_low), "25%", "what stays cached after that"},
    {"gc-buffers", "COUNT", parse_count, FIELD(gc_buffers), "4096",
     "the most cached buffers on each device"},
    {"gc-idle", "DURATION", parse_duration, FIELD(gc_idle_ms), "10s",
     "give back a cached buffer that has been unused for this long"},
    {"spill-limit", "SIZE", parse_amount, LIVE_FIELD(spill_limit), "25%",
     "the most that arrays may take beyond the devices' limits, in host memory"},
    {"user-quota", "SIZE", parse_quota, LIVE_FIELD(users.quota), "none",
     "the most that a user may store; a share is of the default device's limit"},
    {"user-weight", "COUNT", parse_weight, LIVE_FIELD(users.weight), "1",
     "a user's share of a busy device's time, relative to the others'"},
    {"user-persist-quota", "SIZE", parse_quota, LIVE_FIELD(users.persist_quota), "25%",
     "the most that a user may persist; a share is of the state folder's file system"},
    {"persist-floor", "SIZE", parse_amount, LIVE_FIELD(persist_floor), "1G",
     "the free space that persisted arrays leave there"},
    {"host-limit", "SIZE", parse_amount, LIVE_FIELD(host_limit), "20%",
     "the most host memory for all sessions' graphs, buffers and windows"},
    {"user-host-limit", "SIZE", parse_amount, LIVE_FIELD(users.host_limit), "10%",
     "the same for one user's"},
    {"user-override", "USER,KEY=VALUE", parse_override, offsetof(struct config, overrides), 0, true,
     NULL, "user-KEY for one user, as in ada,quota=8G,weight=2; repeatable"},
    {"resume-grace", "DURATION", parse_duration, LIVE_FIELD(resume_grace_ms), "12h",
     "keep a remote session for this long after its connection drops; 0 for not at all"},
    {"idle-exit", "DURATION", parse_duration, LIVE_FIELD(idle_exit_ms), "0",
     "exit after this long without a client; 0 for never"},
    {"lost-device-grace", "DURATION", parse_duration, LIVE_FIELD(lost_device_grace_ms), "10m",
     "after losing a device, wait so long for sessions to end before exiting to be restarted"},
    {"log-level", "LEVEL", parse_level, LIVE_FIELD(log_level), "info",
     "error, warning, info or debug"},
    {0},
};
_Static_assert(sizeof settings / sizeof *settings <= SETTINGS_MAX, "raise SETTINGS_MAX");

static bool name_matches(const char *name, size_t length, const char *canonical)
{
    if (strlen(canonical) != length)
        return false;
    for (size_t i = 0; i < length; i++)
        if ((name[i] == '_' ? '-' : tolower((unsigned char)name[i])) != canonical[i])
            return false;
    return true;
}

const struct setting *setting_find(const char *name, size_t length)
{
    for (const struct setting *setting = settings; setting->name; setting++)
        if (name_matches(name, length, setting->name))
            return setting;
    return NULL;
}

ad_status setting_apply(const struct setting *setting, const char *text, struct config *config,
                        struct error *error)
{
    return setting->parse(text, (char *)config + setting->offset, config, error);
}

bool setting_is_repeatable(const struct setting *setting)
{
    return setting->parse == parse_listener || setting->parse == parse_override;
}

const char *setting_path_in(const struct setting *setting, const char *text)
{
    if (setting->parse == parse_listener && strncasecmp(text, "unix:", strlen("unix:")) == 0)
        return text + strlen("unix:");
    return setting->parse == parse_path ? text : NULL;
}

bool setting_is_per_user(const struct setting *setting)
{
    const size_t start = offsetof(struct config, users);
    return setting->offset >= start && setting->offset < start + sizeof(struct user_settings);
}

bool setting_differs(const struct setting *setting, const struct config *a, const struct config *b)
{
    const void *first = (const char *)a + setting->offset;
    const void *second = (const char *)b + setting->offset;
    if (setting->parse != parse_amount && setting->parse != parse_limit &&
        setting->parse != parse_quota)
        return memcmp(first, second, setting->size) != 0;
    const struct amount *one = first, *other = second; /* these have padding */
    return one->bytes != other->bytes || one->share != other->share;
}
