/* Decides, by shape alone, which reductions a program computes as folds. */
#include "daemon/graph/fusion.h"

#include <stdlib.h>

enum {
    /* Rows are not cut, so those longer than this have to be many to keep a device busy. */
    LONG_ROW = 4096,
    FEWEST_LONG_ROWS = 64,
    LONGEST_STRIDE = 4, /* along a row; beyond it most of what memory delivers goes unused */
    MOST_STEPS = 32,
};

/* The last axis with several points, along which outputs are dense; or -1. */
static int row_axis(const struct layout *box)
{
    int axis = box->ndim - 1;
    while (axis >= 0 && box->shape[axis] == 1)
        axis--;
    return axis;
}

/* Whether these axes, apart from those of extent 1, are just the rows'. */
static bool are_rows(const struct layout *box, uint32_t axes)
{
    const int row = row_axis(box);
    for (int axis = 0; axis <= row; axis++)
        if (box->shape[axis] > 1 && (bool)(axes >> axis & 1) != (axis == row))
            return false;
    return row >= 0;
}

/* Whether the view gives each point the element that has its row's number. */
static bool numbers_rows(const struct layout *view)
{
    const int row = row_axis(view);
    if (row < 0 || view->offset != 0 || view->strides[row] != 0)
        return false;
    int64_t stride = 1;
    for (int axis = row - 1; axis >= 0; stride *= view->shape[axis--])
        if (view->shape[axis] > 1 && view->strides[axis] != stride)
            return false;
    return true;
}

static bool has_fit_rows(const struct layout *box)
{
    const int64_t length = box->shape[row_axis(box)];
    return length <= PROGRAM_MAX_ROW &&
           (length <= LONG_ROW || layout_size(box) / length >= FEWEST_LONG_ROWS);
}

bool fusion_folds_rows(const struct layout *box, uint32_t axes)
{
    return are_rows(box, axes) && has_fit_rows(box);
}

static bool may_have_folds(const struct draft *draft, const struct value *root)
{
    return has_fit_rows(&draft->box) && (draft->counts.folds || !draft->counts.reductions) &&
           (root->recipe.kind != VALUE_REDUCE || are_rows(&draft->box, root->recipe.axes));
}

static bool is_foldable(const struct fusion *fusion, const struct value *value)
{
    const struct layout *box = &fusion->draft.box;
    const struct node *node = fusion_node(fusion, value);
    return value->recipe.kind == VALUE_REDUCE && !(node && node->slot >= 0) &&
           layout_same_shape(&value->inputs[0].term.layout, box) &&
           are_rows(box, value->recipe.axes);
}

bool fusion_may_fold(const struct fusion *fusion, const struct value *root,
                     const struct value *value, int view)
{
    if (!numbers_rows(&fusion->draft.views[view]) || !may_have_folds(&fusion->draft, root))
        return false;
    const struct value *found[MOST_STEPS] = {value};
    for (int next = 0, count = 1; next < count; next++) {
        value = found[next];
        if (is_foldable(fusion, value))
            return true;
        for (int i = 0; value->recipe.kind == VALUE_MAP && i < value->input_count; i++) {
            const struct term *term = &value->inputs[i].term;
            if (term->value && count < MOST_STEPS &&
                layout_covers(&term->layout, term->value->size))
                found[count++] = term->value;
        }
    }
    return false;
}

struct value *fusion_unfit_fold(const struct fusion *fusion)
{
    const struct draft *draft = &fusion->draft;
    if (!draft->counts.folds)
        return NULL;
    const int row = row_axis(&draft->box);
    bool fits = draft->counts.length * draft->box.shape[row] <= PROGRAM_MAX_ROW_CELLS;
    for (int i = 0; i < draft->counts.length; i++) {
        const struct instruction *load = &draft->code[i];
        if (load->code == CODE_LOAD)
            fits &= llabs(draft->views[draft->operands[load->slot].view].strides[row]) <=
                    LONGEST_STRIDE;
    }
    for (int i = 0; !fits && i < fusion->node_count; i++)
        if (node_is_fold(&fusion->nodes[i]))
            return fusion->nodes[i].value;
    return NULL;
}
