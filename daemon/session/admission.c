#include "daemon/session/admission.h"

#include "daemon/session/detached.h"

#include <stdio.h>

enum { RESERVED_CONNECTIONS = 8, MOST_STRANGERS = 512 };

static void count_against(struct session *session, struct user *user)
{
    session->counted_user = user;
    session->is_user_surplus = ++user->connection_count > user->max_connections;
}

static ad_status refuse_for_daemon(const struct session *session, struct error *error)
{
    return error_set(error, AD_ERROR_LIMIT, "the daemon is at its limit of %d connections",
                     session->service->config->max_connections);
}

static ad_status refuse_for_user(const struct user *user, struct error *error)
{
    return error_set(error, AD_ERROR_LIMIT,
                     "%s has reached the user-max-connections of %d; see `arrayctl status`",
                     user->name, user->max_connections);
}

/* An administrator shares a user with every container that runs as root. */
static ad_status check_reserve(const struct session *session, struct error *error)
{
    const struct user *user = session->counted_user;
    return user->connection_count > user->max_connections + RESERVED_CONNECTIONS &&
                   !session_is_administrator(session)
               ? refuse_for_user(user, error)
               : AD_OK;
}

static ad_status count_local(struct session *session, struct error *error)
{
    char name[USER_NAME_BYTES];
    snprintf(name, sizeof name, "unix:%u", (unsigned)session->peer.uid);
    struct user *user = users_get(&session->service->users, name);
    if (!user)
        return error_no_memory(error);
    count_against(session, user);
    return check_reserve(session, error);
}

static bool is_stranger(const struct session *session)
{
    return !session->peer.is_local && !session->counted_user;
}

/* The oldest makes way, so that silent connections cannot keep out those that have a token. */
static void thin_out_strangers(struct service *service)
{
    static const struct error crowded = {AD_ERROR_LIMIT,
                                         "too many connections have not said hello yet"};
    if (service->stranger_count <= MOST_STRANGERS)
        return;
    struct session *oldest;
    TAILQ_FOREACH (oldest, &service->sessions, link)
        if (is_stranger(oldest))
            break;
    session_close(oldest, &crowded);
}

void admission_arrive(struct session *session)
{
    struct service *service = session->service;
    struct error fault;
    const int surplus =
        service->session_count - service->detached_count - service->config->max_connections;
    session->is_surplus = surplus > 0;
    service->stranger_count += is_stranger(session);
    if (surplus > (session_is_administrator(session) ? RESERVED_CONNECTIONS : 0)) {
        refuse_for_daemon(session, &fault);
        session_close(session, &fault);
    } else if (is_stranger(session)) {
        thin_out_strangers(service);
    } else if (count_local(session, &fault) != AD_OK) {
        session_close(session, &fault);
    }
}

ad_status admission_check(struct session *session, struct user *user, struct error *error)
{
    if (is_stranger(session)) {
        session->service->stranger_count--;
        count_against(session, user);
        if (check_reserve(session, error) != AD_OK)
            return error->status;
    }
    if (session->is_control)
        return AD_OK;
    if (session->is_surplus)
        return refuse_for_daemon(session, error);
    if (!session->is_user_surplus ||
        (!session->service->is_draining && detached_yield_place(session->service, user)))
        return AD_OK;
    return refuse_for_user(user, error);
}

void admission_leave(struct session *session)
{
    session->service->stranger_count -= is_stranger(session);
    if (session->counted_user)
        session->counted_user->connection_count--;
}
