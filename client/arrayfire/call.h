/* One call of an af_ function on this thread: a scope for its temporary arrays, and its first
 * failure. As in libarrayd, a NULL array passes through later steps, so most functions test for
 * failure only at their end, and before they use an argument as a pointer or a position. */
#ifndef ARRAYFIRE_CALL_H
#define ARRAYFIRE_CALL_H

#include "client/arrayfire/interface.h"

#include <arrayd.h>

enum { MOST_LOANS = 8 };

/* The values whose own arrays the call has been given, since a result may be one of them. */
struct loans {
    int count;
    struct value *values[MOST_LOANS];
};

void call_begin(const char *function);
struct loans *call_loans(void);

/* Returns the first failure, whose text af_get_last_error then gives. */
af_err call_end(void);

/* These record a failure unless there is one already, and return whether there is still none. */
bool call_ok(void);
bool call_require(bool condition, af_err code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool call_check(ad_status status);

static inline bool call_check_array(const ad_array *result)
{
    return call_check(result ? AD_OK : ad_last_status()) && result;
}

static inline bool call_require_pointer(const void *pointer, const char *name)
{
    return call_require(pointer, AF_ERR_ARG, "%s is NULL", name) && pointer;
}

static inline bool call_require_output(const void *place)
{
    return call_require_pointer(place, "the place for a result");
}

static inline bool call_require_memory(const void *allocation)
{
    return call_require(allocation, AF_ERR_NO_MEM, "out of host memory") && allocation;
}

/* Ends the call with the only element of x. `imag` may be NULL unless x is complex. */
af_err call_give_number(double *real, double *imag, ad_array *x);

#endif
