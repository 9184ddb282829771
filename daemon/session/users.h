/* Users: who owns quota, a fair share of the devices, and a part of the host's memory. Loop thread
 * only. A user lasts as long as the daemon. */
#ifndef DAEMON_SESSION_USERS_H
#define DAEMON_SESSION_USERS_H

#include "daemon/admin/tokens.h"
#include "daemon/device/buffer.h"
#include "daemon/device/registry.h"

struct user {
    struct account account;
    char name[USER_NAME_BYTES];
    uint64_t host_bytes; /* of its sessions and snapshots */
    uint64_t host_limit;
    uint64_t excused_bytes; /* the host memory that it had when the limits were last set */
    int session_count, detached_count;
    struct endings *endings;               /* for resumption.c; NULL, or one allocation */
    int connection_count, max_connections; /* with those that have not said hello */
    LIST_ENTRY(user) link;
    struct share shares[];
};

struct users {
    const struct config *config;
    const struct registry *registry;
    LIST_HEAD(, user) all; /* the newest first */
    size_t count;
    uint64_t host_bytes, host_limit;
};

/* Call at the start, and again whenever the configuration has changed. */
void users_configure(struct users *users, const struct config *config,
                     const struct registry *registry);

/* After the devices have stopped. */
void users_free(struct users *users);

/* Finds or makes the user; NULL for lack of memory. */
struct user *users_get(struct users *users, const char *name);

/* Changes what something of the user's counts for in host memory, which `*counted` remembers. */
static inline void users_count_host(struct users *users, struct user *user, uint64_t *counted,
                                    uint64_t bytes)
{
    user->host_bytes += bytes - *counted;
    users->host_bytes += bytes - *counted;
    *counted = bytes;
}

/* Fails if so much more would pass the user's limit on host memory, or everyone's. A user who has
 * next to nothing always has room. */
ad_status users_check_host(const struct users *users, const struct user *user, uint64_t more,
                           struct error *error);

/* Whether the user has gone on far beyond that, so that refusals alone take too much memory. */
bool users_is_far_over(const struct users *users, const struct user *user);

#endif
