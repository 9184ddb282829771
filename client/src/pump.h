/* Keeps several chunks of a transfer on their way at once. Any thread. Failures go to chain_error.
 */
#ifndef CLIENT_PUMP_H
#define CLIENT_PUMP_H

#include "client/src/transfer.h"

/* Fills or reads the parts in turn. They are of one session, and there is at least one. Those above
 * a chunk are contiguous, and the caller has entered the window for them. */
ad_status pump_run(const struct part *parts, size_t count, bool upward, const struct wait *wait);

#endif
