/* What clients do while faults are injected. */
#ifndef TESTS_FAULTS_SCENARIO_H
#define TESTS_FAULTS_SCENARIO_H

#include "tests/faults/fixture.h"

/* For the daemon: a limit that `spill` exceeds, and no cache, so that each buffer is allocated. */
#define SCENARIO_FLAGS \
    "--memory-limit", "3M", "--user-quota", "8M", "--gc-buffers", "0", "--cpu-threads", "2"

enum trait {
    COMPUTES = 1, /* on the device */
    STORES = 2,   /* in files */
    REMOTE = 4,   /* over TLS */
    SHARES = 8,   /* memory with the daemon */
};

struct step {
    const char *name;
    /* Gives the first error, which ad_last_error has. A wrong result fails the test. */
    ad_status (*run)(ad_session *session);
    unsigned traits;
    void (*check)(void); /* of what it has left behind, without faults; or NULL */
};

extern const struct step steps[]; /* ends with a NULL name */

const struct step *step_named(const char *name);

/* Runs the step in a session of its own, and waits until the daemon has seen that end. */
ad_status step_run(const struct step *step, struct error *error);

#endif
