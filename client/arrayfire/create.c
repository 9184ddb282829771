/* Arrays that follow from a few numbers. */
#include "client/arrayfire/handle.h"

AF_API af_err af_create_handle(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type)
{
    call_begin(__func__);
    const ad_dtype dtype = type_from(type);
    return handle_give_constant(out, dims_from(ndims, dims), type_number(dtype, 0), dtype);
}

AF_API af_err af_constant(af_array *out, double number, unsigned ndims, const dim_t *dims,
                          af_dtype type)
{
    call_begin(__func__);
    const ad_dtype dtype = type_from(type);
    return handle_give_constant(out, dims_from(ndims, dims), type_number(dtype, number), dtype);
}

AF_API af_err af_constant_complex(af_array *out, double real, double imag, unsigned ndims,
                                  const dim_t *dims, af_dtype type)
{
    call_begin(__func__);
    const ad_dtype dtype = type_from(type);
    call_require(type_kind(dtype) == AD_KIND_COMPLEX, AF_ERR_TYPE, "%s is not complex",
                 type_name(dtype));
    return handle_give_constant(out, dims_from(ndims, dims), ad_complex(real, imag), dtype);
}

AF_API af_err af_constant_long(af_array *out, long long number, unsigned ndims, const dim_t *dims)
{
    call_begin(__func__);
    return handle_give_constant(out, dims_from(ndims, dims), ad_int(number), AD_INT64);
}

AF_API af_err af_constant_ulong(af_array *out, unsigned long long number, unsigned ndims,
                                const dim_t *dims)
{
    call_begin(__func__);
    return handle_give_constant(out, dims_from(ndims, dims), ad_uint(number), AD_UINT64);
}

AF_API af_err af_identity(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type)
{
    call_begin(__func__);
    const struct dims wanted = dims_from(ndims, dims);
    ad_array *eye = ad_eye(backend_session(), wanted.shape[AXIS_OF_DIM1],
                           wanted.shape[AXIS_OF_DIM0], 0, type_from(type), backend_device_name());
    return handle_give(out, dims_broadcast(eye, wanted));
}

static ad_array *count_up(int64_t count, int64_t axis, af_dtype type)
{
    return type_require(type_cast(dims_positions(count, axis), type_from(type)), AD_KIND_REAL);
}

AF_API af_err af_range(af_array *out, unsigned ndims, const dim_t *dims, int dim, af_dtype type)
{
    call_begin(__func__);
    const struct dims wanted = dims_from(ndims, dims);
    const int64_t axis = dims_axis(dim < 0 ? 0 : dim);
    return handle_give(out, dims_broadcast(count_up(wanted.shape[axis], axis, type), wanted));
}

AF_API af_err af_iota(af_array *out, unsigned ndims, const dim_t *dims, unsigned tile_ndims,
                      const dim_t *tile_dims, af_dtype type)
{
    call_begin(__func__);
    const struct dims block = dims_from(ndims, dims), tiles = dims_from(tile_ndims, tile_dims);
    call_require(tile_ndims > 0, AF_ERR_SIZE, "the tiling has no dimensions");
    ad_array *x = dims_reshape(count_up(dims_elements(block), AXIS_OF_DIM0, type), block);
    return handle_give(out, ad_tile(x, AF_MAX_DIMS, tiles.shape));
}
