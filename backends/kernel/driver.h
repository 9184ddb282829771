/* What differs between the GPU backends. */
#ifndef BACKENDS_KERNEL_DRIVER_H
#define BACKENDS_KERNEL_DRIVER_H

#include "backends/backend.h"
#include "backends/kernel/arguments.h"
#include "backends/kernel/disk.h"
#include "backends/kernel/interpreter/interpreter.h"
#include "backends/kernel/key_sort.h"

/* A kernel belongs to a device, and all its contexts may start it at once. Compiling is apart from
 * loading because only loading touches the device. */
struct kernel_driver {
    enum kernel_dialect dialect;
    /* Any thread. */
    ad_status (*compile)(void *device, const char *source, struct kernel_binary *binary,
                         struct error *error);
    /* The binary is borrowed for the call. */
    ad_status (*load)(void *device, const struct kernel_binary *binary, void **kernel,
                      struct error *error);
    /* The kernel may still be running. */
    void (*unload)(void *device, void *kernel);
    /* Queues a grid of `groups` by `splits` groups. The arguments are borrowed for the call. */
    ad_status (*start)(struct context *context, void *kernel, struct kernel_arguments *arguments,
                       unsigned groups, unsigned splits, struct error *error);
    /* NULL if there is no such library. */
    ad_status (*sort_keys)(struct context *context, struct key_sort *sort, struct error *error);
    /* As `start`, for the interpreting kernel. */
    ad_status (*interpret)(struct context *context, void *kernel,
                           struct interpretation *interpretation, struct error *error);
    /* Loading is more compiling, for any thread. Otherwise it and unloading stall the device, and
     * need a context's thread. */
    bool loads_anywhere;
};

#endif
