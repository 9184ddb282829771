#include "daemon/graph/draft.h"

void draft_init(struct draft *draft, const struct layout *shape)
{
    layout_init(&draft->box, shape->ndim, shape->shape);
    draft->axes = 0;
    draft->counts = (struct draft_counts){.views = 1};
    draft->views[0] = draft->box;
}

/* The next place of a kind. When there is none the draft is full, and place 0 is handed out so
 * that callers need only one check, at the end. */
static bool claim(struct draft *draft, int *count, int limit, int *place)
{
    draft->counts.is_full |= *count >= limit;
    *place = draft->counts.is_full ? 0 : (*count)++;
    return !draft->counts.is_full;
}

int draft_view(struct draft *draft, const struct layout *layout)
{
    int view;
    for (view = 0; view < draft->counts.views; view++)
        if (layout_equal(&draft->views[view], layout))
            return view;
    if (claim(draft, &draft->counts.views, DRAFT_MAX_VIEWS, &view))
        draft->views[view] = *layout;
    return view;
}

int draft_result_view(struct draft *draft, uint32_t axes)
{
    struct layout result = draft->box;
    int64_t stride = 1;
    for (int axis = result.ndim - 1; axis >= 0; axis--) {
        result.strides[axis] = axes >> axis & 1 ? 0 : stride;
        stride *= axes >> axis & 1 ? 1 : result.shape[axis];
    }
    return draft_view(draft, &result);
}

static int add_code(struct draft *draft, struct instruction instruction, uint64_t sources)
{
    int place;
    if (claim(draft, &draft->counts.length,
              PROGRAM_MAX_INSTRUCTIONS - draft->counts.outputs - draft->counts.spares, &place)) {
        draft->code[place] = instruction;
        draft->sources[place] = sources;
    }
    return place;
}

static int add_operand(struct draft *draft, struct buffer *buffer, int view)
{
    int slot;
    if (claim(draft, &draft->counts.operands, PROGRAM_MAX_OPERANDS - draft->counts.spares, &slot))
        draft->operands[slot] = (struct draft_operand){buffer, view, 0};
    return slot;
}

static uint64_t sources_of(const struct draft *draft, int count, const int *registers)
{
    uint64_t sources = 0;
    for (int i = 0; i < count; i++)
        sources |= registers[i] < draft->counts.length ? draft->sources[registers[i]] : 0;
    return sources;
}

static int add_output(struct draft *draft, struct instruction instruction, int count, int view)
{
    int place;
    instruction.slot = (uint8_t)add_operand(draft, NULL, view);
    if (claim(draft, &draft->counts.outputs,
              PROGRAM_MAX_INSTRUCTIONS - draft->counts.length - draft->counts.spares, &place)) {
        const int registers[] = {instruction.args[0], instruction.args[1]};
        draft->outputs[place] = instruction;
        draft->operands[instruction.slot].sources =
            sources_of(draft, count, registers) | (uint64_t)1 << instruction.slot;
    }
    return instruction.slot;
}

static ad_dtype type_of(const struct draft *draft, int source)
{
    return source < draft->counts.length ? (ad_dtype)draft->code[source].type : AD_AUTO;
}

int draft_load(struct draft *draft, struct buffer *buffer, ad_dtype dtype, int view)
{
    const enum code code = buffer ? CODE_LOAD : CODE_INDEX;
    for (int i = 0; i < draft->counts.length; i++) {
        const int slot = draft->code[i].slot;
        if (draft->code[i].code == code && draft->operands[slot].buffer == buffer &&
            draft->operands[slot].view == view)
            return i;
    }
    const int slot = add_operand(draft, buffer, view);
    return add_code(draft, (struct instruction){.code = code, .type = dtype, .slot = slot},
                    (uint64_t)1 << slot);
}

int draft_gather(struct draft *draft, struct buffer *buffer, ad_dtype dtype, int64_t size,
                 int position)
{
    struct layout still = draft->box;
    memset(still.strides, 0, sizeof still.strides);
    const struct number number = number_int(size);
    const int bound = draft_scalar(draft, AD_INT64, number_to_scalar(&number, AD_INT64));
    const int slot = add_operand(draft, buffer, draft_view(draft, &still));
    const struct instruction gather = {
        .code = CODE_GATHER, .type = dtype, .slot = slot, .args = {position, bound}};
    return add_code(draft, gather, sources_of(draft, 1, &position) | (uint64_t)1 << slot);
}

int draft_scalar(struct draft *draft, ad_dtype dtype, union scalar scalar)
{
    int slot;
    if (claim(draft, &draft->counts.scalars, PROGRAM_MAX_SCALARS, &slot))
        draft->scalars[slot] = scalar;
    return add_code(draft, (struct instruction){.code = CODE_SCALAR, .type = dtype, .slot = slot},
                    0);
}

int draft_compute(struct draft *draft, enum code code, int op, ad_dtype dtype, int count,
                  const int *sources)
{
    struct instruction instruction = {.code = code, .type = dtype, .op = op};
    for (int i = 0; i < count; i++)
        instruction.args[i] = (uint16_t)sources[i];
    return add_code(draft, instruction, sources_of(draft, count, sources));
}

int draft_convert(struct draft *draft, int source, ad_dtype dtype)
{
    if (type_of(draft, source) == dtype)
        return source;
    return draft_compute(draft, CODE_CAST, 0, dtype, 1, &source);
}

int draft_store(struct draft *draft, int source, int view)
{
    const struct instruction store = {
        .code = CODE_STORE, .type = type_of(draft, source), .args = {source}};
    return add_output(draft, store, 1, view);
}

void draft_add_spare(struct draft *draft)
{
    draft->counts.is_full |= !draft_has_room(draft, 1);
    draft->counts.spares++;
}

int draft_fold(struct draft *draft, enum reduction reduction, uint32_t axes, int source, int index)
{
    const bool finds = reduction_finds_index(reduction);
    int place;
    draft->axes = axes;
    draft->counts.folds++;
    draft_add_spare(draft);
    claim(draft, &draft->counts.reductions, PROGRAM_MAX_REDUCTIONS, &place);
    return draft_compute(draft, CODE_FOLD, reduction, finds ? AD_INT64 : type_of(draft, source),
                         1 + finds, (int[]){source, index});
}

int draft_store_spare(struct draft *draft, int source, int view)
{
    draft->counts.spares--;
    return draft_store(draft, source, view);
}

int draft_reduce(struct draft *draft, enum reduction reduction, uint32_t axes, int source,
                 int index)
{
    const int view = draft_result_view(draft, axes);
    if (draft->counts.folds)
        return draft_store_spare(draft, draft_fold(draft, reduction, axes, source, index), view);
    draft->axes = axes;

    const bool finds = reduction_finds_index(reduction);
    const struct instruction reduce = {.code = CODE_REDUCE,
                                       .type = finds ? AD_INT64 : type_of(draft, source),
                                       .op = reduction,
                                       .args = {source, finds ? index : 0}};
    int place;
    draft->counts.spares += finds;
    claim(draft, &draft->counts.reductions, PROGRAM_MAX_REDUCTIONS - draft->counts.spares, &place);
    return add_output(draft, reduce, 1 + finds, view);
}

bool draft_has_room(const struct draft *draft, int outputs)
{
    const struct draft_counts *counts = &draft->counts;
    return counts->operands + counts->spares + outputs <= PROGRAM_MAX_OPERANDS &&
           counts->length + counts->outputs + counts->spares + outputs <= PROGRAM_MAX_INSTRUCTIONS;
}
