#include "tests/fuzz/session/steps.h"

#include "tests/fuzz/session/idioms.h"
#include "tests/fuzz/session/operate.h"
#include "tests/fuzz/session/stage.h"
#include "tests/fuzz/session/twins.h"
#include "tests/fuzz/session/values.h"

enum { MOST_RECORDS = 48, MOST_READ_BYTES = 1 << 14 };

static const struct expectation anything = {EXPECT_ANYTHING, {0}};

/* Most calls that are made up are wrong, and one in a while is enough of those. */
static void try_operation(struct play *play, struct dice *dice, enum op op)
{
    enum { TRIES = 24 };
    const int place = dice_below(dice, SLOT_COUNT);
    const bool only_if_valid = !dice_one_in(dice, 16);
    for (uint64_t try = 0; try < TRIES; try++) {
        struct dice fresh = {dice->record, dice->throws + (try << 32)};
        arguments_make(&fresh, &play->slots, op, &play->made);
        if (operate(&play->slots, &play->made.call, place, &play->is_exact[play->step_count],
                    only_if_valid))
            return;
    }
}

static void step_elementwise(struct play *play, struct dice *dice, uint8_t which)
{
    try_operation(play, dice, (enum op)(which % OP_ELEMENTWISE_END));
}

_Static_assert(OP_COUNT - OP_ELEMENTWISE_END <= UINT8_MAX, "a byte must reach every operation");

static void step_other(struct play *play, struct dice *dice, uint8_t which)
{
    try_operation(play, dice,
                  (enum op)(OP_ELEMENTWISE_END + which % (OP_COUNT - OP_ELEMENTWISE_END)));
}

static void step_create(struct play *play, struct dice *dice, uint8_t which)
{
    static const enum op ops[] = {OP_asarray,         OP_asarray,        OP_asarray, OP_ones,
                                  OP_random_integers, OP_random_uniform, OP_arange,  OP_zeros};
    try_operation(play, dice, ops[which % FUZZ_COUNT(ops)]);
}

/* What the planner's decisions turn on. */
static void step_common(struct play *play, struct dice *dice, uint8_t which)
{
    static const enum op ops[] = {
        OP_getitem, OP_getitem, OP_getitem,  OP_setitem,  OP_setitem,      OP_setitem,
        OP_add,     OP_add,     OP_multiply, OP_subtract, OP_less,         OP_where,
        OP_astype,  OP_copy,    OP_reshape,  OP_flip,     OP_permute_dims, OP_broadcast_to,
        OP_sum,     OP_sum,     OP_max,      OP_matmul,   OP_concat,       OP_to_device};
    try_operation(play, dice, ops[which % FUZZ_COUNT(ops)]);
}

static void read_part(const struct slot *slot, uint64_t where)
{
    const int64_t width = dtype_size(slot->type.dtype), size = layout_size(&slot->type.layout);
    const int64_t count = size < MOST_READ_BYTES / width ? size : MOST_READ_BYTES / width;
    const int64_t first = (int64_t)(where % (uint64_t)(size - count + 1));
    const struct expectation expected = {*slot->is_exact ? EXPECT_AGREEMENT : EXPECT_ANYTHING,
                                         slot->type};
    write_ints(twins_request("read", &expected), 3,
               (int64_t[]){slot->handle, first * width, count * width});
}

static void step_read(struct play *play, struct dice *dice, uint8_t which)
{
    const struct slot *slot = arguments_pick_slot(dice, &play->slots);
    read_part(slot, dice_bits(dice));
    if (which % 8 == 0)
        twins_cancel();
}

static void write_handles(struct writer *writer, struct play *play, struct dice *dice, int count)
{
    write_array(writer, (size_t)count);
    for (int i = 0; i < count; i++)
        write_uint(writer, arguments_pick_slot(dice, &play->slots)->handle);
}

static void step_eval(struct play *play, struct dice *dice, uint8_t which)
{
    struct writer *writer = twins_request("eval", &anything);
    write_array(writer, 1);
    write_handles(writer, play, dice, 1 + which % 4);
    if (which / 4 % 8 == 0)
        twins_cancel();
}

static void step_release(struct play *play, struct dice *dice, uint8_t which)
{
    play_release(play, &play->slots.items[dice_below(dice, SLOT_COUNT)], which % 8);
}

/* Makes an array like another, in two chunks. The second may never come. */
static void step_upload(struct play *play, struct dice *dice, uint8_t which)
{
    struct array_type type = arguments_pick_slot(dice, &play->slots)->type;
    type.read_only = false;
    layout_make_dense(&type.layout);
    play->slots.latest = dice_below(dice, SLOT_COUNT);
    struct slot *slot = &play->slots.items[play->slots.latest];
    *slot = (struct slot){slot->handle, type, &play->is_exact[play->step_count]};

    struct call call = call_of(OP_empty);
    call.lists[0] = (struct list){type.layout.ndim, type.layout.shape};
    call.dtype = type.dtype;
    call.device = type.device;
    call_encode(&call, 1, &slot->handle, &stage_devices, twins_request("reserve", &anything));

    const uint64_t whole = (uint64_t)layout_size(&type.layout) * (uint64_t)dtype_size(type.dtype);
    const size_t count = whole < MOST_LITERAL_BYTES ? whole : MOST_LITERAL_BYTES;
    const size_t cuts[] = {0, (size_t)dice_below(dice, (int)count + 1), count};
    values_fill(dice, type.dtype, play->made.bytes, count);
    for (int i = 0; i < (which % 8 ? 2 : 1); i++) {
        struct writer *writer = twins_request("write", &anything);
        write_array(writer, 3);
        write_uint(writer, slot->handle);
        write_uint(writer, cuts[i]);
        write_bytes(writer, play->made.bytes + cuts[i], cuts[i + 1] - cuts[i]);
    }
}

static void step_control(struct play *play, struct dice *dice, uint8_t which)
{
    (void)dice;
    if (play->is_repeating)
        return;
    if (which % 8 == 0)
        play->has_left = true;
    else if (which % 8 == 1)
        twins_settle();
    else
        twins_fork();
}

static step step_repeat;

static const struct {
    int first_byte;
    step *take;
} kinds[] = {
    {KIND_CREATE, step_create}, {KIND_ELEMENTWISE, step_elementwise},
    {KIND_OTHER, step_other},   {108, step_common},
    {168, step_idiom},          {204, step_read},
    {212, step_eval},           {220, step_release},
    {236, step_upload},         {242, step_repeat},
    {252, step_control},
};

static void take_step(struct play *play, size_t place)
{
    if (play->has_left || play->step_count == MOST_STEPS)
        return;
    const uint8_t *record = play->records + place * RECORD_BYTES;
    play->is_exact[++play->step_count] = true;
    size_t kind = FUZZ_COUNT(kinds) - 1;
    while (kinds[kind].first_byte > record[0])
        kind--;
    kinds[kind].take(play, &(struct dice){record, 2}, record[1]);
}

/* A loop over the steps before, which makes long chains. */
static void step_repeat(struct play *play, struct dice *dice, uint8_t which)
{
    static const int counts[] = {1, 2, 3, 5, 10, 20, 40, 70};
    const size_t length = 1U + which % 4;
    if (play->is_repeating || length > play->place)
        return;
    play->is_repeating = true;
    for (int turn = DICE_PICK(dice, counts); turn > 0; turn--)
        for (size_t place = play->place - length; place < play->place; place++)
            take_step(play, place);
    play->is_repeating = false;
}

/* Steps need an array to start from, whose device most of the others will share. */
static void begin(struct play *play, int device)
{
    for (uint32_t i = 0; i < SLOT_COUNT; i++)
        play->slots.items[i].handle = i < SLOT_COUNT - 2 ? i + 1 : i * 64;
    struct call call = call_of(OP_arange);
    for (int i = 0; i < 3; i++)
        call.operands[i] =
            (struct argument){.kind = ARGUMENT_NUMBER, .number = number_int((int[]){0, 6, 1}[i])};
    call.device = device;
    play->is_exact[0] = true;
    play_call(play, &call, play->slots.items);
}

void steps_play(const uint8_t *data, size_t size)
{
    struct play play = {.records = data};
    const int setting = data[RECORD_BYTES - 1];
    begin(&play, setting % stage_devices.count);
    if (setting / stage_devices.count % 8)
        twins_fork();
    for (; play.place < size / RECORD_BYTES && play.place < MOST_RECORDS; play.place++)
        take_step(&play, play.place);
    for (int i = 0; i < SLOT_COUNT && !play.has_left; i++) {
        const struct slot *slot = &play.slots.items[(play.slots.latest + i) % SLOT_COUNT];
        if (slot->type.dtype != AD_AUTO)
            read_part(slot, 0);
    }
    if (!play.has_left)
        twins_settle();
}
