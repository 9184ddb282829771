/* Which buffers are on the device, and which must leave for the host. It only keeps the accounts:
 * the caller moves the bytes. Under the worker's lock. */
#ifndef DAEMON_MEMORY_SPILL_H
#define DAEMON_MEMORY_SPILL_H

#include "daemon/device/slots.h"

struct spill_figures {
    uint64_t bytes;            /* on the host now */
    uint64_t spills, restores; /* buffers moved, so far */
};

struct spill {
    struct pool pool;
    _Atomic uint64_t limit;
    struct spill_figures figures;
    uint64_t reserved_bytes; /* for jobs that are getting their memory */
    struct slot_list idle;   /* on the device and not pinned, least recently used first */
    uint64_t idle_bytes;
    void *discarded; /* host copies to free, each starting with a pointer to the next */

    /* The lane that last pushed much out keeps that right for a while, so that tenants whose arrays
     * do not fit together get work done between swaps. It is only ever compared. */
    const struct lane *holder;
    uint64_t held_until_ns, abandoned_at_ns;
    bool is_swapping;
};

void spill_init(struct spill *spill, uint64_t limit, struct gc_policy policy);

/* What can be taken without pushing anything out. */
uint64_t spill_room(const struct spill *spill);

/* A pinned slot stays where it is. A slot gets and loses its block only while pinned. */
void spill_pin(struct spill *spill, struct slot *slot);
void spill_unpin(struct spill *spill, struct slot *slot);

/* Makes the idle slots that the lane used last the next to leave. It is only compared. */
void spill_demote(struct spill *spill, const struct lane *lane);

/* Pins the least recently used slots, marks them as moving and lists them, until they have so many
 * bytes or there are no more. Returns their bytes. */
uint64_t spill_choose(struct spill *spill, uint64_t bytes, struct slot_list *leaving);

/* Notes that a pinned slot's bytes are now on the host, or back on the device. */
void spill_note_out(struct spill *spill, struct slot *slot, void *host, uint64_t now_ms);
void spill_note_in(struct spill *spill, struct slot *slot);

/* Takes away the memory of a slot that nothing more will use. `user` is as in pool_give. */
void spill_vacate(struct spill *spill, struct slot *slot, const struct stream *user,
                  uint64_t now_ms);

/* 0 if the lane may push out room for this much now, and else when to ask again. */
uint64_t spill_wait_until(const struct spill *spill, const struct lane *lane, uint64_t bytes,
                          uint64_t now_ns);

/* Call these before and after a lane does so. `swapping_ns` is what it spent on others' buffers. */
void spill_begin_swap(struct spill *spill, const struct lane *lane, uint64_t bytes,
                      uint64_t now_ns);
void spill_end_swap(struct spill *spill, uint64_t bytes, uint64_t swapping_ns);

/* Call when a lane finishes some work. */
void spill_note_work(struct spill *spill, const struct lane *lane, uint64_t now_ns);

#endif
