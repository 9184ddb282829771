/* Choices that come from one record of the input. A byte decides one choice, so that changing it
 * leaves the others alone. */
#ifndef TESTS_FUZZ_SESSION_DICE_H
#define TESTS_FUZZ_SESSION_DICE_H

#include "tests/fuzz/fuzz.h"

enum { RECORD_BYTES = 32 };

struct dice {
    const uint8_t *record;
    uint64_t throws; /* after as many as the record has bytes, it serves again for other numbers */
};

static inline uint64_t dice_bits(struct dice *dice)
{
    uint64_t state = dice->throws << 8 | dice->record[dice->throws % RECORD_BYTES];
    dice->throws++;
    return fuzz_random(&state);
}

static inline int dice_below(struct dice *dice, int bound)
{
    return (int)(dice_bits(dice) % (uint64_t)bound);
}

static inline bool dice_one_in(struct dice *dice, int count)
{
    return dice_below(dice, count) == 0;
}

#define DICE_PICK(dice, list) ((list)[dice_below(dice, FUZZ_COUNT(list))])

#endif
