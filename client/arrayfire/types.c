#include "client/arrayfire/types.h"

#include "client/arrayfire/call.h"

#include <math.h>

#define KIND_ROW(constant, name, suffix, bytes, kind) [constant] = kind,

static const unsigned kinds_of[] = {AD_DTYPES(KIND_ROW)};

/* clang-format off */
static const struct {
    const char *name;
    af_dtype code;
    int rank;
} types[] = {
    [AD_AUTO]       = {"none", -1, 0},
    [AD_BOOL]       = {"b8",   4,  1},
    [AD_INT8]       = {"s8",   13, 2},
    [AD_UINT8]      = {"u8",   7,  3},
    [AD_INT16]      = {"s16",  10, 4},
    [AD_UINT16]     = {"u16",  11, 5},
    [AD_INT32]      = {"s32",  5,  6},
    [AD_UINT32]     = {"u32",  6,  7},
    [AD_INT64]      = {"s64",  8,  8},
    [AD_UINT64]     = {"u64",  9,  9},
    [AD_FLOAT16]    = {"f16",  12, 10},
    [AD_FLOAT32]    = {"f32",  0,  11},
    [AD_FLOAT64]    = {"f64",  2,  12},
    [AD_COMPLEX64]  = {"c32",  1,  13},
    [AD_COMPLEX128] = {"c64",  3,  14},
};
/* clang-format on */

ad_dtype type_from(af_dtype type)
{
    for (size_t dtype = AD_BOOL; dtype < sizeof types / sizeof types[0]; dtype++)
        if (types[dtype].code == type)
            return (ad_dtype)dtype;
    call_require(false, AF_ERR_TYPE, "%d is not an af_dtype", type);
    return AD_AUTO;
}

af_dtype type_code(ad_dtype dtype)
{
    return types[dtype].code;
}

const char *type_name(ad_dtype dtype)
{
    return types[dtype].name;
}

unsigned type_kind(ad_dtype dtype)
{
    return kinds_of[dtype];
}

ad_dtype type_common(ad_dtype a, ad_dtype b)
{
    const ad_dtype higher = types[a].rank > types[b].rank ? a : b;
    return higher == AD_COMPLEX64 && (a == AD_FLOAT64 || b == AD_FLOAT64) ? AD_COMPLEX128 : higher;
}

ad_array *type_cast(ad_array *x, ad_dtype dtype)
{
    return ad_dtype_of(x) == dtype ? x : ad_astype(x, dtype);
}

ad_array *type_floating(ad_array *x)
{
    return type_is(x, AD_KIND_INEXACT) ? x : ad_astype(x, AD_FLOAT32);
}

static ad_array *refuse_unless(bool is_taken, ad_array *x)
{
    return call_check_array(x) &&
                   call_require(is_taken, AF_ERR_TYPE, "it does not take %s; cast the array first",
                                type_name(ad_dtype_of(x)))
               ? x
               : NULL;
}

ad_array *type_require(ad_array *x, unsigned kinds)
{
    return refuse_unless(type_is(x, kinds), x);
}

ad_array *type_require_lapack(ad_array *x)
{
    return refuse_unless(type_is(x, AD_KIND_INEXACT) && ad_dtype_of(x) != AD_FLOAT16, x);
}

bool type_require_same(const ad_array *a, const ad_array *b, af_err code)
{
    return call_require(ad_dtype_of(a) == ad_dtype_of(b), code,
                        "the types %s and %s differ; cast one array first",
                        type_name(ad_dtype_of(a)), type_name(ad_dtype_of(b)));
}

ad_array *type_unsigned_number(ad_dtype dtype, unsigned long long value)
{
    const unsigned kind = type_kind(dtype);
    if (!(kind & AD_KIND_INTEGER))
        return kind == AD_KIND_BOOL ? ad_bool(value) : ad_float((double)value);
    const size_t spare_bits = 64 - 8 * ad_dtype_size(dtype);
    value <<= spare_bits;
    return kind == AD_KIND_SIGNED ? ad_int((int64_t)value >> spare_bits)
                                  : ad_uint(value >> spare_bits);
}

ad_array *type_signed_number(ad_dtype dtype, long long value)
{
    return type_kind(dtype) & AD_KIND_INEXACT
               ? ad_float((double)value)
               : type_unsigned_number(dtype, (unsigned long long)value);
}

ad_array *type_number(ad_dtype dtype, double value)
{
    if (!(type_kind(dtype) & AD_KIND_INTEGER))
        return dtype == AD_BOOL ? ad_bool(value != 0) : ad_float(value);
    /* C leaves the conversion of a larger number undefined. */
    const double rest = isfinite(value) ? fmod(value, 0x1p64) : 0;
    const unsigned long long magnitude = (unsigned long long)fabs(rest);
    return type_unsigned_number(dtype, rest < 0 ? 0 - magnitude : magnitude);
}

AF_API af_err af_get_size_of(size_t *size, af_dtype type)
{
    call_begin(__func__);
    const ad_dtype dtype = type_from(type);
    if (call_require_output(size))
        *size = ad_dtype_size(dtype);
    return call_end();
}
