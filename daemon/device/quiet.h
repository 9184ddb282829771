/* Decides when a device does its backend's chores, which stall all streams unless none has work.
 * No I/O and no clock of its own. Under the worker's lock. */
#ifndef DAEMON_DEVICE_QUIET_H
#define DAEMON_DEVICE_QUIET_H

#include "backends/backend.h"

enum {
    QUIET_POLL_NS = 2000000,        /* between looks at the compiler; as long a pause is idleness */
    QUIET_PATIENCE_NS = 1000000000, /* after which pressing chores drain the device */
    QUIET_LONGEST_DRAIN_NS = 50000000,
    QUIET_DRAIN_PERCENT = 2, /* of all time, at most */
    QUIET_COMPANY_NS = 100000000,
};

/* Zero it to start. */
struct quiet {
    const void *last_client;                    /* only ever compared */
    uint64_t last_work_ns;                      /* when that one last had work issued */
    uint64_t company_until_ns;                  /* it counts as alone from then on */
    bool has_tended;                            /* since that work */
    uint64_t pressing_since_ns, drain_start_ns; /* or 0 */
    uint64_t next_drain_ns;
};

struct quiet_scene {
    struct backend_backlog backlog;
    int turns;         /* under way */
    bool has_blocking; /* one of them may last long */
    bool has_job;      /* that could start now */
    uint64_t now_ns;
};

enum quiet_advice {
    QUIET_GO_ON,
    QUIET_TEND,
    QUIET_HOLD, /* start no turn */
};

/* For a thread between turns. Lowers `*retry_ns` to when time alone may change the answer. */
enum quiet_advice quiet_advise(struct quiet *quiet, const struct quiet_scene *scene,
                               uint64_t *retry_ns);

/* Call before a client's work is issued. Returns whether no other has had any lately. */
bool quiet_note_work(struct quiet *quiet, const void *client, uint64_t now_ns);

#endif
