/* Registers host memory with the driver. */
#include "backends/cuda/context.h"

bool cuda_pin(int ordinal, void *host, size_t bytes)
{
    return cudaSetDevice(ordinal) == cudaSuccess &&
           cudaHostRegister(host, bytes, cudaHostRegisterPortable) == cudaSuccess;
}

void cuda_unpin(int ordinal, void *host)
{
    if (cudaSetDevice(ordinal) == cudaSuccess)
        cudaHostUnregister(host);
}
