#include "backends/kernel/survey.h"

#include "backends/integers.h"

#include <assert.h>
#include <stdlib.h>

static int weight_of(const struct instruction *instruction)
{
    if (instruction->code == CODE_PHILOX)
        return 32;
    if (instruction->code == CODE_GATHER)
        return 8;
    if (instruction->code != CODE_APPLY)
        return 1;
    const enum op op = instruction->op;
    const bool long_routine = !(op_table[op].kinds & AD_KIND_INTEGER) || op == OP_pow ||
                              op == OP_remainder || op == OP_floor_divide;
    if (!long_routine || instruction->type == AD_BOOL)
        return 1;
    const int factor = dtype_is(instruction->type, AD_KIND_COMPLEX) ? 8 : 1;
    return 2 * dtype_size(instruction->type) * factor;
}

/* Whether every position lies within 32 signed bits of the first. */
static bool is_near(const struct launch *launch, const struct operand *operand)
{
    int64_t span = 0;
    for (int axis = 0; axis < launch->kept + launch->reduced; axis++)
        span += llabs(operand->strides[axis] * (launch->extents[axis] - 1));
    return span <= INT32_MAX;
}

struct survey survey_launch(const struct launch *launch)
{
    struct survey survey = {.largest_size = 1, .points = 1};
    for (int axis = 0; axis < launch->kept + launch->reduced; axis++)
        survey.points *= launch->extents[axis];
    survey.wide = survey.points > INT32_MAX;

    for (int i = 0; i < launch->length; i++) {
        const struct instruction *instruction = &launch->code[i];
        const int size = dtype_size(instruction->type);
        survey.weight += weight_of(instruction);
        survey.loaded_bytes += instruction->code == CODE_LOAD ? size : 0;
        if (instruction->code == CODE_REDUCE) {
            survey.total_bytes += reduction_finds_index(instruction->op) ? 2 * size : size;
        } else if (instruction->code == CODE_LOAD || instruction->code == CODE_STORE) {
            uint64_t *slots = instruction->code == CODE_LOAD ? &survey.loads : &survey.stores;
            *slots |= UINT64_C(1) << instruction->slot;
            survey.largest_size = (int)larger(survey.largest_size, size);
        } else {
            continue;
        }
        survey.wide |= !is_near(launch, &launch->operands[instruction->slot]);
    }
    assert(survey.weight > 0 &&
           (survey.total_bytes > 0 || !launch->reduced || launch_has_folds(launch)));
    return survey;
}

uint64_t survey_moving_loads(const struct launch *launch, const struct survey *survey, int axis)
{
    uint64_t moving = 0;
    for (uint64_t rest = survey->loads; rest; rest &= rest - 1)
        if (launch->operands[__builtin_ctzll(rest)].strides[axis] != 0)
            moving |= rest & -rest;
    return moving;
}
