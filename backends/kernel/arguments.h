/* The numbers that a kernel is started with. Pure; any thread. */
#ifndef BACKENDS_KERNEL_ARGUMENTS_H
#define BACKENDS_KERNEL_ARGUMENTS_H

#include "backends/kernel/schedule.h"

typedef uint64_t k_word;
#include "backends/kernel/skeleton/layout.h"

struct kernel_arguments {
    void *memory[PROGRAM_MAX_OPERANDS];
    int memory_count;
    bool indirect; /* the kernel takes a buffer that holds the block, not the block itself */
    /* It begins with K_TAKE_TURN, and its groups may take room on the device while they wait. */
    bool may_start_early;
    size_t block_bytes;
    struct kernel_block {
        struct k_grid grid;
        k_word rest[PROGRAM_MAX_AXES * sizeof(struct k_axis) / sizeof(k_word) +
                    (size_t)PROGRAM_MAX_OPERANDS * (1 + PROGRAM_MAX_AXES) +
                    (size_t)PROGRAM_MAX_SCALARS * 2];
    } block;
};

/* At least the size of the kernel's parameters, were its block one of them. */
size_t arguments_parameter_bytes(const struct kernel_variant *variant);

/* Fills in the rest of the division by `axis->steps`, for indices of 64 or of 32 bits. */
void arguments_set_divisor(struct k_axis *axis, bool wide);

/* Leaves `block.grid.first_group` at 0, and `may_start_early` false. */
void arguments_pack(const struct launch *launch, const struct schedule *schedule,
                    struct kernel_arguments *arguments);

#endif
