/* Tells a session's watcher how one transfer goes. Only on the transfer's thread, without any lock.
 * Failures go to chain_error. */
#ifndef CLIENT_PROGRESS_H
#define CLIENT_PROGRESS_H

#include <arrayd.h>

struct watcher {
    ad_progress *report; /* NULL for none */
    void *context;
};

/* Zero it and set the watcher to start. */
struct progress {
    struct watcher watcher;
    ad_transfer transfer;
    int64_t start_ns;
};

/* These two fail if the watcher stops the transfer. Call progress_end whatever happens. */
ad_status progress_start(struct progress *progress, bool is_upload, size_t bytes);
ad_status progress_advance(struct progress *progress, size_t bytes);
void progress_end(struct progress *progress);

#endif
