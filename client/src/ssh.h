/* A channel through the user's own ssh to `arrayctl proxy` on another machine. */
#ifndef CLIENT_SSH_H
#define CLIENT_SSH_H

#include "client/src/channel.h"

/* What the proxy writes once it has reached its daemon. A login script may write before it. */
#define SSH_GREETING "\001arrayd proxy 1\n"

/* How long to allow for opening, which is longer where ssh can prompt. */
int ssh_seconds(void);

/* As channel_open. */
ad_status ssh_open(struct channel *channel, const struct route *route,
                   const struct patience *patience, struct error *error);

#endif
