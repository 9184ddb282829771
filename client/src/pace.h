/* When to send a batch that is not full, so that the daemon and its device work while the program
 * goes on. The first batch after a request is short, since they are idle then, and later ones grow
 * until their system calls hardly count. It never affects results. Pure.
 *
 * `sent` is the number of bytes that the connection has ever sent, which identifies a batch. */
#ifndef CLIENT_PACE_H
#define CLIENT_PACE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PACE_FIRST_OPERATIONS = 32,
    PACE_MOST_OPERATIONS = 256,
    PACE_MULTIPLICATIONS = 1 << 20, /* fewer take a GPU no longer than a system call takes */
};

/* One for each session. Zero it to start. */
struct pace {
    uint64_t sent;
    uint32_t request; /* the latest */
    uint64_t earlier; /* operations since that request, in earlier batches */
    uint64_t operations;
    double multiplications; /* in its products; add them after pace_count */
};

static inline void pace_count(struct pace *pace, uint64_t sent, uint32_t request)
{
    if (pace->sent != sent) {
        const uint64_t earlier = pace->request == request ? pace->earlier + pace->operations : 0;
        *pace = (struct pace){.sent = sent, .request = request, .earlier = earlier};
    }
    pace->operations++;
}

static inline bool pace_is_due(const struct pace *pace, uint64_t sent)
{
    return pace->sent == sent && (pace->operations >= PACE_FIRST_OPERATIONS + pace->earlier ||
                                  pace->operations >= PACE_MOST_OPERATIONS ||
                                  pace->multiplications >= PACE_MULTIPLICATIONS);
}

#endif
