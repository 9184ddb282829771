/* Small downloads. A kernel writes the bytes to cells of pinned memory (see layout.h), where the
 * host sees them arrive sooner than a copy and a wait for the stream would let it. That kernel is
 * the courier's own, or the one that computes the bytes. The context's thread only. */
#ifndef BACKENDS_CUDA_COURIER_H
#define BACKENDS_CUDA_COURIER_H

#include "backends/cuda/courier_kernel.h"
#include "backends/kernel/arguments.h"

enum { COURIER_PARCELS = 64, COURIER_CELLS = 8 * COURIER_MOST_WORDS };

/* Zero it to start. */
struct courier {
    uint64_t *cells; /* zero, except those of the parcels */
    bool overlaps;
    struct parcel {
        const char *memory;
        char *host; /* NULL until a download claims an echo */
        size_t bytes, first_cell;
    } parcels[COURIER_PARCELS];
    size_t parcel_count, cell_count;
    size_t arrived_count; /* of the cells, from the first on */
};

/* Opening loads the kernel. Close it when the stream is idle, also after a failure. */
cudaError_t courier_open(struct courier *courier);
void courier_close(struct courier *courier);

/* Ask before each of the next two, which add a parcel. */
bool courier_has_room(const struct courier *courier, const void *memory, size_t bytes);
cudaError_t courier_send(struct courier *courier, const void *memory, void *host, size_t bytes,
                         cudaStream_t stream);
struct k_echo courier_expect_echo(struct courier *courier, const void *memory, size_t bytes);

/* Gives the last parcel its place on the host, if it is an unclaimed echo of just these bytes. */
bool courier_claim_echo(struct courier *courier, const void *memory, void *host, size_t bytes);

/* Whether all the parcels are here. If so, the work up to the last one has ended without fault. */
bool courier_has_arrived(struct courier *courier);

/* Copies the parcels to their places and forgets them. Call once they have arrived, or the stream
 * has been waited for. False if a download's is missing. */
bool courier_deliver(struct courier *courier);

#endif
