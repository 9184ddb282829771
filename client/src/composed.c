#include "client/src/composed.h"

#include "client/src/chain.h"
#include "client/src/scope.h"

#include <stdlib.h>

/* Memory and handles for results, taken before anything is sent. */
struct places {
    ad_session *session;
    int count;
    ad_array **arrays;
    uint32_t *handles, only_handle;
};

/* Static functions here need the session's lock. */

static void places_give_up(struct places *places)
{
    while (places->count-- > 0) {
        handles_give_back(&places->session->handles, places->handles[places->count]);
        free(places->arrays[places->count]);
    }
    places->count = 0;
}

static ad_status places_take(struct places *places, enum op op, int wanted, int count)
{
    if (wanted != count)
        return error_set(chain_error(), AD_ERROR_VALUE, "%s: it has %d result%s here, not %d",
                         op_table[op].name, count, count == 1 ? "" : "s", wanted);
    places->handles =
        count <= 1 ? &places->only_handle : malloc((size_t)count * sizeof *places->handles);
    if (!places->handles)
        return error_set(chain_error(), AD_ERROR_MEMORY, "out of host memory for an array");
    for (; places->count < count; places->count++) {
        ad_array *array = array_allocate(places->session);
        if (!array || handles_take(&places->session->handles, &places->handles[places->count],
                                   chain_error()) != AD_OK) {
            free(array);
            return ad_last_status();
        }
        places->arrays[places->count] = array;
    }
    return AD_OK;
}

static void places_fill(struct places *places, const struct composer *composer,
                        const struct call *call)
{
    const struct item *result = composer->results;
    for (int i = 0; i < places->count; i++, result = result->next_result) {
        ad_array *array = places->arrays[i];
        array_establish(array, places->session, places->handles[i], &result->type,
                        result->is_operand ? result->argument.owner : NULL);
        if (!result->is_operand)
            array_note_result(array, call, composer->effort);
        scope_adopt(array);
    }
    places->count = 0;
}

static ad_status adopt_error(const struct composer *composer, ad_status status)
{
    if (status != AD_OK)
        *chain_error() = composer->error;
    return status;
}

static ad_status queue(struct places *places, const struct composer *composer,
                       const struct call *call, int count)
{
    ad_session *session = places->session;
    if (op_writes(call->op) && count == 1) {
        places->arrays[0] = call->operands[0].owner;
        return array_queue_write(session, call);
    }
    ad_status status = places_take(places, call->op, count, composer->result_count);
    if (status != AD_OK || count == 0) /* a message must name a result */
        return status;
    array_write_call(session, call, count, places->handles);
    status = connection_commit(&session->connection, chain_error());
    if (status == AD_OK)
        places_fill(places, composer, call);
    return status;
}

static ad_status read_size(void *size, const msgpack_object *result, struct error *error)
{
    return read_int(result, size) ? AD_OK : request_malformed("a sized operation", error);
}

static ad_status ask_size(struct places *places, const struct call *call, int64_t *size)
{
    struct connection *connection = &places->session->connection;
    const struct wait wait = connection_begin_wait(connection);
    struct request request = {.handler = read_size, .context = size};
    request_begin(connection, &request, op_table[call->op].name);
    call_encode(call, places->count, places->handles, &places->session->devices,
                &connection->output);
    return request_finish(connection, &request, &wait, chain_error());
}

/* If the message is lost, the daemon releases each array when its handle is next used. */
static void release_places(const struct places *places)
{
    struct connection *connection = &places->session->connection;
    struct error ignored;
    array_write_release(&connection->output, (size_t)places->count);
    for (int i = 0; i < places->count; i++)
        write_uint(&connection->output, places->handles[i]);
    connection_commit(connection, &ignored);
}

static ad_status request_sized(struct places *places, const struct composer *first,
                               const struct call *call, int count)
{
    struct argument saved[COMPOSER_MAX_SAVED];
    struct call rest = composer_rest(first, call, saved);
    struct composer second;
    second.devices = first->devices;
    second.engine = NULL;
    ad_status status = adopt_error(&second, composer_resume(&second, &rest, 0));
    if (status == AD_OK)
        status = places_take(places, call->op, count, second.result_count);
    composer_end(&second);
    if (status != AD_OK)
        return status;

    int64_t size = 0;
    status = ask_size(places, call, &size);
    if (status == AD_OK) {
        status = adopt_error(&second, composer_resume(&second, &rest, size));
        if (status == AD_OK)
            places_fill(places, &second, call);
        composer_end(&second);
    }
    if (status != AD_OK)
        release_places(places);
    return status;
}

ad_status composed_call(ad_session *session, const struct call *call, int count, ad_array **results)
{
    struct places places = {.session = session, .arrays = results};
    struct composer composer;
    composer.devices = &session->devices;
    composer.engine = NULL;

    session_lock(session);
    ad_status status = adopt_error(&composer, composer_run(&composer, call));
    if (status == AD_OK)
        status = (op_table[call->op].form == CLASS_SIZED ? request_sized
                                                         : queue)(&places, &composer, call, count);
    places_give_up(&places);
    session_send(session, status == AD_OK && composer.effort == EFFORT_STARTS);
    session_unlock(session);
    composer_end(&composer);
    if (places.handles != &places.only_handle)
        free(places.handles);
    return status;
}
