#include "backends/kernel/cache.h"
#include "backends/kernel/stock_entries.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    STACK_BYTES = 32 << 20, /* compilers recurse deeply */
    NICENESS = 10,          /* not the lowest, since a request may come to wait for such a thread */
};

static pthread_mutex_t stocks_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, stock) stocks;

static ad_status lack_of_memory(struct error *error)
{
    return error_set(error, AD_ERROR_MEMORY, "out of host memory for the kernel cache");
}

static void fill_order(struct stock *stock, struct stock_entry *entry, struct kernel_disk *disk)
{
    struct error ignored; /* the next request tries again, and reports it */
    entry->holders++;
    if (entry_compile(stock, entry, disk, NULL, &ignored) == AD_OK &&
        stock->workshop.driver->loads_anywhere)
        entry_load(stock, entry, &ignored);
    entry_release(stock, entry);
}

static void *fill_orders(void *argument)
{
    struct stock *stock = argument;
    struct kernel_disk disk = recipe_disk(&stock->workshop);
    pthread_setname_np(pthread_self(), "compiler");
    const id_t self = (id_t)gettid(); /* on Linux, niceness is a thread's own */
    setpriority(PRIO_PROCESS, self, getpriority(PRIO_PROCESS, self) + NICENESS);

    pthread_mutex_lock(&stock->lock);
    while (!stock->is_closing) {
        struct stock_entry *entry = entry_next_order(stock, ENTRY_QUEUED);
        if (entry)
            fill_order(stock, entry, &disk);
        else
            pthread_cond_wait(&stock->has_orders, &stock->lock);
    }
    pthread_mutex_unlock(&stock->lock);
    return NULL;
}

static void add_threads(struct stock *stock, int wanted)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_mutex_lock(&stock->lock);
    while (stock->thread_count < wanted && stock->thread_count < STOCK_THREADS &&
           !pthread_create(&stock->threads[stock->thread_count], &attributes, fill_orders, stock))
        stock->thread_count++;
    pthread_mutex_unlock(&stock->lock);
    pthread_attr_destroy(&attributes);
}

static void destroy(struct stock *stock)
{
    pthread_mutex_lock(&stock->lock);
    stock->is_closing = true;
    pthread_cond_broadcast(&stock->has_orders);
    pthread_mutex_unlock(&stock->lock);
    for (int i = 0; i < stock->thread_count; i++)
        pthread_join(stock->threads[i], NULL);

    pthread_mutex_lock(&stock->lock);
    for (struct stock_entry *entry; (entry = TAILQ_FIRST(&stock->orders));) {
        TAILQ_REMOVE(&stock->orders, entry, link);
        entry_release(stock, entry);
    }
    cache_destroy(stock->cache);
    while (stock->retired_count)
        entry_unload_retired(stock);
    pthread_mutex_unlock(&stock->lock);

    pthread_cond_destroy(&stock->has_progress);
    pthread_cond_destroy(&stock->has_orders);
    pthread_mutex_destroy(&stock->lock);
    free((char *)stock->workshop.cache_dir);
    free((char *)stock->workshop.toolchain);
    free(stock);
}

static void evict(void *stock, void *entry)
{
    entry_release(stock, entry);
}

static struct stock *create(const struct workshop *workshop)
{
    struct stock *stock = calloc(1, sizeof *stock);
    if (!stock)
        return NULL;
    pthread_mutex_init(&stock->lock, NULL);
    pthread_cond_init(&stock->has_orders, NULL);
    pthread_cond_init(&stock->has_progress, NULL);
    TAILQ_INIT(&stock->orders);
    TAILQ_INIT(&stock->retired);
    stock->cache = cache_create(STOCK_KERNELS, evict, stock);
    struct workshop *own = &stock->workshop;
    *own = *workshop;
    own->toolchain = strdup(workshop->toolchain);
    own->cache_dir = workshop->cache_dir ? strdup(workshop->cache_dir) : NULL;
    if (!stock->cache || !own->toolchain || (workshop->cache_dir && !own->cache_dir)) {
        destroy(stock);
        return NULL;
    }
    LIST_INSERT_HEAD(&stocks, stock, link);
    return stock;
}

ad_status stock_join(const struct workshop *workshop, int threads,
                     struct backend_counters *counters, struct customer *customer,
                     struct error *error)
{
    struct stock *stock;
    pthread_mutex_lock(&stocks_lock);
    LIST_FOREACH (stock, &stocks, link)
        if (stock->workshop.device == workshop->device)
            break;
    stock = stock ? stock : create(workshop);
    if (stock)
        stock->customers++;
    pthread_mutex_unlock(&stocks_lock);
    if (!stock)
        return lack_of_memory(error);
    add_threads(stock, threads);
    *customer = (struct customer){
        .stock = stock, .counters = counters, .disk = recipe_disk(&stock->workshop)};
    return AD_OK;
}

void stock_leave(struct customer *customer)
{
    struct stock *stock = customer->stock;
    if (!stock)
        return;
    pthread_mutex_lock(&stock->lock);
    for (int i = 0; i < STOCK_HELD; i++)
        entry_release(stock, customer->held[i]);
    pthread_mutex_unlock(&stock->lock);

    pthread_mutex_lock(&stocks_lock);
    const bool is_last = --stock->customers == 0;
    if (is_last)
        LIST_REMOVE(stock, link);
    pthread_mutex_unlock(&stocks_lock);
    if (is_last)
        destroy(stock);
}

static void hold(struct customer *customer, struct stock_entry *entry)
{
    struct stock_entry **place = &customer->held[customer->finds++ % STOCK_HELD];
    entry->holders++;
    entry_release(customer->stock, *place);
    *place = entry;
}

static ad_status build(struct customer *customer, struct stock_entry *entry, struct error *error)
{
    struct stock *stock = customer->stock;
    ad_status status = AD_OK;
    customer->counters->waits++;
    while (status == AD_OK && entry->state != ENTRY_LOADED) {
        if (entry->state == ENTRY_BUSY)
            pthread_cond_wait(&stock->has_progress, &stock->lock);
        else if (entry->state == ENTRY_COMPILED)
            status = entry_load(stock, entry, error);
        else
            status = entry_compile(stock, entry, &customer->disk, customer->counters, error);
    }
    return status;
}

static ad_status advance(struct customer *customer, struct stock_entry *entry,
                         enum patience patience, struct error *error)
{
    if (patience == PATIENCE_BUILD)
        return build(customer, entry, error);
    if (patience == PATIENCE_LOAD && entry->state == ENTRY_COMPILED)
        return entry_load(customer->stock, entry, error);
    if (entry->requests++ == 0)
        entry_review(customer->stock);
    return AD_OK;
}

ad_status stock_find(struct customer *customer, struct recipe recipe, enum patience patience,
                     struct finding *finding, struct error *error)
{
    struct stock *stock = customer->stock;
    ad_status status = AD_OK;
    *finding = (struct finding){0};
    pthread_mutex_lock(&stock->lock);
    struct stock_entry *entry = cache_find(stock->cache, recipe.key, recipe.bytes);
    if (!entry && patience == PATIENCE_BUILD && !(entry = entry_add(stock, recipe)))
        status = lack_of_memory(error);
    if (entry) {
        hold(customer, entry);
        if (entry->state != ENTRY_LOADED)
            status = advance(customer, entry, patience, error);
        *finding = (struct finding){entry->state == ENTRY_LOADED ? entry->kernel : NULL,
                                    entry->is_ordered, entry->state == ENTRY_FAILED};
    }
    pthread_mutex_unlock(&stock->lock);
    return status;
}

void stock_order(struct customer *customer, struct recipe recipe)
{
    struct stock *stock = customer->stock;
    struct stock_entry *entry = NULL;
    pthread_mutex_lock(&stock->lock);
    if (stock->thread_count > 0 && stock->order_count < STOCK_ORDERS &&
        !cache_find(stock->cache, recipe.key, recipe.bytes))
        entry = entry_add(stock, recipe);
    if (entry) {
        entry->is_ordered = true;
        entry->holders++;
        TAILQ_INSERT_TAIL(&stock->orders, entry, link);
        stock->order_count++;
    }
    pthread_mutex_unlock(&stock->lock);
    if (entry)
        pthread_cond_signal(&stock->has_orders);
}

struct backend_backlog stock_backlog(const struct customer *customer)
{
    const struct stock *stock = customer->stock;
    /* In this order, so that a kernel which is no longer pending has been counted. */
    struct backend_backlog backlog = {.pending = stock->order_count};
    backlog.compilations = stock->compilations;
    backlog.chores = stock->chores;
    return backlog;
}

void stock_tend(struct customer *customer)
{
    struct stock *stock = customer->stock;
    struct error ignored; /* the next request tries again, and reports it */
    pthread_mutex_lock(&stock->lock);
    struct stock_entry *entry = entry_next_order(stock, ENTRY_COMPILED);
    if (entry && (entry->requests > 0 || stock->chores != CHORES_PRESSING)) {
        hold(customer, entry);
        entry_load(stock, entry, &ignored);
    } else if (stock->retired_count) {
        entry_unload_retired(stock);
    }
    pthread_mutex_unlock(&stock->lock);
}
