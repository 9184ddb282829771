/* The interpreting kernel gives the bits of the compiled ones, reductions and folds included.
 *
 *   test_interpreter          the first OpenCL device, given a large GPU's schedules whatever it is
 *   test_interpreter MODULE   the module's first device, with its own schedules */
#include "backends/opencl/context.h"
#include "tests/backend/gpu/layouts.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COMPILED, INTERPRETED, WAYS };
enum { POINTS = 1531, GATHERED = 100 };

static const struct backend *backend = &arrayd_backend;
static const enum kernel_mode modes[WAYS] = {KERNELS_COMPILED, KERNELS_INTERPRETED};
static struct context *contexts[WAYS];
static struct error error;
static struct builder builder;
static const struct operand dense = {.strides = {1}};

#define CHECK(call) check((call), __LINE__)

static void check(ad_status status, int line)
{
    if (status != AD_OK)
        fail_msg("line %d: %s", line, error.text);
}

static uint64_t random_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state ^ state >> 29) * 0xbf58476d1ce4e5b9U;
}

enum values {
    VALUES_TAME, /* floats near 1 and -1, whose sums and products show their order */
    VALUES_WILD, /* any bits, small numbers and the special ones */
};

static void fill(void *element, ad_dtype type, enum values values)
{
    static const double specials[] = {0, -0.0, 1, -1, 0.5, 2, INFINITY, -INFINITY, NAN, 1e-40};
    const uint64_t bits = random_bits(), choice = random_bits() >> 40;
    const double fraction = (double)(bits >> 11) * 0x1p-53;
    union scalar scalar = {.u64 = bits >> 8 | bits << 56};
    struct number number = number_float((choice & 1 ? 1 : -1) * exp((fraction - 0.5) / 8));
    if (values == VALUES_WILD)
        number = number_float(choice % 4 ? 8 * fraction - 4 : specials[choice / 4 % 10]);
    if (!dtype_is(type, AD_KIND_FLOAT))
        number = number_int((int64_t)(choice / 4 % 130) - 10);
    if (type == AD_BOOL)
        scalar.u64 = choice & 1 ? scalar.u64 : 0;
    else if (values == VALUES_TAME || choice % 7)
        scalar = number_to_scalar(&number, type);
    memcpy(element, &scalar, (size_t)dtype_size(type));
}

struct buffer {
    const struct instruction *instruction;
    void *memory;
    char *initial, *results[WAYS];
    size_t bytes;
};

static bool is_output(const struct instruction *instruction)
{
    return instruction->code == CODE_STORE || instruction->code == CODE_REDUCE;
}

static struct buffer make_buffer(const struct instruction *instruction, enum values values)
{
    struct operand *operand = &builder.operands[instruction->slot];
    int64_t count = instruction->code == CODE_GATHER ? GATHERED : operand->offset + 1;
    for (int axis = 0; axis < builder.launch.kept + builder.launch.reduced; axis++)
        if (operand->strides[axis] > 0)
            count += operand->strides[axis] * (builder.launch.extents[axis] - 1);
    const int size = dtype_size(instruction->type);
    struct buffer buffer = {instruction, .bytes = (size_t)(count * size + 255) / 256 * 256};
    buffer.initial = test_calloc(1 + WAYS, buffer.bytes);
    for (int way = 0; way < WAYS; way++)
        buffer.results[way] = buffer.initial + (1 + way) * buffer.bytes;
    for (int64_t i = 0; i < count && !is_output(instruction); i++)
        fill(buffer.initial + i * size, instruction->type, values);
    CHECK(backend->allocate(contexts[0], buffer.bytes, &buffer.memory, &error));
    CHECK(backend->finish(contexts[0], &error));
    operand->memory = buffer.memory;
    return buffer;
}

static void run_one_way(int way, const struct buffer *buffers, int count)
{
    struct context *context = contexts[way];
    for (const struct buffer *buffer = buffers; buffer < buffers + count; buffer++)
        CHECK(backend->upload(context, buffer->memory, 0, buffer->initial, buffer->bytes, &error));
    const struct backend_counters before = backend->counters(context);
    CHECK(backend->run_program(context, &builder.launch, &error));
    const struct backend_counters after = backend->counters(context);
    assert_true(after.launches > before.launches);
    assert_int_equal(after.interpreted - before.interpreted,
                     way == INTERPRETED ? after.launches - before.launches : 0);
    for (const struct buffer *buffer = buffers; buffer < buffers + count; buffer++)
        CHECK(backend->download(context, buffer->memory, 0, buffer->results[way], buffer->bytes,
                                &error));
    CHECK(backend->finish(context, &error));
}

/* Compilers are free in the sign and payload of a NaN that arithmetic gives. */
static void compare_buffer(const char *name, const struct buffer *buffer)
{
    const ad_dtype type = buffer->instruction->type;
    const size_t size = (size_t)dtype_size(type);
    for (size_t at = 0; at < buffer->bytes; at += size) {
        if (memcmp(buffer->results[0] + at, buffer->results[1] + at, size) == 0)
            continue;
        const struct number compiled = number_from_element(buffer->results[COMPILED] + at, type);
        const struct number found = number_from_element(buffer->results[INTERPRETED] + at, type);
        if (!isnan(compiled.real) || !isnan(found.real))
            fail_msg("%s: element %zu of instruction %td, of %s, is %a and not %a", name, at / size,
                     buffer->instruction - builder.code, dtype_name(type), found.real,
                     compiled.real);
    }
}

/* Gives the built launch its memory, and runs it both ways. */
static void compare(const char *name, enum values values)
{
    struct buffer buffers[PROGRAM_MAX_OPERANDS];
    int count = 0;
    for (int i = 0; i < builder.launch.length; i++)
        if (KERNEL_MEMORY_CODES >> builder.code[i].code & 1)
            buffers[count++] = make_buffer(&builder.code[i], values);
    for (int way = 0; way < WAYS; way++)
        run_one_way(way, buffers, count);
    for (int i = 0; i < count; i++) {
        compare_buffer(name, &buffers[i]);
        backend->release(contexts[0], buffers[i].memory, buffers[i].bytes);
        test_free(buffers[i].initial);
    }
}

/* Results that wait for their stores, which must come last. Many share a kernel. */
static struct {
    int count, registers[PROGRAM_MAX_OPERANDS];
    int inputs[DTYPE_END][2]; /* plus 1 */
} batch;

static void flush_batch(void)
{
    for (int i = 0; i < batch.count; i++)
        build_store(&builder, batch.registers[i], dense);
    if (batch.count)
        compare("a map", VALUES_WILD);
    memset(&batch, 0, sizeof batch);
    build_box(&builder, 1, 0, (int64_t[]){POINTS});
}

static int input(ad_dtype type, int which)
{
    if (!batch.inputs[type][which])
        batch.inputs[type][which] = 1 + build_load(&builder, type, dense);
    return batch.inputs[type][which] - 1;
}

static void add_result(int value)
{
    batch.registers[batch.count++] = value;
    if (builder.launch.operand_count + batch.count + 4 > PROGRAM_MAX_OPERANDS)
        flush_batch();
}

static void every_operation_and_cast_agrees(void **state)
{
    (void)state;
    flush_batch();
    for (ad_dtype type = AD_BOOL; type <= AD_FLOAT64; type++) {
        for (int op = 0; op < OP_ELEMENTWISE_END; op++)
            if (type == AD_FLOAT16 ? op == OP_nextafter : dtype_is(type, op_table[op].kinds))
                add_result(build_apply(&builder, op, input(type, 0), input(type, 1)));
        for (ad_dtype to = AD_BOOL; to <= AD_FLOAT64; to++)
            add_result(build_cast(&builder, to, input(type, 0)));
        add_result(build_raw(&builder, CODE_SELECT, type, input(AD_BOOL, 0), input(type, 0),
                             input(type, 1)));
    }
    flush_batch();
}

static void gathers_scalars_and_random_numbers_agree(void **state)
{
    (void)state;
    flush_batch();
    const int limit = build_scalar(&builder, AD_INT64, (union scalar){.i64 = GATHERED});
    for (ad_dtype type = AD_BOOL; type <= AD_FLOAT64; type++)
        add_result(build_gather(&builder, type, NULL, input(AD_INT64, 0), limit));
    const int key = build_scalar(&builder, AD_UINT64, (union scalar){.u64 = random_bits()});
    const int index = build_index(&builder, (struct operand){NULL, INT64_MIN / 3, {-(1L << 33)}});
    const int counter = build_cast(&builder, AD_UINT64, index);
    const int bits = build_raw(&builder, CODE_PHILOX, AD_UINT64, key, counter, 0);
    add_result(bits);
    add_result(build_raw(&builder, CODE_MULTIPLY_HIGH, AD_UINT64, bits, key, 0));
    add_result(key);
    add_result(build_apply(&builder, OP_subtract, input(AD_INT8, 0),
                           build_scalar(&builder, AD_INT8, (union scalar){.i8 = -3})));
    flush_batch();
}

static struct operand operand_of(const struct access *access)
{
    struct operand operand = {.offset = access->offset};
    memcpy(operand.strides, access->strides, sizeof access->strides);
    return operand;
}

static struct operand results_of(const struct launch *launch)
{
    struct operand operand = {0};
    for (int64_t axis = launch->kept - 1, stride = 1; axis >= 0; stride *= launch->extents[axis--])
        operand.strides[axis] = stride;
    return operand;
}

static void compare_sums(const struct layout_case *layout, ad_dtype loaded)
{
    build_box(&builder, layout->kept, layout->reduced, layout->extents);
    builder.launch.kept_is_inner = layout->kept_is_inner;
    const int x =
        build_cast(&builder, AD_FLOAT32, build_load(&builder, loaded, operand_of(&layout->x)));
    build_reduce(&builder, REDUCE_SUM, build_apply(&builder, OP_reciprocal, x, 0), 0,
                 results_of(&builder.launch));
    compare(layout->name, VALUES_TAME);
}

static void sums_keep_their_order(void **state)
{
    (void)state;
    for (int i = 0; i < layout_case_count; i++)
        if (layout_cases[i].reduced)
            compare_sums(&layout_cases[i], AD_FLOAT32);
    compare_sums(
        &(struct layout_case){
            "long packets", 1, 1, {5, 100003}, {0, {100016, 1}}, .kept_is_inner = false},
        AD_FLOAT16);
}

/* Gives the OpenCL device the schedules of a GPU with so many multiprocessors. */
static void pose_as_gpu(int units)
{
    for (int way = 0; way < WAYS && backend == &arrayd_backend; way++) {
        const struct backend_options options = {.threads = 1, .kernel_mode = modes[way]};
        struct kernel_device threads = contexts[way]->device->threads;
        threads.is_gpu = true;
        threads.units = units;
        runner_destroy(contexts[way]->runner);
        CHECK(opencl_open_runner(contexts[way], &threads, &options, &error));
    }
}

/* A thread has several stretches only when the device is full without splits. */
static void long_sums_keep_their_order(void **state)
{
    (void)state;
    struct kernel_device gpu = large_gpu;
    gpu.units = backend == &arrayd_backend ? 1 : large_gpu.units;
    pose_as_gpu(gpu.units);
    compare_sums(
        &(struct layout_case){
            "stretches", 1, 1, {544L * gpu.units, 9001}, {0, {2, 1}}, .kept_is_inner = true},
        AD_FLOAT32);
    pose_as_gpu(large_gpu.units);
    struct schedule schedule;
    schedule_choose(&gpu, &builder.launch, true, &schedule);
    assert_true(schedule.chunk > 16 * schedule.block);
}

/* test_skeletons has compiled these, and compared them with plain loops. */
static void every_layout_agrees(void **state)
{
    (void)state;
    for (int i = 0; i < layout_case_count; i++) {
        layout_build(&layout_cases[i], &builder);
        compare(layout_cases[i].name, VALUES_WILD);
    }
    build_largest(&builder, NULL, NULL);
    compare("the largest launch", VALUES_WILD);
    build_pairs(&builder, NULL, NULL);
    compare("pairs", VALUES_WILD);
}

static bool can_reduce(enum reduction reduction, ad_dtype type)
{
    return dtype_is(type, reduction <= REDUCE_PROD ? AD_KIND_NUMERIC : AD_KIND_ORDERED);
}

static void every_reduction_agrees(void **state)
{
    (void)state;
    static const ad_dtype types[] = {AD_BOOL, AD_INT8, AD_UINT64, AD_FLOAT32, AD_FLOAT64};
    for (int i = 0; i < COUNT(types); i++) {
        for (int is_split = 0; is_split <= i % 2; is_split++) {
            const int64_t length = is_split ? 20001 : 7;
            build_box(&builder, 1, 1, (int64_t[]){is_split ? 1 : 500, length});
            const int x = build_load(&builder, types[i], (struct operand){.strides = {length, 1}});
            const int index = build_index(&builder, (struct operand){.strides = {0, 1}});
            for (int reduction = REDUCE_SUM; reduction <= REDUCE_ARGMAX; reduction++)
                if (can_reduce(reduction, types[i]))
                    build_reduce(&builder, reduction, x, index, dense);
            compare(dtype_name(types[i]), is_split ? VALUES_TAME : VALUES_WILD);
        }
    }
}

static void folds_keep_their_order(void **state)
{
    (void)state;
    static const int64_t lengths[] = {3, 19, 124, 1000, 4096, 9001, 32768};
    for (int i = 0; i < COUNT(lengths); i++) {
        const struct operand rows = {.strides = {lengths[i], 1}};
        build_box(&builder, 1, 1, (int64_t[]){67, lengths[i]});
        const int x = build_load(&builder, i == 2 ? AD_FLOAT64 : AD_FLOAT32, rows);
        const int index = build_index(&builder, (struct operand){.strides = {0, 1}});
        const int sum = build_fold(&builder, REDUCE_SUM, x, 0);
        const int scaled = build_apply(&builder, OP_divide, x, sum);
        const int last =
            build_fold(&builder, i % 2 ? REDUCE_ARGMIN : REDUCE_PROD, i % 2 ? scaled : x, index);
        build_store(&builder, scaled, rows);
        build_store(&builder, sum, dense);
        build_store(&builder, last, dense);
        compare("a row program", VALUES_TAME);
    }
}

/* So many values are live at once that few threads have room for them. */
static void a_crowded_reduction_agrees(void **state)
{
    (void)state;
    enum { VALUES = 100 };
    int values[VALUES];
    build_box(&builder, 1, 1, (int64_t[]){3, 5000});
    values[0] = build_load(&builder, AD_FLOAT64, (struct operand){.strides = {5000, 1}});
    for (int i = 1; i < VALUES; i++)
        values[i] = build_apply(&builder, OP_add, values[i - 1], values[0]);
    for (int i = VALUES - 1; i > 0; i--)
        values[i - 1] = build_apply(&builder, OP_subtract, values[i], values[i - 1]);
    build_reduce(&builder, REDUCE_SUM, values[0], 0, dense);
    compare("crowded", VALUES_TAME);
}

static int open_device(void **state)
{
    (void)state;
    struct backend_options options = {.threads = 1};
    struct device_info device;
    int count;
    assert_non_null(backend);
    CHECK(backend->probe(&options, &device, 1, &count, &error));
    for (int way = 0; way < WAYS; way++) {
        options.kernel_mode = modes[way];
        CHECK(backend->open(&options, 0, &contexts[way], &error));
    }
    pose_as_gpu(large_gpu.units);
    return 0;
}

static int close_device(void **state)
{
    (void)state;
    for (int way = 0; way < WAYS; way++)
        if (contexts[way])
            backend->close(contexts[way]);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        void *module = dlopen(argv[1], RTLD_NOW);
        if (!module) {
            print_error("%s\n", dlerror());
            return EXIT_FAILURE;
        }
        backend = dlsym(module, BACKEND_SYMBOL);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gathers_scalars_and_random_numbers_agree),
        cmocka_unit_test(sums_keep_their_order),
        cmocka_unit_test(long_sums_keep_their_order),
        cmocka_unit_test(folds_keep_their_order),
        cmocka_unit_test(every_reduction_agrees),
        cmocka_unit_test(a_crowded_reduction_agrees),
        cmocka_unit_test(every_layout_agrees),
        cmocka_unit_test(every_operation_and_cast_agrees),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
