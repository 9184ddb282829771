#include "daemon/session/session.h"

#include "daemon/session/admission.h"
#include "daemon/session/detached.h"
#include "daemon/session/handlers.h"
#include "daemon/session/request.h"
#include "daemon/session/slate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    HELLO_MS = 10000,
    /* Reading stops above these, and goes on below half of each. */
    MOST_JOBS = 1024,
    MOST_HOST_BYTES = 32 << 20,
    MOST_UNSENT_BYTES = 4 << 20,
    MOST_HOLDS = 1024,
};

static void free_if_done(struct session *session)
{
    if (session->state == SESSION_CLOSED && session->holds == 0 && session->submitter.jobs == 0) {
        if (session->user)
            users_count_host(&session->service->users, session->user, &session->counted_bytes, 0);
        window_close(&session->window);
        slate_close(session);
        free(session);
    }
}

void session_assign(struct session *session, struct user *user)
{
    const struct registry *registry = &session->service->registry;
    session->user = user;
    session->submitter.account = &user->account;
    user->session_count++;
    for (int i = 0; i < registry->list.count; i++)
        lane_init(&session->lanes[i], &session->submitter, registry->devices[i], &user->shares[i]);
}

void session_count_host(struct session *session)
{
    enum { USUAL_JOB_BYTES = 2048 };
    if (session->state != SESSION_OPEN)
        return;
    const uint64_t bytes = sizeof *session + connection_host_bytes(session->connection) +
                           (session->window.bytes ? WINDOW_BYTES : 0) +
                           session->submitter.host_bytes +
                           session->submitter.jobs * USUAL_JOB_BYTES;
    users_count_host(&session->service->users, session->user, &session->counted_bytes, bytes);
    arrays_count_host(session->arrays);
}

void session_hold(struct session *session)
{
    session->holds++;
}

void session_drop(struct session *session)
{
    session->holds--;
    session_regulate(session);
    free_if_done(session);
}

/* Parked jobs do not count: they end only by a message, so a pause for them would never end. */
static bool has_more_jobs(const struct session *session, uint64_t most)
{
    const uint64_t jobs = session->submitter.jobs;
    for (int i = 0; jobs > most && i < session->service->registry.list.count; i++)
        most += (uint64_t)session->lanes[i].parked_count;
    return jobs > most;
}

static bool exceeds(const struct session *session, unsigned divisor)
{
    return has_more_jobs(session, MOST_JOBS / divisor) ||
           session->submitter.host_bytes > MOST_HOST_BYTES / divisor ||
           (unsigned)session->holds > MOST_HOLDS / divisor ||
           connection_unsent_bytes(session->connection) > MOST_UNSENT_BYTES / divisor;
}

void session_regulate(struct session *session)
{
    if (session->state == SESSION_CLOSED)
        return;
    if (session->state == SESSION_INHERITING || exceeds(session, 1)) {
        slate_set_watched(session, false); /* the client could not be heard saying so */
        connection_pause(session->connection, true);
    } else if (session->window.is_clearing) {
        connection_pause(session->connection, true);
    } else if (!exceeds(session, 2)) {
        connection_pause(session->connection, false);
    }
}

static void on_progress(struct submitter *submitter)
{
    struct session *session = (struct session *)submitter;
    if (submitter->jobs == 0)
        session_count_host(session);
    session_regulate(session);
    free_if_done(session);
}

static bool on_message(void *owner, const struct message *message)
{
    struct session *session = owner;
    if (session->resumption.is_on && resumption_intercept(session, message))
        return true;
    session_hold(session);
    session->service->speaker = session->user;
    const bool was_brief = dispatch(session, message);
    session->service->speaker = NULL;
    if (was_brief)
        session->holds--;
    else
        session_drop(session);
    return was_brief;
}

static void on_drained(void *owner)
{
    session_count_host(owner);
    session_regulate(owner);
}

static void on_ended(void *owner, const struct error *fault)
{
    session_close(owner, fault);
}

static void on_dropped(void *owner)
{
    detached_enter(owner);
}

void session_accept(void *owner, int socket, struct tls_stream *tls, const struct peer *peer)
{
    static const struct connection_events events = {on_message, on_drained, on_ended, on_dropped};
    struct service *service = owner;
    const int devices = service->registry.list.count;
    struct session *session = calloc(1, sizeof *session + (size_t)devices * sizeof(struct lane));
    if (session) {
        session->connection = connection_open(service->loop, socket, tls, &events, session);
    } else {
        tls_free(tls);
        close(socket);
    }
    if (!session || !session->connection) {
        log_warning("turned a client away for lack of memory");
        free(session);
        return;
    }

    session->submitter = (struct submitter){.lanes = session->lanes, .progressed = on_progress};
    session->service = service;
    session->id = ++service->last_session_id;
    session->peer = *peer;
    connection_set_deadline(session->connection, HELLO_MS);
    TAILQ_INSERT_TAIL(&service->sessions, session, link);
    service->session_count++;
    service->count_changed(service);
    admission_arrive(session);
}

/* Strangers have a kind of line to themselves, so a flood of them does not hide users' endings. */
static void log_ending(const struct session *session, const struct error *fault)
{
    if (!fault || fault->status == AD_ERROR_CONNECTION)
        log_debug("session %" PRIu64 " ended", session->id);
    else if (!session->user)
        log_info("connection %" PRIu64 " ended: %s", session->id, fault->text);
    else
        log_info("session %" PRIu64 " (%s, pid %d, '%s') ended: %s", session->id,
                 session->user->name, (int)session->peer.pid,
                 text_escape(session->command, strlen(session->command)).text, fault->text);
}

void session_close(struct session *session, const struct error *fault)
{
    struct service *service = session->service;
    if (session->state == SESSION_CLOSED)
        return;
    if (fault)
        write_fault(connection_writer(session->connection), fault);
    log_ending(session, fault);
    if (session->resumption.is_on)
        resumption_end(session, fault);
    /* The daemon's own ending, which is the one fault of this status, waits for nobody. */
    connection_close(session->connection, fault && fault->status != AD_ERROR_CONNECTION);
    session->connection = NULL;
    session->state = SESSION_CLOSED;
    TAILQ_REMOVE(&service->sessions, session, link);
    service->session_count--;
    admission_leave(session);
    if (session->user)
        session->user->session_count--;

    requests_abandon(session);
    arrays_free(session->arrays);
    session->arrays = NULL;
    snapshots_forget(&service->snapshots, session);
    service->count_changed(service);
    free_if_done(session);
}

bool session_is_administrator(const struct session *session)
{
    return session->peer.is_local && !session->peer.never_administers && !session->token[0] &&
           (session->peer.uid == 0 || session->peer.uid == geteuid());
}

bool session_oversees(const struct session *session, const struct user *user)
{
    return session->user == user || session_is_administrator(session);
}

struct writer *session_respond(struct session *session, uint32_t id)
{
    struct writer *writer = connection_writer(session->connection);
    write_response(writer, id);
    return writer;
}

void session_send(struct session *session)
{
    connection_send(session->connection);
}

void session_respond_nil(struct session *session, uint32_t id)
{
    write_nil(session_respond(session, id));
    session_send(session);
}

void session_refuse(struct session *session, uint32_t id, const struct error *error)
{
    write_failure(connection_writer(session->connection), id, error);
    session_send(session);
}
