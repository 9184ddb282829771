/* Notifications: array operations, releases and snapshots. */
#include "daemon/graph/apply.h"
#include "daemon/graph/engine.h"
#include "daemon/session/calls.h"
#include "daemon/session/handlers.h"
#include "daemon/session/slate.h"

/* These three return false only when there is no memory even to record a failure. */

static bool run_core(struct arrays *arrays, const struct received_call *received)
{
    const struct call *call = &received->call;
    struct graph *graph = &arrays->graph;
    struct outcome outcome;
    struct error error;
    struct failure *failure = call_check(call, &graph->registry->list, &outcome, &error) == AD_OK
                                  ? calls_expect_results(call->op, received->results->size, 1)
                                  : failure_new(&error);
    if (failure)
        return calls_mark(arrays, received->results, failure, op_writes(call->op));
    if (op_writes(call->op)) {
        apply_write(graph, call->op, call, &outcome);
        return true;
    }
    struct cell *cell =
        outcome.is_view ? call->operands[0].owner : apply_call(graph, call->op, call, &outcome);
    if (outcome.is_view)
        cell->references++;
    return arrays_bind(arrays, (uint32_t)received->results->ptr->via.u64, cell, &outcome.type);
}

static bool run_composed(struct arrays *arrays, const struct received_call *received)
{
    const enum op op = received->call.op;
    const msgpack_object_array *results = received->results;
    struct composing composing;
    const struct composer *composer = &composing.composer;
    composing_start(&composing, &arrays->graph);
    struct failure *failure = NULL;
    if (composer_run(&composing.composer, &received->call) != AD_OK)
        failure = failure_new(&composer->error);
    else if (!op_writes(op))
        failure = calls_expect_results(op, results->size, composer->result_count);

    /* Binding one result may release the operand that a later one is a view of. */
    const struct item *first = failure ? NULL : composer->results;
    for (const struct item *result = first; result; result = result->next_result)
        ((struct cell *)result->argument.owner)->references++;
    bool is_recorded = !failure || calls_mark(arrays, results, failure, op_writes(op));
    const msgpack_object *number = results->ptr;
    for (const struct item *result = first; result; result = result->next_result)
        is_recorded &=
            arrays_bind(arrays, (uint32_t)number++->via.u64, result->argument.owner, &result->type);
    composing_end(&composing);
    return is_recorded;
}

static bool run(struct arrays *arrays, enum op op, const msgpack_object_array *parameters,
                bool *is_core)
{
    struct received_call received;
    struct failure *failure = calls_receive(arrays, op, parameters, &received);
    *is_core = !call_is_composed(&received.call);
    const bool is_recorded = failure ? calls_mark(arrays, received.results, failure, op_writes(op))
                             : *is_core ? run_core(arrays, &received)
                                        : run_composed(arrays, &received);
    calls_end(&received);
    return is_recorded;
}

static ad_status release(struct arrays *arrays, const msgpack_object_array *parameters,
                         struct error *fault)
{
    const msgpack_object *list = read_item(parameters, 1);
    if (parameters->size != 2 || !list || list->type != MSGPACK_OBJECT_ARRAY)
        return error_set(fault, AD_ERROR_PROTOCOL,
                         "release takes an empty list and a list of handles");
    for (size_t i = 0; i < list->via.array.size; i++) {
        uint32_t handle;
        if (read_handle(&list->via.array.ptr[i], &handle))
            arrays_release(arrays, handle);
    }
    return AD_OK;
}

static ad_status snapshot(struct session *session, const msgpack_object_array *parameters,
                          struct error *fault)
{
    struct snapshot_key key;
    if (parameters->size != 2 || !snapshot_key_read(read_item(parameters, 1), &key))
        return error_set(fault, AD_ERROR_PROTOCOL,
                         "snapshot takes an empty list and a key of 16 bytes");
    return snapshots_take(&session->service->snapshots, session, &key, fault);
}

ad_status handle_notification(struct session *session, const struct message *message,
                              bool *is_simple, struct error *fault)
{
    const msgpack_object_str method = message->method;
    const msgpack_object_array *results = calls_results(&message->parameters);
    if (!results)
        return error_set(
            fault, AD_ERROR_PROTOCOL,
            "the first parameter of '%s' must list its results, as handles from 1 to %d",
            text_escape(method.ptr, method.size).text, WIRE_MAX_HANDLE);
    *is_simple = results->size == 0 && text_equals(method.ptr, method.size, "release");
    if (*is_simple)
        return release(session->arrays, &message->parameters, fault);
    if (results->size == 0 && text_equals(method.ptr, method.size, "snapshot"))
        return snapshot(session, &message->parameters, fault);
    if (results->size == 0 && text_equals(method.ptr, method.size, "rest")) {
        window_set_resting(&session->window, true);
        return AD_OK;
    }
    if (results->size == 0 && text_equals(method.ptr, method.size, "watch")) {
        slate_set_watched(session, read_is_true(read_item(&message->parameters, 1)));
        return AD_OK;
    }
    /* These are for a resumable session, which a client may ask for and not get. */
    if (results->size == 0 && (text_equals(method.ptr, method.size, "ack") ||
                               text_equals(method.ptr, method.size, "goodbye")))
        return AD_OK;
    if (results->size == 0)
        return error_set(fault, AD_ERROR_PROTOCOL, "'%s' has an empty result list",
                         text_escape(method.ptr, method.size).text);

    enum op op;
    const bool is_known = op_from_name(method.ptr, method.size, &op);
    if (is_known && op_table[op].form != CLASS_SIZED)
        return run(session->arrays, op, &message->parameters, is_simple) ? AD_OK
                                                                         : error_no_memory(fault);
    error_format(fault, AD_ERROR_UNSUPPORTED,
                 is_known ? "'%s' must be sent as a request, since its size depends on data"
                          : "unknown operation '%s'; the daemon may be older than the client",
                 text_escape(method.ptr, method.size).text);
    return calls_mark(session->arrays, results, failure_new(fault), !is_known)
               ? AD_OK
               : error_no_memory(fault);
}
