/* A whole session of operations against the real daemon. */
#include "tests/fuzz/session/stage.h"
#include "tests/fuzz/session/steps.h"
#include "tests/fuzz/session/twins.h"

static void run(const uint8_t *data, size_t size)
{
    if (size < RECORD_BYTES)
        return;
    twins_open();
    steps_play(data, size);
    twins_close();
    stage_clear();
}

/* For each operation, a session that makes arrays, and then mixes it with any steps. */
static void list_seeds(fuzz_input *take)
{
    uint8_t records[12][RECORD_BYTES];
    for (int op = 0; op < OP_COUNT; op++) {
        uint64_t state = (uint64_t)op;
        for (size_t i = 0; i < FUZZ_COUNT(records); i++) {
            for (int byte = 0; byte < RECORD_BYTES; byte++)
                records[i][byte] = (uint8_t)fuzz_random(&state);
            if (i < 3) {
                records[i][0] = KIND_CREATE;
            } else if (i % 3 == 0) {
                records[i][0] = op < OP_ELEMENTWISE_END ? KIND_ELEMENTWISE : KIND_OTHER;
                records[i][1] = (uint8_t)(op < OP_ELEMENTWISE_END ? op : op - OP_ELEMENTWISE_END);
            }
        }
        take(&records[0][0], sizeof records);
    }
}

const struct fuzz_target fuzz_target = {.start = stage_start,
                                        .stop = stage_stop,
                                        .run = run,
                                        .list_seeds = list_seeds,
                                        .record_bytes = RECORD_BYTES};
