#include "client/src/array.h"

#include "client/src/chain.h"
#include "client/src/renewal.h"
#include "client/src/scope.h"
#include "proto/rules.h"

#include <assert.h>
#include <stdlib.h>

int64_t call_elements(const struct call *call)
{
    if (call->lists[0].count < 0 || call->lists[0].count > AD_MAX_DIMS ||
        (call->lists[0].count > 0 && !call->lists[0].items) ||
        !shape_valid(call->lists[0].count, call->lists[0].items))
        return 0;
    struct layout layout;
    layout_init(&layout, call->lists[0].count, call->lists[0].items);
    return layout_size(&layout);
}

/* The array that is this argument of the call, or NULL. */
static ad_array *array_at(const struct call *call, int place)
{
    const struct argument *argument = call_argument(call, place);
    return argument->kind == ARGUMENT_ARRAY ? argument->owner : NULL;
}

ad_status array_check_epoch(const ad_array *x)
{
    return x->epoch == x->session->connection.epoch ? AD_OK
                                                    : renewal_explain(x->session, chain_error());
}

ad_status array_bind(ad_session **session, struct call *call, int count, ad_array *const *operands)
{
    const char *name = op_table[call->op].name;
    for (int i = 0; i < count; i++) {
        if (call->operands[i].kind == ARGUMENT_NUMBER)
            continue;
        if (!operands[i])
            return chain_null(name);
        call->operands[i] = operands[i]->argument;
    }
    bool has_arrays = false;
    for (int i = 0; i < call_argument_count(call); i++) {
        const ad_array *array = array_at(call, i);
        if (array && *session && *session != array->session)
            return error_set(chain_error(), AD_ERROR_HANDLE,
                             "%s: the operands belong to different sessions", name);
        if (!array)
            continue;
        if (array_check_epoch(array) != AD_OK)
            return ad_last_status();
        *session = array->session;
        has_arrays = true;
    }
    if (*session)
        return has_arrays ? AD_OK : renewal_prepare(*session, chain_error());
    if (strchr(op_table[call->op].signature, 'X'))
        return error_set(chain_error(), AD_ERROR_VALUE, "%s: it needs at least one array", name);
    if (strpbrk(op_table[call->op].signature, "xo"))
        return error_set(chain_error(), AD_ERROR_TYPE, "%s: it needs an array, not only numbers",
                         name);
    return chain_null(name);
}

static double multiplications_of(const struct call *call)
{
    if (call->op != OP_matmul)
        return 0;
    /* This is too many where both operands are stacks, which errs towards a flush. */
    const struct layout *a = &call->operands[0].type->layout;
    const double inner = (double)a->shape[a->ndim - 1];
    return (double)layout_size(a) * (double)layout_size(&call->operands[1].type->layout) /
           (inner ? inner : 1);
}

void array_write_call(ad_session *session, const struct call *call, int count,
                      const uint32_t *results)
{
    struct connection *connection = &session->connection;
    pace_count(&session->pace, connection->sent_ever, connection->last_id);
    write_notification(&connection->output, op_table[call->op].name);
    call_encode(call, count, results, &session->devices, &connection->output);
}

ad_array *array_allocate(ad_session *locked)
{
    ad_array *array =
        locked ? spares_take(&locked->spare_arrays, sizeof *array) : malloc(sizeof *array);
    if (!array)
        error_format(chain_error(), AD_ERROR_MEMORY, "out of host memory for an array");
    return array;
}

void array_establish(ad_array *array, ad_session *session, uint32_t handle,
                     const struct array_type *type, ad_array *viewed)
{
    array->argument = (struct argument){
        .kind = ARGUMENT_ARRAY, .handle = handle, .type = &array->type, .owner = array};
    array_type_copy(&array->type, type);
    array->session = session;
    array->epoch = viewed ? viewed->epoch : session->connection.epoch;
    session->references++;
    array->sharers = 0;
    array->base = viewed ? viewed->base : array;
    array->base->sharers++;
}

void array_note_result(ad_array *array, const struct call *call, enum effort effort)
{
    const ad_session *session = array->session;
    array->footprint = footprint_of_result(&session->ledger, effort, ad_nbytes(array));
    if (op_table[call->op].form != CLASS_SIZED)
        array->footprint.batch = session->connection.sent_ever;
    for (int i = 0; i < call_argument_count(call); i++)
        if (array_at(call, i))
            footprint_use(&array_at(call, i)->base->footprint, effort, &array->footprint,
                          &session->ledger);
}

/* The call's checks have seen to it that the first operand is an array. */
static void note_write(ad_session *session, const struct call *call)
{
    const ad_array *target = call->operands[0].owner;
    assert(target);
    for (int i = 1; i < call_argument_count(call); i++)
        if (array_at(call, i))
            footprint_use(&array_at(call, i)->base->footprint, EFFORT_STORES, NULL,
                          &session->ledger);
    footprint_write(&target->base->footprint, &session->ledger);
}

ad_status array_queue_write(ad_session *session, const struct call *call)
{
    array_write_call(session, call, 1, &call->operands[0].handle);
    const ad_status status = connection_commit(&session->connection, chain_error());
    if (status == AD_OK)
        note_write(session, call);
    return status;
}

/* From here on, static functions need the session's lock. */
static ad_status check_and_name(ad_session *session, const struct call *call,
                                struct outcome *outcome, uint32_t *handle)
{
    const ad_status status = call_check(call, &session->devices, outcome, chain_error());
    return status == AD_OK ? handles_take(&session->handles, handle, chain_error()) : status;
}

static ad_status queue_result(ad_session *session, ad_array *array, const struct call *call)
{
    struct outcome outcome;
    uint32_t handle;
    ad_status status = check_and_name(session, call, &outcome, &handle);
    if (status != AD_OK)
        return status;

    /* To name a handle that is in use releases it. */
    if (handle == session->revocable_handle)
        connection_revoke(&session->connection);
    array_write_call(session, call, 1, &handle);
    status = connection_commit(&session->connection, chain_error());
    if (status != AD_OK) {
        handles_give_back(&session->handles, handle);
        return status;
    }
    session->pace.multiplications += multiplications_of(call);
    array_establish(array, session, handle, &outcome.type,
                    outcome.is_view ? array_at(call, 0) : NULL);
    if (!outcome.is_view)
        array_note_result(array, call, op_effort(call->op));
    return AD_OK;
}

static ad_status queue_setitem(ad_session *session, const struct call *call)
{
    struct outcome outcome;
    const ad_status status = call_check(call, &session->devices, &outcome, chain_error());
    return status == AD_OK ? array_queue_write(session, call) : status;
}

static ad_status queue_inplace(ad_session *session, const struct call *call)
{
    struct error *error = chain_error();
    struct outcome outcome;
    uint32_t handle;
    ad_status status = call_check(call, &session->devices, &outcome, error);
    if (status == AD_OK)
        status = inplace_check(call->op, call->operands[0].type, &outcome.type, error);
    if (status == AD_OK)
        status = handles_take(&session->handles, &handle, error);
    if (status != AD_OK)
        return status;

    struct call store = call_of(OP_setitem);
    store.operands[0] = call->operands[0];
    store.operands[1] = (struct argument){.kind = ARGUMENT_ARRAY, .handle = handle};
    array_write_call(session, call, 1, &handle);
    array_write_call(session, &store, 1, &store.operands[0].handle);
    array_write_release(&session->connection.output, 1);
    write_uint(&session->connection.output, handle);
    handles_give_back(&session->handles, handle);
    status = connection_commit(&session->connection, error);
    if (status == AD_OK)
        note_write(session, call);
    return status;
}

ad_array *array_call(ad_session *session, struct call *call, int count, ad_array *const *operands)
{
    if (array_bind(&session, call, count, operands) != AD_OK)
        return chain_open();
    const bool writes = op_writes(call->op);
    session_lock(session);
    ad_array *created = writes ? NULL : array_allocate(session);
    const ad_status status = writes    ? queue_setitem(session, call)
                             : created ? queue_result(session, created, call)
                                       : AD_ERROR_MEMORY;
    session_send(session, status == AD_OK && call->op == OP_to_device);
    session_unlock(session);
    if (status == AD_OK)
        return writes ? array_at(call, 0) : scope_adopt(created);
    free(created);
    return chain_open();
}

ad_status array_call_inplace(struct call *call, ad_array *const operands[2])
{
    ad_session *session = NULL;
    if (array_require(operands[0], op_table[call->op].name) != AD_OK ||
        array_bind(&session, call, 2, operands) != AD_OK)
        return chain_end(ad_last_status());

    assert(session);
    session_lock(session);
    const ad_status status = queue_inplace(session, call);
    session_send(session, false);
    session_unlock(session);
    return chain_end(status);
}

static ad_status queue_reserve(ad_session *session, ad_array *array, const struct call *call,
                               struct request *request)
{
    struct outcome outcome;
    uint32_t handle;
    ad_status status = check_and_name(session, call, &outcome, &handle);
    if (status != AD_OK)
        return status;

    request_begin(&session->connection, request, "reserve");
    call_encode(call, 1, &handle, &session->devices, &session->connection.output);
    status = request_commit(&session->connection, request, chain_error());
    if (status == AD_OK) {
        array_establish(array, session, handle, &outcome.type, NULL);
        array_note_result(array, call, EFFORT_STORES);
    } else {
        handles_give_back(&session->handles, handle);
    }
    return status;
}

ad_array *array_reserve(ad_session *session, struct call *call, const struct wait *wait)
{
    ad_array *array = array_allocate(NULL);
    if (!array)
        return chain_open();
    struct request request = {0};
    session_lock(session);
    if (queue_reserve(session, array, call, &request) != AD_OK) {
        session_unlock(session);
        free(array);
        return chain_open();
    }
    ad_status status = AD_OK;
    if (session->window.offered)
        status = request_await(&session->connection, &request, wait, chain_error());
    else
        request_forget(&session->connection, &request);
    request_abandon(&session->connection, &request);
    session_unlock(session);

    scope_adopt(array);
    if (status == AD_OK)
        return array;
    ad_release(array);
    return chain_open();
}

ad_array *array_from_number(struct number number)
{
    ad_array *array = array_allocate(NULL);
    if (!array)
        return chain_open();
    array->argument = argument_of_number(number);
    array->type.dtype = number.type;
    array->type.layout.ndim = 0;
    array->session = NULL;
    return scope_adopt(array);
}

ad_status array_require(const ad_array *x, const char *function)
{
    if (!x)
        return chain_null(function);
    if (!x->session)
        return error_set(chain_error(), AD_ERROR_TYPE, "%s: it needs an array, not a number",
                         function);
    return array_check_epoch(x);
}
