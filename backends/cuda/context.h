/* An open CUDA device, shared by the files of this module. */
#ifndef BACKENDS_CUDA_CONTEXT_H
#define BACKENDS_CUDA_CONTEXT_H

#include "backends/cuda/courier.h"
#include "backends/kernel/runner.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

struct context {
    int ordinal;
    int architecture;    /* 90 for sm_90 */
    cudaStream_t stream; /* one of the next two; the other is idle */
    cudaStream_t plain_stream, urgent_stream;
    cudaMemPool_t pool; /* the device's own */
    bool has_released;  /* since the last `finish` */
    struct courier courier;
    bool ends_with_parcel; /* nothing is queued behind the courier's last */
    void *scratch, *workspace;
    cublasHandle_t blas;
    struct runner *runner;
    void *far_input;             /* for the interpreting kernel, where a parameter is too small */
    struct libraries *libraries; /* NULL until run_library is first called */
    struct backend_counters counters;
};

/* AD_OK for success. Otherwise describes the failure of `action`, and clears the runtime's last
 * error, which cuBLAS would take for its own. */
ad_status cuda_check(cudaError_t result, const char *action, struct error *error);
ad_status cuda_check_blas(cublasStatus_t result, const char *action, struct error *error);

cudaDataType cuda_type(ad_dtype type); /* of the four that the libraries take */

/* Call before queueing any work. Makes the context's device the thread's, in case the thread has
 * opened another since. */
void cuda_select(struct context *context);

/* program.c */
ad_status cuda_open_runner(struct context *context, const struct cudaDeviceProp *properties,
                           const struct backend_options *options, struct error *error);
void cuda_close_runner(struct context *context);
void cuda_set_alone(struct context *context, bool is_alone);
struct backend_backlog cuda_backlog(const struct context *context);
void cuda_tend(struct context *context);

/* gemm.c. Opening needs `scratch`, and leaves what it made in the context if it fails. */
ad_status cuda_open_blas(struct context *context, struct error *error);
cublasStatus_t cuda_bind_blas(const struct context *context); /* to the present stream */
ad_status cuda_run_gemm(struct context *context, const struct gemm *gemm, struct error *error);

/* pinning.c */
bool cuda_pin(int ordinal, void *host, size_t bytes);
void cuda_unpin(int ordinal, void *host);

/* library/library.c. Closing needs the stream. */
ad_status cuda_run_library(struct context *context, const struct routine *routine,
                           struct routine_memory *memory, struct error *error);
void cuda_close_libraries(struct context *context);

#endif
