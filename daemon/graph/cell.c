#include "daemon/graph/cell.h"

#include "proto/spares.h"

static struct spares spare_cells;

struct cell *cell_new(int64_t size)
{
    struct cell *cell = spares_take(&spare_cells, sizeof *cell);
    if (cell)
        *cell = (struct cell){.references = 1, .size = size};
    return cell;
}

static void replace(struct graph *graph, struct cell *cell, struct value *value,
                    struct failure *failure)
{
    if (cell->value)
        value_drop(graph, cell->value);
    if (cell->failure)
        failure_release(cell->failure);
    cell->value = value;
    cell->failure = failure;
    cell->unwritten_bytes = 0;
}

void cell_release(struct graph *graph, struct cell *cell)
{
    if (!cell || --cell->references > 0)
        return;
    replace(graph, cell, NULL, NULL);
    spares_give(&spare_cells, cell);
}

void cell_set(struct graph *graph, struct cell *cell, struct value *value)
{
    replace(graph, cell, value, NULL);
}

void cell_fail(struct graph *graph, struct cell *cell, struct failure *failure)
{
    replace(graph, cell, NULL, failure);
}

struct failure *cell_failure(const struct cell *cell)
{
    /* Its first reference is never released. */
    static struct failure unwritten = {
        1, {AD_ERROR_VALUE, "an array was used before its last reserved byte was written"}};
    return cell->unwritten_bytes ? &unwritten : cell->failure;
}
