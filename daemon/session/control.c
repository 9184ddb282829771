/* Requests that end sessions, or keep new ones out. */
#include "daemon/session/detached.h"
#include "daemon/session/handlers.h"

#include <inttypes.h>

struct target {
    uint64_t id;
    char user[USER_NAME_BYTES]; /* empty if it is one session */
};

static struct session *find_victim(const struct session *caller, const struct target *target)
{
    struct session *other;
    TAILQ_FOREACH (other, &caller->service->sessions, link)
        if (other != caller && other->user && session_oversees(caller, other->user) &&
            (target->user[0] ? strcmp(other->user->name, target->user) == 0
                             : other->id == target->id))
            break;
    return other;
}

ad_status handle_kill(struct session *session, const struct message *message, struct error *error)
{
    const msgpack_object *whom = read_item(&message->parameters, 0);
    const bool administers = session_is_administrator(session);
    struct target target = {0};
    if (!read_uint(whom, &target.id) &&
        !(read_string(whom, target.user, sizeof target.user) && target.user[0]))
        return error_set(error, AD_ERROR_VALUE, "kill takes a session's number or a user's name");
    if (target.user[0] && !administers && strcmp(target.user, session->user->name) != 0)
        return error_set(error, AD_ERROR_DENIED,
                         "kill: only an administrator can end another user's sessions");

    struct error fault;
    error_format(&fault, AD_ERROR_DENIED, "killed by %s%s with `arrayctl kill`",
                 administers ? "the administrator " : "", session->user->name);
    uint64_t count = 0;
    /* Closing one session can close others, so each search starts over. */
    for (struct session *victim; (victim = find_victim(session, &target)); count++)
        session_close(victim, &fault);
    if (count == 0 && !target.user[0])
        return error_set(error, AD_ERROR_VALUE,
                         "kill: %s no other session %" PRIu64 "; see `arrayctl status`",
                         administers ? "there is" : "you have", target.id);
    write_uint(session_respond(session, message->id), count);
    session_send(session);
    return AD_OK;
}

/* A snapshot that waits for its child is a session to come. */
uint64_t count_unfinished_sessions(const struct service *service)
{
    uint64_t count = snapshots_unclaimed(&service->snapshots);
    const struct session *session;
    TAILQ_FOREACH (session, &service->sessions, link)
        count += session->state != SESSION_NEW && !session->is_control &&
                 !detached_is_long_gone(session);
    return count;
}

ad_status handle_drain(struct session *session, const struct message *message, struct error *error)
{
    struct service *service = session->service;
    const msgpack_object *wish = read_item(&message->parameters, 0);
    if (wish && wish->type != MSGPACK_OBJECT_BOOLEAN)
        return error_set(error, AD_ERROR_VALUE, "drain takes true, false or nothing");
    if (wish && wish->via.boolean != service->is_draining) {
        service->is_draining = wish->via.boolean;
        log_info("%s, as %s asked",
                 service->is_draining ? "draining: refusing new sessions"
                                      : "taking new sessions again",
                 session->user->name);
    }
    struct writer *writer = session_respond(session, message->id);
    write_map(writer, 4);
    write_string(writer, "draining");
    write_bool(writer, service->is_draining);
    write_uint_entry(writer, "sessions", count_unfinished_sessions(service));
    write_uint_entry(writer, "detached", (uint64_t)service->detached_count);
    write_uint_entry(writer, "unpersisted", catalog_count_unpersisted(&service->catalog));
    session_send(session);
    return AD_OK;
}
