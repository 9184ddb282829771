/* One try at reaching a session again. It blocks, and touches nothing shared. */
#ifndef CLIENT_REJOIN_H
#define CLIENT_REJOIN_H

#include "client/src/recovery.h"

enum rejoin_outcome {
    REJOIN_INTERRUPTED,
    REJOIN_DONE,
    REJOIN_UNKNOWN, /* the daemon has not heard of the session, or has forgotten it */
    REJOIN_ENDED,
    REJOIN_REFUSED,
    REJOIN_CUT, /* something accepted the connection, and hung up */
    REJOIN_UNREACHABLE,
};

struct rejoining {
    struct route route;
    bool is_unheard; /* only open the channel */
    bool says_goodbye;
    uint8_t key[WIRE_RESUME_KEY_BYTES];
    uint64_t position; /* the bytes that the client has; afterwards, those that the daemon has */

    enum rejoin_outcome outcome;
    struct channel channel; /* the caller closes it */
    struct error error;
};

/* Needs the connection's lock. */
struct rejoining rejoining_of(const struct recovery *recovery);

void rejoin(struct rejoining *attempt, const struct patience *patience);

#endif
