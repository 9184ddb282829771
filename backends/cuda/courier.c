#include "backends/cuda/courier.h"

#include <string.h>

enum { WORD = sizeof(uint32_t) };

/* Whole words travel. An allocation has none that is partly outside it. */
static size_t lead_bytes(const void *memory)
{
    return (uintptr_t)memory % WORD;
}

static const uint32_t *first_word(const void *memory)
{
    return (const uint32_t *)((const char *)memory - lead_bytes(memory));
}

static size_t count_words(const void *memory, size_t bytes)
{
    return (lead_bytes(memory) + bytes + WORD - 1) / WORD;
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

bool courier_has_room(const struct courier *courier, const void *memory, size_t bytes)
{
    const size_t words = count_words(memory, bytes);
    return bytes > 0 && words <= COURIER_MOST_WORDS && courier->parcel_count < COURIER_PARCELS &&
           courier->cell_count + words <= COURIER_CELLS;
}

static void add_parcel(struct courier *courier, const void *memory, void *host, size_t bytes)
{
    courier->parcels[courier->parcel_count++] =
        (struct parcel){memory, host, bytes, courier->cell_count};
    courier->cell_count += count_words(memory, bytes);
}

cudaError_t courier_send(struct courier *courier, const void *memory, void *host, size_t bytes,
                         cudaStream_t stream)
{
    const cudaError_t result =
        courier_start_kernel(first_word(memory), (unsigned)count_words(memory, bytes),
                             courier->cells + courier->cell_count, courier->overlaps, stream);
    if (result == cudaSuccess)
        add_parcel(courier, memory, host, bytes);
    return result;
}

struct k_echo courier_expect_echo(struct courier *courier, const void *memory, size_t bytes)
{
    const struct k_echo echo = {.words = (uintptr_t)first_word(memory),
                                .cells = (uintptr_t)(courier->cells + courier->cell_count),
                                .count = count_words(memory, bytes)};
    add_parcel(courier, memory, NULL, bytes);
    return echo;
}

bool courier_claim_echo(struct courier *courier, const void *memory, void *host, size_t bytes)
{
    struct parcel *last =
        courier->parcel_count ? &courier->parcels[courier->parcel_count - 1] : NULL;
    if (!last || last->host || last->memory != memory || last->bytes != bytes)
        return false;
    last->host = host;
    return true;
}

bool courier_has_arrived(struct courier *courier)
{
    while (courier->arrived_count < courier->cell_count &&
           __atomic_load_n(&courier->cells[courier->arrived_count], __ATOMIC_ACQUIRE) != 0)
        courier->arrived_count++;
    return courier->arrived_count == courier->cell_count;
}

bool courier_deliver(struct courier *courier)
{
    bool is_whole = true;
    for (size_t i = 0; i < courier->parcel_count; i++) {
        const struct parcel *parcel = &courier->parcels[i];
        if (!parcel->host)
            continue;
        uint32_t words[COURIER_MOST_WORDS];
        for (size_t n = 0; n < count_words(parcel->memory, parcel->bytes); n++) {
            const uint64_t cell = courier->cells[parcel->first_cell + n];
            is_whole &= cell != 0;
            words[n] = (uint32_t)cell;
        }
        memcpy(parcel->host, (char *)words + lead_bytes(parcel->memory), parcel->bytes);
    }
    memset(courier->cells, 0, courier->cell_count * sizeof *courier->cells);
    courier->parcel_count = courier->cell_count = courier->arrived_count = 0;
    return is_whole;
}
