#include "tests/backend/gpu/builder.h"

#include <string.h>

const struct kernel_device large_gpu = {
    .is_gpu = true, .units = 132, .group_size = 256, .parameter_bytes = 32764};

void build_box(struct builder *builder, int kept, int reduced, const int64_t *extents)
{
    builder->launch = (struct launch){.code = builder->code,
                                      .operands = builder->operands,
                                      .scalars = builder->scalars,
                                      .kept = kept,
                                      .reduced = reduced};
    memcpy(builder->launch.extents, extents, (size_t)(kept + reduced) * sizeof *extents);
}

int build_raw(struct builder *builder, enum code code, ad_dtype type, int a, int b, int c)
{
    assert_in_range(builder->launch.length, 0, PROGRAM_MAX_INSTRUCTIONS - 1);
    builder->code[builder->launch.length] =
        (struct instruction){.code = code, .type = type, .args = {a, b, c}};
    return builder->launch.length++;
}

static int with_operand(struct builder *builder, int index, struct operand operand)
{
    assert_in_range(builder->launch.operand_count, 0, PROGRAM_MAX_OPERANDS - 1);
    builder->code[index].slot = (uint8_t)builder->launch.operand_count;
    builder->operands[builder->launch.operand_count++] = operand;
    return index;
}

int build_load(struct builder *builder, ad_dtype type, struct operand operand)
{
    return with_operand(builder, build_raw(builder, CODE_LOAD, type, 0, 0, 0), operand);
}

int build_gather(struct builder *builder, ad_dtype type, void *memory, int position, int limit)
{
    return with_operand(builder, build_raw(builder, CODE_GATHER, type, position, limit, 0),
                        (struct operand){.memory = memory});
}

int build_index(struct builder *builder, struct operand operand)
{
    return with_operand(builder, build_raw(builder, CODE_INDEX, AD_INT64, 0, 0, 0), operand);
}

int build_scalar(struct builder *builder, ad_dtype type, union scalar value)
{
    assert_in_range(builder->launch.scalar_count, 0, PROGRAM_MAX_SCALARS - 1);
    const int index = build_raw(builder, CODE_SCALAR, type, 0, 0, 0);
    builder->code[index].slot = (uint8_t)builder->launch.scalar_count;
    builder->scalars[builder->launch.scalar_count++] = value;
    return index;
}

int build_cast(struct builder *builder, ad_dtype type, int a)
{
    return build_raw(builder, CODE_CAST, type, a, 0, 0);
}

int build_apply(struct builder *builder, enum op op, int a, int b)
{
    const ad_dtype type = builder->code[a].type;
    const ad_dtype results[] = {
        [RESULT_SAME] = type, [RESULT_BOOL] = AD_BOOL, [RESULT_PART] = dtype_part(type)};
    const int index = build_raw(builder, CODE_APPLY, results[op_table[op].result], a,
                                op_table[op].arity == 2 ? b : 0, 0);
    builder->code[index].op = op;
    return index;
}

int build_fold(struct builder *builder, enum reduction reduction, int a, int index)
{
    const bool finds = reduction_finds_index(reduction);
    const int at = build_raw(builder, CODE_FOLD, finds ? AD_INT64 : builder->code[a].type, a,
                             finds ? index : 0, 0);
    builder->code[at].op = reduction;
    return at;
}

void build_store(struct builder *builder, int a, struct operand operand)
{
    with_operand(builder, build_raw(builder, CODE_STORE, builder->code[a].type, a, 0, 0), operand);
}

void build_reduce(struct builder *builder, enum reduction reduction, int a, int index,
                  struct operand operand)
{
    const bool searches = reduction == REDUCE_ARGMIN || reduction == REDUCE_ARGMAX;
    const int at = build_raw(builder, CODE_REDUCE, searches ? AD_INT64 : builder->code[a].type, a,
                             searches ? index : 0, 0);
    builder->code[at].op = reduction;
    with_operand(builder, at, operand);
}

void build_largest(struct builder *builder, void *input, void *output)
{
    int64_t extents[PROGRAM_MAX_AXES];
    struct operand operand = {.memory = input};
    for (int axis = 0; axis < PROGRAM_MAX_AXES; axis++) {
        extents[axis] = 2;
        operand.strides[axis] = INT64_C(1) << axis;
    }
    build_box(builder, PROGRAM_MAX_AXES, 0, extents);
    int sum = build_scalar(builder, AD_INT64, (union scalar){.i64 = 1});
    for (int i = 2; i <= PROGRAM_MAX_SCALARS; i++)
        sum = build_apply(builder, OP_add, sum,
                          build_scalar(builder, AD_INT64, (union scalar){.i64 = i}));
    for (; operand.offset < PROGRAM_MAX_OPERANDS - 1; operand.offset++)
        sum = build_apply(builder, OP_add, sum, build_load(builder, AD_INT64, operand));
    operand.memory = output;
    operand.offset = 0;
    build_store(builder, sum, operand);
}

void build_pairs(struct builder *builder, void *input, void *output)
{
    build_box(builder, 2, 1, (int64_t[]){PAIR_ROWS, PAIR_OTHERS, PAIR_LENGTH});
    const int row = build_load(builder, AD_INT32, (struct operand){input, 0, {PAIR_LENGTH, 0, 1}});
    const int other =
        build_load(builder, AD_INT32, (struct operand){input, 0, {0, PAIR_LENGTH, 1}});
    build_reduce(builder, REDUCE_SUM, build_apply(builder, OP_multiply, row, other), 0,
                 (struct operand){output, 0, {PAIR_OTHERS, 1}});
}
