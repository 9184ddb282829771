#include "client/arrayfire/backend.h"

#include "client/arrayfire/call.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct backend backends[] = {
    {AF_BACKEND_CPU, "cpu", "CPU"},
    {AF_BACKEND_CUDA, "cuda", "CUDA"},
    {AF_BACKEND_OPENCL, "opencl", "OpenCL"},
    {AF_BACKEND_ONEAPI, "oneapi", "oneAPI"},
};

enum { BACKENDS = sizeof backends / sizeof backends[0] };

/* It never changes once it is made, and lasts as long as the process. */
struct machine {
    ad_session *session;
    struct device *preferred;
    int count;
    struct device devices[];
};

static _Thread_local struct {
    struct device *active;
    struct device *latest[BACKENDS]; /* to which a return to that backend leads */
} thread;

static const struct backend *backend_named(const char *device)
{
    for (int i = 0; i < BACKENDS; i++)
        if (strncmp(device, backends[i].name, strlen(backends[i].name)) == 0)
            return &backends[i];
    return NULL;
}

static int count_devices(const struct machine *machine, const struct backend *backend)
{
    int count = 0;
    for (int i = 0; machine && i < machine->count; i++)
        count += machine->devices[i].backend == backend;
    return count;
}

static struct machine *survey(ad_session *session)
{
    const int count = ad_device_count(session);
    struct machine *machine = calloc(1, sizeof *machine + (size_t)count * sizeof(struct device));
    if (!call_require_memory(machine)) {
        free(machine);
        return NULL;
    }
    machine->session = session;
    for (int i = 0; i < count; i++) {
        struct device *device = &machine->devices[machine->count];
        device->name = ad_device_name(session, i);
        device->description = ad_device_description(session, i);
        device->backend = backend_named(device->name);
        if (!device->backend)
            continue;
        device->ordinal = count_devices(machine, device->backend);
        machine->count++;
        if (strcmp(device->name, ad_default_device(session)) == 0)
            machine->preferred = device;
    }
    if (call_require(machine->preferred, AF_ERR_LOAD_LIB,
                     "ArrayFire has no backend for %s; set ARRAYD_DEVICE",
                     ad_default_device(session)))
        return machine;
    free(machine);
    return NULL;
}

static struct machine *connect_to_daemon(void)
{
    static bool has_complained;
    ad_session *session = ad_connect(NULL);
    if (session) {
        struct machine *machine = survey(session);
        if (!machine)
            ad_disconnect(session);
        return machine;
    }
    /* The Python binding would only say that it found no library. */
    if (!has_complained)
        fprintf(stderr, "arrayd: %s\n", ad_last_error());
    has_complained = true;
    call_check(ad_last_status());
    return NULL;
}

static struct machine *the_machine(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct machine *_Atomic machine;
    if (!machine && call_ok()) {
        pthread_mutex_lock(&lock);
        if (!machine)
            machine = connect_to_daemon();
        pthread_mutex_unlock(&lock);
    }
    return machine;
}

static void activate(struct device *device)
{
    if (device)
        thread.active = thread.latest[device->backend - backends] = device;
}

static struct device *find_device(const struct backend *backend, int ordinal)
{
    struct machine *machine = the_machine();
    for (int i = 0; machine && i < machine->count; i++)
        if (machine->devices[i].backend == backend && machine->devices[i].ordinal == ordinal)
            return &machine->devices[i];
    return NULL;
}

ad_session *backend_session(void)
{
    const struct machine *machine = the_machine();
    return machine ? machine->session : NULL;
}

struct device *backend_device(int ordinal)
{
    if (!thread.active) {
        const struct machine *machine = the_machine();
        activate(machine ? machine->preferred : NULL);
    }
    if (!thread.active || ordinal == ACTIVE_DEVICE)
        return thread.active;
    const struct backend *backend = thread.active->backend;
    struct device *device = find_device(backend, ordinal);
    call_require(device, AF_ERR_DEVICE, "there is no %s device %d; the daemon has %d",
                 backend->title, ordinal, count_devices(the_machine(), backend));
    return device;
}

const char *backend_device_name(void)
{
    const struct device *device = backend_device(ACTIVE_DEVICE);
    return device ? device->name : NULL;
}

int backend_device_count(void)
{
    const struct device *device = backend_device(ACTIVE_DEVICE);
    return device ? count_devices(the_machine(), device->backend) : 0;
}

AF_API af_err af_init(void)
{
    call_begin(__func__);
    backend_session();
    return call_end();
}

AF_API af_err af_set_backend(af_backend code)
{
    call_begin(__func__);
    if (!backend_device(ACTIVE_DEVICE))
        return call_end();
    const struct backend *backend = NULL;
    for (int i = 0; i < BACKENDS; i++)
        if (backends[i].code == code)
            backend = &backends[i];
    if (code == AF_BACKEND_DEFAULT)
        backend = the_machine()->preferred->backend;
    if (!call_require(backend, AF_ERR_ARG, "%d is not an af_backend", code) || !backend)
        return call_end();

    struct device *device = thread.latest[backend - backends];
    if (!device)
        device = find_device(backend, 0);
    call_require(device, AF_ERR_LOAD_LIB, "the daemon has no %s device; see `arrayctl status`",
                 backend->title);
    activate(device);
    return call_end();
}

AF_API af_err af_get_active_backend(af_backend *code)
{
    call_begin(__func__);
    const struct device *device = backend_device(ACTIVE_DEVICE);
    if (call_require_output(code) && device)
        *code = device->backend->code;
    return call_end();
}

static unsigned available_backends(void)
{
    const struct machine *machine = the_machine();
    unsigned codes = 0;
    for (int i = 0; machine && i < machine->count; i++)
        codes |= (unsigned)machine->devices[i].backend->code;
    return codes;
}

AF_API af_err af_get_available_backends(int *codes)
{
    call_begin(__func__);
    if (call_require_output(codes))
        *codes = (int)available_backends();
    return call_end();
}

AF_API af_err af_get_backend_count(unsigned *count)
{
    call_begin(__func__);
    if (call_require_output(count))
        *count = (unsigned)__builtin_popcount(available_backends());
    return call_end();
}

AF_API af_err af_get_device_count(int *count)
{
    call_begin(__func__);
    if (call_require_output(count))
        *count = backend_device_count();
    return call_end();
}

AF_API af_err af_set_device(int ordinal)
{
    call_begin(__func__);
    if (call_require(ordinal >= 0, AF_ERR_DEVICE, "there is no device %d", ordinal))
        activate(backend_device(ordinal));
    return call_end();
}

AF_API af_err af_get_device(int *ordinal)
{
    call_begin(__func__);
    const struct device *device = backend_device(ACTIVE_DEVICE);
    if (call_require_output(ordinal) && device)
        *ordinal = device->ordinal;
    return call_end();
}
