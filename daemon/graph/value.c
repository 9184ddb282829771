#include "daemon/graph/value.h"

#include "proto/spares.h"

enum { COST_CEILING = 1 << 20 };
#define BYTES_CEILING ((uint64_t)1 << 61)

/* All graphs share these, which keeps them few and in the processor's cache. */
static struct spares spare_values, spare_edges[VALUE_MAX_INPUTS + 1]; /* by the number of inputs */

void graph_init(struct graph *graph, struct registry *registry, struct account *account)
{
    *graph = (struct graph){.registry = registry, .account = account};
    TAILQ_INIT(&graph->pending);
}

uint64_t graph_host_bytes(const struct graph *graph)
{
    const size_t stored = graph->value_count - graph->pending_count;
    return graph->value_count * sizeof(struct value) + graph->edge_count * sizeof(struct edge) +
           stored * (sizeof(struct buffer) + sizeof(struct slot) + sizeof(struct block)) +
           graph->host_bytes;
}

static int own_cost(const struct recipe *recipe)
{
    enum { CHEAP = 1, DIVISION = 4, FUNCTION = 8 };
    if (recipe->code == CODE_GATHER)
        return FUNCTION;
    if (recipe->code != CODE_APPLY)
        return recipe->code == CODE_PHILOX ? FUNCTION : recipe->code != CODE_CAST;
    if (recipe->op == OP_divide || recipe->op == OP_floor_divide || recipe->op == OP_remainder ||
        recipe->op == OP_sqrt)
        return DIVISION;
    return recipe->op == OP_pow || !(op_table[recipe->op].kinds & AD_KIND_BITS) ? FUNCTION : CHEAP;
}

void value_estimate(struct value *value)
{
    value->cost = own_cost(&value->recipe);
    value->depth = 0;
    value->input_bytes = 0;
    for (int i = 0; i < value->input_count; i++) {
        const struct term *term = &value->inputs[i].term;
        const struct value *input = term->value;
        if (!input)
            continue;
        if (!value_is_stored(input) && input->depth > value->depth)
            value->depth = input->depth;
        if (input->recipe.kind == VALUE_MAP) {
            value->cost += input->cost;
            value->input_bytes += input->input_bytes;
        } else {
            const int64_t points = layout_size(&term->layout);
            value->input_bytes +=
                (uint64_t)(points < input->size ? points : input->size) * dtype_size(input->dtype);
        }
    }
    value->depth++;
    if (value->cost > COST_CEILING)
        value->cost = COST_CEILING;
    if (value->input_bytes > BYTES_CEILING)
        value->input_bytes = BYTES_CEILING;
}

bool graph_estimate_again(struct graph *graph, uint64_t serial, int most)
{
    struct value *first = NULL, *value;
    TAILQ_FOREACH_REVERSE (value, &graph->pending, value_list, pending_link) {
        if (value->serial <= serial)
            break;
        if (most-- == 0)
            return false;
        first = value;
    }
    for (value = first; value; value = TAILQ_NEXT(value, pending_link))
        value_estimate(value);
    return true;
}

static struct value *value_new(struct graph *graph, const struct recipe *recipe, ad_dtype dtype,
                               int device, int64_t size)
{
    /* Copying these in two parts is several times faster than the zeroing that compilers emit. */
    static const struct value blank = {.origin = OP_copy, .holders = 1};
    const size_t rest = offsetof(struct value, origin);
    struct value *value = spares_take(&spare_values, sizeof *value);
    if (!value)
        return NULL;
    value->recipe = recipe ? *recipe : blank.recipe;
    memcpy((char *)value + rest, (const char *)&blank + rest, sizeof blank - rest);
    value->dtype = dtype;
    value->device = device;
    value->size = size;
    value->serial = ++graph->serial;
    graph->value_count++;
    return value;
}

struct value *value_pending(struct graph *graph, const struct recipe *recipe, ad_dtype dtype,
                            int device, int64_t size, int count, const struct term *const *inputs)
{
    struct edge *edges =
        count ? spares_take(&spare_edges[count], (size_t)count * sizeof *edges) : NULL;
    struct value *value = count && !edges ? NULL : value_new(graph, recipe, dtype, device, size);
    if (!value) {
        free(edges);
        return NULL;
    }
    graph->edge_count += (size_t)count;
    if (recipe->failure)
        failure_share(recipe->failure);
    value->inputs = edges;
    value->input_count = count;
    for (int i = 0; i < count; i++) {
        edges[i].reader = value;
        term_assign(&edges[i].term, inputs[i]);
        if (inputs[i]->value)
            LIST_INSERT_HEAD(&inputs[i]->value->readers, &edges[i], link);
    }
    value_estimate(value);
    TAILQ_INSERT_TAIL(&graph->pending, value, pending_link);
    graph->pending_count++;
    return value;
}

static void attach_buffer(struct graph *graph, struct value *value, struct buffer *buffer)
{
    value->recipe.kind = VALUE_STORED;
    value->buffer = buffer_share_for(buffer, graph->account, &value->guest);
    if (buffer)
        graph->stored_bytes[value->device] += buffer->access.bytes;
}

struct value *value_stored(struct graph *graph, ad_dtype dtype, int device, int64_t size,
                           struct buffer *buffer)
{
    struct value *value = value_new(graph, NULL, dtype, device, size);
    if (value)
        attach_buffer(graph, value, buffer);
    return value;
}

struct value *value_host(struct graph *graph, ad_dtype dtype, int device, int64_t size,
                         const void *bytes)
{
    const size_t count = (size_t)size * (size_t)dtype_size(dtype);
    const struct recipe recipe = {.kind = VALUE_HOST};
    void *host = malloc(count);
    struct value *value = host ? value_pending(graph, &recipe, dtype, device, size, 0, NULL) : NULL;
    if (!value) {
        free(host);
        return NULL;
    }
    value->host = memcpy(host, bytes, count);
    graph->host_bytes += count;
    return value;
}

static void forget_orphan(struct value *value)
{
    if (value->is_orphan)
        LIST_REMOVE(value, orphan_link);
    value->is_orphan = false;
}

static void note_orphan(struct graph *graph, struct value *value)
{
    /* A write keeps all of its base, however little of it the write reads. */
    const uint64_t bytes = value_is_stored(value) ? value_bytes(value)
                           : value->recipe.kind == VALUE_WRITE
                               ? value_bytes(value) + value->input_bytes
                               : value->input_bytes;
    if (value->holders == 0 && value_is_stored(value) && !value->is_released) {
        value->is_released = true;
        graph->released_bytes += bytes;
    }
    if (value->holders == 0 && !value->is_orphan && bytes >= ORPHAN_BYTES) {
        value->is_orphan = true;
        LIST_INSERT_HEAD(&graph->orphans, value, orphan_link);
    }
}

struct value *graph_take_orphan(struct graph *graph)
{
    struct value *value = LIST_FIRST(&graph->orphans);
    if (value)
        forget_orphan(value);
    return value;
}

/* Takes a pending value's recipe apart, and adds the inputs that die of it to the list. */
static struct value *detach(struct graph *graph, struct value *value, struct value *dying)
{
    for (int i = 0; i < value->input_count; i++) {
        struct value *input = value->inputs[i].term.value;
        if (!input)
            continue;
        LIST_REMOVE(&value->inputs[i], link);
        if (input->holders == 0 && LIST_EMPTY(&input->readers)) {
            input->next = dying;
            dying = input;
        }
    }
    if (value->recipe.kind == VALUE_HOST) {
        graph->host_bytes -= value_bytes(value);
        free(value->host);
    }
    TAILQ_REMOVE(&graph->pending, value, pending_link);
    graph->pending_count--;
    graph->edge_count -= (size_t)value->input_count;
    if (value->recipe.failure)
        failure_release(value->recipe.failure);
    if (value->inputs)
        spares_give(&spare_edges[value->input_count], value->inputs);
    value->inputs = NULL;
    value->host = NULL;
    value->input_count = 0;
    return dying;
}

static void destroy(struct graph *graph, struct value *dying)
{
    while (dying) {
        struct value *value = dying;
        dying = value_is_stored(value) ? value->next : detach(graph, value, value->next);
        if (value->buffer) {
            graph->stored_bytes[value->device] -= value->buffer->access.bytes;
            buffer_release_for(value->buffer, &value->guest);
        }
        graph->released_bytes -= value->is_released ? value_bytes(value) : 0;
        graph->value_count--;
        forget_orphan(value);
        spares_give(&spare_values, value);
    }
}

struct value *value_hold(struct value *value)
{
    value->holders++;
    return value;
}

void value_drop(struct graph *graph, struct value *value)
{
    if (!value || --value->holders > 0)
        return;
    if (LIST_EMPTY(&value->readers)) {
        value->next = NULL;
        destroy(graph, value);
    } else {
        note_orphan(graph, value);
    }
}

void value_store(struct graph *graph, struct value *value, struct buffer *buffer)
{
    struct value *dying = detach(graph, value, NULL);
    attach_buffer(graph, value, buffer);
    note_orphan(graph, value);
    destroy(graph, dying);
}

ad_status value_allocate(struct graph *graph, const struct value *value, struct buffer **buffer,
                         struct error *error)
{
    return buffer_new(graph->registry->devices[value->device], graph->account, value_bytes(value),
                      op_table[value->origin].name, buffer, error);
}
