/* How a connection begins, fails and begins again. */
#include "client/src/connection_internal.h"
#include "client/src/platform.h"
#include "client/src/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static ad_status open_wake_pipe(struct connection *connection, struct error *error)
{
    if (platform_pipe(connection->wake))
        return AD_OK;
    return error_set(error, AD_ERROR_CONNECTION, "cannot make a pipe: %s", strerror(errno));
}

static void close_descriptors(struct connection *connection)
{
    channel_close(&connection->channel);
    channel_close(&connection->retired);
    descriptor_close(&connection->descriptor);
    descriptor_close(&connection->wake[0]);
    descriptor_close(&connection->wake[1]);
}

ad_status connection_init(struct connection *connection, const char *address, struct error *error)
{
    /* Room for the longest message is taken now, so that none can fail to fit later. */
    *connection = (struct connection){.lock = PTHREAD_MUTEX_INITIALIZER,
                                      .changed = PTHREAD_COND_INITIALIZER,
                                      .address = address,
                                      .channel = CHANNEL_CLOSED,
                                      .retired = CHANNEL_CLOSED,
                                      .descriptor = -1,
                                      .input = malloc(WIRE_MAX_MESSAGE),
                                      .wake = {-1, -1},
                                      .spin.style = spin_style_for(platform_core_count())};
    if (!connection->input || !reader_init(&connection->reader)) {
        free(connection->input);
        return error_set(error, AD_ERROR_MEMORY, "out of host memory");
    }
    const ad_status status = open_wake_pipe(connection, error);
    if (status != AD_OK)
        connection_free(connection);
    return status;
}

static void unmap_slate(const struct connection *connection)
{
    if (connection->slate)
        munmap(connection->slate, sizeof *connection->slate);
}

void connection_free(struct connection *connection)
{
    close_descriptors(connection);
    unmap_slate(connection);
    backlog_free(&connection->recovery.stream.backlog);
    reader_free(&connection->reader);
    free(connection->input);
    writer_free(&connection->output);
    pthread_cond_destroy(&connection->changed);
    pthread_mutex_destroy(&connection->lock);
}

void connection_wake_poller(struct connection *connection)
{
    /* A full pipe wakes it as well. */
    const ssize_t written = write(connection->wake[1], "", 1);
    (void)written;
}

static void clear_output(struct connection *connection)
{
    connection->sent = connection->committed = connection->revocable = 0;
    writer_truncate(&connection->output, 0);
}

void connection_close_channel(struct connection *connection)
{
    /* A socket that is being polled must keep its number, so the poller closes it. */
    if (connection->polling && connection->retired.socket < 0) {
        connection->retired = connection->channel;
        connection->channel = CHANNEL_CLOSED;
        connection_wake_poller(connection);
    }
    channel_close(&connection->channel);
    pthread_cond_broadcast(&connection->changed);
}

void connection_fail(struct connection *connection, const struct error *cause)
{
    if (connection_has_failed(connection) && !connection->is_lost)
        return;
    connection->failure = *cause;
    connection->is_lost = false;
    clear_output(connection);
    backlog_free(&connection->recovery.stream.backlog);
    request_fail_all(connection);
    connection_close_channel(connection);
}

void connection_fail_for_now(struct connection *connection, const struct error *cause)
{
    if (connection_has_failed(connection))
        return;
    connection_fail(connection, cause);
    connection->is_lost = connection->is_renewable;
    if (!connection->is_lost || connection->is_renewing)
        return;
    connection->loss = *cause;
    connection->epoch++;
}

void connection_lose(struct connection *connection, const char *reason)
{
    struct error cause;
    error_format(&cause, AD_ERROR_CONNECTION, "session lost at %s, with its arrays: %s",
                 connection->address, reason);
    connection_fail_for_now(connection, &cause);
}

void connection_end_stream(struct connection *connection, ad_status status, const char *reason,
                           bool is_accident)
{
    const bool is_loss = is_accident && connection->is_renewable && !connection->is_renewing;
    struct error cause;
    if (connection->recovery.is_greeted)
        error_format(&cause, status, "lost the daemon at %s: %s%s", connection->address, reason,
                     is_loss ? " (session lost, with its arrays)" : "");
    else /* whoever is connecting names the address */
        error_format(&cause, status, "%s", reason);
    if (is_loss || connection->is_renewing)
        connection_fail_for_now(connection, &cause);
    else if (!connection_has_failed(connection))
        connection_fail(connection, &cause);
}

static void forget_stream(struct connection *connection)
{
    connection->slate = NULL;
    connection->slate_mark = 0;
    connection->is_watching = false;
    connection->requests = NULL;
    connection->unwanted_responses = 0;
    connection->input_size = 0;
    connection->landing = (struct landing){0};
    clear_output(connection);
    reader_restart(&connection->reader);
}

void connection_reopen(struct connection *connection)
{
    unmap_slate(connection);
    forget_stream(connection);
    connection->failure.status = AD_OK;
    connection->is_lost = false;
    connection->is_renewing = true;
}

void connection_restart(struct connection *connection, const struct channel *channel)
{
    close_descriptors(connection);
    connection->channel = *channel;
    connection->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    connection->polling = connection->is_renewing = false;
    forget_stream(connection);

    struct error error;
    if (open_wake_pipe(connection, &error) != AD_OK)
        connection_fail(connection, &error);
}
