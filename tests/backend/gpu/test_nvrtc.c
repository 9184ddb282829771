/* NVRTC accepts all that the generator can write. Needs no GPU. */
#include "backends/cuda/compiler.h"
#include "backends/kernel/source.h"
#include "backends/kernel/stages.h"
#include "backends/kernel/tailor.h"
#include "tests/backend/gpu/layouts.h"

#include <stdlib.h>
#include <string.h>

enum { ARCHITECTURE = 90, BOX_POINTS = 1 << 20 };

static const struct operand dense = {.strides = {1}};
static struct builder builder;

/* Skips a kernel that an earlier call compiled. */
static void compile_launch(const struct launch *launch, struct schedule *schedule)
{
    static struct kernel_key seen[256];
    static int seen_count;
    schedule_choose(&large_gpu, launch, true, schedule);
    schedule_tailor(&large_gpu, launch, schedule);
    struct kernel_key key = {.variant = schedule->variant};
    memcpy(key.code, launch->code, (size_t)launch->length * sizeof *launch->code);
    for (int i = 0; i < seen_count; i++)
        if (memcmp(&seen[i], &key, sizeof key) == 0)
            return;
    assert_in_range(seen_count, 0, COUNT(seen) - 1);
    seen[seen_count++] = key;

    char *source = source_generate(DIALECT_CUDA, &key);
    assert_non_null(source);
    struct kernel_binary binary;
    struct error error;
    if (compiler_compile(ARCHITECTURE, source, &binary, &error) != AD_OK)
        fail_msg("%s", error.text);
    assert_non_null(memmem(binary.bytes, binary.size, KERNEL_NAME, sizeof KERNEL_NAME));
    free(binary.bytes);
    free(source);
}

static void compile_built(void)
{
    struct schedule schedule;
    compile_launch(&builder.launch, &schedule);
    if (schedule.splits > 1) {
        static struct stages stages;
        stages_split(&builder.launch, schedule.splits, NULL, &stages);
        compile_launch(&stages.second, &schedule);
    }
}

static bool is_defined(enum op op, ad_dtype type)
{
    return type == AD_FLOAT16 ? op == OP_nextafter : dtype_is(type, op_table[op].kinds);
}

/* Each result decides the next operand, so that none is dead code. */
static void every_operation_compiles(void **state)
{
    (void)state;
    for (ad_dtype type = AD_BOOL; dtype_valid(type); type++) {
        build_box(&builder, 1, 0, (int64_t[]){BOX_POINTS});
        const int y = build_load(&builder, type, dense);
        int x = build_scalar(&builder, type, (union scalar){0});
        for (int op = 0; op < OP_ELEMENTWISE_END; op++) {
            if (!is_defined(op, type))
                continue;
            const int result = build_apply(&builder, op, x, y);
            x = builder.code[result].type == AD_BOOL
                    ? build_raw(&builder, CODE_SELECT, type, result, x, y)
                    : build_cast(&builder, type, result);
        }
        build_store(&builder, x, dense);
        compile_built();
    }
}

static void every_cast_compiles(void **state)
{
    (void)state;
    for (ad_dtype from = AD_BOOL; dtype_valid(from); from++) {
        build_box(&builder, 1, 0, (int64_t[]){1});
        const int x = build_load(&builder, from, dense);
        for (ad_dtype to = AD_BOOL; dtype_valid(to); to++)
            build_cast(&builder, to, x);
        for (ad_dtype to = AD_BOOL; dtype_valid(to); to++)
            build_store(&builder, x + (int)to, dense);
        compile_built();
    }
}

static void every_reduction_compiles(void **state)
{
    (void)state;
    for (ad_dtype type = AD_BOOL; dtype_valid(type); type++) {
        if (type == AD_FLOAT16)
            continue;
        build_box(&builder, 1, 1, (int64_t[]){BOX_POINTS, 64});
        const int x = build_load(&builder, type, (struct operand){.strides = {64, 1}});
        const int index = build_index(&builder, (struct operand){.strides = {0, 1}});
        for (int reduction = REDUCE_SUM; reduction <= REDUCE_ARGMAX; reduction++)
            if (dtype_is(type, reduction <= REDUCE_PROD ? AD_KIND_NUMERIC : AD_KIND_ORDERED))
                build_reduce(&builder, reduction, x, index, dense);
        compile_built();
    }
}

/* The types share out the classes of row between them. */
static void every_fold_compiles(void **state)
{
    (void)state;
    static const int64_t lengths[] = {3, 16, 768, 8192, 4099};
    for (ad_dtype type = AD_BOOL; dtype_valid(type); type++) {
        if (type == AD_FLOAT16)
            continue;
        const int64_t length = lengths[type % COUNT(lengths)];
        const struct operand rows = {.strides = {length, 1}};
        build_box(&builder, 1, 1, (int64_t[]){BOX_POINTS, length});
        const int index = build_index(&builder, (struct operand){.strides = {0, 1}});
        int x = build_load(&builder, type, rows), fold = 0;
        for (int reduction = REDUCE_SUM; reduction <= REDUCE_ARGMAX; reduction++) {
            if (!dtype_is(type, reduction <= REDUCE_PROD ? AD_KIND_NUMERIC : AD_KIND_ORDERED))
                continue;
            fold = build_fold(&builder, reduction, x, index);
            x = build_apply(&builder, type == AD_BOOL ? OP_bitwise_xor : OP_add, x,
                            build_cast(&builder, type, fold));
        }
        build_store(&builder, x, rows);
        build_store(&builder, fold, dense);
        compile_built();
    }
}

static void every_gather_compiles(void **state)
{
    (void)state;
    build_box(&builder, 1, 0, (int64_t[]){BOX_POINTS});
    const int position = build_load(&builder, AD_INT64, dense);
    const int limit = build_scalar(&builder, AD_INT64, (union scalar){0});
    for (ad_dtype type = AD_BOOL; dtype_valid(type); type++)
        build_gather(&builder, type, NULL, position, limit);
    for (ad_dtype type = AD_BOOL; dtype_valid(type); type++)
        build_store(&builder, limit + (int)type, dense);
    compile_built();
}

static void every_schedule_compiles(void **state)
{
    (void)state;
    for (int i = 0; i < layout_case_count; i++) {
        layout_build(&layout_cases[i], &builder);
        compile_built();
    }
}

static void repeats_compile(void **state)
{
    (void)state;
    build_pairs(&builder, NULL, NULL);
    compile_built();
}

static void wide_random_numbers_compile(void **state)
{
    (void)state;
    for (int reduced = 0; reduced < 2; reduced++) {
        build_box(&builder, 2, reduced, (int64_t[]){BOX_POINTS, BOX_POINTS, 3});
        const struct operand place = {.strides = {BOX_POINTS, 1}};
        const int key = build_scalar(&builder, AD_UINT64, (union scalar){0});
        const int counter = build_cast(&builder, AD_UINT64, build_index(&builder, place));
        const int bits = build_raw(&builder, CODE_PHILOX, AD_UINT64, key, counter, 0);
        const int number = build_raw(&builder, CODE_MULTIPLY_HIGH, AD_UINT64, bits, key, 0);
        if (reduced)
            build_reduce(&builder, REDUCE_MAX, number, 0, place);
        else
            build_store(&builder, number, place);
        compile_built();
    }
}

static void the_largest_launch_compiles(void **state)
{
    (void)state;
    build_largest(&builder, NULL, NULL);
    compile_built();
}

static void a_compiler_error_is_a_status(void **state)
{
    (void)state;
    struct kernel_binary binary;
    struct error error;
    assert_int_equal(compiler_compile(ARCHITECTURE, "int x = missing;", &binary, &error),
                     AD_ERROR_BACKEND);
    assert_non_null(strstr(error.text, "missing"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_compiles),
        cmocka_unit_test(every_cast_compiles),
        cmocka_unit_test(every_reduction_compiles),
        cmocka_unit_test(every_fold_compiles),
        cmocka_unit_test(every_gather_compiles),
        cmocka_unit_test(every_schedule_compiles),
        cmocka_unit_test(repeats_compile),
        cmocka_unit_test(wide_random_numbers_compile),
        cmocka_unit_test(the_largest_launch_compiles),
        cmocka_unit_test(a_compiler_error_is_a_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
