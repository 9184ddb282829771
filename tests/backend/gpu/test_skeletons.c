/* Runs every schedule and compares with plain loops.
 *
 *   test_skeletons          the first OpenCL device, given a large GPU's schedules whatever it is
 *   test_skeletons MODULE   the module's first device, with its own schedules */
#include "backends/opencl/context.h"
#include "tests/backend/gpu/layouts.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct backend *backend = &arrayd_backend;
static struct context *context;
static struct device_info device;
static struct error error;
static struct builder builder;

#define CHECK(call) check((call), __LINE__)

static void check(ad_status status, int line)
{
    if (status != AD_OK)
        fail_msg("line %d: %s", line, error.text);
}

/* A device buffer and a host copy, at first of one repeated byte. */
struct buffer {
    void *memory, *host;
    size_t bytes;
};

static struct buffer make_buffer(int64_t count, ad_dtype type)
{
    struct buffer buffer = {.bytes = (size_t)(count * dtype_size(type) + 255) / 256 * 256};
    buffer.host = test_malloc(buffer.bytes);
    memset(buffer.host, 0xff, buffer.bytes);
    CHECK(backend->allocate(context, buffer.bytes, &buffer.memory, &error));
    return buffer;
}

static void send_buffer(const struct buffer *buffer)
{
    CHECK(backend->upload(context, buffer->memory, 0, buffer->host, buffer->bytes, &error));
    CHECK(backend->finish(context, &error));
}

static void fetch_buffer(const struct buffer *buffer, void *host)
{
    CHECK(backend->download(context, buffer->memory, 0, host, buffer->bytes, &error));
    CHECK(backend->finish(context, &error));
}

static void free_buffer(const struct buffer *buffer)
{
    backend->release(context, buffer->memory, buffer->bytes);
    test_free(buffer->host);
}

/* Checks that the device holds what the host does, in the gaps too, and frees the buffer. */
static void expect_buffer(const struct buffer *buffer, const char *name, int number)
{
    void *found = test_malloc(buffer->bytes);
    fetch_buffer(buffer, found);
    if (memcmp(found, buffer->host, buffer->bytes) != 0)
        fail_msg("%s: buffer %d differs", name, number);
    test_free(found);
    free_buffer(buffer);
}

static void run_built(void)
{
    CHECK(backend->run_program(context, &builder.launch, &error));
}

static int64_t position_of(enum role role, int64_t point)
{
    const struct operand *operand = &builder.operands[role];
    int64_t position = operand->offset;
    for (int axis = builder.launch.kept + builder.launch.reduced - 1; axis >= 0; axis--) {
        position += point % builder.launch.extents[axis] * operand->strides[axis];
        point /= builder.launch.extents[axis];
    }
    return position;
}

static struct buffer make_operand(const struct instruction *instruction)
{
    struct operand *operand = &builder.operands[instruction->slot];
    int64_t last = operand->offset;
    for (int axis = 0; axis < builder.launch.kept + builder.launch.reduced; axis++)
        if (operand->strides[axis] > 0)
            last += operand->strides[axis] * (builder.launch.extents[axis] - 1);
    const struct buffer buffer = make_buffer(last + 1, instruction->type);
    for (int64_t i = 0; instruction->code == CODE_LOAD && i <= last; i++) {
        const int value = (int)((uint32_t)((i + instruction->slot) * 2654435761u) >> 24) - 99;
        if (instruction->type == AD_INT32)
            ((int32_t *)buffer.host)[i] = value;
        else
            ((int16_t *)buffer.host)[i] = (int16_t)value;
    }
    send_buffer(&buffer);
    operand->memory = buffer.memory;
    return buffer;
}

static void *element(const struct buffer *buffers, enum role role, int64_t point, size_t size)
{
    return (char *)buffers[role].host + position_of(role, point) * size;
}

static void compute_layout(const struct layout_case *layout, const struct buffer *buffers)
{
#define AT(type, role) (*(type *)element(buffers, role, point, sizeof(type)))
    int64_t kept = 1, terms = 1;
    for (int axis = 0; axis < layout->kept + layout->reduced; axis++)
        *(axis < layout->kept ? &kept : &terms) *= layout->extents[axis];
    int32_t largest = 0;
    for (int64_t point = 0; point < kept * terms; point++) {
        const int16_t y = AT(int16_t, ROLE_Y);
        const int32_t product = AT(int32_t, ROLE_X) * y;
        AT(int32_t, ROLE_PRODUCT) = product;
        AT(uint8_t, ROLE_LESS) = product < point % 256;
        if (!layout->reduced)
            continue;
        const bool first = point % terms == 0;
        AT(int64_t, ROLE_SUM) = product + (first ? 0 : AT(int64_t, ROLE_SUM));
        if (first || y < AT(int16_t, ROLE_MIN))
            AT(int16_t, ROLE_MIN) = y;
        if (first || product > largest) {
            largest = product;
            AT(int64_t, ROLE_ARGMAX) = LAYOUT_FIRST_INDEX + point;
        }
    }
#undef AT
}

static void every_layout_is_right(void **state)
{
    (void)state;
    for (int i = 0; i < layout_case_count; i++) {
        struct buffer buffers[ROLE_COUNT] = {0};
        layout_build(&layout_cases[i], &builder);
        for (int at = 0; at < builder.launch.length; at++)
            if (KERNEL_MEMORY_CODES >> builder.code[at].code & 1)
                buffers[builder.code[at].slot] = make_operand(&builder.code[at]);
        run_built();
        compute_layout(&layout_cases[i], buffers);
        for (int role = 0; role < ROLE_COUNT; role++)
            if (buffers[role].memory)
                expect_buffer(&buffers[role], layout_cases[i].name, role);
    }
}

/* In place, x becomes (x - max(x)) + sum(x - max(x)) along each row, and the sums are stored. */
static void check_rows(int64_t rows, int64_t length)
{
    const struct buffer x = make_buffer(rows * length, AD_INT32),
                        sums = make_buffer(rows, AD_INT32);
    int32_t *values = x.host;
    for (int64_t i = 0; i < rows * length; i++)
        values[i] = (int32_t)((uint32_t)(i * 2654435761u) >> 18);
    send_buffer(&x);
    send_buffer(&sums);

    const struct operand operand = {.memory = x.memory, .strides = {length, 1}};
    build_box(&builder, 1, 1, (int64_t[]){rows, length});
    const int loaded = build_load(&builder, AD_INT32, operand);
    const int below =
        build_apply(&builder, OP_subtract, loaded, build_fold(&builder, REDUCE_MAX, loaded, 0));
    const int total = build_fold(&builder, REDUCE_SUM, below, 0);
    build_store(&builder, build_apply(&builder, OP_add, below, total), operand);
    build_store(&builder, total, (struct operand){.memory = sums.memory, .strides = {1}});
    run_built();

    for (int64_t row = 0; row < rows; row++, values += length) {
        int32_t most = 0, sum = 0;
        for (int64_t i = 0; i < length; i++)
            most = values[i] > most ? values[i] : most;
        for (int64_t i = 0; i < length; i++)
            sum += values[i] - most;
        for (int64_t i = 0; i < length; i++)
            values[i] += sum - most;
        ((int32_t *)sums.host)[row] = sum;
    }
    expect_buffer(&x, "rows", (int)length);
    expect_buffer(&sums, "sums of rows", (int)length);
}

static void row_programs_are_right(void **state)
{
    (void)state;
    const int64_t lengths[] = {3, 19, 124, 1000, 4096, 9000};
    for (int i = 0; i < COUNT(lengths); i++)
        check_rows(67, lengths[i]);
}

static void pairs_of_rows_are_right(void **state)
{
    (void)state;
    const struct buffer input = make_buffer((int64_t)PAIR_ROWS * PAIR_LENGTH, AD_INT32);
    const struct buffer output = make_buffer((int64_t)PAIR_ROWS * PAIR_OTHERS, AD_INT32);
    int32_t *values = input.host, *products = output.host;
    for (int i = 0; i < PAIR_ROWS * PAIR_LENGTH; i++)
        values[i] = (int32_t)((uint32_t)(i * 2654435761u) >> 22);
    send_buffer(&input);
    send_buffer(&output);
    build_pairs(&builder, input.memory, output.memory);
    run_built();
    for (int pair = 0; pair < PAIR_ROWS * PAIR_OTHERS; pair++) {
        products[pair] = 0;
        for (int i = 0; i < PAIR_LENGTH; i++)
            products[pair] += values[pair / PAIR_OTHERS * PAIR_LENGTH + i] *
                              values[pair % PAIR_OTHERS * PAIR_LENGTH + i];
    }
    expect_buffer(&output, "pairs", 0);
    free_buffer(&input);
}

static void sums_do_not_drift(void **state)
{
    (void)state;
    enum { TERMS = 2000000, SUMS = 8 };
    const struct buffer terms = make_buffer((int64_t)TERMS * SUMS, AD_FLOAT32);
    const struct buffer sums = make_buffer(SUMS, AD_FLOAT32);
    for (int i = 0; i < TERMS * SUMS; i++)
        ((float *)terms.host)[i] = 0.3f;
    send_buffer(&terms);
    const struct operand layouts[] = {{terms.memory, 0, {TERMS, 1}}, {terms.memory, 0, {1, SUMS}}};
    for (int columns = 0; columns < 2; columns++) {
        build_box(&builder, 1, 1, (int64_t[]){SUMS, TERMS});
        builder.launch.kept_is_inner = columns;
        build_reduce(&builder, REDUCE_SUM, build_load(&builder, AD_FLOAT32, layouts[columns]), 0,
                     (struct operand){sums.memory, 0, {1}});
        run_built();
        fetch_buffer(&sums, sums.host);
        for (int i = 0; i < SUMS; i++)
            assert_true(fabs(((float *)sums.host)[i] / (0.3 * TERMS) - 1) < 1e-5);
    }
    free_buffer(&terms);
    free_buffer(&sums);
}

static void the_largest_launch_is_right(void **state)
{
    (void)state;
    const int64_t points = 1 << PROGRAM_MAX_AXES, loads = PROGRAM_MAX_OPERANDS - 1;
    const struct buffer input = make_buffer(points + loads, AD_INT64);
    const struct buffer output = make_buffer(points, AD_INT64);
    for (int64_t i = 0; i < points + loads; i++)
        ((int64_t *)input.host)[i] = i;
    send_buffer(&input);
    build_largest(&builder, input.memory, output.memory);
    run_built();
    for (int64_t i = 0; i < points; i++)
        ((int64_t *)output.host)[i] = PROGRAM_MAX_SCALARS * (PROGRAM_MAX_SCALARS + 1) / 2 +
                                      loads * i + loads * (loads - 1) / 2;
    expect_buffer(&output, "largest", 0);
    free_buffer(&input);
}

static void more_points_than_31_bits_count(void **state)
{
    (void)state;
    const int64_t rows = 46349, columns = 46351, points = rows * columns;
    const struct buffer sum = make_buffer(1, AD_INT64);
    send_buffer(&sum);
    build_box(&builder, 1, 2, (int64_t[]){1, rows, columns});
    const int index = build_index(&builder, (struct operand){.strides = {0, columns, 1}});
    build_reduce(&builder, REDUCE_SUM, index, 0, (struct operand){.memory = sum.memory});
    run_built();
    *(int64_t *)sum.host = points * (points - 1) / 2;
    expect_buffer(&sum, "wide", 0);
}

/* Only a few pages of the large buffer are touched. */
static void distances_past_31_bits_are_right(void **state)
{
    (void)state;
    const int64_t far = INT64_C(1) << 31, width = 128;
    const size_t bytes = (size_t)far + 256;
    if (device.largest_buffer_bytes < bytes)
        skip();
    void *large;
    CHECK(backend->allocate(context, bytes, &large, &error));
    const struct buffer copy = make_buffer(2 * width, AD_UINT8);
    uint8_t *values = copy.host;
    for (int i = 0; i < 2 * width; i++)
        values[i] = (uint8_t)i;
    CHECK(backend->upload(context, large, 0, values, width, &error));
    CHECK(backend->upload(context, large, far, values + width, width, &error));

    build_box(&builder, 2, 0, (int64_t[]){2, width});
    build_store(&builder, build_load(&builder, AD_UINT8, (struct operand){large, 0, {far, 1}}),
                (struct operand){copy.memory, 0, {width, 1}});
    run_built();
    backend->release(context, large, bytes);
    expect_buffer(&copy, "far", 0);
}

/* Large enough for CLBlast's tiled kernel, with a shape that needs no padding, which is where its
 * batched routine drops offsets and strides. The left matrix shifts rows, so results are known. */
static void large_batched_products_keep_offsets(void **state)
{
    (void)state;
    const int64_t side = device.is_gpu ? 2048 : 1024, size = side * side, stride = size + 64;
    const struct buffer a = make_buffer(size, AD_FLOAT32), b = make_buffer(2 * stride, AD_FLOAT32);
    const struct buffer c = make_buffer(2 * stride, AD_FLOAT32);
    float *left = a.host, *right = b.host, *expected = c.host;
    for (int64_t i = 0; i < size; i++)
        left[i] = (float)(i % side == (i / side + 1) % side);
    for (int64_t i = 0; i < 2 * stride; i++)
        right[i] = (float)(i % 9973 + 1);
    send_buffer(&a);
    send_buffer(&b);
    send_buffer(&c);
    const struct gemm gemm = {AD_FLOAT32,
                              side,
                              side,
                              side,
                              2,
                              {a.memory, 0, side, 0, GEMM_PLAIN},
                              {b.memory, 3, side, stride, GEMM_PLAIN},
                              {c.memory, 5, side, stride, GEMM_PLAIN}};
    CHECK(backend->run_gemm(context, &gemm, &error));
    for (int64_t start = 0; start < 2 * stride; start += stride)
        for (int64_t i = 0; i < size; i++)
            expected[5 + start + i] = right[3 + start + (i + side) % size];
    expect_buffer(&c, "product", 0);
    free_buffer(&a);
    free_buffer(&b);
}

static int open_device(void **state)
{
    (void)state;
    const struct backend_options options = {.threads = 1};
    int count;
    assert_non_null(backend);
    CHECK(backend->probe(&options, &device, 1, &count, &error));
    CHECK(backend->open(&options, 0, &context, &error));
    print_message("%s (%s)\n", device.description, device.identity);
    if (backend == &arrayd_backend) {
        struct kernel_device threads = context->device->threads;
        threads.is_gpu = true;
        threads.units = large_gpu.units;
        runner_destroy(context->runner);
        CHECK(opencl_open_runner(context, &threads, &options, &error));
    }
    return 0;
}

static int close_device(void **state)
{
    (void)state;
    if (context)
        backend->close(context);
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
        cmocka_unit_test(every_layout_is_right),
        cmocka_unit_test(row_programs_are_right),
        cmocka_unit_test(pairs_of_rows_are_right),
        cmocka_unit_test(sums_do_not_drift),
        cmocka_unit_test(the_largest_launch_is_right),
        cmocka_unit_test(more_points_than_31_bits_count),
        cmocka_unit_test(distances_past_31_bits_are_right),
        cmocka_unit_test(large_batched_products_keep_offsets),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
