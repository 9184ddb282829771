/* ArrayFire's element types and its rules for them. Failures go to the current call. */
#ifndef ARRAYFIRE_TYPES_H
#define ARRAYFIRE_TYPES_H

#include "client/arrayfire/interface.h"

#include <arrayd.h>

ad_dtype type_from(af_dtype type);
af_dtype type_code(ad_dtype dtype);
const char *type_name(ad_dtype dtype);
unsigned type_kind(ad_dtype dtype);

static inline bool type_is(const ad_array *x, unsigned kinds)
{
    return type_kind(ad_dtype_of(x)) & kinds;
}

/* The type that two operands are converted to. As in C, any float outranks any integer. */
ad_dtype type_common(ad_dtype a, ad_dtype b);

/* x itself if it has that type. */
ad_array *type_cast(ad_array *x, ad_dtype dtype);

/* Bool and integers as float32. */
ad_array *type_floating(ad_array *x);

/* These return x, or fail and return NULL. */
ad_array *type_require(ad_array *x, unsigned kinds);
ad_array *type_require_lapack(ad_array *x); /* float or complex, but not half */

bool type_require_same(const ad_array *a, const ad_array *b, af_err code);

/* The number that C's conversion to the type would give. */
ad_array *type_number(ad_dtype dtype, double value);
ad_array *type_signed_number(ad_dtype dtype, long long value);
ad_array *type_unsigned_number(ad_dtype dtype, unsigned long long value);

#endif
