/* Index arithmetic on whole stretches of a tile. The positions of a roll, a concat or a choice of
 * rows are a few arithmetic progressions, so they need not be computed point by point, and a gather
 * at them is a few copies. Pure; any thread. */
#ifndef CPU_RUNS_H
#define CPU_RUNS_H

#include "backends/cpu/loops/loops.h"
#include "backends/cpu/tiling.h"

enum { RUNS_MOST = 64, RUNS_SHORTEST_ROW = 24 };

/* From the end of the run before it, point i of the tile has the value base + step * i. */
struct run {
    int64_t base, step;
    int end;
};

/* An int64 or bool register. A count of 0 means that it has no such form. The functions that make
 * runs give that if there would be too many, or if their numbers might overflow. */
struct runs {
    int count;
    struct run items[RUNS_MOST];
};

/* Whether runs_compute takes the instruction, whose first argument has the given type. */
bool runs_suit(const struct instruction *instruction, ad_dtype first);

void runs_of_constant(struct runs *out, int64_t value, int points);
void runs_of_footprint(struct runs *out, const struct footprint *footprint);

/* Arguments beyond the instruction's own repeat one of those. None has a count of 0. */
void runs_compute(struct runs *out, const struct instruction *instruction,
                  const struct runs *const args[3]);

/* The rest write a register with elements of `size` bytes. This one writes the runs' own values. */
void runs_expand(const struct loops *loops, int size, char *out, const struct runs *runs);

/* CODE_GATHER, but not of bools. Returns where the values are: in `out`, or still in `memory`. */
const char *runs_gather(const struct loops *loops, int size, char *out,
                        const struct runs *positions, const char *memory, int64_t limit);

/* CODE_SELECT. `out` may be exactly one of the choices. */
void runs_select(const struct loops *loops, int size, char *out, const struct runs *condition,
                 struct source when_true, struct source when_false);

#endif
