#include "daemon/admin/quantity.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Leaves room to add two values, or one to a clock. */
#define LARGEST ((long double)INT64_MAX)

/* Returns the unit after the number, or NULL if there is no number. strtod would also take signs,
 * exponents, hexadecimal and "inf". */
static const char *read_decimal(const char *text, long double *value)
{
    long double digits = 0, scale = 1;
    bool has_digit = false, has_point = false;
    for (; isdigit((unsigned char)*text) || (*text == '.' && !has_point); text++) {
        if (*text == '.') {
            has_point = true;
            continue;
        }
        has_digit = true;
        digits = digits * 10 + (*text - '0');
        scale *= has_point ? 10 : 1;
    }
    *value = digits / scale;
    return has_digit && *value <= LARGEST ? text + strspn(text, " \t") : NULL;
}

/* Rounds up, so that a tiny value does not turn into 0, which can mean "never". */
static bool to_integer(long double value, uint64_t *result)
{
    if (value > LARGEST)
        return false;
    *result = value > 0 && value < 1 ? 1 : (uint64_t)roundl(value);
    return true;
}

bool quantity_count(const char *text, uint64_t *count)
{
    long double value;
    return !text[strspn(text, "0123456789")] && read_decimal(text, &value) &&
           to_integer(value, count);
}

bool quantity_amount(const char *text, struct amount *amount)
{
    static const char prefixes[] = "kmgtp";
    long double value;
    const char *unit = read_decimal(text, &value);
    if (!unit)
        return false;
    *amount = (struct amount){.is_share = strcmp(unit, "%") == 0};
    if (amount->is_share) {
        amount->share = (double)(value / 100);
        return value <= 100;
    }

    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    if (prefix) {
        value = ldexpl(value, 10 * (int)(prefix - prefixes + 1));
        unit += tolower((unsigned char)unit[1]) == 'i' ? 2 : 1;
    } else if (value != floorl(value)) {
        return false; /* 0.8 is meant as a share, and 1.5 or 4.096 has lost its unit */
    }
    return (!*unit || strcasecmp(unit, "b") == 0) && to_integer(value, &amount->bytes);
}

bool quantity_duration(const char *text, uint64_t *milliseconds)
{
    static const struct {
        const char *name;
        int milliseconds;
    } units[] = {{"ms", 1},      {"", 1000},     {"s", 1000},    {"m", 60000},
                 {"min", 60000}, {"h", 3600000}, {"d", 86400000}};
    long double value;
    const char *unit = read_decimal(text, &value);
    for (size_t i = 0; unit && i < sizeof units / sizeof units[0]; i++)
        if (strcasecmp(unit, units[i].name) == 0)
            return to_integer(value * units[i].milliseconds, milliseconds);
    return false;
}

uint64_t amount_of(struct amount amount, uint64_t whole)
{
    if (!amount.is_share)
        return amount.bytes;
    return amount.share >= 1 ? whole : (uint64_t)(amount.share * (double)whole);
}
