#include "daemon/memory/spill.h"

#include <string.h>

enum {
    SMALL_SHARE = 64,      /* of the limit: so little needs no turn */
    WORK_PER_SWAP = 4,     /* a turn lasts this many times what swapping it in took */
    PATIENCE_NS = 5000000, /* for a holder that has run out of work */
};

void spill_init(struct spill *spill, uint64_t limit, struct gc_policy policy)
{
    pool_init(&spill->pool, limit, policy);
    TAILQ_INIT(&spill->idle);
}

uint64_t spill_room(const struct spill *spill)
{
    const uint64_t taken = spill->pool.usage.bytes_in_use + spill->reserved_bytes;
    return taken < spill->pool.limit ? spill->pool.limit - taken : 0;
}

void spill_pin(struct spill *spill, struct slot *slot)
{
    if (slot->pins++ == 0 && slot->block) {
        TAILQ_REMOVE(&spill->idle, slot, link);
        spill->idle_bytes -= slot->bytes;
    }
}

void spill_unpin(struct spill *spill, struct slot *slot)
{
    if (--slot->pins == 0 && slot->block) {
        TAILQ_INSERT_TAIL(&spill->idle, slot, link);
        spill->idle_bytes += slot->bytes;
    }
}

void spill_demote(struct spill *spill, const struct lane *lane)
{
    for (struct slot *slot = TAILQ_FIRST(&spill->idle), *next; slot; slot = next) {
        next = TAILQ_NEXT(slot, link);
        if (slot->visitor != lane)
            continue;
        TAILQ_REMOVE(&spill->idle, slot, link);
        TAILQ_INSERT_HEAD(&spill->idle, slot, link);
    }
}

uint64_t spill_choose(struct spill *spill, uint64_t bytes, struct slot_list *leaving)
{
    uint64_t chosen = 0;
    for (struct slot *slot; chosen < bytes && (slot = TAILQ_FIRST(&spill->idle));) {
        spill_pin(spill, slot);
        slot->is_moving = true;
        TAILQ_INSERT_TAIL(leaving, slot, link);
        chosen += slot->bytes;
    }
    return chosen;
}

void spill_note_out(struct spill *spill, struct slot *slot, void *host, uint64_t now_ms)
{
    pool_give(&spill->pool, slot->block, NULL, now_ms);
    slot->block = NULL;
    slot->spilled = host;
    slot->share->spilled_bytes += slot->bytes;
    spill->figures.bytes += slot->bytes;
    spill->figures.spills++;
}

static void discard_copy(struct spill *spill, struct slot *slot)
{
    memcpy(slot->spilled, &spill->discarded, sizeof spill->discarded);
    spill->discarded = slot->spilled;
    slot->spilled = NULL;
    slot->share->spilled_bytes -= slot->bytes;
    spill->figures.bytes -= slot->bytes;
}

void spill_note_in(struct spill *spill, struct slot *slot)
{
    discard_copy(spill, slot);
    spill->figures.restores++;
}

void spill_vacate(struct spill *spill, struct slot *slot, const struct stream *user,
                  uint64_t now_ms)
{
    if (slot->spilled)
        discard_copy(spill, slot);
    if (slot->block) {
        spill_pin(spill, slot);
        pool_give(&spill->pool, slot->block, user, now_ms);
        slot->block = NULL;
        spill_unpin(spill, slot);
    }
    if (slot->share)
        slot->share->bytes -= slot->bytes;
    slot->share = NULL;
}

static bool is_small(const struct spill *spill, uint64_t bytes)
{
    return bytes <= spill->pool.limit / SMALL_SHARE;
}

uint64_t spill_wait_until(const struct spill *spill, const struct lane *lane, uint64_t bytes,
                          uint64_t now_ns)
{
    const uint64_t end = spill->abandoned_at_ns < spill->held_until_ns ? spill->abandoned_at_ns
                                                                       : spill->held_until_ns;
    if (is_small(spill, bytes))
        return 0;
    if (spill->is_swapping)
        return UINT64_MAX;
    return lane == spill->holder || now_ns >= end ? 0 : end;
}

void spill_begin_swap(struct spill *spill, const struct lane *lane, uint64_t bytes, uint64_t now_ns)
{
    if (is_small(spill, bytes))
        return;
    if (lane != spill->holder || spill->held_until_ns < now_ns)
        spill->held_until_ns = now_ns;
    spill->holder = lane;
    spill->abandoned_at_ns = UINT64_MAX;
    spill->is_swapping = true;
}

void spill_end_swap(struct spill *spill, uint64_t bytes, uint64_t swapping_ns)
{
    if (is_small(spill, bytes))
        return;
    spill->held_until_ns += (1 + WORK_PER_SWAP) * swapping_ns;
    spill->is_swapping = false;
}

void spill_note_work(struct spill *spill, const struct lane *lane, uint64_t now_ns)
{
    if (lane == spill->holder)
        spill->abandoned_at_ns = TAILQ_EMPTY(&lane->jobs) ? now_ns + PATIENCE_NS : UINT64_MAX;
}
