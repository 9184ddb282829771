#include "proto/wire.h"

#include <stdlib.h>
#include <string.h>

void writer_free(struct writer *writer)
{
    free(writer->data);
    *writer = (struct writer){0};
}

void writer_truncate(struct writer *writer, size_t size)
{
    writer->size = size;
    writer->failed = false;
}

bool writer_grow(struct writer *writer, size_t more)
{
    const size_t needed = writer->size + more;
    size_t capacity = writer->capacity ? 2 * writer->capacity : 256;
    if (capacity < needed)
        capacity = needed;
    char *data = realloc(writer->data, capacity);
    writer->failed |= !data;
    if (!data)
        return false;
    writer->data = data;
    writer->capacity = capacity;
    return true;
}

static inline int append(void *context, const char *bytes, size_t count)
{
    write_packed(context, bytes, count);
    return 0;
}

#define PACKER(writer) (&(msgpack_packer){writer, append})

void write_nil(struct writer *writer)
{
    msgpack_pack_nil(PACKER(writer));
}

void write_bool(struct writer *writer, bool value)
{
    if (value)
        msgpack_pack_true(PACKER(writer));
    else
        msgpack_pack_false(PACKER(writer));
}

void write_int(struct writer *writer, int64_t value)
{
    msgpack_pack_int64(PACKER(writer), value);
}

void write_long_uint(struct writer *writer, uint64_t value)
{
    msgpack_pack_uint64(PACKER(writer), value);
}

void write_double(struct writer *writer, double value)
{
    msgpack_pack_double(PACKER(writer), value);
}

void write_text(struct writer *writer, const char *text, size_t length)
{
    if (!text) {
        write_nil(writer);
        return;
    }
    if (length < 0x20)
        write_packed(writer, &(uint8_t){(uint8_t)(0xa0 | length)}, 1);
    else
        msgpack_pack_str(PACKER(writer), length);
    write_packed(writer, text, length);
}

void write_string(struct writer *writer, const char *string)
{
    write_text(writer, string, string ? strlen(string) : 0);
}

void write_bytes(struct writer *writer, const void *bytes, size_t count)
{
    msgpack_pack_bin_with_body(PACKER(writer), bytes, count);
}

void write_bytes_head(struct writer *writer, size_t count)
{
    msgpack_pack_bin(PACKER(writer), count);
}

void write_long_array(struct writer *writer, size_t count)
{
    msgpack_pack_array(PACKER(writer), count);
}

void write_map(struct writer *writer, size_t count)
{
    msgpack_pack_map(PACKER(writer), count);
}

void write_ints(struct writer *writer, int count, const int64_t *values)
{
    write_array(writer, (size_t)count);
    for (int i = 0; i < count; i++)
        write_int(writer, values[i]);
}

void write_uint_entry(struct writer *writer, const char *key, uint64_t value)
{
    write_string(writer, key);
    write_uint(writer, value);
}

void write_string_entry(struct writer *writer, const char *key, const char *value)
{
    write_string(writer, key);
    write_string(writer, value);
}

void write_error(struct writer *writer, const struct error *error)
{
    write_map(writer, 2);
    write_string_entry(writer, "code", status_name(error->status));
    write_string_entry(writer, "message", error->text);
}

static void write_head(struct writer *writer, enum message_kind kind, uint32_t id)
{
    write_array(writer, 4);
    write_uint(writer, kind);
    write_uint(writer, id);
}

void write_request(struct writer *writer, uint32_t id, const char *method)
{
    write_head(writer, MESSAGE_REQUEST, id);
    write_string(writer, method);
}

void write_notification(struct writer *writer, const char *method)
{
    write_array(writer, 3);
    write_uint(writer, MESSAGE_NOTIFICATION);
    write_string(writer, method);
}

void write_response(struct writer *writer, uint32_t id)
{
    write_head(writer, MESSAGE_RESPONSE, id);
    write_nil(writer);
}

void write_failure(struct writer *writer, uint32_t id, const struct error *error)
{
    write_head(writer, MESSAGE_RESPONSE, id);
    write_error(writer, error);
    write_nil(writer);
}

void write_fault(struct writer *writer, const struct error *error)
{
    write_notification(writer, "error");
    write_array(writer, 1);
    write_error(writer, error);
}
