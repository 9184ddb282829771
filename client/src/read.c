/* Waiting for arrays, and reading them into the caller's memory. */
#include "client/src/chain.h"
#include "client/src/transfer.h"

#include <stdlib.h>

/* Evaluates the first array and others of its session, and clears their places in the list. */
static ad_status evaluate_some(int count, ad_array **arrays)
{
    ad_session *session = arrays[0]->session;
    struct connection *connection = &session->connection;
    const struct wait wait = connection_begin_wait(connection);
    size_t batch = 0;
    for (int i = 0; i < count && batch < ARRAY_MAX_LIST; i++)
        batch += ad_session_of(arrays[i]) == session;

    struct request request = {0};
    session_lock(session);
    request_begin(connection, &request, "eval");
    write_array(&connection->output, 1);
    write_array(&connection->output, batch);
    for (int i = 0; i < count && batch > 0; i++) {
        if (!arrays[i] || arrays[i]->session != session)
            continue;
        write_uint(&connection->output, arrays[i]->argument.handle);
        arrays[i]->base->footprint.stored = true;
        arrays[i] = NULL;
        batch--;
    }
    const ad_status status = request_finish(connection, &request, &wait, chain_error());
    session_unlock(session);
    return status;
}

ad_status ad_eval(int count, ad_array *const *arrays)
{
    if (count < 0 || (count > 0 && !arrays))
        return chain_end(error_set(chain_error(), AD_ERROR_VALUE, "eval: the list is missing"));
    for (int i = 0; i < count; i++) {
        if (!arrays[i])
            return chain_end(chain_null("eval"));
        if (arrays[i]->session && array_check_epoch(arrays[i]) != AD_OK)
            return chain_end(ad_last_status());
    }
    if (count == 0)
        return chain_end(AD_OK);

    ad_array **left = malloc((size_t)count * sizeof(ad_array *));
    if (!left)
        return chain_end(error_set(chain_error(), AD_ERROR_MEMORY, "eval: out of host memory"));
    memcpy(left, arrays, (size_t)count * sizeof(ad_array *));
    ad_status status = AD_OK;
    for (int i = 0; i < count && status == AD_OK; i++)
        if (left[i] && left[i]->session)
            status = evaluate_some(count - i, left + i);
    free(left);
    return chain_end(status);
}

ad_status ad_download(ad_array *x, void *data, size_t bytes)
{
    const ad_status status = array_require(x, "download");
    if (status != AD_OK)
        return chain_end(status);
    if (bytes != ad_nbytes(x))
        return chain_end(error_set(
            chain_error(), AD_ERROR_VALUE, "download: shape %s of %s has %zu bytes, not %zu",
            layout_text(&x->type.layout).text, dtype_name(x->type.dtype), ad_nbytes(x), bytes));
    if (bytes > 0 && !data)
        return chain_end(error_set(chain_error(), AD_ERROR_VALUE, "download: `data` is NULL"));
    return chain_end(transfer_download(x, &(struct host_side){.memory = data}));
}

static ad_status check_downloads(int count, ad_array *const *arrays, void *const *data)
{
    if (count < 0 || (count > 0 && (!arrays || !data)))
        return error_set(chain_error(), AD_ERROR_VALUE, "download: a list is missing");
    for (int i = 0; i < count; i++) {
        const ad_status status = array_require(arrays[i], "download");
        if (status != AD_OK)
            return status;
        if (arrays[i]->session != arrays[0]->session)
            return error_set(chain_error(), AD_ERROR_HANDLE,
                             "download: the arrays belong to different sessions");
        if (!data[i] && ad_nbytes(arrays[i]) > 0)
            return error_set(chain_error(), AD_ERROR_VALUE, "download: data[%d] is NULL", i);
    }
    return AD_OK;
}

ad_status ad_download_many(int count, ad_array *const *arrays, void *const *data)
{
    const ad_status status = check_downloads(count, arrays, data);
    if (status != AD_OK || count == 0)
        return chain_end(status);
    return chain_end(transfer_download_many((size_t)count, arrays, data));
}

static ad_status fetch_item(ad_array *x, struct number *number)
{
    *number = x->argument.number;
    if (x->argument.kind == ARGUMENT_NUMBER)
        return AD_OK;
    union scalar element;
    ad_status status = array_require(x, "item");
    if (status == AD_OK)
        status = transfer_download(x, &(struct host_side){.memory = (char *)&element});
    if (status == AD_OK)
        *number = number_from_element(&element, x->type.dtype);
    return status;
}

/* Stores an element of `dtype` at `value`. */
static ad_status read_item_as(ad_array *x, ad_dtype dtype, void *value)
{
    struct error *error = chain_error();
    if (!x)
        return chain_null("item");
    if (!value)
        return error_set(error, AD_ERROR_VALUE, "item: the place for the value is NULL");
    if (ad_size(x) != 1)
        return error_set(error, AD_ERROR_SHAPE, "item: shape %s does not have exactly one element",
                         layout_text(&x->type.layout).text);
    if (dtype != AD_BOOL && dtype_rank(x->type.dtype) > dtype_rank(dtype))
        return error_set(error, AD_ERROR_TYPE, "item: %s cannot be read as %s; use astype first",
                         dtype_name(x->type.dtype), dtype_name(dtype));

    struct number number;
    const ad_status status = fetch_item(x, &number);
    if (status != AD_OK)
        return status;
    if (number_check(&number, dtype, error) != AD_OK)
        return error_prefix(error, "item");
    const union scalar scalar = number_to_scalar(&number, dtype);
    memcpy(value, &scalar, (size_t)dtype_size(dtype));
    return AD_OK;
}

ad_status ad_item_bool(ad_array *x, bool *value)
{
    return chain_end(read_item_as(x, AD_BOOL, value));
}

ad_status ad_item_i64(ad_array *x, int64_t *value)
{
    return chain_end(read_item_as(x, AD_INT64, value));
}

ad_status ad_item_u64(ad_array *x, uint64_t *value)
{
    return chain_end(read_item_as(x, AD_UINT64, value));
}

ad_status ad_item_f64(ad_array *x, double *value)
{
    return chain_end(read_item_as(x, AD_FLOAT64, value));
}

ad_status ad_item_c128(ad_array *x, double *real, double *imag)
{
    double parts[2] = {0, 0};
    const ad_status status = read_item_as(x, AD_COMPLEX128, real && imag ? parts : NULL);
    if (status == AD_OK && real && imag) {
        *real = parts[0];
        *imag = parts[1];
    }
    return chain_end(status);
}
