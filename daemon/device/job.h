/* Work for a device, as plain data that names buffers by id. The loop fills a job in. From
 * device_submit until `done` it belongs to the worker, apart from its atomic `state`. */
#ifndef DAEMON_DEVICE_JOB_H
#define DAEMON_DEVICE_JOB_H

#include "backends/backend.h"
#include "daemon/device/failure.h"
#include "daemon/device/lane.h"
#include "daemon/device/slicing.h"

enum job_kind {
    JOB_PROGRAM, /* a program_job, with an access for each operand */
    JOB_GEMM,    /* a gemm_job, with accesses for a, b and c */
    /* A routine_job, with an access for each slot. Reads of those that it also writes follow. */
    JOB_ROUTINE,
    JOB_CHECK,    /* reads and then writes one bool; fails with `verdict` if that is false */
    JOB_UPLOAD,   /* a copy_job, with one access */
    JOB_DOWNLOAD, /* likewise */
    JOB_WAIT,     /* nothing; it fails if a buffer has */
    JOB_TRIM,     /* empties the cache, and leaves the size of it in a copy_job's `bytes` */
    JOB_FREE,     /* the end of one buffer; has no lane, and never waits in one */
    JOB_DEMOTE,   /* likewise; what the lane that is its `owner` used last will be spilled first */
};

enum job_state { JOB_QUEUED, JOB_HELD, JOB_STARTED, JOB_CANCELLED };

struct access {
    uint32_t buffer; /* 0 for none */
    bool writes;
    uint64_t bytes; /* the buffer's; the first job to write it allocates it */
    /* For a write: a bit for each of the job's accesses whose failure does not concern it. */
    uint64_t ignores;

    /* The worker's: */
    struct job *job;
    TAILQ_ENTRY(access) link;
};

struct program_job {
    struct launch launch; /* of the whole box; the worker fills in the operands' memory */
    struct slicing slicing;
    /* Where reduced axes are cut, each slice along them writes its own partial results, this many
     * elements after those of the one before. */
    int64_t partial_stride;
};

/* The axes of the slicing are those of the batch, then m, then n. Only the last batch axis has
 * chunks above 1. */
struct gemm_job {
    struct gemm gemm;
    struct slicing slicing;
    int64_t strides[3][PROGRAM_MAX_AXES];
};

struct routine_job {
    struct routine routine;
    int64_t offsets[ROUTINE_MAX_SLOTS];
    double item_load; /* in slices */
    int64_t slice_items;
    const char *purpose; /* the operation's name, for errors */
};

struct copy_job {
    void *host;
    uint64_t offset, bytes;
};

struct job {
    enum job_kind kind;
    _Atomic enum job_state state;
    int access_count;
    uint32_t description_bytes; /* of its allocation, apart from any bytes to copy */
    struct access *accesses;
    union {
        void *body;
        struct program_job *program;
        struct gemm_job *gemm;
        struct routine_job *routine;
        struct copy_job *copy;
    };
    struct failure *failure; /* the outcome, which also marks all that the job writes */
    struct failure *verdict;

    /* The loop's: */
    struct lane *lane;
    void (*done)(struct job *job);
    void *owner;
    struct failure *held_failure; /* from device_resume; the worker reads it once it starts */
    uint64_t host_bytes;          /* counted against the submitter meanwhile */

    /* The worker's: */
    TAILQ_ENTRY(job) link, lane_link, turn_link;
    struct lane *queue; /* where it waits: its lane, or its share's errands */
    struct turn *turn;  /* has unfinished work of it */
    double slice_load;
    uint64_t patient_until_ns; /* for memory that other work may free; 0 until it lacks some */
    int64_t next_slice;
    uint64_t workspace_bytes; /* to set aside for it, since it once found too little room */
    bool is_dropped, is_parked, is_issued;
    bool is_suspended; /* if it is parked, that is only because its lane is away */
};

/* Whether its buffers must be on the device. */
static inline bool job_uses_memory(const struct job *job)
{
    return job->kind < JOB_WAIT;
}

enum { CACHE_LINE_BYTES = 64 };

/* Asks for a job that another core has written, all at once, and for the start of the next. */
static inline void job_prefetch(const struct job *job)
{
    for (size_t offset = 0; offset < job->description_bytes; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)job + offset);
    const char *next = (const char *)TAILQ_NEXT(job, link);
    for (size_t offset = 0; next && offset < sizeof *job; offset += CACHE_LINE_BYTES)
        __builtin_prefetch(next + offset);
}

/* A job with its accesses and body in one allocation, or NULL. The accesses are zero and the body
 * is not. `done` starts as job_free. */
struct job *job_new(enum job_kind kind, int access_count, size_t body_bytes);

/* An upload if the access writes, else a download. Without `host` the job has room for the bytes
 * itself, and counts them against its submitter. */
struct job *job_new_copy(struct access access, uint64_t offset, uint64_t bytes, void *host);

/* The bytes of its buffers, each counted once. An answer of at most `enough` may be too high. */
uint64_t job_buffer_bytes(const struct job *job, uint64_t enough);

void job_free(struct job *job); /* takes NULL */

#endif
