/* Floating products go to BLAS. The rest are a fused multiply and sum on the same device. */
#include "daemon/graph/lowering.h"
#include "daemon/graph/planners.h"
#include "daemon/graph/views.h"

static const struct term *with_axis(struct builder *builder, const struct term *term, int place)
{
    struct term *result = term_copy(builder, term);
    struct layout *layout = &result->layout;
    for (int axis = layout->ndim++; axis > place; axis--) {
        layout->shape[axis] = layout->shape[axis - 1];
        layout->strides[axis] = layout->strides[axis - 1];
    }
    layout->shape[place] = 1;
    layout->strides[place] = 0;
    return result;
}

static const struct term *transposed(struct builder *builder, const struct term *term)
{
    struct term *result = term_copy(builder, term);
    view_transpose(&result->layout);
    return result;
}

static const struct term *by_program(struct builder *builder, const struct term *a,
                                     const struct term *b, ad_dtype compute)
{
    a = with_axis(builder, a, a->layout.ndim);
    b = with_axis(builder, b, b->layout.ndim - 2);
    const struct term *products = term_apply(builder, OP_multiply, compute, a, b);
    return term_reduce(builder, REDUCE_SUM, products, 1U << (products->layout.ndim - 2));
}

struct factor {
    const struct term *term;
    bool conjugate;
};

/* An operand in a type and layout that BLAS takes. A pending conjugate is left to BLAS. */
static struct factor prepare(struct builder *builder, const struct term *term, ad_dtype compute)
{
    const struct value *value = term->value;
    struct gemm_matrix matrix;
    if (value->recipe.kind == VALUE_MAP && value->recipe.code == CODE_APPLY &&
        value->recipe.op == OP_conj && value->inputs[0].term.dtype == compute &&
        dtype_is(compute, AD_KIND_INEXACT)) {
        const struct term *inner = &value->inputs[0].term;
        struct term *plain = term_copy(builder, inner);
        if (inner->value && view_compose(&term->layout, &inner->layout, &plain->layout) &&
            gemm_form_of(&plain->layout, false, &matrix))
            return (struct factor){plain, dtype_is(compute, AD_KIND_COMPLEX)};
    }
    const bool is_small_part =
        !value_is_stored(value) && layout_size(&term->layout) < value->size / 2;
    if (term->dtype != compute || is_small_part || !gemm_form_of(&term->layout, false, &matrix))
        term = term_dense(builder, term, compute);
    return (struct factor){term, false};
}

/* BLAS conjugates only what it also transposes. */
static bool is_refused(struct factor factor)
{
    struct gemm_matrix matrix;
    return factor.conjugate && gemm_form_of(&factor.term->layout, true, &matrix) &&
           matrix.form != GEMM_ADJOINT;
}

static const struct term *product(struct builder *builder, struct factor a, struct factor b)
{
    const struct layout *left = &a.term->layout, *right = &b.term->layout;
    struct layout shape = {0};
    struct error unused;
    shape_join(&shape, left->ndim - 2, left->shape, &unused);
    shape_join(&shape, right->ndim - 2, right->shape, &unused);
    const int row = shape.ndim, column = row + 1;
    const int64_t m = left->shape[left->ndim - 2], k = left->shape[left->ndim - 1];

    const struct term *inputs[2];
    layout_append(&shape, m, 0);
    layout_append(&shape, k, 0);
    inputs[0] = term_broadcast(builder, a.term, &shape);
    shape.shape[row] = k;
    shape.shape[column] = right->shape[right->ndim - 1];
    inputs[1] = term_broadcast(builder, b.term, &shape);
    shape.shape[row] = m;
    const struct recipe recipe = {.kind = VALUE_GEMM, .conjugates = {a.conjugate, b.conjugate}};
    return term_value(builder, &recipe, a.term->dtype, &shape, 2, inputs);
}

static const struct term *by_blas(struct builder *builder, struct factor a, struct factor b)
{
    if (!is_refused(a) && !is_refused(b))
        return product(builder, a, b);
    if (a.conjugate && b.conjugate) {
        a.conjugate = b.conjugate = false;
        return term_apply(builder, OP_conj, a.term->dtype, product(builder, a, b), NULL);
    }
    a.term = transposed(builder, a.term);
    b.term = transposed(builder, b.term);
    return transposed(builder, product(builder, b, a));
}

/* Where programs are compiled they beat BLAS at a product with a vector, which costs only the
 * reading of the matrix, and at one with too few results for plain tiles to fill the device. */
static bool is_reduction(const struct lowering *lowering, int64_t m, int64_t n, int64_t k)
{
    enum { FEW_RESULTS = 512, MANY_TERMS = 1 << 14 };
    const struct device_info *device = lowering_device(lowering);
    if (!device->compiles_programs)
        return m * n == 1;
    return m == 1 || n == 1 ||
           (!device->splits_deep_products && m * n <= FEW_RESULTS && k >= MANY_TERMS);
}

const struct term *lower_matmul(const struct lowering *lowering)
{
    struct builder *builder = lowering->builder;
    const ad_dtype dtype = lowering->outcome->compute,
                   compute = dtype == AD_FLOAT16 ? AD_FLOAT32 : dtype;
    const struct term *a = lowering_operand(lowering, 0, AD_AUTO),
                      *b = lowering_operand(lowering, 1, AD_AUTO);
    if (a->layout.ndim == 1)
        a = with_axis(builder, a, 0);
    if (b->layout.ndim == 1)
        b = with_axis(builder, b, 1);

    const int64_t m = a->layout.shape[a->layout.ndim - 2], k = a->layout.shape[a->layout.ndim - 1];
    const int64_t n = b->layout.shape[b->layout.ndim - 1];
    const bool suits_blas = dtype_is(compute, AD_KIND_INEXACT) && k > 1 &&
                            (m | n | k) <= INT32_MAX && !is_reduction(lowering, m, n, k);
    if (!suits_blas)
        return term_cast(builder, by_program(builder, a, b, compute), dtype);
    const struct factor left = prepare(builder, a, compute), right = prepare(builder, b, compute);
    return term_cast(builder, by_blas(builder, left, right), dtype);
}
