#include "backends/kernel/source.h"

#include "backends/kernel/embedded.h"
#include "proto/text.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_FILES = 128, REDUCING_CODES = 1 << CODE_REDUCE | 1 << CODE_FOLD };

static const char *const dialect_files[] = {
    [DIALECT_CUDA] = "cuda.h", [DIALECT_OPENCL] = "opencl.h"};

static const struct {
    const char *file;
    enum op combine;
} reductions[] = {
    [REDUCE_SUM] = {"fold.inc", OP_add},       [REDUCE_PROD] = {"fold.inc", OP_multiply},
    [REDUCE_MIN] = {"fold.inc", OP_minimum},   [REDUCE_MAX] = {"fold.inc", OP_maximum},
    [REDUCE_ARGMIN] = {"search.inc", OP_less}, [REDUCE_ARGMAX] = {"search.inc", OP_greater},
};

struct writer {
    FILE *out;
    char *text;
    size_t length;
    const struct kernel_variant *variant;
    const struct instruction *code;
    bool included[MAX_FILES];
};

static const char *suffix(int type)
{
    return dtype_table[type].suffix;
}

static int find_file(const char *name, size_t length)
{
    int index = 0;
    while (embedded_files[index].name && !text_equals(name, length, embedded_files[index].name))
        index++;
    assert(embedded_files[index].name && index < MAX_FILES);
    return index;
}

/* Copies a file and, in their places, those that it includes in quotes. OpenCL has no portable way
 * to hand a compiler headers, and the disk cache wants the whole text. A header is copied once. */
static void copy_file(struct writer *writer, const char *name, size_t length)
{
    const int index = find_file(name, length);
    if (writer->included[index] && name[length - 1] == 'h')
        return;
    writer->included[index] = true;

    static const char directive[] = "\n#include \"";
    const char *text = embedded_files[index].text;
    for (const char *found; (found = strstr(text, directive));) {
        fwrite(text, 1, (size_t)(found - text) + 1, writer->out);
        const char *inner = found + sizeof directive - 1;
        const size_t inner_length = strcspn(inner, "\"");
        copy_file(writer, inner, inner_length);
        text = inner + inner_length + 1;
    }
    fputs(text, writer->out);
}

static void include(struct writer *writer, const char *name)
{
    copy_file(writer, name, strlen(name));
}

static void include_type(struct writer *writer, int type)
{
    char name[16];
    snprintf(name, sizeof name, "%s.h", suffix(type));
    include(writer, name);
}

static void write_strides(FILE *out, const char *name, const uint64_t *slots)
{
    fprintf(out, "#define K_%s_STRIDES(axis) (", name);
    for (int axis = 0; axis < KERNEL_KNOWN_AXES; axis++)
        fprintf(out, "axis == %d ? 0x%" PRIx64 "UL : ", axis, slots[axis]);
    fputs("0)\n", out);
}

static void write_variant(const struct writer *writer)
{
    const struct kernel_variant *variant = writer->variant;
    const struct {
        const char *name;
        int value;
    } constants[] = {
        {"GROUP_SIZE", variant->group_size},
        {"GROUP_BITS", __builtin_ctz(variant->group_size)},
        {"OPERANDS", variant->operand_count},
        {"SCALARS", variant->scalar_count},
        {"KEPT", variant->kept},
        {"REDUCED", variant->reduced},
        {"PACKET_AXIS", variant_packet_axis(variant)},
        {"VECTOR", variant->vector},
        {"UNROLL", variant->unroll},
        {"TILE_LANES", variant->tile_lanes},
        {"WIDE", variant->wide},
        {"COOPERATIVE", variant->cooperative},
        {"INDIRECT", variant->indirect},
        {"RUN", variant->run},
        {"RESIDENT", variant->resident},
        {"LANE_BITS", variant->lanes ? __builtin_ctz(variant->lanes) : -1},
        {"KEPT_IS_INNER", variant->kept_is_inner},
        {"REPEAT", variant->repeat},
        {"WHOLE_PACKETS", variant->whole_packets},
        {"WHOLE_ROUNDS", variant->whole_rounds},
        {"ONE_ROUND", variant->one_round},
    };
    fputs("#define K_NAME " KERNEL_NAME "\n", writer->out);
    for (size_t i = 0; i < sizeof constants / sizeof constants[0]; i++)
        fprintf(writer->out, "#define K_%s %d\n", constants[i].name, constants[i].value);
    write_strides(writer->out, "ZERO", variant->zero_strides);
    write_strides(writer->out, "UNIT", variant->unit_strides);
}

static bool is_broadcast(const struct writer *writer, const struct instruction *instruction)
{
    return writer->variant->broadcasts >> instruction->slot & 1;
}

/* A fold has no operand, so it goes by its register. */
static int slot_of(const struct writer *writer, const struct instruction *instruction)
{
    return instruction->code == CODE_FOLD ? (int)(instruction - writer->code) : instruction->slot;
}

static void list_slots(const struct writer *writer, const char *list, unsigned codes)
{
    fprintf(writer->out, "#define %s(X)", list);
    for (int i = 0; i < writer->variant->length; i++)
        if (codes >> writer->code[i].code & 1)
            fprintf(writer->out, " X(%d)", slot_of(writer, &writer->code[i]));
    fputc('\n', writer->out);
}

static void list_packets(const struct writer *writer, const char *list, enum code code,
                         bool broadcasts)
{
    fprintf(writer->out, "#define %s(X)", list);
    for (int i = 0; i < writer->variant->length; i++) {
        const struct instruction *instruction = &writer->code[i];
        if (instruction->code == code && is_broadcast(writer, instruction) == broadcasts)
            fprintf(writer->out, " X(%d, %s, %d)", instruction->slot, suffix(instruction->type),
                    dtype_size(instruction->type) * writer->variant->vector);
    }
    fputc('\n', writer->out);
}

/* Whether a register is kept from one pass over a row to the next. Compilers do not reliably see
 * that they have computed it before. */
static bool is_kept(const struct writer *writer, int index)
{
    enum {
        FREE_CODES =
            1 << CODE_LOAD | 1 << CODE_INDEX | 1 << CODE_SCALAR | 1 << CODE_STORE | REDUCING_CODES
    };
    return writer->variant->resident && !(FREE_CODES >> writer->code[index].code & 1);
}

static void list_kept_registers(const struct writer *writer)
{
    fputs("#define K_KEPT_REGISTERS(X)", writer->out);
    for (int i = 0; i < writer->variant->length; i++)
        if (is_kept(writer, i))
            fprintf(writer->out, " X(%d, %s)", i, suffix(writer->code[i].type));
    fputc('\n', writer->out);
}

static void write_identity(FILE *out, enum reduction reduction, ad_dtype type)
{
    const bool highest = reduction == REDUCE_MIN || reduction == REDUCE_ARGMIN;
    if (dtype_is(type, AD_KIND_COMPLEX)) {
        fprintf(out, "k_make_%s(%d, 0)", suffix(type), reduction == REDUCE_PROD);
    } else if (reduction == REDUCE_SUM || reduction == REDUCE_PROD) {
        fprintf(out, "%d", reduction == REDUCE_PROD);
    } else if (dtype_is(type, AD_KIND_FLOAT)) {
        fputs(highest ? "K_INFINITY" : "-K_INFINITY", out);
    } else {
        const bool is_signed = dtype_is(type, AD_KIND_SIGNED);
        const int bits = type == AD_BOOL ? 1 : 8 * dtype_size(type) - is_signed;
        const uint64_t largest = UINT64_MAX >> (64 - bits);
        const uint64_t smallest = is_signed ? ~largest : 0;
        fprintf(out, "(T)0x%" PRIx64 "UL", highest ? largest : smallest);
    }
}

static void write_reduction(struct writer *writer, const struct instruction *instruction)
{
    const ad_dtype type = writer->code[instruction->args[0]].type;
    fprintf(writer->out,
            "#define T k_%s\n#define SLOTTED(name) name##%d\n#define COMBINE k_%s_%s\n"
            "#define IDENTITY ",
            suffix(type), slot_of(writer, instruction),
            op_table[reductions[instruction->op].combine].name, suffix(type));
    write_identity(writer->out, instruction->op, type);
    fputc('\n', writer->out);
    include(writer, reductions[instruction->op].file);
}

static void write_value(const struct writer *writer, const struct instruction *instruction)
{
    FILE *out = writer->out;
    const uint16_t *args = instruction->args;
    switch (instruction->code) {
    case CODE_LOAD:
        fprintf(out, "packet->operand%d.points[%s]%s", instruction->slot,
                is_broadcast(writer, instruction) ? "0" : "point",
                instruction->type == AD_BOOL ? " != 0" : "");
        break;
    case CODE_INDEX:
        fprintf(out, "k_position(launch->arguments, &packet->place, %d, point)", instruction->slot);
        break;
    case CODE_GATHER:
        fprintf(out, "K_GATHER(%d, %s, r%d, r%d)%s", instruction->slot, suffix(instruction->type),
                args[0], args[1], instruction->type == AD_BOOL ? " != 0" : "");
        break;
    case CODE_CAST:
        fprintf(out, "K_CAST(%s, %s, r%d)", suffix(instruction->type),
                suffix(writer->code[args[0]].type), args[0]);
        break;
    case CODE_APPLY:
        fprintf(out, "k_%s_%s(r%d", op_table[instruction->op].name,
                suffix(writer->code[args[0]].type), args[0]);
        if (op_table[instruction->op].arity == 2)
            fprintf(out, ", r%d", args[1]);
        fputc(')', out);
        break;
    case CODE_SELECT:
        fprintf(out, "r%d ? r%d : r%d", args[0], args[1], args[2]);
        break;
    case CODE_FOLD:
        fprintf(out, "packet->folds.total%d.%s", slot_of(writer, instruction),
                schedule_finds_index(instruction) ? "index" : "value");
        break;
    case CODE_PHILOX:
        fprintf(out, "k_philox(r%d, r%d)", args[0], args[1]);
        break;
    default:
        assert(instruction->code == CODE_MULTIPLY_HIGH);
        fprintf(out, "k_multiply_high(r%d, r%d)", args[0], args[1]);
    }
}

static void write_term(const struct writer *writer, const struct instruction *reduction)
{
    const int slot = slot_of(writer, reduction);
    if (schedule_finds_index(reduction))
        fprintf(writer->out, "packet->terms[point].total%d.index = r%d; ", slot,
                reduction->args[1]);
    fprintf(writer->out, "packet->terms[point].total%d.value = r%d", slot, reduction->args[0]);
}

static void write_instruction(const struct writer *writer, int index)
{
    FILE *out = writer->out;
    const struct instruction *instruction = &writer->code[index];
    const int slot = instruction->slot;
    switch (instruction->code) {
    case CODE_SCALAR:
        fprintf(out, "K_SCALAR(r%d, %s, %d)", index, suffix(instruction->type), slot);
        break;
    case CODE_STORE:
        fprintf(out, "packet->operand%d.points[point] = r%d", slot, instruction->args[0]);
        break;
    case CODE_REDUCE:
        write_term(writer, instruction);
        break;
    default:
        if (instruction->code == CODE_FOLD) {
            write_term(writer, instruction);
            fputs("; ", out);
        }
        fprintf(out, "const k_%s r%d = ", suffix(instruction->type), index);
        if (is_kept(writer, index))
            fprintf(out, "K_KEEP(%d, ", index);
        write_value(writer, instruction);
        if (is_kept(writer, index))
            fputc(')', out);
    }
}

static void write_passes(struct writer *writer)
{
    include(writer, "row.h");
    for (int i = 0; i < writer->variant->length; i++) {
        if (writer->code[i].code != CODE_FOLD)
            continue;
        fprintf(writer->out, "#define SLOTTED(name) name##%d\n", i);
        include(writer, "row_pass.inc");
    }
    include(writer, "row_kernel.h");
}

static void write_kernel(struct writer *writer, enum kernel_dialect dialect)
{
    const int length = writer->variant->length;
    for (int i = 0; i < length; i++)
        include_type(writer, writer->code[i].type);

    write_variant(writer);
    list_slots(writer, "K_MEMORY", KERNEL_MEMORY_CODES);
    list_slots(writer, "K_REDUCTIONS", REDUCING_CODES);
    list_packets(writer, "K_LOADS", CODE_LOAD, false);
    list_packets(writer, "K_BROADCASTS", CODE_LOAD, true);
    list_packets(writer, "K_STORES", CODE_STORE, false);
    list_packets(writer, "K_ROW_STORES", CODE_STORE, true);
    list_kept_registers(writer);
    include(writer, dialect_files[dialect]);
    include(writer, "place.h");
    for (int i = 0; i < length; i++)
        if (REDUCING_CODES >> writer->code[i].code & 1)
            write_reduction(writer, &writer->code[i]);
    include(writer, "packet.h");

    fputs("K_PROGRAM\n{\n", writer->out);
    for (int i = 0; i < length; i++) {
        fputs("    ", writer->out);
        write_instruction(writer, i);
        fputs(";\n", writer->out);
    }
    fputs("}\n", writer->out);
    if (writer->variant->shape == KERNEL_FOLDS)
        write_passes(writer);
    else
        include(writer, writer->variant->reduced ? "reduce.h" : "map.h");
}

static void write_fixed(struct writer *writer, enum kernel_dialect dialect, int group_size,
                        const struct fixed_kernel *kernel)
{
    const char *type = suffix(kernel->type);
    const bool multiplies = kernel->operation == FIXED_MULTIPLY;
    include_type(writer, kernel->type);
    fprintf(writer->out,
            "#define K_NAME " KERNEL_NAME "\n#define K_GROUP_SIZE %d\n#define K_ITEMS %d\n"
            "#define T k_%s\n#define TYPED(name) name##_%s\n#define K_SIZE %d\n",
            group_size, kernel->items, type, type, dtype_size(kernel->type));
    if (kernel->operation != FIXED_NONE)
        fprintf(writer->out, "#define K_OPERATION k_%s_%s\n#define K_MULTIPLIES %d\n",
                op_table[multiplies ? OP_multiply : OP_add].name, type, multiplies);
    include(writer, dialect_files[dialect]);
    include(writer, "entry.h");
    include(writer, kernel->file);
}

static bool open_text(struct writer *writer)
{
    writer->out = open_memstream(&writer->text, &writer->length);
    /* A memory stream that cannot grow drops text without setting its error indicator. */
    errno = 0;
    return writer->out != NULL;
}

static char *close_text(struct writer *writer)
{
    const bool failed = errno == ENOMEM;
    if (fclose(writer->out) == 0 && !failed)
        return writer->text;
    free(writer->text);
    return NULL;
}

char *source_generate(enum kernel_dialect dialect, const struct kernel_key *key)
{
    struct writer writer = {.variant = &key->variant, .code = key->code};
    if (!open_text(&writer))
        return NULL;
    write_kernel(&writer, dialect);
    return close_text(&writer);
}

char *source_generate_fixed(enum kernel_dialect dialect, int group_size,
                            const struct fixed_kernel *kernel)
{
    struct writer writer = {0};
    if (!open_text(&writer))
        return NULL;
    write_fixed(&writer, dialect, group_size, kernel);
    return close_text(&writer);
}

char *source_generate_file(enum kernel_dialect dialect, int group_size,
                           void (*write_definitions)(FILE *out), const char *file)
{
    struct writer writer = {0};
    if (!open_text(&writer))
        return NULL;
    fprintf(writer.out, "#define K_NAME " KERNEL_NAME "\n#define K_GROUP_SIZE %d\n", group_size);
    write_definitions(writer.out);
    include(&writer, dialect_files[dialect]);
    include(&writer, file);
    return close_text(&writer);
}
