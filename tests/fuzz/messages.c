/* The decoder of messages and calls. It must agree with msgpack-c, and with itself however the
 * bytes are cut up. */
#include "proto/compose/composer.h"
#include "proto/wire_short.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

/* msgpack_object_equal would find a NaN unlike itself. */
static void require_same(msgpack_object a, msgpack_object b)
{
    msgpack_sbuffer packed[2] = {{0}, {0}};
    assert_int_equal(a.type, b.type);
    msgpack_pack_object(&(msgpack_packer){&packed[0], msgpack_sbuffer_write}, a);
    msgpack_pack_object(&(msgpack_packer){&packed[1], msgpack_sbuffer_write}, b);
    assert_int_equal(packed[0].size, packed[1].size);
    assert_memory_equal(packed[0].data, packed[1].data, packed[0].size);
    msgpack_sbuffer_destroy(&packed[0]);
    msgpack_sbuffer_destroy(&packed[1]);
}

static void require_as_unpacked(msgpack_object object, const char *data, size_t length)
{
    msgpack_unpacked unpacked = {0};
    size_t offset = 0;
    assert_int_equal(msgpack_unpack_next(&unpacked, data, length, &offset), MSGPACK_UNPACK_SUCCESS);
    assert_int_equal(offset, length);
    require_same(object, unpacked.data);
    msgpack_unpacked_destroy(&unpacked);
}

static msgpack_object natural(uint64_t value)
{
    return (msgpack_object){MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = value}};
}

static void check_envelope(const struct message *message, const char *data)
{
    msgpack_object items[4] = {natural(message->kind), natural(message->id), message->error,
                               message->result};
    const uint32_t count = message->kind == MESSAGE_NOTIFICATION ? 3 : 4;
    if (message->kind != MESSAGE_RESPONSE) {
        assert_non_null(message->method.ptr);
        items[count - 2] = (msgpack_object){MSGPACK_OBJECT_STR, {.str = message->method}};
        items[count - 1] = (msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = message->parameters}};
    }
    require_as_unpacked((msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {count, items}}}, data,
                        message->length);
}

static void check_response(const struct message *message, const char *data)
{
    struct error error;
    assert_int_not_equal(read_error(&message->error, &error), AD_OK);
    uint32_t id;
    size_t count;
    const size_t head = read_bytes_response_head(data, message->length, &id, &count);
    if (head == 0)
        return;
    assert_int_equal(id, message->id);
    assert_int_equal(message->result.type, MSGPACK_OBJECT_BIN);
    assert_int_equal(count, message->result.via.bin.size);
    assert_int_equal(head + count, message->length);
    if (count > 0) /* msgpack-c points empty bytes at their length */
        assert_ptr_equal(data + head, message->result.via.bin.ptr);
}

/* The rules get what only the decoder can give them, such as a list that is longer than its store.
 * A handle stands for an array whose type and shape depend on the number. */
static void check_call(enum op op, const msgpack_object_array *parameters)
{
    static const struct device_list devices = {.count = 2,
                                               .items = {{"cpu", true}, {"opencl:0", false}}};
    static const int64_t shape[] = {3, 3, 1, 0};
    struct array_type types[DTYPE_END - 1];
    for (int i = 0; i < DTYPE_END - 1; i++) {
        types[i] = (struct array_type){.dtype = (ad_dtype)(i + 1)};
        layout_init(&types[i].layout, i % 5, shape);
    }
    struct call call;
    struct call_storage storage;
    struct error error;
    if (call_decode(op, parameters, &devices, &call, &storage, &error) == AD_OK) {
        for (int i = 0; i < call_argument_count(&call); i++) {
            struct argument *argument = call_argument(&call, i);
            if (argument->kind == ARGUMENT_ARRAY)
                argument->type = &types[argument->handle % FUZZ_COUNT(types)];
        }
        if (call_is_composed(&call)) {
            struct composer composer = {.devices = &devices};
            composer_run(&composer, &call);
            composer_end(&composer);
        } else {
            call_check(&call, &devices, &(struct outcome){0}, &error);
        }
    }
    free(call.arrays);
}

/* Offers more and more, each time in a new place, until there is a message or an error. */
static ad_status read_in_pieces(struct reader *reader, const char *data, size_t size, size_t *used)
{
    struct message message;
    struct error error;
    ad_status status = AD_OK;
    *used = 0;
    for (size_t offered = 0; status == AD_OK && *used == 0 && offered < size;) {
        offered += 1 + offered / 8;
        offered = offered < size ? offered : size;
        char *copy = memcpy(malloc(offered), data, offered);
        status = reader_next(reader, copy, offered, &message, used, &error);
        free(copy);
    }
    return status;
}

static void run(const uint8_t *bytes, size_t size)
{
    const char *data = (const char *)bytes;
    msgpack_object objects[WIRE_SHORT_OBJECTS];
    const size_t length = wire_read_short(bytes, size, objects);
    if (length > 0)
        require_as_unpacked(objects[0], data, length);

    struct reader whole, piecewise;
    assert_true(reader_init(&whole) && reader_init(&piecewise));
    for (size_t used = 1, also_used; used > 0; data += used, size -= used) {
        struct message message = {0};
        struct error error;
        enum op op;
        const ad_status status = reader_next(&whole, data, size, &message, &used, &error);
        assert_int_not_equal(status, AD_ERROR_MEMORY); /* msgpack-c refused what the scan let by */
        assert_int_equal(read_in_pieces(&piecewise, data, size, &also_used), status);
        assert_int_equal(also_used, used);
        if (used == 0)
            break;
        check_envelope(&message, data);
        if (message.kind == MESSAGE_RESPONSE)
            check_response(&message, data);
        else if (op_from_name(message.method.ptr, message.method.size, &op))
            check_call(op, &message.parameters);
    }
    reader_free(&whole);
    reader_free(&piecewise);
}

static const char *sample_of(char letter)
{
    static const char letters[] = "xonXkbiufwsatd";
    /* clang-format off */
    static const char *const samples[] = {
        "12", "11", "[2.5]", "[12, 2]", "[nil, [0, nil, -1], '...', {'array': 1, 'count': 2}]",
        "#36", "1", "7", "true", "'ij,jk'", "[3, 3]", "[-1]", "'float32'", "'cpu'"};
    /* clang-format on */
    return samples[strchr(letters, letter) - letters];
}

static void list_seeds(fuzz_input *take)
{
    static const char *const seeds[] = {
        "[0, 1, 'hello', [{'version': 1, 'key': #32}]] [0, 4294967295, 'read', [3, 0, 4]]",
        "[1, 200, {'code': 'shape', 'message': 'no'}, nil] [1, 70000, nil, <0000a040>]",
        "[2, 'add', [[1], [-9223372036854775808], [18446744073709551615]]]",
        "[2, 'add', [[70000], [-200, 0.5], [false]]] [2, 'release', [[], [-40000, -3000000000]]]",
        "[2, 'deep', [[[[[[[]]]]]]]] [2, 'deeper', [[[[[[[[]]]]]]]]]",
        "[2, 'zeros', [[1], [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]]]",
        "[2, '', [{}]]",
        NULL,
    };
    static const uint8_t bin_32[] = {0x94, 1, 0xcc, 200, 0xc0, 0xc6, 0, 0, 0, 3, 1, 2, 3};
    static const uint8_t empty[] = {0x94, 1, 0xce, 0, 1, 0, 0, 0xc0, 0xc6, 0, 0, 0, 0};
    fuzz_take_notations(take, seeds);
    take(bin_32, sizeof bin_32);
    take(empty, sizeof empty);
    for (int op = 0; op < OP_COUNT; op++) {
        char text[512], *end = stpcpy(stpcpy(text, "[2, '"), op_table[op].name);
        end = stpcpy(end, "', [[1]");
        for (const char *letter = op_table[op].signature; *letter; letter++)
            if (*letter != '|')
                end = stpcpy(stpcpy(end, ", "), sample_of(*letter));
        stpcpy(end, "]]");
        fuzz_take_notations(take, (const char *[]){text, NULL});
    }
}

const struct fuzz_target fuzz_target = {.run = run, .list_seeds = list_seeds, .variants = 40};
