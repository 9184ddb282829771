/* Mistakes that cost a result or a request, and leave the session going. libarrayd would catch
 * most of them itself, so they are sent raw. */
#include "tests/daemon/fixture.h"

struct mistake {
    const char *method, *parameters;
    ad_status status;
    const char *text;
};

static struct scene scene;
static struct raw client;

/* Array 1 is 0 to 11 in int32, array 2 its (3, 4) view, array 3 five float32 ones. */
static int set_up(void **state)
{
    (void)state;
    scene_start(&scene, NULL);
    raw_start(&client, scene.daemon.address, NULL);
    store(&client, 1, 48);
    raw_notify(&client, "reshape", "[[2], 1, [3, 4]]");
    raw_notify(&client, "ones", "[[3], [5], 'float32', '%s']", test_device());
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    raw_close(&client);
    scene_stop(&scene);
    return 0;
}

static void assert_marked(int handle, ad_status status, const char *text)
{
    raw_call(&client, "describe", "[%d]", handle);
    assert_raw_error(&client, status, text);
    raw_call(&client, "eval", "[[%d]]", handle);
    assert_raw_error(&client, status, text);
    raw_call(&client, "read", "[%d, 0, 4]", handle);
    assert_raw_error(&client, status, text);
}

static void a_bad_operation_marks_its_result_and_what_follows(void **state)
{
    (void)state;
    static const struct mistake rows[] = {
        {"add", "[[9], 2, 3]", AD_ERROR_SHAPE, "add: shapes (3, 4) and (5,) do not broadcast"},
        {"matmul", "[[9], 2, 2]", AD_ERROR_SHAPE, "matmul: shapes (3, 4) and (3, 4) do not fit"},
        {"reshape", "[[9], 1, [5]]", AD_ERROR_SHAPE, "cannot become (5,)"},
        {"zeros", "[[9], [-1]]", AD_ERROR_SHAPE, "negative extent"},
        {"zeros", "[[9], [4294967296, 4294967296]]", AD_ERROR_SHAPE, "more than 2^56"},
        {"zeros", "[[9], [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]]", AD_ERROR_SHAPE, "limit of 16"},
        {"asarray", "[[9], <0000>, [1], 'int32']", AD_ERROR_SHAPE, "needs 4 bytes, not 2"},
        {"bitwise_and", "[[9], 3, 3]", AD_ERROR_TYPE, "not defined for float32"},
        {"astype", "[[9], 1, 'float128']", AD_ERROR_TYPE, "a type's name"},
        {"add", "[[9], [1], [2]]", AD_ERROR_TYPE, "must be an array"},
        {"isclose", "[[9], [0.0], [2]]", AD_ERROR_TYPE, "must be an array"},
        {"allclose", "[[9], [0.0], [2]]", AD_ERROR_TYPE, "must be an array"},
        {"isin", "[[9], [0.0], [2]]", AD_ERROR_TYPE, "must be an array"},
        {"dot", "[[9], [0.0], [2]]", AD_ERROR_TYPE, "must be an array"},
        {"guarded_divide", "[[9], [0.0], [2]]", AD_ERROR_TYPE, "must be an array"},
        {"add", "[[9], 1, [4294967296]]", AD_ERROR_OVERFLOW, "does not fit int32"},
        {"sum", "[[9], 2, [2]]", AD_ERROR_AXIS, "axis 2 is out of range"},
        {"sum", "[[9], 2, [0, -2]]", AD_ERROR_AXIS, "is repeated"},
        {"permute_dims", "[[9], 2, [0]]", AD_ERROR_AXIS, "do not order"},
        {"getitem", "[[9], 2, [3]]", AD_ERROR_INDEX, "index 3 is out of range"},
        {"getitem", "[[9], 1, [[nil, nil, 0]]]", AD_ERROR_VALUE, "step cannot be 0"},
        {"to_device", "[[9], 1, 'tpu:0']", AD_ERROR_DEVICE, "no device 'tpu:0'"},
        {"negative", "[[9], 77]", AD_ERROR_HANDLE, "77"},
        {"negative", "[[9], 0]", AD_ERROR_HANDLE, "expected a handle"},
        {"negative", "[[9], 2097153]", AD_ERROR_HANDLE, "expected a handle"},
        {"negative", "[[9], 'one']", AD_ERROR_HANDLE, "expected a handle"},
        {"add", "[[9], 1]", AD_ERROR_VALUE, "is missing"},
        {"sum", "[[9], 1, 'all']", AD_ERROR_VALUE, "expected"},
        {"negative", "[[9], 1, true]", AD_ERROR_UNSUPPORTED, "at most 1 param"},
        {"teleport", "[[9], 1]", AD_ERROR_UNSUPPORTED, "teleport"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        raw_notify(&client, rows[i].method, "%s", rows[i].parameters);
        raw_notify(&client, "multiply", "[[10], 1, 9]");
        raw_notify(&client, "sum", "[[11], 10]");
        assert_marked(9, rows[i].status, rows[i].text);
        assert_marked(11, rows[i].status, rows[i].text);
        assert_int_equal(read_element(&client, 2, 11), 11);
        scene_check(&scene);
    }
}

static void a_bad_request_gets_an_error(void **state)
{
    (void)state;
    static const struct mistake rows[] = {
        {"teleport", "[]", AD_ERROR_UNSUPPORTED, "teleport"},
        {"status", "[1]", AD_ERROR_UNSUPPORTED, "param"},
        {"read", "[1, 0, 4, nil, 5]", AD_ERROR_UNSUPPORTED, "param"},
        {"read", "[77, 0, 4]", AD_ERROR_HANDLE, "77"},
        {"read", "[]", AD_ERROR_HANDLE, "handle"},
        {"read", "[1]", AD_ERROR_VALUE, "read"},
        {"read", "[1, 0, 49]", AD_ERROR_VALUE, "read"},
        {"read", "[1, -4, 4]", AD_ERROR_VALUE, "read"},
        {"read", "[1, 18446744073709551612, 8]", AD_ERROR_VALUE, "read"},
        {"eval", "[1]", AD_ERROR_VALUE, "eval"},
        {"eval", "[[1, 77]]", AD_ERROR_HANDLE, "77"},
        {"describe", "[77]", AD_ERROR_HANDLE, "77"},
        {"device_status", "['tpu:0']", AD_ERROR_DEVICE, "no device 'tpu:0'"},
        {"cancel", "['all']", AD_ERROR_VALUE, "cancel"},
        {"token_add", "[5]", AD_ERROR_VALUE, "token"},
        {"token_add", "['a b']", AD_ERROR_VALUE, "cannot name a token"},
        {"token_revoke", "['nobody']", AD_ERROR_VALUE, "no token named 'nobody'"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        raw_call(&client, rows[i].method, "%s", rows[i].parameters);
        assert_raw_error(&client, rows[i].status, rows[i].text);
        assert_int_equal(read_element(&client, 1, 11), 11);
        scene_check(&scene);
    }
}

static void handles_belong_to_one_session(void **state)
{
    (void)state;
    assert_int_equal(read_element(&client, 2, 5), 5);
    struct raw other;
    raw_start(&other, scene.daemon.address, NULL);
    raw_call(&other, "read", "[1, 0, 4]");
    assert_raw_error(&other, AD_ERROR_HANDLE, "not an array of this session");
    raw_notify(&other, "copy", "[[5], 1]");
    raw_call(&other, "eval", "[[5]]");
    assert_raw_error(&other, AD_ERROR_HANDLE, "not an array of this session");
    raw_notify(&other, "setitem", "[[1], 1, [], [-1]]");
    raw_notify(&other, "release", "[[], [1, 2, 3]]");
    store(&other, 1, 16);
    raw_close(&other);
    assert_int_equal(read_element(&client, 1, 11), 11);

    release(&client, 1);
    assert_marked(1, AD_ERROR_HANDLE, "not an array of this session");
    assert_int_equal(read_element(&client, 2, 11), 11);
}

static void a_failed_write_marks_its_target_until_overwritten(void **state)
{
    (void)state;
    raw_notify(&client, "copy", "[[4], 1]");
    raw_notify(&client, "setitem", "[[2], 2, [0], 3]");
    assert_marked(2, AD_ERROR_SHAPE, "setitem: shape (5,) does not broadcast to (4,)");
    assert_marked(1, AD_ERROR_SHAPE, "setitem");
    assert_int_equal(read_element(&client, 4, 11), 11);

    raw_notify(&client, "setitem", "[[1], 1, [[0, 11, 1]], [7]]");
    assert_marked(1, AD_ERROR_SHAPE, "setitem");
    raw_notify(&client, "setitem", "[[2], 2, ['...'], [8]]");
    assert_int_equal(read_element(&client, 1, 11), 8);

    raw_notify(&client, "teleport", "[[5]]");
    raw_notify(&client, "setitem", "[[1], 1, [0], 5]");
    assert_marked(2, AD_ERROR_UNSUPPORTED, "teleport");
    raw_notify(&client, "setitem", "[[1], 1, [], 4]");
    assert_int_equal(read_element(&client, 2, 11), 11);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_bad_operation_marks_its_result_and_what_follows),
        TEST(a_bad_request_gets_an_error),
        TEST(handles_belong_to_one_session),
        TEST(a_failed_write_marks_its_target_until_overwritten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
