/* The kernel of a program with reductions. A group's threads form a rectangle: keepers, each with
 * a kept step of its own, by lanes, which take turns along the split's reduced steps. Either side
 * can be the one along which neighbouring threads lie, so the same code serves rows and columns.
 * As in map.h, a packet outside the box is loaded from inside, and its results are dropped. */

/* The results that one kept step has. */
#define K_RESULTS (K_PACKET_AXIS < K_KEPT ? K_VECTOR : 1)

#define K_STRETCH_BLOCKS 16

#define K_CLEAR(slot) k_clear##slot(&totals[result].total##slot);
#define K_MERGE(slot) k_merge##slot(&totals->total##slot, other.total##slot);
#define K_WRITE(slot)                                                                       \
    k_write##slot(launch->memory##slot, k_result_position(launch->arguments, &place, slot), \
                  totals[result].total##slot);

K_FUNCTION void k_clear_all(struct k_totals *totals)
{
#pragma unroll
    for (int result = 0; result < K_RESULTS; result++) {
        K_REDUCTIONS(K_CLEAR);
    }
}

K_FUNCTION void k_merge_all(struct k_totals *totals, struct k_totals other)
{
    K_REDUCTIONS(K_MERGE);
}

/* Adds K_UNROLL packets to the totals: those at `step` and after it, `lanes` apart, below `end`. */
K_FUNCTION void k_round(const struct k_launch *launch, const struct k_place *kept, k_index step,
                        k_index lanes, k_index end, struct k_totals *totals)
{
    struct k_packet packets[K_UNROLL];
#pragma unroll
    for (int turn = 0; turn < K_UNROLL; turn++) {
        packets[turn].place = *kept;
        const k_index own = step + turn * lanes;
        k_locate(launch->arguments, &packets[turn].place,
                 K_WHOLE_ROUNDS ? own : k_least(own, end - 1), K_KEPT, K_AXES);
        k_load(launch, &packets[turn]);
    }
#pragma unroll
    for (int turn = 0; turn < K_UNROLL; turn++) {
        struct k_packet *packet = &packets[turn];
        const bool inside = K_WHOLE_ROUNDS || turn == 0 || step + turn * lanes < end;
        const k_index points = inside ? k_points_left(launch->arguments, &packet->place) : 0;
        k_compute(launch, packet);
        k_store(launch, packet, points);
#pragma unroll
        for (int point = 0; point < K_VECTOR; point++) {
            /* Choosing rather than branching keeps the compiler from delaying the loads. */
            struct k_totals merged = totals[point % K_RESULTS];
            k_merge_all(&merged, packet->terms[point]);
            totals[point % K_RESULTS] = point < points ? merged : totals[point % K_RESULTS];
        }
    }
}

/* Adds the parts to the totals, and clears them. */
K_FUNCTION void k_carry(struct k_totals *totals, struct k_totals *parts)
{
#pragma unroll
    for (int result = 0; result < K_RESULTS; result++)
        k_merge_all(&totals[result], parts[result]);
    k_clear_all(parts);
}

/* Adds the lane's share of the split to the totals. So that sums do not drift, it adds rounds to a
 * block, blocks to a stretch, and stretches to the totals. */
K_FUNCTION void k_walk(const struct k_launch *launch, const struct k_place *kept, k_u32 lane,
                       struct k_totals *totals)
{
    const struct k_grid grid = k_grid_of(launch->arguments);
    const k_index lanes = (k_index)1 << (k_u32)grid.lane_bits;
    const k_index start = K_SPLIT * (k_index)grid.chunk;
    const k_index end = k_least(start + (k_index)grid.chunk, (k_index)grid.reduced_steps);
    struct k_totals block[K_RESULTS], stretch[K_RESULTS];
    k_clear_all(block);
    k_clear_all(stretch);
#if K_ONE_ROUND
    k_round(launch, kept, lane, lanes, end, block);
    k_carry(stretch, block);
    k_carry(totals, stretch);
#else
    k_u32 blocks = 0;
#pragma unroll 1
    for (k_index step = start + lane; step < end;) {
        const k_index block_end = k_least(step + (k_index)grid.block, end);
#pragma unroll 1
        for (; step < block_end; step += K_UNROLL * lanes)
            k_round(launch, kept, step, lanes, end, block);
        k_carry(stretch, block);
        if (++blocks % K_STRETCH_BLOCKS == 0 || step >= end)
            k_carry(totals, stretch);
    }
#endif
}

#if K_COOPERATIVE
/* Leaves the totals of all lanes with lane 0. Every thread of the group must call it. */
K_FUNCTION void k_gather(K_ARGUMENTS *arguments, K_SHARED_POINTER struct k_totals *shared,
                         k_u32 lane, struct k_totals *totals)
{
    const struct k_grid grid = k_grid_of(arguments);
    for (k_u32 reach = (1u << (k_u32)grid.lane_bits) / 2; reach > 0; reach /= 2) {
        /* A cell is written in one pass only, so one barrier a pass is enough. */
        if (lane >= reach && lane < 2 * reach) {
#pragma unroll
            for (int result = 0; result < K_RESULTS; result++)
                shared[result * K_GROUP_SIZE + K_THREAD] = totals[result];
        }
        k_barrier_among(2 * reach << (k_u32)grid.lane_shift);
        if (lane < reach) {
            const k_u32 partner = K_THREAD + (reach << (k_u32)grid.lane_shift);
#pragma unroll
            for (int result = 0; result < K_RESULTS; result++)
                k_merge_all(&totals[result], shared[result * K_GROUP_SIZE + partner]);
        }
    }
}
#endif

/* The split stands in for the first reduced coordinate; see stages.h. */
K_FUNCTION k_i64 k_result_position(K_ARGUMENTS *arguments, const struct k_place *place, int slot)
{
    return (k_i64)arguments->operands[slot].offset +
           k_distance_to(arguments, place, slot, K_KEPT + 1);
}

K_FUNCTION void k_write_all(const struct k_launch *launch, struct k_place place,
                            const struct k_totals *totals)
{
    const k_index results = K_RESULTS == 1 ? 1 : k_points_left(launch->arguments, &place);
    place.at[K_KEPT] = K_SPLIT;
#pragma unroll
    for (int result = 0; result < K_RESULTS; result++) {
        if (result < results) {
            K_REDUCTIONS(K_WRITE);
        }
        place.at[K_KEPT - 1]++;
    }
}

K_KERNEL K_NAME(K_PARAMETERS)
{
    K_TAKE_TURN();
    const struct k_launch launch = {K_LAUNCH};
    const struct k_grid grid = k_grid_of(launch.arguments);
    const k_u32 keepers = K_GROUP_SIZE >> (k_u32)grid.lane_bits;
    const k_u32 keeper = K_THREAD >> (k_u32)grid.keeper_shift & (keepers - 1);
    const k_u32 lane = K_THREAD >> (k_u32)grid.lane_shift & ((1u << (k_u32)grid.lane_bits) - 1);
    const k_index step = ((k_index)grid.first_group + K_GROUP) * keepers + keeper;
    const bool inside = step < (k_index)grid.kept_steps;

    struct k_place kept[K_REPEAT] = {{{0}}};
    struct k_totals totals[K_REPEAT][K_RESULTS];
#pragma unroll
    for (int copy = 0; copy < K_REPEAT; copy++) {
        k_locate(launch.arguments, &kept[copy], step, 0, K_KEPT);
        k_clear_all(totals[copy]);
#if K_REPEAT > 1
        /* Past the end it computes the last result again. */
        kept[copy].at[K_KEPT - 2] = k_least(kept[copy].at[K_KEPT - 2] * K_REPEAT + copy,
                                            (k_index)launch.arguments->axes[K_KEPT - 2].extent - 1);
#endif
    }
    if (inside) {
#pragma unroll
        for (int copy = 0; copy < K_REPEAT; copy++)
            k_walk(&launch, &kept[copy], lane, totals[copy]);
    }
#if K_COOPERATIVE && K_LANE_BITS != 0
    K_SHARED struct k_totals shared[K_RESULTS * K_GROUP_SIZE];
    k_gather(launch.arguments, shared, lane, totals[0]);
#endif
    if (inside && lane == 0) {
#pragma unroll
        for (int copy = 0; copy < K_REPEAT; copy++)
            k_write_all(&launch, kept[copy], totals[copy]);
        k_send_echo(launch.arguments);
    }
}
