#include "daemon/session/window.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    IDLE_MS = 3000,
    WORTH_PINNING_BYTES = 4 * PIN_BYTES,
};

static void on_idleness(uv_timer_t *idleness);

static void leave_list(struct window *window)
{
    if (window->idle_at_ms)
        TAILQ_REMOVE(&window->windows->recent, window, link);
    window->idle_at_ms = 0;
}

static void note_use(struct window *window)
{
    struct windows *windows = window->windows;
    leave_list(window);
    window->idle_at_ms = uv_now(windows->idleness.loop) + IDLE_MS;
    TAILQ_INSERT_TAIL(&windows->recent, window, link);
    if (!uv_is_active((uv_handle_t *)&windows->idleness))
        uv_timer_start(&windows->idleness, on_idleness, IDLE_MS, 0);
}

static void cool(struct window *window)
{
    leave_list(window);
    pin_retire(window->pin);
    window->pin = NULL;
    window->moved_bytes = 0;
}

/* One window at a time, since freeing its pages takes up to a millisecond or two. */
static void on_idleness(uv_timer_t *idleness)
{
    struct windows *windows = idleness->data;
    struct window *window = TAILQ_FIRST(&windows->recent);
    const uint64_t now = uv_now(idleness->loop);
    if (window && window->idle_at_ms <= now && window->submitter->jobs > 0) {
        note_use(window);
    } else if (window && window->idle_at_ms <= now) {
        cool(window);
        if (window->is_resting)
            madvise(window->bytes, WINDOW_BYTES, MADV_REMOVE);
    }
    window = TAILQ_FIRST(&windows->recent);
    if (window)
        uv_timer_start(idleness, on_idleness,
                       window->idle_at_ms > now ? window->idle_at_ms - now : 1, 0);
}

ad_status windows_start(struct windows *windows, uv_loop_t *loop, const struct registry *registry,
                        struct error *error)
{
    TAILQ_INIT(&windows->recent);
    uv_timer_init(loop, &windows->idleness);
    windows->idleness.data = windows;
    return pinning_start(&windows->pinning, loop, registry, error);
}

void windows_stop(struct windows *windows)
{
    if (windows->idleness.data)
        uv_close((uv_handle_t *)&windows->idleness, NULL);
    pinning_stop(&windows->pinning);
}

void windows_free(struct windows *windows)
{
    pinning_free(&windows->pinning);
}

ad_status window_open(struct window *window, struct windows *windows,
                      const struct submitter *submitter, int *descriptor, struct error *error)
{
    if (window->bytes)
        return error_set(error, AD_ERROR_VALUE, "the session already has its window");

    void *bytes = MAP_FAILED;
    *descriptor = memfd_create("arrayd-window", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*descriptor >= 0 && ftruncate(*descriptor, WINDOW_BYTES) == 0 &&
        fcntl(*descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        bytes = mmap(NULL, WINDOW_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, *descriptor, 0);
    if (bytes == MAP_FAILED) {
        const int cause = errno;
        if (*descriptor >= 0)
            close(*descriptor);
        return error_set(error, AD_ERROR_MEMORY, "cannot make a window: %s", strerror(cause));
    }
    madvise(bytes, WINDOW_BYTES, MADV_DONTFORK);
    *window = (struct window){.bytes = bytes, .windows = windows, .submitter = submitter};
    return AD_OK;
}

void window_close(struct window *window)
{
    cool(window);
    if (window->bytes)
        munmap(window->bytes, WINDOW_BYTES);
}

ad_status window_range(struct window *window, const struct device *device, uint64_t offset,
                       uint64_t length, void **bytes, struct error *error)
{
    if (!window->bytes)
        return error_set(error, AD_ERROR_VALUE, "the session has no window; ask for one first");
    if (offset > WINDOW_BYTES || length > WINDOW_BYTES - offset)
        return error_set(error, AD_ERROR_VALUE, "the range is outside the window of %d bytes",
                         WINDOW_BYTES);
    window_set_resting(window, false);
    window->moved_bytes += length;
    if (!window->pin && window->moved_bytes > WORTH_PINNING_BYTES)
        window->pin = pin_take(&window->windows->pinning, device, window->bytes);
    char *pinned = offset + length <= PIN_BYTES ? pin_bytes(window->pin) : NULL;
    *bytes = (pinned ? pinned : window->bytes) + offset;
    return AD_OK;
}

void window_set_resting(struct window *window, bool is_resting)
{
    window->is_resting = is_resting;
    if (window->bytes)
        note_use(window);
}
