/* The far end of ssh://. */
#ifndef CLI_PROXY_H
#define CLI_PROXY_H

#include "client/src/channel.h"

/* Joins standard input and output to a new connection to a daemon's Unix socket, until one ends. */
ad_status run_proxy(const struct route *route, struct error *error);

#endif
