/* Kernels for what cuSOLVER leaves undone. Each function starts work on the stream and returns.
 * Pointers are the device's. */
#ifndef BACKENDS_CUDA_LIBRARY_KERNELS_H
#define BACKENDS_CUDA_LIBRARY_KERNELS_H

#include "proto/arrayd/types.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Column-major matrices of a floating type, one after another. */
struct stack {
    cudaStream_t stream;
    ad_dtype type;
    void *first;
    int64_t count, rows, columns;
};

/* small.cu and small_lu.cu give each matrix to one block of threads. These two do all of their
 * routines, and `q` may be empty. `scales` is room for min(rows, columns) elements a matrix. */
enum { SMALL_LU_ROWS = 640 }; /* up to which it works in panels, and is several times as fast */
cudaError_t small_lu(struct stack a, int64_t *rows, int8_t *signs);
cudaError_t small_qr(struct stack a, struct stack q, void *scales);

/* Takes screened Hermitian matrices, and destroys them. */
enum { SMALL_EIGENVALUES = 128 }; /* the largest side */
cudaError_t small_eigenvalues(struct stack a, void *values);

/* screen.cu. cuSOLVER may take a NaN for zero, and squares numbers without scaling them. So a
 * matrix that is not finite becomes zeros, and `magnitudes` gets an int for each matrix. */
enum {
    SCREEN_SCALE = 1 << 0,     /* also scales very large and very small matrices by a power of 2 */
    SCREEN_HERMITIAN = 1 << 1, /* reads the lower triangle, and mirrors it */
    /* syevd's reflectors stop being orthogonal where a column's squares are subnormal. These two
     * guard against that, off the diagonal and within a rounding error. */
    SCREEN_JITTER = 1 << 2, /* parts equal columns, which would shrink by epsilon at each step */
    SCREEN_FLUSH = 1 << 3,  /* zeroes elements below epsilon squared times the largest */
};
cudaError_t screen_input(struct stack a, unsigned flags, int *magnitudes);
/* Fills the results of matrices that were not finite with NaN. SCREEN_SCALE undoes the scaling. */
cudaError_t screen_output(struct stack results, unsigned flags, const int *magnitudes);
/* Sets `ok` where the matrix was finite and cuSOLVER's `info` is 0. */
cudaError_t screen_verdicts(struct stack a, const int *magnitudes, const int *infos, bool *ok);

/* convert.cu translates between the libraries' forms and the routines'. */
cudaError_t convert_to_pointers(struct stack a, void **pointers);
cudaError_t convert_pivots(struct stack a, const int64_t *pivots, int64_t *rows, int8_t *signs);
/* Sets `ok` where `info` is 0 and the factor's diagonal is finite. */
cudaError_t convert_cholesky_infos(struct stack l, const int *infos, bool *ok);
/* Copies what fits in `to`, from the top left of `from` or of its adjoint, and pads with zeros. */
cudaError_t convert_shape(struct stack from, bool adjoint, struct stack to);
/* Makes complex vectors from LAPACK's real ones, where a conjugate pair shares two columns. */
cudaError_t convert_eigenvectors(struct stack packed, const void *values, void *vectors);

#ifdef __cplusplus
}
#endif

#endif
