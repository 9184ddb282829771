/* What the planner makes of ordinary calls, seen in launches and bytes. */
#include "tests/daemon/fixture.h"

/* Small enough for one slice and, by rows, for one stage on every device. */
enum { ROWS = 512, COLUMNS = 16, SIZE = ROWS * COLUMNS };
enum { LARGE = 1 << 21, LARGE_BYTES = LARGE * sizeof(int32_t) };

static struct daemon server;
static ad_session *session;

static uint64_t figure(const char *name)
{
    uint64_t value = 0;
    assert_ok(ad_device_counter(session, NULL, name, &value));
    return value;
}

static int64_t item(ad_array *x)
{
    int64_t value = 0;
    assert_ok(ad_item_i64(x, &value));
    return value;
}

static int64_t element(ad_array *x, int64_t position)
{
    return item(ad_getitem(ad_reshape(x, AD_SHAPE(-1)), AD_INDEX(ad_at(position))));
}

/* int32 0, 1, 2... */
static ad_array *stored_iota(int64_t size)
{
    ad_array *x = ad_arange(session, 0, size, 1, AD_INT32, NULL);
    assert_ok(ad_eval(1, &x));
    return x;
}

static ad_array *chain(ad_array *x)
{
    return ad_subtract(ad_multiply(ad_add(x, ad_int(1)), ad_abs(ad_negative(x))), ad_int(3));
}

static ad_array *views_and_broadcasts(ad_array *x)
{
    ad_array *turned = ad_matrix_transpose(ad_multiply(ad_flip(x, AD_AXES(0)), ad_int(2)));
    return ad_add(turned, ad_arange(session, 0, ROWS, 1, AD_INT32, NULL));
}

static ad_array *reduced_chain(ad_array *x)
{
    return ad_max(chain(x), AD_AXES(1), 0);
}

static ad_array *updates(ad_array *x)
{
    for (int turn = 0; turn < 5; turn++)
        assert_ok(ad_add_inplace(x, ad_int(turn)));
    return x;
}

static ad_array *centred(ad_array *x)
{
    return ad_subtract(x, ad_max(x, AD_AXES(1), AD_KEEPDIMS));
}

static ad_array *view_alone(ad_array *x)
{
    return ad_flip(x, AD_ALL_AXES);
}

static void expressions_fuse_and_store_no_temporaries(void **state)
{
    (void)state;
    static const struct {
        ad_array *(*build)(ad_array *x);
        uint64_t launches, new_buffers;
        int64_t second_element;
    } rows[] = {
        {chain, 1, 1, 2 * 1 - 3},
        {views_and_broadcasts, 1, 1, 2 * (ROWS - 2) * COLUMNS + 1},
        {reduced_chain, 1, 1, 32 * 31 - 3},
        {updates, 1, 0, 1 + 10},
        {centred, 1, 2, 1 - 15},
        {view_alone, 0, 0, SIZE - 2},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        ad_scope_begin();
        ad_array *x = ad_reshape(stored_iota(SIZE), AD_SHAPE(ROWS, COLUMNS));
        const uint64_t launches = figure("launches");
        ad_array *result = rows[i].build(x);
        assert_int_equal(figure("launches"), launches);
        assert_ok(ad_eval(1, &result));
        assert_ok(ad_eval(1, &result));
        assert_int_equal(figure("launches") - launches, rows[i].launches);
        assert_int_equal(figure("buffers_in_use"), 1 + rows[i].new_buffers);
        assert_int_equal(element(result, 1), rows[i].second_element);
        ad_scope_end();
    }
}

static void results_evaluated_together_share_a_pass(void **state)
{
    (void)state;
    ad_array *x = ad_reshape(stored_iota(SIZE), AD_SHAPE(ROWS, COLUMNS));
    ad_array *least = ad_min(x, AD_AXES(1), 0), *most = ad_max(x, AD_AXES(1), 0);
    const uint64_t launches = figure("launches");
    assert_ok(ad_eval(AD_ARRAYS(least, most)));
    assert_int_equal(figure("launches") - launches, 1);
    assert_int_equal(element(least, 2), 32);
    assert_int_equal(element(most, 2), 47);
}

static void numbers_and_extents_compile_nothing_new(void **state)
{
    (void)state;
    uint64_t compilations = 0;
    for (int64_t turn = 0; turn < 4; turn++) {
        ad_array *y = ad_multiply(stored_iota(1000 + turn), ad_int(3 + turn));
        assert_ok(ad_eval(1, &y));
        assert_int_equal(element(y, 7), 7 * (3 + turn));
        while (figure("kernels_pending"))
            sleep_ms(10);
        if (turn == 0)
            compilations = figure("compilations");
    }
    assert_int_equal(figure("compilations"), compilations);
}

/* The limit has no room for a second large array, so a copy would fail. */
static void writes_are_in_place(void **state)
{
    (void)state;
    ad_array *x = stored_iota(LARGE);
    ad_array *second = ad_negative(x);
    assert_fails(ad_eval(1, &second), AD_ERROR_MEMORY, "out of memory");
    ad_release(second);

    ad_array *odd = ad_getitem(x, AD_INDEX(ad_slice(1, AD_NONE, 2)));
    assert_ok(ad_add_inplace(x, ad_int(1)));
    assert_ok(ad_multiply_inplace(odd, ad_int(2)));
    assert_ok(ad_eval(1, &x));
    const uint64_t launches = figure("launches");
    assert_ok(ad_setitem(x, AD_INDEX(ad_at(4)), ad_int(-1)));
    assert_ok(ad_eval(1, &x));
    assert_int_equal(figure("launches") - launches, 1);
    assert_int_equal(figure("bytes_in_use"), LARGE_BYTES);
    assert_int_equal(element(x, 2), 3);
    assert_int_equal(element(x, 3), 8);
    assert_int_equal(element(x, 4), -1);
}

static void a_small_reader_goes_before_a_write_instead_of_a_copy(void **state)
{
    (void)state;
    ad_array *x = stored_iota(LARGE);
    ad_array *most = ad_max(x, AD_ALL_AXES, 0);
    assert_ok(ad_setitem(x, AD_INDEX(ad_at(4)), ad_int(INT32_MAX)));
    assert_int_equal(element(x, 4), INT32_MAX);
    assert_int_equal(item(most), LARGE - 1);
}

static void pending_values_do_not_pin_released_arrays(void **state)
{
    (void)state;
    ad_array *results[3][2];
    for (size_t turn = 0; turn < COUNT(results); turn++) {
        ad_scope_begin();
        ad_array *x = stored_iota(LARGE);
        results[turn][0] = ad_keep(ad_max(ad_add(x, ad_uint(turn)), AD_ALL_AXES, 0));
        results[turn][1] = ad_keep(ad_getitem(x, AD_INDEX(ad_at((int64_t)turn))));
        ad_scope_end();
        assert_in_range(figure("bytes_in_use"), 1, LARGE_BYTES / 100);
    }
    for (size_t turn = 0; turn < COUNT(results); turn++) {
        assert_int_equal(item(results[turn][0]), LARGE - 1 + turn);
        assert_int_equal(item(results[turn][1]), turn);
        ad_release(results[turn][0]);
        ad_release(results[turn][1]);
    }
}

static void a_loop_that_never_reads_runs_in_bounded_memory(void **state)
{
    (void)state;
    enum { TURNS = 20000 };
    ad_array *x = ad_keep(stored_iota(SIZE));
    const uint64_t launches = figure("launches");
    for (int turn = 0; turn < TURNS; turn++) {
        ad_scope_begin();
        ad_array *next = ad_keep(ad_add(x, ad_int(1)));
        ad_scope_end();
        ad_release(x);
        x = next;
    }
    assert_in_range(figure("launches") - launches, TURNS / 1000, TURNS / 10);
    assert_in_range(figure("buffers_in_use"), 1, 2);
    assert_int_equal(element(x, 5), 5 + TURNS);
    ad_release(x);
}

static void what_nobody_reads_is_never_computed(void **state)
{
    (void)state;
    ad_array *x = stored_iota(SIZE);
    const uint64_t launches = figure("launches");
    ad_scope_begin();
    assert_non_null(ad_sum(chain(x), AD_ALL_AXES, 0));
    ad_scope_end();
    ad_release(x);
    assert_int_equal(figure("launches"), launches);
    assert_int_equal(figure("bytes_in_use"), 0);
}

static int enter(void **state)
{
    (void)state;
    daemon_start(&server, FLAGS("--memory-limit", "12M", "--spill-limit", "0"));
    session = daemon_connect(&server);
    ad_scope_begin();
    return 0;
}

static int leave(void **state)
{
    (void)state;
    ad_scope_end();
    assert_int_equal(figure("bytes_in_use"), 0);
    ad_disconnect(session);
    daemon_stop(&server);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter, leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(expressions_fuse_and_store_no_temporaries),
        TEST(results_evaluated_together_share_a_pass),
        TEST(numbers_and_extents_compile_nothing_new),
        TEST(writes_are_in_place),
        TEST(a_small_reader_goes_before_a_write_instead_of_a_copy),
        TEST(pending_values_do_not_pin_released_arrays),
        TEST(a_loop_that_never_reads_runs_in_bounded_memory),
        TEST(what_nobody_reads_is_never_computed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
