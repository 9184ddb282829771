#include "daemon/session/request.h"

#include "daemon/session/slate.h"

#include <stdlib.h>

void request_attach(struct request *request, void *context, void (*free_context)(void *context))
{
    request->context = context;
    request->free_context = free_context;
}

static void detach(struct request *request)
{
    if (request->context)
        request->free_context(request->context);
    request->context = NULL;
}

void request_answer_bytes(const struct request *request, struct writer *writer)
{
    const struct copy_job *copy = request_job(request)->copy;
    write_bytes(writer, copy->host, copy->bytes);
}

static void respond(const struct request *request)
{
    const struct copy_job *copy =
        request->answer == request_answer_bytes ? request_job(request)->copy : NULL;
    if (copy && slate_show(request->session, request->id, copy->host, copy->bytes))
        return;
    request->answer(request, session_respond(request->session, request->id));
    session_send(request->session);
}

static void pass_parcel(struct request *request, bool succeeded)
{
    struct connection *connection = request->session->connection;
    if (!connection) {
        parcel_free(request->parcel);
    } else if (succeeded && !request->is_answered && request_job(request)->kind == JOB_DOWNLOAD) {
        parcels_queue(connection_parcels(connection), request->parcel);
        request->is_answered = true;
        session_send(request->session);
    } else {
        parcels_recycle(connection_parcels(connection), request->parcel);
    }
}

static void finish(struct request *request)
{
    const struct failure *failure = NULL;
    for (int i = 0; i < request->job_count && !failure; i++)
        failure = request->jobs[i] ? request->jobs[i]->failure : NULL;
    if (request->parcel)
        pass_parcel(request, !failure);

    struct session *session = request->session;
    void (*sequel)(void *context) = request->is_answered || failure ? NULL : request->sequel;
    void *context = request->context;
    if (sequel) {
        request->context = NULL;
    } else if (!request->is_answered && failure) {
        session_refuse(session, request->id, &failure->error);
    } else if (!request->is_answered && request->answer) {
        respond(request);
    } else if (!request->is_answered) {
        session_respond_nil(session, request->id);
    }
    detach(request);
    for (int i = 0; i < request->job_count; i++)
        job_free(request->jobs[i]);
    LIST_REMOVE(request, link);
    free(request);
    if (!sequel)
        return;
    struct service *service = session->service;
    const struct user *speaker = service->speaker;
    service->speaker = session->resumption.is_detached ? NULL : session->user;
    sequel(context);
    service->speaker = speaker;
}

static void on_job_done(struct job *job)
{
    struct request *request = job->owner;
    if (--request->unfinished == 0)
        finish(request);
}

ad_status request_start(struct session *session, uint32_t id, struct job *const *jobs,
                        request_answer *answer, struct error *error)
{
    const int count = session->service->registry.list.count;
    struct request *request = malloc(sizeof *request + (size_t)count * sizeof(struct job *));
    if (!request) {
        for (int i = 0; i < count; i++)
            job_free(jobs[i]);
        return error_no_memory(error);
    }
    *request = (struct request){.session = session, .id = id, .answer = answer, .job_count = count};
    LIST_INSERT_HEAD(&session->requests, request, link);
    for (int i = 0; i < count; i++) {
        request->jobs[i] = jobs[i];
        if (!jobs[i])
            continue;
        jobs[i]->done = on_job_done;
        jobs[i]->owner = request;
        request->unfinished++;
        device_submit(&session->lanes[i], jobs[i]);
    }
    if (request->unfinished == 0)
        finish(request);
    return AD_OK;
}

ad_status request_start_one(struct session *session, uint32_t id, int device, struct job *job,
                            request_answer *answer, struct error *error)
{
    struct job *jobs[MAX_DEVICES] = {0};
    jobs[device] = job;
    return job ? request_start(session, id, jobs, answer, error) : error_no_memory(error);
}

ad_status request_start_parcel(struct session *session, uint32_t id, int device, struct job *job,
                               struct parcel *parcel, struct error *error)
{
    if (job)
        job->host_bytes = parcel->bytes.capacity;
    const ad_status status = request_start_one(session, id, device, job, NULL, error);
    if (status == AD_OK)
        LIST_FIRST(&session->requests)->parcel = parcel;
    else
        parcels_recycle(connection_parcels(session->connection), parcel);
    return status;
}

const struct job *request_job(const struct request *request)
{
    struct job *const *job = request->jobs;
    while (!*job)
        job++;
    return *job;
}

/* Whether the request's jobs will leave the client's memory alone from now on. */
static bool stop_jobs(const struct request *request)
{
    bool is_stopped = true;
    for (int i = 0; i < request->job_count; i++) {
        struct job *job = request->jobs[i];
        if (job && (job->kind == JOB_UPLOAD || (!device_cancel(job) && job->kind == JOB_DOWNLOAD)))
            is_stopped = false;
    }
    return is_stopped;
}

void request_cancel(struct session *session, uint32_t id)
{
    static const struct error cancelled = {AD_ERROR_INTERRUPTED, "the wait was interrupted"};
    struct request *request;
    LIST_FOREACH (request, &session->requests, link) {
        if (request->id == id && !request->is_answered && stop_jobs(request)) {
            request->is_answered = true;
            session_refuse(session, id, &cancelled);
        }
    }
}

void requests_abandon(struct session *session)
{
    struct request *request;
    LIST_FOREACH (request, &session->requests, link) {
        stop_jobs(request);
        detach(request);
        request->is_answered = true;
    }
}
