#include "daemon/device/device.h"

#include <stdlib.h>

/* A thread at work mostly looks at its mail sooner than another could be woken. */
enum { PATIENCE_NS = 25000 };

static void on_vigil(uv_idle_t *vigil);

/* Has the loop watch the mailbox for a moment, if it may. With the mailbox's lock. */
static void keep_vigil(struct device *device)
{
    struct mailbox *mailbox = &device->worker.mailbox;
    if (!spin_begin(&device->spin) || mailbox->is_watched)
        return;
    mailbox->is_watched = true;
    uv_idle_start(&device->vigil, on_vigil);
}

static void stop_if_idle(struct device *device)
{
    uv_handle_t *wakeup = (uv_handle_t *)&device->worker.mailbox.wakeup;
    if (device->is_stopping && device->jobs == 0 && !uv_is_closing(wakeup)) {
        worker_stop(&device->worker);
        uv_close(wakeup, NULL);
        uv_close((uv_handle_t *)&device->vigil, NULL);
    }
}

static void notice_loss(struct device *device)
{
    if (device->loss || !device_figures(device).is_lost)
        return;
    device->loss = device->worker.loss.error.text;
    if (device->loss_alarm)
        uv_async_send(device->loss_alarm);
}

static void take_completed(struct device *device)
{
    struct mailbox *mailbox = &device->worker.mailbox;
    struct job_list jobs = TAILQ_HEAD_INITIALIZER(jobs);
    spin_lock(&mailbox->lock);
    TAILQ_CONCAT(&jobs, &mailbox->completed, link);
    atomic_store_explicit(&mailbox->has_completed, false, memory_order_relaxed);
    if (!TAILQ_EMPTY(&jobs))
        keep_vigil(device);
    pthread_mutex_unlock(&mailbox->lock);

    for (struct job *job = TAILQ_FIRST(&jobs), *next; job; job = next) {
        job_prefetch(job);
        next = TAILQ_NEXT(job, link);
        struct submitter *submitter = job->lane ? job->lane->submitter : NULL;
        const uint64_t host_bytes = job->host_bytes;
        if (submitter)
            job->lane->share->jobs--;
        if (job->failure)
            notice_loss(device);
        job->done(job);
        device->jobs--;
        if (submitter) {
            submitter->jobs--;
            submitter->host_bytes -= host_bytes;
            submitter->progressed(submitter);
        }
    }
    stop_if_idle(device);
}

static void on_wakeup(uv_async_t *wakeup)
{
    take_completed(wakeup->data);
}

/* Unlocks the mailbox. */
static void call_and_unlock(struct device *device, bool may_wait)
{
    pthread_cond_t *sleeper = worker_call(&device->worker, may_wait);
    pthread_mutex_unlock(&device->worker.mailbox.lock);
    if (sleeper)
        pthread_cond_signal(sleeper);
}

/* Hands over the outbox, and raises the flag if there is one. */
static void announce(struct device *device, bool *flag, bool may_wait)
{
    struct mailbox *mailbox = &device->worker.mailbox;
    spin_lock(&mailbox->lock);
    TAILQ_CONCAT(&mailbox->submitted, &device->outbox, link);
    if (flag)
        *flag = true;
    keep_vigil(device);
    if (!mailbox->has_news)
        device->call_due_ns = 0;
    if (!may_wait && mailbox->is_watched && !device->call_due_ns)
        device->call_due_ns = device->spin.now_ns + PATIENCE_NS;
    atomic_store_explicit(&mailbox->has_news, true, memory_order_relaxed);
    call_and_unlock(device, may_wait || mailbox->is_watched);
}

static bool has_only_releases(const struct job_list *jobs)
{
    const struct job *job;
    TAILQ_FOREACH (job, jobs, link)
        if (job->lane)
            return false;
    return true;
}

static void on_vigil(uv_idle_t *vigil)
{
    struct device *device = vigil->data;
    struct mailbox *mailbox = &device->worker.mailbox;
    const bool goes_on = mailbox->has_completed || spin_goes_on(&device->spin);
    if (!goes_on) {
        spin_lock(&mailbox->lock);
        mailbox->is_watched = false;
        pthread_mutex_unlock(&mailbox->lock);
        uv_idle_stop(vigil);
    }
    if (device->call_due_ns && (!goes_on || device->spin.now_ns >= device->call_due_ns)) {
        device->call_due_ns = 0;
        if (mailbox->has_news) {
            spin_lock(&mailbox->lock);
            call_and_unlock(device, false);
        }
    }
    if (mailbox->has_completed)
        take_completed(device);
    if (!TAILQ_EMPTY(&device->outbox))
        announce(device, NULL, has_only_releases(&device->outbox));
}

ad_status device_start(struct device *device, uv_loop_t *loop, struct error *error)
{
    uv_async_t *wakeup = &device->worker.mailbox.wakeup;
    const int result = uv_async_init(loop, wakeup, on_wakeup);
    if (result != 0)
        return error_set(error, AD_ERROR_MEMORY, "%s: %s", device->name, uv_strerror(result));
    wakeup->data = device;
    const ad_status status = worker_start(&device->worker, error);
    if (status != AD_OK) {
        uv_close((uv_handle_t *)wakeup, NULL);
        return status;
    }
    uv_idle_init(loop, &device->vigil);
    device->vigil.data = device;
    TAILQ_INIT(&device->outbox);
    device->spin.style = device->worker.spin_style;
    return AD_OK;
}

void device_stop(struct device *device)
{
    device->is_stopping = true;
    stop_if_idle(device);
}

void device_free(struct device *device)
{
    for (int page = 0; page < SLOT_PAGES; page++)
        free(device->worker.schedule.slots.pages[page]);
    free(device->spare_ids);
    free(device);
}

void lane_init(struct lane *lane, struct submitter *submitter, struct device *device,
               struct share *share)
{
    *lane = (struct lane){.submitter = submitter, .device = device, .share = share};
    TAILQ_INIT(&lane->jobs);
}

/* Whether the job may as well travel with the next: it is a release, or probably the last program
 * before a download. */
static bool can_await_next(const struct device *device, const struct job *job)
{
    if (job->kind != JOB_PROGRAM)
        return job->kind == JOB_FREE;
    const struct launch *launch = &job->program->launch;
    return launch->is_awaited && launch->kept == 1 && job->program->slicing.extents[0] == 1 &&
           has_only_releases(&device->outbox);
}

void device_post(struct device *device, struct job *job)
{
    const bool stays = uv_is_active((uv_handle_t *)&device->vigil) && can_await_next(device, job);
    device->jobs++;
    TAILQ_INSERT_TAIL(&device->outbox, job, link);
    /* A job behind its lane's running work can wait for the thread that has the lane. */
    if (!stays)
        announce(device, NULL, !job->lane || (job->lane->turn && job->kind != JOB_DOWNLOAD));
}

void device_trim(struct device *device)
{
    announce(device, &device->worker.mailbox.wants_trim, false);
}

void device_submit(struct lane *lane, struct job *job)
{
    job->lane = lane;
    if (job->kind == JOB_PROGRAM)
        job->program->launch.is_awaited = lane->submitter->is_reading;
    lane->submitter->latest_lane = lane;
    lane->share->jobs++;
    lane->submitter->jobs++;
    lane->submitter->host_bytes += job->host_bytes;
    device_post(lane->device, job);
}

void device_resume(struct job *job, struct failure *failure)
{
    struct device *device = job->lane->device;
    job->held_failure = failure_share(failure);
    job->state = JOB_QUEUED;
    announce(device, &device->worker.mailbox.job_changed, false);
}

bool device_cancel(struct job *job)
{
    struct device *device = job->lane->device;
    enum job_state state = JOB_QUEUED;
    if (!atomic_compare_exchange_strong(&job->state, &state, JOB_CANCELLED))
        return state == JOB_CANCELLED;
    announce(device, &device->worker.mailbox.job_changed, false);
    return true;
}

void device_set_away(struct lane *lane, bool is_away)
{
    struct device *device = lane->device;
    lane->is_away = is_away;
    struct job *demotion = is_away ? job_new(JOB_DEMOTE, 0, 0) : NULL;
    if (demotion) {
        demotion->owner = lane;
        device_post(device, demotion);
    }
    announce(device, &device->worker.mailbox.job_changed, false);
}

struct device_figures device_figures(struct device *device)
{
    struct mailbox *mailbox = &device->worker.mailbox;
    spin_lock(&mailbox->lock);
    const struct device_figures figures = mailbox->figures;
    pthread_mutex_unlock(&mailbox->lock);
    return figures;
}
