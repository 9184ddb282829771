/* Threads that copy the chunks of one large transfer: a single core moves a fraction of what the
 * memory and the bus can. They take no signals and end with the transfer. One thread calls these.
 */
#ifndef CLIENT_COPIERS_H
#define CLIENT_COPIERS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum {
    MOST_COPIERS = 3,
    MOST_COPIES = 4, /* posted and not yet awaited */
};

/* Zero it to start. Without threads, a copy is made when it is posted. */
struct copiers {
    int count;
    pthread_t threads[MOST_COPIERS];
    pid_t process;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t was_posted, was_done;
    struct copy {
        void *to;
        const void *from;
        size_t bytes;
        bool is_done;
    } copies[MOST_COPIES];
    size_t posted, taken, awaited;
    bool is_stopping;
};

/* Starts as many as so many bytes are worth and the system allows, which may be none. */
void copiers_start(struct copiers *copiers, size_t bytes);

void copiers_post(struct copiers *copiers, void *to, const void *from, size_t bytes);

/* Waits for the oldest copy that has not been awaited. */
void copiers_await(struct copiers *copiers);

/* No memory is touched after this returns. Copies that were not awaited may be left undone. */
void copiers_stop(struct copiers *copiers);

#endif
