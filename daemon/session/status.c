/* Requests about devices. */
#include "daemon/session/handlers.h"
#include "daemon/session/request.h"

void write_device_figures(struct writer *writer, struct device *device, size_t more)
{
    const struct device_figures figures = device_figures(device);
    const struct pool_usage *usage = &figures.usage;
    write_map(writer, 19 + more);
    write_string_entry(writer, "name", device->name);
    write_string_entry(writer, "error", device->loss);
    write_uint_entry(writer, "bytes_in_use", usage->bytes_in_use);
    write_uint_entry(writer, "buffers_in_use", usage->buffers_in_use);
    write_uint_entry(writer, "bytes_allocated", usage->bytes_in_use + usage->bytes_cached);
    write_uint_entry(writer, "buffers_allocated", usage->buffers_in_use + usage->buffers_cached);
    write_uint_entry(writer, "bytes_peak", usage->bytes_peak);
    write_uint_entry(writer, "bytes_limit", device->limit);
    write_uint_entry(writer, "bytes_spilled", figures.spill.bytes);
    write_uint_entry(writer, "spills", figures.spill.spills);
    write_uint_entry(writer, "restores", figures.spill.restores);
    write_uint_entry(writer, "busy_ns", figures.busy_ns);
    write_uint_entry(writer, "launches", figures.counters.launches);
    write_uint_entry(writer, "compilations", figures.counters.compilations);
    write_uint_entry(writer, "launches_interpreted", figures.counters.interpreted);
    write_uint_entry(writer, "kernels_pending", (uint64_t)figures.backlog.pending);
    write_uint_entry(writer, "kernel_waits", figures.counters.waits);
    write_uint_entry(writer, "host_detours", figures.detours);
    write_uint_entry(writer, "jobs_queued", device->jobs);
}

static void answer_device_status(const struct request *request, struct writer *writer)
{
    const struct session *session = request->session;
    const struct lane *lane = request_job(request)->lane;
    write_device_figures(writer, lane->device, 1);
    write_uint_entry(writer, "session_bytes",
                     session->arrays->graph.stored_bytes[lane - session->lanes]);
}

ad_status handle_device_status(struct session *session, const struct message *message,
                               struct error *error)
{
    const struct device_list *devices = &session->service->registry.list;
    const msgpack_object *name = read_item(&message->parameters, 0);
    int device = session->arrays->default_device;
    if (name && name->type != MSGPACK_OBJECT_STR)
        return error_set(error, AD_ERROR_VALUE, "device_status takes a device's name");
    if (name &&
        device_list_find(devices, name->via.str.ptr, name->via.str.size, &device, error) != AD_OK)
        return error->status;
    return request_start_one(session, message->id, device, job_new(JOB_WAIT, 0, 0),
                             answer_device_status, error);
}

static void answer_gc(const struct request *request, struct writer *writer)
{
    uint64_t bytes = 0;
    for (int i = 0; i < request->job_count; i++)
        bytes += request->jobs[i]->copy->bytes;
    write_uint(writer, bytes);
}

ad_status handle_gc(struct session *session, const struct message *message, struct error *error)
{
    struct job *jobs[MAX_DEVICES];
    for (int i = 0; i < session->service->registry.list.count; i++) {
        jobs[i] = job_new(JOB_TRIM, 0, sizeof(struct copy_job));
        if (jobs[i])
            continue;
        while (i-- > 0)
            job_free(jobs[i]);
        return error_no_memory(error);
    }
    return request_start(session, message->id, jobs, answer_gc, error);
}
