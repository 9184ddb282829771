#include "daemon/graph/evaluate.h"

#include "daemon/graph/planners.h"

enum {
    DEPTH_CAP = 64,
    PENDING_CAP = 1 << 15, /* twice this is refused */
    HOST_BYTES_CAP = 64 << 20,
};

static planner *const planners[] = {
    [VALUE_MAP] = plan_program,     [VALUE_REDUCE] = plan_program, [VALUE_WRITE] = plan_write,
    [VALUE_GEMM] = plan_gemm,       [VALUE_HOST] = plan_host,      [VALUE_TRANSFER] = plan_transfer,
    [VALUE_ROUTINE] = plan_routine, [VALUE_CHECK] = plan_check,
};

static struct value *deepest_input(const struct value *value)
{
    struct value *deepest = NULL;
    for (int i = 0; i < value->input_count; i++) {
        struct value *input = value->inputs[i].term.value;
        if (input && !value_is_stored(input) && (!deepest || input->depth > deepest->depth))
            deepest = input;
    }
    return deepest;
}

/* What is stored first waits in its buffer for the value's other needs. If one of those ends a far
 * longer chain, it goes first, or a buffer would wait at every link. */
static struct value *first_need(const struct value *value, struct value *need)
{
    enum { LEAD = 4 };
    for (int i = 0; i < DEPTH_CAP; i++) {
        struct value *input = deepest_input(value);
        if (!input || input->depth <= need->depth + LEAD)
            break;
        const bool is_gathered =
            value->recipe.code == CODE_GATHER && input == value->inputs[1].term.value;
        if (is_gathered || planners[input->recipe.kind] != plan_program)
            return input;
        value = input;
    }
    return need;
}

static ad_status plan(struct planning planning, struct value *value, struct value **need,
                      struct error *error)
{
    *need = NULL;
    ad_status status = planners[value->recipe.kind](&planning, value, need, error);
    if (status != AD_OK) {
        planning = (struct planning){.graph = planning.graph, .is_frugal = true};
        status = planners[value->recipe.kind](&planning, value, need, error);
    }
    if (*need)
        *need = first_need(value, *need);
    return status;
}

/* Each need is older than the value that has it, so none is on the stack twice, and none is freed
 * while it waits there. */
static ad_status evaluate_alone(struct graph *graph, struct value *value, struct error *error)
{
    const struct planning planning = {.graph = graph};
    value->next = NULL;
    for (struct value *top = value; top;) {
        struct value *need, *below = top->next;
        const ad_status status = plan(planning, top, &need, error);
        if (status != AD_OK)
            return status;
        if (need)
            need->next = top;
        top = need ? need : below;
    }
    return AD_OK;
}

static ad_status evaluate_together(struct graph *graph, struct value *const *values, size_t count,
                                   struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        const struct planning planning = {graph, false, values + i + 1, count - i - 1};
        while (!value_is_stored(values[i])) {
            struct value *need;
            if (plan(planning, values[i], &need, error) != AD_OK ||
                (need && evaluate_alone(graph, need, error) != AD_OK))
                return error->status;
        }
    }
    return AD_OK;
}

/* Whether it is elementwise work that alone keeps alive a stored value as large as itself. */
static bool pays_for_itself(const struct value *value)
{
    for (int i = 0; value->recipe.kind == VALUE_MAP && i < value->input_count; i++) {
        const struct value *input = value->inputs[i].term.value;
        if (!input || !value_is_stored(input) || input->holders > 0 ||
            value_bytes(input) < value_bytes(value))
            continue;
        const struct edge *edge = LIST_FIRST(&input->readers);
        while (edge && edge->reader == value)
            edge = LIST_NEXT(edge, link);
        if (!edge)
            return true;
    }
    return false;
}

/* A loop's running total keeps every step that has been stored so far. This moves such chains on as
 * far as they go without more room, and returns whether any moved. */
static bool catch_up(struct graph *graph)
{
    enum { MOST_FAILURES = 64 };
    const struct planning planning = {.graph = graph, .is_frugal = true};
    const size_t before = graph->pending_count;
    struct value *value = TAILQ_FIRST(&graph->pending), *next, *need;
    for (int failures = 0; value && failures < MOST_FAILURES; value = next) {
        struct error ignored;
        next = TAILQ_NEXT(value, pending_link);
        /* A frugal plan stores or frees nothing newer than its value. */
        if (pays_for_itself(value) && (!next || next->serial > value->serial))
            failures += plan_program(&planning, value, &need, &ignored) != AD_OK || need;
    }
    return graph->pending_count < before;
}

ad_status graph_evaluate(struct graph *graph, struct value *const *values, size_t count,
                         struct error *error)
{
    ad_status status;
    do
        status = evaluate_together(graph, values, count, error);
    while (status == AD_ERROR_MEMORY && catch_up(graph));
    return status;
}

bool graph_try_to_store(struct graph *graph, struct value *value)
{
    struct error ignored;
    return value_is_stored(value) || evaluate_alone(graph, value, &ignored) == AD_OK;
}

bool value_is_urgent(const struct value *value, bool is_result)
{
    const enum value_kind kind = value->recipe.kind;
    return kind == VALUE_GEMM || kind == VALUE_HOST || kind == VALUE_TRANSFER ||
           (is_result && value->depth >= DEPTH_CAP);
}

/* Some way back, all that reads a value has arrived, so it is known what else to store with it. The
 * smallest value there is likely a loop's variable rather than a temporary. NULL if the chain is
 * shorter than that. */
static struct value *find_cut(struct value *value)
{
    enum { LAG = 16 };
    struct value *cut = NULL;
    for (int i = 0; i < 2 * LAG && value; i++, value = deepest_input(value)) {
        const bool is_map = value->recipe.kind == VALUE_MAP;
        if (!is_map && value->recipe.kind != VALUE_REDUCE)
            return cut ? cut : value;
        if (i >= LAG && is_map && (!cut || value->size < cut->size))
            cut = value;
    }
    return cut;
}

void graph_start(struct graph *graph, struct value *value)
{
    enum { MOST_NEWER = 2048 };
    struct value *older = find_cut(value);
    if (older != value) {
        const uint64_t serial = older ? older->serial : 0;
        if ((!older || graph_try_to_store(graph, older)) &&
            graph_estimate_again(graph, serial, MOST_NEWER) && value->depth < DEPTH_CAP)
            return;
    }
    struct error ignored;
    graph_evaluate(graph, &value, 1, &ignored);
}

void graph_start_routines(struct graph *graph, uint64_t serial)
{
    /* Storing one value can free or store others, so each search starts anew. */
    for (;;) {
        struct value *value, *oldest = NULL;
        TAILQ_FOREACH_REVERSE (value, &graph->pending, value_list, pending_link) {
            if (value->serial <= serial)
                break;
            oldest = value->recipe.kind == VALUE_ROUTINE ? value : oldest;
        }
        if (!oldest)
            return;
        serial = oldest->serial;
        if (!graph_try_to_store(graph, oldest))
            return;
    }
}

ad_status graph_make_room(struct graph *graph, struct error *error)
{
    enum { MOST_FAILURES = 2 };
    for (int failures = 0; graph->pending_count > PENDING_CAP && failures < MOST_FAILURES;) {
        struct value *oldest = TAILQ_FIRST(&graph->pending);
        if (!graph_try_to_store(graph, oldest)) {
            TAILQ_REMOVE(&graph->pending, oldest, pending_link);
            TAILQ_INSERT_TAIL(&graph->pending, oldest, pending_link);
            failures++;
        }
    }
    if (graph->pending_count > 2 * (size_t)PENDING_CAP || graph->host_bytes > HOST_BYTES_CAP)
        return error_set(error, AD_ERROR_MEMORY,
                         "out of memory: the session has %zu results and %s of uploads that wait "
                         "for room on a device; release some arrays",
                         graph->pending_count, text_bytes(graph->host_bytes).text);
    return AD_OK;
}
