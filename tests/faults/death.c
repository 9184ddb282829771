/* The daemon dies while clients are in every kind of wait, on every kind of socket. */
#include "tests/faults/fixture.h"
#include "tests/support/process.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE = 5 << 20, WARMING_READS = 20, PATIENCE_SECONDS = 120 };

struct waiter {
    ad_status (*wait)(struct waiter *waiter);
    const char *address;
    ad_session *session;
    ad_array *small, *large;
    pthread_t thread;
    struct error error;
};

static const char zeros[LARGE];

static ad_status status_of(const void *result)
{
    return result ? AD_OK : ad_last_status();
}

static ad_status read_item_of(struct waiter *waiter)
{
    int64_t total;
    return ad_item_i64(ad_sum(waiter->small, AD_ALL_AXES, 0), &total);
}

static ad_status evaluate(struct waiter *waiter)
{
    return ad_eval(AD_ARRAYS(ad_negative(waiter->small)));
}

static ad_status download(struct waiter *waiter)
{
    void *bytes = malloc(LARGE);
    const ad_status status = ad_download(waiter->large, bytes, LARGE);
    free(bytes);
    return status;
}

/* Over a network, only a full pipeline makes an upload wait. */
static ad_status upload(struct waiter *waiter)
{
    while (ad_asarray(waiter->session, zeros, AD_SHAPE(LARGE), AD_INT8, NULL))
        continue;
    return ad_last_status();
}

static ad_status flood(struct waiter *waiter)
{
    ad_status status = AD_OK;
    while (status == AD_OK) {
        ad_array *x = ad_asarray(waiter->session, zeros, AD_SHAPE(1 << 16), AD_INT8, NULL);
        status = status_of(x);
        ad_release(x);
    }
    return status;
}

static ad_status count_first(struct waiter *waiter)
{
    ad_array *indices;
    return ad_nonzero(waiter->small, &indices);
}

static ad_status ask(struct waiter *waiter)
{
    ad_memory memory;
    return ad_memory_info(waiter->session, NULL, &memory);
}

static ad_status publish(struct waiter *waiter)
{
    return ad_publish("x", waiter->small, AD_PERSIST);
}

static ad_status attach(struct waiter *waiter)
{
    return status_of(ad_attach(waiter->session, "x", NULL));
}

static ad_status save(struct waiter *waiter)
{
    return ad_save(waiter->large, daemon_file(&rig.scene.daemon, "x.npy").text);
}

static ad_status connect_anew(struct waiter *waiter)
{
    return status_of(ad_connect_with_token(waiter->address, rig.token));
}

static void *run_waiter(void *argument)
{
    struct waiter *waiter = argument;
    ad_scope_begin();
    const ad_status status = waiter->wait(waiter);
    error_format(&waiter->error, status, "%s", ad_last_error());
    ad_scope_end();
    return NULL;
}

/* A warm session has a slate and a window, if it can. */
static void prepare(struct waiter *waiter, bool is_warm)
{
    waiter->session = ad_connect_with_token(waiter->address, rig.token);
    waiter->small = ad_arange(waiter->session, 0, 4, 1, AD_INT64, NULL);
    waiter->large = ad_zeros(waiter->session, AD_SHAPE(LARGE), AD_INT8, NULL);
    assert_non_null(waiter->large);
    for (int i = 0; is_warm && i < WARMING_READS; i++)
        assert_ok(read_item_of(waiter));
    if (is_warm && (waiter->wait == download || waiter->wait == upload))
        assert_ok(download(waiter));
}

static void kill_and_check(struct waiter *waiters, size_t count)
{
    sleep_ms(100); /* most runs then have them asleep; the outcome is the same if not */
    daemon_kill(&rig.scene.daemon);
    for (size_t i = 0; i < count; i++)
        pthread_join(waiters[i].thread, NULL);
    for (size_t i = 0; i < count; i++) {
        if (waiters[i].error.status != AD_ERROR_CONNECTION)
            fail_msg("wait %zu gave %d: %s", i, waiters[i].error.status, waiters[i].error.text);
        assert_contains(waiters[i].error.text, waiters[i].address);
        assert_int_equal(read_item_of(&waiters[i]), AD_ERROR_CONNECTION);
        ad_disconnect(waiters[i].session);
    }
}

static void freeze(void)
{
    const pid_t pid = rig.scene.daemon.pid;
    assert_int_equal(kill(pid, SIGSTOP), 0);
    assert_int_equal(waitpid(pid, NULL, WUNTRACED), pid);
}

static void every_wait_ends(void **state)
{
    (void)state;
    static ad_status (*const waits[])(struct waiter *) = {
        read_item_of, evaluate, download, upload, flood,       count_first,
        ask,          publish,  attach,   save,   connect_anew};
    enum { LOCAL_COLD, LOCAL_WARM, OVER_TLS, OVER_TCP, WAYS };
    static struct waiter waiters[WAYS * COUNT(waits)];
    char tcp_address[64];
    rig_start("cpu", FLAGS("--listen", "tcp://127.0.0.1:0"));
    daemon_tcp_address(&rig.scene.daemon, tcp_address, sizeof tcp_address);
    const char *local = rig.scene.daemon.address;
    const char *const addresses[WAYS] = {local, local, rig.tls_address, tcp_address};
    ad_scope_begin();
    for (size_t i = 0; i < COUNT(waiters); i++) {
        waiters[i] = (struct waiter){.wait = waits[i / WAYS], .address = addresses[i % WAYS]};
        prepare(&waiters[i], i % WAYS == LOCAL_WARM);
    }
    freeze();
    for (size_t i = 0; i < COUNT(waiters); i++)
        assert_int_equal(pthread_create(&waiters[i].thread, NULL, run_waiter, &waiters[i]), 0);
    kill_and_check(waiters, COUNT(waiters));
    assert_int_not_equal(access(daemon_file(&rig.scene.daemon, "x.npy").text, F_OK), 0);
    ad_scope_end();
    rig_leave();
    remove_folder(rig.scene.daemon.folder);
}

static void a_child_stops_waiting_for_its_snapshot(void **state)
{
    (void)state;
    rig_start("cpu", NULL);
    freeze();
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit((int)ad_eval(1, &rig.scene.counters));
    }
    kill_and_check(NULL, 0);
    assert_int_equal(process_wait(child), AD_ERROR_CONNECTION);
    rig_leave();
    remove_folder(rig.scene.daemon.folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_wait_ends),
        cmocka_unit_test(a_child_stops_waiting_for_its_snapshot),
    };
    alarm(PATIENCE_SECONDS);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
