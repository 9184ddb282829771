/* A session's graph: immutable values, pending or stored. Loop thread only.
 *
 * A value is a flat run of elements; only the layouts that refer to it give it a shape. It lives
 * while it is held, by a cell for instance, or while a pending value reads it. */
#ifndef DAEMON_GRAPH_VALUE_H
#define DAEMON_GRAPH_VALUE_H

#include "daemon/device/buffer.h"
#include "daemon/device/registry.h"
#include "proto/layout.h"

enum term_kind {
    TERM_VALUE,  /* the elements of a value that the layout picks */
    TERM_SCALAR, /* the same element everywhere; only the layout's shape counts */
    TERM_INDEX,  /* int64: the positions that the layout picks */
};

struct term {
    enum term_kind kind;
    ad_dtype dtype;
    struct value *value;
    union scalar scalar;
    struct layout layout;
};

static inline void term_assign(struct term *to, const struct term *from)
{
    memmove(to, from, offsetof(struct term, layout));
    layout_copy(&to->layout, &from->layout);
}

struct edge {
    struct value *reader;
    LIST_ENTRY(edge) link; /* among the readers of term.value */
    struct term term;
};

enum value_kind {
    VALUE_STORED, /* in `buffer`, or will be once the submitted jobs have run */
    /* `code` applied to inputs of one shape, after they are converted to `compute`. The first input
     * of CODE_SELECT is converted to bool instead. CODE_GATHER converts nothing: it picks from all
     * of input 1's value, at the positions in input 0. */
    VALUE_MAP,
    VALUE_REDUCE, /* the `enum reduction` in `op` over `axes` of inputs of one shape */
    /* Input 1's value, with input 0 in place of the elements that input 1's layout picks. If that
     * is all of them, input 1 is a TERM_INDEX. For a third input, see joins.h. */
    VALUE_WRITE,
    VALUE_GEMM,     /* the product of two stacks of matrices that gemm_form_of accepts */
    VALUE_HOST,     /* the bytes in `host` */
    VALUE_TRANSFER, /* the contiguous input, from another device */
    VALUE_ROUTINE,  /* what the routine leaves in slot `op`, given contiguous inputs */
    VALUE_CHECK,    /* the one bool that is its input; failed if that is false */
};

enum { VALUE_MAX_INPUTS = 3, ORPHAN_BYTES = 1 << 20 };

/* What a pending value is to be. */
struct recipe {
    enum value_kind kind;
    enum code code;
    int op;
    ad_dtype compute;
    uint32_t axes;
    bool conjugates[2]; /* of a product's inputs */
    struct routine routine;
    uint64_t group;          /* the same in all outputs of one routine */
    struct failure *failure; /* a check's; a pending value has its own share */
};

struct value {
    struct recipe recipe;
    enum op origin; /* for messages */
    ad_dtype dtype;
    int device;
    int64_t size;
    uint64_t serial; /* above those of its inputs */
    int holders;
    LIST_HEAD(, edge) readers;

    struct buffer *buffer; /* stored, and not empty */
    struct guest guest;
    void *host;
    struct edge *inputs;
    int input_count;
    TAILQ_ENTRY(value) pending_link;

    /* Estimates, mostly from when it was made, which count a shared input once for each use: */
    int depth;            /* of pending values */
    int cost;             /* of one element, in additions */
    uint64_t input_bytes; /* that computing it reads */

    int64_t computed; /* elements that earlier programs computed without storing them */
    bool is_released; /* it counts in the graph's released_bytes, even if it is held again */
    bool is_orphan;
    LIST_ENTRY(value) orphan_link;

    /* Scratch for one walk over the graph, valid while `mark` is that walk's: */
    uint64_t mark;
    union {
        int node;
        struct value *twin;
    };
    struct value *next; /* in a work list */
};

struct graph {
    struct registry *registry;
    struct account *account;
    struct submitter *submitter;
    TAILQ_HEAD(value_list, value) pending; /* roughly oldest first */
    size_t pending_count, value_count, edge_count;
    uint64_t host_bytes;                /* in pending values */
    uint64_t stored_bytes[MAX_DEVICES]; /* by device */
    uint64_t released_bytes;            /* in stored values that lost their last holder */
    uint64_t tolerated_bytes, tolerated_allowance; /* at the last result that settle.c let be */
    LIST_HEAD(, value) orphans; /* large values that lost their last holder but live on */
    uint64_t serial, mark;
};

void graph_init(struct graph *graph, struct registry *registry, struct account *account);

/* Roughly the host memory that its values take. */
uint64_t graph_host_bytes(const struct graph *graph);

/* These return a value with one holder, or NULL. value_stored takes its own share of the buffer,
 * and value_host copies the bytes. */
struct value *value_pending(struct graph *graph, const struct recipe *recipe, ad_dtype dtype,
                            int device, int64_t size, int count, const struct term *const *inputs);
struct value *value_stored(struct graph *graph, ad_dtype dtype, int device, int64_t size,
                           struct buffer *buffer);
struct value *value_host(struct graph *graph, ad_dtype dtype, int device, int64_t size,
                         const void *bytes);

struct value *value_hold(struct value *value);
void value_drop(struct graph *graph, struct value *value); /* takes NULL */

/* Makes a pending value stored, with its own share of the buffer, and lets go of its inputs. */
void value_store(struct graph *graph, struct value *value, struct buffer *buffer);

/* Renews the estimates of a pending value from those of its inputs. */
void value_estimate(struct value *value);

/* Renews the estimates of the pending values that are newer than this serial. False, with nothing
 * done, if there are more than `most` of them. */
bool graph_estimate_again(struct graph *graph, uint64_t serial, int most);

/* A buffer that fits the value. */
ad_status value_allocate(struct graph *graph, const struct value *value, struct buffer **buffer,
                         struct error *error);

/* Takes the first of the graph's orphans off their list, or gives NULL. */
struct value *graph_take_orphan(struct graph *graph);

static inline bool value_is_stored(const struct value *value)
{
    return value->recipe.kind == VALUE_STORED;
}

static inline uint64_t value_bytes(const struct value *value)
{
    return (uint64_t)value->size * (uint64_t)dtype_size(value->dtype);
}

/* Whether the layout picks all of so many elements, in order. */
static inline bool layout_covers(const struct layout *layout, int64_t size)
{
    return layout->offset == 0 && layout_size(layout) == size && layout_contiguous(layout);
}

static inline struct lane *graph_lane(const struct graph *graph, int device)
{
    return &graph->submitter->lanes[device];
}

#endif
