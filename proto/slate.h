/* A page that the daemon shares with one local client, which can only read it. It shows the latest
 * small result of `read` some microseconds before the socket does. Any thread. */
#ifndef PROTO_SLATE_H
#define PROTO_SLATE_H

#include <stdatomic.h>
#include <stdint.h>

enum { SLATE_WORDS = 4, SLATE_BYTES = SLATE_WORDS * sizeof(uint32_t) };

/* Every cell has the request's id in its upper half, so a reader can tell a mixture of two. */
struct slate {
    _Atomic uint64_t length; /* written last; 0 until the first result */
    _Atomic uint64_t words[SLATE_WORDS];
};

struct slate_entry {
    uint32_t id, length; /* at most SLATE_BYTES */
    uint32_t words[SLATE_WORDS];
};

static inline void slate_write(struct slate *slate, const struct slate_entry *entry)
{
    const uint64_t id = (uint64_t)entry->id << 32;
    for (int i = 0; i < SLATE_WORDS; i++)
        atomic_store_explicit(&slate->words[i], id | entry->words[i], memory_order_relaxed);
    atomic_store_explicit(&slate->length, id | entry->length, memory_order_release);
}

/* It changes with every entry. */
static inline uint64_t slate_mark(const struct slate *slate)
{
    return atomic_load_explicit(&slate->length, memory_order_acquire);
}

/* The entry that has this mark. Its length is 0 if it is being overwritten. */
static inline struct slate_entry slate_read(const struct slate *slate, uint64_t mark)
{
    struct slate_entry entry = {.id = (uint32_t)(mark >> 32), .length = (uint32_t)mark};
    for (int i = 0; i < SLATE_WORDS; i++) {
        const uint64_t cell = atomic_load_explicit(&slate->words[i], memory_order_relaxed);
        entry.words[i] = (uint32_t)cell;
        if (cell >> 32 != entry.id || entry.length > SLATE_BYTES)
            entry.length = 0;
    }
    return entry;
}

#endif
