#include "proto/compose/item.h"
#include "proto/rule.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_ITEMS = 8 * CALL_MAX_ARRAYS };

#define COMPOSITION_ROW(name, ...) [OP_##name] = compose_##name,
#define RESUMPTION_ROW(name, ...) [OP_##name] = resume_##name,
static composition *const compositions[OP_COUNT] = {[OP_getitem] = compose_getitem,
                                                    [OP_setitem] = compose_setitem,
                                                    COMPOSED_OPS(COMPOSITION_ROW)
                                                        SIZED_OPS(COMPOSITION_ROW)};
static resumption *const resumptions[OP_COUNT] = {SIZED_OPS(RESUMPTION_ROW)};

void composer_fail(struct composer *c, ad_status status, const char *format, ...)
{
    if (c->has_failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(c->error.text, sizeof c->error.text, format, arguments);
    va_end(arguments);
    c->error.status = status;
    c->has_failed = true;
}

bool composer_check(struct composer *c, ad_status status, const struct error *error)
{
    return composer_require(c, status == AD_OK, status, "%s", error->text);
}

struct item *composer_item(struct composer *c, const struct item *like)
{
    if (!composer_require(c, c->item_count < MOST_ITEMS, AD_ERROR_LIMIT,
                          "it would take more than %d steps; split the work", MOST_ITEMS))
        return NULL;
    struct item *item =
        c->item_count < COMPOSER_NEAR_ITEMS ? &c->near_items[c->item_count] : malloc(sizeof *item);
    if (!item) {
        composer_fail(c, AD_ERROR_MEMORY, "out of host memory");
        return NULL;
    }
    item->argument = like->argument;
    array_type_copy(&item->type, &like->type);
    item->composer = c;
    item->is_operand = like->is_operand;
    item->argument.type = &item->type;
    item->has_own_cell = false;
    item->older = c->newest;
    item->next_result = NULL;
    c->newest = item;
    c->item_count++;
    return item;
}

static const struct item *bind_argument(struct composer *c, const struct argument *argument)
{
    struct item *item = composer_item(c, &c->stand_in);
    if (!item)
        return &c->stand_in;
    item->argument = *argument;
    item->argument.type = &item->type;
    item->is_operand = argument->kind == ARGUMENT_ARRAY;
    if (argument->kind == ARGUMENT_ARRAY)
        array_type_copy(&item->type, argument->type);
    else if (argument->kind == ARGUMENT_NUMBER)
        item->type.dtype = argument->number.type;
    return item;
}

static void start(struct composer *c, const struct call *call)
{
    c->op = call->op;
    c->has_failed = false;
    c->effort = EFFORT_FUSES;
    c->result_count = c->item_count = 0;
    c->results = c->newest = NULL;
    c->results_end = &c->results;
    c->arrays = NULL;
    c->stand_in = (struct item){.argument = {.kind = ARGUMENT_ARRAY, .type = &c->stand_in.type},
                                .type.dtype = AD_BOOL,
                                .composer = c};
}

static bool bind_call(struct composer *c, const struct call *call)
{
    struct error error;
    if (!composer_check(c, call_choose_device(call, c->devices, &c->device, &error), &error))
        return false;
    c->stand_in.type.device = c->device;
    for (int i = 0; i < CALL_MAX_OPERANDS; i++)
        c->operands[i] = bind_argument(c, &call->operands[i]);
    if (call->array_count > 0) {
        c->arrays = malloc((size_t)call->array_count * sizeof(const struct item *));
        if (!c->arrays) {
            composer_fail(c, AD_ERROR_MEMORY, "out of host memory");
            return false;
        }
    }
    for (int i = 0; i < call->array_count; i++)
        c->arrays[i] = bind_argument(c, &call->arrays[i]);
    return !c->has_failed;
}

static ad_status finish(struct composer *c)
{
    return c->has_failed ? error_prefix(&c->error, op_table[c->op].name) : AD_OK;
}

/* Numbers alone would not say on which device the result belongs. */
static bool check_operands(struct composer *c, const struct call *call)
{
    for (int i = 0; i < call_argument_count(call); i++)
        if (call_argument(call, i)->kind == ARGUMENT_ARRAY)
            return true;
    return composer_require(c, !strchr(op_table[call->op].signature, 'o'), AD_ERROR_TYPE,
                            "one operand must be an array");
}

ad_status composer_run(struct composer *composer, const struct call *call)
{
    struct error error;
    start(composer, call);
    if (composer_check(composer, call_check_parameters(call, &error), &error) &&
        check_operands(composer, call) && bind_call(composer, call))
        compositions[call->op](composer, call);
    return finish(composer);
}

struct call composer_rest(const struct composer *composer, const struct call *call,
                          struct argument saved[COMPOSER_MAX_SAVED])
{
    struct call rest = call_of(call->op);
    memcpy(rest.integers, call->integers, sizeof rest.integers);
    memcpy(rest.flags, call->flags, sizeof rest.flags);
    rest.arrays = saved;
    for (const struct item *item = composer->results; item && rest.array_count < COMPOSER_MAX_SAVED;
         item = item->next_result)
        saved[rest.array_count++] = item->argument;
    return rest;
}

ad_status composer_resume(struct composer *composer, const struct call *call, int64_t size)
{
    start(composer, call);
    if (composer_require(composer, shape_valid(1, &size), AD_ERROR_SHAPE,
                         "the result would have more than 2^56 elements") &&
        bind_call(composer, call))
        resumptions[call->op](composer, call, size);
    return finish(composer);
}

void composer_end(struct composer *composer)
{
    while (composer->newest) {
        struct item *item = composer->newest;
        composer->newest = item->older;
        if (item->has_own_cell)
            composer->engine->release(composer, item->argument.owner);
        if (--composer->item_count >= COMPOSER_NEAR_ITEMS)
            free(item);
    }
    free(composer->arrays);
}

int composer_axis(struct composer *c, int64_t axis, int ndim)
{
    const uint32_t mask = composer_axes(c, (struct list){1, &axis}, ndim);
    return mask ? __builtin_ctz(mask) : 0;
}

uint32_t composer_axes(struct composer *c, struct list axes, int ndim)
{
    struct error error;
    uint32_t mask = 0;
    return composer_check(c, axes_mask(axes, ndim, &mask, &error), &error) ? mask : 0;
}

static void add_result(const struct item *x)
{
    struct composer *c = x->composer;
    struct item *result = composer_item(c, x);
    if (!result || !composer_require(c, c->result_count < CALL_MAX_ARRAYS, AD_ERROR_LIMIT,
                                     "it would give more than %d arrays", CALL_MAX_ARRAYS))
        return;
    *c->results_end = result;
    c->results_end = &result->next_result;
    c->result_count++;
}

void composer_yield(const struct item *x)
{
    add_result(item_copy(x));
}

void composer_yield_view(const struct item *x)
{
    add_result(x->is_operand ? x : item_copy(x));
}
