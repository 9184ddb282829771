/* Hands slices of jobs to a backend. Without the worker's lock, on the thread that has the job. */
#ifndef DAEMON_DEVICE_EXECUTE_H
#define DAEMON_DEVICE_EXECUTE_H

#include "daemon/device/detour.h"
#include "daemon/device/job.h"

struct execution {
    struct routine_memory routine; /* first, so that `take_workspace` can find the rest */
    const struct backend *backend;
    struct context *context;
    struct detour detour;
    void *memory[PROGRAM_MAX_OPERANDS]; /* by access */
    bool holds;                         /* what a check found */
    struct error late;                  /* the turn's first from `finish`, unless it is AD_OK */
};

/* Waits for the context's work. The backend reports a failure only once, and it may be that of any
 * job in the turn, so it is also kept as `late`. */
ad_status execution_finish(struct execution *execution, struct error *error);

int64_t job_slice_count(const struct job *job);

/* A guess at the time that the job's first slice takes, where 1 is about 10 ms. */
double job_slice_load(const struct job *job, const struct device_info *info);

/* Runs the job's `next_slice`, for a job that uses memory. */
ad_status job_run_slice(struct execution *execution, const struct job *job, struct error *error);

#endif
