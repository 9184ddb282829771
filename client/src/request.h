/* Requests and their responses. Every function needs the connection's lock. */
#ifndef CLIENT_REQUEST_H
#define CLIENT_REQUEST_H

#include "client/src/connection_wait.h"

/* Takes a result, which is valid only during the call. Runs under the lock, on any thread. */
typedef ad_status result_handler(void *context, const msgpack_object *result, struct error *error);

/* The connection points to it while it is pending. */
struct request {
    result_handler *handler; /* NULL requires the result nil */
    void *context;
    char *target; /* optional: a result of `target_bytes` may land here, and is then not handled */
    size_t target_bytes;
    bool vital; /* its failure ends the connection */

    struct request *next;
    uint32_t id;
    bool pending;
    struct error outcome;
};

/* Write the parameter list to the connection's output between these two. */
void request_begin(struct connection *connection, struct request *request, const char *method);
ad_status request_commit(struct connection *connection, struct request *request,
                         struct error *error);

/* Gives the request's outcome. After an interruption it is still pending. */
ad_status request_await(struct connection *connection, struct request *request,
                        const struct wait *wait, struct error *error);

/* If the request is pending, both ask the daemon to answer it soon. After request_abandon the
 * connection no longer points to it, and its handler never runs. */
void request_cancel(struct connection *connection, const struct request *request);
void request_abandon(struct connection *connection, struct request *request);

/* Lets a request run its course with nobody to take the response. */
void request_forget(struct connection *connection, struct request *request);

/* Commits, awaits and, if need be, abandons. */
ad_status request_finish(struct connection *connection, struct request *request,
                         const struct wait *wait, struct error *error);

/* Makes pending a request that another process wrote to this connection's socket. */
void request_expect(struct connection *connection, struct request *request, uint32_t id);

/* The error for a result that is not what `method` gives. */
ad_status request_malformed(const char *method, struct error *error);

/* For the connection itself. After an error from request_deliver it cannot go on; it sets
 * `*is_accident` if that is only because the daemon is stopping. */
ad_status request_deliver(struct connection *connection, const struct message *message,
                          bool *is_accident, struct error *error);
void request_deliver_early(struct connection *connection, const struct slate_entry *entry);
void request_deliver_landed(struct connection *connection, uint32_t id);
const struct request *request_find(struct connection *connection, uint32_t id);
void request_fail_all(struct connection *connection);

#endif
