/* The clients of grow.c with a server that only returns their bytes, which shows how the machine
 * itself takes a crowd. Prints the seconds. */
#include "growth.h"
#include "timing.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { MESSAGE_BYTES = 64, MOST_EVENTS = 1024, MOST_CLIENTS = 100000 };

static struct pair {
    int ends[2];
} * pairs;

static void client(int64_t number, pthread_barrier_t *together)
{
    struct pollfd watch = {.fd = pairs[number].ends[0], .events = POLLIN};
    char message[MESSAGE_BYTES] = {0};
    pthread_barrier_wait(together);
    for (int step = 0; step < CLIENT_STEPS; step++)
        require(write(watch.fd, message, sizeof message) == sizeof message &&
                    poll(&watch, 1, -1) == 1 &&
                    read(watch.fd, message, sizeof message) == sizeof message,
                "the server has gone");
    pthread_barrier_wait(together);
}

static void serve(int64_t count)
{
    const int epoll = epoll_create1(0);
    for (int64_t i = 0; i < count; i++) {
        struct epoll_event event = {.events = EPOLLIN, .data.fd = pairs[i].ends[1]};
        close(pairs[i].ends[0]);
        require(epoll_ctl(epoll, EPOLL_CTL_ADD, event.data.fd, &event) == 0, "cannot watch");
    }
    for (int64_t left = count * CLIENT_STEPS; left > 0;) {
        struct epoll_event events[MOST_EVENTS];
        const int ready = epoll_wait(epoll, events, MOST_EVENTS, -1);
        for (int i = 0; i < ready; i++, left--) {
            char message[MESSAGE_BYTES];
            require(read(events[i].data.fd, message, sizeof message) == sizeof message &&
                        write(events[i].data.fd, message, sizeof message) == sizeof message,
                    "a client has gone");
        }
    }
}

int main(int argc, char **argv)
{
    const int64_t count = argc == 2 ? strtoll(argv[1], NULL, 10) : 0;
    require(count > 0 && count <= MOST_CLIENTS, "usage: echo COUNT");
    raise_descriptor_limit();
    pairs = allocate(count, sizeof *pairs);
    const double start = seconds_now();
    for (int64_t i = 0; i < count; i++)
        require(socketpair(AF_UNIX, SOCK_STREAM, 0, pairs[i].ends) == 0, "cannot make a socket");
    const pid_t server = fork();
    require(server >= 0, "cannot start the server");
    if (server == 0) {
        serve(count);
        _exit(0);
    }
    for (int64_t i = 0; i < count; i++)
        close(pairs[i].ends[1]);
    run_crowd(count, client);
    waitpid(server, NULL, 0);
    printf("%.9f\n", seconds_now() - start);
    return 0;
}
