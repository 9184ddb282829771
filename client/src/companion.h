/* Runs a program beside this one: it shares the terminal, so that it can prompt, but takes no
 * Ctrl-C. Any thread. No child is left to reap, and no fork handler runs. */
#ifndef CLIENT_COMPANION_H
#define CLIENT_COMPANION_H

#include "proto/error.h"

#include <stdbool.h>
#include <sys/types.h>

/* The sockets do not block, and close on exec. */
struct companion {
    int stream;     /* its standard input and output; the caller closes it */
    int complaints; /* its standard error; likewise */
    int leash;
    pid_t keeper;
};

/* Until companion_settle, the program is ended if this process ends. */
ad_status companion_start(struct companion *companion, const char *path,
                          const char *const *arguments, struct error *error);

/* Lets the program run on by itself, or else ends it. Call it exactly once after a start. */
void companion_settle(struct companion *companion, bool runs_on);

#endif
