/* The kernel of a row program. A group has as many rows as it has room for their lanes. */

#define K_DECLARE_SHARED(slot) \
    K_SHARED struct k_total##slot shared##slot[K_COOPERATIVE ? K_GROUP_SIZE : 1];
#define K_CLEAR(slot) k_clear##slot(&share.folds.total##slot);
#define K_PASS(slot)                             \
    k_pass##slot(&launch, &share, shared##slot); \
    share.last_fold = slot;

K_KERNEL K_NAME(K_PARAMETERS)
{
    K_REDUCTIONS(K_DECLARE_SHARED);
    K_TAKE_TURN();
    const struct k_launch launch = {K_LAUNCH};
    const struct k_grid grid = k_grid_of(launch.arguments);
    const k_u32 lane_bits = (k_u32)grid.lane_bits;
    const k_index row = ((k_index)grid.first_group + K_GROUP) * (K_GROUP_SIZE >> lane_bits) +
                        (K_THREAD >> lane_bits);
    const bool inside = row < (k_index)grid.kept_steps;
    if (!K_COOPERATIVE && !inside)
        return;

    struct k_share share;
    share.lanes = 1u << lane_bits;
    share.lane = K_THREAD & (share.lanes - 1);
    share.turns = K_RESIDENT ? K_UNROLL : (k_u32)grid.chunk;
    share.last_fold = 0;
    share.kept.at[K_KEPT] = 0;
    k_locate(launch.arguments, &share.kept, k_least(row, (k_index)grid.kept_steps - 1), 0, K_KEPT);
    K_REDUCTIONS(K_CLEAR);
    if (K_RESIDENT)
        k_fetch(&launch, &share, 0);
    K_REDUCTIONS(K_PASS);
    if (inside)
        k_store_row(&launch, &share);
}
