/* Pins host memory, so that a GPU copies it directly. Pinning and unpinning may wait for a device,
 * so a thread does them. Unpinning can also stall a device, so it waits until none has a job.
 *
 * A pin is a second mapping of the same pages. So copies through the first never meet a range that
 * is being pinned or unpinned, and its owner need not wait to unmap it. Loop thread only. */
#ifndef DAEMON_MEMORY_PINNING_H
#define DAEMON_MEMORY_PINNING_H

#include "daemon/device/registry.h"

enum {
    PIN_BYTES = 8 << 20,
    MOST_PINS = 32, /* with those that wait to be unpinned */
};

struct pin {
    struct pinning *pinning; /* NULL if the place is free */
    const struct device *device;
    char *bytes;
    enum { PIN_WANTED, PIN_HELD, PIN_REFUSED } state;
    bool is_retired;
};

struct pinning {
    const struct registry *registry;
    struct pin pins[MOST_PINS];
    uv_timer_t patience;
    uv_async_t done;
    uv_thread_t thread;
    struct pin *task; /* the thread's, while there is one */
    bool has_pinned;  /* its result */
    bool is_stopping;
};

/* Stop it whether or not this succeeds, and free it once the loop has run dry. */
ad_status pinning_start(struct pinning *pinning, uv_loop_t *loop, const struct registry *registry,
                        struct error *error);
void pinning_stop(struct pinning *pinning);
void pinning_free(struct pinning *pinning);

/* Starts to pin the first PIN_BYTES of a shared mapping. NULL if the device has no use for that, or
 * too much is pinned. */
struct pin *pin_take(struct pinning *pinning, const struct device *device, void *shared);

/* Where to find the same bytes pinned, or NULL if they are not. Takes NULL. */
static inline char *pin_bytes(const struct pin *pin)
{
    return pin && pin->state == PIN_HELD ? pin->bytes : NULL;
}

/* No job may be using its bytes. Takes NULL. */
void pin_retire(struct pin *pin);

#endif
