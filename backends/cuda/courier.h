/* Small downloads. A kernel writes the bytes to pinned memory, where the host sees them arrive
 * several microseconds sooner than a copy and a wait for the stream would let it. The context's
 * thread only. */
#ifndef BACKENDS_CUDA_COURIER_H
#define BACKENDS_CUDA_COURIER_H

#include "backends/cuda/courier_kernel.h"

enum { COURIER_PARCELS = 64, COURIER_CELLS = 8192 };

/* Zero it to start. */
struct courier {
    uint64_t *cells; /* zero, except those of the parcels */
    bool overlaps;
    struct parcel {
        char *host;
        unsigned first_cell, bytes;
    } parcels[COURIER_PARCELS];
    unsigned parcel_count, cell_count;
    unsigned arrived_count; /* of the cells, from the first on */
};

/* Opening loads the kernel. Close it when the stream is idle, also after a failure. */
cudaError_t courier_open(struct courier *courier);
void courier_close(struct courier *courier);

bool courier_has_room(const struct courier *courier, size_t bytes);
cudaError_t courier_send(struct courier *courier, const void *memory, void *host, size_t bytes,
                         cudaStream_t stream);

/* Whether all the parcels are here. If so, the work before the last one has ended without fault. */
bool courier_has_arrived(struct courier *courier);

/* Copies the parcels to their places and forgets them. Call once they have arrived, or the stream
 * has failed. */
void courier_deliver(struct courier *courier);

#endif
