#include "backends/cpu/runs.h"

#include "backends/cpu/transfer.h"
#include "backends/integers.h"

#include <string.h>

/* Within these, the difference of two runs can be taken at any point of a tile. */
#define LARGEST_BASE (INT64_C(1) << 60)
#define LARGEST_STEP (LARGEST_BASE / PROGRAM_MAX_ROW / 2)

static int64_t value_at(struct run run, int point)
{
    return run.base + run.step * point;
}

static bool is_small(int64_t base, int64_t step)
{
    return base > -LARGEST_BASE && base < LARGEST_BASE && step > -LARGEST_STEP &&
           step < LARGEST_STEP;
}

static inline bool append(struct runs *runs, int64_t base, int64_t step, int end)
{
    struct run *next = runs->items + runs->count;
    if (runs->count > 0 && next[-1].base == base && next[-1].step == step) {
        next[-1].end = end;
        return true;
    }
    if (runs->count == RUNS_MOST || !is_small(base, step))
        return false;
    *next = (struct run){base, step, end};
    runs->count++;
    return true;
}

/* The first point after `start` where the run crosses between negative and not; else its end. */
static inline int sign_change(struct run run, int start)
{
    const int64_t first = value_at(run, start);
    if ((first < 0) == (value_at(run, run.end - 1) < 0))
        return run.end;
    return start + 1 + (int)(first < 0 ? (-first - 1) / run.step : first / -run.step);
}

bool runs_suit(const struct instruction *instruction, ad_dtype first)
{
    if (instruction->code == CODE_SELECT)
        return instruction->type == AD_INT64;
    if (instruction->code != CODE_APPLY)
        return false;
    switch (instruction->op) {
    case OP_add:
    case OP_subtract:
    case OP_multiply:
    case OP_minimum:
    case OP_maximum:
    case OP_less:
    case OP_less_equal:
    case OP_greater:
    case OP_greater_equal:
        return first == AD_INT64;
    case OP_logical_and:
    case OP_logical_or:
        return first == AD_BOOL;
    default:
        return false;
    }
}

void runs_of_constant(struct runs *out, int64_t value, int points)
{
    out->count = 0;
    append(out, value, 0, points);
}

void runs_of_footprint(struct runs *out, const struct footprint *footprint)
{
    const int rows = footprint->rank > 1 ? footprint->extents[1] : 1;
    const int columns = footprint->extents[0];
    const int64_t step = footprint->strides[0], down = rows > 1 ? footprint->strides[1] : 0;
    out->count = 0;
    if (footprint->rank > 2 || rows > RUNS_MOST || (rows > 1 && columns < RUNS_SHORTEST_ROW) ||
        !is_small(footprint->offset, step) || !is_small(0, down))
        return;
    for (int row = 0; row < rows; row++) {
        if (!append(out, footprint->offset + row * (down - step * columns), step,
                    (row + 1) * columns)) {
            out->count = 0;
            return;
        }
    }
}

static bool append_product(struct runs *out, struct run a, struct run b, int end)
{
    const struct run varying = a.step ? a : b, factor = a.step ? b : a;
    int64_t base, step;
    return !factor.step && !__builtin_mul_overflow(varying.base, factor.base, &base) &&
           !__builtin_mul_overflow(varying.step, factor.base, &step) &&
           append(out, base, step, end);
}

/* For a comparison, a minimum or a maximum, which change at most once between two lines. */
static bool append_ordered(struct runs *out, enum op op, struct run a, struct run b, int start,
                           int end)
{
    const bool ties_count = op == OP_less_equal || op == OP_greater;
    const bool wants_below = op == OP_less || op == OP_less_equal || op == OP_minimum;
    const struct run excess = {a.base - b.base - ties_count, a.step - b.step, end};
    while (start < end) {
        const bool holds = (value_at(excess, start) < 0) == wants_below;
        const struct run chosen = holds ? a : b;
        start = sign_change(excess, start);
        if (!(op == OP_minimum || op == OP_maximum ? append(out, chosen.base, chosen.step, start)
                                                   : append(out, holds, 0, start)))
            return false;
    }
    return true;
}

static bool append_applied(struct runs *out, enum op op, struct run a, struct run b, int start,
                           int end)
{
    switch (op) {
    case OP_add:
        return append(out, a.base + b.base, a.step + b.step, end);
    case OP_subtract:
        return append(out, a.base - b.base, a.step - b.step, end);
    case OP_multiply:
        return append_product(out, a, b, end);
    case OP_logical_and:
        return append(out, a.base & b.base, 0, end);
    case OP_logical_or:
        return append(out, a.base | b.base, 0, end);
    default:
        return append_ordered(out, op, a, b, start, end);
    }
}

void runs_compute(struct runs *out, const struct instruction *instruction,
                  const struct runs *const args[3])
{
    const struct run *a = args[0]->items, *b = args[1]->items, *c = args[2]->items;
    const int points = a[args[0]->count - 1].end;
    out->count = 0;
    for (int start = 0; start < points;) {
        const int end = (int)smaller(a->end, smaller(b->end, c->end));
        const struct run *chosen = a->base ? b : c;
        if (!(instruction->code == CODE_SELECT
                  ? append(out, chosen->base, chosen->step, end)
                  : append_applied(out, instruction->op, *a, *b, start, end))) {
            out->count = 0;
            return;
        }
        a += a->end == end;
        b += b->end == end;
        c += c->end == end;
        start = end;
    }
}

/* Moves what the run names, from `start` on, to the same points of a register. */
static void move_run(move_loop *move, char *out, const char *memory, struct run run, int start)
{
    const struct patch patch = {
        {start, 0, 1}, {value_at(run, start), 0, run.step}, 1, run.end - start};
    move(out, memory, &patch);
}

void runs_expand(const struct loops *loops, int size, char *out, const struct runs *runs)
{
    for (int i = 0, start = 0; i < runs->count; start = runs->items[i++].end) {
        const struct run run = runs->items[i];
        if (size == sizeof(int64_t))
            move_run(loops->positions, out, NULL, run, start);
        else
            memset(out + start, (int)run.base, (size_t)(run.end - start));
    }
}

const char *runs_gather(const struct loops *loops, int size, char *out,
                        const struct runs *positions, const char *memory, int64_t limit)
{
    limit = limit < 0 ? 0 : smaller(limit, 2 * LARGEST_BASE);
    for (int i = 0, start = 0; i < positions->count;) {
        struct run piece = positions->items[i];
        const int64_t first = value_at(piece, start);
        piece.end = sign_change(piece, start);
        piece.end = sign_change((struct run){piece.base - limit, piece.step, piece.end}, start);
        const bool is_last = piece.end == positions->items[i].end && ++i == positions->count;

        char *target = out + (ptrdiff_t)start * size;
        const size_t bytes = (size_t)(piece.end - start) * (size_t)size;
        if (first < 0 || first >= limit)
            memset(target, 0, bytes);
        else if (piece.step != 1)
            move_run(loops->move[size], out, memory, piece, start);
        else if (start == 0 && is_last)
            return memory + first * size;
        else
            memcpy(target, memory + first * size, bytes);
        start = piece.end;
    }
    return out;
}

void runs_select(const struct loops *loops, int size, char *out, const struct runs *condition,
                 struct source when_true, struct source when_false)
{
    for (int i = 0, start = 0; i < condition->count; start = condition->items[i++].end) {
        const struct source chosen = condition->items[i].base ? when_true : when_false;
        const int count = condition->items[i].end - start;
        const ptrdiff_t skipped = (ptrdiff_t)start * size;
        if (!chosen.advance)
            transfer_fill(loops->move[size], out + skipped, chosen.data, count);
        else if (chosen.data != out)
            memcpy(out + skipped, chosen.data + skipped, (size_t)count * (size_t)size);
    }
}
