/* When a pool gives cached memory back to its device. Pure. */
#ifndef DAEMON_MEMORY_GC_H
#define DAEMON_MEMORY_GC_H

#include <stdint.h>

struct gc_policy {
    uint64_t high_bytes, low_bytes; /* of cache; low is at most high */
    uint64_t buffers;               /* the most that stay cached */
    uint64_t idle_ms;               /* the longest that one stays cached unused */
};

struct pool_usage {
    uint64_t bytes_in_use, buffers_in_use;
    uint64_t bytes_cached, buffers_cached;
    uint64_t bytes_peak; /* the most in use and cached together, since the last trim */
};

/* Cached bytes to give back now: none until the high mark, then down to the low one. */
uint64_t gc_bytes_to_release(const struct gc_policy *policy, struct pool_usage usage);

/* Cached buffers to give back now: none until there are too many, then down to half as many. */
uint64_t gc_buffers_to_release(const struct gc_policy *policy, struct pool_usage usage);

/* What a request for this many bytes takes: at most an eighth, or 2 MiB, more. */
uint64_t size_class(uint64_t bytes);

#endif
