/* A session: a connection, what its daemon said in `hello`, and the state of its arrays.
 * Any thread. What can change is guarded by the connection's lock. */
#ifndef CLIENT_SESSION_H
#define CLIENT_SESSION_H

#include "client/src/channel.h"
#include "client/src/footprint.h"
#include "client/src/handles.h"
#include "client/src/pace.h"
#include "client/src/progress.h"
#include "client/src/reply.h"
#include "client/src/slate.h"
#include "client/src/window.h"
#include "proto/call.h"
#include "proto/spares.h"

#include <arrayd.h>

struct ad_session {
    struct connection connection;
    char *address, *token;
    struct route route;

    struct reply hello;
    struct device_list devices; /* only `preferred` changes */
    char *descriptions[MAX_DEVICES];
    uint64_t id; /* the daemon's number for it */
    bool greeted;
    struct request greeting; /* the `hello` of a child or a renewal */

    size_t references; /* the caller's until ad_disconnect, one an array, one a session_request */
    struct handles handles;
    struct spares spare_arrays;
    uint32_t revocable_handle; /* whose release is the connection's revocable message */
    struct ledger ledger;
    struct pace pace;
    struct window window;
    struct slate_order slate_order;
    struct watcher watcher;

    /* For fork.c: */
    ad_session *next, **link; /* the second is what points to this one */
    struct channel child_channel;
    struct error child_failure;
    uint8_t child_key[WIRE_RESUME_KEY_BYTES];
    struct writer child_hello;
};

static inline void session_lock(ad_session *session)
{
    pthread_mutex_lock(&session->connection.lock);
}

static inline void session_unlock(ad_session *session)
{
    pthread_mutex_unlock(&session->connection.lock);
}

/* Unlocks, and drops references. The last one frees the session. */
void session_unlock_and_drop(ad_session *session, size_t references);

/* Connects to exactly this address. A NULL token is looked for. End it with ad_disconnect. */
ad_status session_open(const char *address, const char *token, ad_session **session,
                       struct error *error);

/* Writes a request's parameter list. Runs under the lock. */
typedef void parameter_writer(struct writer *writer, const void *context);

/* Writes a list of one string, which is the context. */
parameter_writer parameters_of_string;

/* Sends a request and waits. NULL `parameters` gives an empty list. `reply` starts zeroed, and
 * needs reply_free after success. */
ad_status session_request(ad_session *session, const char *method, parameter_writer *parameters,
                          const void *context, struct reply *reply, struct error *error);

/* Sends the batch if it is full, due or `urgent`. Needs the lock, and may release it for a while. A
 * failure is left for the next call to find. */
void session_send(ad_session *session, bool urgent);

/* The device's place in the session's list. NULL gives DEFAULT_DEVICE. */
ad_status session_find_device(const ad_session *session, const char *name, int *device,
                              struct error *error);

#endif
