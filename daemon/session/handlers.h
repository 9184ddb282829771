/* What the daemon does with each message. Loop thread only; the caller holds the session. */
#ifndef DAEMON_SESSION_HANDLERS_H
#define DAEMON_SESSION_HANDLERS_H

#include "daemon/session/session.h"
#include "proto/rules.h"

/* Returns whether the message was brief: a short release or core operation that planned
 * nothing, and so changed nothing that session_regulate looks at. */
bool dispatch(struct session *session, const struct message *message);

/* The names of all methods, as a list. */
void write_methods(struct writer *writer);

/* Starts a map, and leaves room in it for so many more entries. */
void write_device_figures(struct writer *writer, struct device *device, size_t more);

/* Returns AD_OK if it has answered or will, and otherwise the error to answer with. */
typedef ad_status request_handler(struct session *session, const struct message *message,
                                  struct error *error);

request_handler handle_hello;
request_handler handle_read, handle_eval, handle_describe, handle_cancel, handle_slate;
request_handler handle_reserve, handle_write, handle_window;
request_handler handle_status, handle_device_status, handle_gc;
request_handler handle_kill, handle_drain;
request_handler handle_token_add, handle_token_list, handle_token_revoke;
request_handler handle_publish, handle_attach, handle_unpublish, handle_published;

/* Like arrays_lookup, but an array that has failed gives its error. */
ad_status find_readable(const struct session *session, const msgpack_object *number,
                        struct handle **handle, struct error *error);

/* The result of `describe`. */
void write_description(struct writer *writer, const struct session *session,
                       const struct array_type *type);

/* For an operation of CLASS_SIZED; otherwise like the handlers above. */
ad_status handle_sized(struct session *session, enum op op, const struct message *message,
                       struct error *error);

/* Answers a session's hello and opens it with these arrays, which it takes. */
void hello_complete(struct session *session, struct arrays *arrays);

/* A failure marks the notification's results. What this returns cannot be pinned on any, and ends
 * the session. It sets `*is_simple` for a release or a core operation. */
ad_status handle_notification(struct session *session, const struct message *message,
                              bool *is_simple, struct error *fault);

/* Those that a drain or a restart waits for. */
uint64_t count_unfinished_sessions(const struct service *service);

#endif
