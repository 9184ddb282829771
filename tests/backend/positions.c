/* Arithmetic on INDEX, and the gathers and selections that follow it. */
#include "tests/backend/fixture.h"

enum { TABLE = 3000, OUTPUTS = 4 };

/* The position is `row < rows && column > edge || column >= 2 * edge ? scale * index : clamped`,
 * where `clamped` is `shift - index` kept between `column` and `ceiling`. */
static const struct position_case {
    int64_t rows, columns;
    struct layout index;
    int64_t edge, scale, shift, ceiling;
} position_cases[] = {
    {5, 1000, {-7, {1000, 1}}, 3, 1, 2000, 1500},
    {5, 1000, {0, {1000, 1}}, -1, 1, 0, 0},
    {3, 9000, {4000, {500, -1}}, 1000, 3, 4100, 2500},
    {70, 40, {-100, {50, 1}}, 10, 1, 3100, TABLE},
    {70, 25, {9, {1, 70}}, 5, -2, 900, 700},
    {900, 3, {0, {3, 1}}, 0, 1, 1000, 500},
    {40, 300, {0, {77, 0}}, 100, 1, 2000, 1900},
    {5, 1000, {1, {1000, 1}}, 300, INT64_MAX / 3, INT64_MIN, INT64_MAX},
    {5, 1000, {INT64_C(1) << 59, {1000, 1}}, 300, 32, INT64_C(1) << 59, 9},
};

static int constant(struct draft *draft, int64_t value)
{
    return draft_scalar(draft, AD_INT64, (union scalar){.i64 = value});
}

static void write_outputs(struct draft *draft, const struct position_case *test,
                          struct buffer table, struct buffer *outputs)
{
    const int index = draft_index(draft, test->index), edge = constant(draft, test->edge);
    const int row = draft_index(draft, (struct layout){0, {1, 0}});
    const int column = draft_index(draft, (struct layout){0, {0, 1}});
    const int early = draft_apply(draft, OP_less, AD_BOOL, row, constant(draft, test->rows - 2));
    const int both = draft_apply(draft, OP_logical_and, AD_BOOL, early,
                                 draft_apply(draft, OP_greater, AD_BOOL, column, edge));
    const int late = draft_apply(draft, OP_greater_equal, AD_BOOL, column,
                                 draft_apply(draft, OP_add, AD_INT64, edge, edge));
    const int holds = draft_apply(draft, OP_logical_or, AD_BOOL, both, late);
    const int scaled =
        draft_apply(draft, OP_multiply, AD_INT64, constant(draft, test->scale), index);
    int clamped = draft_apply(draft, OP_subtract, AD_INT64, constant(draft, test->shift), index);
    clamped = draft_apply(draft, OP_maximum, AD_INT64, clamped, column);
    clamped = draft_apply(draft, OP_minimum, AD_INT64, clamped, constant(draft, test->ceiling));
    const int position = draft_add(draft, CODE_SELECT, AD_INT64, holds, scaled, clamped);
    const int found = draft_gather(draft, AD_FLOAT32, table, position, constant(draft, TABLE));
    const int other = draft_scalar(draft, AD_FLOAT32, (union scalar){.f32 = 0.5F});
    const int below = draft_apply(draft, OP_less_equal, AD_BOOL, index, column);
    const int chosen = draft_add(draft, CODE_SELECT, AD_FLOAT32, below, other, found);
    const int registers[OUTPUTS] = {holds, position, found, chosen};
    for (int i = 0; i < OUTPUTS; i++)
        outputs[i] = draft_result(draft, registers[i]);
}

static void check_positions(const struct position_case *test)
{
    const struct buffer table = buffer_scrambled(TABLE, 1 << 22);
    struct draft draft = {.box = {2, 0, {test->rows, test->columns}, false}};
    struct buffer outputs[OUTPUTS];
    write_outputs(&draft, test, table, outputs);
    draft_run(&draft);
    for (int i = 0; i < OUTPUTS; i++)
        buffer_download(outputs[i]);

    for (int64_t point = 0; point < test->rows * test->columns; point++) {
        const int64_t row = point / test->columns, column = point % test->columns;
        const int64_t index = box_element(&draft.box, &test->index, point);
        const bool holds =
            (row < test->rows - 2 && column > test->edge) || column >= 2 * test->edge;
        int64_t position = (int64_t)((uint64_t)test->shift - (uint64_t)index);
        position = position > column ? position : column;
        position = position < test->ceiling ? position : test->ceiling;
        position = holds ? (int64_t)((uint64_t)test->scale * (uint64_t)index) : position;
        const float found = position >= 0 && position < TABLE ? ((float *)table.host)[position] : 0;
        if (((uint8_t *)outputs[0].host)[point] != holds ||
            ((int64_t *)outputs[1].host)[point] != position ||
            ((float *)outputs[2].host)[point] != found ||
            ((float *)outputs[3].host)[point] != (index <= column ? 0.5F : found))
            fail_msg("case %td is wrong at point %lld", test - position_cases, (long long)point);
    }
}

void positions_match_plain_loops(void)
{
    for (int i = 0; i < COUNT(position_cases); i++) {
        check_positions(&position_cases[i]);
        buffers_release();
    }
}
