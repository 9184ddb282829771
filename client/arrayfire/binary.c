/* Elementwise functions of two arrays, which are first converted to their common type. */
#include "client/arrayfire/arithmetic.h"
#include "client/arrayfire/handle.h"

enum {
    BROADCASTS = 1,   /* even outside batch mode */
    NUMBERS = 2,      /* in a float type, it takes a number for either operand */
    BYTES = 4,        /* b8 computes as s8 */
    BY_MAGNITUDE = 8, /* complex operands give way to their magnitudes */
    OPERATOR = BROADCASTS | NUMBERS | BYTES,
    ORDERING = NUMBERS | BY_MAGNITUDE,
};

struct rule {
    ad_array *(*apply)(ad_array *a, ad_array *b);
    unsigned kinds, flags;
};

static ad_array *root(ad_array *degree, ad_array *x)
{
    return ad_pow(type_floating(x), ad_reciprocal(type_floating(degree)));
}

static ad_array *join_parts(ad_array *real, ad_array *imag)
{
    const ad_dtype dtype = type_common(ad_dtype_of(real), AD_FLOAT32);
    return arithmetic_complex(type_cast(real, dtype), type_cast(imag, dtype));
}

/* clang-format off */
#define BINARY_FUNCTIONS(X)                                           \
    /* name      result                  kinds    flags */            \
    X(add,       ad_add,                 ANY,     OPERATOR)           \
    X(sub,       ad_subtract,            ANY,     OPERATOR)           \
    X(mul,       ad_multiply,            ANY,     OPERATOR)           \
    X(div,       arithmetic_divide,      ANY,     OPERATOR)           \
    X(minof,     arithmetic_lesser,      ANY,     BROADCASTS)         \
    X(maxof,     arithmetic_greater,     ANY,     BROADCASTS)         \
    X(mod,       arithmetic_modulo,      ORDERED, BYTES)              \
    X(rem,       arithmetic_remainder,   ORDERED, BYTES)              \
    X(pow,       arithmetic_power,       ANY,     NUMBERS | BYTES)    \
    X(root,      root,                   ANY,     0)                  \
    X(atan2,     ad_atan2,               FLOAT,   NUMBERS)            \
    X(hypot,     ad_hypot,               FLOAT,   NUMBERS)            \
    X(cplx2,     join_parts,             ORDERED, 0)                  \
    X(eq,        ad_equal,               ANY,     NUMBERS)            \
    X(neq,       ad_not_equal,           ANY,     NUMBERS)            \
    X(lt,        ad_less,                ANY,     ORDERING)           \
    X(le,        ad_less_equal,          ANY,     ORDERING)           \
    X(gt,        ad_greater,             ANY,     ORDERING)           \
    X(ge,        ad_greater_equal,       ANY,     ORDERING)           \
    X(and,       ad_logical_and,         ANY,     0)                  \
    X(or,        ad_logical_or,          ANY,     0)                  \
    X(bitand,    ad_bitwise_and,         BITS,    0)                  \
    X(bitor,     ad_bitwise_or,          BITS,    0)                  \
    X(bitxor,    ad_bitwise_xor,         BITS,    0)                  \
    X(bitshiftl, ad_bitwise_left_shift,  BITS,    BYTES)              \
    X(bitshiftr, ad_bitwise_right_shift, BITS,    BYTES)
/* clang-format on */

/* Whether the constant's number, converted straight to `dtype`, can stand for it beside `other`. */
static bool can_be_number(const struct value *value, const struct value *other, ad_dtype dtype)
{
    return value->is_constant && !other->is_constant && dims_equal(value->dims, other->dims) &&
           type_kind(dtype) == AD_KIND_FLOAT &&
           (value->dtype == dtype || type_kind(value->dtype) & AD_KIND_BITS);
}

static ad_array *convert(const struct rule *rule, af_array handle, af_array other, ad_dtype dtype)
{
    const struct value *value = handle_value(handle);
    if (rule->flags & NUMBERS && can_be_number(value, handle_value(other), dtype))
        return handle_require_backend(handle) ? value->array : NULL;
    ad_array *x = type_cast(handle_operand(handle), dtype);
    return rule->flags & BY_MAGNITUDE ? arithmetic_key(x) : x;
}

static ad_array *apply(const struct rule *rule, af_array left, af_array right, bool is_batch)
{
    const struct value *a = handle_value(left), *b = handle_value(right);
    const ad_dtype common = type_common(a->dtype, b->dtype);
    dims_match(a->dims, b->dims, is_batch || rule->flags & BROADCASTS);
    if (!call_require(type_kind(common) & rule->kinds,
                      rule->kinds == AD_KIND_FLOAT ? AF_ERR_NOT_SUPPORTED : AF_ERR_TYPE,
                      "it does not take %s; cast the arrays first", type_name(common)))
        return NULL;
    const ad_dtype dtype = common == AD_BOOL && rule->flags & BYTES ? AD_INT8 : common;
    ad_array *result =
        rule->apply(convert(rule, left, right, dtype), convert(rule, right, left, dtype));
    return dtype == common ? result : ad_astype(result, common);
}

#define DEFINE_BINARY(name, result, kinds, flags)                                        \
    AF_API af_err af_##name(af_array *out, af_array left, af_array right, bool is_batch) \
    {                                                                                    \
        static const struct rule rule = {result, AD_KIND_##kinds, flags};                \
        call_begin(__func__);                                                            \
        return handle_give(out, apply(&rule, left, right, is_batch));                    \
    }
BINARY_FUNCTIONS(DEFINE_BINARY)

AF_API af_err af_clamp(af_array *out, af_array in, af_array low, af_array high, bool is_batch)
{
    call_begin(__func__);
    ad_array *x = handle_operand(in), *least = handle_operand(low), *most = handle_operand(high);
    type_require_same(least, most, AF_ERR_DIFF_TYPE);
    dims_match(dims_of(x), dims_match(dims_of(least), dims_of(most), false), is_batch);
    const ad_dtype dtype = type_common(ad_dtype_of(x), ad_dtype_of(least));
    x = arithmetic_greater(type_cast(x, dtype), type_cast(least, dtype));
    return handle_give(out, arithmetic_lesser(x, type_cast(most, dtype)));
}
