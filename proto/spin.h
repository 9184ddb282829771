/* Waiting without sleeping, for a moment: to wake a thread takes longer than a small request does.
 * A spinning thread makes way for any other that wants its core. Each `struct spin` has one thread
 * at a time. */
#ifndef PROTO_SPIN_H
#define PROTO_SPIN_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum spin_style {
    SPIN_NEVER,
    SPIN_MODEST, /* briefly, and only while the core would be idle */
    SPIN_EAGER,  /* for as long as it takes to make the cost of waking small */
};

/* Zero all but the style to start. Times are those of CLOCK_MONOTONIC. */
struct spin {
    enum spin_style style;
    uint64_t now_ns; /* as of the latest call */
    uint64_t end_ns, yield_ns, shy_until_ns;
};

/* What suits a process that may use so many cores. */
enum spin_style spin_style_for(int cores);

/* Starts a moment, or prolongs it. False if the thread should rather sleep at once. */
bool spin_begin(struct spin *spin);

/* Call between two looks at what is awaited. False once it is time to sleep. */
bool spin_goes_on(struct spin *spin);

/* Takes a mutex that is mostly held for less time than a sleep would cost. */
void spin_lock(pthread_mutex_t *mutex);

#endif
