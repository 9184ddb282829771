/* Finds programs, and runs them apart from this process. Any thread. */
#ifndef CLIENT_SPAWN_H
#define CLIENT_SPAWN_H

#include "client/src/transport.h"

#include <limits.h>

/* Gives the real path of bin/arrayd or ../bin/arrayd from this library or this program, else of
 * one on PATH. The first is its place in the Python package. */
bool spawn_find_daemon(char path[PATH_MAX]);

/* Only folders with an absolute path are searched. */
bool spawn_find_on_path(const char *name, char path[PATH_MAX]);

/* Like fork, but no handler of the caller's runs in the copy: it starts with all signals blocked.
 * It may make only async-signal-safe calls, such as spawn_execute. */
pid_t spawn_copy(void);
void spawn_reap(pid_t child);
_Noreturn void spawn_execute(const char *path, const char *const *arguments);

/* Runs a program in a session of its own, with only the environment inherited and its output in
 * `log`. Returns once the endpoint accepts, the program has ended or a minute has passed:
 * connecting tells which. Leaves no child to reap and runs no fork handlers. */
ad_status spawn_detached(const char *const *arguments, const char *log,
                         const struct endpoint *endpoint, struct error *error);

#endif
