/* Starts the daemon's parts in order, runs the loop, and stops them in reverse. */
#include "daemon/admin/reload.h"
#include "daemon/net/handshakes.h"
#include "daemon/net/listeners.h"
#include "daemon/session/detached.h"
#include "daemon/session/metrics.h"
#include "daemon/session/restart.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* The units restart the daemon after any failure but a mistake in the settings. */
enum { EXIT_CANNOT_START = 1, EXIT_BAD_SETTINGS = 2, EXIT_DEVICE_LOST = 3 };

struct daemon {
    struct service service;
    struct config config;
    struct reload reload;
    struct supervisor supervisor;
    struct handshakes handshakes;
    struct http metrics;
    struct restart restart;
    uv_loop_t loop;
    uv_timer_t idleness;
    uv_poll_t signals;
    int signal_descriptor;
    bool is_stopping;
    int exit_status;
};

static void stop_devices(void *registry)
{
    registry_stop(registry);
}

static void stop_with(struct daemon *daemon, const struct error *ending)
{
    struct service *service = &daemon->service;
    daemon->is_stopping = true;
    supervisor_stop(&daemon->supervisor);
    for (int i = 0; i < service->listener_count; i++)
        listener_close(&service->listeners[i]);
    handshakes_close(&daemon->handshakes);
    http_close(&daemon->metrics);
    restart_close(&daemon->restart);
    while (!TAILQ_EMPTY(&service->sessions))
        session_close(TAILQ_FIRST(&service->sessions), ending);
    detached_stop(service);
    snapshots_close(&service->snapshots);
    windows_stop(&service->windows);
    catalog_stop(&service->catalog, stop_devices, &service->registry);
    uv_close((uv_handle_t *)&daemon->idleness, NULL);
    if (daemon->signals.data)
        uv_close((uv_handle_t *)&daemon->signals, NULL);
}

static void stop(struct daemon *daemon)
{
    static const struct error ending = {AD_ERROR_CONNECTION, "the daemon is shutting down"};
    stop_with(daemon, &ending);
}

static void on_restart_due(struct service *service, const char *device)
{
    enum { PATIENCE_SECONDS = 60 };
    struct daemon *daemon = (struct daemon *)service;
    struct error ending;
    error_format(&ending, AD_ERROR_CONNECTION,
                 "the daemon is stopping, since only a restart brings %s back", device);
    daemon->exit_status = EXIT_DEVICE_LOST;
    alarm(PATIENCE_SECONDS); /* a failed driver may never return from being closed */
    stop_with(daemon, &ending);
}

static void on_idle(uv_timer_t *timer)
{
    const struct daemon *daemon = timer->data;
    if (catalog_count_unpersisted(&daemon->service.catalog) > 0)
        return;
    log_info("stopping, after a long time without a client");
    stop(timer->data);
}

static void on_count_changed(struct service *service)
{
    struct daemon *daemon = (struct daemon *)service;
    if (service->session_count == 0 && daemon->config.idle_exit_ms > 0 && !daemon->is_stopping)
        uv_timer_start(&daemon->idleness, on_idle, daemon->config.idle_exit_ms, 0);
    else
        uv_timer_stop(&daemon->idleness);
}

static void on_reloaded(void *owner)
{
    struct daemon *daemon = owner;
    struct service *service = &daemon->service;
    if (daemon->is_stopping)
        return;
    registry_configure(&service->registry, &daemon->config);
    users_configure(&service->users, &daemon->config, &service->registry);
    detached_review(service);
    on_count_changed(service);
    supervisor_tell_ready();
}

static void on_signal(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct daemon *daemon = poll->data;
    struct signalfd_siginfo signal;
    if (read(daemon->signal_descriptor, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGTERM || signal.ssi_signo == SIGINT) {
        log_info("stopping on %s", signal.ssi_signo == SIGTERM ? "SIGTERM" : "SIGINT");
        stop(daemon);
    } else if (signal.ssi_signo == SIGHUP) {
        supervisor_tell_reloading();
        reload_request(&daemon->reload);
    }
}

/* Drivers install handlers of their own whenever they like. Signals that are blocked before any
 * thread starts never reach those. */
static ad_status watch_signals(struct daemon *daemon, struct error *error)
{
    static const int numbers[] = {SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGXFSZ};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++)
        sigaddset(&signals, numbers[i]);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    daemon->signal_descriptor = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    if (daemon->signal_descriptor < 0 ||
        uv_poll_init(&daemon->loop, &daemon->signals, daemon->signal_descriptor) != 0)
        return error_set(error, AD_ERROR_BACKEND, "cannot watch for signals: %s", strerror(errno));
    daemon->signals.data = daemon;
    uv_poll_start(&daemon->signals, UV_READABLE, on_signal);
    return AD_OK;
}

static ad_status listen_everywhere(struct daemon *daemon, struct error *error)
{
    struct service *service = &daemon->service;
    daemon->handshakes = (struct handshakes){.loop = &daemon->loop,
                                             .tokens = service->tokens,
                                             .passed = session_accept,
                                             .owner = service};
    const struct listener_options options = {
        .loop = &daemon->loop,
        .accepted = handshakes_accept,
        .owner = &daemon->handshakes,
        .allows_remote = daemon->config.allow_remote_tcp,
        .group = daemon->config.socket_group,
    };
    return listeners_open(service->listeners, &service->listener_count, &daemon->config,
                          &daemon->supervisor, &options, error);
}

static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static ad_status start(struct daemon *daemon, struct error *error)
{
    struct service *service = &daemon->service;
    service->loop = &daemon->loop;
    service->config = &daemon->config;
    service->count_changed = on_count_changed;
    TAILQ_INIT(&service->sessions);
    detached_start(service);
    snapshots_init(&service->snapshots, &daemon->loop);
    uv_timer_init(&daemon->loop, &daemon->idleness);
    daemon->idleness.data = daemon;
    daemon->reload = (struct reload){
        .loop = &daemon->loop, .config = &daemon->config, .done = on_reloaded, .owner = daemon};
    raise_descriptor_limit();
    if (supervisor_start(&daemon->supervisor, &daemon->loop, error) != AD_OK)
        return error->status;

    uint64_t identity[2];
    if (uv_random(NULL, NULL, identity, sizeof identity, 0, NULL) != 0)
        return error_set(error, AD_ERROR_BACKEND, "the system has no random numbers");
    snprintf(service->identity, sizeof service->identity, "%016" PRIx64 "%016" PRIx64, identity[0],
             identity[1]);

    if (watch_signals(daemon, error) != AD_OK ||
        tokens_open(&daemon->loop, daemon->config.state_dir, &service->tokens, error) != AD_OK ||
        registry_start(&service->registry, &daemon->loop, &daemon->config, error) != AD_OK)
        return error->status;
    users_configure(&service->users, &daemon->config, &service->registry);
    daemon->restart.due = on_restart_due;
    if (restart_watch(&daemon->restart, service, error) != AD_OK ||
        catalog_open(&service->catalog, &daemon->loop, &service->users, error) != AD_OK ||
        windows_start(&service->windows, &daemon->loop, &service->registry, error) != AD_OK ||
        metrics_open(&daemon->metrics, service, error) != AD_OK ||
        listen_everywhere(daemon, error) != AD_OK)
        return error->status;
    uv_update_time(&daemon->loop);
    on_count_changed(service);
    supervisor_tell_ready();
    return AD_OK;
}

static int serve(struct daemon *daemon)
{
    struct error error;
    const int result = uv_loop_init(&daemon->loop);
    if (result != 0) {
        log_error("cannot start: %s", uv_strerror(result));
        return EXIT_CANNOT_START;
    }
    const ad_status status = start(daemon, &error);
    if (status != AD_OK) {
        log_error("%s", error.text);
        stop(daemon);
    }
    uv_run(&daemon->loop, UV_RUN_DEFAULT);

    catalog_free(&daemon->service.catalog);
    windows_free(&daemon->service.windows);
    users_free(&daemon->service.users);
    registry_free(&daemon->service.registry);
    if (daemon->service.tokens)
        tokens_close(daemon->service.tokens);
    uv_loop_close(&daemon->loop);
    return status == AD_OK ? daemon->exit_status : EXIT_CANNOT_START;
}

int main(int argc, char **argv)
{
    static struct daemon daemon;
    struct error error;
    bool answered = false;
    if (config_load(argc, argv, &daemon.config, &answered, &error) != AD_OK) {
        fprintf(stderr, "arrayd: %s\n", error.text);
        return EXIT_BAD_SETTINGS;
    }
    log_set_level(daemon.config.log_level);
    const int status = answered ? 0 : serve(&daemon);
    config_free(&daemon.config);
    return status;
}
