/* Makes up arguments for any operation from its signature: mostly ones that could fit the arrays at
 * hand, and now and then ones at the edges of their ranges. */
#ifndef TESTS_FUZZ_SESSION_ARGUMENTS_H
#define TESTS_FUZZ_SESSION_ARGUMENTS_H

#include "proto/call.h"
#include "tests/fuzz/session/dice.h"

enum { SLOT_COUNT = 12, MOST_LISTED = 40, MOST_LITERAL_BYTES = 1 << 14 };

/* What a handle stands for. It keeps its type after a release or a failure. */
struct slot {
    uint32_t handle;
    struct array_type type; /* its dtype is AD_AUTO until the first use */
    /* Shared with its views: whether its elements are the same however the work is planned. */
    bool *is_exact;
};

static inline struct argument slot_argument(struct slot *slot)
{
    return (struct argument){
        .kind = ARGUMENT_ARRAY, .handle = slot->handle, .type = &slot->type, .owner = slot};
}

struct slots {
    struct slot items[SLOT_COUNT];
    int latest;
};

/* A call, with all that it points to. The owner of an array argument is its slot. */
struct made_call {
    struct call call;
    int64_t lists[CALL_MAX_LISTS][AD_MAX_DIMS + 1];
    ad_index index[CALL_MAX_INDEX + 1];
    struct argument arrays[MOST_LISTED];
    char bytes[MOST_LITERAL_BYTES];
};

/* One that has had an array, of which there must be one. */
struct slot *arguments_pick_slot(struct dice *dice, struct slots *slots);

void arguments_make(struct dice *dice, struct slots *slots, enum op op, struct made_call *made);

#endif
