/* The peer on a GPU: prints the seconds of each device-to-device copy of the first bytes of a file.
 * It does not use arrayd. */
#include "timing.h"

#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

static void require(cudaError_t error)
{
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "cuda_copy: %s\n", cudaGetErrorString(error));
    exit(1);
}

static double time_copy(void *target, const void *source, size_t bytes)
{
    const double start = seconds_now();
    require(cudaMemcpy(target, source, bytes, cudaMemcpyDeviceToDevice));
    require(cudaDeviceSynchronize());
    return seconds_now() - start;
}

int main(int argc, char **argv)
{
    struct stat status;
    const int file = argc == 5 ? open(argv[2], O_RDONLY) : -1;
    const size_t bytes = file >= 0 ? strtoull(argv[3], NULL, 10) : 0;
    const void *data = MAP_FAILED;
    if (file >= 0 && fstat(file, &status) == 0 && bytes <= (size_t)status.st_size)
        data = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0);
    if (data == MAP_FAILED) {
        fprintf(stderr, "usage: cuda_copy ORDINAL FILE BYTES WARM_UP_SECONDS\n");
        return 2;
    }

    void *source, *target;
    require(cudaSetDevice((int)strtol(argv[1], NULL, 10)));
    require(cudaMalloc(&source, bytes));
    require(cudaMalloc(&target, bytes));
    require(cudaMemcpy(source, data, bytes, cudaMemcpyHostToDevice));
    for (struct warm_up warm_up = {.seconds = strtod(argv[4], NULL)}; is_warming_up(&warm_up);)
        time_copy(target, source, bytes);
    for (int i = 0; i < REPEATS; i++)
        printf("%.9f\n", time_copy(target, source, bytes));
    return 0;
}
