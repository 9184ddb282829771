#include "daemon/net/parcels.h"

#include <stdlib.h>

enum { MOST_SPARES = 16 }; /* as many chunks as libarrayd asks for at once */

void parcel_free(struct parcel *parcel)
{
    writer_free(&parcel->bytes);
    free(parcel);
}

static struct parcel *unlink_first(struct parcels *parcels, struct parcel **list)
{
    struct parcel *parcel = *list;
    *list = parcel->next;
    parcel->next = NULL;
    parcels->host_bytes -= parcel->bytes.capacity;
    return parcel;
}

static struct parcel *take_spare(struct parcels *parcels)
{
    parcels->spare_count--;
    return unlink_first(parcels, &parcels->spares);
}

struct parcel *parcels_get(struct parcels *parcels, size_t capacity)
{
    struct parcel *parcel = parcels->spares ? take_spare(parcels) : calloc(1, sizeof *parcel);
    if (!parcel || parcel->bytes.capacity >= capacity)
        return parcel;
    writer_free(&parcel->bytes);
    if (writer_grow(&parcel->bytes, capacity))
        return parcel;
    parcel_free(parcel);
    return NULL;
}

void parcels_queue(struct parcels *parcels, struct parcel *parcel)
{
    *(parcels->first ? &parcels->last->next : &parcels->first) = parcel;
    parcels->last = parcel;
    parcels->queued_bytes += parcel->bytes.size;
    parcels->host_bytes += parcel->bytes.capacity;
}

void parcels_recycle(struct parcels *parcels, struct parcel *parcel)
{
    const size_t capacity = parcel->bytes.capacity;
    if (parcels->spare_count == MOST_SPARES || capacity < PARCEL_LEAST_BYTES ||
        capacity > WIRE_MAX_SPARE) {
        parcel_free(parcel);
        return;
    }
    writer_truncate(&parcel->bytes, 0);
    parcel->next = parcels->spares;
    parcels->spares = parcel;
    parcels->spare_count++;
    parcels->host_bytes += capacity;
}

void parcels_dequeue(struct parcels *parcels, struct writer *output)
{
    struct parcel *parcel = unlink_first(parcels, &parcels->first);
    const struct writer message = parcel->bytes;
    parcels->queued_bytes -= message.size;
    parcel->bytes = *output;
    *output = message;
    parcels_recycle(parcels, parcel);
}

void parcels_shed(struct parcels *parcels)
{
    while (parcels->spares)
        parcel_free(take_spare(parcels));
}

void parcels_free(struct parcels *parcels)
{
    parcels_shed(parcels);
    while (parcels->first)
        parcel_free(unlink_first(parcels, &parcels->first));
    parcels->queued_bytes = 0;
}
