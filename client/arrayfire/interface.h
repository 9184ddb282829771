/* The types and numbers of ArrayFire's C interface, as of its version 3.10. Each function is
 * declared where it is defined, by AF_API. Programs compile against ArrayFire's own headers. */
#ifndef ARRAYFIRE_INTERFACE_H
#define ARRAYFIRE_INTERFACE_H

#include <stdbool.h>

#define AF_API __attribute__((visibility("default")))

enum { AF_VERSION_MAJOR = 3, AF_VERSION_MINOR = 10, AF_VERSION_PATCH = 0, AF_MAX_DIMS = 4 };

typedef long long dim_t;
typedef struct handle *af_array;
typedef struct engine *af_random_engine;

/* clang-format off */
#define AF_ERRORS(X)                                                              \
    X(AF_SUCCESS,               0,   "Success")                                   \
    X(AF_ERR_NO_MEM,            101, "Out of memory")                             \
    X(AF_ERR_DRIVER,            102, "The daemon is out of reach")                \
    X(AF_ERR_RUNTIME,           103, "The computation failed")                    \
    X(AF_ERR_INVALID_ARRAY,     201, "Invalid array")                             \
    X(AF_ERR_ARG,               202, "Invalid argument")                          \
    X(AF_ERR_SIZE,              203, "Invalid size")                              \
    X(AF_ERR_TYPE,              204, "The function does not take this type")      \
    X(AF_ERR_DIFF_TYPE,         205, "The types differ")                          \
    X(AF_ERR_BATCH,             207, "Invalid batch")                             \
    X(AF_ERR_DEVICE,            208, "Invalid device")                            \
    X(AF_ERR_NOT_SUPPORTED,     301, "Not supported")                             \
    X(AF_ERR_LOAD_LIB,          501, "The daemon lacks this backend")             \
    X(AF_ERR_ARR_BKND_MISMATCH, 503, "The array is not on the active backend")
/* clang-format on */

#define AF_ENUMERATOR(constant, number, text) constant = number,
typedef enum { AF_ERRORS(AF_ENUMERATOR) } af_err;

/* A caller may pass any number for one of ArrayFire's enums, so here they are integers. */
typedef int af_dtype; /* see types.c */

typedef int af_backend;
enum { AF_BACKEND_DEFAULT, AF_BACKEND_CPU, AF_BACKEND_CUDA, AF_BACKEND_OPENCL = 4 };
enum { AF_BACKEND_ONEAPI = 8 };

typedef int af_source;
enum { AF_SOURCE_DEVICE, AF_SOURCE_HOST };

typedef int af_binary_op;
enum { AF_BINARY_ADD, AF_BINARY_MUL, AF_BINARY_MIN, AF_BINARY_MAX };

typedef int af_border_type;
enum { AF_PAD_ZERO, AF_PAD_SYM, AF_PAD_CLAMP_TO_EDGE, AF_PAD_PERIODIC };

typedef int af_var_bias;
enum { AF_VARIANCE_DEFAULT, AF_VARIANCE_SAMPLE, AF_VARIANCE_POPULATION };

typedef int af_topk_function;
enum { AF_TOPK_DEFAULT, AF_TOPK_MIN, AF_TOPK_MAX, AF_TOPK_STABLE = 4 };

typedef int af_random_engine_type;
enum {
    AF_RANDOM_ENGINE_PHILOX = 100,
    AF_RANDOM_ENGINE_THREEFRY = 200,
    AF_RANDOM_ENGINE_MERSENNE = 300,
};

typedef int af_mat_prop;
enum {
    AF_MAT_NONE = 0,
    AF_MAT_TRANS = 1,
    AF_MAT_CTRANS = 2,
    AF_MAT_CONJ = 4,
    AF_MAT_UPPER = 32,
    AF_MAT_LOWER = 64,
    AF_MAT_DIAG_UNIT = 128,
};

typedef int af_norm_type;
enum {
    AF_NORM_VECTOR_1,
    AF_NORM_VECTOR_INF,
    AF_NORM_VECTOR_2,
    AF_NORM_VECTOR_P,
    AF_NORM_MATRIX_1,
    AF_NORM_MATRIX_INF,
    AF_NORM_MATRIX_2,
    AF_NORM_MATRIX_L_PQ,
};

/* `end` is included, a negative position counts from the end, and {1, 1, 0} is a whole dimension.
 */
typedef struct {
    double begin, end, step;
} af_seq;

typedef struct {
    union {
        af_array array;
        af_seq seq;
    };
    bool is_seq, is_batch;
} af_index_t;

#endif
