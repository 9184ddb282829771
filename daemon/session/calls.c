#include "daemon/session/calls.h"

#include "daemon/graph/apply.h"

#include <stdlib.h>

const msgpack_object_array *calls_results(const msgpack_object_array *parameters)
{
    const msgpack_object *list = read_item(parameters, 0);
    uint32_t handle;
    if (!list || list->type != MSGPACK_OBJECT_ARRAY)
        return NULL;
    for (size_t i = 0; i < list->via.array.size; i++)
        if (!read_handle(&list->via.array.ptr[i], &handle))
            return NULL;
    return &list->via.array;
}

/* Exactly as if a `release` had come first, so that a client may leave that out. */
static void release_replaced(struct arrays *arrays, const struct received_call *received)
{
    const struct call *call = &received->call;
    if (received->results->size != 1)
        return;
    const uint32_t number = (uint32_t)received->results->ptr->via.u64;
    for (int i = 0; i < call_argument_count(call); i++)
        if (call_argument(call, i)->kind == ARGUMENT_ARRAY &&
            call_argument(call, i)->handle == number)
            return;
    if (arrays_release(arrays, number))
        arrays_settle(arrays);
}

struct failure *calls_receive(struct arrays *arrays, enum op op,
                              const msgpack_object_array *parameters,
                              struct received_call *received)
{
    struct call *call = &received->call;
    struct error error;
    received->results = &parameters->ptr[0].via.array;
    if (call_decode(op, parameters, &arrays->graph.registry->list, call, &received->storage,
                    &error) != AD_OK)
        return failure_new(&error);
    if (!op_writes(op)) {
        release_replaced(arrays, received);
        if (users_check_host(arrays->users, arrays->user, 0, &error) != AD_OK)
            return failure_new(&error);
    }
    if (call->device == DEFAULT_DEVICE)
        call->device = arrays->default_device;

    for (int i = 0; i < call_argument_count(call); i++) {
        struct argument *argument = call_argument(call, i);
        if (argument->kind != ARGUMENT_ARRAY)
            continue;
        const struct handle *handle = arrays_find(arrays, argument->handle);
        if (!handle) {
            error_no_handle(argument->handle, &error);
            error_prefix(&error, op_table[op].name);
            return failure_new(&error);
        }
        if (handle->type.dtype == AD_AUTO)
            return failure_share(handle->cell->failure);
        argument->type = &handle->type;
        argument->owner = handle->cell;
    }
    if (!op_writes(op) || (received->results->size == 1 &&
                           received->results->ptr->via.u64 == call->operands[0].handle))
        return NULL;
    error_format(&error, AD_ERROR_VALUE, "%s: the result list must name the array that is written",
                 op_table[op].name);
    return failure_new(&error);
}

void calls_end(struct received_call *received)
{
    if (received->call.arrays)
        free(received->call.arrays);
}

struct failure *calls_expect_results(enum op op, size_t given, int count)
{
    if (given == (size_t)count)
        return NULL;
    struct error error;
    error_format(&error, AD_ERROR_VALUE, "%s: the result list must hold %d handle%s, not %zu",
                 op_table[op].name, count, count == 1 ? "" : "s", given);
    return failure_new(&error);
}

bool calls_mark(struct arrays *arrays, const msgpack_object_array *results, struct failure *failure,
                bool may_be_write)
{
    struct graph *graph = &arrays->graph;
    bool is_marked = true;
    for (size_t i = 0; i < results->size && is_marked; i++) {
        const uint32_t number = (uint32_t)results->ptr[i].via.u64;
        const struct handle *target = may_be_write ? arrays_find(arrays, number) : NULL;
        /* A write that fails must show in every view of its target, but a read-only view is no way
         * to change its base. */
        if (target && !target->type.read_only)
            cell_fail(graph, target->cell, failure_share(failure));
        else
            is_marked =
                arrays_bind(arrays, number, cell_of(graph, 0, NULL, failure_share(failure)), NULL);
    }
    failure_release(failure);
    return is_marked;
}
