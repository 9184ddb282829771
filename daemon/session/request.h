/* A request that is answered once its jobs are done. Loop thread only. */
#ifndef DAEMON_SESSION_REQUEST_H
#define DAEMON_SESSION_REQUEST_H

#include "daemon/session/session.h"

struct request;

/* Writes the result, when no job has failed. The jobs are still there to look at. */
typedef void request_answer(const struct request *request, struct writer *writer);

/* The bytes of its one job, a download. They go to the slate as well. */
request_answer request_answer_bytes;

struct request {
    LIST_ENTRY(request) link;
    struct session *session;
    uint32_t id;
    request_answer *answer; /* NULL for a nil result */
    bool is_answered;
    struct parcel *parcel; /* see request_start_parcel */
    void *context;         /* see request_attach */
    void (*free_context)(void *context);
    /* If no job fails, this takes the context and the duty to answer. */
    void (*sequel)(void *context);
    int job_count, unfinished;
    struct job *jobs[]; /* by device; NULL where there is none */
};

/* Submits the jobs, which are listed by device with NULL for none, and takes them also when it
 * fails. Without any job it answers at once. */
ad_status request_start(struct session *session, uint32_t id, struct job *const *jobs,
                        request_answer *answer, struct error *error);

/* The same for one job, which is NULL for lack of memory. */
ad_status request_start_one(struct session *session, uint32_t id, int device, struct job *job,
                            request_answer *answer, struct error *error);

/* The same for a copy whose host memory is in the parcel, which it takes too. For a download, that
 * is the whole response. */
ad_status request_start_parcel(struct session *session, uint32_t id, int device, struct job *job,
                               struct parcel *parcel, struct error *error);

/* Gives the request, which is its jobs' `owner`, something for its `answer`. It is freed when the
 * request ends, or before the session's arrays if that is sooner. */
void request_attach(struct request *request, void *context, void (*free_context)(void *context));

/* The job of a request that has one. */
const struct job *request_job(const struct request *request);

/* Answers the request now with AD_ERROR_INTERRUPTED, unless it is an upload, or a download that
 * has begun. */
void request_cancel(struct session *session, uint32_t id);

/* For a session that has closed. */
void requests_abandon(struct session *session);

#endif
