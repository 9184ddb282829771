/* LU, QR, Cholesky and the singular value decomposition. */
#include "client/arrayfire/handle.h"
#include "client/arrayfire/lapack.h"

#include <math.h>

AF_API af_err af_is_lapack_available(bool *is_available)
{
    call_begin(__func__);
    if (call_require_output(is_available))
        *is_available = true;
    return call_end();
}

static ad_array *corner(ad_array *x, int64_t rows, int64_t columns)
{
    return ad_getitem(x, AD_INDEX(ad_range(0, rows), ad_range(0, columns)));
}

static struct result new_matrix(af_array *out, ad_array *matrix)
{
    return (struct result){.out = out, .array = ad_matrix_transpose(matrix)};
}

/* Gives `target` the packed factors, and `out` a vector. */
static af_err give_packed(af_array target, ad_array *packed, af_array *out, ad_array *vector)
{
    const struct result results[] = {{.target = target, .array = ad_matrix_transpose(packed)},
                                     {.out = out, .array = vector}};
    return handle_give_all(2, results);
}

/* ---- LU ---- */

struct lu {
    ad_array *lower, *upper;
    ad_array *rows; /* of the input, in the order in which the product has them */
};

static struct lu factorise_lu(af_array in)
{
    struct lu lu = {0};
    ad_array *places = NULL;
    call_check(ad_lu(lapack_matrix(in), true, &places, &lu.lower, &lu.upper));
    lu.rows = ad_astype(ad_argsort(places, 0, false), AD_INT32);
    return lu;
}

AF_API af_err af_lu(af_array *lower, af_array *upper, af_array *pivots, af_array in)
{
    call_begin(__func__);
    const struct lu lu = factorise_lu(in);
    const struct result results[] = {new_matrix(lower, lu.lower),
                                     new_matrix(upper, lu.upper),
                                     {.out = pivots, .array = lu.rows}};
    return handle_give_all(3, results);
}

AF_API af_err af_lu_inplace(af_array *pivots, af_array target, bool as_interchanges)
{
    call_begin(__func__);
    const struct lu lu = factorise_lu(target);
    return give_packed(target, lapack_pack(lu.lower, lu.upper), pivots,
                       as_interchanges ? lapack_interchanges(lu.rows, dims_extent(lu.lower, 0))
                                       : lu.rows);
}

/* ---- QR ---- */

struct qr {
    ad_array *q, *r, *vectors, *scales;
};

static struct qr factorise_qr(af_array in, bool is_complete)
{
    struct qr qr = {0};
    ad_array *x = lapack_matrix(in);
    const int64_t m = dims_extent(x, 1), n = dims_extent(x, 0);
    if (call_check(ad_qr(x, is_complete, &qr.q, &qr.r)))
        qr.vectors = lapack_reflectors(corner(qr.q, m, m < n ? m : n), &qr.scales);
    return qr;
}

AF_API af_err af_qr(af_array *q, af_array *r, af_array *tau, af_array in)
{
    call_begin(__func__);
    const struct qr qr = factorise_qr(in, true);
    const struct result results[] = {
        new_matrix(q, qr.q), new_matrix(r, qr.r), {.out = tau, .array = qr.scales}};
    return handle_give_all(3, results);
}

AF_API af_err af_qr_inplace(af_array *tau, af_array target)
{
    call_begin(__func__);
    const struct qr qr = factorise_qr(target, false);
    return give_packed(target, lapack_pack(qr.vectors, qr.r), tau, qr.scales);
}

/* ---- Cholesky ---- */

static bool is_definite(ad_array *factor)
{
    const ad_status status = ad_eval(1, &factor);
    if (status != AD_ERROR_LINALG)
        call_check(status);
    return status == AD_OK;
}

/* The order of the first leading minor that is not positive definite, given that there is one. */
static int first_indefinite(ad_array *x, bool is_upper)
{
    int64_t good = 0, bad = dims_extent(x, 0);
    while (bad - good > 1 && call_ok()) {
        const int64_t middle = good + (bad - good) / 2;
        ad_scope_begin();
        *(is_definite(ad_cholesky(corner(x, middle, middle), is_upper)) ? &good : &bad) = middle;
        ad_scope_end();
    }
    return (int)bad;
}

/* NULL, with no failure and a positive `info`, if x has no factor. */
static ad_array *factorise_cholesky(int *info, ad_array *x, bool is_upper)
{
    if (!dims_require_square(x) || !call_require_output(info))
        return NULL;
    ad_array *factor = ad_cholesky(x, is_upper);
    *info = is_definite(factor) ? 0 : first_indefinite(x, is_upper);
    return *info == 0 ? factor : NULL;
}

AF_API af_err af_cholesky(af_array *out, int *info, af_array in, bool is_upper)
{
    call_begin(__func__);
    ad_array *x = lapack_matrix(in), *factor = factorise_cholesky(info, x, is_upper);
    return factor ? handle_give(out, ad_matrix_transpose(factor))
                  : handle_give_constant(out, dims_of(x), ad_float(NAN), ad_dtype_of(x));
}

AF_API af_err af_cholesky_inplace(int *info, af_array target, bool is_upper)
{
    call_begin(__func__);
    ad_array *x = lapack_matrix(target), *factor = factorise_cholesky(info, x, is_upper);
    if (!factor)
        return call_end();
    return handle_replace(
        target, is_upper ? ad_matrix_transpose(lapack_pack(x, factor))
                         : lapack_pack(ad_matrix_transpose(x), ad_matrix_transpose(factor)));
}

/* ---- Singular values ---- */

static af_err decompose(const char *function, af_array *u_out, af_array *s_out, af_array *vh_out,
                        af_array in)
{
    call_begin(function);
    ad_array *u = NULL, *s = NULL, *vh = NULL;
    call_check(ad_svd(lapack_matrix(in), true, &u, &s, &vh));
    const struct result results[] = {
        new_matrix(u_out, u), {.out = s_out, .array = s}, new_matrix(vh_out, vh)};
    return handle_give_all(3, results);
}

AF_API af_err af_svd(af_array *u, af_array *s, af_array *vh, af_array in)
{
    return decompose(__func__, u, s, vh, in);
}

/* It is allowed to spoil its input, but has no need to. */
AF_API af_err af_svd_inplace(af_array *u, af_array *s, af_array *vh, af_array in)
{
    return decompose(__func__, u, s, vh, in);
}
