/* A parcel is a buffer with one large message, which passes between a connection and a job instead
 * of being copied. Its memory is used again, since fresh pages cost more than the copy would. Loop
 * thread only. */
#ifndef DAEMON_NET_PARCELS_H
#define DAEMON_NET_PARCELS_H

#include "proto/wire.h"

enum { PARCEL_LEAST_BYTES = WIRE_MAX_CHUNK / 2 }; /* fewer are copied */

/* One connection's. Zero it to start. */
struct parcels {
    struct parcel *first, *last; /* responses that wait for their turn */
    struct parcel *spares;
    int spare_count;
    size_t queued_bytes, host_bytes;
};

struct parcel {
    struct parcel *next;
    struct writer bytes;
};

/* An empty one with that much room; NULL for lack of memory. The caller owns it. */
struct parcel *parcels_get(struct parcels *parcels, size_t capacity);

/* Each of these takes the parcel. */
void parcels_queue(struct parcels *parcels, struct parcel *parcel);
void parcels_recycle(struct parcels *parcels, struct parcel *parcel);
void parcel_free(struct parcel *parcel);

/* Gives the first in the queue to `output`, which is empty. */
void parcels_dequeue(struct parcels *parcels, struct writer *output);

/* Frees the spares, or everything. */
void parcels_shed(struct parcels *parcels);
void parcels_free(struct parcels *parcels);

#endif
