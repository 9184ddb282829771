/* A guess at whether releasing an array frees memory in the daemon, which decides whether the
 * release is sent at once. It errs towards yes, and never affects results. Pure.
 *
 * Two things are sure to free nothing: an array whose making is still unsent, and one that an
 * unsent elementwise result of at least its size depends on. `sent` is the number of bytes that the
 * connection has ever sent, which is never 0 and identifies the unsent batch. */
#ifndef CLIENT_FOOTPRINT_H
#define CLIENT_FOOTPRINT_H

#include "proto/op.h"

#include <stdint.h>

/* One for each session. Zero it to start. */
struct ledger {
    uint64_t unsent_bytes; /* that releases may free, since one last asked for a flush */
    uint64_t losses;       /* how often a large value was released or overwritten */
    uint64_t dead_ends;    /* how often a large array was released that nothing depends on */
    uint64_t owing_batch;  /* the latest in which a flush was put off for a dependent result */
};

/* One for an array and its views. */
struct footprint {
    uint64_t bytes;
    uint64_t losses; /* the ledger's, when it was made */
    uint64_t batch;  /* the one that made it, or 0 */
    uint64_t kept;   /* a result depends on it while `sent + dead_ends` is this */
    bool used, stored;
    bool large; /* it, or an operand of it */
};

struct footprint footprint_of_result(const struct ledger *ledger, enum effort effort,
                                     uint64_t bytes);

/* `result` is NULL if the operation makes no array. */
void footprint_use(struct footprint *operand, enum effort effort, struct footprint *result,
                   const struct ledger *ledger);
void footprint_write(struct footprint *target, struct ledger *ledger);

/* For the last array that has the footprint. Returns whether to flush. */
bool footprint_release(const struct footprint *footprint, struct ledger *ledger, uint64_t sent);

#endif
