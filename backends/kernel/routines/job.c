#include "backends/kernel/routines/job.h"

#include <inttypes.h>
#include <string.h>

enum { ALIGNMENT = 256 };

_Static_assert(sizeof(struct k_task) <= sizeof(struct kernel_block) &&
                   offsetof(struct k_task, first_group) ==
                       offsetof(struct kernel_block, grid.first_group),
               "a task takes the place of a program's block");

/* No sum overflows: a job takes a few words for each element that the device holds. */
struct span job_take(struct job *job, int64_t count, int size)
{
    const struct span span = job->free_space;
    job->free_space.offset += divide_up(count * size, ALIGNMENT) * ALIGNMENT;
    return span;
}

struct span job_take_zeros(struct job *job, int64_t count)
{
    const struct span zeros = job_take(job, count, sizeof(uint32_t));
    job_start_threads(job, &(struct step){{"clear.h", .type = AD_UINT32}, {zeros}, {.n = count}},
                      count);
    return zeros;
}

bool job_check_positions(struct job *job, int64_t count, const char *things)
{
    const int64_t most = INT64_C(1) << 31;
    if (count > most && job->status == AD_OK)
        job->status = error_set(job->error, AD_ERROR_LIMIT,
                                "%" PRId64 " %s are more than the %" PRId64
                                " that this device takes at once; split the array or use cpu",
                                count, things, most);
    return count <= most;
}

void job_start_groups(struct job *job, const struct step *step, int64_t groups)
{
    void *kernel = NULL;
    if (job->status == AD_OK)
        job->status = runner_find_fixed(job->runner, &step->kernel, &kernel, job->error);
    if (job->status != AD_OK || job->rehearses)
        return;

    struct k_task task = {.extents = step->extents};
    struct kernel_arguments arguments;
    arguments.may_start_early = false;
    for (int i = 0; i < K_BUFFERS; i++) {
        const struct span buffer = step->buffers[i];
        arguments.memory[i] = buffer.memory ? buffer.memory : job->setup->scratch;
        task.offsets[i] = (k_u64)buffer.offset;
        task.present |= (k_u64)(buffer.memory != NULL) << i;
    }
    arguments.memory_count = K_BUFFERS;
    arguments.indirect = false;
    arguments.block_bytes = sizeof task;
    memcpy(&arguments.block, &task, sizeof task);
    job->status = runner_start(job->runner, kernel, &arguments, groups, 1, job->error);
}

void job_start_threads(struct job *job, const struct step *step, int64_t threads)
{
    job_start_groups(job, step, divide_up(threads, job->setup->device.group_size));
}

static void go_through(struct job *job, const struct routine *routine, const struct span *slots)
{
    if (routine->kind == ROUTINE_SCAN) {
        job_scan(job, routine, slots[0], slots[1]);
    } else if (routine->kind == ROUTINE_SCATTER) {
        job_scatter(job, routine, slots[0], slots[1], slots[2]);
    } else {
        const struct k_order order =
            ordering_of(routine->type, routine->flags & ROUTINE_DESCENDING);
        job_sort(job, &(struct sort){dtype_size(routine->type), order, routine->batch, routine->n,
                                     routine->k, slots[0], slots[1], slots[2]});
    }
}

ad_status runner_run_routine(struct runner *runner, const struct routine *routine,
                             struct routine_memory *memory, struct error *error)
{
    struct routine_slot slots[ROUTINE_MAX_SLOTS];
    struct span spans[ROUTINE_MAX_SLOTS] = {0};
    const int count = routine_slots(routine, slots);
    for (int i = 0; i < count; i++)
        if (memory->slots[i].memory)
            spans[i] = (struct span){memory->slots[i].memory,
                                     memory->slots[i].offset * dtype_size(slots[i].dtype)};

    /* The scratch serves as workspace if it is large enough. */
    const struct runner_setup *setup = runner_setup_of(runner);
    struct job job = {runner, setup, true, {setup->scratch, 0}, AD_OK, error};
    go_through(&job, routine, spans);
    if (job.status == AD_OK && job.free_space.offset > KERNEL_SCRATCH_BYTES)
        job.status = memory->take_workspace(memory, (size_t)job.free_space.offset,
                                            &job.free_space.memory, error);
    job.rehearses = false;
    job.free_space.offset = 0;
    go_through(&job, routine, spans);
    return job.status;
}
