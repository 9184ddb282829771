#include "client/src/published.h"

#include "client/src/array.h"
#include "client/src/chain.h"
#include "client/src/renewal.h"
#include "client/src/scope.h"

#include <stdlib.h>

/* The daemon judges names. This only keeps one from passing the limit on a message. */
enum { LONGEST_NAME = 4096 };

struct naming {
    const char *name, *device;
    uint32_t handle;
    unsigned flags;
};

static ad_status check(const ad_session *session, const char *name, const char *function)
{
    if (!session)
        return chain_null(function);
    if (name && strlen(name) <= LONGEST_NAME)
        return AD_OK;
    return error_set(chain_error(), AD_ERROR_VALUE, "%s: the name is %s", function,
                     name ? "too long" : "NULL");
}

static ad_status ask(ad_session *session, const char *method, parameter_writer *parameters,
                     const void *context)
{
    struct reply reply = {0};
    const ad_status status =
        session_request(session, method, parameters, context, &reply, chain_error());
    reply_free(&reply);
    return chain_end(status);
}

static void write_publish(struct writer *writer, const void *context)
{
    const struct naming *naming = context;
    write_array(writer, 4);
    write_string(writer, naming->name);
    write_uint(writer, naming->handle);
    write_bool(writer, naming->flags & AD_PUBLIC);
    write_bool(writer, naming->flags & AD_PERSIST);
}

ad_status ad_publish(const char *name, ad_array *x, unsigned flags)
{
    if (array_require(x, "publish") != AD_OK || check(x->session, name, "publish") != AD_OK)
        return chain_end(ad_last_status());
    if (flags & ~(unsigned)(AD_PUBLIC | AD_PERSIST))
        return chain_end(error_set(chain_error(), AD_ERROR_VALUE,
                                   "publish: the flags are AD_PUBLIC and AD_PERSIST"));
    session_lock(x->session);
    x->base->footprint.stored = true;
    session_unlock(x->session);
    const ad_status status =
        ask(x->session, "publish", write_publish,
            &(struct naming){.name = name, .handle = x->argument.handle, .flags = flags});
    /* The request itself may have found the session lost, and gone to a new one. */
    return status == AD_ERROR_HANDLE && array_check_epoch(x) != AD_OK ? chain_end(ad_last_status())
                                                                      : status;
}

ad_status ad_unpublish(ad_session *session, const char *name)
{
    const ad_status status = check(session, name, "unpublish");
    return status == AD_OK ? ask(session, "unpublish", parameters_of_string, name)
                           : chain_end(status);
}

static bool read_shape(const msgpack_object *list, struct layout *layout)
{
    int64_t shape[AD_MAX_DIMS];
    if (!list || list->type != MSGPACK_OBJECT_ARRAY || list->via.array.size > AD_MAX_DIMS)
        return false;
    const int ndim = (int)list->via.array.size;
    for (int axis = 0; axis < ndim; axis++)
        if (!read_int(&list->via.array.ptr[axis], &shape[axis]))
            return false;
    if (!shape_valid(ndim, shape))
        return false;
    layout_init(layout, ndim, shape);
    return true;
}

/* Gives the array that is the context its type. */
static ad_status read_type(void *context, const msgpack_object *result, struct error *error)
{
    ad_array *array = context;
    struct array_type *type = &array->type;
    char dtype[16], device[DEVICE_NAME_BYTES];
    if (!read_string(read_entry(result, "dtype"), dtype, sizeof dtype) ||
        !read_string(read_entry(result, "device"), device, sizeof device) ||
        !read_shape(read_entry(result, "shape"), &type->layout))
        return request_malformed("attach", error);
    type->dtype = dtype_from_name(dtype, strlen(dtype));
    if (!dtype_valid(type->dtype))
        return request_malformed("attach", error);
    return session_find_device(array->session, device, &type->device, error);
}

/* Needs the session's lock. From here on the array must be released, even if it fails. */
static ad_status request_attachment(ad_session *session, ad_array *array,
                                    const struct naming *naming, const struct wait *wait)
{
    struct connection *connection = &session->connection;
    struct request request = {.handler = read_type, .context = array};
    array_establish(array, session, naming->handle, &(struct array_type){.read_only = true}, NULL);
    request_begin(connection, &request, "attach");
    write_array(&connection->output, 3);
    write_array(&connection->output, 1);
    write_uint(&connection->output, naming->handle);
    write_string(&connection->output, naming->name);
    write_string(&connection->output, naming->device);
    const ad_status status = request_finish(connection, &request, wait, chain_error());
    array->footprint = footprint_of_result(&session->ledger, EFFORT_STORES,
                                           status == AD_OK ? ad_nbytes(array) : 0);
    return status;
}

ad_array *published_attach(ad_session *session, const char *name, const char *device)
{
    int place;
    if (check(session, name, "attach") != AD_OK || !session ||
        session_find_device(session, device, &place, chain_error()) != AD_OK ||
        renewal_prepare(session, chain_error()) != AD_OK)
        return chain_open();
    ad_array *array = array_allocate(NULL);
    if (!array)
        return chain_open();

    struct naming naming = {.name = name, .device = device};
    const struct wait wait = connection_begin_wait(&session->connection);
    session_lock(session);
    if (handles_take(&session->handles, &naming.handle, chain_error()) != AD_OK) {
        session_unlock(session);
        free(array);
        return chain_open();
    }
    const ad_status status = request_attachment(session, array, &naming, &wait);
    session_unlock(session);
    scope_adopt(array);
    if (status == AD_OK)
        return array;
    /* Sent at once, this stops a load whose wait was interrupted. */
    ad_release(array);
    session_lock(session);
    connection_push(&session->connection);
    session_unlock(session);
    return chain_open();
}

ad_array *ad_attach(ad_session *session, const char *name, const char *device)
{
    return published_attach(session, name,
                            device || !session ? device : ad_default_device(session));
}
