/* Stores small results that keep large released arrays alive. */
#include "daemon/graph/evaluate.h"

enum {
    WALK_CAP = 512, /* values that one search looks at */
    MOST_PINNED = 16,
    MOST_UNCHECKED = 6, /* times a result's own size */
};

/* Finds the held values that read the orphan, directly or through other orphans. */
static int find_keepers(struct graph *graph, struct value *orphan, struct value **keepers)
{
    const uint64_t mark = ++graph->mark;
    int count = 0, steps = 0;
    orphan->next = NULL;
    for (struct value *work = orphan; work;) {
        const struct edge *edge = LIST_FIRST(&work->readers);
        for (work = work->next; edge && steps++ < WALK_CAP; edge = LIST_NEXT(edge, link)) {
            struct value *reader = edge->reader;
            if (reader->mark == mark)
                continue;
            reader->mark = mark;
            if (reader->holders > 0) {
                keepers[count++] = reader;
            } else {
                reader->next = work;
                work = reader;
            }
        }
    }
    return count;
}

/* Finds the released arrays that a pending value reads, through temporaries that nobody holds.
 * Lists the first few that are less than twice its size, and gives the bytes of the others. */
static uint64_t find_pinned(struct graph *graph, struct value *root, struct value **peers,
                            int *count)
{
    const uint64_t mark = ++graph->mark;
    uint64_t bytes = 0;
    int steps = 0;
    root->next = NULL;
    for (struct value *work = root; work && steps++ < WALK_CAP;) {
        const struct value *value = work;
        work = work->next;
        for (int i = 0; i < value->input_count; i++) {
            struct value *input = value->inputs[i].term.value;
            if (!input || input->holders > 0 || input->mark == mark)
                continue;
            input->mark = mark;
            input->next = work;
            work = input;
            if (!value_is_stored(input))
                continue;
            if (value_bytes(input) < 2 * value_bytes(root) && *count < MOST_PINNED)
                peers[(*count)++] = input;
            else
                bytes += value_bytes(input);
        }
    }
    return bytes;
}

/* A result about as large as what it keeps alive is left pending, since it may yet be fused.
 * Results that keep the same arrays, like the variables of a loop, answer for an equal part each.
 */
static bool keeps_too_much(struct graph *graph, struct value *keeper)
{
    struct value *peers[MOST_PINNED], *keepers[WALK_CAP];
    const uint64_t allowed = 2 * value_bytes(keeper);
    if (graph->released_bytes <= allowed)
        return false;
    /* A loop asks the same at every step, and each answer costs a walk along its whole chain. */
    if (graph->released_bytes == graph->tolerated_bytes && allowed == graph->tolerated_allowance &&
        graph->released_bytes <= MOST_UNCHECKED * value_bytes(keeper))
        return false;
    int count = 0;
    uint64_t bytes = find_pinned(graph, keeper, peers, &count), most = bytes;
    for (int i = 0; i < count; i++)
        most += value_bytes(peers[i]);
    for (int i = 0; i < count && most > allowed && bytes <= allowed; i++) {
        const int found = find_keepers(graph, peers[i], keepers);
        uint64_t sharers = 1;
        for (int k = 0; k < found; k++)
            sharers += keepers[k] != keeper && 2 * value_bytes(keepers[k]) > value_bytes(peers[i]);
        bytes += value_bytes(peers[i]) / sharers;
    }
    if (bytes > allowed)
        return true;
    graph->tolerated_bytes = graph->released_bytes;
    graph->tolerated_allowance = allowed;
    return false;
}

void graph_settle(struct graph *graph)
{
    struct value *keepers[WALK_CAP];
    for (struct value *orphan; (orphan = graph_take_orphan(graph));) {
        /* A pending orphan's size is an estimate, which a loop multiplies at every step. */
        if (graph->released_bytes < ORPHAN_BYTES)
            continue;
        const int count = find_keepers(graph, orphan, keepers);
        for (int i = 0; i < count; i++)
            if (keeps_too_much(graph, keepers[i]))
                graph_try_to_store(graph, keepers[i]);
    }
}
