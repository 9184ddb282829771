/* Uploads and downloads on either side of the chunk size, through the window and over TCP. */
#include "tests/client/fixture.h"

static void round_trip(ad_session *owner, size_t bytes)
{
    uint32_t *words = pattern(bytes / 4 + 1, (uint32_t)bytes);
    ad_array *x = ad_asarray(owner, words, AD_SHAPE((int64_t)bytes), AD_UINT8, NULL);
    check_bytes(x, words, bytes);
    ad_release(x);
    free(words);
}

static void check_views(ad_session *owner)
{
    enum { ROWS = 1031, COLUMNS = 1201, WORDS = ROWS * COLUMNS };
    uint32_t *words = pattern(WORDS, 3), *expected = pattern(WORDS, 0);
    ad_array *x = ad_asarray(owner, words, AD_SHAPE(ROWS, COLUMNS), AD_UINT32, NULL);
    check_bytes(ad_getitem(x, AD_INDEX(ad_range(1, AD_NONE))), words + COLUMNS,
                (WORDS - COLUMNS) * sizeof *words);

    for (size_t i = 0; i < WORDS; i++)
        expected[i] = words[i % ROWS * COLUMNS + i / ROWS];
    check_bytes(ad_matrix_transpose(x), expected, WORDS * sizeof *words);
    for (size_t i = 0; i < WORDS; i++)
        expected[i] = ~words[i];
    check_bytes(ad_bitwise_invert(x), expected, WORDS * sizeof *words);
    free(expected);
    free(words);
}

static void check_transport(ad_session *owner, int windows)
{
    round_trip(owner, 0);
    round_trip(owner, 1);
    round_trip(owner, MIB);
    assert_int_equal(windows_mapped(), 0);
    round_trip(owner, MIB + 1);
    round_trip(owner, 4 * MIB);
    round_trip(owner, 37 * MIB + 5);
    check_views(owner);
    assert_int_equal(windows_mapped(), windows);
    ad_disconnect(owner);
    assert_int_equal(windows_mapped(), 0);
}

static void bulk_data_goes_through_the_window(void **state)
{
    (void)state;
    check_transport(daemon_connect(&server), 1);
}

static void bulk_data_goes_over_tcp(void **state)
{
    (void)state;
    check_transport(connect_over_tcp(), 0);
}

struct reports {
    int count, endings;
    uint64_t stop_at;
    ad_transfer last;
};

static bool note_progress(void *context, const ad_transfer *transfer)
{
    struct reports *reports = context;
    assert_true(transfer->bytes_done == 0 || transfer->bytes_done >= reports->last.bytes_done);
    reports->count++;
    reports->endings += transfer->has_ended;
    reports->last = *transfer;
    return transfer->bytes_done < reports->stop_at;
}

static void check_reports(struct reports *reports, bool is_upload, int mebibytes)
{
    assert_int_equal(reports->count, mebibytes + 2);
    assert_int_equal(reports->endings, 1);
    assert_true(reports->last.has_ended && reports->last.is_upload == is_upload);
    assert_int_equal(reports->last.bytes, 20 * MIB);
    assert_int_equal(reports->last.bytes_done, mebibytes * MIB);
    *reports = (struct reports){.stop_at = reports->stop_at};
}

static void check_progress(ad_session *owner)
{
    uint32_t *words = pattern(5 * MIB, 5), *copy = pattern(5 * MIB, 0);
    struct reports reports = {.stop_at = UINT64_MAX};
    ad_set_progress(owner, note_progress, &reports);
    round_trip(owner, MIB);
    assert_int_equal(reports.count, 0);
    ad_array *x = ad_asarray(owner, words, AD_SHAPE(5 * MIB), AD_UINT32, NULL);
    check_reports(&reports, true, 20);

    ad_array *halves[] = {ad_getitem(x, AD_INDEX(ad_range(2 * MIB, AD_NONE))),
                          ad_getitem(x, AD_INDEX(ad_range(0, 2 * MIB)))};
    assert_int_equal(ad_download_many(2, halves, (void *[]){copy + 2 * MIB, copy}), AD_OK);
    assert_memory_equal(copy, words, 20 * MIB);
    check_reports(&reports, false, 20);
    assert_fails(ad_download_many(2, halves, (void *[]){copy, NULL}), AD_ERROR_VALUE, "data[1]");

    reports.stop_at = 3 * MIB;
    assert_fails(ad_download(x, copy, 20 * MIB), AD_ERROR_INTERRUPTED, "interrupted");
    check_reports(&reports, false, 3);
    assert_refused(ad_asarray(owner, words, AD_SHAPE(5 * MIB), AD_UINT32, NULL),
                   AD_ERROR_INTERRUPTED, "interrupted");
    check_reports(&reports, true, 3);
    ad_set_progress(owner, NULL, NULL);
    check_bytes(x, words, 20 * MIB);
    free(copy);
    free(words);
    ad_disconnect(owner);
}

static void a_callback_follows_and_stops_transfers(void **state)
{
    (void)state;
    check_progress(daemon_connect(&server));
    check_progress(connect_over_tcp());
}

static void a_transfer_can_be_retried_after_a_release(void **state)
{
    (void)state;
    struct daemon small;
    daemon_start(&small, (const char *[]){"--memory-limit", "12M", "--spill-limit", "0", NULL});
    ad_session *owner = daemon_connect(&small);
    uint32_t *words = pattern(2 * MIB, 4);
    ad_array *held = ad_asarray(owner, words, AD_SHAPE(2 * MIB), AD_UINT32, NULL);
    assert_non_null(held);
    assert_refused(ad_asarray(owner, words, AD_SHAPE(2 * MIB), AD_UINT32, NULL), AD_ERROR_MEMORY,
                   "out of memory");

    ad_array *pending = ad_arange(owner, 0, 2 * MIB, 1, AD_UINT32, NULL);
    for (int attempt = 0; attempt < 8; attempt++)
        assert_fails(ad_download(pending, words, 8 * MIB), AD_ERROR_MEMORY, "out of memory");
    ad_release(held);
    for (uint32_t i = 0; i < 2 * MIB; i++)
        words[i] = i;
    check_bytes(pending, words, 8 * MIB);
    free(words);
    ad_disconnect(owner);
    daemon_stop(&small);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(bulk_data_goes_through_the_window),
        SESSION_TEST(bulk_data_goes_over_tcp),
        SESSION_TEST(a_callback_follows_and_stops_transfers),
        SESSION_TEST(a_transfer_can_be_retried_after_a_release),
    };
    return cmocka_run_group_tests(tests, fixture_start, fixture_stop);
}
