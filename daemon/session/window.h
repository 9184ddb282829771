/* Memory that the daemon shares with one local client for array bytes. The client can change it at
 * any moment, so nothing in it is ever interpreted. The start of a busy window is pinned, and an
 * idle one gives back its pin and, if the client allows, its pages. Loop thread only. */
#ifndef DAEMON_SESSION_WINDOW_H
#define DAEMON_SESSION_WINDOW_H

#include "daemon/memory/pinning.h"

enum { WINDOW_BYTES = 16 << 20 };

/* Zero it to start. */
struct window {
    char *bytes; /* NULL until it is opened */
    struct windows *windows;
    struct session *session;
    struct pin *pin;
    uint64_t moved_bytes; /* since it was last idle */
    bool is_resting;      /* the client needs nothing that is in it */
    uint64_t idle_at_ms;  /* 0 unless it is in the list */
    TAILQ_ENTRY(window) link;

    bool is_clearing; /* a thread is freeing its pages, so the session's messages must wait */
    _Atomic bool is_cleared;
    uv_thread_t clearer;
    LIST_ENTRY(window) clearing_link;
};

struct windows {
    struct pinning pinning;
    TAILQ_HEAD(, window) recent; /* the longest unused first */
    uv_timer_t idleness;
    LIST_HEAD(, window) clearing;
    uv_async_t cleared;
};

/* As for pinning_start and its companions. */
ad_status windows_start(struct windows *windows, uv_loop_t *loop, const struct registry *registry,
                        struct error *error);
void windows_stop(struct windows *windows);
void windows_free(struct windows *windows);

/* Gives a descriptor for the client, sealed so that it cannot shrink the memory under us. */
ad_status window_open(struct window *window, struct session *session, int *descriptor,
                      struct error *error);

/* The session has no job, and nobody holds it. */
void window_close(struct window *window);

/* Finds the bytes for a copy to or from the device, which must be submitted before the loop goes
 * on. Ends a rest. */
ad_status window_range(struct window *window, const struct device *device, uint64_t offset,
                       uint64_t length, void **bytes, struct error *error);

/* While it rests, a window's bytes may turn to zeros. */
void window_set_resting(struct window *window, bool is_resting);

#endif
