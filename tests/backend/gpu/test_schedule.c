/* The choice of a schedule, and the arguments that carry it. */
#include "backends/kernel/arguments.h"
#include "backends/kernel/stages.h"
#include "backends/kernel/tailor.h"
#include "tests/backend/gpu/layouts.h"

static const struct kernel_device small_cpu = {
    .units = 2, .group_size = 256, .parameter_bytes = 1024};

static struct builder builder;

static struct schedule choose(const struct kernel_device *device)
{
    struct schedule schedule;
    schedule_choose(device, &builder.launch, true, &schedule);
    schedule_tailor(device, &builder.launch, &schedule);
    return schedule;
}

static void build_copy(int64_t count, int64_t offset, int64_t stride)
{
    build_box(&builder, 1, 0, &count);
    const int x = build_load(&builder, AD_FLOAT32, (struct operand){NULL, offset, {stride}});
    build_store(&builder, x, (struct operand){.strides = {1}});
}

static void build_searches(int64_t kept, int64_t reduced, bool kept_is_inner)
{
    build_box(&builder, 1, 1, (int64_t[]){kept, reduced});
    builder.launch.kept_is_inner = kept_is_inner;
    const struct operand rows = {.strides = {reduced, 1}}, columns = {.strides = {1, kept}};
    const int x = build_load(&builder, AD_FLOAT32, kept_is_inner ? columns : rows);
    const int index = build_index(&builder, (struct operand){.strides = {0, 1}});
    for (int i = 0; i < PROGRAM_MAX_REDUCTIONS; i++)
        build_reduce(&builder, i ? REDUCE_ARGMIN : REDUCE_SUM, x, index,
                     (struct operand){.strides = {1}});
}

static void layouts_get_their_shapes(void **state)
{
    (void)state;
    for (int i = 0; i < layout_case_count; i++) {
        const struct layout_case *layout = &layout_cases[i];
        layout_build(layout, &builder);
        const struct schedule schedule = choose(&large_gpu);
        if (schedule.variant.shape != layout->shape ||
            (schedule.variant.vector > 1) != layout->has_packets ||
            (schedule.splits > 1) != layout->has_splits)
            fail_msg("%s: shape %d, %d points a packet, %d splits", layout->name,
                     schedule.variant.shape, schedule.variant.vector, (int)schedule.splits);
    }
}

static void a_cpu_gets_the_plainest_kernels(void **state)
{
    (void)state;
    for (int i = 0; i < layout_case_count; i++) {
        layout_build(&layout_cases[i], &builder);
        const struct schedule schedule = choose(&small_cpu);
        assert_int_equal(schedule.variant.vector * schedule.variant.unroll, 1);
        assert_false(schedule.variant.cooperative);
        assert_int_equal(schedule.lane_bits, 0);
    }
}

static void extents_and_offsets_do_not_multiply_kernels(void **state)
{
    (void)state;
    const int64_t alike[][2][3] = {
        {{1, 0, 1}, {20000, 77, -3}},
        {{65537, 0, 1}, {123456789, INT64_C(1) << 40, 1}},
        {{1 << 16, 1, 2}, {1234567, 2, 5}},
    };
    for (int i = 0; i < COUNT(alike); i++) {
        build_copy(alike[i][0][0], alike[i][0][1], alike[i][0][2]);
        const struct schedule first = choose(&large_gpu);
        build_copy(alike[i][1][0], alike[i][1][1], alike[i][1][2]);
        const struct schedule second = choose(&large_gpu);
        assert_memory_equal(&first.variant, &second.variant, sizeof first.variant);
    }
}

static void a_thread_takes_several_pairs_of_short_rows(void **state)
{
    (void)state;
    build_pairs(&builder, NULL, NULL);
    const struct kernel_variant variant = choose(&large_gpu).variant;
    assert_true(variant.repeat > 1 && variant.one_round && variant.lanes == 1);
}

static void indices_widen_past_31_bits(void **state)
{
    (void)state;
    const struct {
        int64_t count, stride;
        bool wide;
    } cases[] = {
        {INT32_MAX, 1, false}, {INT64_C(1) << 31, 0, true},    {2, INT32_MAX, false},
        {3, 1 << 30, true},    {2, -(INT64_C(1) << 31), true}, {1, INT64_C(1) << 40, false},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        build_copy(cases[i].count, INT64_C(1) << 33, cases[i].stride);
        assert_int_equal(choose(&large_gpu).variant.wide, cases[i].wide);
    }
}

static void check_splits(const struct kernel_device *device)
{
    const struct launch *launch = &builder.launch;
    const struct schedule schedule = choose(device);
    assert_in_range(schedule.splits, 1, 65535);
    assert_in_range(schedule.reduced_steps, (schedule.splits - 1) * schedule.chunk + 1,
                    schedule.splits * schedule.chunk);
    assert_true(schedule.groups * (device->group_size >> schedule.lane_bits) >=
                schedule.kept_steps);
    if (schedule.splits == 1)
        return;

    static struct stages stages;
    stages_split(launch, schedule.splits, NULL, &stages);
    for (int i = 0; i < stages.second.length && stages.second_code[i].code == CODE_LOAD; i++) {
        const struct operand *partials = &stages.second_operands[i];
        const int64_t last = partials->offset + partials->strides[0] * (launch->extents[0] - 1) +
                             partials->strides[1] * (schedule.splits - 1);
        assert_in_range((last + 1) * dtype_size(stages.second_code[i].type), 1,
                        KERNEL_SCRATCH_BYTES);
    }
}

static void splits_cover_the_box_and_fit_the_scratch(void **state)
{
    (void)state;
    for (int64_t kept = 1; kept < 1 << 24; kept = kept * 3 / 2 + 1) {
        for (int64_t reduced = 1; reduced < INT64_C(1) << 36; reduced = reduced * 3 + 1) {
            for (int columns = 0; columns < 2; columns++) {
                build_searches(kept, reduced, columns);
                check_splits(&large_gpu);
                check_splits(&small_cpu);
            }
        }
    }
}

static void only_large_arguments_are_indirect(void **state)
{
    (void)state;
    build_copy(10, 0, 1);
    assert_false(choose(&small_cpu).variant.indirect);
    build_largest(&builder, NULL, NULL);
    assert_true(choose(&small_cpu).variant.indirect);
    assert_false(choose(&large_gpu).variant.indirect);
}

static void check_division(int64_t outer, int64_t inner)
{
    build_box(&builder, 2, 0, (int64_t[]){outer, inner});
    const struct operand dense = {.strides = {inner, 1}};
    build_store(&builder, build_index(&builder, dense), dense);
    const struct schedule schedule = choose(&small_cpu);
    static struct kernel_arguments arguments;
    arguments_pack(&builder.launch, &schedule, &arguments);
    const struct k_axis *axis = (const struct k_axis *)arguments.block.rest + 1;

    const int bits = schedule.variant.wide ? 64 : 32;
    const int64_t last = outer * inner - 1;
    const int64_t steps[] = {0, inner - 1, last / 2, last - inner, last - inner + 1, last};
    assert_true(bits == 64 || axis->magic <= UINT32_MAX);
    for (int i = 0; i < COUNT(steps); i++) {
        const uint64_t high = (uint64_t)((unsigned __int128)steps[i] * axis->magic >> bits);
        assert_int_equal((high + (uint64_t)steps[i]) >> axis->shift, steps[i] / inner);
    }
}

static void division_by_multiplication_is_exact(void **state)
{
    (void)state;
    for (int64_t inner = 1; inner < INT64_MAX / 2; inner += inner / 50 + 1) {
        check_division(INT64_MAX / 2 / inner + 1, inner);
        if (inner <= INT32_MAX / 2)
            check_division(INT32_MAX / inner, inner);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layouts_get_their_shapes),
        cmocka_unit_test(a_cpu_gets_the_plainest_kernels),
        cmocka_unit_test(extents_and_offsets_do_not_multiply_kernels),
        cmocka_unit_test(a_thread_takes_several_pairs_of_short_rows),
        cmocka_unit_test(indices_widen_past_31_bits),
        cmocka_unit_test(splits_cover_the_box_and_fit_the_scratch),
        cmocka_unit_test(only_large_arguments_are_indirect),
        cmocka_unit_test(division_by_multiplication_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
