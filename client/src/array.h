/* Arrays and numbers, and the one way that an operation reaches the daemon. Any thread.
 *
 * Functions here report failures as public ones do, through chain.h. */
#ifndef CLIENT_ARRAY_H
#define CLIENT_ARRAY_H

#include "client/src/session.h"

struct ad_array {
    struct argument argument; /* how it appears in a call */
    struct array_type type;   /* a number has no dimensions */
    ad_session *session;      /* NULL for a number */
    unsigned epoch;           /* its connection's, unless it has been lost */

    /* A view's base, else itself. A released base lasts until its views are released. These are
     * guarded by the session's lock, and the last two are kept in the base. */
    ad_array *base;
    size_t sharers;
    struct footprint footprint;

    /* For scope.c: */
    uint64_t owner; /* 0 outside a scope */
    size_t depth;
    ad_array *older, *newer;
};

static inline struct argument argument_of_number(struct number number)
{
    return (struct argument){.kind = ARGUMENT_NUMBER, .number = number};
}

/* The size of an unchecked call's shape; 0 if call_check will refuse the shape. */
int64_t call_elements(const struct call *call);

/* Fills the first `count` operands of the call from `operands`, except those that already hold a
 * number, and finds the session of its arrays. `*session` may be NULL unless there are none. */
ad_status array_bind(ad_session **session, struct call *call, int count, ad_array *const *operands);

/* Binds and checks a call that is not composed, queues it and gives its result, which joins the
 * thread's scope. For setitem it gives the target. */
ad_array *array_call(ad_session *session, struct call *call, int count, ad_array *const *operands);

/* The same for `x op= y`, where the call is `x op y`. */
ad_status array_call_inplace(struct call *call, ad_array *const operands[2]);

/* Like array_call of `empty`, for `write` to fill. It waits for the daemon's consent only where
 * there is a window: elsewhere that costs a round trip, and the writes report a refusal. */
ad_array *array_reserve(ad_session *session, struct call *call, const struct wait *wait);

ad_array *array_from_number(struct number number);

/* Fails if its session was lost since it was made. */
ad_status array_check_epoch(const ad_array *x);

/* Whether it is an array that is not lost, and not NULL, a number or ad_none(). The error starts
 * with `function`. */
ad_status array_require(const ad_array *x, const char *function);

/* Releases arrays that are linked by `older` and are in no scope. */
void array_release_list(ad_array *list);

/* ---- The steps of a call. All but the first need the session's lock. ---- */

/* `locked` is a session whose lock is held, or NULL. `free` takes the result. */
ad_array *array_allocate(ad_session *locked);

/* Writes the message for a checked call, to be committed. */
void array_write_call(ad_session *session, const struct call *call, int count,
                      const uint32_t *results);

/* Writes and commits a checked call that op_writes. */
ad_status array_queue_write(ad_session *session, const struct call *call);

/* Fills in a new array once its call is committed. Unless it is a view, note it next. */
void array_establish(ad_array *array, ad_session *session, uint32_t handle,
                     const struct array_type *type, ad_array *viewed);
void array_note_result(ad_array *array, const struct call *call, enum effort effort);

/* The most handles to name in one message. */
enum { ARRAY_MAX_LIST = WIRE_MAX_OBJECTS / 2 };

/* Starts a `release` message. Write `count` handles next. */
void array_write_release(struct writer *writer, size_t count);

#endif
