/* The pass of one fold. Takes SLOTTED. A lane adds its points to a block, in order, and its blocks
 * to its total. The upper half of the lanes is then merged into the lower until one is left. */

#define TOTAL struct SLOTTED(k_total)

K_FUNCTION TOTAL SLOTTED(k_block)(const struct k_launch *launch, struct k_share *share, k_u32 first,
                                  k_u32 end)
{
    TOTAL block;
    SLOTTED(k_clear)(&block);
#pragma unroll 1
    for (; first < end; first += K_UNROLL) {
        k_advance(launch, share, first);
#pragma unroll
        for (int turn = 0; turn < K_UNROLL; turn++) {
            TOTAL merged = block;
#pragma unroll
            for (int point = 0; point < K_VECTOR; point++)
                SLOTTED(k_merge)(&merged, share->packets[turn].terms[point].SLOTTED(total));
            block = k_is_in_row(launch, share, first + turn) ? merged : block;
        }
    }
    return block;
}

/* Every thread of the group must call it. */
K_FUNCTION void SLOTTED(k_pass)(const struct k_launch *launch, struct k_share *share,
                                K_SHARED_POINTER TOTAL *shared)
{
    const k_u32 block = K_RESIDENT ? K_UNROLL : (k_u32)launch->arguments->grid.block;
    TOTAL total;
    SLOTTED(k_clear)(&total);
#pragma unroll 1
    for (k_u32 first = 0; first < share->turns; first += block) {
        const k_u32 end = (k_u32)k_least(first + block, share->turns);
        SLOTTED(k_merge)(&total, SLOTTED(k_block)(launch, share, first, end));
    }
#if K_COOPERATIVE
    shared[K_THREAD] = total;
    for (k_u32 reach = share->lanes / 2; reach > 0; reach /= 2) {
        k_barrier_among(2 * reach);
        if (share->lane < reach) {
            SLOTTED(k_merge)(&total, shared[K_THREAD + reach]);
            shared[K_THREAD] = total;
        }
    }
    k_barrier_among(share->lanes);
    total = shared[K_THREAD - share->lane];
#endif
    share->folds.SLOTTED(total) = total;
}

#undef TOTAL
#undef SLOTTED
