#include "daemon/device/diagnosis.h"

#include "daemon/admin/log.h"

static bool finds_loss(struct executor *executor)
{
    struct worker *worker = executor->worker;
    struct context *context = executor->execution.context;
    if (worker->figures.is_lost || !context || !worker->backend->is_lost)
        return false;
    struct error kept_as_late;
    pthread_mutex_unlock(&worker->lock);
    execution_finish(&executor->execution, &kept_as_late);
    const bool is_lost = worker->backend->is_lost(context);
    spin_lock(&worker->lock);
    return is_lost && !worker->figures.is_lost;
}

struct failure *diagnose(struct executor *executor, struct error *error)
{
    struct worker *worker = executor->worker;
    if (finds_loss(executor)) {
        atomic_init(&worker->loss.references, 1); /* never released */
        error_format(&worker->loss.error, AD_ERROR_BACKEND,
                     "%s is lost, and its arrays with it (%.300s); use another device, or start "
                     "again once the daemon has restarted",
                     worker->name, error->text);
        log_error("%s", worker->loss.error.text);
        worker->figures.is_lost = true;
    }
    if (worker->figures.is_lost)
        return failure_share(&worker->loss);
    error_prefix(error, worker->name);
    log_warning("%s", error->text);
    return failure_new(error);
}
