/* The source text of a kernel. Pure; any thread. */
#ifndef BACKENDS_KERNEL_SOURCE_H
#define BACKENDS_KERNEL_SOURCE_H

#include "backends/kernel/schedule.h"

#include <stdio.h>

#define KERNEL_NAME "arrayd_program"

enum kernel_dialect { DIALECT_CUDA, DIALECT_OPENCL };

/* Identifies a kernel, up to the end of its `variant.length` instructions. */
struct kernel_key {
    struct kernel_variant variant;
    struct instruction code[PROGRAM_MAX_INSTRUCTIONS];
};

enum fixed_operation { FIXED_NONE, FIXED_ADD, FIXED_MULTIPLY };

/* Identifies a kernel that is written out in routines/device/. Has no padding. */
struct fixed_kernel {
    char file[20];
    uint8_t type;      /* ad_dtype */
    uint8_t items;     /* for each thread, where the file asks */
    uint8_t operation; /* enum fixed_operation */
};

/* Text that includes nothing and defines KERNEL_NAME. The caller frees it. NULL if memory is
 * short. */
char *source_generate(enum kernel_dialect dialect, const struct kernel_key *key);
char *source_generate_fixed(enum kernel_dialect dialect, int group_size,
                            const struct fixed_kernel *kernel);
/* The same for any embedded file, after what `write_definitions` gives. */
char *source_generate_file(enum kernel_dialect dialect, int group_size,
                           void (*write_definitions)(FILE *out), const char *file);

#endif
