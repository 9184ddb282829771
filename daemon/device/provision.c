#include "daemon/device/provision.h"

#include "proto/text.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

static struct spill *spill_of(const struct executor *executor)
{
    return &executor->worker->schedule.spill;
}

static void unlock(const struct executor *executor)
{
    pthread_mutex_unlock(&executor->worker->lock);
}

static void lock(const struct executor *executor)
{
    spin_lock(&executor->worker->lock);
}

bool provision_has_leftovers(const struct executor *executor)
{
    const struct spill *spill = spill_of(executor);
    return spill->discarded || executor->has_released ||
           (executor->execution.context && pool_can_collect(&spill->pool, &executor->turn.stream));
}

/* Lets go of the lock, and then of the leftovers. */
static void unlock_and_release(struct executor *executor)
{
    struct spill *spill = spill_of(executor);
    struct execution *execution = &executor->execution;
    struct block_list blocks = TAILQ_HEAD_INITIALIZER(blocks);
    void *copy = spill->discarded;
    spill->discarded = NULL;
    if (execution->context)
        pool_collect(&spill->pool, &executor->turn.stream, &blocks);
    unlock(executor);

    for (struct block *block = TAILQ_FIRST(&blocks), *next; block; block = next) {
        next = TAILQ_NEXT(block, by_age);
        execution->backend->release(execution->context, block->memory, block->bytes);
        executor->has_released = true;
        free(block);
    }
    for (void *next; copy; copy = next) {
        next = *(void **)copy;
        free(copy);
    }
}

ad_status provision_finish(struct executor *executor, struct error *error)
{
    struct execution *execution = &executor->execution;
    unlock_and_release(executor);
    const ad_status status = execution->context ? execution_finish(execution, error) : AD_OK;
    lock(executor);
    executor->has_released = false;
    executor->turn.stream.finishes++;
    return status;
}

static void *allocate_host(uint64_t bytes)
{
    if (bytes < HUGE_PAGE_BYTES)
        return malloc(bytes);
    void *host = NULL;
    if (posix_memalign(&host, HUGE_PAGE_BYTES, bytes) != 0)
        return NULL;
    madvise(host, bytes, MADV_HUGEPAGE);
    return host;
}

/* Copies a moving slot's bytes between the device and the host, and waits for that. */
static ad_status move(struct executor *executor, const struct slot *slot, void *host, bool is_out,
                      struct error *error)
{
    const struct backend *backend = executor->execution.backend;
    struct context *context = executor->execution.context;
    void *memory = slot->block->memory;
    const uint64_t bytes = slot->bytes;
    unlock(executor);
    const ad_status status = is_out ? backend->download(context, memory, 0, host, bytes, error)
                                    : backend->upload(context, memory, 0, host, bytes, error);
    lock(executor);
    return status == AD_OK ? provision_finish(executor, error) : status;
}

static void reserve(struct executor *executor, uint64_t bytes)
{
    spill_of(executor)->reserved_bytes += bytes - executor->reserved_bytes;
    executor->reserved_bytes = bytes;
}

/* Pushes idle buffers out until they have made this much room, and keeps up to `wanted` of it from
 * others. The time spent on buffers that other lanes used last is added to `*swapping_ns`. */
static ad_status push_out(struct executor *executor, uint64_t bytes, uint64_t wanted,
                          uint64_t *swapping_ns, struct error *error)
{
    struct schedule *schedule = &executor->worker->schedule;
    struct slot_list leaving = TAILQ_HEAD_INITIALIZER(leaving);
    spill_choose(&schedule->spill, bytes, &leaving);
    ad_status status = AD_OK;
    for (struct slot *slot; (slot = TAILQ_FIRST(&leaving));) {
        TAILQ_REMOVE(&leaving, slot, link);
        const uint64_t start_ns = uv_hrtime();
        void *host = status == AD_OK ? allocate_host(slot->bytes) : NULL;
        if (status == AD_OK)
            status = host ? move(executor, slot, host, true, error) : error_no_memory(error);
        if (status == AD_OK) {
            const uint64_t kept = executor->reserved_bytes + slot->bytes;
            spill_note_out(&schedule->spill, slot, host, schedule_now_ms(schedule));
            reserve(executor, kept < wanted ? kept : wanted);
            *swapping_ns += slot->visitor != executor->turn.lane ? uv_hrtime() - start_ns : 0;
        } else {
            free(host);
        }
        slot->is_moving = false;
        spill_unpin(&schedule->spill, slot);
        schedule_collect(schedule, slot);
    }
    return status;
}

static bool may_spill(const struct spill *spill, uint64_t bytes)
{
    return bytes <= spill->idle_bytes && spill->figures.bytes + bytes <= spill->limit;
}

static ad_status allocate(struct executor *executor, struct block *block, struct error *error)
{
    struct execution *execution = &executor->execution;
    void *memory = NULL;
    unlock_and_release(executor);
    const ad_status status =
        execution->backend->allocate(execution->context, block->bytes, &memory, error);
    lock(executor);
    block->memory = status == AD_OK ? memory : NULL;
    return status;
}

/* The device has less than its limit promised: something else holds its memory. */
static ad_status allocate_under_pressure(struct executor *executor, struct block *block,
                                         struct error *error)
{
    struct spill *spill = spill_of(executor);
    for (;;) {
        uint64_t unused = 0;
        pool_trim(&spill->pool);
        ad_status status = provision_finish(executor, error);
        if (status == AD_OK)
            status = allocate(executor, block, error);
        const uint64_t bytes = block->bytes < spill->idle_bytes ? block->bytes : spill->idle_bytes;
        if (status != AD_ERROR_MEMORY || bytes == 0 || !may_spill(spill, bytes))
            return status;
        status = push_out(executor, bytes, executor->reserved_bytes, &unused, error);
        if (status != AD_OK)
            return status;
    }
}

/* Turns reserved bytes into a block. */
static ad_status take_block(struct executor *executor, uint64_t bytes, struct block **result,
                            struct error *error)
{
    struct pool *pool = &spill_of(executor)->pool;
    struct block *block = pool_take(pool, &executor->turn.stream, bytes);
    if (!block)
        return error_no_memory(error);
    reserve(executor, executor->reserved_bytes - bytes);
    ad_status status = block->memory ? AD_OK : allocate(executor, block, error);
    if (status == AD_ERROR_MEMORY)
        status = allocate_under_pressure(executor, block, error);
    if (status == AD_OK)
        *result = block;
    else
        pool_give(pool, block, NULL, 0);
    return status;
}

static ad_status make_room(struct executor *executor, uint64_t bytes, uint64_t lacking,
                           uint64_t *swapping_ns, struct error *error)
{
    reserve(executor, bytes - lacking);
    return lacking ? push_out(executor, lacking, bytes, swapping_ns, error) : AD_OK;
}

static ad_status bring_in(struct executor *executor, struct slot *slot, struct share *share,
                          uint64_t *swapping_ns, struct error *error)
{
    struct schedule *schedule = &executor->worker->schedule;
    ad_status status = take_block(executor, slot->bytes, &slot->block, error);
    if (status != AD_OK)
        return status;
    if (!slot->spilled) {
        slot->share = share;
        share->bytes += slot->bytes;
        /* Nothing writes a failed input, so nothing else orders its allocation for other streams.
         */
        return slot->failure ? provision_finish(executor, error) : AD_OK;
    }

    const uint64_t start_ns = uv_hrtime();
    status = move(executor, slot, slot->spilled, false, error);
    if (status == AD_OK) {
        spill_note_in(&schedule->spill, slot);
        *swapping_ns += *swapping_ns ? uv_hrtime() - start_ns : 0;
    } else {
        pool_give(&schedule->spill.pool, slot->block, &executor->turn.stream, 0);
        slot->block = NULL;
    }
    return status;
}

ad_status provision_job(struct executor *executor, const struct job *job,
                        const struct demand *demand, struct error *error)
{
    struct schedule *schedule = &executor->worker->schedule;
    struct slot *absent[PROGRAM_MAX_OPERANDS];
    int count = 0;
    for (int i = 0; i < job->access_count; i++) {
        struct slot *slot = slot_at(&schedule->slots, job, i);
        if (!slot)
            continue;
        slot->visitor = job->queue;
        if (!slot->block && !slot->is_moving) {
            slot->is_moving = true;
            absent[count++] = slot;
        }
    }

    const uint64_t bytes = demand->new_bytes + demand->spilled_bytes;
    uint64_t swapping_ns = 0;
    if (demand->lacking_bytes)
        spill_begin_swap(&schedule->spill, job->queue, bytes, schedule->now_ns);
    ad_status status = make_room(executor, bytes, demand->lacking_bytes, &swapping_ns, error);
    for (int i = 0; i < count; i++) {
        if (status == AD_OK)
            status = bring_in(executor, absent[i], job->queue->share, &swapping_ns, error);
        absent[i]->is_moving = false;
    }
    if (status != AD_OK) /* else what is left is for its workspace */
        reserve(executor, 0);
    if (demand->lacking_bytes)
        spill_end_swap(&schedule->spill, bytes, swapping_ns);
    return status;
}

/* Reserves a block for the present call, unless its job came with enough. */
static ad_status reserve_workspace(struct executor *executor, uint64_t bytes, struct error *error)
{
    const struct spill *spill = spill_of(executor);
    if (bytes <= executor->reserved_bytes)
        return AD_OK;
    reserve(executor, 0);
    uint64_t unused = 0;
    const uint64_t room = spill_room(spill), lacking = bytes > room ? bytes - room : 0;
    if (lacking == 0 || may_spill(spill, lacking))
        return make_room(executor, bytes, lacking, &unused, error);

    if (bytes <= spill->pool.limit && spill->figures.bytes + lacking <= spill->limit) {
        executor->missed_bytes = bytes;
        const struct block *block;
        TAILQ_FOREACH (block, &executor->workspace, by_age)
            executor->missed_bytes += block->bytes;
    }
    return error_set(error, AD_ERROR_MEMORY,
                     "out of memory: it needs %s more to work in and the limit leaves %s; release "
                     "some arrays and compute it again",
                     text_bytes(bytes).text, text_bytes(room).text);
}

ad_status provision_workspace(struct routine_memory *self, size_t bytes, void **memory,
                              struct error *error)
{
    struct executor *executor = (struct executor *)self;
    struct block *block = NULL;
    lock(executor);
    const uint64_t size = bytes > spill_of(executor)->pool.limit ? bytes : size_class(bytes);
    ad_status status = reserve_workspace(executor, size, error);
    if (status == AD_OK)
        status = take_block(executor, size, &block, error);
    if (status == AD_OK) {
        TAILQ_INSERT_TAIL(&executor->workspace, block, by_age);
        *memory = block->memory;
    }
    worker_stand_aside(executor);
    unlock(executor);
    return status;
}

void provision_return_workspace(struct executor *executor)
{
    struct schedule *schedule = &executor->worker->schedule;
    for (struct block *block; (block = TAILQ_FIRST(&executor->workspace));) {
        TAILQ_REMOVE(&executor->workspace, block, by_age);
        pool_give(&schedule->spill.pool, block, &executor->turn.stream, schedule_now_ms(schedule));
    }
    reserve(executor, 0);
}
