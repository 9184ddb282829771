/* Every array operation of the protocol, with its parameters. Pure; any thread. */
#ifndef PROTO_OP_H
#define PROTO_OP_H

#include "proto/arrayd/elementwise.h"
#include "proto/ops/core.h"
#include "proto/ops/fft.h"
#include "proto/ops/index.h"
#include "proto/ops/linalg.h"
#include "proto/ops/manipulation.h"
#include "proto/ops/matrices.h"
#include "proto/ops/products.h"
#include "proto/ops/sorting.h"
#include "proto/ops/statistics.h"

#include <stdbool.h>
#include <stddef.h>

/* A row of ops/ has a name, a signature, the names of the parameters and of any results other than
 * a single new array, and a summary for the reference. A core operation also names its rule.
 *
 * A signature has one letter for each parameter after the result list. Those after `|` may be nil
 * or left out. `struct call` shows where each kind is kept.
 *
 *   x array      o array or number   n number   X list of arrays   k index   b bytes
 *   i integer    u unsigned integer  f true or false               w word
 *   s shape, or any other list of integers      a axes             t type    d device
 *
 * Beyond the core, an operation is a composition of others: see compose/composer.h. The shape of a
 * sized one's results depends on data. */
/* clang-format off */
#define COMPOSED_OPS(X) \
    MANIPULATION_OPS(X) \
    SORTING_OPS(X) \
    STATISTICS_OPS(X) \
    INDEX_OPS(X) \
    MATRIX_OPS(X) \
    PRODUCT_OPS(X) \
    LINALG_OPS(X) \
    FFT_OPS(X)

#define SIZED_OPS(X) \
    MANIPULATION_SIZED_OPS(X) \
    SORTING_SIZED_OPS(X) \
    STATISTICS_SIZED_OPS(X) \
    INDEX_SIZED_OPS(X)

#define OP_CONSTANT(name, ...) OP_##name,

enum op {
    AD_UNARY_OPS(OP_CONSTANT)
    AD_BINARY_OPS(OP_CONSTANT)
    CORE_OPS(OP_CONSTANT)
    COMPOSED_OPS(OP_CONSTANT)
    SIZED_OPS(OP_CONSTANT)
    OP_COUNT
};
/* clang-format on */

/* The unary and binary operations are the ones below this. */
enum { OP_ELEMENTWISE_END = OP_where };

/* The columns of arrayd/elementwise.h. */
enum op_others { OTHERS_REJECT, OTHERS_FLOAT, OTHERS_DOUBLE, OTHERS_INT8, OTHERS_BOOL };
enum op_result { RESULT_SAME, RESULT_BOOL, RESULT_PART };

enum op_class { CLASS_CORE, CLASS_COMPOSED, CLASS_SIZED };

struct op_info {
    const char *name;
    const char *signature;
    /* Unary and binary operations only: */
    int arity;
    int kinds;
    enum op_others others;
    enum op_result result;

    enum op_class form;
};

extern const struct op_info op_table[OP_COUNT];

bool op_from_name(const char *name, size_t length, enum op *op);

/* Whether it changes its first operand, which is then its only result. */
static inline bool op_writes(enum op op)
{
    return op == OP_setitem || op == OP_transpose_inplace;
}

/* What the daemon does about an operation, from the least to the most. */
enum effort {
    EFFORT_FUSES,  /* it can become part of its reader's kernel, and may never be stored */
    EFFORT_STORES, /* it is stored before it is used */
    EFFORT_STARTS, /* it starts on arrival */
};

/* For a unary, binary or core operation that is not a view. */
enum effort op_effort(enum op op);

#endif
