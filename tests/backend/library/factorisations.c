/* LU, triangular solves, Cholesky and QR, by their residuals. */
#include "tests/backend/library/matrix.h"

#include <string.h>

/* They straddle the sizes at which backends change their method. */
static const struct shape {
    int64_t batch, m, n;
} shapes[] = {
    {1, 1, 1},   {5, 1, 1},   {1, 2, 2},    {1, 7, 1},     {3, 1, 7},     {70001, 2, 2},
    {999, 3, 3}, {40, 5, 3},  {40, 3, 5},   {9, 17, 17},   {1, 33, 33},   {20, 40, 70},
    {9, 65, 65}, {2, 99, 31}, {4, 600, 24}, {1, 270, 270}, {1, 290, 140}, {2, 140, 290},
};

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static struct routine routine_of(enum routine_kind kind, struct shape shape, unsigned flags)
{
    return (struct routine){
        .kind = kind, .flags = flags, .batch = shape.batch, .m = shape.m, .n = shape.n};
}

static bool check_permutation(const struct trial *trial, int64_t item)
{
    const int64_t m = trial->routine.m;
    const number *rows = matrix_after(trial, 1, item, m).values;
    int sign = 1;
    bool valid = true;
    for (int64_t i = 0; i < m; i++) {
        valid = valid && creal(rows[i]) >= 0 && creal(rows[i]) < (double)m;
        for (int64_t j = 0; j < i; j++) {
            valid = valid && rows[j] != rows[i];
            sign = creal(rows[j]) > creal(rows[i]) ? -sign : sign;
        }
    }
    return trial_expect(trial, valid, "the rows are no permutation") &&
           trial_expect(trial, trial->after[2][item] == sign, "the sign is wrong");
}

static void check_lu_item(const struct trial *trial, int64_t item)
{
    if (!check_permutation(trial, item))
        return;
    const int64_t m = trial->routine.m, n = trial->routine.n, rank = smaller(m, n);
    const struct matrix a = matrix_before(trial, 0, item, m), lu = matrix_after(trial, 0, item, m);
    const struct matrix l = matrix_triangle(lu, ROUTINE_LOWER | ROUTINE_UNIT, m, rank);
    const struct matrix permuted = matrix_zeros(m, n);
    for (int64_t i = 0; i < m * n; i++)
        permuted.values[i] = *at(a, (int64_t)creal(trial->after[1][item * m + i % m]), i / m);
    const struct matrix rebuilt = matrix_product(l, matrix_triangle(lu, 0, rank, n));
    trial_expect_small(trial, matrix_distance(rebuilt, permuted), allowed_roundings(trial),
                       "L U - P a");
    /* Complex pivots are chosen by |re| + |im|. */
    bool pivoted = true;
    for (int64_t i = 0; i < m * rank; i++)
        pivoted = pivoted && cabs(l.values[i]) < 1.42;
    trial_expect(trial, pivoted, "a pivot was not the largest");
}

static void check_items(struct trial *trial, void (*check)(const struct trial *, int64_t))
{
    if (!trial_run(trial))
        return;
    for (int64_t item = 0; item < trial->routine.batch; item++) {
        check(trial, item);
        matrices_release();
    }
}

static void check_lu(struct trial *trial)
{
    check_items(trial, check_lu_item);
}

void lu_rebuilds_its_matrix(void)
{
    for (int i = 0; i < COUNT(shapes); i++)
        in_every_type(routine_of(ROUTINE_LU, shapes[i], 0), check_lu);
}

/* Items have a column of zeros, in turn at each place. Some are otherwise all zeros or ones. */
static void check_singular_lu(struct trial *trial)
{
    const int64_t m = trial->routine.m, n = trial->routine.n;
    for (int64_t item = 0; item < trial->routine.batch; item++) {
        const struct matrix a = matrix_before(trial, 0, item, m);
        for (int64_t i = 0; i < m * n && item % 2; i++)
            a.values[i] = item % 4 == 1;
        memset(at(a, 0, item % n), 0, sizeof(number) * m);
    }
    check_lu(trial);
}

void lu_takes_singular_matrices(void)
{
    static const struct shape cases[] = {{1, 1, 1},     {1, 4, 4},     {50, 3, 3},
                                         {12, 6, 4},    {20, 20, 20},  {12, 70, 70},
                                         {4, 150, 150}, {1, 150, 150}, {2, 700, 40}};
    for (int i = 0; i < COUNT(cases); i++)
        in_every_type(routine_of(ROUTINE_LU, cases[i], 0), check_singular_lu);
}

/* Shrinks the elements and adds 2 to the diagonal's real parts, so that either triangle is well
 * conditioned and the lower one defines a positive definite matrix. */
static void make_dominant(struct matrix a, bool real_diagonal)
{
    for (int64_t i = 0; i < a.rows * a.rows; i++)
        a.values[i] *= ldexp(1, -1 - ilogb((double)a.rows));
    for (int64_t i = 0; i < a.rows; i++)
        *at(a, i, i) = 2 + (real_diagonal ? creal(*at(a, i, i)) : *at(a, i, i));
}

static void check_solve_item(const struct trial *trial, int64_t item)
{
    const int64_t m = trial->routine.m;
    const struct matrix a =
        matrix_triangle(matrix_before(trial, 0, item, m), trial->routine.flags, m, m);
    const struct matrix b = matrix_product(a, matrix_after(trial, 1, item, m));
    trial_expect_small(trial, matrix_distance(b, matrix_before(trial, 1, item, m)),
                       allowed_roundings(trial), "a x - b");
}

static void prepare_triangles(struct trial *trial)
{
    const struct routine *routine = &trial->routine;
    const bool is_cholesky = routine->kind == ROUTINE_CHOLESKY;
    for (int64_t item = 0; item < routine->batch; item++) {
        const struct matrix a =
            matrix_before(trial, 0, item, is_cholesky ? routine->n : routine->m);
        make_dominant(a, is_cholesky);
        matrix_poison(a, is_cholesky ? ROUTINE_LOWER : routine->flags);
    }
}

static void check_solve(struct trial *trial)
{
    prepare_triangles(trial);
    check_items(trial, check_solve_item);
}

void solves_read_one_triangle(void)
{
    static const unsigned flags[] = {0, ROUTINE_LOWER | ROUTINE_UNIT, ROUTINE_LOWER, ROUTINE_UNIT};
    static const struct shape more[] = {{1, 300, 1}, {20, 70, 1}, {1, 3, 150001}};
    for (int i = 0; i < COUNT(shapes) + COUNT(more); i++) {
        const struct shape shape = i < COUNT(shapes) ? shapes[i] : more[i - COUNT(shapes)];
        const bool is_large = shape.batch * shape.m * shape.n > 30000;
        for (int j = 0; j < (is_large ? 2 : COUNT(flags)); j++)
            in_every_type(routine_of(ROUTINE_TRIANGULAR_SOLVE, shape, flags[j]), check_solve);
    }
}

static void check_cholesky_item(const struct trial *trial, int64_t item)
{
    const int64_t n = trial->routine.n;
    const struct matrix l = matrix_triangle(matrix_after(trial, 0, item, n), ROUTINE_LOWER, n, n);
    const struct matrix a = matrix_triangle(matrix_before(trial, 0, item, n), ROUTINE_LOWER, n, n);
    bool is_definite = true, is_positive = true;
    for (int64_t i = 0; i < n; i++) {
        is_definite = is_definite && creal(*at(a, i, i)) > 0;
        is_positive = is_positive && creal(*at(l, i, i)) > 0 && cimag(*at(l, i, i)) == 0;
    }
    trial_expect(trial, trial->after[1][item] == is_definite, "`ok` is wrong");
    if (!is_definite)
        return;
    const struct matrix rebuilt = matrix_product(l, matrix_adjoint(l));
    trial_expect(trial, is_positive, "the diagonal is not positive");
    trial_expect_small(trial, matrix_distance(matrix_triangle(rebuilt, ROUTINE_LOWER, n, n), a),
                       allowed_roundings(trial), "L L' - a");
}

static void check_cholesky(struct trial *trial)
{
    prepare_triangles(trial);
    check_items(trial, check_cholesky_item);
}

/* Every other item gets a zero or a negative number on its diagonal, from the last place up. */
static void check_indefinite(struct trial *trial)
{
    const int64_t n = trial->routine.n;
    prepare_triangles(trial);
    for (int64_t item = 0; item < trial->routine.batch; item += 2) {
        const int64_t place = n - 1 - item / 2 * (n / 2 + 1) % n;
        *at(matrix_before(trial, 0, item, n), place, place) = item % 4 ? -1 : 0;
    }
    check_items(trial, check_cholesky_item);
}

static void on_squares(void (*check)(struct trial *trial))
{
    for (int i = 0; i < COUNT(shapes); i++)
        if (shapes[i].m == shapes[i].n)
            in_every_type(
                routine_of(ROUTINE_CHOLESKY, (struct shape){shapes[i].batch, 0, shapes[i].n}, 0),
                check);
}

void cholesky_rebuilds_its_matrix(void)
{
    on_squares(check_cholesky);
}

void cholesky_tells_indefinite_matrices(void)
{
    on_squares(check_indefinite);
    in_every_type(routine_of(ROUTINE_CHOLESKY, (struct shape){3, 0, 260}, 0), check_indefinite);
}

static void check_qr_item(const struct trial *trial, int64_t item)
{
    const int64_t m = trial->routine.m, n = trial->routine.n, k = trial->routine.k;
    const struct matrix a = matrix_before(trial, 0, item, m);
    const struct matrix r =
        matrix_triangle(matrix_after(trial, 0, item, m), 0, k ? k : smaller(m, n), n);
    const double allowed = allowed_roundings(trial);
    if (k == 0) {
        const double error = matrix_distance(matrix_product(matrix_adjoint(r), r),
                                             matrix_product(matrix_adjoint(a), a));
        trial_expect_small(trial, error, allowed, "R' R - a' a");
        return;
    }
    const struct matrix q = matrix_after(trial, 1, item, m);
    trial_expect_small(trial, matrix_distance(matrix_product(q, r), a), allowed, "Q R - a");
    trial_expect_small(trial, matrix_skew(q), allowed, "Q' Q - 1");
}

/* The second item lacks a column. */
static void check_qr(struct trial *trial)
{
    const int64_t m = trial->routine.m;
    if (trial->routine.batch > 1)
        memset(matrix_before(trial, 0, 1, m).values, 0, sizeof(number) * m);
    check_items(trial, check_qr_item);
}

void qr_rebuilds_its_matrix(void)
{
    for (int i = 0; i < COUNT(shapes); i++) {
        struct routine routine = routine_of(ROUTINE_QR, shapes[i], 0);
        const int64_t widths[] = {0, smaller(routine.m, routine.n), routine.m};
        for (int j = 0; j < (routine.m > routine.n ? 3 : 2); j++) {
            routine.k = widths[j];
            in_every_type(routine, check_qr);
        }
    }
}

static int first_kind;

static void check_awkward_qr(struct trial *trial)
{
    make_awkward(trial, trial->routine.m, first_kind);
    check_items(trial, check_qr_item);
}

void qr_takes_awkward_matrices(void)
{
    static const struct shape cases[] = {{1, 3, 3}, {1, 40, 30}, {1, 90, 70}, {3, 70, 90}};
    for (int i = 0; i < COUNT(cases); i++) {
        struct routine routine = routine_of(ROUTINE_QR, cases[i], 0);
        routine.k = routine.m;
        for (first_kind = 0; first_kind < AWKWARD_KINDS; first_kind += (int)routine.batch)
            in_every_type(routine, check_awkward_qr);
    }
}

/* Even items get a NaN or an infinity somewhere, or everywhere. Odd ones must come out right. */
static void check_non_finite(struct trial *trial)
{
    const struct routine *routine = &trial->routine;
    const int64_t elements = trial->slots[0].elements;
    if (routine->kind == ROUTINE_TRIANGULAR_SOLVE || routine->kind == ROUTINE_CHOLESKY)
        prepare_triangles(trial);
    for (int64_t item = 0; item < routine->batch; item += 2) {
        number *a = &trial->before[0][item * elements];
        const int64_t pattern = item / 2 + routine->n, places[] = {0, elements - 1, elements > 1};
        for (int64_t i = 0; i < elements; i++)
            if (pattern % 4 == 3 || i == places[pattern % 4])
                a[i] = pattern / 4 % 2 ? INFINITY : NAN;
        if (routine->kind == ROUTINE_TRIANGULAR_SOLVE && item % 3 == 2)
            a[0] = 0;
    }
    static void (*const checks[])(const struct trial *,
                                  int64_t) = {[ROUTINE_LU] = check_lu_item,
                                              [ROUTINE_TRIANGULAR_SOLVE] = check_solve_item,
                                              [ROUTINE_CHOLESKY] = check_cholesky_item,
                                              [ROUTINE_QR] = check_qr_item};
    const int64_t count = trial_run(trial) ? routine->batch : 0;
    for (int64_t item = 0; item < count; item++) {
        if (item % 2)
            checks[routine->kind](trial, item);
        else if (routine->kind == ROUTINE_LU)
            check_permutation(trial, item);
        else if (routine->kind == ROUTINE_CHOLESKY)
            trial_expect(trial, trial->after[1][item] == 0, "a non-finite matrix is `ok`");
        matrices_release();
    }
}

void non_finite_input_harms_no_other_item(void)
{
    static const struct shape cases[] = {{16, 1, 1},  {1, 3, 3},     {1, 7, 7},     {32, 3, 3},
                                         {16, 9, 5},  {16, 5, 9},    {16, 20, 20},  {16, 70, 70},
                                         {1, 40, 40}, {1, 131, 131}, {1, 135, 135}, {3, 132, 132}};
    for (enum routine_kind kind = ROUTINE_LU; kind <= ROUTINE_QR; kind++) {
        for (int i = 0; i < COUNT(cases); i++) {
            struct routine routine = routine_of(kind, cases[i], ROUTINE_LOWER);
            routine.flags *= kind == ROUTINE_TRIANGULAR_SOLVE;
            routine.k = kind == ROUTINE_QR ? routine.m : 0;
            in_every_type(routine, check_non_finite);
        }
    }
}
