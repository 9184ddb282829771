/* How a launch is spread over a device's threads. Pure; any thread. */
#ifndef BACKENDS_KERNEL_SCHEDULE_H
#define BACKENDS_KERNEL_SCHEDULE_H

#include "backends/program.h"

/* What a schedule may know of a device. All of it is constant, so that results repeat. */
struct kernel_device {
    /* A GPU wants neighbouring threads on neighbouring bytes. A CPU runs them one after another,
     * and is slow at barriers and at compiling. */
    bool is_gpu;
    int units;           /* multiprocessors or cores */
    int group_size;      /* threads in a group: a power of two, at most KERNEL_MAX_GROUP_SIZE */
    int parameter_bytes; /* the most that a kernel's parameters may take; at least 1024 */
};

enum {
    KERNEL_MAX_GROUP_SIZE = 256,
    KERNEL_KNOWN_AXES = 4,
    KERNEL_SCRATCH_BYTES = 8 << 20, /* holds the partial results of any split reduction */
    /* The instructions whose operands have memory, as a set of bits. */
    KERNEL_MEMORY_CODES = 1 << CODE_LOAD | 1 << CODE_GATHER | 1 << CODE_STORE | 1 << CODE_REDUCE,
};

enum kernel_shape {
    KERNEL_MAP,     /* threads follow the last axis */
    KERNEL_TILES,   /* a group covers a patch of the last two axes, for scattered operands */
    KERNEL_ROWS,    /* reduces, with packets along the last reduced axis */
    KERNEL_COLUMNS, /* reduces, with packets along the last kept axis */
    KERNEL_FOLDS,   /* a row program */
};

/* With the code, all that a kernel's source depends on. Has no padding. */
struct kernel_variant {
    /* By slot, the loads that are constant within a packet of several points, and the loads and
     * stores that are constant along the rows of a row program. */
    uint64_t broadcasts;
    uint16_t group_size;
    uint16_t length;
    uint8_t operand_count, scalar_count;
    uint8_t shape; /* enum kernel_shape */
    uint8_t kept, reduced;
    uint8_t vector;   /* the points in a packet, which is loaded or stored at once */
    uint8_t unroll;   /* the packets that a thread has in flight */
    bool wide;        /* indices take 64 bits */
    bool cooperative; /* the threads of a group can combine their results */
    bool indirect;    /* the arguments are too large for parameters, and lie in a buffer */
    uint8_t run;      /* the neighbouring points of a row that go to one thread, for folds */
    bool resident;    /* a thread keeps its share of a row in registers */

    /* From schedule_tailor: */
    uint64_t zero_strides[KERNEL_KNOWN_AXES], unit_strides[KERNEL_KNOWN_AXES]; /* by slot */
    uint16_t lanes;     /* or 0 if only the arguments tell */
    bool kept_is_inner; /* with `lanes` */
    uint8_t tile_lanes; /* neighbouring threads along the last axis of a patch */
    uint8_t repeat;     /* the places along the last kept axis but one that make a step */
    bool whole_packets, whole_rounds; /* none reaches past the box */
    bool one_round;                   /* is all that a result has */
};

static inline int variant_packet_axis(const struct kernel_variant *variant)
{
    return variant->kept + (variant->shape == KERNEL_COLUMNS ? 0 : variant->reduced) - 1;
}

/* The box is counted in steps: packets, or patches for KERNEL_TILES. A reduction gives each kept
 * step to 2^lane_bits threads in each of `splits` groups. For folds, `chunk` and `block` count the
 * packets of one thread. */
struct schedule {
    struct kernel_variant variant;
    uint8_t order[PROGRAM_MAX_AXES]; /* the launch's axis for each of the kernel's */
    int64_t steps[PROGRAM_MAX_AXES]; /* by the kernel's axes */
    int64_t kept_steps, reduced_steps;
    int64_t groups; /* over the kept steps */
    int64_t splits; /* below 65,536; above 1, a second stage combines the partial results */
    int64_t chunk;  /* the reduced steps of one split */
    int64_t block;  /* the reduced steps that a thread adds up apart from the rest */
    int lane_bits;
};

void schedule_choose(const struct kernel_device *device, const struct launch *launch,
                     bool may_split, struct schedule *schedule);

static inline bool schedule_finds_index(const struct instruction *reduction)
{
    return reduction_finds_index(reduction->op);
}

#endif
