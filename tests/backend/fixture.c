#include "tests/backend/fixture.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_THREADS = 3, MAX_BUFFERS = 64 };

struct fixture fixture;
static struct backend_options options = {.threads = DEFAULT_THREADS};
static struct buffer buffers[MAX_BUFFERS];
static int buffer_count;

bool fixture_open(const char *module_path)
{
    void *module = dlopen(module_path, RTLD_NOW | RTLD_LOCAL);
    fixture.backend = module ? dlsym(module, BACKEND_SYMBOL) : NULL;
    if (!fixture.backend) {
        fprintf(stderr, "%s\n", dlerror());
        return false;
    }
    int count;
    if (fixture.backend->probe(&options, &fixture.info, 1, &count, &fixture.error) != AD_OK ||
        fixture.backend->open(&options, 0, &fixture.context, &fixture.error) != AD_OK) {
        fprintf(stderr, "%s: %s\n", module_path, fixture.error.text);
        return false;
    }
    printf("%s\n", fixture.info.description);
    return true;
}

void fixture_close(void)
{
    fixture.backend->close(fixture.context);
}

void fixture_set_threads(int threads)
{
    fixture_close();
    options.threads = threads;
    expect_ok(fixture.backend->open(&options, 0, &fixture.context, &fixture.error));
}

void expect_ok(ad_status status)
{
    if (status != AD_OK)
        fail_msg("%s: %s", status_name(status), fixture.error.text);
}

static void finish(void)
{
    expect_ok(fixture.backend->finish(fixture.context, &fixture.error));
}

static size_t allocated_bytes(size_t bytes)
{
    return (bytes + 255) / 256 * 256;
}

struct buffer buffer_make(const void *contents, size_t bytes)
{
    assert_true(buffer_count < MAX_BUFFERS);
    struct buffer *buffer = &buffers[buffer_count];
    expect_ok(fixture.backend->allocate(fixture.context, allocated_bytes(bytes), &buffer->memory,
                                        &fixture.error));
    buffer->bytes = bytes;
    buffer->host = malloc(bytes);
    buffer_count++;
    assert_non_null(buffer->host);
    if (contents)
        memcpy(buffer->host, contents, bytes);
    else
        memset(buffer->host, 0xff, bytes);
    buffer_upload(*buffer);
    return *buffer;
}

void buffer_upload(struct buffer buffer)
{
    expect_ok(fixture.backend->upload(fixture.context, buffer.memory, 0, buffer.host, buffer.bytes,
                                      &fixture.error));
    finish();
}

void *buffer_download(struct buffer buffer)
{
    expect_ok(fixture.backend->download(fixture.context, buffer.memory, 0, buffer.host,
                                        buffer.bytes, &fixture.error));
    finish();
    return buffer.host;
}

void buffers_release(void)
{
    while (buffer_count > 0) {
        const struct buffer *buffer = &buffers[--buffer_count];
        fixture.backend->release(fixture.context, buffer->memory, allocated_bytes(buffer->bytes));
        free(buffer->host);
    }
    finish();
}

int64_t box_points(const struct box *box, int first, int end)
{
    int64_t points = 1;
    for (int axis = first; axis < end; axis++)
        points *= box->extents[axis];
    return points;
}

struct layout box_dense(const struct box *box, int rank)
{
    struct layout layout = {0};
    for (int axis = 0; axis < rank; axis++)
        layout.strides[axis] = box_points(box, axis + 1, rank);
    return layout;
}

int64_t box_element(const struct box *box, const struct layout *layout, int64_t point)
{
    int64_t element = layout->offset;
    for (int axis = box->kept + box->reduced - 1; axis >= 0; axis--) {
        element += point % box->extents[axis] * layout->strides[axis];
        point /= box->extents[axis];
    }
    return element;
}

int64_t box_span(const struct box *box, const struct layout *layout)
{
    int64_t last = layout->offset;
    for (int axis = 0; axis < box->kept + box->reduced; axis++)
        if (layout->strides[axis] > 0)
            last += (box->extents[axis] - 1) * layout->strides[axis];
    return last + 1;
}

int draft_add(struct draft *draft, enum code code, ad_dtype type, int a, int b, int c)
{
    assert_true(draft->length < PROGRAM_MAX_INSTRUCTIONS);
    draft->code[draft->length] =
        (struct instruction){.code = (uint8_t)code,
                             .type = (uint8_t)type,
                             .args = {(uint16_t)a, (uint16_t)b, (uint16_t)c}};
    return draft->length++;
}

int draft_apply(struct draft *draft, enum op op, ad_dtype type, int a, int b)
{
    const int result = draft_add(draft, CODE_APPLY, type, a, b, 0);
    draft->code[result].op = (uint8_t)op;
    return result;
}

static int attach(struct draft *draft, int instruction, void *memory, struct layout layout)
{
    struct operand *operand = &draft->operands[draft->operand_count];
    *operand = (struct operand){.memory = memory, .offset = layout.offset};
    memcpy(operand->strides, layout.strides, sizeof layout.strides);
    draft->code[instruction].slot = (uint8_t)draft->operand_count++;
    return instruction;
}

int draft_load(struct draft *draft, ad_dtype type, struct buffer buffer, struct layout layout)
{
    return attach(draft, draft_add(draft, CODE_LOAD, type, 0, 0, 0), buffer.memory, layout);
}

int draft_gather(struct draft *draft, ad_dtype type, struct buffer buffer, int position, int limit)
{
    const int instruction = draft_add(draft, CODE_GATHER, type, position, limit, 0);
    return attach(draft, instruction, buffer.memory, (struct layout){0});
}

int draft_index(struct draft *draft, struct layout layout)
{
    return attach(draft, draft_add(draft, CODE_INDEX, AD_INT64, 0, 0, 0), NULL, layout);
}

int draft_scalar(struct draft *draft, ad_dtype type, union scalar value)
{
    const int result = draft_add(draft, CODE_SCALAR, type, 0, 0, 0);
    draft->code[result].slot = (uint8_t)draft->scalar_count;
    memcpy(&draft->scalars[draft->scalar_count++], &value, (size_t)dtype_size(type));
    return result;
}

void draft_store(struct draft *draft, int value, struct buffer buffer, struct layout layout)
{
    attach(draft, draft_add(draft, CODE_STORE, draft->code[value].type, value, 0, 0), buffer.memory,
           layout);
}

static struct buffer dense_buffer(const struct box *box, int rank, ad_dtype type)
{
    return buffer_make(NULL, (size_t)(box_points(box, 0, rank) * dtype_size(type)));
}

struct buffer draft_result(struct draft *draft, int value)
{
    const int rank = draft->box.kept + draft->box.reduced;
    const struct buffer buffer = dense_buffer(&draft->box, rank, draft->code[value].type);
    draft_store(draft, value, buffer, box_dense(&draft->box, rank));
    return buffer;
}

struct buffer draft_reduce(struct draft *draft, enum reduction reduction, int value, int index)
{
    const bool searches = reduction == REDUCE_ARGMIN || reduction == REDUCE_ARGMAX;
    const ad_dtype type = searches ? AD_INT64 : draft->code[value].type;
    const struct buffer buffer = dense_buffer(&draft->box, draft->box.kept, type);
    const int instruction = draft_add(draft, CODE_REDUCE, type, value, searches ? index : 0, 0);
    draft->code[instruction].op = (uint8_t)reduction;
    attach(draft, instruction, buffer.memory, box_dense(&draft->box, draft->box.kept));
    return buffer;
}

void draft_run(const struct draft *draft)
{
    struct launch launch = {
        .code = draft->code,
        .operands = draft->operands,
        .scalars = draft->scalars,
        .length = draft->length,
        .operand_count = draft->operand_count,
        .scalar_count = draft->scalar_count,
        .kept = draft->box.kept,
        .reduced = draft->box.reduced,
        .kept_is_inner = draft->box.kept_is_inner,
        .is_awaited = draft->is_awaited,
    };
    memcpy(launch.extents, draft->box.extents, sizeof draft->box.extents);
    expect_ok(fixture.backend->run_program(fixture.context, &launch, &fixture.error));
}

int scrambled(int64_t position, int range)
{
    uint64_t bits = ((uint64_t)position + 1) * 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15u;
    return (int)((bits >> 32) % (uint64_t)(2 * range + 1)) - range;
}

struct buffer buffer_scrambled(int64_t count, int range)
{
    const struct buffer buffer = buffer_make(NULL, (size_t)count * sizeof(float));
    for (int64_t i = 0; i < count; i++)
        ((float *)buffer.host)[i] = (float)scrambled(i + count, range);
    buffer_upload(buffer);
    return buffer;
}
