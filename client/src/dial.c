#include "client/src/dial.h"

#include "client/src/clock.h"
#include "client/src/platform.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ATTEMPTS = 16, HEAD_START_NS = 250 * 1000 * 1000 };

struct race {
    const struct patience *patience;
    struct endpoint endpoints[MOST_ATTEMPTS];
    struct pollfd watches[MOST_ATTEMPTS]; /* with -1 for those that have failed */
    size_t count, running;
    int winner; /* -1 until there is one */
    int cause;  /* a refusal says more than a family of addresses without a route */
};

static bool is_over(const struct race *race)
{
    return race->winner >= 0 || race->cause == ECANCELED ||
           clock_timeout(race->patience->deadline) == 0;
}

static void lose(struct race *race, size_t attempt, int cause)
{
    descriptor_close(&race->watches[attempt].fd);
    race->running--;
    if (race->cause != ECONNREFUSED)
        race->cause = cause;
}

/* Waits until an attempt wins, all have failed or the deadline has come. */
static void run(struct race *race, int64_t deadline)
{
    struct patience patience = *race->patience;
    patience.deadline = deadline < patience.deadline ? deadline : patience.deadline;
    while (race->running > 0 && !is_over(race)) {
        int cause = patience_poll(&patience, race->watches, race->count);
        if (cause == ECANCELED || (cause != 0 && race->cause != ECONNREFUSED))
            race->cause = cause;
        if (cause != 0)
            return;
        for (size_t i = 0; i < race->count && race->winner < 0; i++) {
            socklen_t length = sizeof cause;
            if (!race->watches[i].revents)
                continue;
            if (getsockopt(race->watches[i].fd, SOL_SOCKET, SO_ERROR, &cause, &length) != 0)
                cause = errno;
            if (cause != 0)
                lose(race, i, cause);
            else
                race->winner = (int)i;
        }
    }
}

static void enter(struct race *race, const void *name, socklen_t length)
{
    for (size_t i = 0; i < race->count; i++)
        if (race->endpoints[i].length == length &&
            memcmp(&race->endpoints[i].address, name, length) == 0)
            return;
    if (race->count == MOST_ATTEMPTS || is_over(race))
        return;

    const size_t attempt = race->count++;
    struct endpoint *endpoint = &race->endpoints[attempt];
    memcpy(&endpoint->address, name, length);
    endpoint->length = length;
    const int stream = transport_socket(endpoint);
    race->watches[attempt] = (struct pollfd){.fd = stream, .events = POLLOUT};
    race->running++;
    if (stream < 0 ||
        (connect(stream, name, length) != 0 && errno != EINPROGRESS && errno != EINTR))
        lose(race, attempt, errno);
    else
        run(race, clock_now() + HEAD_START_NS);
}

/* Returns getaddrinfo's result. */
static int enter_all(struct race *race, const struct address *address)
{
    char port[16];
    snprintf(port, sizeof port, "%d", address->port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    const int result = getaddrinfo(address->host, port, &hints, &found);
    if (result != 0)
        return result;
    for (const struct addrinfo *item = found; item; item = item->ai_next)
        enter(race, item->ai_addr, item->ai_addrlen);
    freeaddrinfo(found);
    return 0;
}

ad_status dial(const struct address *address, struct endpoint *endpoint,
               const struct patience *patience, int *socket, struct error *error)
{
    struct race race = {.patience = patience, .winner = -1, .cause = ETIMEDOUT};
    if (endpoint->length > 0)
        enter(&race, &endpoint->address, endpoint->length);
    const int lookup = is_over(&race) ? 0 : enter_all(&race, address);
    run(&race, CLOCK_NEVER);
    for (size_t i = 0; i < race.count; i++)
        if ((int)i != race.winner)
            descriptor_close(&race.watches[i].fd);

    if (race.winner < 0) {
        const ad_status status =
            race.count == 0 && lookup != 0
                ? error_set(error, AD_ERROR_CONNECTION, "cannot look up the host: %s",
                            gai_strerror(lookup))
                : patience_error(race.cause, error);
        errno = race.cause;
        return status;
    }
    *endpoint = race.endpoints[race.winner];
    *socket = race.watches[race.winner].fd;
    const int on = 1;
    setsockopt(*socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    platform_keep_alive(*socket);
    return AD_OK;
}
