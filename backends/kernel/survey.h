/* What the choices of a schedule start from. Pure; any thread. */
#ifndef BACKENDS_KERNEL_SURVEY_H
#define BACKENDS_KERNEL_SURVEY_H

#include "backends/program.h"

enum {
    KERNEL_WARP = 32,
    /* Below this many points a launch costs more than its work, so the plainest kernel serves:
     * it compiles fastest, and one variant covers every alignment. */
    KERNEL_SMALL_POINTS = 1 << 15,
    KERNEL_CODE_BUDGET =
        512, /* the weight that all the copies of a program may have in one kernel */
};

/* What one pass over the code tells. */
struct survey {
    uint64_t loads, stores; /* by slot */
    int largest_size;       /* of the elements loaded or stored */
    int loaded_bytes;       /* for one point */
    int total_bytes;        /* of one partial result of every reduction, as the scratch holds it */
    int weight;             /* the rough size of the machine code */
    bool wide;
    int64_t points;
};

struct survey survey_launch(const struct launch *launch);

/* By slot, the loads whose element changes along the axis. */
uint64_t survey_moving_loads(const struct launch *launch, const struct survey *survey, int axis);

#endif
