/* The inside of a stock, for stock.c and stock_entries.c. All of it is under the stock's lock. */
#ifndef BACKENDS_KERNEL_STOCK_ENTRIES_H
#define BACKENDS_KERNEL_STOCK_ENTRIES_H

#include "backends/kernel/stock.h"

#include <pthread.h>
#include <sys/queue.h>

enum { STOCK_THREADS = 8 };

enum entry_state {
    ENTRY_QUEUED,
    ENTRY_BUSY, /* a thread is compiling or loading it */
    ENTRY_COMPILED,
    ENTRY_LOADED,
    ENTRY_FAILED,
};

struct stock_entry {
    TAILQ_ENTRY(stock_entry) link; /* among the orders, or the retired */
    enum entry_state state;
    int holders;       /* the cache, the orders and customers */
    uint64_t requests; /* since it was ordered */
    bool is_ordered;
    bool is_fresh;    /* the binary was compiled just now */
    bool was_refused; /* by the driver, so the one on disk is of no use */
    struct kernel_binary binary;
    void *kernel;
    size_t key_bytes;
    unsigned char key[];
};

TAILQ_HEAD(entry_list, stock_entry);

struct stock {
    LIST_ENTRY(stock) link;
    int customers;            /* under the lock of the list instead */
    struct workshop workshop; /* constant, and owns its texts */

    pthread_mutex_t lock;
    pthread_cond_t has_orders, has_progress;
    struct kernel_cache *cache;
    struct entry_list orders;
    struct entry_list retired; /* have no holder, and wait to be unloaded */
    int retired_count;
    pthread_t threads[STOCK_THREADS];
    int thread_count;
    bool is_closing;

    /* Read without the lock: */
    _Atomic int order_count;
    _Atomic enum chores chores;
    _Atomic uint64_t compilations; /* in the background */
};

/* A queued entry that the cache holds. NULL if memory is short. */
struct stock_entry *entry_add(struct stock *stock, struct recipe recipe);
/* Ends a hold. Takes NULL too. */
void entry_release(struct stock *stock, struct stock_entry *entry);

/* These let go of the lock while they work, and need an entry that will stay held. The first takes
 * a queued or failed one, and the second a compiled one. An entry whose old binary the driver
 * refuses is queued again, as if that had been damaged. */
ad_status entry_compile(struct stock *stock, struct stock_entry *entry, struct kernel_disk *disk,
                        struct backend_counters *counters, struct error *error);
ad_status entry_load(struct stock *stock, struct stock_entry *entry, struct error *error);
/* Unloads the oldest retired kernel, likewise without the lock. */
void entry_unload_retired(struct stock *stock);

/* The order in this state that is requested most, or NULL. */
struct stock_entry *entry_next_order(struct stock *stock, enum entry_state state);
/* Brings `chores` up to date. */
void entry_review(struct stock *stock);

#endif
