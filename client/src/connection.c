#include "client/src/connection.h"

#include "client/src/clock.h"
#include "client/src/platform.h"
#include "client/src/request.h"
#include "client/src/slate.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct wait_host *wait_host;

void connection_set_host(const struct wait_host *host)
{
    wait_host = host;
}

static ad_status open_wake_pipe(struct connection *connection, struct error *error)
{
    if (platform_pipe(connection->wake))
        return AD_OK;
    return error_set(error, AD_ERROR_CONNECTION, "cannot make a pipe: %s", strerror(errno));
}

static void close_descriptors(struct connection *connection)
{
    channel_close(&connection->channel);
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

void connection_free(struct connection *connection)
{
    close_descriptors(connection);
    if (connection->slate)
        munmap(connection->slate, sizeof *connection->slate);
    reader_free(&connection->reader);
    free(connection->input);
    writer_free(&connection->output);
    pthread_cond_destroy(&connection->changed);
    pthread_mutex_destroy(&connection->lock);
}

static void wake_poller(struct connection *connection)
{
    /* A full pipe wakes it as well. */
    const ssize_t written = write(connection->wake[1], "", 1);
    (void)written;
}

struct wait connection_begin_wait(struct connection *connection)
{
    return (struct wait){atomic_load(&connection->interrupts), CLOCK_NEVER, false};
}

void connection_interrupt(struct connection *connection)
{
    const int saved = errno;
    atomic_fetch_add(&connection->interrupts, 1);
    wake_poller(connection);
    errno = saved;
}

static bool has_failed(const struct connection *connection)
{
    return connection->failure.status != AD_OK;
}

static void clear_output(struct connection *connection)
{
    connection->sent = connection->committed = connection->revocable = 0;
    writer_truncate(&connection->output, 0);
}

void connection_fail(struct connection *connection, const struct error *cause)
{
    if (has_failed(connection))
        return;
    connection->failure = *cause;
    clear_output(connection);
    request_fail_all(connection);
    /* A socket that is being polled must keep its number, so the poller closes it. */
    if (connection->polling)
        wake_poller(connection);
    else
        channel_close(&connection->channel);
    pthread_cond_broadcast(&connection->changed);
}

static void lose(struct connection *connection, ad_status status, const char *reason)
{
    struct error cause;
    error_format(&cause, status, "lost the daemon at %s: %s", connection->address, reason);
    connection_fail(connection, &cause);
}

void connection_restart(struct connection *connection, const struct channel *channel)
{
    channel_abandon(&connection->channel);
    close_descriptors(connection);
    connection->channel = *channel;
    connection->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    connection->polling = false;
    connection->slate = NULL;
    connection->slate_mark = 0;
    connection->is_watching = false;
    connection->requests = NULL;
    connection->unwanted_responses = 0;
    connection->input_size = 0;
    clear_output(connection);

    struct error error;
    struct reader reader;
    if (open_wake_pipe(connection, &error) != AD_OK) {
        connection_fail(connection, &error);
    } else if (!reader_init(&reader)) {
        lose(connection, AD_ERROR_CONNECTION, "out of host memory");
    } else {
        reader_free(&connection->reader);
        connection->reader = reader;
    }
}

ad_status connection_commit(struct connection *connection, struct error *error)
{
    connection->revocable = 0;
    if (!has_failed(connection) && !connection->output.failed) {
        connection->committed = connection->output.size;
        return AD_OK;
    }
    writer_truncate(&connection->output, connection->committed);
    if (!has_failed(connection))
        return error_set(error, AD_ERROR_MEMORY, "out of host memory for a message");
    *error = connection->failure;
    return error->status;
}

static void deliver_messages(struct connection *connection)
{
    size_t start = 0;
    while (start < connection->input_size && !has_failed(connection)) {
        struct message message;
        struct error error;
        size_t used;
        if (reader_next(&connection->reader, connection->input + start,
                        connection->input_size - start, &message, &used, &error) != AD_OK ||
            (used && request_deliver(connection, &message, &error) != AD_OK))
            lose(connection, error.status, error.text);
        if (!used)
            break;
        start += used;
    }
    connection->input_size -= start;
    if (start)
        memmove(connection->input, connection->input + start, connection->input_size);
}

static bool receive_once(struct connection *connection)
{
    if (has_failed(connection))
        return false;
    const ssize_t count =
        channel_receive(&connection->channel, connection->input + connection->input_size,
                        WIRE_MAX_MESSAGE - connection->input_size, &connection->descriptor);
    if (count > 0) {
        connection->is_lively = true;
        connection->input_size += (size_t)count;
        deliver_messages(connection);
        if (connection->polling)
            wake_poller(connection);
    } else if (count == 0 || errno != EAGAIN) {
        lose(connection, AD_ERROR_CONNECTION,
             channel_cause(&connection->channel, count == 0 ? 0 : errno));
    }
    return count > 0;
}

/* Returns whether anything came. */
static bool receive(struct connection *connection)
{
    const bool came = receive_once(connection);
    while (connection->channel.has_input && receive_once(connection))
        continue;
    return came;
}

void connection_push(struct connection *connection)
{
    struct writer *output = &connection->output;
    connection->revocable = 0;
    if (connection->sent == connection->committed)
        return;
    const ssize_t count = channel_send(&connection->channel, output->data + connection->sent,
                                       connection->committed - connection->sent);
    if (count < 0 && errno != EAGAIN) {
        const int cause = errno;
        while (receive(connection)) /* the daemon may have said why */
            continue;
        if (!has_failed(connection))
            lose(connection, AD_ERROR_CONNECTION, channel_cause(&connection->channel, cause));
        return;
    }
    if (count > 0) {
        connection->is_lively = true;
        connection->sent += (size_t)count;
        connection->sent_ever += (size_t)count;
    }

    const size_t left = connection->committed - connection->sent;
    if (left <= connection->sent) {
        memmove(output->data, output->data + connection->sent, left);
        writer_truncate(output, left);
        connection->committed = left;
        connection->sent = 0;
    }
    if (left && connection->polling && !connection->polling_output)
        wake_poller(connection);
}

static struct pollfd socket_watch(const struct connection *connection)
{
    return (struct pollfd){.fd = connection->channel.socket,
                           .events = connection->sent < connection->committed ? POLLIN | POLLOUT
                                                                              : POLLIN};
}

/* Returns whether a watch is ready or the slate has changed. A poll slows the core's other hardware
 * thread, which may be the daemon's, so they thin out as the wait goes on. */
static bool spin(struct connection *connection, const struct slate *slate, struct pollfd watches[2])
{
    enum { THINNING = 16, LONGEST_GAP_NS = 2000, LONGEST_GAP_BESIDE_SLATE_NS = 8000 };
    const uint64_t longest_ns = slate ? LONGEST_GAP_BESIDE_SLATE_NS : LONGEST_GAP_NS;
    struct spin *spin = &connection->spin;
    if (!spin_begin(spin))
        return false;
    for (const uint64_t start_ns = spin->now_ns; poll(watches, 2, 0) <= 0;) {
        const uint64_t gap_ns = (spin->now_ns - start_ns) / THINNING;
        const uint64_t next_ns = spin->now_ns + (gap_ns < longest_ns ? gap_ns : longest_ns);
        do {
            if (slate && slate_mark(slate) != connection->slate_mark)
                return true;
            if (!spin_goes_on(spin))
                return false;
        } while (spin->now_ns < next_ns);
    }
    return true;
}

static void poll_for_all(struct connection *connection, int64_t deadline)
{
    struct pollfd watches[2] = {socket_watch(connection), {connection->wake[0], POLLIN, 0}};
    const struct slate *slate = connection->slate;
    const bool spins = connection->is_lively, may_sleep = !connection->is_watching;
    connection->is_lively = false;
    connection->polling = true;
    connection->polling_output = watches[0].events & POLLOUT;
    pthread_mutex_unlock(&connection->lock);

    const bool came_soon = spins && spin(connection, slate, watches);
    if (!came_soon && may_sleep)
        poll(watches, 2, wait_host ? HOST_TICK_MILLISECONDS : clock_timeout(deadline));
    char wakes[64];
    while (watches[1].revents && read(watches[1].fd, wakes, sizeof wakes) == sizeof wakes)
        continue;

    pthread_mutex_lock(&connection->lock);
    connection->polling = false;
    if (has_failed(connection))
        channel_close(&connection->channel);
    if (slate)
        slate_look(connection, came_soon);
    if (watches[0].revents & ~POLLOUT)
        receive(connection);
    pthread_cond_broadcast(&connection->changed);
}

static void await_poller(struct connection *connection)
{
    if (!wait_host) {
        pthread_cond_wait(&connection->changed, &connection->lock);
        return;
    }
    const int64_t end = clock_now() + HOST_TICK_MILLISECONDS * (int64_t)1000000;
    platform_wait_until(&connection->changed, &connection->lock, end);
}

static bool let_host_attend(struct connection *connection)
{
    pthread_mutex_unlock(&connection->lock);
    const bool goes_on = wait_host->attend();
    pthread_mutex_lock(&connection->lock);
    return goes_on;
}

static void await_change(struct connection *connection, const struct wait *wait)
{
    if (clock_timeout(wait->deadline) == 0) {
        lose(connection, AD_ERROR_CONNECTION, "it does not answer");
    } else if (wait->exclusive) {
        struct pollfd watch = socket_watch(connection);
        poll(&watch, 1, clock_timeout(wait->deadline));
        receive(connection);
    } else if (connection->polling) {
        await_poller(connection);
    } else {
        poll_for_all(connection, wait->deadline);
    }
}

ad_status connection_check(struct connection *connection, const struct wait *wait,
                           struct error *error)
{
    if (has_failed(connection)) {
        *error = connection->failure;
        return error->status;
    }
    if (!wait->exclusive && atomic_load(&connection->interrupts) != wait->interrupts)
        return error_set(error, AD_ERROR_INTERRUPTED, "the wait was interrupted");
    return AD_OK;
}

static ad_status wait_until(struct connection *connection, const struct wait *wait,
                            uint64_t sent_ever, const bool *pending, struct error *error)
{
    for (;;) {
        slate_allow_for_others(connection);
        connection_push(connection);
        if (connection->sent_ever >= sent_ever && !*pending)
            return AD_OK;
        const ad_status status = connection_check(connection, wait, error);
        if (status != AD_OK)
            return status;
        if (!wait_host || wait->exclusive || !wait_host->will_sleep())
            await_change(connection, wait);
        else if (!let_host_attend(connection))
            return error_set(error, AD_ERROR_INTERRUPTED, "the wait was interrupted");
    }
}

ad_status connection_flush(struct connection *connection, const struct wait *wait,
                           struct error *error)
{
    const uint64_t end = connection->sent_ever + (connection->committed - connection->sent);
    return wait_until(connection, wait, end, &(const bool){false}, error);
}

ad_status connection_await(struct connection *connection, const struct wait *wait,
                           const bool *pending, struct error *error)
{
    return wait_until(connection, wait, 0, pending, error);
}
