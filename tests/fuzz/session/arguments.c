#include "tests/fuzz/session/arguments.h"

#include "tests/fuzz/session/stage.h"
#include "tests/fuzz/session/values.h"

struct maker {
    struct dice *dice;
    struct slots *slots;
    struct made_call *made;
    const struct layout *subject; /* of the first array argument, or else of any array */
    bool has_array;
    int operand, integer, flag, list; /* the places of the next parameters of these kinds */
};

struct slot *arguments_pick_slot(struct dice *dice, struct slots *slots)
{
    const int choice = dice_below(dice, 2 * SLOT_COUNT);
    int place = choice < SLOT_COUNT ? choice : slots->latest;
    while (slots->items[place].type.dtype == AD_AUTO)
        place = (place + 1) % SLOT_COUNT;
    return &slots->items[place];
}

static struct argument make_array(struct maker *maker)
{
    struct slot *slot = arguments_pick_slot(maker->dice, maker->slots);
    if (!maker->has_array)
        maker->subject = &slot->type.layout;
    maker->has_array = true;
    return slot_argument(slot);
}

static struct argument make_operand(struct maker *maker, char letter)
{
    const int odds = letter == 'o' ? 8 : letter == 'n' ? 63 : 1;
    if (dice_below(maker->dice, 64) >= odds + (letter == 'o' && maker->has_array ? 16 : 0))
        return make_array(maker);
    return (struct argument){.kind = ARGUMENT_NUMBER, .number = values_number(maker->dice)};
}

static int make_length(struct dice *dice)
{
    static const int lengths[] = {0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 5};
    const uint64_t bits = dice_bits(dice);
    return bits % 24 ? lengths[bits / 24 % FUZZ_COUNT(lengths)] : (int)(AD_MAX_DIMS + 1 - bits % 5);
}

/* The subject's own shape, changed in a way that a reshape or a broadcast may accept. */
static int make_related_shape(struct maker *maker, int64_t *items)
{
    struct dice *dice = maker->dice;
    int count = maker->subject->ndim;
    memcpy(items, maker->subject->shape, (size_t)count * sizeof *items);
    const int change = dice_below(dice, 8), axis = dice_below(dice, count + 1);
    const int64_t extent = axis < count ? items[axis] : 1;
    if (change < 3) {
        const int64_t factor = change == 0 ? 1 : values_extent(dice);
        const int place = change == 1 ? 0 : axis;
        memmove(items + place + 1, items + place, (size_t)(count++ - place) * sizeof *items);
        items[place] = factor;
        if (change == 2 && factor > 0 && extent % factor == 0 && axis + 1 < count)
            items[axis + 1] = extent / factor;
    } else if (change < 5 && axis + 1 < count) {
        const int64_t next = items[axis + 1];
        items[axis + 1] = change == 3 ? extent * next : extent;
        items[axis] = next;
        if (change == 3)
            memmove(items + axis, items + axis + 1, (size_t)(--count - axis) * sizeof *items);
    } else if (change < 7 && axis < count) {
        items[axis] = change == 5 ? values_extent(dice) : dice_one_in(dice, 2) ? 1 : -1;
    }
    return count;
}

static int make_shape(struct maker *maker, int64_t *items)
{
    struct dice *dice = maker->dice;
    const int style = dice_below(dice, 8);
    if (style < 3)
        return make_related_shape(maker, items);
    const int count = style == 3 ? maker->subject->ndim : make_length(dice);
    for (int i = 0; i < count; i++) {
        if (style == 4 && i > 0)
            items[i] = items[i - 1]; /* square matrices */
        else if (count > 5 && !dice_one_in(dice, 6))
            items[i] = 1 + i % 3 / 2;
        else
            items[i] = style == 5 && maker->has_array ? values_integer(dice) : values_extent(dice);
    }
    return count;
}

static int make_axes(struct maker *maker, int64_t *items)
{
    struct dice *dice = maker->dice;
    const int ndim = maker->subject->ndim, style = dice_below(dice, 8);
    if (style < 2) {
        items[0] = -1;
        return 1;
    }
    for (int i = 0; i < ndim; i++) {
        const int other = dice_below(dice, i + 1);
        items[i] = i;
        const int64_t displaced = items[other];
        items[other] = style == 2 ? i - ndim : i;
        items[i] = other == i ? items[i] : displaced;
    }
    int count = style < 5 ? ndim : dice_below(dice, ndim + 1);
    if (style == 7)
        items[count++] = values_position(dice, ndim + 1);
    return count;
}

static int64_t make_bound(struct dice *dice, int64_t extent)
{
    return dice_one_in(dice, 2) ? AD_NONE : values_position(dice, extent);
}

static void make_index(struct maker *maker)
{
    static const ad_index_kind kinds[] = {AD_INDEX_INTEGER, AD_INDEX_INTEGER, AD_INDEX_SLICE,
                                          AD_INDEX_SLICE,   AD_INDEX_SLICE,   AD_INDEX_SLICE,
                                          AD_INDEX_SLICE,   AD_INDEX_NEWAXIS, AD_INDEX_ELLIPSIS,
                                          AD_INDEX_ARRAY,   AD_INDEX_ARRAY};
    struct dice *dice = maker->dice;
    struct call *call = &maker->made->call;
    const struct layout *subject = maker->subject;
    call->index = maker->made->index;
    call->index_count =
        dice_below(dice, dice_one_in(dice, 32) ? CALL_MAX_INDEX + 1 : subject->ndim + 2);
    for (int i = 0, axis = 0; i < call->index_count; i++) {
        const int64_t extent = axis < subject->ndim ? subject->shape[axis] : 1;
        ad_index *item = &maker->made->index[i];
        *item = (ad_index){.kind = DICE_PICK(dice, kinds), .start = AD_NONE};
        axis += item->kind != AD_INDEX_NEWAXIS;
        if (item->kind == AD_INDEX_INTEGER) {
            item->start = values_position(dice, extent);
        } else if (item->kind == AD_INDEX_SLICE) {
            item->start = make_bound(dice, extent);
            item->stop = make_bound(dice, extent);
            item->step = dice_one_in(dice, 2) ? AD_NONE : values_integer(dice);
        } else if (item->kind == AD_INDEX_ARRAY) {
            const struct argument array = call->arrays[call->array_count++] = make_array(maker);
            if (array.type->dtype == AD_BOOL && dice_one_in(dice, 2))
                item->start = values_extent(dice);
        }
    }
}

static void make_arrays(struct maker *maker)
{
    struct call *call = &maker->made->call;
    const bool is_long = dice_one_in(maker->dice, 16);
    const int count = is_long ? dice_below(maker->dice, MOST_LISTED) : make_length(maker->dice);
    for (; call->array_count < count; call->array_count++)
        call->arrays[call->array_count] =
            call->array_count >= 5 ? call->arrays[call->array_count % 2] : make_array(maker);
}

/* Subscripts with about as many letters as the arrays have axes. */
static size_t make_subscripts(struct maker *maker, char *text)
{
    static const char letters[] = "iijjkklmZ";
    struct dice *dice = maker->dice;
    const struct call *call = &maker->made->call;
    char *next = text;
    for (int i = 0; i <= call->array_count; i++) {
        const bool is_result = i == call->array_count;
        if (is_result && dice_one_in(dice, 3))
            break;
        next = stpcpy(next, is_result ? "->" : i > 0 ? "," : "");
        int count = is_result ? dice_below(dice, 4) : call->arrays[i].type->layout.ndim;
        if (count > 4 || dice_one_in(dice, 6)) {
            next = stpcpy(next, "...");
            count = dice_below(dice, count > 4 ? 3 : count + 1);
        }
        while (count-- > 0)
            *next++ = letters[dice_below(dice, sizeof letters - 1)];
    }
    if (next > text && dice_one_in(dice, 12))
        text[dice_below(dice, (int)(next - text))] = ".,-> \0\xff"[dice_below(dice, 7)];
    return (size_t)(next - text);
}

static void make_word(struct maker *maker)
{
    static const char *const words[] = {"backward", "forward",   "ortho", "constant", "edge",
                                        "reflect",  "symmetric", "wrap",  "left",     "right",
                                        "xy",       "ij",        "fro",   "nuc",      ""};
    struct call *call = &maker->made->call;
    call->bytes = DICE_PICK(maker->dice, words);
    call->byte_count = strlen(call->bytes);
}

/* What depends on parameters that come later in the signature. */
static void make_text_or_bytes(struct maker *maker)
{
    struct made_call *made = maker->made;
    struct call *call = &made->call;
    if (call->op == OP_einsum) {
        call->bytes = made->bytes;
        call->byte_count = make_subscripts(maker, made->bytes);
    } else if (call->op == OP_asarray) {
        uint64_t count = (uint64_t)dtype_size(call->dtype);
        for (int i = 0; i < call->lists[0].count; i++)
            count *= (uint64_t)call->lists[0].items[i];
        call->bytes = made->bytes;
        call->byte_count = count <= sizeof made->bytes ? count : 1;
        values_fill(maker->dice, call->dtype, made->bytes, call->byte_count);
    }
}

static void make_parameter(struct maker *maker, char letter)
{
    struct dice *dice = maker->dice;
    struct call *call = &maker->made->call;
    int64_t *items = maker->made->lists[maker->list % CALL_MAX_LISTS];
    switch (letter) {
    case 'i':
        call->integers[maker->integer] = integer_given(values_integer(dice));
        break;
    case 'u':
        call->integers[maker->integer] = values_integer(dice);
        break;
    case 'f':
        call->flags[maker->flag] = flag_of(dice_one_in(dice, 2));
        break;
    case 's':
    case 'a':
        call->lists[maker->list] =
            (struct list){(letter == 's' ? make_shape : make_axes)(maker, items), items};
        break;
    case 't':
        call->dtype = values_dtype(dice);
        break;
    case 'd':
        call->device = dice_below(dice, stage_devices.count);
        break;
    case 'k':
        make_index(maker);
        break;
    case 'X':
        make_arrays(maker);
        break;
    case 'w':
        make_word(maker);
        break;
    case 'b':
        break;
    default:
        call->operands[maker->operand] = make_operand(maker, letter);
    }
}

void arguments_make(struct dice *dice, struct slots *slots, enum op op, struct made_call *made)
{
    const struct array_type *other = &arguments_pick_slot(dice, slots)->type;
    struct maker maker = {.dice = dice, .slots = slots, .made = made, .subject = &other->layout};
    call_init(&made->call, op);
    made->call.arrays = made->arrays;
    if (strchr(op_table[op].signature, 'd'))
        made->call.device = other->device;
    bool is_optional = false;
    for (const char *letter = op_table[op].signature; *letter; letter++) {
        is_optional |= *letter == '|';
        if (*letter != '|' && (!is_optional || dice_one_in(dice, *letter == 'd' ? 16 : 2)))
            make_parameter(&maker, *letter);
        maker.operand += strchr("xon", *letter) != NULL;
        maker.integer += strchr("iu", *letter) != NULL;
        maker.flag += *letter == 'f';
        maker.list += strchr("sa", *letter) != NULL;
    }
    make_text_or_bytes(&maker);
}
