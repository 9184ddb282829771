#include "backends/kernel/tailor.h"

#include "backends/integers.h"
#include "backends/kernel/survey.h"

#include <stdlib.h>

enum {
    SECTOR_LANES = 8, /* fill a 32-byte sector with floats */
    MOST_REPEATS = 8,
};

/* The axis along which some operand is dense although it leaps along the last one, or -1. */
static int find_cross_axis(const struct launch *launch, const struct survey *survey)
{
    const int last = launch->kept - 1;
    const int shortest = KERNEL_WARP / 2; /* for a patch to be half full */
    if (launch->extents[last] < shortest)
        return -1;
    for (uint64_t rest = survey->loads | survey->stores; rest; rest &= rest - 1) {
        const int64_t *strides = launch->operands[__builtin_ctzll(rest)].strides;
        for (int axis = 0; axis < last && llabs(strides[last]) >= SECTOR_LANES; axis++)
            if (llabs(strides[axis]) == 1 && launch->extents[axis] >= shortest)
                return axis;
    }
    return -1;
}

static void cut_patches(const struct launch *launch, int cross, int lanes,
                        struct schedule *schedule)
{
    struct kernel_variant *variant = &schedule->variant;
    const int last = launch->kept - 1;
    variant->shape = KERNEL_TILES;
    variant->tile_lanes = (uint8_t)lanes;
    variant->unroll = (uint8_t)smaller(variant->unroll, KERNEL_WARP / SECTOR_LANES);
    schedule->order[cross] = (uint8_t)(last - 1);
    schedule->order[last - 1] = (uint8_t)cross;
    schedule->steps[cross] = launch->extents[last - 1];
    schedule->steps[last - 1] = divide_up(launch->extents[cross], variant->group_size / lanes);
    schedule->steps[last] = divide_up(launch->extents[last], (int64_t)lanes * variant->unroll);
    schedule->kept_steps = 1;
    for (int axis = 0; axis <= last; axis++)
        schedule->kept_steps *= schedule->steps[axis];
    schedule->groups = schedule->kept_steps;
}

/* Patches serve transposed operands, and also shifted ones: a thread finds its row only once, and
 * the rows of a stencil meet in the cache. */
static void try_patches(const struct launch *launch, const struct survey *survey,
                        struct schedule *schedule)
{
    enum { WIDE = 16 * KERNEL_WARP, HIGH = 32 }; /* so that the patches at the edges are few */
    const int last = launch->kept - 1, cross = find_cross_axis(launch, survey);
    if (schedule->variant.group_size < KERNEL_WARP)
        return;
    if (cross >= 0)
        cut_patches(launch, cross, SECTOR_LANES, schedule);
    else if (last > 0 && launch->extents[last] >= WIDE && launch->extents[last - 1] >= HIGH)
        cut_patches(launch, last - 1, KERNEL_WARP, schedule);
}

/* Where every row meets every other, a thread keeps one of them while it takes several of the rest.
 */
static void try_repeats(const struct launch *launch, const struct survey *survey,
                        struct schedule *schedule)
{
    struct kernel_variant *variant = &schedule->variant;
    const int axis = launch->kept - 2;
    if (axis < 0 || survey->stores || !(survey->loads & ~survey_moving_loads(launch, survey, axis)))
        return;
    const int64_t weight = (int64_t)survey->weight * variant->vector * variant->unroll;
    const int64_t by_code = (int64_t)4 * KERNEL_CODE_BUDGET / weight;
    const int64_t by_work = smaller(schedule->steps[axis] / 4, survey->points >> 20);
    const int64_t repeat = power_below(smaller(smaller(by_code, by_work), MOST_REPEATS));
    variant->repeat = (uint8_t)repeat;
    schedule->kept_steps /= schedule->steps[axis];
    schedule->steps[axis] = divide_up(schedule->steps[axis], repeat);
    schedule->kept_steps *= schedule->steps[axis];
    schedule->groups = divide_up(schedule->kept_steps, variant->group_size >> schedule->lane_bits);
}

static void fix_lanes(const struct launch *launch, struct schedule *schedule)
{
    struct kernel_variant *variant = &schedule->variant;
    const int64_t round = (int64_t)variant->unroll << schedule->lane_bits;
    variant->lanes = (uint16_t)(1 << schedule->lane_bits);
    variant->kept_is_inner = launch->kept_is_inner;
    variant->whole_rounds = schedule->reduced_steps % round == 0;
    if (variant->shape == KERNEL_FOLDS)
        variant->whole_rounds &= schedule->reduced_steps == schedule->chunk << schedule->lane_bits;
    else
        variant->one_round = schedule->reduced_steps == round;
}

/* Those of a reduction's result are left open, since a split gives it others. */
static void fix_strides(const struct launch *launch, struct schedule *schedule)
{
    const int axes = (int)smaller(launch->kept + launch->reduced, KERNEL_KNOWN_AXES);
    for (int i = 0; i < launch->length; i++) {
        const struct instruction *instruction = &launch->code[i];
        if (!((1 << CODE_LOAD | 1 << CODE_INDEX | 1 << CODE_STORE) >> instruction->code & 1))
            continue;
        for (int axis = 0; axis < axes; axis++) {
            const int64_t stride =
                launch->operands[instruction->slot].strides[schedule->order[axis]];
            schedule->variant.zero_strides[axis] |= (uint64_t)(stride == 0) << instruction->slot;
            schedule->variant.unit_strides[axis] |= (uint64_t)(stride == 1) << instruction->slot;
        }
    }
}

void schedule_tailor(const struct kernel_device *device, const struct launch *launch,
                     struct schedule *schedule)
{
    struct kernel_variant *variant = &schedule->variant;
    const struct survey survey = survey_launch(launch);
    if (!device->is_gpu || survey.points < KERNEL_SMALL_POINTS)
        return;
    variant->whole_packets = launch->extents[variant_packet_axis(variant)] % variant->vector == 0;
    if (launch->reduced)
        fix_lanes(launch, schedule);
    else if (variant->vector == 1)
        try_patches(launch, &survey, schedule);
    if (variant->one_round && variant->lanes == 1)
        try_repeats(launch, &survey, schedule);
    fix_strides(launch, schedule);
}
