/* The slate (see proto/slate.h) of a session that reads many small results. These need the
 * connection's lock, and never wait. */
#ifndef CLIENT_SLATE_H
#define CLIENT_SLATE_H

#include "client/src/request.h"

#include <arrayd.h>

/* Zero it to start. */
struct slate_order {
    unsigned small_reads;
    struct request request;
};

/* Call before each download. */
void slate_note_download(ad_session *session, size_t bytes);

/* For the poller, after each poll: delivers a new entry. It lets the daemon hold responses back for
 * as long as spinning finds the results. */
void slate_look(struct connection *connection, bool came_soon);

/* Call before each wait. One result can hide another, so with several requests nothing is held. */
void slate_allow_for_others(struct connection *connection);

#endif
