#include "tests/fuzz/session/stage.h"

#include "daemon/device/device.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/raw.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <sanitizer/asan_interface.h>

/* Work counts in instructions at one point. */
enum { ALLOWED_WORK = 1 << 22, SLICE_OVERHEAD = 1 << 11 };

const struct device_list stage_devices = {.count = 2, .items = {{"cpu", true}, {"cpu:1", true}}};

static char address[96];
static pthread_t thread;
static int signals[2]; /* a pipe */
static struct raw observer;
static uint64_t idle_host_bytes;
static _Atomic int64_t work_left = ALLOWED_WORK;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
int daemon_main(int argc, char **argv);
__typeof__(device_start) __real_device_start, __wrap_device_start;
__typeof__(job_run_slice) __real_job_run_slice, __wrap_job_run_slice;
__typeof__(signalfd) __wrap_signalfd;

/* The process's real signals, such as Ctrl-C, are libFuzzer's. */
int __wrap_signalfd(int descriptor, const sigset_t *mask, int flags)
{
    (void)descriptor, (void)mask, (void)flags;
    return signals[0];
}

ad_status __wrap_device_start(struct device *device, uv_loop_t *loop, struct error *error)
{
    struct device_info *info = &device->info;
    info->compiles_programs = strcmp(device->name, "cpu") != 0;
    info->slice_instructions = info->compiles_programs ? 1 << 12 : 1 << 19;
    info->slice_multiply_adds = info->slice_instructions * 16;
    info->slice_bytes = info->slice_instructions * 2;
    device->worker.spin_style = SPIN_NEVER;
    return __real_device_start(device, loop, error);
}

/* A block is rounded up to a size class, which would hide a short overrun from AddressSanitizer. */
static ad_status run_fenced(struct execution *execution, const struct job *job, struct error *error)
{
    for (int i = 0; i < job->access_count; i++) {
        const uint64_t bytes = job->accesses[i].bytes;
        if (job->accesses[i].buffer)
            ASAN_POISON_MEMORY_REGION((char *)execution->memory[i] + bytes,
                                      size_class(bytes) - bytes);
    }
    const ad_status status = __real_job_run_slice(execution, job, error);
    for (int i = 0; i < job->access_count; i++)
        if (job->accesses[i].buffer)
            ASAN_UNPOISON_MEMORY_REGION(execution->memory[i], size_class(job->accesses[i].bytes));
    return status;
}

static bool take_work(double work)
{
    if (work > (double)work_left)
        return false;
    work_left -= (int64_t)work;
    return true;
}

ad_status __wrap_job_run_slice(struct execution *execution, const struct job *job,
                               struct error *error)
{
    if (job->kind > JOB_ROUTINE || job->next_slice > 0)
        return run_fenced(execution, job, error);
    const struct device_info *info = ((struct executor *)execution)->worker->info;
    const double slice =
        job_slice_load(job, info) * (double)info->slice_instructions + SLICE_OVERHEAD;
    if (take_work(slice * (double)job_slice_count(job)))
        return run_fenced(execution, job, error);

    /* Of a job that is too long, the last slice has the largest offsets. */
    struct job last = {.kind = job->kind,
                       .access_count = job->access_count,
                       .accesses = job->accesses,
                       .body = job->body,
                       .next_slice = job_slice_count(job) - 1};
    if (take_work(slice))
        run_fenced(execution, &last, error);
    return error_set(error, AD_ERROR_LIMIT, "the input has used up its allowance of work");
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void *serve(void *modules)
{
    /* clang-format off */
    char *arguments[] = {
        "arrayd", "--config", "/dev/null", "--listen", address, "--module-dir", modules,
        "--state-dir", fuzz_folder, "--cache-dir", fuzz_folder, "--log-level", "error",
        "--backend", "cpu", "--cpu-devices", "2", "--cpu-threads", "2", "--gc-buffers", "8",
        "--memory-limit", "6M", "--spill-limit", "6M", "--user-quota", "16M",
        "--user-host-limit", "256M", NULL};
    /* clang-format on */
    assert_int_equal(daemon_main(FUZZ_COUNT(arguments) - 1, arguments), 0);
    free(modules);
    return NULL;
}

/* The sum of what must be 0 without a session. */
static uint64_t leftovers(uint64_t *host_bytes)
{
    static const char *const keys[] = {"bytes_in_use", "buffers_in_use", "bytes_spilled",
                                       "jobs_queued"};
    const msgpack_object *status = raw_result(&observer, "status", "[]");
    const msgpack_object *user = read_entry(status, "users")->via.array.ptr;
    uint64_t sum = raw_figure(user, "sessions") - 1 + raw_figure(user, "bytes");
    for (int device = 0; device < stage_devices.count; device++)
        for (size_t i = 0; i < FUZZ_COUNT(keys); i++)
            sum += raw_figure(&read_entry(status, "devices")->via.array.ptr[device], keys[i]);
    *host_bytes = raw_figure(user, "host_bytes");
    return sum;
}

void stage_start(void)
{
    snprintf(address, sizeof address, "unix:%s/socket", fuzz_folder);
    assert_int_equal(pipe2(signals, O_NONBLOCK | O_CLOEXEC), 0);
    assert_int_equal(pthread_create(&thread, NULL, serve, strdup(build_path("lib/arrayd"))), 0);
    ad_session *probe;
    assert_eventually((probe = ad_connect(address)));
    ad_disconnect(probe);
    raw_start(&observer, address, NULL);
    assert_eventually(leftovers(&idle_host_bytes) == 0);
}

void stage_stop(void)
{
    const struct signalfd_siginfo ending = {.ssi_signo = SIGTERM};
    raw_close(&observer);
    assert_int_equal(write(signals[1], &ending, sizeof ending), sizeof ending);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

const char *stage_address(void)
{
    return address;
}

void stage_clear(void)
{
    enum { QUICK_TRIES = 8, TRIES = 30000 };
    uint64_t host_bytes;
    for (int i = 0; leftovers(&host_bytes) > 0 || host_bytes > idle_host_bytes; i++) {
        if (i == TRIES) {
            msgpack_object_print(stderr, observer.message.result);
            fail_msg("memory or jobs have outlived their sessions");
        }
        usleep(i < QUICK_TRIES ? 20 : 1000);
    }
    work_left = ALLOWED_WORK;
}
