/* x.T @ y in float32, for row-major matrices with many rows and few columns. The order of the
 * additions follows from the shapes, the device, and whether x is y. */
#ifndef BACKENDS_CUDA_LIBRARY_DEEP_H
#define BACKENDS_CUDA_LIBRARY_DEEP_H

#include <cuda_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    DEEP_MOST_COLUMNS = 64,
    DEEP_FEWEST_ROWS = 1 << 14, /* that are worth it */
    DEEP_WORKSPACE_BYTES = 16 << 20,
};

struct deep_factor {
    const float *first;
    int columns;
    int64_t stride; /* from row to row, in elements */
};

struct deep_product {
    struct deep_factor x, y;
    int64_t rows;
    float *result;
    int64_t result_stride;
    float *workspace;
};

/* Starts the work on a stream of the current device, which has so many multiprocessors. */
cudaError_t deep_multiply(struct deep_product product, int units, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
