/* Arrays that are put together from parts, as by concat and pad. Loop thread only.
 *
 * A join is a chain of writes, one for each part, and that is how it is stored. While it is
 * pending, work that reads it may instead choose among gathers from the parts, and so fuse with it.
 * Its writes have a third input, a TERM_INDEX with the shape of the whole. */
#ifndef DAEMON_GRAPH_JOINS_H
#define DAEMON_GRAPH_JOINS_H

#include "daemon/graph/terms.h"

/* The array of shape `whole` that has the part in a box of it, `region`, and `rest` elsewhere. If
 * that is NULL those elements hold old bytes, and later parts must cover them all. */
const struct term *term_join(struct builder *builder, const struct layout *whole, ad_dtype dtype,
                             struct value *rest, const struct layout *region,
                             const struct term *part);

static inline bool value_is_join(const struct value *value)
{
    return value->recipe.kind == VALUE_WRITE && value->input_count == 3;
}

/* The elements of a join that the view picks: from its parts where that pays, else from itself. */
const struct term *term_read_join(struct builder *builder, struct value *join,
                                  const struct layout *view);

#endif
