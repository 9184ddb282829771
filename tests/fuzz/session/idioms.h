/* Short runs of operations that the planner treats specially, or whose arguments must fit each
 * other so exactly that chance would seldom put them together. */
#ifndef TESTS_FUZZ_SESSION_IDIOMS_H
#define TESTS_FUZZ_SESSION_IDIOMS_H

#include "tests/fuzz/session/play.h"

step step_idiom;

#endif
