/* A worker's threads over a backend that stops where the test says: jobs wait for each other's
 * memory as long as they must, and no longer. */
#include "daemon/device/buffer.h"
#include "tests/support/harness.h"

#include <stdlib.h>

enum { UNIT = 1 << 16, USERS = 2 };

static struct {
    _Atomic bool is_spilling, may_spill, may_return, has_fault;
    _Atomic size_t workspace_bytes;
    _Atomic int calls, refusals;
    _Atomic bool is_gpu, is_compiled, is_alone;
    _Atomic int contexts, pending_kernels;
} gate;

static ad_status open_context(const struct backend_options *options, int ordinal,
                              struct context **context, struct error *error)
{
    (void)options, (void)ordinal, (void)error;
    *context = (struct context *)&gate;
    gate.contexts++;
    return AD_OK;
}

static void close_context(struct context *context)
{
    (void)context;
}

static ad_status allocate(struct context *context, size_t bytes, void **memory, struct error *error)
{
    (void)context;
    *memory = malloc(bytes);
    return *memory ? AD_OK : error_no_memory(error);
}

static void release(struct context *context, void *memory, size_t bytes)
{
    (void)context, (void)bytes;
    free(memory);
}

static ad_status upload(struct context *context, void *memory, size_t offset, const void *host,
                        size_t bytes, struct error *error)
{
    (void)context, (void)error;
    memcpy((char *)memory + offset, host, bytes);
    return AD_OK;
}

static ad_status download(struct context *context, void *memory, size_t offset, void *host,
                          size_t bytes, struct error *error)
{
    (void)context, (void)error;
    for (gate.is_spilling = true; !gate.may_spill;)
        sleep_ms(1);
    memcpy(host, (char *)memory + offset, bytes);
    return AD_OK;
}

static ad_status run_library(struct context *context, const struct routine *routine,
                             struct routine_memory *memory, struct error *error)
{
    (void)context, (void)routine;
    void *workspace;
    const size_t bytes = gate.workspace_bytes;
    const ad_status status =
        bytes ? memory->take_workspace(memory, bytes, &workspace, error) : AD_OK;
    ++*(status == AD_OK ? &gate.calls : &gate.refusals);
    while (status == AD_OK && !gate.may_return)
        sleep_ms(1);
    return status;
}

static ad_status finish(struct context *context, struct error *error)
{
    (void)context;
    return gate.has_fault ? error_set(error, AD_ERROR_BACKEND, "a fault") : AD_OK;
}

static bool is_finished(struct context *context)
{
    (void)context;
    return !gate.has_fault;
}

static struct backend_counters counters(const struct context *context)
{
    (void)context;
    return (struct backend_counters){0};
}

static void set_alone(struct context *context, bool is_alone)
{
    (void)context;
    gate.is_alone = is_alone;
}

static struct backend_backlog backlog(const struct context *context)
{
    (void)context;
    const int pending = gate.pending_kernels;
    return (struct backend_backlog){pending,
                                    pending && gate.is_compiled ? CHORES_PRESSING : CHORES_NONE, 0};
}

static void tend(struct context *context)
{
    (void)context;
    gate.pending_kernels--;
}

static const struct backend backend = {
    .open = open_context,
    .close = close_context,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .run_library = run_library,
    .is_finished = is_finished,
    .finish = finish,
    .counters = counters,
    .set_alone = set_alone,
    .backlog = backlog,
    .tend = tend,
};

struct tenant {
    struct submitter submitter;
    struct account account;
    struct share share;
    struct lane lane;
};

struct world {
    uv_loop_t loop;
    struct overflow overflow;
    struct device *device;
    struct tenant tenants[USERS];
};

static void on_progress(struct submitter *submitter)
{
    (void)submitter;
}

static void world_start(struct world *world, enum spin_style style)
{
    struct error error;
    struct device *device = calloc(1, sizeof *device);
    assert_non_null(device);
    gate.is_spilling = gate.may_spill = gate.may_return = gate.has_fault = false;
    gate.calls = gate.refusals = gate.contexts = 0;
    *world = (struct world){.overflow.limit = UINT64_MAX / 2, .device = device};
    device->limit = device->info.largest_buffer_bytes = 3 * (uint64_t)UNIT;
    device->info.is_gpu = gate.is_gpu;
    device->overflow = &world->overflow;
    device->worker.name = "test";
    device->worker.backend = &backend;
    device->worker.spin_style = style;
    device->worker.info = &device->info;
    spill_init(&device->worker.schedule.spill, device->limit, (struct gc_policy){0});
    device->worker.schedule.spill.limit = world->overflow.limit;
    for (struct tenant *tenant = world->tenants; tenant < world->tenants + USERS; tenant++) {
        tenant->share.quota = tenant->account.quota = UINT64_MAX;
        tenant->share.weight = 1;
        tenant->submitter.progressed = on_progress;
        lane_init(&tenant->share.errands, NULL, device, &tenant->share);
        lane_init(&tenant->lane, &tenant->submitter, device, &tenant->share);
    }
    assert_int_equal(uv_loop_init(&world->loop), 0);
    assert_int_equal(device_start(device, &world->loop, &error), AD_OK);
}

static void world_stop(struct world *world)
{
    device_stop(world->device);
    uv_run(&world->loop, UV_RUN_DEFAULT);
    assert_int_equal(world->device->worker.schedule.spill.pool.usage.bytes_in_use, 0);
    assert_int_equal(world->device->worker.schedule.spill.reserved_bytes, 0);
    device_free(world->device);
    assert_int_equal(uv_loop_close(&world->loop), 0);
}

static struct buffer *new_buffer(struct tenant *tenant, uint64_t bytes)
{
    struct buffer *buffer;
    struct error error;
    assert_int_equal(
        buffer_new(tenant->lane.device, &tenant->account, bytes, "a test", &buffer, &error), AD_OK);
    return buffer;
}

static void copy_byte(struct tenant *tenant, struct buffer *buffer, bool writes, char *byte)
{
    struct job *job = job_new_copy(buffer_access(buffer, writes), 0, 1, byte);
    assert_non_null(job);
    device_submit(&tenant->lane, job);
}

static void submit_long_call(struct tenant *tenant, struct buffer *buffer)
{
    struct job *job = job_new(JOB_ROUTINE, ROUTINE_MAX_SLOTS, sizeof(struct routine_job));
    assert_non_null(job);
    job->accesses[0] = buffer_access(buffer, true);
    *job->routine =
        (struct routine_job){.routine = {ROUTINE_CHOLESKY, AD_FLOAT32, .batch = 1, .n = 1},
                             .item_load = 100,
                             .slice_items = 1,
                             .purpose = "a test"};
    device_submit(&tenant->lane, job);
}

static bool is_done(struct world *world, const struct tenant *tenant)
{
    uv_run(&world->loop, UV_RUN_NOWAIT);
    return tenant->submitter.jobs == 0;
}

/* Whether all threads but the one at the gate have seen the mail and gone to sleep. */
static bool others_sleep(struct mailbox *mailbox)
{
    pthread_mutex_lock(&mailbox->lock);
    const bool sleep = !mailbox->has_news && !mailbox->is_called && mailbox->sleepers &&
                       __builtin_popcount(mailbox->workers) <= 1;
    pthread_mutex_unlock(&mailbox->lock);
    return sleep;
}

static void read_beside_a_long_call(size_t workspace_bytes)
{
    static struct world world;
    static char written = 'w', read;
    struct tenant *reader = &world.tenants[0], *hog = &world.tenants[1];
    gate.workspace_bytes = workspace_bytes;
    world_start(&world, SPIN_NEVER);
    struct buffer *oldest = new_buffer(reader, UNIT), *other = new_buffer(reader, UNIT);
    copy_byte(reader, oldest, true, &written);
    copy_byte(reader, other, true, &written);
    assert_eventually(is_done(&world, reader));

    struct buffer *matrix = new_buffer(hog, 2 * (size_t)UNIT - workspace_bytes);
    submit_long_call(hog, matrix);
    assert_eventually(gate.is_spilling);
    read = 0;
    copy_byte(reader, oldest, false, &read);
    assert_eventually(others_sleep(&world.device->worker.mailbox));
    gate.may_spill = true;
    assert_eventually(is_done(&world, reader));
    assert_int_equal(read, written);

    gate.may_return = true;
    buffer_release(oldest);
    buffer_release(other);
    buffer_release(matrix);
    world_stop(&world);
}

static void a_spill_for_operands_holds_nobody_up_afterwards(void **state)
{
    (void)state;
    read_beside_a_long_call(0);
}

static void a_spill_for_workspace_holds_nobody_up_afterwards(void **state)
{
    (void)state;
    read_beside_a_long_call(UNIT);
}

/* Starts a call that asks for workspace while another's call holds two thirds of the device. */
static void call_beside_a_long_call(size_t workspace_bytes, int successes)
{
    static struct world world;
    struct tenant *late = &world.tenants[0], *hog = &world.tenants[1];
    world_start(&world, SPIN_NEVER);
    gate.may_spill = true;
    gate.workspace_bytes = 0;
    struct buffer *large = new_buffer(hog, 2 * (size_t)UNIT), *small = new_buffer(late, UNIT);
    submit_long_call(hog, large);
    assert_eventually(gate.calls == 1);
    gate.workspace_bytes = workspace_bytes;
    submit_long_call(late, small);
    assert_eventually(gate.refusals == 1);

    gate.may_return = true;
    assert_eventually(is_done(&world, late));
    assert_int_equal(gate.calls, 1 + successes);
    assert_int_equal(gate.refusals, 1);
    buffer_release(large);
    buffer_release(small);
    world_stop(&world);
}

static void workspace_waits_for_running_work(void **state)
{
    (void)state;
    call_beside_a_long_call(2 * (size_t)UNIT, 1);
}

static void workspace_that_can_never_fit_fails(void **state)
{
    (void)state;
    call_beside_a_long_call(2 * (size_t)UNIT + 1, 0);
}

static void mail_is_read_while_a_short_job_is_stuck(void **state)
{
    (void)state;
    static struct world world;
    static char written = 'w', read;
    struct tenant *stuck = &world.tenants[0], *other = &world.tenants[1];
    world_start(&world, SPIN_EAGER);
    struct buffer *first = new_buffer(stuck, UNIT), *second = new_buffer(other, UNIT);
    copy_byte(stuck, first, true, &written);
    copy_byte(stuck, first, false, &read);
    assert_eventually(!is_done(&world, stuck) && gate.is_spilling &&
                      others_sleep(&world.device->worker.mailbox));
    copy_byte(other, second, true, &written);
    assert_eventually(is_done(&world, other));

    gate.may_spill = true;
    buffer_release(first);
    buffer_release(second);
    world_stop(&world);
    assert_int_equal(read, written);
}

static void note_outcome(struct job *job)
{
    *(ad_status *)job->owner = job->failure ? job->failure->error.status : AD_OK;
    job_free(job);
}

static void a_fault_ends_a_polled_wait(void **state)
{
    (void)state;
    static struct world world;
    static char byte;
    ad_status outcome = AD_OK;
    world_start(&world, SPIN_EAGER);
    gate.has_fault = true;
    struct buffer *buffer = new_buffer(&world.tenants[0], UNIT);
    struct job *job = job_new_copy(buffer_access(buffer, true), 0, 1, &byte);
    assert_non_null(job);
    job->done = note_outcome;
    job->owner = &outcome;
    device_submit(&world.tenants[0].lane, job);
    assert_eventually(is_done(&world, &world.tenants[0]));
    buffer_release(buffer);
    world_stop(&world);
    assert_int_equal(outcome, AD_ERROR_BACKEND);
}

static void a_gpu_opens_its_contexts_first_and_loads_kernels_when_quiet(void **state)
{
    (void)state;
    static struct world world;
    static char byte;
    struct tenant *hog = &world.tenants[0], *other = &world.tenants[1];
    gate.is_gpu = true;
    gate.workspace_bytes = 0;
    world_start(&world, SPIN_NEVER);
    gate.is_gpu = false;
    struct buffer *first = new_buffer(hog, UNIT), *second = new_buffer(other, UNIT);
    submit_long_call(hog, first);
    assert_eventually(gate.calls == 1);
    assert_int_equal(gate.contexts, MOST_SHORT_TURNS + 1);
    assert_true(gate.is_alone);

    gate.is_compiled = true;
    gate.pending_kernels = 2;
    copy_byte(other, second, true, &byte);
    assert_eventually(is_done(&world, other));
    assert_false(gate.is_alone);
    assert_int_equal(device_figures(world.device).backlog.pending, 2);
    assert_int_equal(gate.pending_kernels, 2);

    /* No job follows to wake a thread when the compiler ends. */
    gate.is_compiled = false;
    gate.may_return = true;
    assert_eventually(is_done(&world, hog));
    gate.is_compiled = true;
    assert_eventually(device_figures(world.device).backlog.pending == 0);
    assert_int_equal(gate.contexts, MOST_SHORT_TURNS + 1);
    buffer_release(first);
    buffer_release(second);
    world_stop(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spill_for_operands_holds_nobody_up_afterwards),
        cmocka_unit_test(a_spill_for_workspace_holds_nobody_up_afterwards),
        cmocka_unit_test(mail_is_read_while_a_short_job_is_stuck),
        cmocka_unit_test(a_fault_ends_a_polled_wait),
        cmocka_unit_test(a_gpu_opens_its_contexts_first_and_loads_kernels_when_quiet),
        cmocka_unit_test(workspace_waits_for_running_work),
        cmocka_unit_test(workspace_that_can_never_fit_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
