/* What the parts of the preloaded library share. */
#ifndef TESTS_FAULTS_PRELOAD_H
#define TESTS_FAULTS_PRELOAD_H

#include "tests/faults/board.h"

#define CALLER __builtin_return_address(0)

/* The file name of the module that has this code; empty for the program itself. */
const char *module_of(void *code);

/* Defines a function that stands in for a library's. The file provides `find_real`. */
#define INTERPOSE(type, name, parameters, arguments, fails, failure) \
    type name parameters                                             \
    {                                                                \
        static __typeof__(name) *_Atomic real;                       \
        if (!real)                                                   \
            real = find_real(#name, CALLER);                         \
        return fails ? failure : real arguments;                     \
    }

#endif
