/* A daemon on a real driver, and the tests that hold for each. */
#ifndef TESTS_FAULTS_DRIVER_H
#define TESTS_FAULTS_DRIVER_H

#include "tests/faults/sweep.h"

/* Its kernels are all compiled, and its cache is empty. */
void driver_start(const char *device);

/* Takes a daemon that has ended, and keeps its folder and its device. */
void driver_relaunch(void);

void each_compilation_fails_once(void **state);
void a_corrupt_cache_is_rebuilt_even_without_a_disk(void **state);

#endif
