/* Takes into a program the pending reductions that can share its pass. */
#include "daemon/graph/fusion.h"

enum {
    REACH = 48,           /* in the order of creation, either way */
    FREE_BYTES = 1 << 20, /* that take less time than a launch */
};

struct value *fusion_first_sibling(const struct value *reader, struct value *value)
{
    for (int i = 0; value->recipe.kind == VALUE_REDUCE && i < reader->input_count; i++) {
        struct value *other = reader->inputs[i].term.value;
        if (other && other->recipe.kind == VALUE_REDUCE && other->depth > value->depth &&
            other->recipe.axes == value->recipe.axes &&
            layout_same_shape(&other->inputs[0].term.layout, &value->inputs[0].term.layout))
            value = other;
    }
    return value;
}

static void try_to_add(struct fusion *fusion, struct value *value)
{
    if (value && value->recipe.kind == VALUE_REDUCE && fusion_suits(fusion, value))
        fusion_add(fusion, value);
}

/* Nobody has asked for them yet, so together they may only double what the program reads. */
void fusion_add_siblings(struct fusion *fusion, struct value *root)
{
    const uint64_t most_bytes = fusion->most_bytes, allowed = 2 * fusion->bytes + FREE_BYTES;
    fusion->most_bytes = allowed < most_bytes ? allowed : most_bytes;
    struct value *newer = root, *older = root;
    for (int step = 0; step < REACH && (newer || older); step++) {
        newer = newer ? TAILQ_NEXT(newer, pending_link) : NULL;
        older = older ? TAILQ_PREV(older, value_list, pending_link) : NULL;
        try_to_add(fusion, newer);
        try_to_add(fusion, older);
    }
    fusion->most_bytes = most_bytes;
    fusion->need = NULL;
}
