/* A device's kernels, which all its contexts share, and the threads that compile them in the
 * background. One thread at a time for each `struct customer`. */
#ifndef BACKENDS_KERNEL_STOCK_H
#define BACKENDS_KERNEL_STOCK_H

#include "backends/kernel/recipe.h"

enum {
    STOCK_KERNELS = 2048,
    STOCK_ORDERS = 64, /* the most kernels that can be on their way */
    STOCK_HELD = 8,
};

/* A context's place at the stock. */
struct customer {
    struct stock *stock;
    struct backend_counters *counters;
    struct kernel_disk disk;
    struct stock_entry *held[STOCK_HELD]; /* what it found last */
    unsigned finds;
};

/* The first customer for `workshop->device` makes the stock, from a copy of the workshop, and the
 * last one to leave waits for the compilations under way and unloads every kernel. The stock has as
 * many background threads as any customer has asked for, if the system gives them. */
ad_status stock_join(const struct workshop *workshop, int threads,
                     struct backend_counters *counters, struct customer *customer,
                     struct error *error);
void stock_leave(struct customer *customer); /* takes a zeroed one too */

enum patience {
    PATIENCE_NONE,
    PATIENCE_LOAD,  /* loads a kernel that has been compiled, although that stalls the device */
    PATIENCE_BUILD, /* does or awaits all that it takes */
};

/* A kernel stays loaded until the customer has found STOCK_HELD more. */
struct finding {
    void *kernel;    /* or NULL */
    bool is_ordered; /* it is on its way */
    bool has_failed; /* in the background; only PATIENCE_BUILD tries again, and tells why */
};

/* A hit allocates nothing. */
ad_status stock_find(struct customer *customer, struct recipe recipe, enum patience patience,
                     struct finding *finding, struct error *error);

/* Has the kernel compiled in the background, unless it is known, the orders are full or memory is
 * short. */
void stock_order(struct customer *customer, struct recipe recipe);

/* As in backend.h. */
struct backend_backlog stock_backlog(const struct customer *customer);
void stock_tend(struct customer *customer);

#endif
