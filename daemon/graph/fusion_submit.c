/* Decides what a fused program stores besides its roots, and in which buffers. */
#include "daemon/graph/fusion.h"

#include "daemon/graph/views.h"

/* Whether something will still read the value after the program. */
static bool has_later_readers(const struct fusion *fusion, const struct value *value)
{
    const struct edge *edge;
    LIST_FOREACH (edge, &value->readers, link) {
        const struct node *reader = fusion_node(fusion, edge->reader);
        if (!reader || reader->survives)
            return true;
    }
    return false;
}

static bool is_needed_later(const struct fusion *fusion, const struct value *value)
{
    return value->holders > 0 || has_later_readers(fusion, value);
}

static bool survives(const struct fusion *fusion, const struct node *node)
{
    return node->slot < 0 && !value_is_stored(node->value) && !node_is_fold(node) &&
           is_needed_later(fusion, node->value);
}

void fusion_find_survivors(struct fusion *fusion)
{
    for (int i = fusion->node_count - 1; i >= 0; i--)
        fusion->nodes[i].survives = survives(fusion, &fusion->nodes[i]);
}

bool fusion_frees(const struct fusion *fusion, const struct value *value)
{
    return value->holders == 0 && !buffer_is_shared(value->buffer) &&
           !has_later_readers(fusion, value);
}

bool fusion_may_overwrite(const struct fusion *fusion, const struct value *value, int view)
{
    const struct node *node = fusion_node(fusion, value);
    const struct layout *views = fusion->draft.views;
    for (int i = 0; node && i < fusion->visit_count; i++) {
        const struct visit *visit = &fusion->visits[i];
        if (visit->node == value->node && visit->view != view &&
            (visit->view == VIEW_ANYWHERE || views_may_overlap(&views[visit->view], &views[view])))
            return false;
    }
    return true;
}

/* The visit that gives the pending node's elements in their own order, or NULL. */
static const struct visit *whole_visit(const struct fusion *fusion, int node)
{
    for (const struct visit *visit = &fusion->visits[node];
         visit < fusion->visits + fusion->visit_count; visit++)
        if (visit->node == node && fusion_is_whole(fusion, fusion->nodes[node].value, visit->view))
            return visit;
    return NULL;
}

static void store_on_the_way(struct fusion *fusion, int node)
{
    const struct visit *visit = whole_visit(fusion, node);
    if (visit && draft_has_room(&fusion->draft, 1))
        fusion->nodes[node].slot = draft_store(&fusion->draft, visit->result, visit->view);
}

static struct node *input_node(const struct fusion *fusion, const struct value *value, int input)
{
    const struct value *source = value->inputs[input].term.value;
    return source ? fusion_node(fusion, source) : NULL;
}

static bool is_read_outside(const struct fusion *fusion, const struct value *value)
{
    const struct edge *edge;
    LIST_FOREACH (edge, &value->readers, link)
        if (!fusion_node(fusion, edge->reader))
            return true;
    return false;
}

/* Stores costly values that other work is known to read, and values that are computed for the
 * second time, where new work meets them. The temporaries below those are left alone, although C
 * programs still hold them. */
static void store_repeated(struct fusion *fusion)
{
    for (int i = fusion->node_count - 1; i >= 0; i--) {
        struct node *node = &fusion->nodes[i];
        const struct value *value = node->value;
        if (survives(fusion, node) &&
            ((node->is_exposed && value->computed > 0 && !value_is_cheap(value)) ||
             (value_is_costly(value) && is_read_outside(fusion, value))))
            store_on_the_way(fusion, i);
        node->survives = survives(fusion, node);
        const bool exposes = value->computed == 0 || (node->is_exposed && node->slot < 0);
        for (int input = 0; exposes && input < value->input_count; input++)
            if (input_node(fusion, value, input))
                input_node(fusion, value, input)->is_exposed = true;
    }
}

static bool is_read_only_here(const struct fusion *fusion, const struct value *value)
{
    return value->holders == 0 && !is_read_outside(fusion, value);
}

static bool is_wanted_elsewhere(const struct fusion *fusion, const struct node *node)
{
    return node->survives && !is_read_only_here(fusion, node->value);
}

/* Stores the values that alone keep large released buffers alive, if that takes no more memory. */
static void store_pinning(struct fusion *fusion)
{
    int chosen[FUSION_MAX_VISITS], count = 0;
    double gain = 0;
    const int64_t least =
        (fusion->own_view ? fusion->own_size : layout_size(&fusion->draft.box)) / 8;
    for (int i = 0; i < fusion->node_count; i++) {
        struct node *node = &fusion->nodes[i];
        const struct value *value = node->value;
        if (value_is_stored(value)) {
            node->pins = value->size >= least && is_read_only_here(fusion, value) &&
                         has_later_readers(fusion, value);
            gain += node->pins ? (double)value_bytes(value) : 0;
            continue;
        }
        for (int input = 0; node->survives && input < value->input_count; input++)
            node->pins |=
                input_node(fusion, value, input) && input_node(fusion, value, input)->pins;
        if (node->pins && is_wanted_elsewhere(fusion, node)) {
            if (!whole_visit(fusion, i))
                return;
            chosen[count++] = i;
            gain -= (double)value_bytes(value);
            node->pins = false;
        }
    }
    if (count == 0 || gain < 0 || !draft_has_room(&fusion->draft, count))
        return;
    for (int i = 0; i < count; i++)
        store_on_the_way(fusion, chosen[i]);
    fusion_find_survivors(fusion);
}

/* No fold stays pending. Computed again it would cost a whole pass, and might round otherwise. */
static void store_folds(struct fusion *fusion)
{
    for (int i = 0; fusion->draft.counts.spares && i < fusion->visit_count; i++) {
        const struct visit *visit = &fusion->visits[i];
        struct node *node = &fusion->nodes[visit->node];
        if (node_is_fold(node) && is_needed_later(fusion, node->value))
            node->slot = draft_store_spare(&fusion->draft, visit->result, visit->view);
    }
}

/* The buffer of a dying input that the output can replace element by element, or NULL. */
static struct buffer *find_donor(struct fusion *fusion, const struct value *output)
{
    for (int i = 0; output->recipe.kind == VALUE_MAP && i < fusion->node_count; i++) {
        struct node *node = &fusion->nodes[i];
        const struct value *input = node->value;
        if (value_is_stored(input) && !node->is_donated && input->size == output->size &&
            value_bytes(input) == value_bytes(output) && fusion_frees(fusion, input) &&
            fusion_may_overwrite(fusion, input, 0)) {
            node->is_donated = true;
            return buffer_share(input->buffer);
        }
    }
    return NULL;
}

static struct buffer **buffer_of(struct fusion *fusion, const struct node *node)
{
    return &fusion->draft.operands[node->slot].buffer;
}

static void count_computed(struct fusion *fusion)
{
    const int64_t points = layout_size(&fusion->draft.box);
    for (int i = 0; i < fusion->visit_count; i++) {
        struct value *value = fusion->nodes[fusion->visits[i].node].value;
        value->computed =
            points < value->size - value->computed ? value->computed + points : value->size;
    }
}

static ad_status allocate_and_submit(struct fusion *fusion, struct error *error)
{
    struct buffer *given[FUSION_MAX_VISITS];
    ad_status status = AD_OK;
    int done = 0;
    for (; done < fusion->node_count && status == AD_OK; done++) {
        const struct node *node = &fusion->nodes[done];
        given[done] = NULL;
        if (node->slot < 0)
            continue;
        struct buffer **buffer = buffer_of(fusion, node);
        given[done] = *buffer ? buffer_share(*buffer) : find_donor(fusion, node->value);
        if (!*buffer) /* nothing of a donor is left, its failure included */
            fusion->draft.operands[node->slot].sources &= ~((uint64_t)1 << node->slot);
        if (!given[done])
            status = value_allocate(fusion->graph, node->value, &given[done], error);
        *buffer = given[done];
    }
    if (status == AD_OK)
        status = draft_submit(&fusion->draft,
                              graph_lane(fusion->graph, fusion->nodes[0].value->device), error);
    if (status == AD_OK)
        count_computed(fusion);

    /* Inputs go first, so none of these is freed by storing another. */
    for (int i = 0; i < done; i++) {
        if (given[i] && status == AD_OK)
            value_store(fusion->graph, fusion->nodes[i].value, given[i]);
        buffer_release(given[i]);
    }
    return status;
}

ad_status fusion_submit(struct fusion *fusion, bool is_frugal, struct error *error)
{
    if (is_frugal) {
        fusion_find_survivors(fusion);
    } else {
        store_repeated(fusion);
        store_pinning(fusion);
    }
    store_folds(fusion);
    return allocate_and_submit(fusion, error);
}
