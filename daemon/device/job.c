#include "daemon/device/job.h"

#include <stdlib.h>
#include <string.h>

struct job *job_new(enum job_kind kind, int access_count, size_t body_bytes)
{
    const size_t head_bytes = sizeof(struct job) + (size_t)access_count * sizeof(struct access);
    struct job *job = malloc(head_bytes + body_bytes);
    if (!job)
        return NULL;
    memset(job, 0, head_bytes);
    job->kind = kind;
    job->description_bytes =
        (uint32_t)(head_bytes + (kind < JOB_CHECK ? body_bytes : sizeof(struct copy_job)));
    job->access_count = access_count;
    job->accesses = (struct access *)(job + 1);
    job->body = (char *)job + head_bytes;
    job->done = job_free;
    return job;
}

struct job *job_new_copy(struct access access, uint64_t offset, uint64_t bytes, void *host)
{
    const uint64_t host_bytes = host ? 0 : bytes;
    struct job *job =
        job_new(access.writes ? JOB_UPLOAD : JOB_DOWNLOAD, 1, sizeof(struct copy_job) + host_bytes);
    if (!job)
        return NULL;
    job->accesses[0] = access;
    job->host_bytes = host_bytes;
    *job->copy = (struct copy_job){host ? host : job->copy + 1, offset, bytes};
    return job;
}

uint64_t job_buffer_bytes(const struct job *job, uint64_t enough)
{
    uint64_t bytes = 0;
    for (int i = 0; i < job->access_count; i++)
        bytes += job->accesses[i].bytes;
    for (int i = 0; i < job->access_count && bytes > enough; i++) {
        bool is_repeated = false;
        for (int j = 0; j < i; j++)
            is_repeated |= job->accesses[j].buffer == job->accesses[i].buffer;
        bytes -= is_repeated ? job->accesses[i].bytes : 0;
    }
    return bytes;
}

void job_free(struct job *job)
{
    if (!job)
        return;
    failure_release(job->failure);
    failure_release(job->held_failure);
    failure_release(job->verdict);
    free(job);
}
