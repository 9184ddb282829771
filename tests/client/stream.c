/* What the library sends and when, and what it makes of a daemon that misbehaves. Request ids
 * count up from hello's 1, so most answers are sent before the call that waits for them. */
#include "tests/client/mock.h"

#include <pthread.h>
#include <sys/socket.h>

static struct mock mock;

static int set_up(void **state)
{
    (void)state;
    struct error error;
    mock_listen(&mock);
    session = mock_connect(&mock, MOCK_HELLO("1", "mock"), &error);
    assert_non_null(session);
    ad_scope_begin();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    shutdown(mock.peer.socket, SHUT_RDWR);
    ad_scope_end();
    ad_disconnect(session);
    mock_close(&mock);
    return 0;
}

static void temporaries_wait_and_a_product_does_not(void **state)
{
    (void)state;
    ad_array *x = iota(MIB), *temporary = ad_negative(x), *y = ad_square(temporary);
    ad_release(temporary);
    ad_scope_begin();
    ad_abs(ad_add(x, ad_int(1)));
    ad_scope_end();
    assert_ok(ad_add_inplace(y, ad_int(1)));
    assert_string_equal(mock_drain(&mock), "");
    ad_matmul(y, y);
    assert_string_equal(mock_drain(&mock),
                        "arange negative square add abs release add setitem release matmul ");
}

static void small_products_share_a_batch(void **state)
{
    (void)state;
    ad_array *x = iota(MIB / 2);
    ad_matmul(x, x);
    assert_string_equal(mock_drain(&mock), "");
    ad_matmul(x, x);
    assert_string_equal(mock_drain(&mock), "arange matmul matmul ");
}

static void a_release_that_may_free_much_is_sent_at_once(void **state)
{
    (void)state;
    ad_array *small = iota(8), *large = iota(MIB), *view = ad_flip(large, AD_ALL_AXES);
    mock_send(&mock, "[1, 2, nil, nil]");
    assert_ok(ad_eval(AD_ARRAYS(small, large)));
    ad_array *reader = ad_sum(large, AD_ALL_AXES, 0);
    ad_release(small);
    ad_release(large);
    assert_string_equal(mock_drain(&mock), "arange arange flip eval ");
    ad_release(view);
    assert_string_equal(mock_drain(&mock), "sum release release release ");
    ad_release(reader); /* it may have been stored in the large value's place */
    assert_string_equal(mock_drain(&mock), "release ");

    ad_array *twice = iota(MIB);
    ad_negative(twice);
    ad_square(twice);
    ad_matmul(twice, twice);
    assert_string_equal(mock_drain(&mock), "arange negative square matmul ");
    ad_release(twice);
    assert_string_equal(mock_drain(&mock), "release ");
}

static void a_release_waits_while_an_unsent_result_needs_the_array(void **state)
{
    (void)state;
    ad_array *x = iota(MIB), *y = iota(MIB);
    mock_send(&mock, "[1, 2, nil, nil]");
    assert_ok(ad_eval(AD_ARRAYS(x, y)));
    assert_string_equal(mock_drain(&mock), "arange arange eval ");
    for (int i = 0; i < 2; i++) {
        ad_array *next = ad_add(x, x);
        ad_release(x);
        x = next;
    }
    assert_string_equal(mock_drain(&mock), "");
    ad_release(x);
    assert_string_equal(mock_drain(&mock), "add add release release ");

    ad_release(ad_negative(y));
    assert_string_equal(mock_drain(&mock), "");
    ad_release(y);
    assert_string_equal(mock_drain(&mock), "negative release release ");
}

static void a_release_is_left_out_only_if_the_array_has_no_views(void **state)
{
    (void)state;
    ad_array *x = iota(MIB);
    ad_release(ad_flip(x, AD_ALL_AXES));
    ad_release(ad_negative(x));
    ad_matmul(x, x);
    assert_string_equal(mock_drain(&mock), "arange flip release negative matmul ");
}

static void batches_grow_and_handles_stay_small(void **state)
{
    (void)state;
    static const int sizes[] = {32, 64, 128, 256, 256};
    for (size_t batch = 0; batch < COUNT(sizes); batch++) {
        int made = 0;
        for (; !raw_has_input(&mock.peer); made++)
            ad_release(iota(1));
        assert_int_equal(made, sizes[batch]);
        for (int i = 0; i < made; i++) {
            uint32_t handle = 0;
            mock_expect(&mock, "arange");
            assert_true(read_handle(mock.peer.message.parameters.ptr[0].via.array.ptr, &handle));
            assert_int_equal(handle, 1);
        }
    }
}

static void bad_answers_are_errors(void **state)
{
    static const struct {
        const char *message;
        ad_status status;
        const char *text;
    } cases[] = {
        {"[1, 2, nil, #9]", AD_ERROR_PROTOCOL, "answer to read is malformed"},
        {"[1, 2, nil, 'eight ch']", AD_ERROR_PROTOCOL, "answer to read is malformed"},
        {"[1, 2, 5, nil]", AD_ERROR_PROTOCOL, "malformed error"},
        {"[1, 9, nil, #8]", AD_ERROR_PROTOCOL, "never made"},
        {"[0, 2, 'read', []]", AD_ERROR_PROTOCOL, "sent a request"},
        {"'text'", AD_ERROR_PROTOCOL, "MessagePack-RPC"},
        {"[1, 2, {'code': 'index', 'message': 'late'}, nil]", AD_ERROR_INDEX, "late"},
        {"[2, 'error', [{'code': 'limit', 'message': 'why'}]]", AD_ERROR_CONNECTION, "why"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        int64_t value;
        mock_send(&mock, "[2, 'news', []]");
        mock_send(&mock, cases[i].message);
        assert_fails(ad_item_i64(iota(1), &value), cases[i].status, cases[i].text);
        tear_down(state);
        set_up(state);
    }
}

static void a_parting_error_is_read_after_a_failed_send(void **state)
{
    (void)state;
    mock_send(&mock, "[2, 'error', [{'code': 'denied', 'message': 'revoked'}]]");
    shutdown(mock.peer.socket, SHUT_RDWR);
    assert_fails(ad_eval(AD_ARRAYS(iota(1))), AD_ERROR_CONNECTION, "revoked");
}

static void a_bad_hello_names_the_address(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {MOCK_HELLO("2", "mock"), "version 2"},
        {"[1, 1, nil, nil]", "malformed"},
        {"[1, 1, nil, {'version': 1, 'session': 1, 'devices': [], 'default_device': 'cpu'}]",
         "malformed"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct error error;
        assert_null(mock_connect(&mock, cases[i][0], &error));
        assert_contains(error.text, cases[i][1]);
        assert_contains(error.text, mock.place.address);
    }
}

enum { BULK_BYTES = (1 << 20) + 2 };
static uint8_t bulk[BULK_BYTES];
static ad_status bulk_status;

static void *download_bulk(void *x)
{
    bulk_status = ad_download(x, bulk, sizeof bulk);
    return NULL;
}

static void *evaluate_one(void *unused)
{
    ad_array *x = iota(1);
    bulk_status = ad_eval(AD_ARRAYS(x));
    ad_release(x);
    return unused;
}

static pthread_t start_download_without_window(void)
{
    pthread_t thread;
    memset(bulk, 0xff, sizeof bulk);
    ad_array *x = ad_zeros(session, AD_SHAPE(BULK_BYTES), AD_UINT8, NULL);
    assert_int_equal(pthread_create(&thread, NULL, download_bulk, x), 0);
    mock_expect(&mock, "zeros");
    mock_expect(&mock, "window");
    mock_send(&mock, "[1, 2, {'code': 'limit', 'message': 'no window'}, nil]");
    for (int chunk = 0; chunk < 2; chunk++) {
        mock_expect(&mock, "read");
        assert_int_equal(mock.peer.message.parameters.size, 3);
    }
    return thread;
}

static void chunks_are_pipelined_and_answered_in_any_order(void **state)
{
    (void)state;
    const pthread_t thread = start_download_without_window();
    mock_send(&mock, "[1, 4, nil, <0102>]");
    mock_send(&mock, "[1, 3, nil, #1048576]");
    pthread_join(thread, NULL);
    assert_int_equal(bulk_status, AD_OK);
    assert_memory_equal(bulk + MIB - 1, "\0\1\2", 3);
}

static void an_answer_after_an_interrupt_is_dropped(void **state)
{
    (void)state;
    const pthread_t thread = start_download_without_window();
    ad_interrupt(session);
    pthread_join(thread, NULL);
    assert_int_equal(bulk_status, AD_ERROR_INTERRUPTED);
    assert_string_equal(mock_drain(&mock), "cancel cancel ");

    mock_send(&mock, "[1, 4, nil, <0102>]");
    mock_send(&mock, "[1, 5, nil, nil]");
    mock_send(&mock, "[1, 7, nil, nil]");
    assert_ok(ad_eval(AD_ARRAYS(iota(1))));
    assert_memory_equal(bulk + MIB, "\xff\xff", 2);
}

static void half_an_answer_before_an_interrupt_is_the_last_to_land(void **state)
{
    (void)state;
    static const char half[MIB / 2];
    const pthread_t thread = start_download_without_window();
    struct writer head = {0};
    write_response(&head, 3);
    write_bytes_head(&head, MIB);
    raw_send(&mock.peer, head.data, head.size);
    writer_free(&head);
    raw_send(&mock.peer, half, sizeof half); /* more than the socket holds */
    ad_interrupt(session);
    pthread_join(thread, NULL);
    assert_int_equal(bulk_status, AD_ERROR_INTERRUPTED);
    assert_int_equal(bulk[0], 0);

    memset(bulk, 0xff, sizeof bulk);
    pthread_t waiter;
    assert_int_equal(pthread_create(&waiter, NULL, evaluate_one, NULL), 0);
    raw_send(&mock.peer, half, sizeof half);
    mock_send(&mock, "[1, 7, nil, nil]");
    pthread_join(waiter, NULL);
    assert_int_equal(bulk_status, AD_OK);
    assert_null(memchr(bulk, 0, sizeof bulk));
}

static void *upload_chunk(void *unused)
{
    (void)unused;
    return ad_asarray(session, bulk, AD_SHAPE(MIB), AD_UINT8, NULL);
}

static void it_reads_while_its_write_is_blocked(void **state)
{
    (void)state;
    pthread_t thread;
    void *uploaded;
    assert_int_equal(pthread_create(&thread, NULL, upload_chunk, NULL), 0);
    mock_send(&mock, "[2, 'news', [#1048576]]");
    mock_expect(&mock, "asarray");
    pthread_join(thread, &uploaded);
    assert_non_null(uploaded);
    ad_release(uploaded);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    unsetenv("ARRAYD_DEVICE");
    const struct CMUnitTest tests[] = {
        TEST(temporaries_wait_and_a_product_does_not),
        TEST(a_release_that_may_free_much_is_sent_at_once),
        TEST(small_products_share_a_batch),
        TEST(a_release_waits_while_an_unsent_result_needs_the_array),
        TEST(a_release_is_left_out_only_if_the_array_has_no_views),
        TEST(batches_grow_and_handles_stay_small),
        TEST(bad_answers_are_errors),
        TEST(a_parting_error_is_read_after_a_failed_send),
        TEST(a_bad_hello_names_the_address),
        TEST(chunks_are_pipelined_and_answered_in_any_order),
        TEST(an_answer_after_an_interrupt_is_dropped),
        TEST(half_an_answer_before_an_interrupt_is_the_last_to_land),
        TEST(it_reads_while_its_write_is_blocked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
