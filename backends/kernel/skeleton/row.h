/* A thread's share of a row program. The lanes of a row take turns along it, K_RUN points each.
 * There is a pass over the row for each fold, and a last one that stores. Every pass runs the
 * whole program, and the compiler drops what it does not need.
 *
 * A K_RESIDENT thread loads and computes all its points once. Any other does so in each pass,
 * K_UNROLL packets at a time. As in map.h, a packet outside the box is loaded from inside and
 * dropped. */

#define K_RUN_PACKETS (K_RUN / K_VECTOR)

struct k_share {
    struct k_place kept;
    k_u32 lane, lanes;
    k_u32 turns;   /* the packets of a lane */
    int last_fold; /* the register of the last pass, or 0 */
    struct k_totals folds;
    struct k_packet packets[K_UNROLL];
};

K_FUNCTION k_u32 k_step_of(const struct k_share *share, k_u32 turn)
{
    return (turn / K_RUN_PACKETS * share->lanes + share->lane) * K_RUN_PACKETS +
           turn % K_RUN_PACKETS;
}

K_FUNCTION bool k_is_in_row(const struct k_launch *launch, const struct k_share *share, k_u32 turn)
{
    return K_WHOLE_ROUNDS || k_step_of(share, turn) < (k_u32)launch->arguments->grid.reduced_steps;
}

K_FUNCTION void k_fetch(const struct k_launch *launch, struct k_share *share, k_u32 first)
{
    const k_index last = (k_index)launch->arguments->grid.reduced_steps - 1;
#pragma unroll
    for (int turn = 0; turn < K_UNROLL; turn++) {
        struct k_packet *packet = &share->packets[turn];
        packet->place = share->kept;
        const k_index step = k_step_of(share, first + turn);
        packet->place.at[K_KEPT] = (K_WHOLE_ROUNDS ? step : k_least(step, last)) * K_VECTOR;
        k_load(launch, packet);
    }
}

/* Computes the packets from turn `first` on, with the folds that are known so far. */
K_FUNCTION void k_advance(const struct k_launch *launch, struct k_share *share, k_u32 first)
{
    if (!K_RESIDENT)
        k_fetch(launch, share, first);
#pragma unroll
    for (int turn = 0; turn < K_UNROLL; turn++) {
        share->packets[turn].folds = share->folds;
        share->packets[turn].known = share->last_fold;
        k_compute(launch, &share->packets[turn]);
    }
}

#define K_STORE_ONCE(slot, type, bytes) *K_FIRST(slot, type) = packet->operand##slot.points[0];

K_FUNCTION void k_store_row(const struct k_launch *launch, struct k_share *share)
{
#pragma unroll 1
    for (k_u32 first = 0; first < share->turns; first += K_UNROLL) {
        k_advance(launch, share, first);
#pragma unroll
        for (int turn = 0; turn < K_UNROLL; turn++) {
            const struct k_packet *packet = &share->packets[turn];
            if (k_is_in_row(launch, share, first + turn))
                k_store(launch, packet, K_VECTOR);
            if (turn == 0 && first == 0 && share->lane == 0) {
                K_ROW_STORES(K_STORE_ONCE);
            }
        }
    }
}
