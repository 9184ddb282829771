/* The state of one input's session. */
#ifndef TESTS_FUZZ_SESSION_PLAY_H
#define TESTS_FUZZ_SESSION_PLAY_H

#include "tests/fuzz/session/arguments.h"

enum { MOST_STEPS = 300 };

struct play {
    const uint8_t *records;
    size_t place; /* of the present record */
    int step_count;
    bool is_repeating, has_left;
    struct slots slots;
    bool is_exact[MOST_STEPS + 1]; /* for the arrays that each step makes */
    struct made_call made;
};

/* `which` picks among the steps of a kind. */
typedef void step(struct play *play, struct dice *dice, uint8_t which);

/* Sends the call if it is valid, and says so. */
bool play_call(struct play *play, const struct call *call, const struct slot *result);

/* Unless it is forgotten, the handle may still be used. */
void play_release(struct play *play, struct slot *slot, bool forgets);

#endif
