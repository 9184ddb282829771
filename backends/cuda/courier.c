#include "backends/cuda/courier.h"

#include <string.h>

static size_t cells_for(size_t bytes)
{
    return (bytes + COURIER_CELL_BYTES - 1) / COURIER_CELL_BYTES;
}

cudaError_t courier_open(struct courier *courier)
{
    const size_t bytes = COURIER_CELLS * sizeof *courier->cells;
    const cudaError_t result = cudaHostAlloc((void **)&courier->cells, bytes, cudaHostAllocMapped);
    if (result != cudaSuccess)
        return result;
    memset(courier->cells, 0, bytes);
    return courier_load_kernel(&courier->overlaps);
}

void courier_close(struct courier *courier)
{
    cudaFreeHost(courier->cells);
}

bool courier_has_room(const struct courier *courier, size_t bytes)
{
    return bytes > 0 && bytes <= COURIER_MOST_BYTES && courier->parcel_count < COURIER_PARCELS &&
           courier->cell_count + cells_for(bytes) <= COURIER_CELLS;
}

cudaError_t courier_send(struct courier *courier, const void *memory, void *host, size_t bytes,
                         cudaStream_t stream)
{
    const struct parcel parcel = {host, courier->cell_count, (unsigned)bytes};
    const cudaError_t result = courier_start_kernel(
        memory, parcel.bytes, courier->cells + parcel.first_cell, courier->overlaps, stream);
    if (result == cudaSuccess) {
        courier->parcels[courier->parcel_count++] = parcel;
        courier->cell_count += (unsigned)cells_for(bytes);
    }
    return result;
}

bool courier_has_arrived(struct courier *courier)
{
    while (courier->arrived_count < courier->cell_count &&
           __atomic_load_n(&courier->cells[courier->arrived_count], __ATOMIC_ACQUIRE) != 0)
        courier->arrived_count++;
    return courier->arrived_count == courier->cell_count;
}

void courier_deliver(struct courier *courier)
{
    for (unsigned i = 0; i < courier->parcel_count; i++) {
        const struct parcel *parcel = &courier->parcels[i];
        const uint64_t *cells = courier->cells + parcel->first_cell;
        for (unsigned byte = 0; byte < parcel->bytes; byte++)
            parcel->host[byte] =
                (char)(cells[byte / COURIER_CELL_BYTES] >> 8 * (byte % COURIER_CELL_BYTES));
    }
    memset(courier->cells, 0, courier->cell_count * sizeof *courier->cells);
    courier->parcel_count = courier->cell_count = courier->arrived_count = 0;
}
