/* The files here are built from the format's definition, without the library's help. */
#include "tests/client/fixture.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER(type, order, shape) \
    "{'descr': '" type "', 'fortran_order': " order ", 'shape': " shape ", }"

static struct daemon_path path;

static void put_file(const void *start, size_t start_bytes, const void *data, size_t bytes)
{
    path = daemon_file(&server, "array.npy");
    FILE *file = fopen(path.text, "wbe");
    assert_non_null(file);
    assert_int_equal(fwrite(start, 1, start_bytes, file), start_bytes);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
}

static void put_npy(int version, const char *header, const void *data, size_t bytes)
{
    char start[512] = "\x93NUMPY";
    const int prefix = version == 1 ? 10 : 12;
    const int length = (prefix + (int)strlen(header) + 1 + 63) / 64 * 64 - prefix;
    start[6] = (char)version;
    start[8] = (char)(length & 0xff);
    start[9] = (char)(length >> 8);
    snprintf(start + prefix, sizeof start - (size_t)prefix, "%-*s\n", length - 1, header);
    put_file(start, (size_t)prefix + (size_t)length, data, bytes);
}

static void check_saves_the_same(ad_array *x)
{
    const struct daemon_path copy = daemon_file(&server, "copy.npy");
    char output[256];
    assert_ok(ad_save(x, copy.text));
    assert_int_equal(
        run_program((const char *[]){"cmp", path.text, copy.text, NULL}, output, sizeof output), 0);
}

static void every_type_loads_and_saves(void **state)
{
    (void)state;
    static const struct {
        const char *code;
        ad_dtype dtype;
    } types[] = {
        {"|b1", AD_BOOL},      {"|i1", AD_INT8},        {"<i2", AD_INT16},   {"<i4", AD_INT32},
        {"<i8", AD_INT64},     {"|u1", AD_UINT8},       {"<u2", AD_UINT16},  {"<u4", AD_UINT32},
        {"<u8", AD_UINT64},    {"<f2", AD_FLOAT16},     {"<f4", AD_FLOAT32}, {"<f8", AD_FLOAT64},
        {"<c8", AD_COMPLEX64}, {"<c16", AD_COMPLEX128},
    };
    uint32_t *words = pattern(24, 1);
    for (size_t i = 0; i < COUNT(types); i++) {
        char header[128];
        snprintf(header, sizeof header, HEADER("%s", "False", "(2, 3)"), types[i].code);
        const size_t bytes = 6 * strtoul(types[i].code + 2, NULL, 10);
        const void *data = types[i].dtype == AD_BOOL ? "\1\0\0\1\1\0" : (const char *)words;
        put_npy(1, header, data, bytes);
        ad_array *x = ad_load(session, path.text);
        check_bytes(x, data, bytes);
        assert_int_equal(ad_dtype_of(x), types[i].dtype);
        check_saves_the_same(x);
    }
    free(words);
}

static void scalars_and_empty_arrays_keep_their_shapes(void **state)
{
    (void)state;
    static const char *const headers[] = {HEADER("<i2", "False", "()"),
                                          HEADER("<i2", "False", "(1,)"),
                                          HEADER("<i2", "False", "(3, 0)")};
    for (int ndim = 0; ndim < 3; ndim++) {
        put_npy(1, headers[ndim], "\7", ndim < 2 ? 2 : 0);
        ad_array *x = ad_load(session, path.text);
        assert_int_equal(total(x), ndim < 2 ? 7 : 0);
        assert_int_equal(ad_ndim(x), ndim);
        check_saves_the_same(x);
    }
}

static void versions_orders_and_spellings_load(void **state)
{
    (void)state;
    for (int version = 1; version <= 3; version++) {
        put_npy(version, HEADER("|u1", "True", "(2, 1, 3)"), "\1\2\3\4\5\6", 6);
        ad_array *x = ad_load(session, path.text);
        assert_elements(x, uint8_t, 1, 3, 5, 2, 4, 6);
        assert_int_equal(ad_shape(x)[0], 2);
    }
    put_npy(1, "{\"shape\":(2L,),\"descr\":\">u2\",\"fortran_order\":False}", "\1\2\3\4", 4);
    assert_elements(ad_load(session, path.text), uint16_t, 0x0102, 0x0304);
    put_npy(1, HEADER(">c8", "False", "(1,)"), "\x3f\x80\0\0\xc0\0\0\0", 8);
    assert_elements(ad_load(session, path.text), float, 1, -2);
}

static void large_files_stream_over_both_transports(void **state)
{
    (void)state;
    enum { WORDS = 1500001 };
    uint32_t *words = pattern(WORDS, 2), *swapped = pattern(WORDS, 0);
    for (size_t i = 0; i < WORDS; i++)
        swapped[i] = __builtin_bswap32(words[i]);
    ad_session *sessions[] = {session, connect_over_tcp()};
    for (size_t i = 0; i < COUNT(sessions); i++) {
        put_npy(1, HEADER(">u4", "False", "(1500001,)"), swapped, WORDS * sizeof *words);
        ad_array *x = ad_load(sessions[i], path.text);
        check_bytes(x, words, WORDS * sizeof *words);
        put_npy(1, HEADER("<u4", "False", "(1500001,)"), words, WORDS * sizeof *words);
        check_saves_the_same(x);
    }
    ad_disconnect(sessions[1]);
    free(swapped);
    free(words);
}

static void bad_headers_name_their_cause(void **state)
{
    (void)state;
    static const struct {
        int version;
        const char *header, *cause;
    } cases[] = {
        {1, HEADER("<f8", "False", "(3,)"), "truncated: shape (3,) of float64 needs 24 bytes"},
        {1, HEADER("<f8", "False", "(1000000000000,)"), "truncated"},
        {1, HEADER("<f8", "False", "(99999999999999999999, 2)"), "too large"},
        {1, HEADER("<f8", "False", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)"), "16 dimensions"},
        {1, HEADER("|O", "False", "(1,)"), "pickled"},
        {1, HEADER("<U5", "False", "(1,)"), "'<U5'"},
        {1, HEADER("<f16", "False", "(1,)"), "'<f16'"},
        {1, HEADER("", "False", "(1,)"), "element type"},
        {1, "{'descr': [('a', '<i4')], 'fortran_order': False, 'shape': (1,), }", "structured"},
        {1, HEADER("<f8", "False", "(-1,)"), "malformed"},
        {1, HEADER("<f8", "False", "(1 1)"), "malformed"},
        {1, HEADER("<f8", "Maybe", "(1,)"), "malformed"},
        {1, "{'descr': '<f8', 'shape': (1,)}", "malformed"},
        {1, "{'descr': '<f8", "malformed"},
        {4, HEADER("<f8", "False", "(1,)"), "version is 4.0"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        put_npy(cases[i].version, cases[i].header, "01234567", 8);
        assert_refused(ad_load(session, path.text), AD_ERROR_FILE, cases[i].cause);
        assert_contains(ad_last_error(), path.text);
    }
}

static void other_files_are_recognised(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "empty"},
        {"PK\3\4\x14", ".npz"},
        {"x,y\n1,2\n", "CSV"},
        {"\x80\4\x95", "pickle"},
        {"\177ELF\2\1", "not a .npy file"},
        {"\x93NUM", "truncated"},
        {"\x93NUMPY\1\1\x76\1{'de", "version is 1.1"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        put_file(cases[i][0], strlen(cases[i][0]), "", 0);
        assert_refused(ad_load(session, path.text), AD_ERROR_FILE, cases[i][1]);
    }
    put_file("\x93NUMPY\1\0", 8, "\x76\1{'de", 6);
    assert_refused(ad_load(session, path.text), AD_ERROR_FILE, "truncated within its header");
    put_file("\x93NUMPY\2\0", 8, "\xff\xff\xff\xff", 4);
    assert_refused(ad_load(session, path.text), AD_ERROR_FILE, "claims a length of 4.0 GiB");
    assert_refused(ad_load(session, server.folder), AD_ERROR_FILE, "directory");
    unlink(path.text);
    assert_refused(ad_load(session, path.text), AD_ERROR_FILE, "No such file");
}

static void a_failed_save_leaves_the_old_file(void **state)
{
    (void)state;
    put_file("old", 3, "", 0);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2 * MIB, limit.rlim_max});
    const ad_status status = ad_save(iota(MIB), path.text);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_fails(status, AD_ERROR_FILE, "too large");

    char text[16];
    glob_t found;
    read_file(path.text, text, sizeof text);
    assert_string_equal(text, "old");
    assert_int_equal(glob(daemon_file(&server, ".arrayd*").text, 0, NULL, &found), GLOB_NOMATCH);
    assert_fails(ad_save(iota(1), daemon_file(&server, "no/folder").text), AD_ERROR_FILE,
                 "No such file");
    assert_int_equal(total(iota(4)), 6);
}

static void saving_keeps_links_and_permissions(void **state)
{
    (void)state;
    const struct daemon_path link = daemon_file(&server, "link.npy");
    put_file("old", 3, "", 0);
    assert_int_equal(chmod(path.text, 0660), 0);
    assert_int_equal(symlink(path.text, link.text), 0);
    assert_ok(ad_save(iota(4), link.text));

    struct stat facts;
    assert_int_equal(stat(path.text, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0660);
    assert_elements(ad_load(session, path.text), int64_t, 0, 1, 2, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(every_type_loads_and_saves),
        SESSION_TEST(scalars_and_empty_arrays_keep_their_shapes),
        SESSION_TEST(versions_orders_and_spellings_load),
        SESSION_TEST(large_files_stream_over_both_transports),
        SESSION_TEST(bad_headers_name_their_cause),
        SESSION_TEST(other_files_are_recognised),
        SESSION_TEST(a_failed_save_leaves_the_old_file),
        SESSION_TEST(saving_keeps_links_and_permissions),
    };
    return cmocka_run_group_tests(tests, fixture_start, fixture_stop);
}
