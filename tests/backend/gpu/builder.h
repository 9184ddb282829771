/* Builds launches for the tests of the GPU backends. */
#ifndef TESTS_BACKEND_GPU_BUILDER_H
#define TESTS_BACKEND_GPU_BUILDER_H

#include "backends/kernel/schedule.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

extern const struct kernel_device large_gpu;

struct builder {
    struct launch launch; /* points into the rest */
    struct instruction code[PROGRAM_MAX_INSTRUCTIONS];
    struct operand operands[PROGRAM_MAX_OPERANDS];
    union scalar scalars[PROGRAM_MAX_SCALARS];
};

void build_box(struct builder *builder, int kept, int reduced, const int64_t *extents);

/* These append an instruction and return its register. */
int build_raw(struct builder *builder, enum code code, ad_dtype type, int a, int b, int c);
int build_load(struct builder *builder, ad_dtype type, struct operand operand);
int build_gather(struct builder *builder, ad_dtype type, void *memory, int position, int limit);
int build_index(struct builder *builder, struct operand operand);
int build_scalar(struct builder *builder, ad_dtype type, union scalar value);
int build_cast(struct builder *builder, ad_dtype type, int a);
/* A unary operation ignores `b`. */
int build_apply(struct builder *builder, enum op op, int a, int b);
int build_fold(struct builder *builder, enum reduction reduction, int a, int index);

void build_store(struct builder *builder, int a, struct operand operand);
/* Only argmin and argmax use `index`. */
void build_reduce(struct builder *builder, enum reduction reduction, int a, int index,
                  struct operand operand);

/* As many operands, axes and scalars as a launch may have, on a box of twos. Stores the sum of
 * 1 + 2 + … + PROGRAM_MAX_SCALARS and, for each i below the number of loads, `input[i + point]`.
 * All are int64. */
void build_largest(struct builder *builder, void *input, void *output);

/* Stores the int32 product of each of PAIR_ROWS rows of `input` with each of its first PAIR_OTHERS
 * rows. */
enum { PAIR_ROWS = 50001, PAIR_OTHERS = 7, PAIR_LENGTH = 12 };
void build_pairs(struct builder *builder, void *input, void *output);

#endif
