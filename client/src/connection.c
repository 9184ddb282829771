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

static void wake_poller(struct connection *connection)
{
    /* A full pipe wakes it as well. */
    const ssize_t written = write(connection->wake[1], "", 1);
    (void)written;
}

struct wait connection_begin_wait(struct connection *connection)
{
    return (struct wait){
        .interrupts = connection->interrupts, .epoch = connection->epoch, .deadline = CLOCK_NEVER};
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

void connection_close_channel(struct connection *connection)
{
    /* A socket that is being polled must keep its number, so the poller closes it. */
    if (connection->polling && connection->retired.socket < 0) {
        connection->retired = connection->channel;
        connection->channel = CHANNEL_CLOSED;
        wake_poller(connection);
    }
    channel_close(&connection->channel);
    pthread_cond_broadcast(&connection->changed);
}

void connection_fail(struct connection *connection, const struct error *cause)
{
    if (has_failed(connection) && !connection->is_lost)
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
    if (has_failed(connection))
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

/* A session that the daemon ends on purpose stays ended. */
static void end_stream(struct connection *connection, ad_status status, const char *reason,
                       bool is_accident)
{
    const bool is_loss = is_accident && connection->is_renewable && !connection->is_renewing;
    struct error cause;
    error_format(&cause, status, "lost the daemon at %s: %s%s", connection->address, reason,
                 is_loss ? " (session lost, with its arrays)" : "");
    if (is_loss || connection->is_renewing)
        connection_fail_for_now(connection, &cause);
    else if (!has_failed(connection))
        connection_fail(connection, &cause);
}

/* `number` is as for channel_cause. */
static void note_drop(struct connection *connection, int number)
{
    const char *reason = channel_cause(&connection->channel, number);
    if (connection->recovery.stream.is_on)
        recovery_note_drop(connection, reason);
    else
        end_stream(connection, AD_ERROR_CONNECTION, reason, true);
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
    channel_abandon(&connection->channel);
    channel_abandon(&connection->retired);
    close_descriptors(connection);
    connection->channel = *channel;
    connection->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    connection->polling = connection->is_renewing = false;
    forget_stream(connection);

    struct error error;
    if (open_wake_pipe(connection, &error) != AD_OK)
        connection_fail(connection, &error);
}

ad_status connection_commit(struct connection *connection, struct error *error)
{
    const bool overflows = connection->channel.socket < 0 &&
                           connection->output.size - connection->sent > BACKLOG_MOST_BYTES;
    connection->revocable = 0;
    if (!has_failed(connection) && !connection->output.failed && !overflows) {
        connection->committed = connection->output.size;
        return AD_OK;
    }
    writer_truncate(&connection->output, connection->committed);
    if (has_failed(connection)) {
        *error = connection->failure;
        return error->status;
    }
    if (overflows)
        return error_set(error, AD_ERROR_CONNECTION,
                         "too much work waits for the connection to %s; read a result to reconnect",
                         connection->address);
    return error_set(error, AD_ERROR_MEMORY, "out of host memory for a message");
}

static void deliver_messages(struct connection *connection)
{
    size_t start = 0;
    while (start < connection->input_size && !has_failed(connection)) {
        struct message message;
        struct error error;
        size_t used;
        bool is_accident = false;
        if (reader_next(&connection->reader, connection->input + start,
                        connection->input_size - start, &message, &used, &error) != AD_OK ||
            (used && request_deliver(connection, &message, &is_accident, &error) != AD_OK))
            end_stream(connection, error.status, error.text, is_accident);
        if (!used)
            break;
        start += used;
    }
    connection->input_size -= start;
    if (start)
        memmove(connection->input, connection->input + start, connection->input_size);
    if (connection->input_size > 0)
        landing_consider(connection);
}

static bool receive_once(struct connection *connection)
{
    if (connection->channel.socket < 0)
        return false;
    const bool lands = landing_is_under_way(&connection->landing);
    const size_t room =
        landing_limit(&connection->landing, WIRE_MAX_MESSAGE - connection->input_size);
    const ssize_t count =
        lands ? landing_receive(connection)
              : channel_receive(&connection->channel, connection->input + connection->input_size,
                                room, &connection->descriptor);
    if (count > 0) {
        connection->is_lively = true;
        connection->input_size += lands ? 0 : (size_t)count;
        connection->recovery.stream.received += (size_t)count;
        deliver_messages(connection);
        if (connection->polling)
            wake_poller(connection);
    } else if (count == 0 || errno != EAGAIN) {
        note_drop(connection, count == 0 ? 0 : errno);
    }
    return count > 0;
}

bool connection_receive(struct connection *connection)
{
    const bool came = receive_once(connection);
    while (connection->channel.has_input && receive_once(connection))
        continue;
    return came;
}

static bool can_send(const struct connection *connection)
{
    return connection->sent < connection->committed && connection->channel.socket >= 0 &&
           (!connection->recovery.stream.is_on ||
            recovery_unconfirmed(connection) < BACKLOG_MOST_BYTES);
}

static void discard_sent(struct connection *connection)
{
    struct writer *output = &connection->output;
    struct stream_state *stream = &connection->recovery.stream;
    const size_t left = connection->committed - connection->sent;
    if (!stream->is_on) {
        memmove(output->data, output->data + connection->sent, left);
        writer_truncate(output, left);
    } else if (!backlog_take(&stream->backlog, output, connection->sent)) {
        return;
    }
    connection->committed = left;
    connection->sent = 0;
}

void connection_push(struct connection *connection)
{
    struct writer *output = &connection->output;
    connection->revocable = 0;
    if (connection->recovery.stream.is_on && connection->channel.socket >= 0) {
        /* A program that never waits must still hear what the daemon has. */
        if (connection->sent < connection->committed &&
            recovery_unconfirmed(connection) > WIRE_MAX_CHUNK / 4)
            connection_receive(connection);
        recovery_acknowledge(connection);
    }
    if (!can_send(connection))
        return;
    const ssize_t count = channel_send(&connection->channel, output->data + connection->sent,
                                       connection->committed - connection->sent);
    if (count < 0 && errno != EAGAIN) {
        const int cause = errno;
        while (connection_receive(connection)) /* the daemon may have said why */
            continue;
        if (connection->channel.socket >= 0)
            note_drop(connection, cause);
        return;
    }
    if (count > 0) {
        connection->is_lively = true;
        connection->sent += (size_t)count;
        connection->sent_ever += (size_t)count;
    }

    const size_t left = connection->committed - connection->sent;
    if (wire_should_compact(connection->committed, connection->sent))
        discard_sent(connection);
    if (left && connection->polling && !connection->polling_output)
        wake_poller(connection);
}

static struct pollfd socket_watch(const struct connection *connection)
{
    return (struct pollfd){.fd = connection->channel.socket,
                           .events = can_send(connection) ? POLLIN | POLLOUT : POLLIN};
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
    channel_close(&connection->retired);
    if (slate)
        slate_look(connection, came_soon);
    if (watches[0].revents & ~POLLOUT)
        connection_receive(connection);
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

bool connection_let_host_attend(struct connection *connection)
{
    return !wait_host || !wait_host->will_sleep() || let_host_attend(connection);
}

static void await_exclusively(struct connection *connection, const struct wait *wait)
{
    struct pollfd watch = socket_watch(connection);
    if (watch.fd < 0)
        recovery_dial(connection, wait);
    else if (poll(&watch, 1, clock_timeout(wait->deadline)) > 0)
        connection_receive(connection);
}

static void await_change(struct connection *connection, const struct wait *wait)
{
    if (clock_timeout(wait->deadline) == 0) {
        end_stream(connection, AD_ERROR_CONNECTION, "it does not answer", false);
    } else if (wait->exclusive) {
        await_exclusively(connection, wait);
    } else if (connection->channel.socket < 0) {
        if (!recovery_dial(connection, wait))
            await_poller(connection);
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
    if (!wait->exclusive && connection->epoch != wait->epoch) {
        *error = connection->loss;
        return error->status;
    }
    if (!wait->exclusive && atomic_load(&connection->interrupts) != wait->interrupts)
        return error_set(error, AD_ERROR_INTERRUPTED, "the wait was interrupted");
    return AD_OK;
}

/* Without `pending`, it waits only for a channel. */
static ad_status wait_until(struct connection *connection, const struct wait *wait,
                            uint64_t sent_ever, const bool *pending, struct error *error)
{
    for (const unsigned refusal_count = connection->recovery.refusal_count;;) {
        if (pending) {
            slate_allow_for_others(connection);
            connection_push(connection);
        }
        if (pending ? connection->sent_ever >= sent_ever && !*pending
                    : connection->channel.socket >= 0)
            return AD_OK;
        const ad_status status = connection_check(connection, wait, error);
        if (status != AD_OK)
            return status;
        if (connection->recovery.refusal_count != refusal_count) {
            *error = connection->recovery.refusal;
            return error->status;
        }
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

ad_status connection_reach(struct connection *connection, const struct wait *wait,
                           struct error *error)
{
    return wait_until(connection, wait, 0, NULL, error);
}

bool connection_linger(struct connection *connection, int64_t deadline,
                       bool (*is_done)(const struct connection *connection, uint64_t context),
                       uint64_t context)
{
    const struct wait wait = {.deadline = deadline, .exclusive = true};
    for (const unsigned refusal_count = connection->recovery.refusal_count;;) {
        connection_push(connection);
        if (is_done(connection, context))
            return true;
        if (has_failed(connection) || clock_timeout(deadline) == 0 ||
            connection->recovery.refusal_count != refusal_count)
            return false;
        await_exclusively(connection, &wait);
    }
}
