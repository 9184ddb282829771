/* A device as the loop sees it: a queue of jobs. Loop thread only. */
#ifndef DAEMON_DEVICE_DEVICE_H
#define DAEMON_DEVICE_DEVICE_H

#include "daemon/device/worker.h"
#include "proto/call.h"

/* Whoever submits jobs. It must outlive them. */
struct submitter {
    struct account *account;
    struct lane *lanes;             /* one for each device */
    const struct lane *latest_lane; /* that of its latest job, or NULL */
    uint64_t jobs, host_bytes;
    bool is_reading; /* what it submits meanwhile is for a download that follows */
    void (*progressed)(struct submitter *submitter); /* after each job's `done` */
};

/* What all devices together have promised beyond their limits, and so must keep on the host. */
struct overflow {
    uint64_t bytes, limit;
};

struct device {
    char name[DEVICE_NAME_BYTES];
    struct device_info info;
    uint64_t limit;
    uint64_t promised_bytes; /* to buffers, whether or not the worker has allocated them yet */
    struct device *twin;     /* the same card through another backend: they share the limit */
    struct overflow *overflow;
    uint64_t jobs; /* outstanding */
    bool is_stopping;
    const char *loss;       /* NULL, or why it does no more work */
    uv_async_t *loss_alarm; /* is sent when that comes about; or NULL */
    uv_idle_t vigil;        /* while it is active, the loop polls without sleeping */
    struct spin spin;
    struct job_list outbox; /* goes with the next job, or in the vigil's next round */
    uint64_t call_due_ns;   /* when to wake a thread if none has looked at the mail; or 0 */

    uint32_t *spare_ids;
    uint32_t spare_count, id_count;
    struct worker worker;
};

/* The caller has set `name`, `info`, `limit`, `overflow`, and what worker_start needs. */
ad_status device_start(struct device *device, uv_loop_t *loop, struct error *error);

/* Ends the worker once the outstanding jobs are done. Free the device after the loop runs dry. */
void device_stop(struct device *device);
void device_free(struct device *device);

void lane_init(struct lane *lane, struct submitter *submitter, struct device *device,
               struct share *share);

/* Queues the job behind the lane's earlier ones. Takes the job. job->done runs exactly once, on the
 * loop, never from inside this call. */
void device_submit(struct lane *lane, struct job *job);

/* Lets a job run that was submitted as JOB_HELD. With a failure, it fails instead. */
void device_resume(struct job *job, struct failure *failure);

/* For a job that writes no buffer. True if it had not started, and now never will. */
bool device_cancel(struct job *job);

/* While a lane is away, its jobs rest unless another's need them, and its buffers are the first to
 * be spilled. */
void device_set_away(struct lane *lane, bool is_away);

/* As of the latest completed job. */
struct device_figures device_figures(struct device *device);

/* For buffer.c: queues a job that has no lane, or has the worker give back its cache. */
void device_post(struct device *device, struct job *job);
void device_trim(struct device *device);

#endif
