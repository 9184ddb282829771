/* The scanner that measures a message before msgpack-c may see it. */
#include "proto/wire.h"
#include "client/src/reply.h"
#include "proto/wire_short.h"
#include "tests/support/harness.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(rows) (sizeof(rows) / sizeof(rows)[0])
#define BYTES(text)              \
    {                            \
        (text), sizeof(text) - 1 \
    }
#define START "\x93\x02\xa1m\x91" /* of [2, "m", [one parameter]] */

struct bytes {
    const char *data;
    size_t size;
};

static struct reader reader;
static struct message message;
static struct error error;

/* Scans a copy of exactly this size, so that a sanitizer sees any read past its end. */
static ad_status feed(const char *data, size_t size, size_t *used)
{
    char *copy = malloc(size);
    assert_non_null(copy);
    memcpy(copy, data, size);
    const ad_status status = reader_next(&reader, copy, size, &message, used, &error);
    free(copy);
    return status;
}

static ad_status feed_afresh(const char *data, size_t size, size_t *used)
{
    assert_true(reader_init(&reader));
    const ad_status status = feed(data, size, used);
    reader_free(&reader);
    return status;
}

/* One object in each format of the MessagePack specification. */
/* clang-format off */
static const struct bytes objects[] = {
    BYTES("\x00"), BYTES("\x7f"), BYTES("\xe0"), BYTES("\xff"),
    BYTES("\xc0"), BYTES("\xc2"), BYTES("\xc3"),
    BYTES("\x80"), BYTES("\x82wxyz"), BYTES("\x90"), BYTES("\x9fghijklmnopqrstu"),
    BYTES("\xa0"), BYTES("\xb1ghijklmnopqrstuvw"),
    BYTES("\xc4\2\xc1\xc1"), BYTES("\xc5\0\2xy"), BYTES("\xc6\0\0\0\2xy"),
    BYTES("\xc7\2txy"), BYTES("\xc8\0\2txy"), BYTES("\xc9\0\0\0\2txy"),
    BYTES("\xcawxyz"), BYTES("\xcbstuvwxyz"),
    BYTES("\xccz"), BYTES("\xcdyz"), BYTES("\xcewxyz"), BYTES("\xcfstuvwxyz"),
    BYTES("\xd0z"), BYTES("\xd1yz"), BYTES("\xd2wxyz"), BYTES("\xd3stuvwxyz"),
    BYTES("\xd4tz"), BYTES("\xd5tyz"), BYTES("\xd6twxyz"), BYTES("\xd7tstuvwxyz"),
    BYTES("\xd8tklmnopqrstuvwxyz"),
    BYTES("\xd9\2xy"), BYTES("\xda\0\2xy"), BYTES("\xdb\0\0\0\2xy"),
    BYTES("\xdc\0\2xy"), BYTES("\xdd\0\0\0\2xy"), BYTES("\xde\0\1xy"), BYTES("\xdf\0\0\0\1xy"),
    BYTES("\x92\x91\x90\x81\x90\x80"),
};
/* clang-format on */

static void every_format_is_measured_however_it_arrives(void **state)
{
    (void)state;
    assert_true(reader_init(&reader));
    for (size_t i = 0; i < COUNT(objects); i++) {
        char data[64] = START;
        const size_t size = strlen(START) + objects[i].size;
        memcpy(data + strlen(START), objects[i].data, objects[i].size);
        data[size] = '\xc1'; /* what follows is not this message's business */
        size_t used;
        for (size_t part = 1; part <= size; part++) {
            assert_int_equal(feed(data, part, &used), AD_OK);
            assert_int_equal(used, part == size ? size : 0);
        }
        assert_int_equal(feed(data, size + 1, &used), AD_OK);
        assert_int_equal(used, size);
        assert_int_equal(message.kind, MESSAGE_NOTIFICATION);
        assert_int_equal(message.parameters.size, 1);
    }
    reader_free(&reader);
}

static void bad_messages_are_refused_from_their_first_bytes(void **state)
{
    (void)state;
    static const struct {
        struct bytes bytes;
        ad_status status;
        const char *text;
    } rows[] = {
        {BYTES("G"), AD_ERROR_PROTOCOL, "0x47"},
        {BYTES("\x81"), AD_ERROR_PROTOCOL, "0x81"},
        {BYTES(START "\xc1"), AD_ERROR_PROTOCOL, "0xc1"},
        {BYTES(START "\xc6\xff\xff\xff\xff"), AD_ERROR_LIMIT, "longer"},
        {BYTES(START "\xc9\xff\xff\xff\xff"), AD_ERROR_LIMIT, "longer"},
        {BYTES("\xdd\xff\xff\xff\xff"), AD_ERROR_LIMIT, "objects"},
        {BYTES(START "\xdf\x80\0\0\0"), AD_ERROR_LIMIT, "objects"},
        {BYTES("\x90"), AD_ERROR_PROTOCOL, "is not"},
        {BYTES("\x93\x03\xa1m\x90"), AD_ERROR_PROTOCOL, "is not"},
        {BYTES("\x93\x00\xa1m\x90"), AD_ERROR_PROTOCOL, "is not"},
        {BYTES("\x93\x02\x01\x90"), AD_ERROR_PROTOCOL, "is not"},
        {BYTES("\x93\x02\xa1m\xc0"), AD_ERROR_PROTOCOL, "is not"},
        {BYTES("\x94\x00\xff\xa1m\x90"), AD_ERROR_PROTOCOL, "is not"},
        {BYTES("\x94\x00\xcf\0\0\0\1\0\0\0\0\xa1m\x90"), AD_ERROR_PROTOCOL, "is not"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        size_t used;
        assert_int_equal(feed_afresh(rows[i].bytes.data, rows[i].bytes.size, &used),
                         rows[i].status);
        assert_int_equal(used, 0);
        assert_contains(error.text, rows[i].text);
    }
}

static void fill_bytes(struct writer *writer, size_t excess)
{
    static const char zeros[WIRE_MAX_MESSAGE];
    write_bytes(writer, zeros, WIRE_MAX_MESSAGE - writer->size - 5 + excess);
}

static void fill_objects(struct writer *writer, size_t excess)
{
    const size_t count = WIRE_MAX_OBJECTS - 5 + excess;
    write_array(writer, count);
    for (size_t i = 0; i < count; i++)
        write_nil(writer);
}

static void fill_depth(struct writer *writer, size_t excess)
{
    for (size_t depth = 2; depth < WIRE_MAX_DEPTH + excess; depth++)
        write_array(writer, 1);
    write_nil(writer);
}

static void limits_are_exact(void **state)
{
    (void)state;
    static void (*const fills[])(struct writer *, size_t) = {fill_bytes, fill_objects, fill_depth};
    for (size_t i = 0; i < COUNT(fills); i++) {
        for (size_t excess = 0; excess < 2; excess++) {
            struct writer writer = {0};
            size_t used;
            write_notification(&writer, "m");
            write_array(&writer, 1);
            fills[i](&writer, excess);
            assert_int_equal(feed_afresh(writer.data, writer.size, &used),
                             excess ? AD_ERROR_LIMIT : AD_OK);
            assert_int_equal(used, excess ? 0 : writer.size);
            writer_free(&writer);
        }
    }
}

/* Whatever the scanner takes for a whole message, msgpack-c must end at the same byte. */
static void damaged_messages_end_where_the_library_says(void **state)
{
    (void)state;
    const char sound[] = START "\x95\x81\xa1k\xcd\1\2\xc4\3xyz\xdc\0\2\xc0\xc3\xd4tz\xcawxyz";
    int accepted = 0;
    for (size_t damage = 0; damage < 256 * sizeof sound; damage++) {
        char data[sizeof sound + 32] = {0};
        memcpy(data, sound, sizeof sound);
        data[damage / 256] = (char)(damage % 256);
        size_t used, end = 0;
        assert_int_not_equal(feed_afresh(data, sizeof data, &used), AD_ERROR_MEMORY);
        if (used == 0)
            continue;
        accepted++;
        msgpack_unpacked unpacked;
        msgpack_unpacked_init(&unpacked);
        assert_int_equal(msgpack_unpack_next(&unpacked, data, sizeof data, &end),
                         MSGPACK_UNPACK_SUCCESS);
        msgpack_unpacked_destroy(&unpacked);
        assert_int_equal(used, end);
    }
    assert_true(accepted > 1000);
}

static void short_messages_mean_what_the_library_says(void **state)
{
    (void)state;
    const char sound[] = START "\x99\x91\x90\xc0\xa2xy\xcbstuvwxyz\xd0\x80\xcd\xff\xfe\xd2\x7fxyz"
                               "\xd3\x80tuvwxyz\xc4\2xy";
    int accepted = 0;
    for (size_t damage = 0; damage < 256 * sizeof sound; damage++) {
        char data[sizeof sound + 32] = {0};
        memcpy(data, sound, sizeof sound);
        data[damage / 256] = (char)(damage % 256);
        msgpack_object read[WIRE_SHORT_OBJECTS];
        const size_t used = wire_read_short((const uint8_t *)data, sizeof data, read);
        if (used == 0)
            continue;
        accepted++;
        size_t end = 0;
        msgpack_unpacked unpacked;
        msgpack_unpacked_init(&unpacked);
        assert_int_equal(msgpack_unpack_next(&unpacked, data, sizeof data, &end),
                         MSGPACK_UNPACK_SUCCESS);
        assert_int_equal(used, end);
        assert_true(msgpack_object_equal(read[0], unpacked.data) ||
                    !msgpack_object_equal(unpacked.data, unpacked.data)); /* NaN */
        msgpack_unpacked_destroy(&unpacked);
        assert_int_equal(wire_read_short((const uint8_t *)data, used - 1, read), 0);
    }
    assert_true(accepted > 5000);
}

static void the_head_of_a_large_response_is_known_early(void **state)
{
    (void)state;
    static const uint32_t ids[] = {0, 127, 128, 255, 256, 65535, 65536, UINT32_MAX};
    static const char body[1 << 16];
    for (size_t i = 0; i < COUNT(ids); i++) {
        struct writer writer = {0};
        uint32_t id;
        size_t count;
        write_response(&writer, ids[i]);
        write_bytes(&writer, body, sizeof body);
        assert_int_equal(read_bytes_response_head(writer.data, 13, &id, &count),
                         writer.size - sizeof body);
        assert_true(id == ids[i] && count == sizeof body);
        assert_int_equal(read_bytes_response_head(writer.data, 5, &id, &count), 0);

        writer_truncate(&writer, 0);
        write_failure(&writer, ids[i], &(struct error){AD_ERROR_VALUE, "no"});
        assert_int_equal(read_bytes_response_head(writer.data, writer.size, &id, &count), 0);
        writer_free(&writer);
    }
}

static void a_kept_empty_string_has_an_address(void **state)
{
    (void)state;
    struct reply reply = {0};
    const msgpack_object empty = {MSGPACK_OBJECT_STR, {.str = {0, ""}}};
    assert_int_equal(reply_keep(&reply, &empty, &(struct error){0}), AD_OK);
    assert_non_null(reply_result(&reply)->via.str.ptr);
    reply_free(&reply);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_is_measured_however_it_arrives),
        cmocka_unit_test(bad_messages_are_refused_from_their_first_bytes),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(a_kept_empty_string_has_an_address),
        cmocka_unit_test(the_head_of_a_large_response_is_known_early),
        cmocka_unit_test(damaged_messages_end_where_the_library_says),
        cmocka_unit_test(short_messages_mean_what_the_library_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
