/* Gathers pending values into one program. Loop thread only. */
#ifndef DAEMON_GRAPH_FUSION_H
#define DAEMON_GRAPH_FUSION_H

#include "daemon/graph/draft.h"

enum { FUSION_MAX_VISITS = 2 * PROGRAM_MAX_INSTRUCTIONS };

/* A value that the program computes or loads. */
struct node {
    struct value *value;
    int slot; /* the operand that it is stored through, or -1 */

    /* Worked out by fusion_submit: */
    bool survives;   /* it stays pending afterwards, and so keeps its inputs */
    bool is_exposed; /* storing it would spare future work */
    bool pins;       /* it reads a stored value that nothing outside the program needs */
    bool is_donated; /* its buffer goes to an output */
};

/* A reduction whose result the program uses, along rows or unrolled, and does not store so far. */
static inline bool node_is_fold(const struct node *node)
{
    return node->value->recipe.kind == VALUE_REDUCE && node->slot < 0;
}

enum { VIEW_ANYWHERE = -1 }; /* the view of a gather */

/* One node's elements through one view. */
struct visit {
    int node, view, result;
};

struct fusion {
    struct graph *graph;
    uint64_t mark;
    struct draft draft;
    struct node nodes[FUSION_MAX_VISITS]; /* inputs before their readers */
    struct visit visits[FUSION_MAX_VISITS];
    int node_count, visit_count;
    int own_view;     /* of the first root: the box, or the numbers of its rows */
    int64_t own_size; /* likewise */
    uint64_t bytes;   /* of the stored values that it reads, and of its roots */
    uint64_t most_bytes;
    struct value *need; /* after a refusal: a pending value that has to be stored first */
};

/* Starts a program that computes a VALUE_MAP, VALUE_REDUCE, or the source of a VALUE_WRITE. If it
 * returns false, see `need`. No other walk may run over the graph until the fusion is over. */
bool fusion_start(struct fusion *fusion, struct graph *graph, struct value *root);

/* The same for a VALUE_MAP that has one element for each row that the reduction combines. The
 * program runs over the reduction's box, and has it as a fold. */
bool fusion_start_on_rows(struct fusion *fusion, struct graph *graph, struct value *root,
                          const struct value *reduction);

/* Whether the value runs over the same box, so that fusion_add may take it. */
bool fusion_suits(const struct fusion *fusion, const struct value *value);

/* Adds another root. If it returns false the fusion is as before, and `need` is NULL if the
 * program is just too full. */
bool fusion_add(struct fusion *fusion, struct value *root);

/* Adds as roots the values older than `root` that share costly work with the program. */
void fusion_absorb(struct fusion *fusion, const struct value *root);

/* Of a needed value and the like reductions beside it among the reader's inputs, the one to store
 * first: that with the most work below it, which may then take the others along. */
struct value *fusion_first_sibling(const struct value *reader, struct value *value);

/* Adds as roots the pending reductions, made near this one, that need nothing more stored. */
void fusion_add_siblings(struct fusion *fusion, struct value *root);

/* Whether a reduction of this box is along rows, and of a kind that a program may have as a fold.
 */
bool fusion_folds_rows(const struct layout *box, uint32_t axes);

/* Whether the program, on its way down from `root`, can compute this pending value once for each of
 * its rows: as a fold, or from one by elementwise work. */
bool fusion_may_fold(const struct fusion *fusion, const struct value *root,
                     const struct value *value, int view);

/* More terms than this lie so far apart that a backend's own reduction is faster. */
enum { FUSION_MAX_UNROLLED = 4 };

/* The number of terms, if the pending value is a reduction so short that the program can load each
 * of them through a view of its own and combine them as elementwise work; else 0. */
int fusion_unrolled_terms(const struct fusion *fusion, const struct value *value, int view);

/* The layout of one of those terms, for all the results. */
void fusion_unrolled_layout(const struct value *value, int term, struct layout *layout);

/* Combines the terms' registers pairwise, and returns the result's. */
int fusion_combine(struct fusion *fusion, const struct value *value, int *sources, int count);

/* The first fold, if the program has turned out too large or too scattered for rows; else NULL. */
struct value *fusion_unfit_fold(const struct fusion *fusion);

/* The value's node, or NULL if the program has nothing to do with it. */
struct node *fusion_node(const struct fusion *fusion, const struct value *value);

/* Whether the view gives all of the value's elements in order, so that it can be stored through it.
 */
bool fusion_is_whole(const struct fusion *fusion, const struct value *value, int view);

/* Sets `survives` in each node, given the outputs so far. */
void fusion_find_survivors(struct fusion *fusion);

/* Whether a stored value will have no holder and no reader after the program, and has its buffer
 * to itself. Call fusion_find_survivors first. */
bool fusion_frees(const struct fusion *fusion, const struct value *value);

/* Whether a value's elements may be replaced through this view while the program loads it. */
bool fusion_may_overwrite(const struct fusion *fusion, const struct value *value, int view);

/* Whether computing the value again costs about as little as loading it would. */
bool value_is_cheap(const struct value *value);

/* Whether it is pending, and computing it again costs more than storing and loading it would. */
bool value_is_costly(const struct value *value);

/* Whether to compute a pending value in this program, rather than store it first. One that runs
 * in step with the root is always taken, since it can be stored on the way. */
bool fusion_is_worthwhile(const struct fusion *fusion, const struct value *value, int view,
                          int other_visits);

/* Queues the program and stores its outputs. An output that has no buffer yet takes that of a dying
 * input, or a new one. Unless it is frugal it also stores values on the way where that pays. On
 * failure everything stays pending. */
ad_status fusion_submit(struct fusion *fusion, bool is_frugal, struct error *error);

#endif
