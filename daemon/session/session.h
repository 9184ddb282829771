/* Sessions, and the service that they share. Loop thread only. */
#ifndef DAEMON_SESSION_SESSION_H
#define DAEMON_SESSION_SESSION_H

#include "daemon/admin/tokens.h"
#include "daemon/net/connection.h"
#include "daemon/net/handshakes.h"
#include "daemon/published/catalog.h"
#include "daemon/session/arrays.h"
#include "daemon/session/resumption.h"
#include "daemon/session/snapshots.h"
#include "daemon/session/window.h"

struct service {
    uv_loop_t *loop;
    const struct config *config;
    struct registry registry;
    struct users users;
    struct tokens *tokens;
    struct snapshots snapshots;
    struct catalog catalog;
    struct windows windows;
    struct listener listeners[CONFIG_MAX_LISTENERS];
    int listener_count;
    char identity[33]; /* differs for every run */

    TAILQ_HEAD(, session) sessions; /* the open ones */
    int session_count;
    int stranger_count;         /* of those, the ones over TCP that have not shown a token */
    int detached_count;         /* and the ones without a connection */
    uv_timer_t expiry;          /* of the next of those */
    const struct user *speaker; /* whose live session is being served now, or NULL */
    uint64_t last_session_id;
    bool is_draining;
    void (*count_changed)(struct service *service);
};

enum session_state {
    SESSION_NEW,        /* waits for hello */
    SESSION_INHERITING, /* waits for its parent's snapshot */
    SESSION_OPEN,
    SESSION_CLOSED, /* waits for its jobs, and is then freed */
};

struct session {
    struct submitter submitter;
    struct service *service;
    TAILQ_ENTRY(session) link;
    enum session_state state;
    uint64_t id;
    uint32_t hello_id;
    struct peer peer;
    struct user *user;                  /* NULL before hello */
    uint64_t counted_bytes;             /* of the user's host memory, apart from the arrays */
    char token[TOKEN_NAME_BYTES];       /* empty without one */
    char command[WIRE_MAX_COMMAND + 1]; /* what the client says that it runs: any UTF-8 */
    bool is_control;                    /* it only watches and administers */

    /* For admission.c: */
    struct user *counted_user;
    bool is_surplus, is_user_surplus; /* it came when the daemon, or its user, was full */

    struct connection *connection; /* NULL once closed */
    struct arrays *arrays;         /* only while open */
    struct resumption resumption;
    struct window window;
    struct session_slate *slate;   /* NULL until it is asked for */
    LIST_HEAD(, request) requests; /* those that wait for something */
    int holds;
    struct lane lanes[];
};

/* Its owner is the service. */
handshakes_passed session_accept;

/* Frees the session's arrays and ends its connection. A fault is first sent to the client. The
 * structure is freed once it has no job, request or hold. */
void session_close(struct session *session, const struct error *fault);

/* Makes the session the user's. */
void session_assign(struct session *session, struct user *user);

/* Brings the user's count of host memory up to date. */
void session_count_host(struct session *session);

/* Keeps the structure, open or not. */
void session_hold(struct session *session);
void session_drop(struct session *session);

/* Stops reading from a client that is too far ahead, or starts again. */
void session_regulate(struct session *session);

/* A descriptor could not be sent again after a resumption. */
static inline bool session_can_share_memory(const struct session *session)
{
    return session->peer.is_local && !session->resumption.is_on;
}

bool session_is_administrator(const struct session *session);

/* Whether it may see and end that user's sessions. */
bool session_oversees(const struct session *session, const struct user *user);

/* Begin a response, write its result, then send it. The session is not closed. */
struct writer *session_respond(struct session *session, uint32_t id);
void session_send(struct session *session);

void session_respond_nil(struct session *session, uint32_t id);
void session_refuse(struct session *session, uint32_t id, const struct error *error);

#endif
