/* Walks from a root to the stored values below it, pushing views down through pending ones. */
#include "daemon/graph/fusion.h"

#include "daemon/graph/views.h"

enum {
    MAX_DEPTH = 160,
    LARGEST_CUT = 128, /* in visits; what is cut off has room for the work that it shares */
};

_Static_assert((int)VALUE_MAX_INPUTS <= FUSION_MAX_UNROLLED, "a frame holds either");

/* A value whose inputs are being walked. */
struct frame {
    struct value *value;
    int view, next_input;
    int input_view; /* the same, but the box for a fold */
    int first_visit;
    int unrolled; /* the terms of a short reduction, which stand for its inputs; or 0 */
    int sources[FUSION_MAX_UNROLLED];
};

struct walk {
    struct frame frames[MAX_DEPTH];
    int depth;
    struct value *largest; /* the finished value with the most visits below it */
    int largest_visits;
    struct value *unrolled; /* the last reduction to be unrolled */
};

struct node *fusion_node(const struct fusion *fusion, const struct value *value)
{
    /* A node of a root that was taken back may still carry the mark. */
    if (value->mark != fusion->mark || value->node >= fusion->node_count ||
        fusion->nodes[value->node].value != value)
        return NULL;
    return (struct node *)&fusion->nodes[value->node];
}

static struct node *record(struct fusion *fusion, struct value *value, int view, int result)
{
    if (fusion->visit_count == FUSION_MAX_VISITS) {
        fusion->draft.counts.is_full = true;
        return NULL;
    }
    if (!fusion_node(fusion, value)) {
        fusion->bytes += value->buffer ? value->buffer->access.bytes : 0;
        value->mark = fusion->mark;
        value->node = fusion->node_count++;
        fusion->nodes[value->node] = (struct node){.value = value, .slot = -1};
    }
    fusion->visits[fusion->visit_count++] = (struct visit){value->node, view, result};
    return &fusion->nodes[value->node];
}

/* The register of an earlier visit through this view, or -1 and the number of other visits. */
static int recall(const struct fusion *fusion, const struct value *value, int view, int *others)
{
    *others = 0;
    if (!fusion_node(fusion, value))
        return -1;
    for (int i = value->node; i < fusion->visit_count; i++) {
        if (fusion->visits[i].node != value->node)
            continue;
        if (fusion->visits[i].view == view)
            return fusion->visits[i].result;
        ++*others;
    }
    return -1;
}

bool fusion_is_whole(const struct fusion *fusion, const struct value *value, int view)
{
    if (view == 0)
        return value->size == layout_size(&fusion->draft.box);
    return view == fusion->own_view && value->size == fusion->own_size;
}

static int apply_map(struct draft *draft, const struct value *value, int *sources)
{
    const struct recipe *recipe = &value->recipe;
    const int count = value->input_count;
    if (recipe->code == CODE_GATHER)
        return sources[1];
    for (int i = 0; i < count; i++)
        sources[i] = draft_convert(
            draft, sources[i], recipe->code == CODE_SELECT && i == 0 ? AD_BOOL : recipe->compute);
    if (recipe->code == CODE_CAST)
        return sources[0];
    if (recipe->code != CODE_APPLY || recipe->compute != AD_FLOAT16 || recipe->op == OP_nextafter)
        return draft_compute(draft, recipe->code, recipe->op, value->dtype, count, sources);

    for (int i = 0; i < count; i++)
        sources[i] = draft_convert(draft, sources[i], AD_FLOAT32);
    const ad_dtype wide = value->dtype == AD_BOOL ? AD_BOOL : AD_FLOAT32;
    return draft_convert(draft, draft_compute(draft, CODE_APPLY, recipe->op, wide, count, sources),
                         value->dtype);
}

/* A gather's second input, whose register is the result. */
static int take_source(struct fusion *fusion, struct value *source, int position)
{
    if (!value_is_stored(source)) {
        fusion->need = source;
        return 0;
    }
    const int result =
        draft_gather(&fusion->draft, source->buffer, source->dtype, source->size, position);
    record(fusion, source, VIEW_ANYWHERE, result);
    return result;
}

/* Gives a pending value a frame, unless it is better stored first. */
static bool enter(struct fusion *fusion, struct walk *walk, struct value *value, int view,
                  int other_visits)
{
    const int unrolled = fusion_unrolled_terms(fusion, value, view);
    if (walk->depth == MAX_DEPTH ||
        !(unrolled || fusion_is_worthwhile(fusion, value, view, other_visits) ||
          fusion_may_fold(fusion, walk->frames[0].value, value, view)))
        return false;
    walk->unrolled = unrolled ? value : walk->unrolled;
    walk->frames[walk->depth++] =
        (struct frame){.value = value,
                       .view = view,
                       .input_view = value->recipe.kind == VALUE_MAP ? view : 0,
                       .unrolled = unrolled,
                       .first_visit = fusion->visit_count};
    return true;
}

/* Takes the top frame's next input: gives it a register, or a frame of its own. */
static void take_input(struct fusion *fusion, struct walk *walk)
{
    struct draft *draft = &fusion->draft;
    struct frame *frame = &walk->frames[walk->depth - 1];
    const struct term *term = &frame->value->inputs[frame->unrolled ? 0 : frame->next_input].term;
    struct term slice;
    if (frame->unrolled) {
        slice = *term;
        fusion_unrolled_layout(frame->value, frame->next_input, &slice.layout);
        term = &slice;
    }
    int *source = &frame->sources[frame->next_input++];
    if (term->kind == TERM_SCALAR) {
        *source = draft_scalar(draft, term->dtype, term->scalar);
        return;
    }
    if (frame->value->recipe.code == CODE_GATHER && frame->next_input == 2) {
        *source = take_source(fusion, term->value, frame->sources[0]);
        return;
    }

    struct layout composed;
    int view = frame->input_view;
    if (term->layout.offset != 0 || !layout_contiguous(&term->layout)) {
        if (!view_compose(&draft->views[view], &term->layout, &composed)) {
            fusion->need = frame->value;
            return;
        }
        view = draft_view(draft, &composed);
    }
    struct value *value = term->value;
    if (!value) {
        *source = draft_load(draft, NULL, AD_INT64, view);
        return;
    }

    int other_visits;
    *source = recall(fusion, value, view, &other_visits);
    if (*source >= 0)
        return;
    if (value_is_stored(value)) {
        *source = draft_load(draft, value->buffer, value->dtype, view);
        record(fusion, value, view, *source);
    } else if (!enter(fusion, walk, value, view, other_visits)) {
        fusion->need = fusion_first_sibling(frame->value, value);
    }
}

static int apply_reduction(struct fusion *fusion, struct frame *frame)
{
    const struct recipe *recipe = &frame->value->recipe;
    int *sources = frame->sources;
    fusion->bytes += size_class(value_bytes(frame->value));
    if (frame->unrolled)
        return fusion_combine(fusion, frame->value, sources, frame->unrolled);
    return draft_fold(&fusion->draft, (enum reduction)recipe->op, recipe->axes,
                      draft_convert(&fusion->draft, sources[0], recipe->compute), sources[1]);
}

static void finish_frame(struct fusion *fusion, struct walk *walk)
{
    struct frame *frame = &walk->frames[--walk->depth], *reader = frame - 1;
    const int result = frame->value->recipe.kind == VALUE_MAP
                           ? apply_map(&fusion->draft, frame->value, frame->sources)
                           : apply_reduction(fusion, frame);
    value_estimate(frame->value); /* some of its inputs may have been stored since it was made */
    record(fusion, frame->value, frame->view, result);
    reader->sources[reader->next_input - 1] = result;
    const int visits = fusion->visit_count - frame->first_visit;
    if (visits >= walk->largest_visits && (visits <= LARGEST_CUT || !walk->largest)) {
        walk->largest = frame->value;
        walk->largest_visits = visits;
    }
}

/* Adds the root's own work and its output. Returns the output's operand. */
static int finish_root(struct fusion *fusion, struct frame *frame, int *result)
{
    struct draft *draft = &fusion->draft;
    const struct value *root = frame->value;
    int *sources = frame->sources;
    const struct recipe *recipe = &root->recipe;
    switch (recipe->kind) {
    case VALUE_REDUCE:
        return draft_reduce(draft, (enum reduction)recipe->op, recipe->axes,
                            draft_convert(draft, sources[0], recipe->compute), sources[1]);
    case VALUE_WRITE:
        return draft_store(draft, sources[0], draft_view(draft, &root->inputs[1].term.layout));
    default:
        if (*result < 0)
            *result = apply_map(draft, root, sources);
        return draft_store(draft, *result, frame->view);
    }
}

/* False if it needs something stored or the draft is full; `*cut` is then the best place to cut. */
static bool add_root(struct fusion *fusion, struct value *root, int view, struct value **cut)
{
    struct walk walk;
    struct frame *base = walk.frames;
    *base = (struct frame){.value = root, .view = view, .input_view = view};
    walk.depth = 1;
    walk.largest = walk.unrolled = NULL;
    walk.largest_visits = 0;
    fusion->need = NULL;

    const bool is_first = fusion->node_count == 0;
    int other_visits, result = recall(fusion, root, view, &other_visits);
    const bool is_known = result >= 0;
    const int inputs = is_known ? 0 : root->recipe.kind == VALUE_WRITE ? 1 : root->input_count;
    while (!fusion->need && !fusion->draft.counts.is_full &&
           (walk.depth > 1 || base->next_input < inputs)) {
        const struct frame *top = &walk.frames[walk.depth - 1];
        if (top->next_input < (top->unrolled ? top->unrolled : top->value->input_count))
            take_input(fusion, &walk);
        else
            finish_frame(fusion, &walk);
    }
    /* A program's buffers must be on the device together. One operation cannot be cut. */
    fusion->bytes += size_class(value_bytes(root));
    fusion->draft.counts.is_full |=
        !fusion->need && (walk.largest || !is_first) && fusion->bytes > fusion->most_bytes;
    *cut = walk.largest ? walk.largest : walk.frames[walk.depth - 1].value;
    /* What lies below an unrolled reduction is several times its size, so store that instead. */
    if (walk.unrolled) {
        *cut = walk.unrolled;
        if (fusion->need && fusion->need->recipe.kind == VALUE_MAP &&
            fusion->need->size > layout_size(&fusion->draft.box))
            fusion->need = walk.unrolled;
    }
    if (fusion->need || fusion->draft.counts.is_full)
        return false;

    const int slot = finish_root(fusion, base, &result);
    struct node *node = is_known ? fusion_node(fusion, root) : record(fusion, root, view, result);
    if (fusion->draft.counts.is_full)
        return false;
    node->slot = slot;
    struct value *unfit = fusion_unfit_fold(fusion);
    fusion->need = is_first ? unfit : NULL;
    return !unfit;
}

static bool start(struct fusion *fusion, struct graph *graph, struct value *root, int view)
{
    fusion->graph = graph;
    fusion->mark = ++graph->mark;
    fusion->node_count = fusion->visit_count = 0;
    fusion->own_view = view;
    fusion->own_size = root->size;
    fusion->bytes = 0;
    fusion->most_bytes = graph->registry->devices[root->device]->limit;

    struct value *cut;
    if (add_root(fusion, root, view, &cut))
        return true;
    if (fusion->draft.counts.is_full)
        fusion->need = cut;
    return false;
}

bool fusion_start(struct fusion *fusion, struct graph *graph, struct value *root)
{
    draft_init(&fusion->draft, &root->inputs[0].term.layout);
    return start(fusion, graph, root, 0);
}

bool fusion_start_on_rows(struct fusion *fusion, struct graph *graph, struct value *root,
                          const struct value *reduction)
{
    draft_init(&fusion->draft, &reduction->inputs[0].term.layout);
    return start(fusion, graph, root, draft_result_view(&fusion->draft, reduction->recipe.axes));
}

bool fusion_suits(const struct fusion *fusion, const struct value *value)
{
    const struct draft *draft = &fusion->draft;
    const struct node *node = fusion_node(fusion, value);
    const bool reduces_alike = value->recipe.kind == VALUE_REDUCE && !node &&
                               (!draft->counts.reductions || draft->axes == value->recipe.axes);
    return (value->recipe.kind == VALUE_MAP || reduces_alike) && !(node && node->slot >= 0) &&
           value->device == fusion->nodes[0].value->device &&
           layout_same_shape(&value->inputs[0].term.layout, &draft->box);
}

bool fusion_add(struct fusion *fusion, struct value *root)
{
    const struct draft_counts counts = fusion->draft.counts;
    const uint32_t axes = fusion->draft.axes;
    const int node_count = fusion->node_count, visit_count = fusion->visit_count;
    const uint64_t bytes = fusion->bytes;
    struct value *cut;
    if (add_root(fusion, root, 0, &cut))
        return true;
    if (fusion->draft.counts.is_full)
        fusion->need = NULL;
    fusion->bytes = bytes;
    fusion->draft.counts = counts;
    fusion->draft.axes = axes;
    fusion->node_count = node_count;
    fusion->visit_count = visit_count;
    return false;
}
