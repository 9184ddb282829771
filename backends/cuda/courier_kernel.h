/* The kernel behind courier.h. */
#ifndef BACKENDS_CUDA_COURIER_KERNEL_H
#define BACKENDS_CUDA_COURIER_KERNEL_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A cell has four bytes in its lower half and a one in its upper. One store writes both, so the
 * host needs no fence from the device to trust the bytes of a cell that is not zero. */
enum { COURIER_CELL_BYTES = 4, COURIER_MOST_BYTES = 1024 * COURIER_CELL_BYTES };

/* Loads it on the current device, and tells whether its start can be prepared while earlier work
 * still runs. */
cudaError_t courier_load_kernel(bool *overlaps);

/* Queues the filling of the cells, which lie in mapped host memory, behind the stream's work. */
cudaError_t courier_start_kernel(const void *memory, unsigned bytes, uint64_t *cells, bool overlaps,
                                 cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
