#include "daemon/admin/quantity.h"
#include "tests/support/harness.h"

#define COUNT(rows) (sizeof(rows) / sizeof(rows)[0])
#define GIB ((uint64_t)1 << 30)

struct row {
    const char *text;
    uint64_t value;
};

static void sizes_take_binary_units_and_shares(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {"0", 0},           {"4096", 4096},
        {"17 B", 17},       {"2k", 2048},
        {"3 MB", 3 << 20},  {"8G", 8 * GIB},
        {"8 GiB", 8 * GIB}, {"8gi", 8 * GIB},
        {".5G", GIB / 2},   {"1.5g", GIB + GIB / 2},
        {"2T", 2048 * GIB}, {"80%", 800},
        {"12.5 %", 125},    {"100%", 1000},
        {"0%", 0},          {"9007199254740993", 9007199254740993},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct amount amount;
        if (!quantity_amount(rows[i].text, &amount))
            fail_msg("refused %s", rows[i].text);
        assert_int_equal(amount_of(amount, 1000), rows[i].value);
    }
    assert_true(amount_of((struct amount){.is_share = true, .share = 1}, UINT64_MAX) == UINT64_MAX);
}

static void other_sizes_are_refused(void **state)
{
    (void)state;
    static const char *const rows[] = {"",
                                       "G",
                                       ".",
                                       "-1",
                                       "+1",
                                       "1e3",
                                       "0x10",
                                       "inf",
                                       "1.2.3G",
                                       "8 GG",
                                       "8iB",
                                       "8G x",
                                       "101%",
                                       "80%%",
                                       "1,5G",
                                       "0.8",
                                       "4.096 B",
                                       "8192P",
                                       "18446744073709551616"};
    struct amount amount;
    for (size_t i = 0; i < COUNT(rows); i++)
        if (quantity_amount(rows[i], &amount))
            fail_msg("took %s", rows[i]);
}

static void durations_are_milliseconds(void **state)
{
    (void)state;
    static const struct row rows[] = {{"0", 0},        {"250ms", 250},   {"5", 5000},
                                      {"5 S", 5000},   {"0.1s", 100},    {"10m", 600000},
                                      {"2h", 7200000}, {"1d", 86400000}, {"0.0001s", 1}};
    uint64_t value;
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_true(quantity_duration(rows[i].text, &value));
        assert_int_equal(value, rows[i].value);
    }
    static const char *const refused[] = {"", "s", "-5s", "5 weeks", "1h30m", "9999999999999999d"};
    for (size_t i = 0; i < COUNT(refused); i++)
        assert_false(quantity_duration(refused[i], &value));
}

static void counts_are_digits_alone(void **state)
{
    (void)state;
    uint64_t value;
    assert_true(quantity_count("04096", &value));
    assert_int_equal(value, 4096);
    static const char *const refused[] = {"", "1.0", "4k", "-1", "1 ", "9223372036854775808"};
    for (size_t i = 0; i < COUNT(refused); i++)
        assert_false(quantity_count(refused[i], &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_take_binary_units_and_shares),
        cmocka_unit_test(other_sizes_are_refused),
        cmocka_unit_test(durations_are_milliseconds),
        cmocka_unit_test(counts_are_digits_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
