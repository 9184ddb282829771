#include "tests/fuzz/session/idioms.h"

#include "tests/fuzz/session/values.h"

/* Each works on x, which has at least one axis, and keeps its results in the slots after it. */
typedef void idiom(struct play *play, struct dice *dice, struct slot *x);

static const enum op combinations[] = {OP_add, OP_multiply, OP_subtract, OP_maximum};

static struct slot *slot_after(struct play *play, const struct slot *slot, int distance)
{
    return &play->slots.items[(slot - play->slots.items + distance) % SLOT_COUNT];
}

/* `b` may be NULL. */
static struct call call_on(enum op op, struct slot *a, struct slot *b)
{
    struct call call = call_of(op);
    call.operands[0] = slot_argument(a);
    if (b)
        call.operands[1] = slot_argument(b);
    return call;
}

static bool apply(struct play *play, enum op op, struct slot *a, struct slot *b,
                  const struct slot *result)
{
    const struct call call = call_on(op, a, b);
    return play_call(play, &call, result);
}

static struct argument number_argument(struct number number)
{
    return (struct argument){.kind = ARGUMENT_NUMBER, .number = number};
}

/* Slices of one length along an axis of x, in the slots after it. */
static void take_slices(struct play *play, struct dice *dice, struct slot *x, int count)
{
    const struct layout *layout = &x->type.layout;
    const int axis = dice_below(dice, layout->ndim);
    const int64_t extent = layout->shape[axis];
    const int64_t spare = dice_one_in(dice, 4) ? extent / 2 : extent > 1;
    ad_index index[AD_MAX_DIMS];
    for (int i = 0; i < axis; i++)
        index[i] = (ad_index){AD_INDEX_SLICE, AD_NONE, AD_NONE, AD_NONE, NULL};
    const ad_index slices[] = {{AD_INDEX_SLICE, 0, extent - spare, 1, NULL},
                               {AD_INDEX_SLICE, spare, extent, 1, NULL},
                               {AD_INDEX_SLICE, extent - spare - 1, AD_NONE, -1, NULL}};
    struct call call = call_on(OP_getitem, x, NULL);
    call.index = index;
    call.index_count = axis + 1;
    for (int i = 1; i <= count; i++) {
        index[axis] = DICE_PICK(dice, slices);
        play_call(play, &call, slot_after(play, x, i));
    }
}

/* x[a] = f(x[b], x[c]) */
static void update(struct play *play, struct dice *dice, struct slot *x)
{
    struct slot *source = slot_after(play, x, 3);
    take_slices(play, dice, x, 3);
    struct slot *other = slot_after(play, x, 1 + dice_below(dice, 2));
    if (dice_below(dice, 4))
        apply(play, DICE_PICK(dice, combinations), other, source, source);
    apply(play, OP_setitem, slot_after(play, x, 1), source, x);
    play->slots.latest = (int)(x - play->slots.items);
    if (dice_below(dice, 4))
        play_release(play, source, true);
}

/* f(x, reduce(x, keepdims=True)) */
static void normalise(struct play *play, struct dice *dice, struct slot *x)
{
    static const enum op reductions[] = {OP_sum, OP_sum, OP_max, OP_argmin, OP_var, OP_any};
    struct slot *result = slot_after(play, x, 1);
    struct call call = call_on(DICE_PICK(dice, reductions), x, NULL);
    const int64_t axis = dice_below(dice, 4) ? -1 : 0;
    call.lists[0] = (struct list){1, &axis};
    call.flags[0] = FLAG_TRUE;
    if (play_call(play, &call, result))
        apply(play, DICE_PICK(dice, combinations), x, result, result);
}

static bool draw(struct play *play, struct dice *dice, struct list shape, int device,
                 struct slot *result)
{
    const ad_dtype dtype = values_dtype(dice);
    const bool is_real = dtype_is(dtype, AD_KIND_INEXACT);
    struct call call = call_of(is_real ? OP_random_uniform : OP_random_integers);
    call.integers[0] = call.integers[1] = dice_below(dice, 100);
    call.lists[0] = shape;
    call.operands[0] = number_argument(number_int(0));
    call.operands[1] = number_argument(number_int(dtype == AD_BOOL ? 2 : 100));
    call.dtype = dtype_part(dtype);
    call.device = device;
    if (!play_call(play, &call, result))
        return false;
    call = call_on(OP_astype, result, NULL);
    call.dtype = dtype;
    return dtype == dtype_part(dtype) || play_call(play, &call, result);
}

/* One that is large enough for the blocked and sliced ways of doing things. */
static void make_matrix(struct play *play, struct dice *dice, struct slot *x)
{
    static const int64_t extents[] = {3, 33, 64, 70, 130, 260, 1024, 4100};
    int64_t shape[] = {DICE_PICK(dice, extents), 0};
    shape[1] = dice_one_in(dice, 3) ? shape[0] : DICE_PICK(dice, extents);
    draw(play, dice, (struct list){2, shape}, x->type.device, slot_after(play, x, 1));
}

/* sum(f(x)[..., None] * vectors) */
static void weigh(struct play *play, struct dice *dice, struct slot *x)
{
    struct slot *weights = slot_after(play, x, 1), *vectors = slot_after(play, x, 2);
    struct layout shape = x->type.layout;
    layout_append(&shape, 1 + dice_below(dice, 5), 0);
    if (!apply(play, OP_pow, x, x, weights) ||
        !draw(play, dice, (struct list){shape.ndim, shape.shape}, x->type.device, vectors))
        return;
    int64_t axis = -1;
    struct call call = call_on(OP_expand_dims, weights, NULL);
    call.lists[0] = (struct list){1, &axis};
    play_call(play, &call, weights);
    apply(play, OP_multiply, weights, vectors, vectors);
    axis = -1 - dice_below(dice, 3);
    call.op = OP_sum;
    call.operands[0] = slot_argument(vectors);
    play_call(play, &call, vectors);
}

/* Such as conj(x).T @ x, or a product with one of its rows. */
static void multiply(struct play *play, struct dice *dice, struct slot *x)
{
    static const enum op changes[] = {OP_conj, OP_conj, OP_copy, OP_flip};
    struct slot *a = slot_after(play, x, 1), *b = slot_after(play, x, 2);
    if (!apply(play, DICE_PICK(dice, changes), x, NULL, a) ||
        !apply(play, DICE_PICK(dice, changes), x, NULL, b))
        return;
    if (dice_one_in(dice, 3)) {
        struct call call = call_on(OP_getitem, b, NULL);
        call.index = &(ad_index){.kind = AD_INDEX_INTEGER};
        call.index_count = 1;
        play_call(play, &call, b);
    } else {
        struct slot *turned = dice_one_in(dice, 2) ? a : b;
        apply(play, OP_matrix_transpose, turned, NULL, turned);
    }
    apply(play, OP_matmul, a, b, b);
}

/* x[x > n], read or written. */
static void mask(struct play *play, struct dice *dice, struct slot *x)
{
    struct slot *picks = slot_after(play, x, 1);
    struct call call = call_on(OP_greater, x, NULL);
    call.operands[1] = number_argument(number_int(dice_below(dice, 4)));
    if (!play_call(play, &call, picks))
        return;
    struct argument array = slot_argument(picks);
    call = call_on(dice_one_in(dice, 2) ? OP_getitem : OP_setitem, x, NULL);
    ad_index item = {.kind = AD_INDEX_ARRAY, .start = values_extent(dice)};
    if (call.op == OP_setitem) {
        call.operands[1] = number_argument(values_number(dice));
        item.start = dice_one_in(dice, 2) ? AD_NONE : item.start;
    }
    call.index = &item;
    call.arrays = &array;
    call.index_count = call.array_count = 1;
    play_call(play, &call, picks);
}

/* fold(unfold(x)) */
static void fold_back(struct play *play, struct dice *dice, struct slot *x)
{
    const struct layout *layout = &x->type.layout;
    struct slot *columns = slot_after(play, x, 1);
    int64_t pairs[3][2];
    struct call unfold = call_on(OP_unfold, x, NULL), fold = call_of(OP_fold);
    for (int i = 0; i < 3; i++) {
        pairs[i][0] = dice_below(dice, 3) + (i < 2);
        pairs[i][1] = values_extent(dice);
        fold.lists[i + 1] = unfold.lists[i] = (struct list){1 + dice_below(dice, 2), pairs[i]};
    }
    if (!play_call(play, &unfold, columns))
        return;
    fold.operands[0] = slot_argument(columns);
    fold.lists[0] = (struct list){2, layout->shape + layout->ndim - 2};
    play_call(play, &fold, columns);
}

void step_idiom(struct play *play, struct dice *dice, uint8_t which)
{
    static idiom *const idioms[] = {update,      update, update,   update, normalise, normalise,
                                    make_matrix, weigh,  multiply, mask,   fold_back};
    struct slot *x = arguments_pick_slot(dice, &play->slots);
    if (x->type.layout.ndim > 0)
        idioms[which % FUZZ_COUNT(idioms)](play, dice, x);
}
