#include "backends/kernel/schedule.h"

#include "backends/integers.h"
#include "backends/kernel/arguments.h"
#include "backends/kernel/survey.h"

enum {
    PACKET_BYTES = 16,
    LOADS_IN_FLIGHT = 4, /* for each thread; enough to hide the latency of memory */
    MANY_LOADS = 10,
    SHORT_RUN = 12, /* steps; neighbouring threads that lie further apart waste the cache's time */
    TOTALS_BYTES = 96,     /* the most that a thread should keep for neighbouring columns */
    GROUPS_PER_UNIT = 32,  /* several waves, so that the last one costs little */
    LONGEST_RUN = 1 << 12, /* steps that one thread may sum, in blocks, without visible drift */
    CPU_CHUNK = 4096,      /* steps that repay the start of a group on a CPU */
    MAX_SPLITS = 65535,
    ROW_RUN = 4,           /* the points that make a full packet of float32 */
    ROW_SHARE = 16,        /* the most points of a row that a thread keeps in registers */
    ROW_SHARE_BYTES = 384, /* and the most that it loads for them */
};

static bool is_aligned(const struct launch *launch, const struct operand *operand, int packet_axis,
                       int vector)
{
    int64_t bits = operand->offset;
    for (int axis = 0; axis < launch->kept + launch->reduced; axis++)
        if (axis != packet_axis && launch->extents[axis] > 1)
            bits |= operand->strides[axis];
    return operand->strides[packet_axis] == 1 && (bits & (vector - 1)) == 0;
}

/* Uses packets of `vector` points if every operand allows it. */
static void try_packets(const struct launch *launch, const struct survey *survey, int axis,
                        int vector, struct kernel_variant *variant)
{
    if (vector == 1 || launch->extents[axis] < vector)
        return;
    uint64_t broadcasts = 0;
    for (uint64_t rest = survey->loads | survey->stores; rest; rest &= rest - 1) {
        const int slot = __builtin_ctzll(rest);
        const struct operand *operand = &launch->operands[slot];
        if (operand->strides[axis] == 0 &&
            (variant->shape == KERNEL_FOLDS || (survey->loads >> slot & 1)))
            broadcasts |= UINT64_C(1) << slot;
        else if (!is_aligned(launch, operand, axis, vector))
            return;
    }
    variant->vector = (uint8_t)vector;
    variant->broadcasts = broadcasts;
}

/* Whether one thread should take all the terms of a result, and at once. */
static bool is_short_run(const struct launch *launch, const struct survey *survey,
                         const struct schedule *schedule)
{
    if (launch->reduced != 1)
        return false;
    const int64_t steps = schedule->steps[launch->kept], points = steps * schedule->variant.vector;
    return steps <= SHORT_RUN &&
           survey->points / launch->extents[launch->kept] >= KERNEL_SMALL_POINTS &&
           points * survey->weight <= KERNEL_CODE_BUDGET &&
           points * survey->loaded_bytes <= ROW_SHARE_BYTES;
}

/* The packets that a thread needs in flight. Shifted views of one array bring few new bytes each.
 */
static int64_t wanted_packets(const struct launch *launch, const struct survey *survey,
                              const struct kernel_variant *variant, int axis)
{
    const int64_t loads = __builtin_popcountll(survey_moving_loads(launch, survey, axis));
    if (variant->vector > 1)
        return power_below(LOADS_IN_FLIGHT / larger(loads, 1));
    const int64_t fewest =
        survey->points >= KERNEL_SMALL_POINTS && loads <= MANY_LOADS ? LOADS_IN_FLIGHT : 1;
    return larger(power_below((int64_t)2 * LOADS_IN_FLIGHT / larger(loads, 1)), fewest);
}

/* Chooses how much each thread does at once, and so the variant's shape. */
static void choose_packets(const struct launch *launch, const struct survey *survey,
                           struct schedule *schedule)
{
    struct kernel_variant *variant = &schedule->variant;
    const bool columns = launch->reduced && launch->kept_is_inner;
    const int axis = columns ? launch->kept - 1 : launch->kept + launch->reduced - 1;
    const int64_t copies = power_below(KERNEL_CODE_BUDGET / survey->weight);

    if (survey->points >= KERNEL_SMALL_POINTS) {
        int64_t vector = smaller(PACKET_BYTES / survey->largest_size, copies);
        if (columns)
            vector = smaller(vector, power_below(TOTALS_BYTES / survey->total_bytes));
        try_packets(launch, survey, axis, (int)vector, variant);
    } else if (!launch->reduced) {
        return;
    }
    if (variant->vector > 1) {
        variant->shape = columns ? KERNEL_COLUMNS : variant->shape;
        schedule->steps[axis] = divide_up(launch->extents[axis], variant->vector);
    }

    const int64_t room = smaller(copies, PACKET_BYTES) / variant->vector;
    int64_t unroll = smaller(wanted_packets(launch, survey, variant, axis), room);
    if (launch->reduced == 1 && survey->points >= KERNEL_SMALL_POINTS)
        unroll = smaller(unroll, power_above(schedule->steps[launch->kept]));
    variant->unroll =
        (uint8_t)(is_short_run(launch, survey, schedule) ? schedule->steps[launch->kept] : unroll);
}

/* How many threads of a group share a kept step. */
static int64_t choose_lanes(const struct kernel_device *device, const struct launch *launch,
                            const struct schedule *schedule)
{
    if (!schedule->variant.cooperative)
        return 1;
    const int64_t rounds = divide_up(schedule->reduced_steps, schedule->variant.unroll);
    int64_t lanes;
    if (launch->kept_is_inner) {
        /* A warp lies across the columns, unless there are too few of them. */
        const int64_t spare = device->group_size / power_above(schedule->kept_steps);
        lanes = larger(spare, smaller(device->group_size / KERNEL_WARP, power_below(rounds / 4)));
    } else {
        /* Fewer lanes spend less on combining, but the device must still be full. */
        const int64_t threads = (int64_t)device->units * GROUPS_PER_UNIT * device->group_size;
        lanes = power_below(larger(rounds / 4, threads / schedule->kept_steps));
        lanes = larger(lanes, KERNEL_WARP);
    }
    return smaller(smaller(lanes, power_above(rounds)), device->group_size);
}

static int64_t choose_splits(const struct kernel_device *device, const struct launch *launch,
                             const struct survey *survey, const struct schedule *schedule)
{
    const int64_t run = schedule->reduced_steps >> schedule->lane_bits;
    const int64_t shortest_run = device->is_gpu ? 2 * schedule->variant.unroll : CPU_CHUNK;
    if (run <= 2 * shortest_run)
        return 1;
    const int64_t to_fill = (int64_t)device->units * GROUPS_PER_UNIT / schedule->groups;
    const int64_t wanted =
        larger(smaller(to_fill, run / shortest_run), divide_up(run, LONGEST_RUN));

    int64_t room = KERNEL_SCRATCH_BYTES - PROGRAM_MAX_REDUCTIONS * PACKET_BYTES;
    room /= survey->total_bytes;
    for (int axis = 0; axis < launch->kept; axis++)
        room /= launch->extents[axis];
    return larger(smaller(smaller(wanted, room), MAX_SPLITS), 1);
}

static void plan_reduction(const struct kernel_device *device, const struct launch *launch,
                           const struct survey *survey, bool may_split, struct schedule *schedule)
{
    const int64_t lanes = choose_lanes(device, launch, schedule);
    schedule->lane_bits = __builtin_ctzll((uint64_t)lanes);
    schedule->groups = divide_up(schedule->kept_steps, device->group_size >> schedule->lane_bits);

    const int64_t round = lanes * schedule->variant.unroll;
    const int64_t splits = may_split ? choose_splits(device, launch, survey, schedule) : 1;
    const int64_t rounds = divide_up(divide_up(schedule->reduced_steps, round), splits);
    schedule->chunk = rounds * round;
    schedule->splits = divide_up(schedule->reduced_steps, schedule->chunk);

    /* Rounding error grows with the lengths of k_walk's three levels, so they should be alike. */
    schedule->block = round << (__builtin_ctzll((uint64_t)power_above(rounds)) + 2) / 3;
}

/* The run, the lanes and the points in a block fix the order of a fold, so they follow from the
 * row's length alone. Packets and unrolling only change how the same points are fetched. */
static void plan_folds(const struct kernel_device *device, const struct launch *launch,
                       const struct survey *survey, struct schedule *schedule)
{
    struct kernel_variant *variant = &schedule->variant;
    const int row = launch->kept;
    const int64_t length = launch->extents[row];
    const int64_t run = device->is_gpu && length % ROW_RUN == 0 ? ROW_RUN : 1;
    const int64_t fewest_lanes =
        smaller(power_above(divide_up(length, ROW_RUN)), KERNEL_WARP / ROW_RUN);
    const int64_t lanes = smaller(larger(power_above(divide_up(length, ROW_SHARE)), fewest_lanes),
                                  device->is_gpu ? device->group_size : 1);
    const int64_t share = divide_up(length, lanes * ROW_RUN) * ROW_RUN;
    const int64_t block =
        share <= (int64_t)ROW_SHARE * ROW_SHARE ? ROW_SHARE : ROW_SHARE * ROW_SHARE;

    variant->shape = KERNEL_FOLDS;
    variant->run = (uint8_t)run;
    try_packets(launch, survey, row, (int)smaller(run, PACKET_BYTES / survey->largest_size),
                variant);
    for (uint64_t rest = survey->loads | survey->stores; rest; rest &= rest - 1)
        if (launch->operands[__builtin_ctzll(rest)].strides[row] == 0)
            variant->broadcasts |= rest & -rest;
    if (device->is_gpu) {
        const int64_t points = smaller(share, ROW_SHARE);
        const bool fits = points * survey->weight <= (int64_t)ROW_RUN * KERNEL_CODE_BUDGET &&
                          points * survey->loaded_bytes <= ROW_SHARE_BYTES;
        variant->resident = fits && points == share;
        variant->unroll = (uint8_t)(fits ? points / variant->vector : 1);
    }

    for (int axis = 0; axis < row; axis++)
        schedule->kept_steps *= launch->extents[axis];
    schedule->reduced_steps = schedule->steps[row] = length / variant->vector;
    schedule->lane_bits = __builtin_ctzll((uint64_t)lanes);
    schedule->groups = divide_up(schedule->kept_steps, device->group_size / lanes);
    schedule->chunk = share / variant->vector;
    schedule->block = block / variant->vector;
}

void schedule_choose(const struct kernel_device *device, const struct launch *launch,
                     bool may_split, struct schedule *schedule)
{
    const struct survey survey = survey_launch(launch);
    const int axes = launch->kept + launch->reduced;
    struct kernel_variant *variant = &schedule->variant;
    *schedule = (struct schedule){.kept_steps = 1, .reduced_steps = 1, .splits = 1};
    *variant = (struct kernel_variant){
        .group_size = (uint16_t)device->group_size,
        .length = (uint16_t)launch->length,
        .operand_count = (uint8_t)launch->operand_count,
        .scalar_count = (uint8_t)launch->scalar_count,
        .shape = launch->reduced ? KERNEL_ROWS : KERNEL_MAP,
        .kept = (uint8_t)launch->kept,
        .reduced = (uint8_t)launch->reduced,
        .vector = 1,
        .unroll = 1,
        .repeat = 1,
        .wide = survey.wide,
        .cooperative = launch->reduced && device->is_gpu,
    };
    variant->indirect = arguments_parameter_bytes(variant) > (size_t)device->parameter_bytes;
    for (int axis = 0; axis < axes; axis++) {
        schedule->order[axis] = (uint8_t)axis;
        schedule->steps[axis] = launch->extents[axis];
    }

    if (launch_has_folds(launch)) {
        plan_folds(device, launch, &survey, schedule);
        return;
    }
    if (device->is_gpu)
        choose_packets(launch, &survey, schedule);
    for (int axis = 0; axis < axes; axis++)
        *(axis < launch->kept ? &schedule->kept_steps : &schedule->reduced_steps) *=
            schedule->steps[axis];

    if (launch->reduced)
        plan_reduction(device, launch, &survey, may_split, schedule);
    else
        schedule->groups =
            divide_up(schedule->kept_steps, (int64_t)device->group_size * variant->unroll);
}
