/* Getting a slate (see proto/slate.h) for a session that reads many small results. */
#ifndef CLIENT_SLATE_H
#define CLIENT_SLATE_H

#include "client/src/request.h"

#include <arrayd.h>

/* Zero it to start. Under the connection's lock. */
struct slate_order {
    unsigned small_reads;
    struct request request;
};

/* Call before each download, with the lock. It never waits. */
void slate_note_download(ad_session *session, size_t bytes);

#endif
