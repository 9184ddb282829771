#include "client/src/connection_wait.h"

#include "client/src/clock.h"
#include "client/src/connection_internal.h"
#include "client/src/platform.h"
#include "client/src/slate.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

static const struct wait_host *wait_host;

void connection_set_host(const struct wait_host *host)
{
    wait_host = host;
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
    connection_wake_poller(connection);
    errno = saved;
}

static struct pollfd socket_watch(const struct connection *connection)
{
    return (struct pollfd){.fd = connection->channel.socket,
                           .events = connection_can_send(connection) ? POLLIN | POLLOUT : POLLIN};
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
        connection_end_stream(connection, AD_ERROR_CONNECTION, "it does not answer", false);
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
    if (connection_has_failed(connection)) {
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
        if (connection_has_failed(connection) || clock_timeout(deadline) == 0 ||
            connection->recovery.refusal_count != refusal_count)
            return false;
        await_exclusively(connection, &wait);
    }
}
