/* Most messages are a few dozen bytes. Scanning one and then unpacking it with msgpack-c costs more
 * than the operation that it names, so these are read in one pass, with nothing allocated. */
#include "proto/wire_short.h"

#include <string.h>

static uint64_t big_endian(const uint8_t *bytes, size_t count)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

static void set_integer(msgpack_object *object, int64_t value)
{
    object->type = value < 0 ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER;
    object->via.i64 = value;
}

/* Fills in the object that starts with `first`, which is not a positive fixint, a fixarray or a
 * fixstr. Returns how many of the `left` bytes at `rest` belong to it, or -1. */
static int read_scalar(uint8_t first, const uint8_t *rest, size_t left, msgpack_object *object)
{
    const size_t count = first == 0xcb ? 8 : first >= 0xcc && first <= 0xd3 ? 1U << (first & 3) : 0;
    if (count > left)
        return -1;
    if (first == 0xc0) {
        object->type = MSGPACK_OBJECT_NIL;
    } else if (first == 0xcb) {
        uint64_t bits;
        memcpy(&bits, rest, sizeof bits);
        object->type = MSGPACK_OBJECT_FLOAT64;
        object->via.u64 = __builtin_bswap64(bits); /* number.c insists on a little-endian host */
    } else if (first == 0xc4) {
        if (left == 0 || rest[0] >= left)
            return -1;
        object->type = MSGPACK_OBJECT_BIN;
        object->via.bin = (msgpack_object_bin){rest[0], (const char *)rest + 1};
        return 1 + rest[0];
    } else if (first == 0xc2 || first == 0xc3) {
        object->type = MSGPACK_OBJECT_BOOLEAN;
        object->via.boolean = first == 0xc3;
    } else if (first >= 0xe0) {
        set_integer(object, (int64_t)first - 0x100);
    } else if (count == 0) {
        return -1;
    } else if (first < 0xd0) {
        object->type = MSGPACK_OBJECT_POSITIVE_INTEGER;
        object->via.u64 = big_endian(rest, count);
    } else {
        const uint64_t sign = (uint64_t)1 << (8 * count - 1);
        set_integer(object, (int64_t)((big_endian(rest, count) ^ sign) - sign));
    }
    return (int)count;
}

size_t wire_read_short(const uint8_t *data, size_t size, msgpack_object objects[WIRE_SHORT_OBJECTS])
{
    struct rest {
        msgpack_object *next, *end;
    } outer[WIRE_MAX_DEPTH], list = {objects, objects + 1};
    msgpack_object *unused = objects + 1;
    const uint8_t *at = data, *const end = data + size;
    int depth = 0;
    while (at < end) {
        msgpack_object *object = list.next++;
        const uint8_t first = *at++;
        if (first < 0x80) {
            set_integer(object, first);
        } else if ((first & 0xf0) == 0x90) {
            const int count = first & 0x0f;
            if (depth == WIRE_MAX_DEPTH || count > objects + WIRE_SHORT_OBJECTS - unused)
                return 0;
            object->type = MSGPACK_OBJECT_ARRAY;
            object->via.array = (msgpack_object_array){(uint32_t)count, unused};
            outer[depth++] = list;
            list = (struct rest){unused, unused + count};
            unused += count;
        } else if ((first & 0xe0) == 0xa0) {
            const int count = first & 0x1f;
            if (count > end - at)
                return 0;
            object->type = MSGPACK_OBJECT_STR;
            object->via.str = (msgpack_object_str){(uint32_t)count, (const char *)at};
            at += count;
        } else {
            const int count = read_scalar(first, at, (size_t)(end - at), object);
            if (count < 0)
                return 0;
            at += count;
        }
        for (; list.next == list.end; list = outer[--depth])
            if (depth == 0)
                return (size_t)(at - data);
    }
    return 0;
}
