/* The interpreting kernel for one architecture, as prebuild.c wrote it during the build. */
#ifndef BACKENDS_CUDA_PREBUILT_H
#define BACKENDS_CUDA_PREBUILT_H

#include <stddef.h>

struct prebuilt {
    const char *toolchain; /* from compiler_describe */
    const char *bytes;
    size_t size;
};

/* Ends with NULL. */
extern const struct prebuilt *const prebuilt_interpreters[];

#endif
