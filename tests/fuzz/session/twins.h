/* A session, and from twins_fork on a twin of it that gets the same messages but stores every
 * result at once. So nothing fuses there, and both must still read the same elements.
 *
 * A request may fail for any reason that the client cannot foresee. Only successes are judged. */
#ifndef TESTS_FUZZ_SESSION_TWINS_H
#define TESTS_FUZZ_SESSION_TWINS_H

#include "proto/call.h"

struct expectation {
    enum {
        EXPECT_ANYTHING,
        EXPECT_REFUSAL,
        EXPECT_DESCRIPTION, /* of `type` */
        EXPECT_AGREEMENT,   /* on an integer, or on elements of type.dtype; NaNs are all alike */
    } kind;
    struct array_type type;
};

void twins_open(void);
void twins_close(void); /* without waiting for anything */

/* Replaces the twin with a new child of the session. */
void twins_fork(void);

/* Start a message to both. Its parameter list is written next. */
struct writer *twins_notify(const char *method);
struct writer *twins_request(const char *method, const struct expectation *expectation);

/* Has the twin store an array. */
void twins_store(uint32_t handle);

/* Cancels the latest request. */
void twins_cancel(void);

/* Waits for all responses, and judges them. */
void twins_settle(void);

/* The same, and gives the latest request's integer if it succeeded. A twin that differs is left. */
bool twins_await_size(int64_t *size);

#endif
