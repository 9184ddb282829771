/* Arithmetic on layouts, against a walk over every element of small random ones. */
#include "daemon/graph/views.h"
#include "tests/support/harness.h"

#include <assert.h>

enum { TRIALS = 30000, MOST_AXES = 4 };

static uint64_t seed = 1;

static int64_t below(int64_t end)
{
    assert(end > 0);
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(seed >> 33) % end;
}

/* The element of the base at a row-major position. */
static int64_t element_at(const struct layout *layout, int64_t position)
{
    int64_t element = layout->offset;
    for (int axis = layout->ndim - 1; axis >= 0; axis--) {
        element += position % layout->shape[axis] * layout->strides[axis];
        position /= layout->shape[axis];
    }
    return element;
}

static struct layout random_dense(int64_t size)
{
    int64_t shape[MOST_AXES];
    const int ndim = 1 + (int)below(MOST_AXES);
    for (int axis = 0; axis < ndim - 1; axis++) {
        do
            shape[axis] = 1 + below(6);
        while (size % shape[axis] != 0);
        size /= shape[axis];
    }
    shape[ndim - 1] = size;
    struct layout layout;
    layout_init(&layout, ndim, shape);
    return layout;
}

/* A reshape of so many elements, with some axes then sliced, flipped, broadcast or exchanged. */
static struct layout random_view(int64_t size)
{
    struct layout view = random_dense(size);
    for (int axis = 0; axis < view.ndim; axis++) {
        int64_t *extent = &view.shape[axis], *stride = &view.strides[axis];
        if (below(3) == 0) {
            const int64_t start = below(*extent), step = 1 + below(3);
            view.offset += start * *stride;
            *extent = 1 + below((*extent - start + step - 1) / step);
            *stride *= step;
        }
        if (below(4) == 0) {
            view.offset += (*extent - 1) * *stride;
            *stride = -*stride;
        }
        if (below(10) == 0)
            *stride = 0;
    }
    if (view.ndim > 1 && below(3) == 0)
        view_transpose(&view);
    return view;
}

/* Whether some strides pick what `outer` picks from `inner`. */
static bool is_linear(const struct layout *outer, const struct layout *inner)
{
    struct layout guess = *outer;
    guess.offset = element_at(inner, outer->offset);
    for (int axis = 0; axis < outer->ndim; axis++)
        if (outer->shape[axis] > 1)
            guess.strides[axis] =
                element_at(inner, outer->offset + outer->strides[axis]) - guess.offset;
    for (int64_t i = 0; i < layout_size(outer); i++)
        if (element_at(&guess, i) != element_at(inner, element_at(outer, i)))
            return false;
    return true;
}

static void compositions_pick_the_same_elements(void **state)
{
    (void)state;
    int linear = 0, composed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const struct layout inner = random_view(120), outer = random_view(layout_size(&inner));
        struct layout result;
        linear += is_linear(&outer, &inner);
        if (!view_compose(&outer, &inner, &result))
            continue;
        composed++;
        assert_true(layout_same_shape(&result, &outer));
        for (int64_t i = 0; i < layout_size(&outer); i++)
            assert_int_equal(element_at(&result, i), element_at(&inner, element_at(&outer, i)));
    }
    /* A refusal only costs a store, but it must be rare where strides would do. */
    assert_in_range(linear, TRIALS / 2, TRIALS - TRIALS / 20);
    assert_in_range(composed, linear - linear / 50, linear);
}

static void reshapes_are_views_whenever_strides_allow(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        const struct layout view = random_view(120), shape = random_dense(layout_size(&view));
        struct layout result;
        const bool is_view = layout_reshape(&view, shape.ndim, shape.shape, &result);
        assert_int_equal(is_view, is_linear(&shape, &view));
        for (int64_t i = 0; is_view && i < layout_size(&view); i++)
            assert_int_equal(element_at(&result, i), element_at(&view, i));
    }
}

static void no_overlap_is_missed(void **state)
{
    (void)state;
    enum { SIZE = 24 };
    int apart = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const struct layout a = random_view(SIZE), b = random_view(SIZE);
        if (views_may_overlap(&a, &b))
            continue;
        apart++;
        bool in_a[SIZE] = {false};
        for (int64_t i = 0; i < layout_size(&a); i++)
            in_a[element_at(&a, i)] = true;
        for (int64_t i = 0; i < layout_size(&b); i++)
            assert_false(in_a[element_at(&b, i)]);
    }
    assert_true(apart > TRIALS / 20);
}

static void gaps_are_exactly_what_a_view_leaves_out(void **state)
{
    (void)state;
    enum { SIZE = 360 };
    int answered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct layout parts[1 + VIEW_MAX_GAPS] = {random_view(SIZE)};
        const int count = view_gaps(parts, SIZE, parts + 1);
        int picks[SIZE] = {0};
        for (int part = 0; part <= count; part++) {
            for (int64_t i = 0; i < layout_size(&parts[part]); i++) {
                assert_in_range(element_at(&parts[part], i), 0, SIZE - 1);
                picks[element_at(&parts[part], i)]++;
            }
        }
        for (int i = 0; i < SIZE && count >= 0; i++)
            assert_int_equal(picks[i], 1);
        answered += count > 0;
    }
    assert_true(answered > TRIALS / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compositions_pick_the_same_elements),
        cmocka_unit_test(reshapes_are_views_whenever_strides_allow),
        cmocka_unit_test(no_overlap_is_missed),
        cmocka_unit_test(gaps_are_exactly_what_a_view_leaves_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
