/* MessagePack-RPC messages and their limits. No I/O; an object belongs to one thread at a time. */
#ifndef PROTO_WIRE_H
#define PROTO_WIRE_H

#include "proto/error.h"

#include <msgpack.h>
#include <stdbool.h>
#include <string.h>

enum {
    WIRE_VERSION = 1,
    WIRE_MAX_CHUNK = 1 << 20,
    WIRE_MAX_MESSAGE = WIRE_MAX_CHUNK + (1 << 16),
    WIRE_MAX_SPARE = 4 * WIRE_MAX_CHUNK, /* a larger buffer, as a replay makes, is not reused */
    WIRE_MAX_DEPTH = 8,
    WIRE_MAX_OBJECTS = 1 << 17,
    WIRE_MAX_HANDLE = 1 << 21,
    WIRE_MAX_COMMAND = 128, /* bytes of the `command` in hello that the daemon keeps */
    WIRE_SNAPSHOT_KEY_BYTES = 16,
    WIRE_RESUME_KEY_BYTES = 32,
    WIRE_SHORT_OBJECTS = 48,
};

/* ---- Writing ---- */

/* A growing buffer; zero it to start. After a failed allocation it takes nothing more, and
 * `failed` stays set until writer_truncate, so that one check after a message is enough. */
struct writer {
    char *data;
    size_t size, capacity;
    bool failed;
};

void writer_free(struct writer *writer);
void writer_truncate(struct writer *writer, size_t size);

/* Whether to move the unsent part of some output to the front. A chunk that the socket takes piece
 * by piece is not moved. */
static inline bool wire_should_compact(size_t size, size_t sent)
{
    return sent == size ? sent > 0 : sent >= size / 2 && sent > WIRE_MAX_MESSAGE;
}

/* Appends bytes that are MessagePack already. */
bool writer_grow(struct writer *writer, size_t more);
static inline void write_packed(struct writer *writer, const void *bytes, size_t count)
{
    if (writer->failed || count == 0 ||
        (count > writer->capacity - writer->size && !writer_grow(writer, count)))
        return;
    memcpy(writer->data + writer->size, bytes, count);
    writer->size += count;
}

/* The forms that take one byte are inline, since a typical operation has eight of them. */
void write_long_uint(struct writer *writer, uint64_t value);
static inline void write_uint(struct writer *writer, uint64_t value)
{
    if (value < 0x80)
        write_packed(writer, &(uint8_t){(uint8_t)value}, 1);
    else
        write_long_uint(writer, value);
}

void write_long_array(struct writer *writer, size_t count);
static inline void write_array(struct writer *writer, size_t count)
{
    if (count < 0x10)
        write_packed(writer, &(uint8_t){(uint8_t)(0x90 | count)}, 1);
    else
        write_long_array(writer, count);
}

void write_nil(struct writer *writer);
void write_bool(struct writer *writer, bool value);
void write_int(struct writer *writer, int64_t value);
void write_double(struct writer *writer, double value);
void write_string(struct writer *writer, const char *string);            /* NULL gives nil */
void write_text(struct writer *writer, const char *text, size_t length); /* likewise */
void write_bytes(struct writer *writer, const void *bytes, size_t count);
void write_bytes_head(struct writer *writer, size_t count); /* the caller adds the bytes */
void write_map(struct writer *writer, size_t count);
void write_ints(struct writer *writer, int count, const int64_t *values);
void write_error(struct writer *writer, const struct error *error);

/* A key and its value, in a map. */
void write_uint_entry(struct writer *writer, const char *key, uint64_t value);
void write_string_entry(struct writer *writer, const char *key, const char *value);

/* These start a message. Its parameter list, or its result, is written next. */
void write_request(struct writer *writer, uint32_t id, const char *method);
void write_notification(struct writer *writer, const char *method);
void write_response(struct writer *writer, uint32_t id);

/* A whole response that carries an error. */
void write_failure(struct writer *writer, uint32_t id, const struct error *error);

/* The whole notification that tells why a connection is being ended. */
void write_fault(struct writer *writer, const struct error *error);

/* ---- Reading ---- */

enum message_kind { MESSAGE_REQUEST, MESSAGE_RESPONSE, MESSAGE_NOTIFICATION };

/* Points into the input and into the reader, and is valid until either changes. */
struct message {
    enum message_kind kind;
    size_t length;                   /* in bytes */
    uint32_t id;                     /* requests and responses */
    msgpack_object_str method;       /* requests and notifications */
    msgpack_object_array parameters; /* likewise */
    msgpack_object error, result;    /* responses */
};

/* Remembers how far it has scanned an incomplete message. */
struct reader {
    msgpack_zone zone;
    size_t scanned, objects;
    int depth;
    size_t remaining[WIRE_MAX_DEPTH + 1];
    msgpack_object short_objects[WIRE_SHORT_OBJECTS];
    bool has_used_zone;
};

/* If the data begins a successful response whose result is a bin of 64 KiB or more, gives the
 * number of bytes before the bin's own. Otherwise, or if there is too little to tell, 0. */
size_t read_bytes_response_head(const char *data, size_t size, uint32_t *id, size_t *count);

bool reader_init(struct reader *reader);
void reader_free(struct reader *reader);
void reader_restart(struct reader *reader); /* forgets an incomplete message */

/* msgpack-c may leave an empty string's address NULL, which C's functions do not take. Call this on
 * what it unpacks. */
void wire_point_empties(msgpack_object *object);

/* Decodes the message at the start of `data` and sets `*used` to its length. If it is incomplete
 * `*used` is 0: call again with the same bytes and more. Limits are checked before anything is
 * allocated. After an error the stream cannot go on. */
ad_status reader_next(struct reader *reader, const char *data, size_t size, struct message *message,
                      size_t *used, struct error *error);

/* Each of these is false, or NULL, if the object is NULL or of another kind. */
bool read_is_true(const msgpack_object *object);
bool read_int(const msgpack_object *object, int64_t *value);
bool read_string(const msgpack_object *object, char *text, size_t capacity); /* no NUL inside */
const msgpack_object *read_entry(const msgpack_object *map, const char *key);

static inline bool read_uint(const msgpack_object *object, uint64_t *value)
{
    if (!object || object->type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return false;
    *value = object->via.u64;
    return true;
}

static inline bool read_handle(const msgpack_object *object, uint32_t *handle)
{
    uint64_t value;
    if (!read_uint(object, &value) || value == 0 || value > WIRE_MAX_HANDLE)
        return false;
    *handle = (uint32_t)value;
    return true;
}

/* The item, or NULL if it is nil or the list is shorter. */
static inline const msgpack_object *read_item(const msgpack_object_array *list, size_t index)
{
    if (index >= list->size || list->ptr[index].type == MSGPACK_OBJECT_NIL)
        return NULL;
    return &list->ptr[index];
}

/* The error of a response or of an `error` notification. Returns its status, never AD_OK. */
ad_status read_error(const msgpack_object *object, struct error *error);

#endif
