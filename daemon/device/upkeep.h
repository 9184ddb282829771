/* A thread's part in its backend's background work. With the worker's lock. */
#ifndef DAEMON_DEVICE_UPKEEP_H
#define DAEMON_DEVICE_UPKEEP_H

#include "daemon/device/worker.h"

/* Brings the worker's figures up to date with the backend's backlog. */
void upkeep_count(struct executor *executor);

/* Between turns: takes quiet.h's advice, and has done the chore if that is QUIET_TEND. It keeps the
 * lock meanwhile, so that no turn can start. */
enum quiet_advice upkeep_run(struct executor *executor, bool has_job, uint64_t *retry_ns);

/* Before each call for a job: tells the backend whether a stall would hold up anybody else. */
void upkeep_announce(struct executor *executor, const struct job *job);

#endif
