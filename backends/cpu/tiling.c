#include "backends/cpu/tiling.h"

#include <stdlib.h>

enum {
    /* A row this long amortises the dispatch of an instruction. Taking in a further axis would
     * gain little, and would cost a copy of every operand that is not dense across it. */
    LONG_ROW = 256,
    /* Fewer reduced points than this fill no vector, so the kept axes supply the lanes. */
    SHORT_REDUCTION = 8,
    /* A stride from which every element lies in a cache line of its own, or nearly. */
    FAR_STRIDE = 16,
};

static bool operand_continues(const struct operand *operand, const struct tiling_axis *inner,
                              int axis)
{
    int64_t span;
    return !__builtin_mul_overflow(operand->strides[inner->origin], inner->extent, &span) &&
           span == operand->strides[axis];
}

static bool continues(const struct launch *launch, const struct tiling_axis *inner, int axis)
{
    for (int i = 0; i < launch->operand_count; i++)
        if (!operand_continues(&launch->operands[i], inner, axis))
            return false;
    return true;
}

/* The operands with memory that a tile over both axes would have to copy, because of the second. */
static int count_breaks(const struct launch *launch, const struct tiling_axis *inner, int axis)
{
    int count = 0;
    for (int i = 0; i < launch->length; i++) {
        const struct instruction *in = &launch->code[i];
        count += (in->code == CODE_LOAD || in->code == CODE_STORE) &&
                 !operand_continues(&launch->operands[in->slot], inner, axis);
    }
    return count;
}

static void append_group(struct tiling *tiling, const struct launch *launch, bool reduced)
{
    const int first = reduced ? launch->kept : 0, count = reduced ? launch->reduced : launch->kept;
    struct tiling_axis *last = NULL;
    for (int axis = first + count - 1; axis >= first; axis--) {
        const int64_t extent = launch->extents[axis];
        if (extent == 1)
            continue;
        if (last && continues(launch, last, axis)) {
            last->extent *= extent;
        } else {
            last = &tiling->axes[tiling->rank++];
            *last = (struct tiling_axis){
                .extent = extent, .tile_extent = 1, .origin = axis, .is_reduced = reduced};
        }
    }
}

static int64_t reduced_points(const struct launch *launch)
{
    int64_t points = 1;
    for (int i = 0; i < launch->reduced; i++)
        points *= launch->extents[launch->kept + i];
    return points;
}

/* The axis along which some operand is compact although it is scattered along axis 0; else 0. */
static int transposed_axis(const struct tiling *tiling, const struct launch *launch)
{
    for (int i = 0; i < launch->operand_count; i++) {
        const struct operand *operand = &launch->operands[i];
        if (!operand->memory || llabs(operand->strides[tiling->axes[0].origin]) < FAR_STRIDE)
            continue;
        for (int axis = 1; axis < tiling->rank; axis++) {
            const int64_t stride = llabs(operand->strides[tiling->axes[axis].origin]);
            if (stride > 0 && stride < FAR_STRIDE)
                return axis;
        }
    }
    return 0;
}

/* Gives the axis as much of a tile as fits in `points`. */
static void widen(struct tiling *tiling, struct tiling_axis *axis, int points)
{
    const int others = tiling->tile_points / axis->tile_extent, room = points / others;
    axis->tile_extent = axis->extent < room ? (int)axis->extent : room;
    tiling->tile_points = others * axis->tile_extent;
}

/* Of the axes that tiles do not span yet, the one that moves least in memory; NULL if none. */
static struct tiling_axis *nearest_axis(struct tiling *tiling, const struct launch *launch)
{
    struct tiling_axis *nearest = NULL;
    uint64_t least = UINT64_MAX;
    for (struct tiling_axis *axis = tiling->axes; axis < tiling->axes + tiling->rank; axis++) {
        uint64_t distance = 0;
        for (int i = 0; i < launch->operand_count; i++)
            if (launch->operands[i].memory)
                distance += (uint64_t)llabs(launch->operands[i].strides[axis->origin]);
        if (axis->tile_extent == 1 && distance < least) {
            least = distance;
            nearest = axis;
        }
    }
    return nearest;
}

static void shape_tiles(struct tiling *tiling, const struct launch *launch, int capacity)
{
    const int partner = tiling->has_whole_rows ? 0 : transposed_axis(tiling, launch);
    if (partner) {
        /* A square uses whole cache lines in both directions. */
        widen(tiling, &tiling->axes[0], 1 << (__builtin_ctz((unsigned)capacity) + 1) / 2);
        widen(tiling, &tiling->axes[partner], capacity);
    }
    widen(tiling, &tiling->axes[0], capacity);
    if (tiling->tile_points >= LONG_ROW) {
        if (!partner && tiling->rank > 1 && 2 * tiling->tile_points <= capacity &&
            count_breaks(launch, &tiling->axes[0], tiling->axes[1].origin) == 0)
            widen(tiling, &tiling->axes[1], capacity);
        return;
    }
    struct tiling_axis *axis;
    while (2 * tiling->tile_points <= capacity && (axis = nearest_axis(tiling, launch)))
        widen(tiling, axis, capacity);
}

/* Whether the last kept axis is too short to fill a vector, and the operands do not run on from it
 * along a long reduced one. Tiles across both would then be put together element by element. */
static bool is_ragged(const struct launch *launch)
{
    const struct tiling_axis kept = {.extent = launch->extents[launch->kept - 1],
                                     .origin = launch->kept - 1};
    const int reduced = launch->kept + launch->reduced - 1;
    return kept.extent < SHORT_REDUCTION && launch->extents[reduced] >= LONG_ROW &&
           count_breaks(launch, &kept, reduced) > 0;
}

void tiling_choose(struct tiling *tiling, const struct launch *launch, int capacity)
{
    tiling->rank = 0;
    tiling->has_whole_rows = launch_has_folds(launch);
    tiling->reduced_is_inner =
        tiling->has_whole_rows || (reduced_points(launch) >= SHORT_REDUCTION &&
                                   (!launch->kept_is_inner || is_ragged(launch)));
    append_group(tiling, launch, tiling->reduced_is_inner);
    append_group(tiling, launch, !tiling->reduced_is_inner);

    tiling->tile_points = 1;
    if (tiling->rank > 0)
        shape_tiles(tiling, launch, capacity);

    tiling->kept_tiles = tiling->reduced_tiles = 1;
    for (int i = 0; i < tiling->rank; i++) {
        struct tiling_axis *axis = &tiling->axes[i];
        axis->tile_count = (axis->extent - 1) / axis->tile_extent + 1;
        *(axis->is_reduced ? &tiling->reduced_tiles : &tiling->kept_tiles) *= axis->tile_count;
    }
}

bool tiling_is_uniform(const struct tiling *tiling, const struct operand *operand)
{
    for (int i = 0; i < tiling->rank; i++)
        if (tiling->axes[i].tile_extent > 1 && operand->strides[tiling->axes[i].origin] != 0)
            return false;
    return true;
}

void tiling_seek(const struct tiling *tiling, struct tile *tile, bool reduced, int64_t place)
{
    int points = 1;
    for (int i = 0; i < tiling->rank; i++) {
        const struct tiling_axis *axis = &tiling->axes[i];
        if (axis->is_reduced != reduced)
            continue;
        const int64_t further = place < axis->tile_count ? 0 : place / axis->tile_count;
        tile->starts[i] = (place - further * axis->tile_count) * axis->tile_extent;
        place = further;
        const int64_t rest = axis->extent - tile->starts[i];
        tile->extents[i] = rest < axis->tile_extent ? (int)rest : axis->tile_extent;
        points *= tile->extents[i];
    }
    *(reduced ? &tile->reduced_points : &tile->kept_points) = points;
}

void tiling_footprint(const struct tiling *tiling, const struct tile *tile,
                      const struct operand *operand, bool with_reduced, struct footprint *footprint)
{
    int64_t offset = operand->offset;
    int last = -1;
    footprint->extents[0] = 1;
    footprint->strides[0] = 1;
    for (int i = 0; i < tiling->rank; i++) {
        if (tiling->axes[i].is_reduced && !with_reduced)
            continue;
        const int64_t stride = operand->strides[tiling->axes[i].origin];
        offset += tile->starts[i] * stride;
        if (tile->extents[i] == 1)
            continue;
        if (last >= 0 && stride == footprint->strides[last] * footprint->extents[last]) {
            footprint->extents[last] *= tile->extents[i];
        } else {
            footprint->extents[++last] = tile->extents[i];
            footprint->strides[last] = stride;
        }
    }
    footprint->offset = offset;
    footprint->rank = last < 0 ? 1 : last + 1;
}
