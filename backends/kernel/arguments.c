#include "backends/kernel/arguments.h"

#include <string.h>

static size_t block_bytes(const struct kernel_variant *variant)
{
    const size_t axes = (size_t)variant->kept + variant->reduced;
    return sizeof(struct k_grid) + axes * sizeof(struct k_axis) +
           variant->operand_count * (1 + axes) * sizeof(k_word) +
           variant->scalar_count * sizeof(union scalar);
}

size_t arguments_parameter_bytes(const struct kernel_variant *variant)
{
    return variant->operand_count * sizeof(void *) + block_bytes(variant);
}

/* Division by multiplication, after Granlund and Montgomery. Indices leave their top bit clear,
 * so the kernel's addition cannot overflow. */
void arguments_set_divisor(struct k_axis *axis, bool wide)
{
    axis->shift = axis->steps == 1 ? 0 : 64 - (k_word)__builtin_clzll(axis->steps - 1);
    const k_word excess = (UINT64_C(1) << axis->shift) - axis->steps;
    if (wide)
        axis->magic = (k_word)(((unsigned __int128)excess << 64) / axis->steps) + 1;
    else
        axis->magic = (excess << 32) / axis->steps + 1;
}

static struct k_grid make_grid(const struct launch *launch, const struct schedule *schedule)
{
    const int keeper_bits = __builtin_ctz(schedule->variant.group_size) - schedule->lane_bits;
    return (struct k_grid){
        .kept_steps = (k_word)schedule->kept_steps,
        .reduced_steps = (k_word)schedule->reduced_steps,
        .chunk = (k_word)schedule->chunk,
        .block = (k_word)schedule->block,
        .lane_bits = (k_word)schedule->lane_bits,
        .lane_shift = launch->kept_is_inner ? (k_word)keeper_bits : 0,
        .keeper_shift = launch->kept_is_inner ? 0 : (k_word)schedule->lane_bits,
    };
}

static void list_memory(const struct launch *launch, struct kernel_arguments *arguments)
{
    arguments->memory_count = 0;
    for (int i = 0; i < launch->length; i++) {
        const struct instruction *instruction = &launch->code[i];
        if (KERNEL_MEMORY_CODES >> instruction->code & 1)
            arguments->memory[arguments->memory_count++] =
                launch->operands[instruction->slot].memory;
    }
}

void arguments_pack(const struct launch *launch, const struct schedule *schedule,
                    struct kernel_arguments *arguments)
{
    list_memory(launch, arguments);
    arguments->may_start_early = false;
    arguments->indirect = schedule->variant.indirect;
    arguments->block_bytes = block_bytes(&schedule->variant);
    arguments->block.grid = make_grid(launch, schedule);

    const int axes = launch->kept + launch->reduced;
    k_word *next = arguments->block.rest;
    for (int i = 0; i < axes; i++) {
        struct k_axis axis = {.extent = (k_word)launch->extents[schedule->order[i]],
                              .steps = (k_word)schedule->steps[i]};
        if (i != 0 && i != launch->kept) /* no index is divided by an outermost axis */
            arguments_set_divisor(&axis, schedule->variant.wide);
        memcpy(next, &axis, sizeof axis);
        next += sizeof axis / sizeof *next;
    }
    for (int slot = 0; slot < launch->operand_count; slot++) {
        const struct operand *operand = &launch->operands[slot];
        *next++ = (k_word)operand->offset;
        for (int i = 0; i < axes; i++)
            *next++ = (k_word)operand->strides[schedule->order[i]];
    }
    if (launch->scalar_count)
        memcpy(next, launch->scalars, (size_t)launch->scalar_count * sizeof(union scalar));
}
