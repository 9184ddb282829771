#include "daemon/session/users.h"

#include <stdio.h>
#include <stdlib.h>

enum { HOST_ALLOWANCE_BYTES = 32 << 20 };

static void configure(const struct users *users, struct user *user)
{
    const struct registry *registry = users->registry;
    const struct user_settings settings = config_for_user(users->config, user->name);
    const uint64_t whole = registry->devices[registry->list.preferred]->limit;
    user->account.quota = amount_of(settings.quota, whole);
    user->max_connections = settings.max_connections;
    const uint64_t old_limit = user->host_limit;
    user->host_limit = amount_of(settings.host_limit, registry->host_bytes);
    /* Only up to the old limit, or each reload would allow half as much again. */
    const uint64_t allowed = old_limit > user->excused_bytes ? old_limit : user->excused_bytes;
    user->excused_bytes = user->host_bytes < allowed ? user->host_bytes : allowed;
    for (int i = 0; i < registry->list.count; i++) {
        user->shares[i].quota = user->account.quota;
        user->shares[i].weight = (unsigned)settings.weight;
    }
}

void users_configure(struct users *users, const struct config *config,
                     const struct registry *registry)
{
    users->config = config;
    users->registry = registry;
    users->host_limit = amount_of(config->host_limit, registry->host_bytes);
    struct user *user;
    LIST_FOREACH (user, &users->all, link)
        configure(users, user);
}

void users_free(struct users *users)
{
    for (struct user *user = LIST_FIRST(&users->all), *next; user; user = next) {
        next = LIST_NEXT(user, link);
        free(user->endings);
        free(user);
    }
    LIST_INIT(&users->all);
}

struct user *users_get(struct users *users, const char *name)
{
    struct user *user;
    LIST_FOREACH (user, &users->all, link)
        if (strcmp(user->name, name) == 0)
            return user;

    const int devices = users->registry->list.count;
    user = calloc(1, sizeof *user + (size_t)devices * sizeof(struct share));
    if (!user)
        return NULL;
    snprintf(user->name, sizeof user->name, "%s", name);
    user->account.shares = user->shares;
    for (int i = 0; i < devices; i++)
        lane_init(&user->shares[i].errands, NULL, users->registry->devices[i], &user->shares[i]);
    configure(users, user);
    LIST_INSERT_HEAD(&users->all, user, link);
    users->count++;
    return user;
}

static ad_status check(const struct users *users, const struct user *user, uint64_t more,
                       int quarters, struct error *error)
{
    const uint64_t own = user->host_bytes + more, all = users->host_bytes + more;
    if (own <= user->host_limit && all <= users->host_limit)
        return AD_OK;
    const bool is_own = own / quarters > user->host_limit / 4;
    if (!is_own &&
        (all / quarters <= users->host_limit / 4 || own / quarters <= HOST_ALLOWANCE_BYTES / 4))
        return AD_OK;
    return error_set(error, AD_ERROR_MEMORY,
                     "out of host memory: %s sessions have reached the %s of %s; release some "
                     "arrays or close some sessions",
                     is_own ? "your" : "all", is_own ? "user-host-limit" : "host-limit",
                     text_bytes(is_own ? user->host_limit : users->host_limit).text);
}

ad_status users_check_host(const struct users *users, const struct user *user, uint64_t more,
                           struct error *error)
{
    return check(users, user, more, 4, error);
}

bool users_is_far_over(const struct users *users, const struct user *user)
{
    struct error unused;
    return user->host_bytes / 6 > user->excused_bytes / 4 &&
           check(users, user, 0, 6, &unused) != AD_OK;
}
