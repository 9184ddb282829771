/* Fails the Nth call of a step, for every N. */
#ifndef TESTS_FAULTS_SWEEP_H
#define TESTS_FAULTS_SWEEP_H

#include "tests/faults/scenario.h"

/* Runs the step with `count` faults after `first` calls. Requires a right result or an error that
 * fits the fault, the bystander served, and nothing left behind. False if it had too few calls. */
bool sweep_once(const struct step *step, enum fault fault, long first, long count);

/* The same for every `first`, and then without a fault. Returns the
 * number of runs that met one. */
long sweep(const struct step *step, enum fault fault, long count);

/* Sweeps the steps with any of the traits, or all. Each must meet a fault. */
void sweep_steps(enum fault fault, unsigned traits, long count);

/* Call before a sweep of `persist`, whose check expects a version even after a failure. */
void sweep_keep_old_version(void);

#endif
