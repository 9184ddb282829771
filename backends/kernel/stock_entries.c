/* The life of one kernel: queued, compiled, loaded, retired. */
#include "backends/kernel/stock_entries.h"

#include "backends/kernel/cache.h"

#include <stdlib.h>
#include <string.h>

/* So many retired kernels are pressing, and twice as many no longer wait for a quiet moment. */
enum { MANY_RETIRED = 64 };

struct stock_entry *entry_next_order(struct stock *stock, enum entry_state state)
{
    struct stock_entry *best = NULL, *entry;
    TAILQ_FOREACH (entry, &stock->orders, link)
        if (entry->state == state && (!best || entry->requests > best->requests))
            best = entry;
    return best;
}

void entry_review(struct stock *stock)
{
    const struct stock_entry *ready = entry_next_order(stock, ENTRY_COMPILED);
    if ((ready && ready->requests > 0) || stock->retired_count >= MANY_RETIRED)
        stock->chores = CHORES_PRESSING;
    else
        stock->chores = ready || stock->retired_count ? CHORES_CAN_WAIT : CHORES_NONE;
}

struct stock_entry *entry_add(struct stock *stock, struct recipe recipe)
{
    struct stock_entry *entry = malloc(sizeof *entry + recipe.bytes);
    if (!entry)
        return NULL;
    *entry = (struct stock_entry){.state = ENTRY_QUEUED, .holders = 1, .key_bytes = recipe.bytes};
    memcpy(entry->key, recipe.key, recipe.bytes);
    if (cache_insert(stock->cache, recipe.key, recipe.bytes, entry))
        return entry;
    free(entry);
    return NULL;
}

void entry_release(struct stock *stock, struct stock_entry *entry)
{
    if (!entry || --entry->holders > 0)
        return;
    if (entry->state == ENTRY_LOADED) {
        TAILQ_INSERT_TAIL(&stock->retired, entry, link);
        stock->retired_count++;
        entry_review(stock);
        return;
    }
    free(entry->binary.bytes);
    free(entry);
}

static void begin_work(struct stock *stock, struct stock_entry *entry)
{
    entry->state = ENTRY_BUSY;
    entry_review(stock);
    pthread_mutex_unlock(&stock->lock);
}

static void end_work(struct stock *stock, struct stock_entry *entry, enum entry_state state)
{
    pthread_mutex_lock(&stock->lock);
    entry->state = state;
    if (entry->is_ordered && state == ENTRY_QUEUED)
        pthread_cond_signal(&stock->has_orders);
    if (entry->is_ordered && (state == ENTRY_LOADED || state == ENTRY_FAILED)) {
        entry->is_ordered = false;
        TAILQ_REMOVE(&stock->orders, entry, link);
        stock->order_count--;
        entry->holders--; /* not the last, by our contract */
    }
    entry_review(stock);
    pthread_cond_broadcast(&stock->has_progress);
}

ad_status entry_compile(struct stock *stock, struct stock_entry *entry, struct kernel_disk *disk,
                        struct backend_counters *counters, struct error *error)
{
    begin_work(stock, entry);
    struct kernel_binary binary;
    const ad_status status =
        recipe_make(&stock->workshop, disk, (struct recipe){entry->key, entry->key_bytes},
                    entry->was_refused, &binary, &entry->is_fresh, error);
    if (status == AD_OK)
        entry->binary = binary;
    if (counters)
        counters->compilations += entry->is_fresh;
    else
        stock->compilations += entry->is_fresh;
    end_work(stock, entry, status == AD_OK ? ENTRY_COMPILED : ENTRY_FAILED);
    return status;
}

ad_status entry_load(struct stock *stock, struct stock_entry *entry, struct error *error)
{
    const struct workshop *workshop = &stock->workshop;
    begin_work(stock, entry);
    const ad_status status =
        workshop->driver->load(workshop->device, &entry->binary, &entry->kernel, error);
    free(entry->binary.bytes);
    entry->binary.bytes = NULL;
    if (status == AD_ERROR_BACKEND && !entry->is_fresh) {
        entry->was_refused = true;
        end_work(stock, entry, ENTRY_QUEUED);
        return AD_OK;
    }
    end_work(stock, entry, status == AD_OK ? ENTRY_LOADED : ENTRY_FAILED);
    if (stock->retired_count >= 2 * MANY_RETIRED)
        entry_unload_retired(stock);
    return status;
}

void entry_unload_retired(struct stock *stock)
{
    struct stock_entry *entry = TAILQ_FIRST(&stock->retired);
    TAILQ_REMOVE(&stock->retired, entry, link);
    stock->retired_count--;
    entry_review(stock);
    pthread_mutex_unlock(&stock->lock);
    stock->workshop.driver->unload(stock->workshop.device, entry->kernel);
    free(entry);
    pthread_mutex_lock(&stock->lock);
}
