/* Takes the bytes of a large read from the channel straight to where they are wanted, rather than
 * through the connection's input. Every function needs the connection's lock. */
#ifndef CLIENT_LANDING_H
#define CLIENT_LANDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct connection;

/* Zero it to start. */
struct landing {
    uint32_t id;       /* of the request, which may be abandoned meanwhile */
    size_t size, done; /* one is under way while these differ */
    bool has_just_ended;
};

static inline bool landing_is_under_way(const struct landing *landing)
{
    return landing->done < landing->size;
}

/* The input holds an incomplete message. If that is the response to a request with a `target`, it
 * is moved there, and the input is left empty. */
void landing_consider(struct connection *connection);

/* Like channel_receive, for one that is under way. The last byte delivers the response. */
ssize_t landing_receive(struct connection *connection);

/* How much of `room` to fill in the input. Little after a landing, since another may follow. */
static inline size_t landing_limit(struct landing *landing, size_t room)
{
    enum { GLANCE_BYTES = 4096 };
    const bool glances = landing->has_just_ended && room > GLANCE_BYTES;
    landing->has_just_ended = false;
    return glances ? GLANCE_BYTES : room;
}

#endif
