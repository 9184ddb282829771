/* The tls:// kind of channel. */
#ifndef CLIENT_CHANNEL_TLS_H
#define CLIENT_CHANNEL_TLS_H

#include "client/src/channel.h"

/* Starts TLS on a channel whose socket has just connected. A failure closes it. */
ad_status channel_start_tls(struct channel *channel, const char *token,
                            const struct patience *patience, struct error *error);

#endif
