/* The device under test, and a way to write launches for it. A failed call fails the test. */
#ifndef TESTS_BACKEND_FIXTURE_H
#define TESTS_BACKEND_FIXTURE_H

#include "backends/backend.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define COUNT(array) (int)(sizeof(array) / sizeof((array)[0]))

struct fixture {
    const struct backend *backend;
    struct device_info info;
    struct context *context;
    struct error error;
};

extern struct fixture fixture;

/* Opens the module's first device, or says why not. */
bool fixture_open(const char *module_path);
void fixture_close(void);
/* Replaces the context, which must hold no buffers. */
void fixture_set_threads(int threads);
void expect_ok(ad_status status);

/* Device memory with a copy on the host. Both last until buffers_release. */
struct buffer {
    void *memory, *host;
    size_t bytes;
};

/* Without `contents`, every byte is 0xff: a NaN in each float type. */
struct buffer buffer_make(const void *contents, size_t bytes);
void buffer_upload(struct buffer buffer);
/* Refreshes and returns the host's copy. */
void *buffer_download(struct buffer buffer);
void buffers_release(void);

enum { TEST_AXES = 5 };

struct layout {
    int64_t offset, strides[TEST_AXES];
};

struct box {
    int kept, reduced;
    int64_t extents[TEST_AXES];
    bool kept_is_inner;
};

/* The points of the axes [first, end). */
int64_t box_points(const struct box *box, int first, int end);
/* Row-major over the first `rank` axes, with stride 0 on the others. */
struct layout box_dense(const struct box *box, int rank);
/* The element that a layout names at a point, with points numbered in row-major order. */
int64_t box_element(const struct box *box, const struct layout *layout, int64_t point);
/* One more than the last element that a layout names. */
int64_t box_span(const struct box *box, const struct layout *layout);

struct draft {
    struct box box;
    bool is_awaited;
    int length, operand_count, scalar_count;
    struct instruction code[PROGRAM_MAX_INSTRUCTIONS];
    struct operand operands[PROGRAM_MAX_OPERANDS];
    union scalar scalars[PROGRAM_MAX_SCALARS];
};

/* Each appends an instruction and returns its register. Unused arguments are 0. */
int draft_add(struct draft *draft, enum code code, ad_dtype type, int a, int b, int c);
int draft_apply(struct draft *draft, enum op op, ad_dtype type, int a, int b);
int draft_load(struct draft *draft, ad_dtype type, struct buffer buffer, struct layout layout);
int draft_gather(struct draft *draft, ad_dtype type, struct buffer buffer, int position, int limit);
int draft_index(struct draft *draft, struct layout layout);
int draft_scalar(struct draft *draft, ad_dtype type, union scalar value);
void draft_store(struct draft *draft, int value, struct buffer buffer, struct layout layout);

/* These write to a new, dense buffer. Only argmin and argmax read `index`. */
struct buffer draft_result(struct draft *draft, int value);
struct buffer draft_reduce(struct draft *draft, enum reduction reduction, int value, int index);

void draft_run(const struct draft *draft);

/* Small whole numbers in no order, so that sums and products of them are exact. */
int scrambled(int64_t position, int range);
/* Such numbers in [-range, range], as float32. */
struct buffer buffer_scrambled(int64_t count, int range);

/* clang-format off */
#define BACKEND_TESTS(X)                        \
    X(the_device_is_described)                  \
    X(transfers_respect_offsets)                \
    X(small_downloads_arrive_in_any_number)     \
    X(awaited_results_are_downloaded)           \
    X(lack_of_memory_is_a_status)               \
    X(maps_follow_every_layout)                 \
    X(loads_come_before_stores)                 \
    X(the_largest_program_runs)                 \
    X(gathers_stay_within_their_limit)          \
    X(positions_match_plain_loops)              \
    X(philox_matches_known_answers)             \
    X(casts_round_once_and_saturate)            \
    X(any_nonzero_byte_is_true)                 \
    X(arithmetic_is_not_contracted)             \
    X(reductions_follow_every_layout)           \
    X(nan_is_the_extreme)                       \
    X(sums_do_not_drift)                        \
    X(sums_do_not_depend_on_threads)            \
    X(points_are_counted_in_64_bits)            \
    X(folds_follow_every_layout)                \
    X(folds_do_not_drift)                       \
    X(folds_depend_on_the_length_alone)         \
    X(routine_sorts_are_stable)                 \
    X(routine_scans_match_plain_loops)          \
    X(routine_scans_do_not_drift)               \
    X(routine_scans_start_unchanged)            \
    X(routine_scatters_match_plain_loops)       \
    X(routine_scatter_sums_repeat)              \
    X(products_match_plain_loops)
/* clang-format on */

#define DECLARE_TEST(name) void name(void);
BACKEND_TESTS(DECLARE_TEST)

#endif
