/* The accounts of a device's memory, which is taken as needed and cached by size for reuse. It
 * never calls the backend, since that may be slow: the caller does. Under the worker's lock. */
#ifndef DAEMON_MEMORY_POOL_H
#define DAEMON_MEMORY_POOL_H

#include "daemon/memory/gc.h"

#include <stdbool.h>
#include <sys/queue.h>

/* Stands for a backend's context, whose work runs in order. */
struct stream {
    uint64_t finishes; /* how often all its work has been waited for */
};

struct block {
    void *memory;
    uint64_t bytes;
    uint64_t cached_at_ms;
    /* Until that stream's next finish, only it may reuse or release the block. */
    const struct stream *user;
    uint64_t user_finishes;
    TAILQ_ENTRY(block) by_age;
    LIST_ENTRY(block) by_size;
};

TAILQ_HEAD(block_list, block);

enum { POOL_BUCKETS = 509 };

struct pool {
    uint64_t limit; /* the cache shrinks to keep the total below this */
    struct gc_policy policy;
    struct pool_usage usage;
    struct block_list cached, evicted;
    LIST_HEAD(, block) buckets[POOL_BUCKETS];
};

void pool_init(struct pool *pool, uint64_t limit, struct gc_policy policy);

/* `bytes` is a size class. Gives a cached block, else one whose `memory` is NULL, else NULL for
 * lack of host memory. For a new one, release what pool_collect gives and then allocate. */
struct block *pool_take(struct pool *pool, const struct stream *stream, uint64_t bytes);

/* `user` has unfinished work on the block, or is NULL. A block without memory is just freed. */
void pool_give(struct pool *pool, struct block *block, const struct stream *user, uint64_t now_ms);

/* Evicts what has been idle too long. Returns when to call again, or UINT64_MAX. */
uint64_t pool_expire(struct pool *pool, uint64_t now_ms);

/* Evicts the whole cache, and returns its size. The peak starts again from what is in use. */
uint64_t pool_trim(struct pool *pool);

bool pool_can_collect(const struct pool *pool, const struct stream *stream);

/* Moves the evicted blocks that this stream may release to the list. Release each, and free it. */
void pool_collect(struct pool *pool, const struct stream *stream, struct block_list *blocks);

#endif
