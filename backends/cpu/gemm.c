#include "backends/cpu/gemm.h"

#include "backends/cpu/blas_core.h"
#include "backends/integers.h"
#include "backends/kernel/scalar/c128.h"
#include "backends/kernel/scalar/c64.h"

#include <cblas.h>

/* The first four count multiply-adds. */
enum {
    TINY_WORK = 128,             /* a plain loop is done before a library call has started */
    SHARE_WORK = 1 << 20,        /* the least that repays a thread */
    VECTOR_SHARE_WORK = 1 << 17, /* the same where each needs an element from memory */
    LOCK_WORK = 1 << 14, /* takes as long as the global lock in gemm does under contention */
    BLOCK_MULTIPLE = 16, /* of rows or columns: whole kernels, whole cache lines */
    MAX_THREADS = 32,    /* OpenBLAS has a fixed number of buffers for its callers */
    BLOCKS_BY_ROWS = 4,  /* for each thread */
    DEEP_RATIO = 8,      /* of k to m and n */
    PARTIAL_BYTES = 128 << 10,
};

/* Element (i, j) of form(matrix) is i * down + j * across from its start. */
static int64_t down(const struct gemm_matrix *matrix)
{
    return matrix->form == GEMM_PLAIN ? matrix->row_stride : 1;
}

static int64_t across(const struct gemm_matrix *matrix)
{
    return matrix->form == GEMM_PLAIN ? 1 : matrix->row_stride;
}

static enum CBLAS_TRANSPOSE as_stated(enum gemm_form form)
{
    return form == GEMM_PLAIN        ? CblasNoTrans
           : form == GEMM_TRANSPOSED ? CblasTrans
                                     : CblasConjTrans;
}

static enum CBLAS_TRANSPOSE as_transposed(enum gemm_form form)
{
    return form == GEMM_PLAIN        ? CblasTrans
           : form == GEMM_TRANSPOSED ? CblasNoTrans
                                     : CblasConjNoTrans;
}

#define T k_f32
#define TYPED(name) name##_f32
#define BLAS(name) cblas_s##name
#define FACTOR(value) value
#include "gemm.inc"

#define T k_f64
#define TYPED(name) name##_f64
#define BLAS(name) cblas_d##name
#define FACTOR(value) value
#include "gemm.inc"

#define T k_c64
#define TYPED(name) name##_c64
#define BLAS(name) cblas_c##name
#define FACTOR(value) (&(T){value, 0})
#include "gemm.inc"

#define T k_c128
#define TYPED(name) name##_c128
#define BLAS(name) cblas_z##name
#define FACTOR(value) (&(T){value, 0})
#include "gemm.inc"

static const struct {
    void (*multiply)(const struct gemm *gemm);
    void (*add_to_result)(const struct gemm *gemm, const void *addend);
} by_type[DTYPE_END] = {
    [AD_FLOAT32] = {multiply_f32, add_to_result_f32},
    [AD_FLOAT64] = {multiply_f64, add_to_result_f64},
    [AD_COMPLEX64] = {multiply_c64, add_to_result_c64},
    [AD_COMPLEX128] = {multiply_c128, add_to_result_c128},
};

/* A task is one block of one result. */
struct division {
    const struct gemm *gemm;
    int64_t rows, columns; /* of a block */
    int64_t row_blocks, column_blocks;
};

static int64_t block_length(int64_t length, int64_t blocks)
{
    return divide_up(divide_up(length, blocks), BLOCK_MULTIPLE) * BLOCK_MULTIPLE;
}

/* Every block packs its operands anew, so blocks are few and as square as their count allows. */
static struct division divide(const struct gemm *gemm, int64_t blocks)
{
    struct division best = {gemm, gemm->m, gemm->n, 1, 1};
    for (int64_t row_blocks = blocks; row_blocks >= 1; row_blocks--) {
        const int64_t rows = smaller(block_length(gemm->m, row_blocks), gemm->m);
        const int64_t columns = smaller(block_length(gemm->n, blocks / row_blocks), gemm->n);
        /* The longest task decides: its arithmetic, and its packing. */
        if ((rows + BLOCK_MULTIPLE) * (columns + BLOCK_MULTIPLE) <
            (best.rows + BLOCK_MULTIPLE) * (best.columns + BLOCK_MULTIPLE))
            best = (struct division){gemm, rows, columns, divide_up(gemm->m, rows),
                                     divide_up(gemm->n, columns)};
    }
    return best;
}

static void run_blocks(void *argument, int member, int64_t first, int64_t end)
{
    (void)member;
    const struct division *division = argument;
    const struct gemm *whole = division->gemm;
    const int64_t blocks = division->row_blocks * division->column_blocks;
    for (int64_t task = first; task < end; task++) {
        const int64_t item = task / blocks, place = task % blocks;
        const int64_t row = place / division->column_blocks * division->rows;
        const int64_t column = place % division->column_blocks * division->columns;
        struct gemm block = *whole;
        block.m = smaller(division->rows, whole->m - row);
        block.n = smaller(division->columns, whole->n - column);
        block.a.offset += item * whole->a.batch_stride + row * down(&whole->a);
        block.b.offset += item * whole->b.batch_stride + column * across(&whole->b);
        block.c.offset += item * whole->c.batch_stride + row * whole->c.row_stride + column;
        by_type[whole->type].multiply(&block);
    }
}

/* A small, deep product is cut along its depth, so that each element of the operands is read by one
 * thread. A task is one layer. The first goes to the result, and the others are added to it. */
struct layering {
    const struct gemm *gemm;
    int64_t depth; /* of a layer */
    _Alignas(64) char partials[PARTIAL_BYTES];
};

static int64_t result_bytes(const struct gemm *gemm)
{
    return gemm->m * gemm->n * dtype_size(gemm->type);
}

static int64_t useful_layers(const struct gemm *gemm, int64_t threads)
{
    if (gemm->batch > 1 || larger(gemm->m, gemm->n) > smaller(gemm->k / DEEP_RATIO, PARTIAL_BYTES))
        return 1;
    return smaller(threads, 1 + PARTIAL_BYTES / result_bytes(gemm));
}

static void run_layers(void *argument, int member, int64_t first, int64_t end)
{
    (void)member;
    struct layering *layering = argument;
    const struct gemm *whole = layering->gemm;
    for (int64_t task = first; task < end; task++) {
        const int64_t start = task * layering->depth;
        struct gemm layer = *whole;
        layer.k = smaller(layering->depth, whole->k - start);
        layer.a.offset += start * across(&whole->a);
        layer.b.offset += start * down(&whole->b);
        if (task > 0)
            layer.c = (struct gemm_matrix){.memory = layering->partials +
                                                     (task - 1) * result_bytes(whole),
                                           .row_stride = whole->n};
        by_type[whole->type].multiply(&layer);
    }
}

static void run_in_layers(struct crew *crew, const struct gemm *gemm, int64_t layers)
{
    struct layering layering;
    layering.gemm = gemm;
    layering.depth = block_length(gemm->k, layers);
    layers = divide_up(gemm->k, layering.depth);
    crew_run(crew, layers, layers, run_layers, &layering);
    for (int64_t i = 0; i < layers - 1; i++)
        by_type[gemm->type].add_to_result(gemm, layering.partials + i * result_bytes(gemm));
}

void gemm_prepare(void)
{
    blas_core_correct();
    openblas_set_num_threads(1);
}

/* How many threads the products can keep busy. */
static int64_t useful_threads(const struct gemm *gemm)
{
    const double work = (double)gemm->m * (double)gemm->n * (double)gemm->k;
    const double total = work * (double)gemm->batch;
    const bool streams = gemm->m == 1 || gemm->n == 1 || work <= TINY_WORK;
    const double threads =
        streams ? total / VECTOR_SHARE_WORK : fmin(total / SHARE_WORK, 1 + work / LOCK_WORK);
    return (int64_t)fmin(fmax(threads, 1), MAX_THREADS);
}

void gemm_run(struct crew *crew, const struct gemm *gemm)
{
    const int64_t threads = smaller(crew_size(crew), useful_threads(gemm));
    /* Blocks of rows of a matrix-vector product pack nothing, so more of them cost nothing, and a
     * thread that starts late holds up the others less. */
    const bool is_by_rows = threads > 1 && ((gemm->n == 1 && gemm->a.form == GEMM_PLAIN) ||
                                            (gemm->m == 1 && gemm->b.form != GEMM_PLAIN));
    struct division division =
        divide(gemm, divide_up(threads * (is_by_rows ? BLOCKS_BY_ROWS : 1), gemm->batch));
    const int64_t blocks = division.row_blocks * division.column_blocks;
    const int64_t layers = useful_layers(gemm, threads);
    if (layers > 1 && layers >= blocks)
        run_in_layers(crew, gemm, layers);
    else
        crew_run(crew, threads, gemm->batch * blocks, run_blocks, &division);
}
