#include "daemon/session/window.h"

#include "daemon/session/session.h"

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

/* Not on the loop: it takes the file's lock, which a client's own `write` holds for as long as the
 * source takes to read. */
static void free_pages(void *argument)
{
    struct window *window = argument;
    madvise(window->bytes, WINDOW_BYTES, MADV_REMOVE);
    window->is_cleared = true;
    uv_async_send(&window->windows->cleared);
}

static void start_clearing(struct window *window)
{
    window->is_cleared = false;
    if (uv_thread_create(&window->clearer, free_pages, window) != 0) {
        note_use(window);
        return;
    }
    window->is_clearing = true;
    LIST_INSERT_HEAD(&window->windows->clearing, window, clearing_link);
    session_hold(window->session);
    session_regulate(window->session);
}

static void close_if_stopped(struct windows *windows)
{
    if (uv_is_closing((uv_handle_t *)&windows->idleness) && LIST_EMPTY(&windows->clearing))
        uv_close((uv_handle_t *)&windows->cleared, NULL);
}

static void on_cleared(uv_async_t *cleared)
{
    struct windows *windows = cleared->data;
    for (struct window *window = LIST_FIRST(&windows->clearing), *next; window; window = next) {
        next = LIST_NEXT(window, clearing_link);
        if (!window->is_cleared)
            continue;
        uv_thread_join(&window->clearer);
        window->is_clearing = false;
        LIST_REMOVE(window, clearing_link);
        session_drop(window->session);
    }
    close_if_stopped(windows);
}

/* One window at a time, so that few threads are clearing at once. */
static void on_idleness(uv_timer_t *idleness)
{
    struct windows *windows = idleness->data;
    struct window *window = TAILQ_FIRST(&windows->recent);
    const uint64_t now = uv_now(idleness->loop);
    const bool is_due = window && window->idle_at_ms <= now;
    if (is_due && (window->session->submitter.jobs > 0 || window->is_clearing)) {
        note_use(window);
    } else if (is_due) {
        cool(window);
        if (window->is_resting)
            start_clearing(window);
    }
    window = TAILQ_FIRST(&windows->recent);
    if (window)
        uv_timer_start(idleness, on_idleness,
                       window->idle_at_ms > now ? window->idle_at_ms - now : 1, 0);
}

ad_status windows_start(struct windows *windows, uv_loop_t *loop, const struct registry *registry,
                        struct error *error)
{
    const int result = uv_async_init(loop, &windows->cleared, on_cleared);
    if (result != 0)
        return error_set(error, AD_ERROR_MEMORY, "cannot start: %s", uv_strerror(result));
    TAILQ_INIT(&windows->recent);
    uv_timer_init(loop, &windows->idleness);
    windows->idleness.data = windows->cleared.data = windows;
    return pinning_start(&windows->pinning, loop, registry, error);
}

void windows_stop(struct windows *windows)
{
    if (windows->idleness.data) {
        uv_close((uv_handle_t *)&windows->idleness, NULL);
        close_if_stopped(windows);
    }
    pinning_stop(&windows->pinning);
}

void windows_free(struct windows *windows)
{
    pinning_free(&windows->pinning);
}

ad_status window_open(struct window *window, struct session *session, int *descriptor,
                      struct error *error)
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
    *window =
        (struct window){.bytes = bytes, .windows = &session->service->windows, .session = session};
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
