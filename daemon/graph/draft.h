/* A program while it is put together, and its way to a device's queue. Loop thread only. */
#ifndef DAEMON_GRAPH_DRAFT_H
#define DAEMON_GRAPH_DRAFT_H

#include "daemon/graph/value.h"

enum { DRAFT_MAX_VIEWS = 96 };

struct draft_operand {
    struct buffer *buffer; /* NULL for CODE_INDEX; not owned */
    int view;
    uint64_t sources; /* of an output: a bit for each operand whose contents it depends on */
};

/* Putting an earlier copy of this back undoes what was added since. */
struct draft_counts {
    int length, operands, scalars, reductions, views, outputs;
    int folds; /* those of the reductions that define registers: none or all */
    /* Outputs set aside. A sliced argmin or argmax needs its extremes stored too, and any fold may
     * have to be stored. */
    int spares;
    bool is_full; /* something did not fit, and the draft is of no use */
};

struct draft {
    struct layout box; /* dense, of the shape that the program runs over */
    uint32_t axes;     /* the reduced ones */
    struct draft_counts counts;
    struct instruction code[PROGRAM_MAX_INSTRUCTIONS];
    uint64_t sources[PROGRAM_MAX_INSTRUCTIONS]; /* a bit for each operand that a register needs */
    struct instruction outputs[PROGRAM_MAX_OPERANDS]; /* they go after the code */
    struct draft_operand operands[PROGRAM_MAX_OPERANDS];
    union scalar scalars[PROGRAM_MAX_SCALARS];
    struct layout views[DRAFT_MAX_VIEWS]; /* each of the box's shape; the first is the box */
};

void draft_init(struct draft *draft, const struct layout *shape);

/* The number of a view, the same for equal layouts. */
int draft_view(struct draft *draft, const struct layout *layout);

/* The view that gives each point the place of its result, in a reduction over these axes. */
int draft_result_view(struct draft *draft, uint32_t axes);

/* These give a register. A load without a buffer gives the positions. */
int draft_load(struct draft *draft, struct buffer *buffer, ad_dtype dtype, int view);
int draft_gather(struct draft *draft, struct buffer *buffer, ad_dtype dtype, int64_t size,
                 int position);
int draft_scalar(struct draft *draft, ad_dtype dtype, union scalar scalar);
int draft_convert(struct draft *draft, int source, ad_dtype dtype);
int draft_compute(struct draft *draft, enum code code, int op, ad_dtype dtype, int count,
                  const int *sources);
int draft_fold(struct draft *draft, enum reduction reduction, uint32_t axes, int source, int index);

/* These give an operand, whose buffer is to be set before draft_submit. All of a draft's
 * reductions have the same axes, and fill their buffers in row-major order. */
int draft_store(struct draft *draft, int source, int view);
int draft_reduce(struct draft *draft, enum reduction reduction, uint32_t axes, int source,
                 int index);

/* Sets room aside for one draft_store_spare. draft_fold does so too. */
void draft_add_spare(struct draft *draft);
int draft_store_spare(struct draft *draft, int source, int view);

/* Whether so many more outputs fit. */
bool draft_has_room(const struct draft *draft, int outputs);

/* Queues the program, and whatever combines its slices. On failure it queues nothing. */
ad_status draft_submit(struct draft *draft, struct lane *lane, struct error *error);

#endif
