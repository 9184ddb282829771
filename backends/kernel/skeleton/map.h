/* The kernel of a program without reductions. A thread loads all its packets before it uses one,
 * so that they are in flight together. One that lies outside the box loads a packet from inside,
 * which needs no branch, and stores nothing. */

/* Places the thread's packet number `turn`. Returns whether that is in the box. */
K_FUNCTION bool k_visit(K_ARGUMENTS *arguments, struct k_place *place, int turn)
{
    const k_index group = (k_index)arguments->grid.first_group + K_GROUP;
#if K_TILE_LANES
    k_locate(arguments, place, group, 0, K_AXES);
    const k_index row =
        place->at[K_AXES - 2] * (K_GROUP_SIZE / K_TILE_LANES) + K_THREAD / K_TILE_LANES;
    const k_index column =
        (place->at[K_AXES - 1] * K_UNROLL + turn) * K_TILE_LANES + K_THREAD % K_TILE_LANES;
    const k_index last_row = (k_index)arguments->axes[K_AXES - 2].extent - 1;
    const k_index last_column = (k_index)arguments->axes[K_AXES - 1].extent - 1;
    place->at[K_AXES - 2] = k_least(row, last_row);
    place->at[K_AXES - 1] = k_least(column, last_column);
    return row <= last_row && column <= last_column;
#else
    const k_index step = (group * K_UNROLL + turn) * K_GROUP_SIZE + K_THREAD;
    const k_index last = (k_index)arguments->grid.kept_steps - 1;
    k_locate(arguments, place, k_least(step, last), 0, K_AXES);
    return step <= last;
#endif
}

K_KERNEL K_NAME(K_PARAMETERS)
{
    K_TAKE_TURN();
    const struct k_launch launch = {K_LAUNCH};
    struct k_packet packets[K_UNROLL];
    bool inside[K_UNROLL];
#pragma unroll
    for (int turn = 0; turn < K_UNROLL; turn++) {
        inside[turn] = k_visit(launch.arguments, &packets[turn].place, turn);
        if (!inside[0])
            return;
        k_load(&launch, &packets[turn]);
    }
#pragma unroll
    for (int turn = 0; turn < K_UNROLL; turn++) {
        struct k_packet *packet = &packets[turn];
        k_compute(&launch, packet);
        k_store(&launch, packet,
                inside[turn] ? k_points_left(launch.arguments, &packet->place) : 0);
    }
    k_send_echo(launch.arguments);
}
