#include "daemon/session/metrics.h"

#include <math.h>

/* Users who come after so many are summed under one label. Nobody ever leaves the list, so the
 * sums of counters never fall. */
enum { MOST_USERS_NAMED = 256 };
#define LATER_USERS "other"
#define NANOSECOND 1e-9

/* clang-format off */
#define DEVICE_METRICS(X)                                                                         \
    X("lost", device->loss != NULL, "Whether the device does no more work until a restart.")      \
    X("limit_bytes", device->limit, "The most memory that arrays may take on the device.")        \
    X("used_bytes", figures.usage.bytes_in_use, "Device memory that holds arrays.")               \
    X("cached_bytes", figures.usage.bytes_cached, "Device memory that is kept for reuse.")        \
    X("spilled_bytes", figures.spill.bytes, "Arrays that have moved to host memory.")             \
    X("queued_jobs", device->jobs, "Jobs that wait or run.")                                      \
    X("busy_seconds_total", figures.busy_ns * NANOSECOND, "Time with any work in flight.")        \
    X("launches_total", figures.counters.launches, "Kernels launched.")                           \
    X("compilations_total", figures.counters.compilations, "Kernels compiled.")                   \
    X("interpreted_total", figures.counters.interpreted, "Launches that were interpreted.")       \
    X("pending_kernels", figures.backlog.pending, "Kernels that wait to be compiled or loaded.")  \
    X("kernel_waits_total", figures.counters.waits, "Times that a job waited for its kernel.")    \
    X("spills_total", figures.spill.spills, "Buffers moved to host memory.")                      \
    X("restores_total", figures.spill.restores, "Buffers moved back to the device.")              \
    X("host_detours_total", figures.detours, "Library calls that went through the host.")

#define USER_METRICS(X)                                                                           \
    X("sessions", user->session_count, "The user's sessions.")                                    \
    X("detached_sessions", user->detached_count, "Those of them that wait for their client.")     \
    X("stored_bytes", user->account.stored_bytes, "What counts against the user's quota.")        \
    X("quota_bytes", quota_of(user), "The most that the user may store.")                         \
    X("host_bytes", user->host_bytes, "Host memory for the user's graphs, buffers and windows.")

#define SHARE_METRICS(X)                                                                          \
    X("spilled_bytes", share->spilled_bytes, "The user's arrays that have moved to host memory.") \
    X("queued_jobs", share->jobs, "The user's jobs that wait or run.")                            \
    X("busy_seconds_total", share->busy_ns * NANOSECOND, "Device time that the user has had.")
/* clang-format on */

#define DESCRIPTION(name, value, help) {name, help},
#define VALUE(name, value, help) (double)(value),

struct family {
    const char *name, *help;
};

static const struct family device_families[] = {DEVICE_METRICS(DESCRIPTION){0}},
                           user_families[] = {USER_METRICS(DESCRIPTION){0}},
                           share_families[] = {SHARE_METRICS(DESCRIPTION){0}};

static double quota_of(const struct user *user)
{
    return user->account.quota == UINT64_MAX ? INFINITY : (double)user->account.quota;
}

static double device_value(int family, struct device *device)
{
    const struct device_figures figures = device_figures(device);
    return (const double[]){DEVICE_METRICS(VALUE)}[family];
}

/* Without a device, the family is one of the user's as a whole. */
static double user_value(int family, const struct user *user, int device)
{
    if (device < 0)
        return (const double[]){USER_METRICS(VALUE)}[family];
    const struct share *share = &user->shares[device];
    return (const double[]){SHARE_METRICS(VALUE)}[family];
}

struct label {
    const char *name, *value; /* left out if the value is NULL */
};

static void write_label(FILE *file, struct label label)
{
    const struct phrase printable = text_escape(label.value, strlen(label.value));
    fprintf(file, "%s=\"", label.name);
    for (const char *letter = printable.text; *letter; letter++) {
        if (*letter == '\\' || *letter == '"')
            fputc('\\', file);
        fputc(*letter, file);
    }
    fputc('"', file);
}

static void write_sample(FILE *file, const char *group, const char *name, struct label first,
                         struct label second, double value)
{
    fprintf(file, "arrayd_%s%s", group, name);
    if (first.value) {
        fputc('{', file);
        write_label(file, first);
        if (second.value) {
            fputc(',', file);
            write_label(file, second);
        }
        fputc('}', file);
    }
    if (isinf(value))
        fputs(" +Inf\n", file);
    else
        fprintf(file, " %.15g\n", value);
}

static void write_heading(FILE *file, const char *group, struct family family)
{
    fprintf(file, "# HELP arrayd_%s%s %s\n# TYPE arrayd_%s%s %s\n", group, family.name, family.help,
            group, family.name, strstr(family.name, "_total") ? "counter" : "gauge");
}

static void write_daemon(FILE *file, const struct service *service)
{
    const struct {
        struct family family;
        double value;
        const char *release;
    } rows[] = {
        {{"build_info", "The daemon's release."}, 1, ARRAYD_VERSION},
        {{"draining", "Whether new sessions are refused."}, .value = service->is_draining},
        {{"connections", "Clients that are connected."},
         .value = service->session_count - service->detached_count},
        {{"accepted_connections_total", "Clients that have connected."},
         .value = (double)service->last_session_id},
        {{"host_bytes", "Host memory for all graphs, buffers and windows."},
         .value = (double)service->users.host_bytes},
    };
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        write_heading(file, "", rows[i].family);
        write_sample(file, "", rows[i].family.name, (struct label){"release", rows[i].release},
                     (struct label){0}, rows[i].value);
    }
}

static void write_users(FILE *file, const struct service *service, const char *name, int family,
                        int device)
{
    const struct label where = {"device",
                                device < 0 ? NULL : service->registry.devices[device]->name};
    size_t place = service->users.count; /* the newest comes first */
    double later = 0;
    const struct user *user;
    LIST_FOREACH (user, &service->users.all, link) {
        const double value = user_value(family, user, device);
        if (place-- > MOST_USERS_NAMED)
            later += value;
        else
            write_sample(file, "user_", name, (struct label){"user", user->name}, where, value);
    }
    if (service->users.count > MOST_USERS_NAMED)
        write_sample(file, "user_", name, (struct label){"user", LATER_USERS}, where, later);
}

static void write_metrics(void *context, FILE *file)
{
    const struct service *service = context;
    const struct registry *registry = &service->registry;
    write_daemon(file, service);
    for (int family = 0; device_families[family].name; family++) {
        write_heading(file, "device_", device_families[family]);
        for (int i = 0; i < registry->list.count; i++)
            write_sample(file, "device_", device_families[family].name,
                         (struct label){"device", registry->devices[i]->name}, (struct label){0},
                         device_value(family, registry->devices[i]));
    }
    for (int family = 0; user_families[family].name; family++) {
        write_heading(file, "user_", user_families[family]);
        write_users(file, service, user_families[family].name, family, -1);
    }
    for (int family = 0; share_families[family].name; family++) {
        write_heading(file, "user_", share_families[family]);
        for (int i = 0; i < registry->list.count; i++)
            write_users(file, service, share_families[family].name, family, i);
    }
}

ad_status metrics_open(struct http *http, struct service *service, struct error *error)
{
    const struct http_page page = {"/metrics", "text/plain; version=0.0.4; charset=utf-8",
                                   write_metrics, service};
    if (!service->config->metrics.host[0])
        return AD_OK;
    if (http_open(http, service->loop, &service->config->metrics, page, error) != AD_OK)
        return error_prefix(error, "metrics");
    log_info("metrics are at http%s%s", strchr(http->listener.name, ':'), page.path);
    return AD_OK;
}
