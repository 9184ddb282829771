/* From a kernel's key to its machine code, by way of the disk cache. Any thread. */
#ifndef BACKENDS_KERNEL_RECIPE_H
#define BACKENDS_KERNEL_RECIPE_H

#include "backends/kernel/driver.h"

/* All that a device's kernels are made with. */
struct workshop {
    const struct kernel_driver *driver;
    void *device; /* the driver's; it lasts as long as the device has contexts */
    int group_size;
    const char *cache_dir;            /* or NULL */
    const char *toolchain;            /* all but the source that a binary depends on */
    struct kernel_binary interpreter; /* static, if the build made it with this toolchain */
};

/* A key is the start of a `struct kernel_key`, a `struct fixed_kernel`, or the one below. */
struct recipe {
    const void *key;
    size_t bytes;
};

extern const struct recipe interpreter_recipe;

struct kernel_disk recipe_disk(const struct workshop *workshop);

/* With `afresh`, ignores what was made before. `*has_compiled` tells whether it had to. The caller
 * frees the binary. */
ad_status recipe_make(const struct workshop *workshop, struct kernel_disk *disk,
                      struct recipe recipe, bool afresh, struct kernel_binary *binary,
                      bool *has_compiled, struct error *error);

#endif
