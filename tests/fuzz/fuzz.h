/* A fuzz target. It links with libfuzzer.c to explore, or with replay.c to be an ordinary test. The
 * harness's assertions abort in both. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "tests/support/harness.h"

#include <stdbool.h>

/* `data` is an allocation of exactly `size` bytes. */
typedef void fuzz_input(const uint8_t *data, size_t size);

struct fuzz_target {
    void (*start)(void); /* may be NULL, like `stop` */
    void (*stop)(void);
    fuzz_input *run;

    /* Hands over the corpus: good inputs to start from, and those that once found a fault. */
    void (*list_seeds)(fuzz_input *take);
    int variants;        /* how many damaged copies of each the replay tries as well */
    size_t record_bytes; /* if not 0, an input is a list of such records */
};

extern const struct fuzz_target fuzz_target;

/* Whether a single input is being looked into, so that the target should say what it does. */
extern bool fuzz_is_verbose;

/* A temporary folder, for as long as the target runs. */
extern char fuzz_folder[64];

/* For the two drivers. */
void fuzz_start(void);
void fuzz_stop(void);

/* The same numbers for the same state, on any machine. */
static inline uint64_t fuzz_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* Seeds from a list that ends with NULL: texts as they are, or in the notation of notation.h. */
void fuzz_take_texts(fuzz_input *take, const char *const *texts);
void fuzz_take_notations(fuzz_input *take, const char *const *notations);

/* Makes the input the contents of a file, and gives its path. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* Requires one line of text, in which the input has put nothing that a terminal would obey. */
void fuzz_require_message(const char *text);

#define FUZZ_COUNT(list) (sizeof(list) / sizeof *(list))

#endif
