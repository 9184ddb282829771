/* Reads short messages in one pass. Pure; any thread. */
#ifndef PROTO_WIRE_SHORT_H
#define PROTO_WIRE_SHORT_H

#include "proto/wire.h"

/* Decodes the object at the start of `data` into `objects[0]` as msgpack-c would, and returns its
 * length. Returns 0 unless it is complete, fits `objects` and WIRE_MAX_DEPTH, and holds only nil,
 * bools, integers, doubles, and text, bins and lists in their shortest forms. */
size_t wire_read_short(const uint8_t *data, size_t size,
                       msgpack_object objects[WIRE_SHORT_OBJECTS]);

#endif
