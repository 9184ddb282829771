#include "daemon/device/execute.h"

#include <math.h>

enum { COPY_SLICE_BYTES = 32 << 20 };

ad_status execution_finish(struct execution *execution, struct error *error)
{
    const ad_status status = execution->backend->finish(execution->context, error);
    if (status != AD_OK && execution->late.status == AD_OK)
        execution->late = *error;
    return status;
}

int64_t job_slice_count(const struct job *job)
{
    switch (job->kind) {
    case JOB_PROGRAM:
        return slicing_count(&job->program->slicing, 0);
    case JOB_GEMM:
        return slicing_count(&job->gemm->slicing, 0);
    case JOB_ROUTINE:
        return (job->routine->routine.batch - 1) / job->routine->slice_items + 1;
    case JOB_UPLOAD:
    case JOB_DOWNLOAD:
        return (int64_t)((job->copy->bytes + COPY_SLICE_BYTES - 1) / COPY_SLICE_BYTES);
    default:
        return 1;
    }
}

static double slice_points(const struct slicing *slicing)
{
    double points = 1;
    for (int axis = 0; axis < slicing->axes; axis++)
        points *= (double)slicing->chunks[axis];
    return points;
}

/* The share of its buffers that a slice passes over, but at most so many bytes of each. */
static double traffic_load(const struct job *job, double most, const struct device_info *info)
{
    double bytes = 0;
    for (int i = 0; i < job->access_count; i++)
        bytes += (double)job->accesses[i].bytes < most ? (double)job->accesses[i].bytes : most;
    return bytes / (double)info->slice_bytes;
}

double job_slice_load(const struct job *job, const struct device_info *info)
{
    enum { USUAL_ELEMENT_BYTES = 8 };
    if (job->kind == JOB_PROGRAM) {
        const double points = slice_points(&job->program->slicing);
        return fmax(points * job->program->launch.length / (double)info->slice_instructions,
                    traffic_load(job, points * USUAL_ELEMENT_BYTES, info));
    }
    if (job->kind == JOB_GEMM) {
        const double products = slice_points(&job->gemm->slicing) * (double)job->gemm->gemm.k;
        return fmax(products / (double)info->slice_multiply_adds,
                    traffic_load(job, products * USUAL_ELEMENT_BYTES, info) /
                        (double)job_slice_count(job));
    }
    if (job->kind == JOB_ROUTINE) {
        const struct routine_job *whole = job->routine;
        return whole->item_load * fmin((double)whole->slice_items, (double)whole->routine.batch);
    }
    if (job->kind == JOB_UPLOAD || job->kind == JOB_DOWNLOAD)
        return fmin(1, (double)job->copy->bytes / COPY_SLICE_BYTES);
    return 0;
}

static int64_t distance(int axes, const int64_t *corner, const int64_t *strides)
{
    int64_t elements = 0;
    for (int axis = 0; axis < axes; axis++)
        elements += corner[axis] * strides[axis];
    return elements;
}

static ad_status run_program(struct execution *execution, const struct job *job,
                             struct error *error)
{
    const struct program_job *program = job->program;
    struct launch launch = program->launch;
    int64_t corner[PROGRAM_MAX_AXES];
    slicing_locate(&program->slicing, job->next_slice, corner, launch.extents);

    struct operand operands[PROGRAM_MAX_OPERANDS];
    for (int i = 0; i < launch.operand_count; i++) {
        operands[i] = launch.operands[i];
        operands[i].memory = execution->memory[i];
        operands[i].offset += distance(program->slicing.axes, corner, operands[i].strides);
    }
    const int64_t partial = job->next_slice % slicing_count(&program->slicing, launch.kept);
    for (int i = 0; i < launch.length && partial; i++)
        if (launch.code[i].code == CODE_REDUCE)
            operands[launch.code[i].slot].offset += partial * program->partial_stride;
    launch.operands = operands;
    return execution->backend->run_program(execution->context, &launch, error);
}

static ad_status run_gemm(struct execution *execution, const struct job *job, struct error *error)
{
    const int axes = job->gemm->slicing.axes;
    struct gemm gemm = job->gemm->gemm;
    int64_t corner[PROGRAM_MAX_AXES], extents[PROGRAM_MAX_AXES];
    slicing_locate(&job->gemm->slicing, job->next_slice, corner, extents);

    gemm.batch = extents[axes - 3];
    gemm.m = extents[axes - 2];
    gemm.n = extents[axes - 1];
    struct gemm_matrix *matrices[] = {&gemm.a, &gemm.b, &gemm.c};
    for (int i = 0; i < 3; i++) {
        matrices[i]->memory = execution->memory[i];
        matrices[i]->offset += distance(axes, corner, job->gemm->strides[i]);
    }
    return execution->backend->run_gemm(execution->context, &gemm, error);
}

static ad_status run_routine(struct execution *execution, const struct job *job,
                             struct error *error)
{
    const struct routine_job *whole = job->routine;
    const int64_t first = job->next_slice * whole->slice_items;
    struct routine routine = whole->routine;
    routine.batch -= first;
    if (routine.batch > whole->slice_items)
        routine.batch = whole->slice_items;

    struct routine_slot slots[ROUTINE_MAX_SLOTS];
    struct routine_memory *memory = &execution->routine;
    for (int i = routine_slots(&routine, slots) - 1; i >= 0; i--) {
        memory->slots[i].memory = execution->memory[i];
        memory->slots[i].offset = whole->offsets[i] + first * slots[i].elements;
    }
    const struct backend *backend = execution->backend;
    struct context *context = execution->context;
    ad_status status;
    if (!routine_is_library(&routine))
        status = backend->run_routine(context, &routine, memory, error);
    else if (backend->run_library)
        status = backend->run_library(context, &routine, memory, error);
    else if ((status = execution_finish(execution, error)) == AD_OK) /* the detour finishes too */
        status = detour_run(&execution->detour, backend, context, &routine, memory, error);
    return status == AD_OK ? AD_OK : error_prefix(error, whole->purpose);
}

static ad_status run_check(struct execution *execution, struct error *error)
{
    uint8_t holds = 0;
    ad_status status =
        execution->backend->download(execution->context, execution->memory[0], 0, &holds, 1, error);
    if (status == AD_OK)
        status = execution_finish(execution, error);
    execution->holds = holds;
    return status;
}

static ad_status run_copy(struct execution *execution, const struct job *job, struct error *error)
{
    const uint64_t start = (uint64_t)job->next_slice * COPY_SLICE_BYTES;
    const uint64_t left = job->copy->bytes - start;
    const size_t bytes = left < COPY_SLICE_BYTES ? left : COPY_SLICE_BYTES;
    char *host = (char *)job->copy->host + start;
    void *memory = execution->memory[0];
    if (job->kind == JOB_UPLOAD)
        return execution->backend->upload(execution->context, memory, job->copy->offset + start,
                                          host, bytes, error);
    return execution->backend->download(execution->context, memory, job->copy->offset + start, host,
                                        bytes, error);
}

ad_status job_run_slice(struct execution *execution, const struct job *job, struct error *error)
{
    switch (job->kind) {
    case JOB_PROGRAM:
        return run_program(execution, job, error);
    case JOB_GEMM:
        return run_gemm(execution, job, error);
    case JOB_ROUTINE:
        return run_routine(execution, job, error);
    case JOB_CHECK:
        return run_check(execution, error);
    default:
        return run_copy(execution, job, error);
    }
}
