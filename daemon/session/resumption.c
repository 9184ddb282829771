#include "daemon/net/continuity.h"
#include "daemon/session/detached.h"
#include "daemon/session/session.h"
#include "proto/backlog.h"

#include <inttypes.h>
#include <stdlib.h>

enum { KEPT_ENDINGS = 32 };

/* Why a user's latest sessions were ended: a ring. */
struct endings {
    size_t count;
    struct ending {
        uint8_t key[WIRE_RESUME_KEY_BYTES];
        struct error fault;
    } items[KEPT_ENDINGS];
};

static const uint8_t *key_of(const msgpack_object *object)
{
    return object && object->type == MSGPACK_OBJECT_BIN &&
                   object->via.bin.size == WIRE_RESUME_KEY_BYTES
               ? (const uint8_t *)object->via.bin.ptr
               : NULL;
}

/* Its time says nothing about where they differ. */
static bool are_equal(const uint8_t *a, const uint8_t *b)
{
    unsigned difference = 0;
    for (int i = 0; i < WIRE_RESUME_KEY_BYTES; i++)
        difference |= (unsigned)(a[i] ^ b[i]);
    return difference == 0;
}

static struct session *find(const struct service *service, const struct user *user,
                            const uint8_t *key)
{
    struct session *session;
    TAILQ_FOREACH (session, &service->sessions, link)
        if (session->user == user && session->resumption.is_on &&
            are_equal(session->resumption.key, key))
            break;
    return session;
}

ad_status resumption_begin(struct session *session, const msgpack_object *key, bool inherits,
                           struct error *error)
{
    if (!key || session->is_control || session->service->config->resume_grace_ms == 0)
        return AD_OK;
    if (!key_of(key) || find(session->service, session->user, key_of(key)))
        return error_set(error, AD_ERROR_VALUE, "hello: key must be %d random bytes, used once",
                         WIRE_RESUME_KEY_BYTES);
    session->resumption = (struct resumption){.is_on = true, .is_child = inherits};
    memcpy(session->resumption.key, key_of(key), WIRE_RESUME_KEY_BYTES);
    continuity_begin(session->connection);
    return AD_OK;
}

static ad_status explain_loss(const struct user *user, const uint8_t *key, struct error *error)
{
    const struct endings *endings = user->endings;
    for (size_t i = 0; endings && i < endings->count && i < KEPT_ENDINGS; i++)
        if (are_equal(endings->items[i].key, key))
            return error_set(error, AD_ERROR_CONNECTION, "%s", endings->items[i].fault.text);
    return error_set(
        error, AD_ERROR_MISSING,
        "the daemon does not know it: it has restarted, or the session ended long ago");
}

static ad_status hand_over(struct session *courier, struct session *session, uint32_t id,
                           uint64_t position, struct error *error)
{
    struct connection *old = session->connection, *fresh = courier->connection;
    if (!continuity_reaches(old, position))
        return error_set(error, AD_ERROR_CONNECTION,
                         "the daemon does not have the responses that follow byte %" PRIu64,
                         position);
    struct writer response = {0};
    write_response(&response, id);
    write_map(&response, 1);
    write_uint_entry(&response, "received", continuity_received(old));
    if (!continuity_move(old, fresh, position, response))
        return error_no_memory(error);

    connection_set_deadline(fresh, 0);
    session->connection = fresh;
    courier->connection = old;
    session->peer = courier->peer;
    memcpy(session->token, courier->token, sizeof session->token);
    detached_leave(session);
    session_close(courier, NULL);
    session_regulate(session);
    log_debug("session %" PRIu64 " resumed", session->id);
    return AD_OK;
}

ad_status resumption_resume(struct session *courier, const struct user *user, uint32_t id,
                            const msgpack_object *options, struct error *error)
{
    static const struct error left = {AD_ERROR_CONNECTION, "its client ended it"};
    const uint8_t *key = key_of(read_entry(options, "key"));
    uint64_t position;
    if (!key || !read_uint(read_entry(options, "resume"), &position))
        return error_set(error, AD_ERROR_VALUE,
                         "hello: resume must be a count of bytes, and needs the session's key");
    struct session *session = find(courier->service, user, key);
    if (session && !read_is_true(read_entry(options, "goodbye")))
        return hand_over(courier, session, id, position, error);
    if (session)
        session_close(session, &left);
    return explain_loss(user, key, error);
}

bool resumption_intercept(struct session *session, const struct message *message)
{
    uint64_t position;
    if (backlog_read_ack(message, &position)) {
        continuity_confirm(session->connection, position);
        return true;
    }
    if (continuity_is_goodbye(message)) {
        session_close(session, NULL);
        return true;
    }
    /* A parent may never call the library again, so it must know that its child will start. */
    if (message->kind == MESSAGE_NOTIFICATION &&
        text_equals(message->method.ptr, message->method.size, "snapshot"))
        continuity_acknowledge(session->connection);
    return false;
}

void resumption_end(struct session *session, const struct error *fault)
{
    struct user *user = session->user;
    detached_leave(session);
    if (fault && !user->endings)
        user->endings = calloc(1, sizeof *user->endings);
    if (!fault || !user->endings)
        return;
    struct ending *ending = &user->endings->items[user->endings->count++ % KEPT_ENDINGS];
    memcpy(ending->key, session->resumption.key, sizeof ending->key);
    ending->fault = *fault;
}
