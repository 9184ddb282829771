#include "tests/fuzz/session/operate.h"

#include "proto/compose/composer.h"
#include "tests/fuzz/session/stage.h"
#include "tests/fuzz/session/twins.h"

/* What the client's checks say of a call. */
struct verdict {
    bool is_valid;
    int count;
    struct slot results[SLOT_COUNT]; /* the first ones; only a view has `is_exact` */
};

#define CASE(name, ...) case OP_##name:

/* Whether the planner may change the order of its arithmetic, which shows in floats. */
static bool reduces(enum op op)
{
    switch (op) {
        PRODUCT_OPS(CASE)
        LINALG_OPS(CASE)
        FFT_OPS(CASE)
        STATISTICS_OPS(CASE)
        STATISTICS_SIZED_OPS(CASE)
    case OP_sum:
    case OP_prod:
    case OP_min: /* 0 or -0 */
    case OP_max:
    case OP_mean:
    case OP_var:
    case OP_std:
    case OP_matmul:
    case OP_trace:
    case OP_fold:
        return true;
    default:
        return false;
    }
}

static bool gives_exact(const struct call *call, const struct verdict *verdict)
{
    bool is_exact = true, has_floats = false;
    for (int i = 0; i < call_argument_count(call); i++) {
        const struct slot *slot = call_argument(call, i)->owner;
        is_exact &= !slot || *slot->is_exact;
        has_floats |= slot && dtype_is(slot->type.dtype, AD_KIND_INEXACT);
    }
    for (int i = 0; i < verdict->count && i < SLOT_COUNT; i++)
        has_floats |= dtype_is(verdict->results[i].type.dtype, AD_KIND_INEXACT);
    /* A mask's count is made up. */
    for (int i = 0; i < call->index_count; i++)
        is_exact &= call->index[i].kind != AD_INDEX_ARRAY || call->index[i].start == AD_NONE;
    return is_exact && !(has_floats && reduces(call->op));
}

static void take_results(const struct composer *composer, ad_status status, struct verdict *verdict)
{
    verdict->is_valid = status == AD_OK;
    verdict->count = verdict->is_valid ? composer->result_count : 0;
    const struct item *item = composer->results;
    for (int i = 0; i < verdict->count && i < SLOT_COUNT; i++, item = item->next_result) {
        const struct slot *base = item->is_operand ? item->argument.owner : NULL;
        verdict->results[i] = (struct slot){0, item->type, base ? base->is_exact : NULL};
    }
}

static void judge(const struct call *call, struct verdict *verdict)
{
    if (call_is_composed(call)) {
        struct composer composer = {.devices = &stage_devices};
        take_results(&composer, composer_run(&composer, call), verdict);
        composer_end(&composer);
        return;
    }
    struct outcome outcome = {0};
    struct error error;
    const struct slot *base = call->operands[0].owner;
    verdict->is_valid = call_check(call, &stage_devices, &outcome, &error) == AD_OK;
    verdict->count = verdict->is_valid && !op_writes(call->op);
    verdict->results[0] =
        (struct slot){0, outcome.type, verdict->count && outcome.is_view ? base->is_exact : NULL};
}

/* The second half of a sized operation. */
static void judge_with_size(const struct call *call, int64_t size, struct verdict *verdict)
{
    struct composer first = {.devices = &stage_devices}, second = {.devices = &stage_devices};
    struct argument saved[COMPOSER_MAX_SAVED];
    assert_int_equal(composer_run(&first, call), AD_OK);
    const struct call rest = composer_rest(&first, call, saved);
    take_results(&second, composer_resume(&second, &rest, size), verdict);
    for (int i = 0; i < verdict->count && i < SLOT_COUNT; i++)
        verdict->results[i].is_exact = NULL;
    composer_end(&second);
    composer_end(&first);
}

static void write_call(struct writer *writer, const struct slots *slots, const struct call *call,
                       int place, int count)
{
    enum { SPARE_HANDLES = 1000 };
    static uint32_t handles[CALL_MAX_ARRAYS];
    for (int i = 0; i < count; i++)
        handles[i] = i < SLOT_COUNT ? slots->items[(place + i) % SLOT_COUNT].handle
                                    : (uint32_t)(SPARE_HANDLES + i);
    call_encode(call, count, handles, &stage_devices, writer);
}

static void expect_type(const struct slot *slot, bool is_valid)
{
    const struct expectation expected = {is_valid ? EXPECT_DESCRIPTION : EXPECT_REFUSAL,
                                         slot->type};
    write_ints(twins_request("describe", &expected), 1, &(int64_t){slot->handle});
    twins_store(slot->handle);
}

/* Returns how many results it named. */
static int ask_size(const struct slots *slots, const struct call *call, int place,
                    struct verdict *verdict)
{
    const struct expectation expected = {
        gives_exact(call, verdict) ? EXPECT_AGREEMENT : EXPECT_ANYTHING, {0}};
    judge_with_size(call, 0, verdict);
    const int count = verdict->count ? verdict->count : 1;
    write_call(twins_request(op_table[call->op].name, &expected), slots, call, place, count);
    int64_t size;
    if (twins_await_size(&size))
        judge_with_size(call, size, verdict);
    else
        *verdict = (struct verdict){0};
    return count;
}

static void release_all(const struct slots *slots, int place, int count)
{
    struct writer *writer = twins_notify("release");
    write_array(writer, 2);
    write_array(writer, 0);
    write_array(writer, (size_t)count);
    for (int i = 0; i < count; i++)
        write_uint(writer, slots->items[(place + i) % SLOT_COUNT].handle);
}

bool operate(struct slots *slots, const struct call *call, int place, bool *is_exact,
             bool only_if_valid)
{
    struct verdict verdict;
    judge(call, &verdict);
    if (!verdict.is_valid && only_if_valid)
        return false;
    if (op_writes(call->op) && call->operands[0].owner)
        place = (int)((struct slot *)call->operands[0].owner - slots->items);

    const int count = verdict.count ? verdict.count : 1;
    if (verdict.is_valid && op_table[call->op].form == CLASS_SIZED) {
        const int named = ask_size(slots, call, place, &verdict);
        if (!verdict.is_valid)
            release_all(slots, place, named);
    } else {
        write_call(twins_notify(op_table[call->op].name), slots, call, place, count);
    }

    const bool is_exact_now = gives_exact(call, &verdict);
    *is_exact &= is_exact_now;
    if (op_writes(call->op) && verdict.is_valid)
        *slots->items[place].is_exact &= is_exact_now;
    if (verdict.count == 0)
        expect_type(&slots->items[place], verdict.is_valid && op_writes(call->op));
    for (int i = 0; i < verdict.count && i < SLOT_COUNT; i++) {
        slots->latest = (place + i) % SLOT_COUNT;
        struct slot *slot = &slots->items[slots->latest];
        slot->type = verdict.results[i].type;
        slot->is_exact = verdict.results[i].is_exact ? verdict.results[i].is_exact : is_exact;
        expect_type(slot, true);
    }
    return true;
}
