#include "daemon/session/detached.h"

#include <inttypes.h>

enum {
    DRAIN_PATIENCE_MS = 60000,
    /* A forked child usually ends in _exit or exec, and so cannot say goodbye. */
    CHILD_GRACE_MS = 3000,
};

static uint64_t absence_ms(const struct session *session)
{
    return uv_now(session->service->loop) - session->resumption.detached_ms;
}

static uint64_t time_left_ms(const struct session *session)
{
    uint64_t grace_ms = session->service->config->resume_grace_ms;
    if (session->resumption.is_child && grace_ms > CHILD_GRACE_MS)
        grace_ms = CHILD_GRACE_MS;
    return grace_ms > absence_ms(session) ? grace_ms - absence_ms(session) : 0;
}

static struct session *next_to_expire(const struct service *service)
{
    struct session *session, *next = NULL;
    TAILQ_FOREACH (session, &service->sessions, link)
        if (session->resumption.is_detached &&
            (!next || time_left_ms(session) < time_left_ms(next)))
            next = session;
    return next;
}

static void on_expiry(uv_timer_t *timer)
{
    detached_review(timer->data);
}

void detached_review(struct service *service)
{
    static const struct error late = {
        AD_ERROR_LIMIT, "its client was away for longer than the daemon's resume-grace"};
    static const struct error child_gone = {
        AD_ERROR_CONNECTION, "a forked child's session is kept for only a moment after a drop"};
    struct session *next;
    while ((next = next_to_expire(service)) && time_left_ms(next) == 0)
        session_close(next, next->resumption.is_child ? &child_gone : &late);
    if (next)
        uv_timer_start(&service->expiry, on_expiry, time_left_ms(next), 0);
}

void detached_start(struct service *service)
{
    uv_timer_init(service->loop, &service->expiry);
    service->expiry.data = service;
}

void detached_stop(struct service *service)
{
    uv_close((uv_handle_t *)&service->expiry, NULL);
}

static uint64_t stored_bytes(const struct session *session)
{
    uint64_t bytes = 0;
    for (int i = 0; session->arrays && i < session->service->registry.list.count; i++)
        bytes += session->arrays->graph.stored_bytes[i];
    return bytes;
}

/* One that is held has a task under way, which may be the very caller. */
static bool can_yield(const struct session *session, const struct user *user)
{
    return session->user == user && session->resumption.is_detached && session->holds == 0;
}

static bool end_oldest(struct service *service, const struct user *user, uint64_t least_bytes,
                       const char *need)
{
    struct session *session, *oldest = NULL;
    TAILQ_FOREACH (session, &service->sessions, link)
        if (can_yield(session, user) && stored_bytes(session) >= least_bytes &&
            (!oldest || absence_ms(session) > absence_ms(oldest)))
            oldest = session;
    if (!oldest)
        return false;
    struct error fault;
    error_format(&fault, AD_ERROR_LIMIT,
                 "it was ended while detached, since another session of yours needed its %s", need);
    session_close(oldest, &fault);
    return true;
}

/* Nothing is ended in vain, nor for work that anyone but the user is asking for now. */
static bool yield_memory(void *context, const struct account *account, uint64_t lacking_bytes)
{
    struct service *service = context;
    const struct user *user = service->speaker;
    if (!user || &user->account != account)
        return false;
    uint64_t bytes = 0;
    const struct session *session;
    TAILQ_FOREACH (session, &service->sessions, link)
        bytes += can_yield(session, user) ? stored_bytes(session) : 0;
    return bytes >= lacking_bytes && end_oldest(service, user, 1, "memory");
}

bool detached_yield_place(struct service *service, struct user *user)
{
    return end_oldest(service, user, 0, "place");
}

void detached_yield_host(struct service *service, struct user *user)
{
    while (user->detached_count > 0 && user->host_bytes > user->host_limit &&
           end_oldest(service, user, 0, "host memory"))
        continue;
}

static void set_detached(struct session *session, bool is_detached)
{
    struct service *service = session->service;
    struct user *user = session->user;
    session->resumption.is_detached = is_detached;
    service->detached_count += is_detached ? 1 : -1;
    user->detached_count += is_detached ? 1 : -1;
    user->account.reclaim = user->detached_count > 0 ? yield_memory : NULL;
    user->account.reclaim_context = service;
    for (int i = 0; i < service->registry.list.count; i++)
        device_set_away(&session->lanes[i], is_detached);
}

void detached_enter(struct session *session)
{
    struct service *service = session->service;
    session->resumption.detached_ms = uv_now(service->loop);
    set_detached(session, true);
    session_count_host(session);
    log_debug("session %" PRIu64 " is detached", session->id);
    uv_timer_start(&service->expiry, on_expiry, 0, 0);
}

void detached_leave(struct session *session)
{
    if (session->resumption.is_detached)
        set_detached(session, false);
}

bool detached_is_long_gone(const struct session *session)
{
    return session->resumption.is_detached && absence_ms(session) >= DRAIN_PATIENCE_MS;
}
