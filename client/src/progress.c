#include "client/src/progress.h"

#include "client/src/chain.h"
#include "client/src/clock.h"
#include "client/src/session.h"

void ad_set_progress(ad_session *session, ad_progress *progress, void *context)
{
    if (!session)
        return;
    session_lock(session);
    session->watcher = (struct watcher){progress, context};
    session_unlock(session);
}

ad_status progress_start(struct progress *progress, bool is_upload, size_t bytes)
{
    if (bytes <= WIRE_MAX_CHUNK)
        progress->watcher.report = NULL;
    progress->transfer = (ad_transfer){.is_upload = is_upload, .bytes = bytes};
    return progress_advance(progress, 0);
}

ad_status progress_advance(struct progress *progress, size_t bytes)
{
    ad_transfer *transfer = &progress->transfer;
    if (!progress->watcher.report)
        return AD_OK;
    const int64_t now = clock_now();
    if (transfer->bytes_done == 0 && (bytes == 0 || !transfer->is_upload))
        progress->start_ns = now;
    transfer->bytes_done += bytes;
    transfer->seconds = (double)(now - progress->start_ns) * 1e-9;
    if (progress->watcher.report(progress->watcher.context, transfer))
        return AD_OK;
    return error_set(chain_error(), AD_ERROR_INTERRUPTED, "the transfer was interrupted");
}

void progress_end(struct progress *progress)
{
    if (!progress->watcher.report)
        return;
    const struct error outcome = *chain_error(); /* the watcher may call the library */
    progress->transfer.has_ended = true;
    progress->watcher.report(progress->watcher.context, &progress->transfer);
    *chain_error() = outcome;
}
