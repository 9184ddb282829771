/* ROUTINE_SORT. A group sorts a tile by merging. Longer rows go on merging tiles, or go to the
 * driver's radix sort. For a small k, most of a row is ruled out first. */
#include "backends/kernel/routines/job.h"

enum {
    /* A thread's keys in a merge. A full tile takes a row of 4,096 on CUDA, or else of 2,048. */
    CUDA_MERGE_ITEMS = 17,
    MERGE_ITEMS = 9,
    COPY_ITEMS = 4,
    PICK_ITEMS = 8,
    PICK_RATIO = 32, /* of n to k, from which picking leaves at most half of the work */
    /* Rows that fit a tile take one kernel, which is best unless there is this much work. */
    PICK_SHORTEST_ROW = 256,
    PICK_ELEMENTS = 1 << 20,
    /* The radix sort takes one row at a time, so a row must fill the device or be alone. */
    RADIX_ROW = 1 << 22,
    RADIX_LONE_ROW = 1 << 16,
};

struct items {
    struct span keys, positions;
};

static int key_size(const struct sort *sort)
{
    return sort->size == sizeof(uint64_t) ? sizeof(uint64_t) : sizeof(uint32_t);
}

static uint8_t merge_items(const struct job *job)
{
    return job_is_cuda(job) ? CUDA_MERGE_ITEMS : MERGE_ITEMS;
}

static struct k_extents extents_of(const struct sort *sort, int64_t pieces, int64_t length)
{
    return (struct k_extents){sort->batch, sort->n, 0, sort->k, pieces, length, sort->order};
}

/* Floats need their positions even without indices, to tell zeros and NaNs apart. */
static struct items take_items(struct job *job, const struct sort *sort, int64_t count)
{
    struct items items = {.keys = job_take(job, count, key_size(sort))};
    if (sort->indices.memory || sort->order.infinity)
        items.positions = job_take(job, count, sizeof(uint32_t));
    return items;
}

static void decode(struct job *job, const struct sort *sort, struct items sorted)
{
    const int64_t pieces = divide_up(sort->k, job_tile(job, COPY_ITEMS));
    const struct step step = {{"sort_decode.h", bits_type(sort->size), .items = COPY_ITEMS},
                              {sort->x, sort->values, sort->indices, sorted.keys, sorted.positions},
                              extents_of(sort, pieces, 0)};
    job_start_groups(job, &step, sort->batch * pieces);
}

static void sort_short_rows(struct job *job, const struct sort *sort)
{
    const int64_t rows = job_tile(job, 1) / divide_up(sort->n, merge_items(job));
    const struct step step = {{"sort_tiles.h", bits_type(sort->size), .items = merge_items(job)},
                              {sort->x, sort->values, sort->indices},
                              extents_of(sort, 1, 0)};
    job_start_groups(job, &step, divide_up(sort->batch, rows));
}

static void sort_by_merging(struct job *job, const struct sort *sort)
{
    const uint8_t items = merge_items(job), key_type = bits_type(key_size(sort));
    const int64_t tile = job_tile(job, items), pieces = divide_up(sort->n, tile);
    const int64_t groups = sort->batch * pieces;
    struct items from = take_items(job, sort, sort->batch * sort->n);
    struct items to = take_items(job, sort, sort->batch * sort->n);
    const struct span splits = job_take(job, groups, sizeof(uint32_t));
    const struct step runs = {{"sort_tiles.h", bits_type(sort->size), .items = items},
                              {sort->x, [3] = from.keys, from.positions},
                              extents_of(sort, pieces, 0)};
    job_start_groups(job, &runs, groups);

    for (int64_t length = tile; length < sort->n; length *= 2) {
        const struct k_extents extents = extents_of(sort, pieces, length);
        const struct step split = {
            {"sort_split.h", key_type, .items = items}, {from.keys, splits}, extents};
        const struct step merge = {{"sort_merge.h", key_type, .items = items},
                                   {from.keys, from.positions, to.keys, to.positions, splits},
                                   extents};
        job_start_threads(job, &split, groups);
        job_start_groups(job, &merge, groups);
        const struct items merged = to;
        to = from;
        from = merged;
    }
    decode(job, sort, from);
}

static void run_radix(struct job *job, struct key_sort *keys)
{
    const struct runner_setup *setup = job->setup;
    if (job->status == AD_OK)
        job->status = setup->driver->sort_keys(setup->context, keys, job->error);
    if (job->status == AD_OK && keys->workspace.memory)
        setup->counters->launches++;
}

/* The radix sort takes these as they are, which spares the passes to make and unmake keys. */
static bool is_native(const struct sort *sort)
{
    return sort->order.sign && sort->size == key_size(sort) && !sort->order.flip &&
           !sort->indices.memory && sort->k == sort->n;
}

static void sort_natively(struct job *job, const struct sort *sort)
{
    struct key_sort keys = {.keys = {sort->values},
                            .numbers = sort->x,
                            .are_floats = sort->order.infinity != 0,
                            .count = (uint32_t)sort->n,
                            .key_size = sort->size};
    run_radix(job, &keys);
    keys.workspace = job_take(job, (int64_t)keys.workspace_bytes, 1);
    for (int64_t i = 0; i < sort->batch && !job->rehearses; i++) {
        run_radix(job, &keys);
        keys.numbers.offset += sort->n * sort->size;
        keys.keys[0].offset += sort->n * sort->size;
    }
}

static void sort_by_radix(struct job *job, const struct sort *sort)
{
    const struct items sides[2] = {take_items(job, sort, sort->n), take_items(job, sort, sort->n)};
    struct key_sort keys = {.keys = {sides[0].keys, sides[1].keys},
                            .positions = {sides[0].positions, sides[1].positions},
                            .count = (uint32_t)sort->n,
                            .key_size = key_size(sort),
                            .bits = 64 - __builtin_clzll(sort->order.ceiling)};
    run_radix(job, &keys);
    keys.workspace = job_take(job, (int64_t)keys.workspace_bytes, 1);

    struct sort row = *sort;
    row.batch = 1;
    for (int64_t i = 0; i < sort->batch; i++) {
        const struct step encode = {{"sort_encode.h", bits_type(sort->size), .items = COPY_ITEMS},
                                    {row.x, sides[0].keys, sides[0].positions},
                                    extents_of(&row, 0, 0)};
        job_start_groups(job, &encode, divide_up(sort->n, job_tile(job, COPY_ITEMS)));
        if (!job->rehearses)
            run_radix(job, &keys);
        decode(job, &row, sides[keys.sorted_side]);
        row.x.offset += sort->n * sort->size;
        row.values.offset += sort->k * sort->size;
        row.indices.offset += sort->k * (int64_t)sizeof(int64_t);
    }
}

/* The indices of the first k in each row of n keys. */
static struct span find_first(struct job *job, const struct sort *sort, struct span keys, int64_t n)
{
    const struct span indices = job_take(job, sort->batch * sort->k, sizeof(int64_t));
    job_sort(job, &(struct sort){sort->size, ordering_of(bits_type(sort->size), false), sort->batch,
                                 n, sort->k, keys, .indices = indices});
    return indices;
}

/* Cuts each row into pieces. The k pieces with the least minima hold the first k items, because
 * each of those minima comes before all that the other pieces hold. */
static void sort_by_picking(struct job *job, const struct sort *sort)
{
    int64_t length = PICK_ITEMS; /* about as many minima as candidates */
    while (2 * length * length <= sort->n / sort->k && length < job_tile(job, PICK_ITEMS))
        length *= 2;
    const int64_t pieces = divide_up(sort->n, length), results = sort->batch * sort->k;
    const struct k_extents extents = extents_of(sort, pieces, length);
    const uint8_t type = bits_type(sort->size);

    const struct span minima = job_take(job, sort->batch * pieces, sort->size);
    job_start_threads(
        job,
        &(struct step){{"pick_minima.h", type, .items = PICK_ITEMS}, {sort->x, minima}, extents},
        sort->batch * pieces * (length / PICK_ITEMS));

    /* Back in the order of the row, so that ties among the candidates fall the same way. */
    const struct span best = find_first(job, sort, minima, pieces);
    const struct span chosen = job_take(job, results, sizeof(int64_t));
    job_sort(job, &(struct sort){sizeof(int64_t),
                                 {.ceiling = pieces},
                                 sort->batch,
                                 sort->k,
                                 sort->k,
                                 best,
                                 .values = chosen});

    const struct span candidates = job_take(job, results * length, sort->size);
    job_start_threads(
        job,
        &(struct step){{"pick_pieces.h", .type = type}, {sort->x, chosen, candidates}, extents},
        results * length);
    const struct span winners = find_first(job, sort, candidates, sort->k * length);
    const struct step trace = {{"pick_results.h", .type = type},
                               {sort->x, sort->values, sort->indices, chosen, winners},
                               extents};
    job_start_threads(job, &trace, results);
}

void job_sort(struct job *job, const struct sort *sort)
{
    const bool is_short = sort->n <= job_tile(job, merge_items(job));
    const bool is_much = sort->n >= PICK_SHORTEST_ROW && sort->batch * sort->n >= PICK_ELEMENTS;
    const int64_t radix_row = sort->batch == 1 ? RADIX_LONE_ROW : RADIX_ROW;
    if (sort->n / PICK_RATIO >= sort->k && (!is_short || is_much))
        sort_by_picking(job, sort);
    else if (is_short)
        sort_short_rows(job, sort);
    else if (!job_check_positions(job, sort->n, "elements to sort in one row"))
        return;
    else if (job->setup->driver->sort_keys && sort->n >= radix_row)
        (is_native(sort) ? sort_natively : sort_by_radix)(job, sort);
    else
        sort_by_merging(job, sort);
}
