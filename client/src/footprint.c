#include "client/src/footprint.h"

enum { LARGE_BYTES = 1 << 20 };

struct footprint footprint_of_result(const struct ledger *ledger, enum effort effort,
                                     uint64_t bytes)
{
    return (struct footprint){.bytes = bytes,
                              .losses = ledger->losses,
                              .stored = effort != EFFORT_FUSES,
                              .large = bytes > LARGE_BYTES};
}

void footprint_use(struct footprint *operand, enum effort effort, struct footprint *result,
                   const struct ledger *ledger)
{
    /* The daemon stores what it would compute twice, and what a library or a transfer reads. */
    operand->stored |= operand->used || effort == EFFORT_STARTS;
    operand->used = true;
    if (!result || operand->bytes <= LARGE_BYTES)
        return;
    result->large = true;
    if (effort == EFFORT_FUSES && result->batch && result->bytes >= operand->bytes)
        operand->kept = result->batch + ledger->dead_ends;
}

void footprint_write(struct footprint *target, struct ledger *ledger)
{
    target->stored = true;
    ledger->losses += target->bytes > LARGE_BYTES;
}

bool footprint_release(const struct footprint *footprint, struct ledger *ledger, uint64_t sent)
{
    /* A value that outlived a large one may be what keeps it alive, or be stored in its place. */
    const bool is_loss =
        footprint->large && (footprint->losses != ledger->losses ||
                             (footprint->stored && footprint->bytes > LARGE_BYTES));
    ledger->losses += is_loss;
    const bool is_sent = footprint->batch != sent;
    if (footprint->kept == sent + ledger->dead_ends) {
        ledger->owing_batch = is_loss && is_sent ? sent : ledger->owing_batch;
        return false;
    }

    /* What earlier releases left to depend on it may now be free. */
    const bool is_dead_end = footprint->bytes > LARGE_BYTES;
    ledger->dead_ends += is_dead_end;
    ledger->unsent_bytes += footprint->stored && is_sent ? footprint->bytes : 0;
    if (!(is_loss && is_sent) && !(is_dead_end && ledger->owing_batch == sent) &&
        ledger->unsent_bytes <= LARGE_BYTES)
        return false;
    ledger->unsent_bytes = 0;
    return true;
}
