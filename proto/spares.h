/* A bounded list of freed blocks of one size, for objects that every operation makes. Zero it to
 * start. One thread at a time. The blocks are malloc's, so `free` takes them too. */
#ifndef PROTO_SPARES_H
#define PROTO_SPARES_H

#include <stdlib.h>

/* AddressSanitizer sees a use after free only if the block is really freed. */
#if defined(__SANITIZE_ADDRESS__)
#define SPARES_MOST 0
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SPARES_MOST 0
#endif
#endif
#ifndef SPARES_MOST
#define SPARES_MOST 512
#endif

struct spares {
    struct spare {
        struct spare *next;
    } * first;
    int count;
};

/* Like malloc. `bytes` is always the same for one list. */
static inline void *spares_take(struct spares *spares, size_t bytes)
{
    struct spare *spare = spares->first;
    if (!spare)
        return malloc(bytes);
    spares->first = spare->next;
    spares->count--;
    return spare;
}

/* Like free. */
static inline void spares_give(struct spares *spares, void *block)
{
    if (!block || spares->count >= SPARES_MOST) {
        free(block);
        return;
    }
    struct spare *spare = block;
    spare->next = spares->first;
    spares->first = spare;
    spares->count++;
}

static inline void spares_free(struct spares *spares)
{
    while (spares->first)
        free(spares_take(spares, sizeof(struct spare)));
}

#endif
