#include "tests/backend/gpu/layouts.h"

#include <string.h>

#define ALL(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__

/* clang-format off */
const struct layout_case layout_cases[] = {
    {"one point", 1, 0, {1}, ALL({3, {0}}), false, KERNEL_MAP, false, false},
    {"small", 1, 0, {1000}, ALL({0, {1}}), false, KERNEL_MAP, false, false},
    {"packets with a tail", 1, 0, {70003}, ALL({8, {1}}), false, KERNEL_MAP, true, false},
    {"misaligned", 1, 0, {70003}, {1, {1}}, {0, {1}}, {0, {1}}, false, KERNEL_MAP, false, false},
    {"backwards", 1, 0, {40001}, {40000, {-1}}, {0, {3}}, {80000, {-2}},
     false, KERNEL_MAP, false, false},
    {"padded rows by a column", 2, 0, {301, 203}, {0, {204, 1}}, {1, {1, 0}}, {4, {208, 1}},
     false, KERNEL_MAP, true, false},
    {"ragged rows", 2, 0, {301, 203}, ALL({0, {203, 1}}), false, KERNEL_MAP, false, false},
    {"whole packets", 1, 0, {70004}, ALL({8, {1}}), false, KERNEL_MAP, true, false},
    {"shifted rows", 2, 0, {67, 601}, {605, {604, 1}}, {1, {604, 1}}, {606, {604, 1}},
     false, KERNEL_TILES, false, false},
    {"transposed", 2, 0, {301, 203}, {0, {1, 301}}, {0, {203, 1}}, {0, {203, 1}},
     false, KERNEL_TILES, false, false},
    {"permuted", 4, 0, {37, 3, 7, 45}, {36, {-1, 37, 111, 777}}, {0, {0, 7, 1, 0}},
     {0, {945, 315, 45, 1}}, false, KERNEL_TILES, false, false},

    {"one term", 1, 1, {1, 1}, ALL({2, {0, 0}}), false, KERNEL_ROWS, false, false},
    {"everything, small", 1, 1, {1, 777}, ALL({0, {0, 1}}), false, KERNEL_ROWS, false, false},
    {"everything", 1, 1, {1, 1000003}, ALL({0, {0, 1}}), false, KERNEL_ROWS, true, true},
    {"short rows", 1, 1, {20011, 3}, ALL({0, {3, 1}}), false, KERNEL_ROWS, false, false},
    {"many short rows", 1, 1, {40009, 7}, ALL({0, {7, 1}}), false, KERNEL_ROWS, false, false},
    {"whole rounds", 1, 1, {67, 2048}, ALL({0, {2048, 1}}), false, KERNEL_ROWS, true, false},
    {"middling rows", 1, 1, {1001, 100}, ALL({0, {100, 1}}), false, KERNEL_ROWS, true, false},
    {"long rows", 1, 1, {37, 3001}, ALL({0, {3004, 1}}), false, KERNEL_ROWS, true, false},
    {"few ragged rows", 1, 1, {3, 100001}, ALL({0, {100001, 1}}), false, KERNEL_ROWS, false, true},
    {"two axes of each", 2, 2, {2, 3, 333, 202}, {0, {204, 203796, 612, 1}},
     {0, {1, 0, 2, 0}}, {0, {203796, 67932, 204, 1}}, false, KERNEL_ROWS, true, true},

    {"short columns", 1, 1, {20002, 3}, ALL({0, {1, 20004}}), true, KERNEL_COLUMNS, true, false},
    {"long columns", 1, 1, {301, 2003}, ALL({0, {1, 304}}), true, KERNEL_COLUMNS, true, true},
    {"few columns", 1, 1, {3, 100001}, ALL({0, {1, 3}}), true, KERNEL_ROWS, false, true},
    {"a middle axis", 2, 1, {5, 36, 700}, {0, {25200, 1, 36}}, {0, {0, 0, 1}},
     {0, {25200, 1, 36}}, true, KERNEL_COLUMNS, true, true},
};
/* clang-format on */

const int layout_case_count = COUNT(layout_cases);

static struct operand operand_of(const struct access *access)
{
    struct operand operand = {.offset = access->offset};
    memcpy(operand.strides, access->strides, sizeof access->strides);
    return operand;
}

static struct operand row_major(const struct layout_case *layout, int axes, int64_t offset,
                                int64_t stride)
{
    struct operand operand = {.offset = offset};
    for (int axis = axes - 1; axis >= 0; axis--) {
        operand.strides[axis] = stride;
        stride *= layout->extents[axis];
    }
    return operand;
}

void layout_build(const struct layout_case *layout, struct builder *builder)
{
    const int axes = layout->kept + layout->reduced;
    build_box(builder, layout->kept, layout->reduced, layout->extents);
    builder->launch.kept_is_inner = layout->kept_is_inner;
    const int x = build_load(builder, AD_INT32, operand_of(&layout->x));
    const int y = build_load(builder, AD_INT16, operand_of(&layout->y));
    const int index = build_index(builder, row_major(layout, axes, LAYOUT_FIRST_INDEX, 1));
    const int product = build_apply(builder, OP_multiply, x, build_cast(builder, AD_INT32, y));
    const int low = build_cast(builder, AD_INT32, build_cast(builder, AD_UINT8, index));
    const int less = build_apply(builder, OP_less, product, low);
    const int term = build_cast(builder, AD_INT64, product);
    const int candidate = build_cast(builder, AD_FLOAT32, product);
    build_store(builder, product, operand_of(&layout->stored));
    build_store(builder, less, operand_of(&layout->stored));
    if (!layout->reduced)
        return;
    build_reduce(builder, REDUCE_MIN, y, 0, row_major(layout, layout->kept, 0, 1));
    build_reduce(builder, REDUCE_SUM, term, 0, row_major(layout, layout->kept, 1, 2));
    build_reduce(builder, REDUCE_ARGMAX, candidate, index, row_major(layout, layout->kept, 0, 1));
}
