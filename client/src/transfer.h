/* Moves an array's bytes between the host and the daemon, several chunks at a time. Any thread.
 * Failures go to chain_error. */
#ifndef CLIENT_TRANSFER_H
#define CLIENT_TRANSFER_H

#include "client/src/array.h"

/* All the bytes in memory, or else a function that fills or takes one chunk after another. Chunks
 * hold whole elements. The function runs on the calling thread, without any lock. */
struct host_side {
    char *memory;
    ad_status (*stream)(void *context, char *chunk, size_t bytes, struct error *error);
    void *context;
};

struct part {
    ad_array *array;
    struct host_side host;
};

/* Like array_call of `asarray`, at any size. The call needs everything but its bytes. Without a
 * window it returns once they are sent, and a failure may show only when the array is read. */
ad_array *transfer_upload(ad_session *session, struct call *call, const struct host_side *source);

/* `x` has passed array_require. The target is not touched after this returns. */
ad_status transfer_download(ad_array *x, const struct host_side *target);

/* The same for one or more arrays of one session, without a round trip for each. */
ad_status transfer_download_many(size_t count, ad_array *const *arrays, void *const *targets);

#endif
