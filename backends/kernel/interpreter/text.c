/* The interpreting kernel's source: its files, after lists made from the tables of proto/. */
#include "backends/kernel/interpreter/listing.h"

static void write_function(FILE *out, int function, ad_dtype from, ad_dtype to, const char *name,
                           int arity)
{
    const char *suffix = dtype_table[from].suffix;
    fprintf(out, " \\\n%s(X(%d, %s, %s k_as_%s(a)",
            from == AD_FLOAT64 || to == AD_FLOAT64 ? "K_WITH_F64" : "K_ALWAYS",
            function_number(function, from), dtype_table[to].suffix, name, suffix);
    if (arity == 2)
        fprintf(out, ", k_as_%s(b)", suffix);
    fputs(")))", out);
}

static void write_functions(FILE *out, ad_dtype type)
{
    const char *suffix = dtype_table[type].suffix;
    char name[64];
    for (int op = 0; op < OP_ELEMENTWISE_END; op++) {
        const struct op_info *info = &op_table[op];
        if (type == AD_FLOAT16 ? op != OP_nextafter : !dtype_is(type, info->kinds))
            continue;
        snprintf(name, sizeof name, "k_%s_%s(", info->name, suffix);
        write_function(out, op, type, info->result == RESULT_BOOL ? AD_BOOL : type, name,
                       info->arity);
    }
    for (ad_dtype to = AD_BOOL; to <= AD_FLOAT64; to++) {
        snprintf(name, sizeof name, "K_CAST(%s, %s,", dtype_table[to].suffix, suffix);
        write_function(out, FUNCTION_CAST + (int)to, type, to, name, 1);
    }
}

static void write_lists(FILE *out)
{
    fputs("#define K_SLOTS(X)", out);
    for (int slot = 0; slot < K_OPERANDS; slot++)
        fprintf(out, " X(%d)", slot);
    fputs("\n#define K_TYPES(X) K_WITH_F64(X(f64))", out);
    for (ad_dtype type = AD_BOOL; type < AD_FLOAT64; type++)
        fprintf(out, " X(%s)", dtype_table[type].suffix);
    fputs("\n#define K_FUNCTIONS(X)", out);
    for (ad_dtype type = AD_BOOL; type <= AD_FLOAT64; type++)
        write_functions(out, type);
    write_function(out, FUNCTION_PHILOX, AD_UINT64, AD_UINT64, "k_philox(", 2);
    write_function(out, FUNCTION_MULTIPLY_HIGH, AD_UINT64, AD_UINT64, "k_multiply_high(", 2);
    fputc('\n', out);
}

char *interpreter_source(enum kernel_dialect dialect, int group_size)
{
    return source_generate_file(dialect, group_size, write_lists, "machine_kernel.h");
}
