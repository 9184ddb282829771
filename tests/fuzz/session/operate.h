/* Sends operations, and keeps the slots as a client would. */
#ifndef TESTS_FUZZ_SESSION_OPERATE_H
#define TESTS_FUZZ_SESSION_OPERATE_H

#include "tests/fuzz/session/arguments.h"

/* Runs the client's checks on the call and sends it, unless they fail and it is `only_if_valid`.
 * Returns whether it was sent. Results go to the slots from `place` on. Those that are no views get
 * `is_exact`, which starts true and lasts as long as the slots. */
bool operate(struct slots *slots, const struct call *call, int place, bool *is_exact,
             bool only_if_valid);

#endif
