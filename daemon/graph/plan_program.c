/* Plans the values that fused programs compute. */
#include "daemon/graph/fusion.h"
#include "daemon/graph/planners.h"
#include "daemon/graph/views.h"

/* How far to look for companions, and among the readers of a value that is written to. */
enum { MOST_CANDIDATES = 64 };

/* Elementwise work on the results of a reduction along rows joins the reduction's pass. */
static bool start(struct fusion *fusion, struct graph *graph, struct value *root)
{
    if (fusion_start(fusion, graph, root))
        return true;
    struct value *need = fusion->need;
    if (root->recipe.kind != VALUE_MAP || need->size != root->size ||
        need->recipe.kind != VALUE_REDUCE ||
        !fusion_folds_rows(&need->inputs[0].term.layout, need->recipe.axes) ||
        !graph->registry->devices[root->device]->info.compiles_programs)
        return false;
    const bool has_started = fusion_start_on_rows(fusion, graph, root, need);
    /* What reads the reduction may have a better place than a pass of its own. */
    if (!has_started && (fusion->draft.counts.is_full || fusion->need->serial > need->serial))
        fusion->need = need;
    return has_started;
}

ad_status plan_program(const struct planning *planning, struct value *value, struct value **need,
                       struct error *error)
{
    struct fusion fusion;
    bool goes_on = start(&fusion, planning->graph, value);
    for (size_t i = 0; goes_on && i < planning->companion_count && i < MOST_CANDIDATES; i++)
        if (fusion_suits(&fusion, planning->companions[i]))
            goes_on = fusion_add(&fusion, planning->companions[i]);
    *need = fusion.need;
    if (!*need && !planning->is_frugal && value->recipe.kind == VALUE_REDUCE)
        fusion_add_siblings(&fusion, value);
    if (!*need && !planning->is_frugal)
        fusion_absorb(&fusion, value);
    return *need ? AD_OK : fusion_submit(&fusion, planning->is_frugal, error);
}

/* The value to store so that this reader lets go: the reader, or a smaller one that it feeds. */
static struct value *end_of_chain(struct value *reader, const struct value *write)
{
    struct value *best = reader;
    for (int steps = 0; steps < MOST_CANDIDATES && reader->holders == 0; steps++) {
        const struct edge *edge = LIST_FIRST(&reader->readers);
        if (reader->recipe.kind != VALUE_MAP || LIST_NEXT(edge, link) ||
            edge->reader->serial >= write->serial)
            break;
        reader = edge->reader;
        if (value_bytes(reader) <= value_bytes(best))
            best = reader;
    }
    return best;
}

struct value *plan_reader_to_store(const struct fusion *fusion, const struct value *write,
                                   const struct value *base)
{
    if (base->holders > 0 || buffer_is_shared(base->buffer))
        return NULL;
    struct value *oldest = NULL, *previous = NULL;
    uint64_t bytes = 0;
    int count = 0;
    const struct edge *edge;
    LIST_FOREACH (edge, &base->readers, link) {
        const struct node *node = fusion ? fusion_node(fusion, edge->reader) : NULL;
        if (edge->reader == write || (node && !node->survives) || edge->reader == previous)
            continue;
        if (edge->reader->serial > write->serial || ++count > MOST_CANDIDATES)
            return NULL;
        previous = edge->reader;
        oldest = end_of_chain(edge->reader, write);
        bytes += value_bytes(oldest);
        if (bytes > value_bytes(base))
            return NULL;
    }
    return oldest;
}

ad_status plan_copy_into(struct graph *graph, const struct value *source, const struct layout *from,
                         struct buffer *buffer, const struct layout *to, struct error *error)
{
    struct draft draft;
    draft_init(&draft, from);
    const int loaded = draft_load(&draft, source->buffer, source->dtype, draft_view(&draft, from));
    draft.operands[draft_store(&draft, loaded, to ? draft_view(&draft, to) : 0)].buffer = buffer;
    return draft_submit(&draft, graph_lane(graph, source->device), error);
}

/* The gaps of a write that replaces nearly all of a large base, or -1 for any other write. */
static int few_gaps(const struct value *write, struct layout gaps[VIEW_MAX_GAPS])
{
    enum { LARGE_BYTES = 256 << 10, GAP_SHARE = 8 };
    const struct layout *region = &write->inputs[1].term.layout;
    if (value_bytes(write) < LARGE_BYTES ||
        write->size - layout_size(region) > write->size / GAP_SHARE)
        return -1;
    return view_gaps(region, write->size, gaps);
}

/* Copies to a new buffer at least what the write leaves of its base. */
static ad_status copy_rest(struct graph *graph, const struct value *write, struct buffer *buffer,
                           struct error *error)
{
    const struct value *base = write->inputs[1].term.value;
    struct layout gaps[VIEW_MAX_GAPS];
    int count = few_gaps(write, gaps);
    if (count < 0) {
        layout_init(gaps, 1, &base->size);
        count = 1;
    }
    ad_status status = AD_OK;
    for (int i = 0; i < count && status == AD_OK; i++)
        status = plan_copy_into(graph, base, &gaps[i], buffer, &gaps[i], error);
    return status;
}

ad_status plan_write(const struct planning *planning, struct value *value, struct value **need,
                     struct error *error)
{
    struct value *base = value->inputs[1].term.value;
    struct fusion fusion;
    if (base && !value_is_stored(base)) {
        *need = base;
        return AD_OK;
    }
    if (!fusion_start(&fusion, planning->graph, value)) {
        *need = fusion.need;
        return AD_OK;
    }
    if (!base)
        return fusion_submit(&fusion, planning->is_frugal, error);

    struct draft_operand *target = &fusion.draft.operands[fusion_node(&fusion, value)->slot];
    fusion_find_survivors(&fusion);
    if (!fusion_frees(&fusion, base))
        *need = plan_reader_to_store(&fusion, value, base);
    else if (fusion_may_overwrite(&fusion, base, target->view))
        target->buffer = base->buffer;
    else if (planning->is_frugal || few_gaps(value, (struct layout[VIEW_MAX_GAPS]){{0}}) < 0)
        *need = value->inputs[0].term.value;
    if (*need)
        return AD_OK;
    /* Frugal, so that no value stored on the way can claim the base's buffer too. */
    if (target->buffer)
        return fusion_submit(&fusion, true, error);

    struct buffer *copy = NULL;
    ad_status status = value_allocate(planning->graph, value, &copy, error);
    if (status == AD_OK)
        status = copy_rest(planning->graph, value, copy, error);
    target->buffer = copy;
    if (status == AD_OK)
        status = fusion_submit(&fusion, planning->is_frugal, error);
    buffer_release(copy);
    return status;
}
