/* Prints docs/operations.md from the tables of operations. */
#include "proto/op.h"

#include <stdio.h>
#include <string.h>

struct row {
    const char *name, *signature, *names, *summary;
};

struct elementwise_row {
    const char *name, *operands, *kinds, *others, *result;
};

#define ROW(name, signature, names, summary) {#name, signature, names, summary},
#define CORE_ROW(name, signature, names, summary, rule) {#name, signature, names, summary},
#define UNARY_ROW(name, kinds, others, result) {#name, "x", #kinds, #others, #result},
#define BINARY_ROW(name, kinds, others, result) {#name, "a, b", #kinds, #others, #result},

static const char introduction[] =
    "# Operations\n\n"
    "<!-- Made by tools/reference.c from the tables in proto/. Run ./run reference to renew it. "
    "-->\n\n"
    "Each row is a method of the [protocol](protocol.md#operations), with its parameters in wire "
    "order.\nThe C library has it as `ad_NAME`, and the [Python package](python.md) under the "
    "standard's or NumPy's\nname. It means what its namesake does in the Python Array API 2025.12, "
    "or else in NumPy 2.\n\n"
    "Parameters in brackets may be left out. An *operand* is an array or a number. There is one "
    "result,\nunless an arrow names others.\n";

static const char *kind_of(char letter)
{
    static const char *const kinds[128] = {
        ['x'] = "array",   ['o'] = "operand", ['n'] = "number", ['X'] = "arrays",
        ['i'] = "integer", ['u'] = "integer", ['f'] = "bool",   ['s'] = "integers",
        ['a'] = "axes",    ['t'] = "dtype",   ['d'] = "device", ['k'] = "index",
        ['b'] = "bytes",   ['w'] = "text",
    };
    return kinds[letter & 127];
}

/* A bar ends a cell of a table, even inside a code span. */
static void print_last_cell(const char *text)
{
    printf(" | ");
    for (; *text; text++)
        printf("%s%c", *text == '|' ? "\\" : "", *text);
    printf(" |\n");
}

/* Returns false unless there is a name for each letter of the signature. */
static bool print_row(const struct row *row)
{
    const char *names = row->names;
    bool is_first = true;
    printf("| `%s` |", row->name);
    for (const char *letter = row->signature; *letter; letter++) {
        if (*letter == '|')
            continue;
        const int length = (int)strcspn(names, " ");
        const char *kind = kind_of(*letter);
        if (length == 0 || *names == '-' || !kind)
            return false;
        const bool opens = letter > row->signature && letter[-1] == '|';
        printf("%s %s`%.*s`", is_first ? "" : ",", opens ? "[" : "", length, names);
        if (strncmp(names, kind, (size_t)length) != 0 || kind[length])
            printf(" %s", kind);
        names += length + (names[length] == ' ');
        is_first = false;
    }
    if (strchr(row->signature, '|'))
        printf("]");
    if (*names)
        printf(" → `%s`", names + strspn(names, "-> "));
    print_last_cell(row->summary);
    return !*names || *names == '-';
}

static bool print_table(const char *heading, const struct row *rows)
{
    printf("\n%s\n\n| Name | Parameters | Result |\n|---|---|---|\n", heading);
    for (; rows->name; rows++) {
        if (!print_row(rows)) {
            fprintf(stderr, "%s: the names do not match the signature\n", rows->name);
            return false;
        }
    }
    return true;
}

static const char *in_words(const char *constant, const char *const (*words)[2])
{
    while ((*words)[0] && strcmp((*words)[0], constant) != 0)
        words++;
    return (*words)[0] ? (*words)[1] : constant;
}

static void print_elementwise(const struct elementwise_row *rows)
{
    static const char *const kinds[][2] = {{"ANY", "all"},
                                           {"BOOL", "bool"},
                                           {"BITS", "bool, integer"},
                                           {"INTEGER", "integer"},
                                           {"FLOAT", "float"},
                                           {"INEXACT", "float, complex"},
                                           {"REAL", "integer, float"},
                                           {"ORDERED", "bool, integer, float"},
                                           {"NUMERIC", "integer, float, complex"},
                                           {0}};
    static const char *const others[][2] = {
        {"REJECT", ""},
        {"FLOAT", "bool and integers as the narrowest float that holds them"},
        {"DOUBLE", "bool and integers as float64"},
        {"INT8", "bool as int8"},
        {"BOOL", "any type as bool"},
        {0}};
    static const char *const results[][2] = {
        {"SAME", "that type"}, {"BOOL", "bool"}, {"PART", "its real type"}, {0}};
    printf("\n## Elementwise\n\nOperands broadcast and promote. One of `a` and `b` may be a "
           "number.\n\n| Name | Computes in | Also takes | Gives |\n|---|---|---|---|\n");
    for (; rows->name; rows++) {
        const char *own = in_words(rows->kinds, kinds);
        const bool only_bool = strstr(own, "integer") && strcmp(rows->others, "FLOAT") == 0;
        printf("| `%s(%s)` | %s | %s | %s |\n", rows->name, rows->operands, own,
               only_bool ? "bool as float16" : in_words(rows->others, others),
               in_words(rows->result, results));
    }
}

int main(void)
{
    static const struct row core[] = {CORE_OPS(CORE_ROW){0}}, composed[] = {COMPOSED_OPS(ROW){0}},
                            sized[] = {SIZED_OPS(ROW){0}};
    static const struct elementwise_row elementwise[] = {AD_UNARY_OPS(UNARY_ROW)
                                                             AD_BINARY_OPS(BINARY_ROW){0}};
    printf("%s", introduction);
    const bool is_whole =
        print_table("## Creation, reductions and views", core) &&
        print_table("## Composed operations\n\nThese are built from the others, and fuse like "
                    "their parts.",
                    composed) &&
        print_table("## Results whose size depends on data\n\nThese wait for the device. On the "
                    "wire they are [requests](protocol.md#sized-operations).",
                    sized);
    print_elementwise(elementwise);
    return !is_whole;
}
