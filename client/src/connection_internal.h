/* What connection.c, connection_io.c and connection_wait.c share. */
#ifndef CLIENT_CONNECTION_INTERNAL_H
#define CLIENT_CONNECTION_INTERNAL_H

#include "client/src/connection.h"

static inline bool connection_has_failed(const struct connection *connection)
{
    return connection->failure.status != AD_OK;
}

static inline bool connection_can_send(const struct connection *connection)
{
    return connection->sent < connection->committed && connection->channel.socket >= 0 &&
           (!connection->recovery.stream.is_on ||
            recovery_unconfirmed(connection) < BACKLOG_MOST_BYTES);
}

/* Async-signal-safe, and needs no lock. */
void connection_wake_poller(struct connection *connection);

/* After an accident the session can be renewed. One that the daemon ends on purpose stays ended. */
void connection_end_stream(struct connection *connection, ad_status status, const char *reason,
                           bool is_accident);

#endif
