/* Finds the registers of a plan that need not be computed at every point of every tile. None of
 * this changes a result. Pure; any thread. */
#ifndef CPU_SHORTCUTS_H
#define CPU_SHORTCUTS_H

#include "backends/cpu/plan.h"

/* Sets `makes_runs` and `meets_runs` from the variations as they stand. */
void shortcuts_find_runs(struct plan *plan);

/* Once the tiling is chosen, finds the steady registers and those that go by row, and lists the
 * steps to run. Up to PLAN_SHORTCUT_BYTES of the scratch space are theirs, from `start` on. */
void shortcuts_take(struct plan *plan, uint32_t start);

#endif
