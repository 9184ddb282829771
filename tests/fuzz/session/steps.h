/* Turns an input into messages. Each record is a step: its first byte says what kind, the second
 * which operation, and the rest decide the arguments. */
#ifndef TESTS_FUZZ_SESSION_STEPS_H
#define TESTS_FUZZ_SESSION_STEPS_H

#include "tests/fuzz/session/dice.h"

/* The first of the bytes that stand for each of these kinds. */
enum { KIND_CREATE = 0, KIND_ELEMENTWISE = 24, KIND_OTHER = 48 };

/* Takes the steps, of which there is at least one, and then mostly reads every array. The twins
 * must be open. */
void steps_play(const uint8_t *data, size_t size);

#endif
