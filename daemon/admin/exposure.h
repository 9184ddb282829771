/* Which addresses the daemon may listen at. */
#ifndef DAEMON_ADMIN_EXPOSURE_H
#define DAEMON_ADMIN_EXPOSURE_H

#include "proto/address.h"

#include <sys/socket.h>

/* Why a tcp:// or tls:// listener may not have this name, or NULL. */
const char *exposure_fault(const struct address *address, const struct sockaddr *name,
                           bool allows_remote);

/* The same for a setting. A host's name passes, since this resolves none. */
ad_status exposure_check(const struct address *address, bool allows_remote, struct error *error);

#endif
