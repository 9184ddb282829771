/* Lays out the interpreting kernel's cells; see device/machine.h. */
#include "backends/integers.h"
#include "backends/kernel/arguments.h"
#include "backends/kernel/interpreter/listing.h"

#include <math.h>
#include <string.h>

enum {
    WARP = 32,
    STRETCH_BLOCKS = 16,  /* as in skeleton/reduce.h */
    GROUPS_PER_UNIT = 16, /* beyond so many, the groups of a map take several rounds each */
    MOST_ROUNDS = 8,
    LINES_PER_NANOSECOND = 16, /* times points, on one multiprocessor */
    LINES_TO_PLACE = 4,        /* what finding a point costs */
    REDUCTION_CELLS = sizeof(struct k_reduction) / sizeof(struct k_cell),
};

_Static_assert((int)K_OPERANDS == (int)PROGRAM_MAX_OPERANDS, "each has a parameter");

struct composer {
    const struct launch *launch;
    const struct schedule *schedule;
    struct interpretation *out;
    struct k_machine machine;
    int axes[PROGRAM_MAX_AXES]; /* the launch's axis for each of the machine's */
    k_u32 constants, terms, totals, parts, registers; /* first cells */
    struct listing listing;
};

static void set_pair(struct k_cell *cell, int first, uint64_t bits)
{
    memcpy(&cell->word[first], &bits, sizeof bits);
}

/* Leaves out the axes of one point, but for the last. */
static void choose_axes(struct composer *composer)
{
    const struct launch *launch = composer->launch;
    struct k_machine *machine = &composer->machine;
    const int last = launch->kept + launch->reduced - 1;
    for (int axis = 0; axis <= last; axis++) {
        if (launch->extents[axis] == 1 && axis < last)
            continue;
        composer->axes[machine->axis_count++] = axis;
        machine->kept_axes += launch->reduced && axis < launch->kept;
    }
    machine->last_extent = (k_u32)launch->extents[last];
}

static k_u32 count_terms(const struct composer *composer)
{
    k_u32 count = 0;
    for (int slot = 0; slot < composer->launch->operand_count; slot++)
        for (k_u32 i = 0; i < composer->machine.axis_count; i++)
            count += composer->launch->operands[slot].strides[composer->axes[i]] != 0;
    return count;
}

/* Returns whether it all fits. */
static bool share_out_cells(struct composer *composer, k_u32 group_size)
{
    struct k_machine *machine = &composer->machine;
    const struct listing *listing = &composer->listing;
    machine->axes = K_FIRST_OPERAND + machine->operand_count;
    machine->reductions = machine->axes + machine->axis_count;
    composer->terms = machine->reductions + machine->reduction_count * REDUCTION_CELLS;
    composer->constants = composer->terms + count_terms(composer);
    machine->code = composer->constants + 2 * (k_u32)composer->launch->scalar_count;
    composer->totals = machine->code_end = machine->code + (k_u32)listing->length;
    machine->coordinates = composer->totals + machine->reduction_count * group_size;

    const k_u32 rows =
        machine->axis_count + 2 * machine->reduction_count + (k_u32)listing->row_count;
    if (machine->code_end > K_INPUT_CELLS || machine->coordinates + rows > K_CELLS)
        return false;
    const k_u32 room = (k_u32)smaller((K_CELLS - machine->coordinates) / rows, group_size);
    /* Members should divide evenly among the threads. */
    machine->active = composer->launch->reduced || room < WARP ? 1U << (31 - __builtin_clz(room))
                                                               : room / WARP * WARP;
    composer->parts = machine->coordinates + machine->axis_count * machine->active;
    composer->registers = composer->parts + 2 * machine->reduction_count * machine->active;
    return true;
}

/* A map has no order to keep, so it ignores the schedule. */
static void plan_map(struct composer *composer, const struct kernel_device *device, int64_t points)
{
    struct k_machine *machine = &composer->machine;
    const int64_t round = (int64_t)machine->active * K_WIDTH;
    const int64_t rounds =
        smaller(divide_up(points, round * device->units * GROUPS_PER_UNIT), MOST_ROUNDS);
    machine->members = machine->lanes = machine->active;
    machine->lane_mask = UINT32_MAX;
    machine->block_points = (k_u32)(rounds * K_WIDTH);
    machine->group_chunk = (k_u32)(rounds * round);
    composer->out->groups = (unsigned)divide_up(points, rounds * round);
    composer->out->splits = 1;
}

/* Only packets along a reduced axis matter to the order. Those of columns are split up. */
static void plan_walk(struct composer *composer)
{
    const struct schedule *schedule = composer->schedule;
    const struct kernel_variant *variant = &schedule->variant;
    struct k_machine *machine = &composer->machine;
    const bool has_columns = composer->launch->kept_is_inner;
    machine->members = variant->group_size;
    machine->lanes = 1U << schedule->lane_bits;
    machine->keepers = machine->members / machine->lanes;
    machine->lane_mask = machine->lanes - 1;
    machine->keeper_mask = machine->keepers - 1;
    machine->lane_shift = has_columns ? (k_u32)__builtin_ctz(machine->keepers) : 0;
    machine->keeper_shift = has_columns ? 0 : (k_u32)schedule->lane_bits;
    if (machine->has_folds) {
        machine->run_bits = (k_u32)__builtin_ctz(variant->run);
        machine->split_chunk = machine->last_extent;
        machine->block_points = (k_u32)schedule->block * variant->vector;
    } else {
        machine->run_bits = has_columns ? 0 : (k_u32)__builtin_ctz(variant->vector);
        machine->split_chunk = (k_u32)smaller(schedule->chunk, INT32_MAX);
        machine->block_points = (k_u32)(schedule->block / machine->lanes) << machine->run_bits;
        machine->stretch_blocks = STRETCH_BLOCKS;
    }
    composer->out->splits = (unsigned)schedule->splits;
}

static void write_axes(struct composer *composer)
{
    struct k_machine *machine = &composer->machine;
    machine->kept_steps = machine->walked_steps = 1;
    for (k_u32 i = 0; i < machine->axis_count; i++) {
        const int64_t run = i + 1 == machine->axis_count ? 1 << machine->run_bits : 1;
        struct k_axis axis = {
            .steps = (k_word)divide_up(composer->launch->extents[composer->axes[i]], run)};
        arguments_set_divisor(&axis, false);
        composer->out->cells[machine->axes + i] =
            (struct k_cell){{[K_AXIS_STEPS] = (k_u32)axis.steps,
                             [K_AXIS_MAGIC] = (k_u32)axis.magic,
                             [K_AXIS_SHIFT] = (k_u32)axis.shift}};
        *(i < machine->kept_axes ? &machine->kept_steps : &machine->walked_steps) *=
            (k_u32)axis.steps;
    }
}

static void write_operand(struct composer *composer, const struct instruction *instruction,
                          bool knows_addresses)
{
    const struct k_machine *machine = &composer->machine;
    const struct operand *operand = &composer->launch->operands[instruction->slot];
    const bool has_memory = instruction->code != CODE_INDEX;
    const uint64_t size = has_memory ? (uint64_t)dtype_size(instruction->type) : 1;
    void *memory = composer->out->memory[instruction->slot] = has_memory ? operand->memory : NULL;
    struct k_cell *head = &composer->out->cells[K_FIRST_OPERAND + instruction->slot];
    set_pair(head, K_OPERAND_ADDRESS,
             (knows_addresses ? (uintptr_t)memory : 0) + (uint64_t)operand->offset * size);
    head->word[K_OPERAND_TERMS] = composer->terms;
    const k_u32 axes = instruction->code == CODE_REDUCE ? machine->kept_axes : machine->axis_count;
    for (k_u32 i = 0; i < axes; i++) {
        const int64_t stride = operand->strides[composer->axes[i]];
        if (stride == 0)
            continue;
        struct k_cell *term = &composer->out->cells[composer->terms++];
        set_pair(term, K_TERM_STRIDE, (uint64_t)stride * size);
        term->word[K_TERM_ROW] = machine->coordinates + i * machine->active;
    }
    head->word[K_OPERAND_TERMS_END] = composer->terms;
}

static uint64_t identity_of(enum reduction reduction, ad_dtype carrier)
{
    const bool highest = reduction == REDUCE_MIN || reduction == REDUCE_ARGMIN;
    struct number number = number_float(highest ? INFINITY : -INFINITY);
    if (reduction == REDUCE_SUM || reduction == REDUCE_PROD)
        number = number_int(reduction == REDUCE_PROD);
    else if (carrier == AD_INT64)
        number = number_int(highest ? INT64_MAX : INT64_MIN);
    else if (carrier == AD_UINT64)
        number = number_uint(highest ? UINT64_MAX : 0);
    return number_to_scalar(&number, carrier).u64;
}

static void write_reduction(struct composer *composer, k_u32 number, k_u32 group_size)
{
    static const k_u32 ways[] = {
        [REDUCE_SUM] = K_BY_ADD,           [REDUCE_PROD] = K_BY_MULTIPLY,
        [REDUCE_MIN] = K_BY_MINIMUM,       [REDUCE_MAX] = K_BY_MAXIMUM,
        [REDUCE_ARGMIN] = K_BY_SEARCH_LOW, [REDUCE_ARGMAX] = K_BY_SEARCH_HIGH};
    static const k_u32 carriers[DTYPE_END] = {[AD_INT64] = K_IN_i64,
                                              [AD_UINT64] = K_IN_u64,
                                              [AD_FLOAT32] = K_IN_f32,
                                              [AD_FLOAT64] = K_IN_f64};
    const struct launch *launch = composer->launch;
    const struct k_machine *machine = &composer->machine;
    const struct listed_reduction *listed = &composer->listing.reductions[number];
    const struct instruction *instruction = listed->instruction;
    struct k_reduction reduction = {
        .carrier = carriers[listed->type],
        .way = ways[instruction->op],
        .block = composer->parts + 2 * number * machine->active,
        .stretch = composer->parts + (2 * number + 1) * machine->active,
        .totals = composer->totals + number * group_size,
        .code_end = machine->code + (k_u32)listed->end,
        .operand = instruction->slot,
        .value_bytes = (k_u32)dtype_size(launch->code[instruction->args[0]].type),
    };
    if (!machine->has_folds)
        reduction.split_stride = (k_u32)(launch->operands[instruction->slot].strides[launch->kept] *
                                         dtype_size(instruction->type));
    set_pair(&reduction.identity, K_TOTAL_VALUE, identity_of(instruction->op, listed->type));
    set_pair(&reduction.identity, K_TOTAL_INDEX, INT64_MAX);
    memcpy(&composer->out->cells[machine->reductions + number * REDUCTION_CELLS], &reduction,
           sizeof reduction);
}

static void write_constants(const struct composer *composer)
{
    struct k_cell *cell = &composer->out->cells[composer->constants];
    for (int slot = 0; slot < composer->launch->scalar_count; slot++) {
        const uint64_t bits = composer->launch->scalars[slot].u64;
        const k_u32 low = (k_u32)bits, high = (k_u32)(bits >> 32);
        *cell++ = (struct k_cell){{low, low, low, low}};
        *cell++ = (struct k_cell){{high, high, high, high}};
    }
}

static k_u32 cells_of(const struct composer *composer, int value)
{
    if (value >= LISTING_CONSTANTS) {
        const k_u32 low = composer->constants + 2 * (k_u32)(value - LISTING_CONSTANTS);
        return low | (low + 1) << 16;
    }
    const int *rows = composer->listing.lines[value].rows;
    return (composer->registers + (k_u32)rows[0] * composer->machine.active) |
           (composer->registers + (k_u32)rows[1] * composer->machine.active) << 16;
}

static struct k_cell encode(const struct composer *composer, int number)
{
    const struct listing *listing = &composer->listing;
    const struct line *line = &listing->lines[number];
    struct k_cell cell = {{(k_u32)line->action | (k_u32)line->detail << K_DETAIL_SHIFT}};
    k_u32 *action = &cell.word[K_CODE_ACTION];
    if (line->fetches_a) {
        cell.word[K_CODE_A] = cells_of(composer, line->a);
        *action |= K_FETCH_A | (line->a >= LISTING_CONSTANTS ? K_CONSTANT_A : 0) |
                   (listing_is_wide(listing, line->a) ? K_HIGH_A : 0);
    }
    if (line->b != LISTING_NONE) {
        cell.word[K_CODE_B] = cells_of(composer, line->b);
        *action |= (line->b >= LISTING_CONSTANTS ? K_CONSTANT_B : 0) |
                   (listing_is_wide(listing, line->b) ? K_HIGH_B : 0);
    } else {
        *action |= K_CONSTANT_B; /* it is fetched all the same, and cell 0 costs least */
    }
    if (line->last_reader != LISTING_NONE) {
        cell.word[K_CODE_RESULT] = cells_of(composer, number);
        *action |= K_KEEP | (line->is_wide ? K_KEEP_HIGH : 0);
    }
    return cell;
}

static void write_tables(struct composer *composer, bool knows_addresses, k_u32 group_size)
{
    const struct launch *launch = composer->launch;
    struct interpretation *out = composer->out;
    out->cell_count = composer->machine.code_end;
    memset(out->cells, 0, (size_t)larger(out->cell_count, K_NEAR_CELLS) * sizeof *out->cells);
    memset(out->memory, 0, sizeof out->memory);
    write_axes(composer);
    for (int i = 0; i < launch->length; i++)
        if ((KERNEL_MEMORY_CODES | 1 << CODE_INDEX) >> launch->code[i].code & 1)
            write_operand(composer, &launch->code[i], knows_addresses);
    for (k_u32 i = 0; i < composer->machine.reduction_count; i++)
        write_reduction(composer, i, group_size);
    write_constants(composer);
    for (int i = 0; i < composer->listing.length; i++)
        out->cells[composer->machine.code + (k_u32)i] = encode(composer, i);
    memcpy(out->cells, &composer->machine, sizeof composer->machine);
}

static int64_t estimate(const struct composer *composer, const struct kernel_device *device,
                        int64_t points)
{
    const struct listing *listing = &composer->listing;
    int64_t lines = listing->length + LINES_TO_PLACE;
    for (int i = 0; composer->machine.has_folds && i < listing->reduction_count; i++)
        lines += listing->reductions[i].end + LINES_TO_PLACE;
    return points * lines * device->group_size / composer->machine.active /
           ((int64_t)device->units * LINES_PER_NANOSECOND);
}

bool interpreter_prepare(enum kernel_dialect dialect, const struct kernel_device *device,
                         const struct launch *launch, const struct schedule *schedule,
                         struct interpretation *interpretation)
{
    int64_t points = 1;
    for (int axis = 0; axis < launch->kept + launch->reduced; axis++)
        points *= launch->extents[axis];
    if (points > INT32_MAX)
        return false;
    for (int i = 0; i < launch->length; i++)
        if (dtype_is(launch->code[i].type, AD_KIND_COMPLEX))
            return false;

    struct composer composer;
    composer.launch = launch;
    composer.schedule = schedule;
    composer.out = interpretation;
    listing_make(launch, &composer.listing);
    composer.machine = (struct k_machine){
        .operand_count = (k_u32)launch->operand_count,
        .reduction_count = (k_u32)composer.listing.reduction_count,
        .has_folds = launch_has_folds(launch),
    };
    choose_axes(&composer);
    if (!share_out_cells(&composer, (k_u32)device->group_size))
        return false;
    if (launch->reduced)
        plan_walk(&composer);
    else
        plan_map(&composer, device, points);
    write_tables(&composer, dialect == DIALECT_CUDA, (k_u32)device->group_size);
    if (launch->reduced)
        interpretation->groups =
            (unsigned)divide_up(composer.machine.kept_steps, composer.machine.keepers);
    interpretation->nanoseconds = estimate(&composer, device, points);
    return true;
}
