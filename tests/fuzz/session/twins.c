#include "tests/fuzz/session/twins.h"

#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/session/stage.h"
#include "tests/support/notation.h"
#include "tests/support/raw.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The answers to so many fit what the daemon keeps unread. Id 0 is for those that are ignored. */
enum { MOST_REQUESTS = 100 };

struct answer {
    bool has_come, has_succeeded;
    bool is_wrong; /* it failed because of the operations or their data, not for lack of anything */
    uint64_t digest; /* an integer is its own */
};

struct side {
    const char *name;
    struct raw raw;
    bool is_open;
    uint64_t session;
    struct writer output;
    struct answer answers[MOST_REQUESTS + 1];
};

static struct side sides[2] = {{.name = "session"}, {.name = "twin"}};
static struct side *const session = &sides[0], *const twin = &sides[1];
static struct expectation expectations[MOST_REQUESTS + 1];
static uint32_t request_count;
static struct writer latest; /* the message for both that is being written */

static void side_open(struct side *side, const char *hello)
{
    raw_open(&side->raw, stage_address());
    side->session = raw_figure(raw_result(&side->raw, "hello", "[%s]", hello), "session");
    side->is_open = true;
}

static void side_close(struct side *side)
{
    if (side->is_open)
        raw_close(&side->raw);
    side->is_open = false;
    writer_free(&side->output);
}

static void show(const char *mark, msgpack_object object)
{
    enum { SHOWN_BYTES = 64 };
    if (object.type == MSGPACK_OBJECT_BIN && object.via.bin.size > SHOWN_BYTES)
        object.via.bin.size = SHOWN_BYTES;
    printf("%s ", mark);
    msgpack_object_print(stdout, object);
    putchar('\n');
}

static void end_message(void)
{
    msgpack_unpacked unpacked = {0};
    if (fuzz_is_verbose && latest.size > 0 &&
        msgpack_unpack_next(&unpacked, latest.data, latest.size, NULL) == MSGPACK_UNPACK_SUCCESS)
        show("->", unpacked.data);
    msgpack_unpacked_destroy(&unpacked);
    for (int i = 0; i < 2; i++)
        if (sides[i].is_open)
            write_packed(&sides[i].output, latest.data, latest.size);
    writer_truncate(&latest, 0);
}

static void flush(void)
{
    end_message();
    for (int i = 0; i < 2 && sides[i].is_open; i++) {
        assert_false(sides[i].output.failed);
        raw_send(&sides[i].raw, sides[i].output.data, sides[i].output.size);
        writer_truncate(&sides[i].output, 0);
    }
}

__attribute__((no_sanitize("address", "undefined"))) static uint64_t
digest_of(msgpack_object_bin bytes, ad_dtype dtype)
{
    const ad_dtype part = dtype_part(dtype);
    const size_t size = (size_t)dtype_size(part);
    uint64_t digest = bytes.size;
    for (size_t i = 0; i + size <= bytes.size; i += size) {
        uint64_t bits = 0;
        memcpy(&bits, bytes.ptr + i, size);
        if (dtype_is(part, AD_KIND_FLOAT) && isnan(number_from_element(&bits, part).real))
            bits = UINT64_MAX;
        digest ^= part == AD_BOOL ? bits != 0 : bits;
        digest = fuzz_random(&digest);
    }
    return digest;
}

static void check_description(const msgpack_object *result, const struct array_type *type)
{
    char text[32];
    const msgpack_object_array shape = read_entry(result, "shape")->via.array;
    assert_int_equal(shape.size, type->layout.ndim);
    for (size_t axis = 0; axis < shape.size; axis++)
        assert_int_equal(shape.ptr[axis].via.i64, type->layout.shape[axis]);
    assert_true(read_string(read_entry(result, "dtype"), text, sizeof text));
    assert_string_equal(text, dtype_name(type->dtype));
    assert_true(read_string(read_entry(result, "device"), text, sizeof text));
    assert_string_equal(text, stage_devices.items[type->device].name);
    assert_int_equal(read_is_true(read_entry(result, "writable")), !type->read_only);
}

/* Returns whether the next response is to one of the listed requests. */
static bool receive(struct side *side)
{
    const struct message *message = &side->raw.message;
    const struct error *error = &side->raw.error;
    if (!raw_receive(&side->raw) || message->kind != MESSAGE_RESPONSE)
        fail_msg("the %s has been ended: %s", side->name, error->text);
    /* On the CPU this means that a backend or library was given something that it refuses. */
    if (error->status == AD_ERROR_BACKEND)
        fail_msg("%s", error->text);
    if (message->id == 0)
        return false;
    if (fuzz_is_verbose) {
        printf("<- %s %" PRIu32, side->name, message->id);
        show("", error->status == AD_OK ? message->result : message->error);
    }

    assert_in_range(message->id, 1, request_count);
    const struct expectation *expected = &expectations[message->id];
    struct answer *answer = &side->answers[message->id];
    assert_false(answer->has_come);
    const bool is_accident = error->status == AD_ERROR_MEMORY || error->status == AD_ERROR_LIMIT ||
                             error->status == AD_ERROR_INTERRUPTED;
    *answer = (struct answer){true, error->status == AD_OK, error->status != AD_OK && !is_accident,
                              message->result.via.u64};
    if (answer->has_succeeded && expected->kind == EXPECT_REFUSAL)
        fail_msg("request %" PRIu32 " succeeded after a call that a client refuses", message->id);
    if (answer->has_succeeded && expected->kind == EXPECT_DESCRIPTION)
        check_description(&message->result, &expected->type);
    if (expected->kind == EXPECT_AGREEMENT && message->result.type == MSGPACK_OBJECT_BIN)
        answer->digest = digest_of(message->result.via.bin, expected->type.dtype);
    return true;
}

static bool contradicts(const struct answer *a, const struct answer *b)
{
    return a->has_succeeded && (b->has_succeeded ? a->digest != b->digest : b->is_wrong);
}

void twins_settle(void)
{
    flush();
    for (int i = 0; i < 2; i++) {
        memset(sides[i].answers, 0, sizeof sides[i].answers);
        for (uint32_t count = 0; sides[i].is_open && count < request_count;)
            count += receive(&sides[i]);
    }
    for (uint32_t id = 1; id <= request_count; id++) {
        const struct answer *own = &session->answers[id], *other = &twin->answers[id];
        if (expectations[id].kind == EXPECT_AGREEMENT &&
            (contradicts(own, other) || contradicts(other, own)))
            fail_msg("the session and its twin differ in request %" PRIu32, id);
    }
    request_count = 0;
}

bool twins_await_size(int64_t *size)
{
    const struct answer *own = &session->answers[request_count];
    const struct answer *other = &twin->answers[request_count];
    twins_settle();
    if (!own->has_succeeded || !other->has_succeeded || own->digest != other->digest)
        side_close(twin);
    *size = (int64_t)own->digest;
    return own->has_succeeded;
}

void twins_open(void)
{
    request_count = 0;
    side_open(session, "{'version': 1}");
}

void twins_close(void)
{
    flush();
    side_close(session);
    side_close(twin);
    writer_free(&latest);
}

#define SNAPSHOT_KEY "#16"

void twins_fork(void)
{
    char hello[96];
    twins_settle();
    side_close(twin);
    write_notation(twins_notify("snapshot"), "[[], " SNAPSHOT_KEY "]");
    flush();
    snprintf(hello, sizeof hello, "{'version': 1, 'inherit': [%" PRIu64 ", " SNAPSHOT_KEY "]}",
             session->session);
    side_open(twin, hello);
}

struct writer *twins_notify(const char *method)
{
    end_message();
    write_notification(&latest, method);
    return &latest;
}

struct writer *twins_request(const char *method, const struct expectation *expectation)
{
    if (request_count == MOST_REQUESTS)
        twins_settle();
    end_message();
    expectations[++request_count] = *expectation;
    write_request(&latest, request_count, method);
    return &latest;
}

void twins_store(uint32_t handle)
{
    end_message();
    if (!twin->is_open)
        return;
    write_request(&twin->output, 0, "eval");
    write_array(&twin->output, 1);
    write_ints(&twin->output, 1, &(int64_t){handle});
}

void twins_cancel(void)
{
    end_message();
    write_request(&latest, 0, "cancel");
    write_ints(&latest, 1, &(int64_t){request_count});
}
