/* One kernel that runs any program on real types, with the bits of the compiled one. Pure; any
 * thread. */
#ifndef BACKENDS_KERNEL_INTERPRETER_INTERPRETER_H
#define BACKENDS_KERNEL_INTERPRETER_INTERPRETER_H

#include "backends/kernel/source.h"

typedef uint32_t k_u32;
#include "backends/kernel/interpreter/device/machine.h"

/* What the kernel is started with. */
struct interpretation {
    void *memory[K_OPERANDS]; /* by slot, or NULL. On CUDA the cells hold the addresses already */
    unsigned groups, splits;
    int64_t nanoseconds; /* a rough estimate for a GPU, apart from the start */
    k_u32 cell_count;
    struct k_cell cells[K_INPUT_CELLS];
};

/* The caller frees it. NULL if memory is short. The group has at least K_OPERANDS threads. */
char *interpreter_source(enum kernel_dialect dialect, int group_size);

/* False for complex types, for 2^31 points or more, and for the rare program that has so many axes,
 * operands and reductions at once that it leaves no room for its registers. */
bool interpreter_prepare(enum kernel_dialect dialect, const struct kernel_device *device,
                         const struct launch *launch, const struct schedule *schedule,
                         struct interpretation *interpretation);

#endif
