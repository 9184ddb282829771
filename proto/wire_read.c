#include "proto/wire.h"

#include "proto/text.h"
#include "proto/wire_short.h"

enum { ZONE_BYTES = 1024 };

void reader_restart(struct reader *reader)
{
    reader->scanned = 0;
    reader->objects = 1;
    reader->depth = 0;
    reader->remaining[0] = 1;
}

bool reader_init(struct reader *reader)
{
    reader_restart(reader);
    reader->has_used_zone = false;
    return msgpack_zone_init(&reader->zone, ZONE_BYTES);
}

void reader_free(struct reader *reader)
{
    msgpack_zone_destroy(&reader->zone);
}

/* An object's first byte, followed by a big-endian count of `count_bytes`, followed by `fixed`
 * bytes. Each counted thing is a byte if `children` is 0, else that many objects. */
struct format {
    uint8_t count_bytes, fixed, children;
    bool valid;
};

static const struct format long_formats[0x20] = {
    [0x00] = {0, 0, 0, true}, [0x02] = {0, 0, 0, true},  [0x03] = {0, 0, 0, true}, /* nil, bool */
    [0x04] = {1, 0, 0, true}, [0x05] = {2, 0, 0, true},  [0x06] = {4, 0, 0, true}, /* bin */
    [0x07] = {1, 1, 0, true}, [0x08] = {2, 1, 0, true},  [0x09] = {4, 1, 0, true}, /* ext */
    [0x0a] = {0, 4, 0, true}, [0x0b] = {0, 8, 0, true},                            /* float */
    [0x0c] = {0, 1, 0, true}, [0x0d] = {0, 2, 0, true},  [0x0e] = {0, 4, 0, true}, /* uint */
    [0x0f] = {0, 8, 0, true},                                                      /* */
    [0x10] = {0, 1, 0, true}, [0x11] = {0, 2, 0, true},  [0x12] = {0, 4, 0, true}, /* int */
    [0x13] = {0, 8, 0, true},                                                      /* */
    [0x14] = {0, 2, 0, true}, [0x15] = {0, 3, 0, true},  [0x16] = {0, 5, 0, true}, /* fixext */
    [0x17] = {0, 9, 0, true}, [0x18] = {0, 17, 0, true},                           /* */
    [0x19] = {1, 0, 0, true}, [0x1a] = {2, 0, 0, true},  [0x1b] = {4, 0, 0, true}, /* str */
    [0x1c] = {2, 0, 1, true}, [0x1d] = {4, 0, 1, true},                            /* array */
    [0x1e] = {2, 0, 2, true}, [0x1f] = {4, 0, 2, true},                            /* map */
};

static struct format format_of(uint8_t byte, uint64_t *count)
{
    *count = 0;
    if (byte >= 0xc0 && byte < 0xe0)
        return long_formats[byte - 0xc0];
    if (byte < 0x80 || byte >= 0xe0)
        return (struct format){.valid = true};
    *count = byte & (byte >= 0xa0 ? 0x1f : 0x0f);
    return (struct format){.children = byte >= 0xa0 ? 0 : byte >= 0x90 ? 1 : 2, .valid = true};
}

/* msgpack-c allocates by declared lengths, so a message is measured before it gets to see it. */
static ad_status scan(struct reader *reader, const uint8_t *data, size_t size, struct error *error)
{
    while (reader->depth >= 0 && reader->scanned < size) {
        uint64_t count;
        const uint8_t *object = data + reader->scanned;
        const struct format format = format_of(object[0], &count);
        if (!format.valid || (reader->scanned == 0 && format.children != 1))
            return error_set(error, AD_ERROR_PROTOCOL,
                             "the byte 0x%02x is out of place in MessagePack-RPC", object[0]);
        if (size - reader->scanned <= format.count_bytes)
            break;
        for (int i = 1; i <= format.count_bytes; i++)
            count = count << 8 | object[i];

        reader->scanned += 1U + format.count_bytes + format.fixed + (format.children ? 0 : count);
        reader->objects += count * format.children;
        reader->remaining[reader->depth]--;
        if (reader->scanned > WIRE_MAX_MESSAGE)
            return error_set(error, AD_ERROR_LIMIT,
                             "a message is longer than the limit of %d bytes", WIRE_MAX_MESSAGE);
        if (reader->objects > WIRE_MAX_OBJECTS)
            return error_set(error, AD_ERROR_LIMIT,
                             "a message holds more than the limit of %d objects", WIRE_MAX_OBJECTS);
        if (format.children && reader->depth == WIRE_MAX_DEPTH)
            return error_set(error, AD_ERROR_LIMIT, "a message nests deeper than the limit of %d",
                             WIRE_MAX_DEPTH);
        if (format.children)
            reader->remaining[++reader->depth] = count * format.children;
        while (reader->depth >= 0 && reader->remaining[reader->depth] == 0)
            reader->depth--;
    }
    return AD_OK;
}

static bool read_envelope(const msgpack_object_array *list, struct message *message)
{
    uint64_t kind, id = 0;
    if (!read_uint(read_item(list, 0), &kind) || kind > MESSAGE_NOTIFICATION)
        return false;
    const bool has_id = kind != MESSAGE_NOTIFICATION;
    if (list->size != 3U + has_id ||
        (has_id && (!read_uint(&list->ptr[1], &id) || id > UINT32_MAX)))
        return false;

    const msgpack_object *body = &list->ptr[1 + has_id];
    message->kind = (enum message_kind)kind;
    message->id = (uint32_t)id;
    if (kind == MESSAGE_RESPONSE) {
        message->error = body[0];
        message->result = body[1];
        return true;
    }
    message->method = body[0].via.str;
    message->parameters = body[1].via.array;
    return body[0].type == MSGPACK_OBJECT_STR && body[1].type == MSGPACK_OBJECT_ARRAY;
}

void wire_point_empties(msgpack_object *object)
{
    if (object->type == MSGPACK_OBJECT_STR && object->via.str.size == 0)
        object->via.str.ptr = "";
    for (size_t i = 0; object->type == MSGPACK_OBJECT_ARRAY && i < object->via.array.size; i++)
        wire_point_empties(&object->via.array.ptr[i]);
    for (size_t i = 0; object->type == MSGPACK_OBJECT_MAP && i < object->via.map.size; i++) {
        wire_point_empties(&object->via.map.ptr[i].key);
        wire_point_empties(&object->via.map.ptr[i].val);
    }
}

/* Sets `*length` once the message is complete. */
static ad_status read_any(struct reader *reader, const char *data, size_t size,
                          msgpack_object *object, size_t *length, struct error *error)
{
    const ad_status status = scan(reader, (const uint8_t *)data, size, error);
    if (status != AD_OK || reader->depth >= 0 || reader->scanned > size)
        return status;

    size_t offset = 0;
    *length = reader->scanned;
    reader_restart(reader);
    reader->has_used_zone = true;
    if (msgpack_unpack(data, *length, &offset, &reader->zone, object) != MSGPACK_UNPACK_SUCCESS)
        return error_set(error, AD_ERROR_MEMORY, "out of host memory while decoding a message");
    wire_point_empties(object);
    return AD_OK;
}

static uint32_t big_endian(const uint8_t *bytes, size_t count)
{
    uint32_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

size_t read_bytes_response_head(const char *data, size_t size, uint32_t *id, size_t *count)
{
    enum { ARRAY_OF_4 = 0x94, NIL = 0xc0, BIN_32 = 0xc6, UINT_8 = 0xcc, UINT_32 = 0xce };
    enum { LONGEST_HEAD = 13 };
    const uint8_t *bytes = (const uint8_t *)data;
    if (size < LONGEST_HEAD || bytes[0] != ARRAY_OF_4 || bytes[1] != MESSAGE_RESPONSE ||
        (bytes[2] >= 0x80 && (bytes[2] < UINT_8 || bytes[2] > UINT_32)))
        return 0;
    const size_t width = bytes[2] < 0x80 ? 0 : (size_t)1 << (bytes[2] - UINT_8);
    const uint8_t *rest = bytes + 3 + width;
    if (rest[0] != NIL || rest[1] != BIN_32)
        return 0;
    *id = width ? big_endian(bytes + 3, width) : bytes[2];
    *count = big_endian(rest + 2, 4);
    return (size_t)(rest + 6 - bytes);
}

ad_status reader_next(struct reader *reader, const char *data, size_t size, struct message *message,
                      size_t *used, struct error *error)
{
    *used = 0;
    if (reader->has_used_zone)
        msgpack_zone_clear(&reader->zone);
    reader->has_used_zone = false;

    msgpack_object *object = reader->short_objects;
    size_t length = 0;
    if (reader->scanned == 0 && size > 0 && (data[0] & 0xf0) == 0x90)
        length = wire_read_short((const uint8_t *)data, size, object);
    const ad_status status = length ? AD_OK : read_any(reader, data, size, object, &length, error);
    if (status != AD_OK || length == 0)
        return status;
    if (!read_envelope(&object->via.array, message))
        return error_set(error, AD_ERROR_PROTOCOL,
                         "a message is not [0, id, method, parameters], [1, id, error, result] or "
                         "[2, method, parameters]");
    *used = message->length = length;
    return AD_OK;
}

bool read_is_true(const msgpack_object *object)
{
    return object && object->type == MSGPACK_OBJECT_BOOLEAN && object->via.boolean;
}

bool read_int(const msgpack_object *object, int64_t *value)
{
    uint64_t magnitude;
    if (!object || (object->type != MSGPACK_OBJECT_NEGATIVE_INTEGER &&
                    !(read_uint(object, &magnitude) && magnitude <= INT64_MAX)))
        return false;
    *value = object->via.i64;
    return true;
}

bool read_string(const msgpack_object *object, char *text, size_t capacity)
{
    if (!object || object->type != MSGPACK_OBJECT_STR)
        return false;
    const msgpack_object_str string = object->via.str;
    if (string.size >= capacity || memchr(string.ptr, 0, string.size))
        return false;
    memcpy(text, string.ptr, string.size);
    text[string.size] = 0;
    return true;
}

const msgpack_object *read_entry(const msgpack_object *map, const char *key)
{
    if (!map || map->type != MSGPACK_OBJECT_MAP)
        return NULL;
    for (size_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (entry->key.type == MSGPACK_OBJECT_STR &&
            text_equals(entry->key.via.str.ptr, entry->key.via.str.size, key))
            return entry->val.type == MSGPACK_OBJECT_NIL ? NULL : &entry->val;
    }
    return NULL;
}

ad_status read_error(const msgpack_object *object, struct error *error)
{
    const msgpack_object *code = read_entry(object, "code"), *text = read_entry(object, "message");
    if (!code || !text || code->type != MSGPACK_OBJECT_STR || text->type != MSGPACK_OBJECT_STR)
        return error_set(error, AD_ERROR_PROTOCOL, "the daemon sent a malformed error");
    const ad_status status = status_from_name(code->via.str.ptr, code->via.str.size);
    error_format(error, status, "%.*s", (int)text->via.str.size, text->via.str.ptr);
    if (!error->text[0])
        error_format(error, status, "the daemon gave no reason (%s)", status_name(status));
    return status;
}
