#include "client/src/npy_type.h"

#include "proto/dtype.h"

#include <stdio.h>
#include <stdlib.h>

#define COUNT(table) (sizeof(table) / sizeof *(table))

static const struct {
    char letter;
    int kind;
} kinds[] = {{'b', AD_KIND_BOOL},
             {'i', AD_KIND_SIGNED},
             {'u', AD_KIND_UNSIGNED},
             {'f', AD_KIND_FLOAT},
             {'c', AD_KIND_COMPLEX}};

/* The letters and names of C's types, as on 64-bit Linux. Our own types' names are NumPy's too. */
static const struct {
    const char *code, *letters, *names[5];
} aliases[] = {
    {"b1", "?", {"bool_"}},
    {"i1", "b", {"byte"}},
    {"u1", "B", {"ubyte"}},
    {"i2", "h", {"short"}},
    {"u2", "H", {"ushort"}},
    {"i4", "i", {"intc"}},
    {"u4", "I", {"uintc"}},
    {"i8", "lqnp", {"int", "int_", "intp", "long", "longlong"}},
    {"u8", "LQNP", {"uint", "uintp", "ulong", "ulonglong"}},
    {"f2", "e", {"half"}},
    {"f4", "f", {"single"}},
    {"f8", "d", {"double", "float"}},
    {"c8", "F", {"csingle"}},
    {"c16", "D", {"cdouble", "complex"}},
    {"f16", "g", {"longdouble", "float128"}},
    {"c32", "G", {"clongdouble", "complex256"}},
    {"O", "", {"object", "object_"}},
    {"S", "ac", {"bytes", "bytes_", "str", "str_", "unicode"}},
    {"M8", "", {"datetime64", "timedelta64"}},
    {"V", "", {"void"}},
};

static const struct {
    const char *starts[4], *holds, *remedy;
} strangers[] = {
    {{"O"}, "pickled Python objects", "save an array of numbers instead"},
    {{"S", "U", "T", "a"}, "strings", "save an array of numbers instead"},
    {{"M", "m"}, "dates or durations", "convert them with astype('int64')"},
    {{"f12", "f16"}, "long doubles", "convert them with astype('float64')"},
    {{"c24", "c32"}, "complex long doubles", "convert them with astype('complex128')"},
    {{"V"}, "raw records, or a type from outside NumPy such as bfloat16", "convert them first"},
};

static const char *without_order(const char *text)
{
    return *text && strchr("<>|=", *text) ? text + 1 : text;
}

/* Gives a kind's letter and a size. A name takes no byte order, and a date's may end in a unit. */
static const char *find_code(const char *text)
{
    const char *code = without_order(text);
    const size_t length = strcspn(text, "[");
    for (size_t i = 0; i < COUNT(aliases); i++) {
        if (strlen(code) == 1 && strchr(aliases[i].letters, *code))
            return aliases[i].code;
        const bool fits = !text[length] || aliases[i].code[0] == 'M';
        for (size_t j = 0; fits && j < COUNT(aliases[i].names) && aliases[i].names[j]; j++)
            if (text_equals(text, length, aliases[i].names[j]))
                return aliases[i].code;
    }
    return code;
}

static ad_dtype find_dtype(const char *code)
{
    for (size_t i = 0; i < COUNT(kinds); i++) {
        if (*code != kinds[i].letter)
            continue;
        char *end;
        const long size = strtol(code + 1, &end, 10);
        if (!*end && size > 0 && size <= dtype_size(AD_COMPLEX128))
            return dtype_find(kinds[i].kind, (int)size);
    }
    return AD_AUTO;
}

ad_status npy_type_structured(struct error *error)
{
    return error_set(error, AD_ERROR_FILE,
                     "it holds a structured array; save each field as a file of its own");
}

static ad_status refuse(const char *text, const char *code, struct error *error)
{
    if (strpbrk(text, ",(") || (*code >= '0' && *code <= '9'))
        return npy_type_structured(error);
    const struct phrase shown = text_escape(text, strlen(text));
    for (size_t i = 0; i < COUNT(strangers); i++)
        for (size_t j = 0; j < COUNT(strangers[i].starts) && strangers[i].starts[j]; j++)
            if (strncmp(code, strangers[i].starts[j], strlen(strangers[i].starts[j])) == 0)
                return error_set(error, AD_ERROR_FILE, "it holds %s ('%s'); %s", strangers[i].holds,
                                 shown.text, strangers[i].remedy);
    return error_set(error, AD_ERROR_FILE,
                     "its element type '%s' is unknown; write it again with numpy.save",
                     shown.text);
}

ad_status npy_type_parse(const char *text, ad_dtype *dtype, bool *big_endian, struct error *error)
{
    const char *code = find_code(text);
    *big_endian = *text == '>';
    *dtype = dtype_from_name(text, strlen(text));
    if (*dtype == AD_AUTO)
        *dtype = find_dtype(code);
    return *dtype == AD_AUTO ? refuse(text, code, error) : AD_OK;
}

struct phrase npy_type_spell(ad_dtype dtype)
{
    size_t kind = 0;
    while (kind < COUNT(kinds) - 1 && !dtype_is(dtype, kinds[kind].kind))
        kind++;
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%c%c%d", dtype_size(dtype) == 1 ? '|' : '<',
             kinds[kind].letter, dtype_size(dtype));
    return phrase;
}
