/* A stable, ascending sort of unsigned keys that a driver may offer. Also read as C++. */
#ifndef BACKENDS_KERNEL_KEY_SORT_H
#define BACKENDS_KERNEL_KEY_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A place in device memory. Without memory it is absent. */
struct span {
    void *memory;
    int64_t offset; /* in bytes */
};

/* The input is on side 0, and both sides are overwritten. Without a workspace, the call only sets
 * `workspace_bytes`. */
struct key_sort {
    struct span keys[2];
    struct span positions[2]; /* 32 bits that go with each key; optional */
    /* Optional: signed integers or floats that take the place of the input, and are left as they
     * are. Their values go to side 0 in ROUTINE_SORT's order, with no side 1 and no positions. */
    struct span numbers;
    bool are_floats;
    uint32_t count;
    int key_size; /* 4 or 8 */
    int bits;     /* the low ones, which are all that can differ */
    struct span workspace;
    size_t workspace_bytes;
    int sorted_side; /* set by the call */
};

#endif
