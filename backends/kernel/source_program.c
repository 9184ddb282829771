/* Writes a program as the definitions and the function that the skeletons expect. */
#include "backends/kernel/source_writer.h"

#include <assert.h>
#include <inttypes.h>

enum { REDUCING_CODES = 1 << CODE_REDUCE | 1 << CODE_FOLD };

static const struct {
    const char *file;
    enum op combine;
} reductions[] = {
    [REDUCE_SUM] = {"fold.inc", OP_add},       [REDUCE_PROD] = {"fold.inc", OP_multiply},
    [REDUCE_MIN] = {"fold.inc", OP_minimum},   [REDUCE_MAX] = {"fold.inc", OP_maximum},
    [REDUCE_ARGMIN] = {"search.inc", OP_less}, [REDUCE_ARGMAX] = {"search.inc", OP_greater},
};

static const char *suffix(int type)
{
    return dtype_table[type].suffix;
}

static void write_strides(FILE *out, const char *name, const uint64_t *slots)
{
    fprintf(out, "#define K_%s_STRIDES(axis) (", name);
    for (int axis = 0; axis < KERNEL_KNOWN_AXES; axis++)
        fprintf(out, "axis == %d ? 0x%" PRIx64 "UL : ", axis, slots[axis]);
    fputs("0)\n", out);
}

static void write_variant(const struct source_writer *writer)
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

static bool is_broadcast(const struct source_writer *writer, const struct instruction *instruction)
{
    return writer->variant->broadcasts >> instruction->slot & 1;
}

/* A fold has no operand, so it goes by its register. */
static int slot_of(const struct source_writer *writer, const struct instruction *instruction)
{
    return instruction->code == CODE_FOLD ? (int)(instruction - writer->code) : instruction->slot;
}

static void list_slots(const struct source_writer *writer, const char *list, unsigned codes)
{
    fprintf(writer->out, "#define %s(X)", list);
    for (int i = 0; i < writer->variant->length; i++)
        if (codes >> writer->code[i].code & 1)
            fprintf(writer->out, " X(%d)", slot_of(writer, &writer->code[i]));
    fputc('\n', writer->out);
}

static void list_packets(const struct source_writer *writer, const char *list, enum code code,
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
static bool is_kept(const struct source_writer *writer, int index)
{
    enum {
        FREE_CODES =
            1 << CODE_LOAD | 1 << CODE_INDEX | 1 << CODE_SCALAR | 1 << CODE_STORE | REDUCING_CODES
    };
    return writer->variant->resident && !(FREE_CODES >> writer->code[index].code & 1);
}

static void list_kept_registers(const struct source_writer *writer)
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

static void write_reduction(struct source_writer *writer, const struct instruction *instruction)
{
    const ad_dtype type = writer->code[instruction->args[0]].type;
    fprintf(writer->out,
            "#define T k_%s\n#define SLOTTED(name) name##%d\n#define COMBINE k_%s_%s\n"
            "#define IDENTITY ",
            suffix(type), slot_of(writer, instruction),
            op_table[reductions[instruction->op].combine].name, suffix(type));
    write_identity(writer->out, instruction->op, type);
    fputc('\n', writer->out);
    source_include(writer, reductions[instruction->op].file);
}

static void write_value(const struct source_writer *writer, const struct instruction *instruction)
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

static void write_term(const struct source_writer *writer, const struct instruction *reduction)
{
    const int slot = slot_of(writer, reduction);
    if (schedule_finds_index(reduction))
        fprintf(writer->out, "packet->terms[point].total%d.index = r%d; ", slot,
                reduction->args[1]);
    fprintf(writer->out, "packet->terms[point].total%d.value = r%d", slot, reduction->args[0]);
}

static void write_instruction(const struct source_writer *writer, int index)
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

static void write_passes(struct source_writer *writer)
{
    source_include(writer, "row.h");
    for (int i = 0; i < writer->variant->length; i++) {
        if (writer->code[i].code != CODE_FOLD)
            continue;
        fprintf(writer->out, "#define SLOTTED(name) name##%d\n", i);
        source_include(writer, "row_pass.inc");
    }
    source_include(writer, "row_kernel.h");
}

void source_write_program(struct source_writer *writer, enum kernel_dialect dialect)
{
    const int length = writer->variant->length;
    for (int i = 0; i < length; i++)
        source_include_type(writer, writer->code[i].type);

    write_variant(writer);
    list_slots(writer, "K_MEMORY", KERNEL_MEMORY_CODES);
    list_slots(writer, "K_REDUCTIONS", REDUCING_CODES);
    list_packets(writer, "K_LOADS", CODE_LOAD, false);
    list_packets(writer, "K_BROADCASTS", CODE_LOAD, true);
    list_packets(writer, "K_STORES", CODE_STORE, false);
    list_packets(writer, "K_ROW_STORES", CODE_STORE, true);
    list_kept_registers(writer);
    source_include_dialect(writer, dialect);
    source_include(writer, "place.h");
    for (int i = 0; i < length; i++)
        if (REDUCING_CODES >> writer->code[i].code & 1)
            write_reduction(writer, &writer->code[i]);
    source_include(writer, "packet.h");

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
        source_include(writer, writer->variant->reduced ? "reduce.h" : "map.h");
}
