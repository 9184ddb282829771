/* Makes up single values. */
#ifndef TESTS_FUZZ_SESSION_VALUES_H
#define TESTS_FUZZ_SESSION_VALUES_H

#include "proto/number.h"
#include "tests/fuzz/session/dice.h"

int64_t values_extent(struct dice *dice);
int64_t values_integer(struct dice *dice);
struct number values_number(struct dice *dice);
ad_dtype values_dtype(struct dice *dice);

/* Mostly a position among so many, from either end. */
int64_t values_position(struct dice *dice, int64_t extent);

/* Elements that could serve as indices, or special ones, or any bits at all. */
void values_fill(struct dice *dice, ad_dtype dtype, char *bytes, size_t count);

#endif
