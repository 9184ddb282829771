#include "daemon/memory/pool.h"

#include <stdlib.h>

void pool_init(struct pool *pool, uint64_t limit, struct gc_policy policy)
{
    *pool = (struct pool){.limit = limit, .policy = policy};
    TAILQ_INIT(&pool->cached);
    TAILQ_INIT(&pool->evicted);
}

static bool is_open_to(const struct block *block, const struct stream *stream)
{
    return !block->user || block->user == stream || block->user->finishes != block->user_finishes;
}

static void uncache(struct pool *pool, struct block *block)
{
    TAILQ_REMOVE(&pool->cached, block, by_age);
    LIST_REMOVE(block, by_size);
    pool->usage.bytes_cached -= block->bytes;
    pool->usage.buffers_cached--;
}

/* Evicts the oldest blocks: at least so many bytes and buffers, and all from before a time. */
static uint64_t evict(struct pool *pool, uint64_t bytes, uint64_t buffers, uint64_t before_ms)
{
    uint64_t evicted = 0;
    for (uint64_t count = 0;; count++) {
        struct block *block = TAILQ_FIRST(&pool->cached);
        if (!block || (evicted >= bytes && count >= buffers && block->cached_at_ms >= before_ms))
            return evicted;
        uncache(pool, block);
        TAILQ_INSERT_TAIL(&pool->evicted, block, by_age);
        evicted += block->bytes;
    }
}

struct block *pool_take(struct pool *pool, const struct stream *stream, uint64_t bytes)
{
    struct block *block;
    LIST_FOREACH (block, &pool->buckets[bytes % POOL_BUCKETS], by_size)
        if (block->bytes == bytes && is_open_to(block, stream))
            break;
    if (block) {
        uncache(pool, block);
    } else {
        block = calloc(1, sizeof *block);
        if (!block)
            return NULL;
        block->bytes = bytes;
        const uint64_t total = pool->usage.bytes_in_use + pool->usage.bytes_cached + bytes;
        evict(pool, total > pool->limit ? total - pool->limit : 0, 0, 0);
    }
    pool->usage.bytes_in_use += bytes;
    pool->usage.buffers_in_use++;
    const uint64_t held = pool->usage.bytes_in_use + pool->usage.bytes_cached;
    if (held > pool->usage.bytes_peak)
        pool->usage.bytes_peak = held;
    return block;
}

void pool_give(struct pool *pool, struct block *block, const struct stream *user, uint64_t now_ms)
{
    pool->usage.bytes_in_use -= block->bytes;
    pool->usage.buffers_in_use--;
    if (!block->memory) {
        free(block);
        return;
    }
    block->cached_at_ms = now_ms;
    block->user = user;
    block->user_finishes = user ? user->finishes : 0;
    TAILQ_INSERT_TAIL(&pool->cached, block, by_age);
    LIST_INSERT_HEAD(&pool->buckets[block->bytes % POOL_BUCKETS], block, by_size);
    pool->usage.bytes_cached += block->bytes;
    pool->usage.buffers_cached++;
    evict(pool, gc_bytes_to_release(&pool->policy, pool->usage),
          gc_buffers_to_release(&pool->policy, pool->usage), 0);
}

uint64_t pool_expire(struct pool *pool, uint64_t now_ms)
{
    if (now_ms >= pool->policy.idle_ms)
        evict(pool, 0, 0, now_ms - pool->policy.idle_ms + 1);
    const struct block *oldest = TAILQ_FIRST(&pool->cached);
    uint64_t due;
    if (!oldest || __builtin_add_overflow(oldest->cached_at_ms, pool->policy.idle_ms, &due))
        return UINT64_MAX;
    return due;
}

uint64_t pool_trim(struct pool *pool)
{
    pool->usage.bytes_peak = pool->usage.bytes_in_use;
    return evict(pool, UINT64_MAX, 0, 0);
}

bool pool_can_collect(const struct pool *pool, const struct stream *stream)
{
    const struct block *block;
    TAILQ_FOREACH (block, &pool->evicted, by_age)
        if (is_open_to(block, stream))
            return true;
    return false;
}

void pool_collect(struct pool *pool, const struct stream *stream, struct block_list *blocks)
{
    for (struct block *block = TAILQ_FIRST(&pool->evicted), *next; block; block = next) {
        next = TAILQ_NEXT(block, by_age);
        if (is_open_to(block, stream)) {
            TAILQ_REMOVE(&pool->evicted, block, by_age);
            TAILQ_INSERT_TAIL(blocks, block, by_age);
        }
    }
}
