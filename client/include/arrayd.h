/* libarrayd: arrays that live in the arrayd daemon.
 *
 * Operations mean what they mean in the Python Array API standard, and in NumPy 2 where that is
 * silent. They return at once; the daemon computes when a result is read.
 *
 * Errors. A function that returns a pointer returns NULL on failure, and a NULL argument passes
 * through later calls while the first cause stays in ad_last_error. A function that returns a
 * status ends that chain; if it fails, the arrays that it was to give are NULL. Errors are per
 * thread.
 *
 * Ownership. An array made in a scope ends with it, unless it is kept. Any other lives until
 * ad_release. Scopes are per thread and nest. No function takes over its arguments.
 *
 * Any thread may call any function. After fork, the child's sessions and arrays are private
 * copies. The library never exits, aborts or touches signals. */
#ifndef ARRAYD_H
#define ARRAYD_H

#include "arrayd/elementwise.h"
#include "arrayd/types.h"

#include <stdbool.h>
#include <stddef.h>

/* A list is two arguments, a count and a pointer. These macros write both. */
#ifdef __cplusplus
#include <array>
template <typename T, typename... Items> std::array<T, sizeof...(Items)> ad_list(Items... items)
{
    return {{static_cast<T>(items)...}};
}
#define AD_LIST(type, ...) \
    static_cast<int>(ad_list<type>(__VA_ARGS__).size()), ad_list<type>(__VA_ARGS__).data()
extern "C" {
#else
#define AD_LIST(type, ...) \
    (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type)), ((type[]){__VA_ARGS__})
#endif

#define AD_SHAPE(...) AD_LIST(int64_t, __VA_ARGS__)
#define AD_NO_DIMS 0, NULL
#define AD_AXES(...) AD_LIST(int64_t, __VA_ARGS__)
#define AD_ALL_AXES (-1), NULL
#define AD_INDEX(...) AD_LIST(ad_index, __VA_ARGS__)
#define AD_ARRAYS(...) AD_LIST(ad_array *, __VA_ARGS__)

#define AD_API __attribute__((visibility("default")))

typedef struct ad_session ad_session;
typedef struct ad_array ad_array;

/* ---- Errors ---- */

/* The calling thread's latest failure. The text is valid until its next one. */
AD_API const char *ad_last_error(void);
AD_API ad_status ad_last_status(void);
AD_API const char *ad_status_name(ad_status status);
AD_API const char *ad_version(void);

/* ---- Sessions and devices ---- */

/* `address` is unix:PATH, ssh://[USER@]HOST, tls://HOST:PORT or tcp://HOST:PORT. NULL means
 * $ARRAYD_ADDRESS, else the machine's daemon, else the user's own, else a private one that this
 * call starts. A NULL token means $ARRAYD_TOKEN, else the file $ARRAYD_TOKEN_FILE, else for tls://
 * ~/.config/arrayd/token. */
AD_API ad_session *ad_connect(const char *address);
AD_API ad_session *ad_connect_with_token(const char *address, const char *token);

/* Frees all that the session holds in the daemon. Its arrays give AD_ERROR_CONNECTION from now
 * on, and are released as usual. */
AD_API void ad_disconnect(ad_session *session);

/* Makes the session's current waits return AD_ERROR_INTERRUPTED. Safe in a signal handler. */
AD_API void ad_interrupt(ad_session *session);

/* Devices are named "cuda:N", "opencl:N" and "cpu". Wherever one is an argument, NULL means the
 * session's default: $ARRAYD_DEVICE, or else the daemon's best. The strings belong to the session.
 */
AD_API int ad_device_count(ad_session *session);
AD_API const char *ad_device_name(ad_session *session, int index);
AD_API const char *ad_device_description(ad_session *session, int index);
AD_API const char *ad_default_device(ad_session *session);
AD_API ad_status ad_set_default_device(ad_session *session, const char *device);

typedef struct ad_memory {
    uint64_t bytes_in_use, buffers_in_use;       /* by the arrays of all clients */
    uint64_t bytes_allocated, buffers_allocated; /* in use, or cached for reuse */
    uint64_t bytes_limit;
    uint64_t session_bytes; /* in use by this session */
} ad_memory;

/* Both wait for the session's earlier work on the device. The counters are those of the
 * protocol's `device_status`, such as "launches". */
AD_API ad_status ad_memory_info(ad_session *session, const char *device, ad_memory *memory);
AD_API ad_status ad_device_counter(ad_session *session, const char *device, const char *name,
                                   uint64_t *value);

/* ---- Lifetimes ---- */

AD_API void ad_scope_begin(void);
AD_API void ad_scope_end(void);

/* Takes the array out of its scope, so that it lives until ad_release. Returns it. */
AD_API ad_array *ad_keep(ad_array *array);

/* Ends the array now. NULL is allowed. Only a scope's own thread may release an array in it. */
AD_API void ad_release(ad_array *array);

/* ---- Numbers as operands ---- */

/* Like Python's numbers, these have a kind but no width: a float32 array times ad_float(0.5) is
 * float32. They belong to no session, and are scoped and released like arrays. */
AD_API ad_array *ad_bool(bool value);
AD_API ad_array *ad_int(int64_t value);
AD_API ad_array *ad_uint(uint64_t value);
AD_API ad_array *ad_float(double value);
AD_API ad_array *ad_complex(double real, double imag);

/* Stands for an optional operand that is left out. It needs no release. */
AD_API ad_array *ad_none(void);

/* ---- Creation. AD_AUTO is float64, or follows the arguments as in NumPy. ---- */

/* Copies row-major host data, which the caller may reuse at once. */
AD_API ad_array *ad_asarray(ad_session *session, const void *data, int ndim, const int64_t *shape,
                            ad_dtype dtype, const char *device);
AD_API ad_array *ad_empty(ad_session *session, int ndim, const int64_t *shape, ad_dtype dtype,
                          const char *device); /* holds zeros */
AD_API ad_array *ad_zeros(ad_session *session, int ndim, const int64_t *shape, ad_dtype dtype,
                          const char *device);
AD_API ad_array *ad_ones(ad_session *session, int ndim, const int64_t *shape, ad_dtype dtype,
                         const char *device);
AD_API ad_array *ad_full(ad_session *session, int ndim, const int64_t *shape, ad_array *number,
                         ad_dtype dtype, const char *device);
AD_API ad_array *ad_arange(ad_session *session, int64_t start, int64_t stop, int64_t step,
                           ad_dtype dtype, const char *device);
AD_API ad_array *ad_arange_f64(ad_session *session, double start, double stop, double step,
                               ad_dtype dtype, const char *device);
AD_API ad_array *ad_linspace(ad_session *session, double start, double stop, int64_t count,
                             bool endpoint, ad_dtype dtype, const char *device);
AD_API ad_array *ad_eye(ad_session *session, int64_t rows, int64_t columns, int64_t k,
                        ad_dtype dtype, const char *device);

AD_API ad_array *ad_copy(ad_array *x);
AD_API ad_array *ad_astype(ad_array *x, ad_dtype dtype);        /* always a copy */
AD_API ad_array *ad_to_device(ad_array *x, const char *device); /* always a copy */

/* A random generator: `ad_rng rng = {.seed = 42};`. Each draw advances `position`, atomically.
 * Uniform numbers and integers are the same on every device. The ranges exclude `high`. */
typedef struct ad_rng {
    uint64_t seed, position;
} ad_rng;

AD_API ad_array *ad_random_uniform(ad_session *session, ad_rng *rng, int ndim, const int64_t *shape,
                                   double low, double high, ad_dtype dtype, const char *device);
AD_API ad_array *ad_random_normal(ad_session *session, ad_rng *rng, int ndim, const int64_t *shape,
                                  double mean, double deviation, ad_dtype dtype,
                                  const char *device);
AD_API ad_array *ad_random_integers(ad_session *session, ad_rng *rng, int ndim,
                                    const int64_t *shape, int64_t low, int64_t high, ad_dtype dtype,
                                    const char *device);

/* ---- Elementwise: ad_exp(x), ad_add(a, b), ad_add_inplace(x, y) and so on, for each row of
 * arrayd/elementwise.h. Operands broadcast, and all but one may be numbers. ---- */

#define AD_DECLARE_UNARY(name, ...) AD_API ad_array *ad_##name(ad_array *x);
#define AD_DECLARE_BINARY(name, ...) AD_API ad_array *ad_##name(ad_array *a, ad_array *b);
#define AD_DECLARE_INPLACE(name, ...) \
    AD_API ad_status ad_##name##_inplace(ad_array *x, ad_array *y);
AD_UNARY_OPS(AD_DECLARE_UNARY)
AD_BINARY_OPS(AD_DECLARE_BINARY)
AD_OPERATOR_OPS(AD_DECLARE_INPLACE)

AD_API ad_array *ad_where(ad_array *condition, ad_array *a, ad_array *b);
AD_API ad_array *ad_clip(ad_array *x, ad_array *min, ad_array *max); /* either may be ad_none() */

/* ---- Reductions. Over several axes, argmin and argmax count row-major within them. ---- */

enum { AD_KEEPDIMS = 1 }; /* `flags` is this or 0 */

AD_API ad_array *ad_sum(ad_array *x, int count, const int64_t *axes, unsigned flags);
AD_API ad_array *ad_prod(ad_array *x, int count, const int64_t *axes, unsigned flags);
AD_API ad_array *ad_sum_as(ad_array *x, int count, const int64_t *axes, ad_dtype dtype,
                           unsigned flags);
AD_API ad_array *ad_prod_as(ad_array *x, int count, const int64_t *axes, ad_dtype dtype,
                            unsigned flags);
AD_API ad_array *ad_min(ad_array *x, int count, const int64_t *axes, unsigned flags);
AD_API ad_array *ad_max(ad_array *x, int count, const int64_t *axes, unsigned flags);
AD_API ad_array *ad_argmin(ad_array *x, int count, const int64_t *axes, unsigned flags);
AD_API ad_array *ad_argmax(ad_array *x, int count, const int64_t *axes, unsigned flags);
AD_API ad_array *ad_any(ad_array *x, int count, const int64_t *axes, unsigned flags);
AD_API ad_array *ad_all(ad_array *x, int count, const int64_t *axes, unsigned flags);
AD_API ad_array *ad_mean(ad_array *x, int count, const int64_t *axes, unsigned flags);
AD_API ad_array *ad_var(ad_array *x, int count, const int64_t *axes, double correction,
                        unsigned flags);
AD_API ad_array *ad_std(ad_array *x, int count, const int64_t *axes, double correction,
                        unsigned flags);

/* ---- Views: they share their base's elements, and outlive it if need be ---- */

/* Items of an index. x[2, 1:, ::-1] is
 * ad_getitem(x, AD_INDEX(ad_at(2), ad_range(1, AD_NONE), ad_slice(AD_NONE, AD_NONE, -1))). */
static inline ad_index ad_index_item(ad_index_kind kind, int64_t start, int64_t stop, int64_t step)
{
    const ad_index item = {kind, start, stop, step, NULL};
    return item;
}
static inline ad_index ad_pick(ad_array *indices_or_mask)
{
    const ad_index item = {AD_INDEX_ARRAY, 0, 0, 0, indices_or_mask};
    return item;
}
#define ad_at(position) ad_index_item(AD_INDEX_INTEGER, position, 0, 0)
#define ad_slice(start, stop, step) ad_index_item(AD_INDEX_SLICE, start, stop, step)
#define ad_range(start, stop) ad_slice(start, stop, 1)
#define AD_WHOLE ad_range(AD_NONE, AD_NONE)
#define AD_NEWAXIS ad_index_item(AD_INDEX_NEWAXIS, 0, 0, 0)
#define AD_ELLIPSIS ad_index_item(AD_INDEX_ELLIPSIS, 0, 0, 0)

/* An integer on every axis gives a copy, not a view, and so does ad_pick, which indexes as NumPy
 * does with an array. A mask waits for the count of its true elements. */
AD_API ad_array *ad_getitem(ad_array *x, int count, const ad_index *index);

/* x[index] = value, and x[...] = value. The value is broadcast and cast. Where an index repeats,
 * the last value wins. */
AD_API ad_status ad_setitem(ad_array *x, int count, const ad_index *index, ad_array *value);
AD_API ad_status ad_assign(ad_array *x, ad_array *value);

/* One extent may be -1. Gives a copy where the strides allow no view, as in NumPy. */
AD_API ad_array *ad_reshape(ad_array *x, int ndim, const int64_t *shape);
AD_API ad_array *ad_permute_dims(ad_array *x, int count, const int64_t *axes);
AD_API ad_array *ad_matrix_transpose(ad_array *x);
AD_API ad_array *ad_expand_dims(ad_array *x, int count, const int64_t *axes);
AD_API ad_array *ad_squeeze(ad_array *x, int count, const int64_t *axes);
AD_API ad_array *ad_broadcast_to(ad_array *x, int ndim, const int64_t *shape); /* read-only */
AD_API ad_array *ad_flip(ad_array *x, int count, const int64_t *axes);
AD_API ad_array *ad_diagonal(ad_array *x, int64_t offset); /* of the last two axes */

/* ---- Picking. An index out of range fails the result, and shows when that is read. ---- */

AD_API ad_array *ad_take(ad_array *x, ad_array *indices, int64_t axis); /* AD_NONE: x flattened */
AD_API ad_array *ad_take_along_axis(ad_array *x, ad_array *indices, int64_t axis);

/* Waits, and gives ad_ndim(x) arrays. */
AD_API ad_status ad_nonzero(ad_array *x, ad_array **indices);

/* ---- Families of operations with a header each ---- */

#include "arrayd_fft.h"
#include "arrayd_linalg.h"
#include "arrayd_manipulation.h"
#include "arrayd_sorting.h"
#include "arrayd_statistics.h"

/* ---- Products. Transposed and conjugated operands are not copied. ---- */

AD_API ad_array *ad_matmul(ad_array *a, ad_array *b);

/* ---- Inspection. These never wait, and give 0 or NULL for NULL. ---- */

AD_API int ad_ndim(const ad_array *x);
AD_API const int64_t *ad_shape(const ad_array *x); /* lives as long as x */
AD_API int64_t ad_size(const ad_array *x);
AD_API size_t ad_nbytes(const ad_array *x);
AD_API ad_dtype ad_dtype_of(const ad_array *x);
AD_API const char *ad_device_of(const ad_array *x);
AD_API ad_session *ad_session_of(const ad_array *x);
AD_API const char *ad_dtype_name(ad_dtype dtype);
AD_API size_t ad_dtype_size(ad_dtype dtype);

/* ---- Reading. These wait. After AD_ERROR_MEMORY, release something and call again. ---- */

/* Computes and stores the arrays, together where that saves passes over memory. */
AD_API ad_status ad_eval(int count, ad_array *const *arrays);

/* Copies the elements in row-major order. `bytes` must be ad_nbytes(x). */
AD_API ad_status ad_download(ad_array *x, void *data, size_t bytes);

/* The same for several arrays of one session, which are computed together and share their round
 * trips. data[i] has room for ad_nbytes(arrays[i]). */
AD_API ad_status ad_download_many(int count, ad_array *const *arrays, void *const *data);

/* The only element of x. A value of a higher kind than the C type, or out of its range, is an
 * error; ad_item_bool tests any value for nonzero. */
AD_API ad_status ad_item_bool(ad_array *x, bool *value);
AD_API ad_status ad_item_i64(ad_array *x, int64_t *value);
AD_API ad_status ad_item_u64(ad_array *x, uint64_t *value);
AD_API ad_status ad_item_f64(ad_array *x, double *value);
AD_API ad_status ad_item_c128(ad_array *x, double *real, double *imag);

/* NumPy-style text with `precision` digits after the point. Of a large array, only the edges are
 * fetched and shown. ad_print writes it to stdout with a newline; free() the text of ad_format. */
AD_API ad_status ad_print(ad_array *x, int precision);
AD_API ad_status ad_format(ad_array *x, int precision, char **text);

/* NumPy's .npy files, on the client's machine. ad_load uses the default device. A failed ad_save
 * leaves an existing file as it was. */
AD_API ad_array *ad_load(ad_session *session, const char *path);
AD_API ad_status ad_save(ad_array *x, const char *path);

/* ---- Progress of uploads, downloads, loads and saves above 1 MiB ---- */

typedef struct ad_transfer {
    bool is_upload;
    bool has_ended; /* in the last report, which also comes after a failure */
    uint64_t bytes_done, bytes;
    double seconds; /* for a download, since its first bytes came: computing does not count */
} ad_transfer;

/* Runs on the transfer's thread at its start, after each MiB and at its end, and may call the
 * library. Returning false before the end stops the transfer with AD_ERROR_INTERRUPTED. */
typedef bool ad_progress(void *context, const ad_transfer *transfer);

/* For the session's later transfers. NULL, the default, reports nothing. */
AD_API void ad_set_progress(ad_session *session, ad_progress *progress, void *context);

/* An ad_progress that needs no context. If stderr is a terminal, it draws a bar there once a
 * transfer has taken half a second, and wipes it at the end. */
AD_API bool ad_progress_bar(void *context, const ad_transfer *transfer);

#include "arrayd_published.h"

#ifdef __cplusplus
}
#endif

#endif
