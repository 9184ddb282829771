/* The kernel behind courier.h. */
#ifndef BACKENDS_CUDA_COURIER_KERNEL_H
#define BACKENDS_CUDA_COURIER_KERNEL_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { COURIER_MOST_WORDS = 1024 };

/* Loads it on the current device, and tells whether its start can be prepared while earlier work
 * still runs. */
cudaError_t courier_load_kernel(bool *overlaps);

/* Queues the filling of a cell for each word, behind the stream's work. */
cudaError_t courier_start_kernel(const uint32_t *words, unsigned count, uint64_t *cells,
                                 bool overlaps, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
