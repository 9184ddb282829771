#include "daemon/memory/pinning.h"

#include <sys/mman.h>

enum { RETRY_MS = 50 };

static void forget(struct pin *pin)
{
    munmap(pin->bytes, PIN_BYTES);
    pin->pinning = NULL;
}

static void run_task(void *argument)
{
    struct pinning *pinning = argument;
    const struct pin *pin = pinning->task;
    const struct worker *worker = &pin->device->worker;
    const bool pins = pin->state == PIN_WANTED;
    if (!pins)
        worker->backend->unpin(worker->ordinal, pin->bytes);
    pinning->has_pinned = pins && worker->backend->pin(worker->ordinal, pin->bytes, PIN_BYTES);
    uv_async_send(&pinning->done);
}

static bool is_quiet(const struct registry *registry)
{
    for (int i = 0; i < registry->list.count; i++)
        if (registry->devices[i]->worker.backend->pin && registry->devices[i]->jobs > 0)
            return false;
    return true;
}

static void on_patience(uv_timer_t *patience);

static void advance(struct pinning *pinning)
{
    for (int i = 0; i < MOST_PINS && !pinning->task && !pinning->is_stopping; i++) {
        struct pin *pin = &pinning->pins[i];
        if (!pin->pinning || (!pin->is_retired && pin->state != PIN_WANTED))
            continue;
        if (pin->is_retired && pin->state != PIN_HELD) {
            forget(pin);
            continue;
        }
        pinning->task = pin;
        if ((pin->is_retired && !is_quiet(pinning->registry)) ||
            uv_thread_create(&pinning->thread, run_task, pinning) != 0) {
            pinning->task = NULL;
            uv_timer_start(&pinning->patience, on_patience, RETRY_MS, 0);
        }
    }
}

static void on_patience(uv_timer_t *patience)
{
    advance(patience->data);
}

static void on_done(uv_async_t *done)
{
    struct pinning *pinning = done->data;
    struct pin *pin = pinning->task;
    uv_thread_join(&pinning->thread);
    pinning->task = NULL;
    pin->state = pinning->has_pinned ? PIN_HELD : PIN_REFUSED;
    if (pinning->is_stopping)
        uv_close((uv_handle_t *)done, NULL);
    advance(pinning);
}

ad_status pinning_start(struct pinning *pinning, uv_loop_t *loop, const struct registry *registry,
                        struct error *error)
{
    const int result = uv_async_init(loop, &pinning->done, on_done);
    if (result != 0)
        return error_set(error, AD_ERROR_MEMORY, "cannot start: %s", uv_strerror(result));
    uv_timer_init(loop, &pinning->patience);
    pinning->done.data = pinning->patience.data = pinning;
    pinning->registry = registry;
    return AD_OK;
}

void pinning_stop(struct pinning *pinning)
{
    pinning->is_stopping = true;
    if (!pinning->registry)
        return;
    uv_close((uv_handle_t *)&pinning->patience, NULL);
    if (!pinning->task)
        uv_close((uv_handle_t *)&pinning->done, NULL);
}

void pinning_free(struct pinning *pinning)
{
    for (struct pin *pin = pinning->pins; pin < pinning->pins + MOST_PINS; pin++) {
        if (pin->pinning && pin->state == PIN_HELD)
            pin->device->worker.backend->unpin(pin->device->worker.ordinal, pin->bytes);
        if (pin->pinning)
            forget(pin);
    }
}

struct pin *pin_take(struct pinning *pinning, const struct device *device, void *shared)
{
    struct pin *pin = pinning->pins;
    if (!device->worker.backend->pin)
        return NULL;
    while (pin->pinning)
        if (++pin == pinning->pins + MOST_PINS)
            return NULL;

    /* With an old size of 0 this maps the same pages again. */
    void *bytes = mremap(shared, 0, PIN_BYTES, MREMAP_MAYMOVE);
    if (bytes == MAP_FAILED)
        return NULL;
    *pin = (struct pin){pinning, device, bytes, PIN_WANTED, false};
    advance(pinning);
    return pin;
}

void pin_retire(struct pin *pin)
{
    if (!pin)
        return;
    pin->is_retired = true;
    advance(pin->pinning);
}
