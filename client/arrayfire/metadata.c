/* Questions about an array. None reaches the daemon, and the array may be on any backend. */
#include "client/arrayfire/handle.h"

static bool has_kind(const struct value *value, unsigned kinds)
{
    return type_kind(value->dtype) & kinds;
}

static bool is_vector(const struct value *value)
{
    return dims_are_linear(value->dims) && dims_elements(value->dims) > 1;
}

static size_t bytes_of(const struct value *value)
{
    return (size_t)dims_elements(value->dims) * ad_dtype_size(value->dtype);
}

/* The layout in the daemon is out of a caller's reach, so every array counts as dense. */
/* clang-format off */
#define QUESTIONS(X)                                                                           \
    X(get_elements,        dim_t,      dims_elements(value->dims))                             \
    X(get_numdims,         unsigned,   dims_count(value->dims))                                \
    X(get_type,            af_dtype,   type_code(value->dtype))                                \
    X(get_backend_id,      af_backend, value->device->backend->code)                           \
    X(get_device_id,       int,        value->device->ordinal)                                 \
    X(get_data_ref_count,  int,        value->references)                                      \
    X(get_allocated_bytes, size_t,     bytes_of(value))                                        \
    X(get_offset,          dim_t,      0)                                                      \
    X(is_linear,           bool,       true)                                                   \
    X(is_owner,            bool,       true)                                                   \
    X(is_sparse,           bool,       false)                                                  \
    X(is_empty,            bool,       dims_elements(value->dims) == 0)                        \
    X(is_scalar,           bool,       dims_elements(value->dims) == 1)                        \
    X(is_vector,           bool,       is_vector(value))                                       \
    X(is_column,           bool,       is_vector(value) && dims_count(value->dims) == 1)       \
    X(is_row,              bool,       is_vector(value) && dims_count(value->dims) == 2)       \
    X(is_bool,             bool,       has_kind(value, AD_KIND_BOOL))                          \
    X(is_integer,          bool,       has_kind(value, AD_KIND_INTEGER))                       \
    X(is_floating,         bool,       has_kind(value, AD_KIND_INEXACT))                       \
    X(is_realfloating,     bool,       has_kind(value, AD_KIND_FLOAT))                         \
    X(is_complex,          bool,       has_kind(value, AD_KIND_COMPLEX))                       \
    X(is_real,             bool,       has_kind(value, AD_KIND_ORDERED))                       \
    X(is_half,             bool,       value->dtype == AD_FLOAT16)                             \
    X(is_single,           bool,       value->dtype == AD_FLOAT32 || value->dtype == AD_COMPLEX64) \
    X(is_double,           bool,       value->dtype == AD_FLOAT64 || value->dtype == AD_COMPLEX128)
/* clang-format on */

static const struct value *ask(const char *function, const void *out, af_array in)
{
    call_begin(function);
    const struct value *value = handle_value(in);
    return call_require_output(out) ? value : NULL;
}

#define DEFINE_QUESTION(name, type, answer)                 \
    AF_API af_err af_##name(type *out, af_array in)         \
    {                                                       \
        const struct value *value = ask(__func__, out, in); \
        if (value)                                          \
            *out = (answer);                                \
        return call_end();                                  \
    }
QUESTIONS(DEFINE_QUESTION)

static af_err give_four(dim_t *const places[AF_MAX_DIMS], struct dims dims)
{
    for (int dim = 0; dim < AF_MAX_DIMS; dim++)
        if (call_require_output(places[dim]))
            *places[dim] = dims.shape[AXIS_OF_DIM0 - dim];
    return call_end();
}

AF_API af_err af_get_dims(dim_t *d0, dim_t *d1, dim_t *d2, dim_t *d3, af_array in)
{
    call_begin(__func__);
    return give_four((dim_t *[]){d0, d1, d2, d3}, handle_value(in)->dims);
}

AF_API af_err af_get_strides(dim_t *s0, dim_t *s1, dim_t *s2, dim_t *s3, af_array in)
{
    call_begin(__func__);
    const int64_t *n = handle_value(in)->dims.shape;
    return give_four((dim_t *[]){s0, s1, s2, s3},
                     (struct dims){{n[1] * n[2] * n[3], n[2] * n[3], n[3], 1}});
}
