#include "backends/kernel/interpreter/listing.h"

#include <string.h>

#define TYPE_CONSTANT(constant, name, suffix, ...) TYPE_##suffix = (constant),
enum { AD_DTYPES(TYPE_CONSTANT) };

#define ACTION_ROW(name, from, to) [OP_##name][TYPE_##from] = K_DO_##name##_##from,
_Static_assert(K_DO_CALL == 0, "it is what the table leaves out");
static const uint8_t actions[OP_ELEMENTWISE_END][DTYPE_END] = {K_QUICK_UNARY(
    ACTION_ROW) K_QUICK_BINARY(ACTION_ROW) K_USUAL_INT64(ACTION_ROW) K_USUAL_FLOAT64(ACTION_ROW)};

struct lister {
    struct listing *listing;
    const struct instruction *code;
    int in_place; /* the value that the last line left as the next one's `a` */
    int values[PROGRAM_MAX_INSTRUCTIONS];
};

static void note_reader(struct listing *listing, int value, int reader)
{
    if (value != LISTING_NONE && value < LISTING_CONSTANTS)
        listing->lines[value].last_reader = reader;
}

/* A line whose type is AD_AUTO has no result, and leaves `a` in place. */
static int add(struct lister *lister, int action, int detail, ad_dtype type, int a, int b)
{
    struct listing *listing = lister->listing;
    const int number = listing->length++;
    const bool fetches_a =
        a != LISTING_NONE && (a != lister->in_place || listing_is_wide(listing, a));
    listing->lines[number] = (struct line){.action = action,
                                           .detail = detail,
                                           .a = a,
                                           .b = b,
                                           .fetches_a = fetches_a,
                                           .is_wide = type != AD_AUTO && dtype_size(type) == 8,
                                           .last_reader = LISTING_NONE};
    note_reader(listing, fetches_a ? a : LISTING_NONE, number);
    note_reader(listing, b, number);
    lister->in_place = type == AD_AUTO ? a : number;
    return number;
}

static int add_cast(struct lister *lister, ad_dtype to, ad_dtype from, int value)
{
    return add(lister, K_DO_CALL, function_number(FUNCTION_CAST + (int)to, from), to, value,
               LISTING_NONE);
}

static int access_detail(const struct instruction *instruction)
{
    return instruction->slot * 16 + dtype_size(instruction->type);
}

static int add_read(struct lister *lister, int action, const struct instruction *instruction, int a,
                    int b)
{
    const int value = add(lister, action, access_detail(instruction), instruction->type, a, b);
    return instruction->type == AD_BOOL ? add_cast(lister, AD_BOOL, AD_UINT8, value) : value;
}

/* Returns the reduction's number. Narrow integers are combined as int64. */
static int add_merge(struct lister *lister, const struct instruction *instruction)
{
    struct listing *listing = lister->listing;
    const bool searches = schedule_finds_index(instruction);
    ad_dtype type = lister->code[instruction->args[0]].type;
    int value = lister->values[instruction->args[0]];
    if (!dtype_is(type, AD_KIND_FLOAT) && dtype_size(type) < 8) {
        value = add_cast(lister, AD_INT64, type, value);
        type = AD_INT64;
    }
    const int number = listing->reduction_count++;
    add(lister, K_DO_MERGE, number, AD_AUTO, value,
        searches ? lister->values[instruction->args[1]] : LISTING_NONE);
    listing->reductions[number] = (struct listed_reduction){instruction, type, listing->length};
    return number;
}

static int add_apply(struct lister *lister, const struct instruction *instruction)
{
    const ad_dtype type = lister->code[instruction->args[0]].type;
    const bool is_binary = op_table[instruction->op].arity == 2;
    return add(lister, actions[instruction->op][type], function_number(instruction->op, type),
               instruction->type, lister->values[instruction->args[0]],
               is_binary ? lister->values[instruction->args[1]] : LISTING_NONE);
}

/* Returns the instruction's value. */
static int add_instruction(struct lister *lister, const struct instruction *instruction)
{
    const ad_dtype type = instruction->type;
    const int a = lister->values[instruction->args[0]], b = lister->values[instruction->args[1]];
    switch ((enum code)instruction->code) {
    case CODE_LOAD:
        return add_read(lister, K_DO_LOAD, instruction, LISTING_NONE, LISTING_NONE);
    case CODE_INDEX:
        return add(lister, K_DO_INDEX, instruction->slot, type, LISTING_NONE, LISTING_NONE);
    case CODE_SCALAR:
        lister->listing->is_scalar_wide[instruction->slot] |= dtype_size(type) == 8;
        return LISTING_CONSTANTS + instruction->slot;
    case CODE_GATHER:
        return add_read(lister, K_DO_GATHER, instruction, a, b);
    case CODE_CAST:
        return add_cast(lister, type, lister->code[instruction->args[0]].type, a);
    case CODE_APPLY:
        return add_apply(lister, instruction);
    case CODE_SELECT:
        add(lister, K_DO_CONDITION, 0, AD_AUTO, a, LISTING_NONE);
        return add(lister, dtype_size(type) == 8 ? K_DO_SELECT_64 : K_DO_SELECT, 0, type, b,
                   lister->values[instruction->args[2]]);
    case CODE_PHILOX:
        return add(lister, K_DO_CALL, function_number(FUNCTION_PHILOX, type), type, a, b);
    case CODE_MULTIPLY_HIGH:
        return add(lister, K_DO_CALL, function_number(FUNCTION_MULTIPLY_HIGH, type), type, a, b);
    case CODE_STORE:
        return add(lister, K_DO_STORE, access_detail(instruction), AD_AUTO, a, LISTING_NONE);
    case CODE_REDUCE:
        add_merge(lister, instruction);
        break;
    case CODE_FOLD:
        return add(lister, K_DO_TOTAL, add_merge(lister, instruction), type, LISTING_NONE,
                   LISTING_NONE);
    }
    return LISTING_NONE;
}

struct spare_rows {
    int count;
    int rows[2 * LISTING_MAX_LINES];
};

static void release(const struct listing *listing, int value, int reader, struct spare_rows *spare)
{
    if (value == LISTING_NONE || value >= LISTING_CONSTANTS)
        return;
    const struct line *line = &listing->lines[value];
    for (int half = 0; half <= line->is_wide && line->last_reader == reader; half++)
        spare->rows[spare->count++] = line->rows[half];
}

static void assign_rows(struct listing *listing)
{
    struct spare_rows spare;
    spare.count = 0;
    for (int i = 0; i < listing->length; i++) {
        struct line *line = &listing->lines[i];
        release(listing, line->a, i, &spare);
        if (line->b != line->a)
            release(listing, line->b, i, &spare);
        for (int half = 0; half <= line->is_wide && line->last_reader != LISTING_NONE; half++)
            line->rows[half] = spare.count ? spare.rows[--spare.count] : listing->row_count++;
    }
}

void listing_make(const struct launch *launch, struct listing *listing)
{
    struct lister lister = {listing, launch->code, LISTING_NONE, {0}};
    listing->length = listing->row_count = listing->reduction_count = 0;
    memset(listing->is_scalar_wide, 0, sizeof listing->is_scalar_wide);
    for (int i = 0; i < launch->length; i++)
        lister.values[i] = add_instruction(&lister, &launch->code[i]);
    assign_rows(listing);
}
