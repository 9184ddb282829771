/* Runs compositions: operations that are written once, in terms of others.
 *
 * The client runs a composition on types alone, to check the call and learn its results' types. The
 * daemon runs it with an engine that builds the graph, so it fuses like its parts. It is therefore
 * a pure function of the call and its operands' types, and trusts neither. One thread at a time.
 *
 * The first failure is remembered. From then on everything here and in item.h does nothing and
 * gives a 0-d stand-in, so a composition checks `has_failed` only before it relies on an argument
 * for memory safety or arithmetic, and in loops that an argument or extent could make long. */
#ifndef PROTO_COMPOSE_COMPOSER_H
#define PROTO_COMPOSE_COMPOSER_H

#include "proto/routine.h"
#include "proto/rules.h"

struct composer;

/* An array, a number or an absent operand. It lives as long as its composer. */
struct item {
    struct argument argument; /* `owner` is the engine's cell, or the operand's own owner */
    struct array_type type;   /* a number has no axes */
    struct composer *composer;
    bool is_operand; /* or a view of one */
    bool has_own_cell;
    struct item *older, *next_result;
};

/* What does the work. Arrays arrive checked, with their cells as owners. Each function that gives a
 * cell gives a new one, or NULL for lack of memory. The rest is as in item.h. */
struct engine {
    void *(*apply)(struct composer *composer, const struct call *call,
                   const struct outcome *outcome);
    void (*write)(struct composer *composer, const struct call *call,
                  const struct outcome *outcome);
    /* Writes the part to `region`, a box within the new array `whole`. The first part forgets what
     * `whole` held, so the later ones must cover all the rest. */
    void (*place)(const struct item *whole, const struct item *region, const struct item *part,
                  bool is_first);
    void *(*positions)(struct composer *composer, const struct layout *layout);
    void *(*gather)(const struct item *x, const struct item *positions);
    void *(*guard)(const struct item *x, const struct item *holds, const struct error *otherwise);
    void (*scatter)(const struct item *x, const struct item *positions, const struct item *values,
                    unsigned flags);
    /* Gives a cell for each slot that is SLOT_INOUT or SLOT_OUT. */
    void (*routine)(struct composer *composer, const struct routine *routine,
                    const struct item *const *inputs, void **cells);
    void (*release)(struct composer *composer, void *cell);
};

enum { COMPOSER_NEAR_ITEMS = 32, COMPOSER_MAX_SAVED = 8 };

struct composer {
    /* Set these before composer_run: */
    const struct device_list *devices;
    const struct engine *engine; /* NULL for types alone */
    void *context;               /* the engine's */

    /* For compositions: */
    enum op op;
    int device;
    const struct item *operands[CALL_MAX_OPERANDS];
    const struct item **arrays; /* the call's */
    bool has_failed;

    /* Afterwards: */
    struct error error;
    enum effort effort;
    int result_count;
    struct item *results; /* linked by next_result; those that are operands' views say so */

    struct item **results_end, *newest, stand_in;
    int item_count;
    struct item near_items[COMPOSER_NEAR_ITEMS];
};

/* Runs a call for which call_is_composed. Its array arguments need their `type` and `owner`. The
 * error starts with the operation's name. Call composer_end afterwards, whatever happens.
 *
 * A write has no results. A sized operation stops half way: its first result is a 0-d int64 size,
 * and the others, of which there are fewer than COMPOSER_MAX_SAVED, are for composer_resume. */
ad_status composer_run(struct composer *composer, const struct call *call);

/* The call for composer_resume. It has only the first call's integers and flags, and as its
 * `arrays` all the results of composer_run, which point into that composer. */
struct call composer_rest(const struct composer *composer, const struct call *call,
                          struct argument saved[COMPOSER_MAX_SAVED]);

/* Finishes a sized operation, on a composer of its own. The number of results does not depend on
 * the size, and is at most AD_MAX_DIMS. */
ad_status composer_resume(struct composer *composer, const struct call *call, int64_t size);

void composer_end(struct composer *composer);

/* ---- For compositions ---- */

/* The call's parameters are of the right kinds, and its lists have at most AD_MAX_DIMS items. */
typedef void composition(struct composer *c, const struct call *call);
typedef void resumption(struct composer *c, const struct call *call, int64_t size);

#define COMPOSER_DECLARE(name, ...) composition compose_##name;
#define COMPOSER_DECLARE_SIZED(name, ...) \
    composition compose_##name;           \
    resumption resume_##name;
COMPOSED_OPS(COMPOSER_DECLARE)
SIZED_OPS(COMPOSER_DECLARE_SIZED)
composition compose_getitem, compose_setitem; /* where the index has arrays */

/* Whether the masks in the index of this getitem or setitem need their counts. */
bool composer_needs_counts(const struct call *call);

void composer_fail(struct composer *c, ad_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fails unless the condition holds, and only then evaluates the message's arguments. Yields whether
 * all is still well. */
#define composer_require(c, condition, ...) \
    ((condition) ? !(c)->has_failed : (composer_fail((c), __VA_ARGS__), false))

/* Adopts an error, if the status is one. Returns whether all is still well. */
bool composer_check(struct composer *c, ad_status status, const struct error *error);

/* The axis in [0, ndim), where a negative one counts from the end; 0 after a failure. */
int composer_axis(struct composer *c, int64_t axis, int ndim);

/* A bit for each of the axes, or for all if the list is absent. */
uint32_t composer_axes(struct composer *c, struct list axes, int ndim);

/* Adds a result: a new array with x's elements, which costs nothing if x is new and in order. */
void composer_yield(const struct item *x);

/* The same, but if x is a view of an operand, so is the result. */
void composer_yield_view(const struct item *x);

/* For item.h: a new item that is a copy of `like`, or NULL after a failure. */
struct item *composer_item(struct composer *c, const struct item *like);

#endif
