/* The caller's memory: to and from arrays, and allocated for it. */
#include "client/arrayfire/handle.h"

#include <stdlib.h>

static bool require_host(af_source source)
{
    call_require(source != AF_SOURCE_DEVICE, AF_ERR_NOT_SUPPORTED,
                 "device memory belongs to the daemon, so a program has no pointer to it; "
                 "copy through the host");
    return call_require(source == AF_SOURCE_HOST, AF_ERR_ARG, "%d is not an af_source", source);
}

static ad_array *upload(const void *data, struct dims dims, ad_dtype dtype)
{
    if (!call_ok() || (dims_elements(dims) > 0 && !call_require_pointer(data, "the data")))
        return NULL;
    return ad_asarray(backend_session(), data, AF_MAX_DIMS, dims.shape, dtype,
                      backend_device_name());
}

AF_API af_err af_create_array(af_array *out, const void *data, unsigned ndims, const dim_t *dims,
                              af_dtype type)
{
    call_begin(__func__);
    const struct dims wanted = dims_from(ndims, dims);
    return handle_give(out, upload(data, wanted, type_from(type)));
}

AF_API af_err af_create_strided_array(af_array *out, const void *data, dim_t offset, unsigned ndims,
                                      const dim_t *dims, const dim_t *strides, af_dtype type,
                                      af_source source)
{
    call_begin(__func__);
    const struct dims wanted = dims_from(ndims, dims);
    const ad_dtype dtype = type_from(type);
    if (!require_host(source) || !call_require_pointer(strides, "the list of strides") ||
        !call_require(offset >= 0, AF_ERR_ARG, "the offset is negative"))
        return call_end();
    if (dims_elements(wanted) == 0)
        return handle_give(out, upload(data, wanted, dtype));

    ad_array *positions = ad_int(offset);
    dim_t span = offset, reach;
    for (unsigned dim = 0; dim < ndims; dim++) {
        if (strides[dim] < 0 || __builtin_mul_overflow(strides[dim], dims[dim] - 1, &reach) ||
            __builtin_add_overflow(span, reach + (dim == 0 && reach < INT64_MAX), &span)) {
            call_require(false, AF_ERR_ARG, "stride %u is negative or too large", dim);
            return call_end();
        }
        positions = ad_add(positions, ad_multiply(dims_positions(dims[dim], AXIS_OF_DIM0 - dim),
                                                  ad_int(strides[dim])));
    }
    return handle_give(out, ad_take(upload(data, dims_from(1, &span), dtype), positions, AD_NONE));
}

AF_API af_err af_write_array(af_array target, const void *data, size_t bytes, af_source source)
{
    call_begin(__func__);
    ad_array *x = handle_operand(target);
    const size_t width = ad_dtype_size(ad_dtype_of(x));
    if (!require_host(source) ||
        !call_require(bytes <= ad_nbytes(x) && bytes % width == 0, AF_ERR_SIZE,
                      "%zu bytes are not whole elements within the array's %zu", bytes,
                      ad_nbytes(x)))
        return call_end();
    const dim_t count = (dim_t)(bytes / width);
    ad_array *line = upload(data, dims_from(1, &count), ad_dtype_of(x));
    if (count < ad_size(x)) {
        ad_array *rest = dims_slice(dims_line(x, AXIS_OF_DIM0), AXIS_OF_DIM0, count, AD_NONE);
        line = ad_concat(AD_ARRAYS(line, rest), AXIS_OF_DIM0);
    }
    return handle_replace(target, dims_reshape(line, dims_of(x)));
}

static af_err download(void *data, ad_array *x)
{
    if (call_check_array(x) && ad_size(x) > 0 && call_require_output(data))
        call_check(ad_download(x, data, ad_nbytes(x)));
    return call_end();
}

AF_API af_err af_get_data_ptr(void *data, af_array in)
{
    call_begin(__func__);
    return download(data, handle_array(in));
}

AF_API af_err af_get_scalar(void *data, af_array in)
{
    call_begin(__func__);
    ad_array *x = handle_array(in);
    call_require(ad_size(x) > 0, AF_ERR_SIZE, "the array is empty");
    return download(data, ad_getitem(x, AD_INDEX(ad_at(0), ad_at(0), ad_at(0), ad_at(0))));
}

static af_err allocate(const char *function, void **out, dim_t bytes)
{
    call_begin(function);
    if (call_require_output(out) &&
        call_require(bytes >= 0, AF_ERR_ARG, "the size %lld is negative", bytes)) {
        *out = malloc(bytes > 0 ? (size_t)bytes : 1);
        call_require_memory(*out);
    }
    return call_end();
}

AF_API af_err af_alloc_host(void **out, dim_t bytes)
{
    return allocate(__func__, out, bytes);
}

AF_API af_err af_free_host(void *memory)
{
    free(memory);
    return AF_SUCCESS;
}

/* Bytes travel through the session's own window, so pinning the caller's would gain nothing. */
AF_API af_err af_alloc_pinned(void **out, dim_t bytes)
{
    return allocate(__func__, out, bytes);
}

AF_API af_err af_free_pinned(void *memory)
{
    return af_free_host(memory);
}

/* The functions that would hand a device pointer over exist only to say why they cannot. */
#define DEFINE_REFUSAL(name)            \
    AF_API af_err af_##name(void)       \
    {                                   \
        call_begin(__func__);           \
        require_host(AF_SOURCE_DEVICE); \
        return call_end();              \
    }
DEFINE_REFUSAL(alloc_device)
DEFINE_REFUSAL(alloc_device_v2)
DEFINE_REFUSAL(device_array)
DEFINE_REFUSAL(get_device_ptr)
