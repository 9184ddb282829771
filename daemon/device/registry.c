#include "daemon/device/registry.h"

#include "daemon/admin/folders.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEVICES_PER_BACKEND = MAX_DEVICES / CONFIG_MAX_BACKENDS };

static ad_status module_path(const struct config *config, const char *name, char *path,
                             size_t capacity, struct error *error)
{
    char folder[PATH_MAX];
    size_t length = sizeof folder;
    if (!config->module_dir[0] && uv_exepath(folder, &length) != 0)
        return error_set(error, AD_ERROR_FILE, "cannot find the executable; set --module-dir");
    if (config->module_dir[0])
        snprintf(path, capacity, "%s/%s.so", config->module_dir, name);
    else
        snprintf(path, capacity, "%.*s/../lib/arrayd/%s.so", (int)(strrchr(folder, '/') - folder),
                 folder, name);
    return AD_OK;
}

/* Modules stay loaded until exit, since drivers leave threads and handlers behind. */
static ad_status load(const struct config *config, const char *name, const struct backend **backend,
                      struct error *error)
{
    char path[PATH_MAX + 64];
    const ad_status status = module_path(config, name, path, sizeof path, error);
    if (status != AD_OK)
        return status;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    *backend = library ? dlsym(library, BACKEND_SYMBOL) : NULL;
    if (!*backend)
        return error_set(error, AD_ERROR_BACKEND, "%s", dlerror());
    if ((*backend)->abi != BACKEND_ABI)
        return error_set(error, AD_ERROR_BACKEND, "%s is from another release of arrayd", path);
    return AD_OK;
}

static void configure_memory(struct device *device, const struct config *config)
{
    /* Libraries allocate outside the pool, and the host has other programs to run. */
    const struct amount usual = {.is_share = true, .share = device->info.is_gpu ? 0.9 : 0.5};
    device->limit = amount_of(config->has_memory_limit ? config->memory_limit : usual,
                              device->info.memory_bytes);
    struct gc_policy policy = {
        .high_bytes = amount_of(config->gc_high, device->limit),
        .low_bytes = amount_of(config->gc_low, device->limit),
        .buffers = config->gc_buffers,
        .idle_ms = config->gc_idle_ms,
    };
    if (policy.low_bytes > policy.high_bytes)
        policy.low_bytes = policy.high_bytes;
    spill_init(&device->worker.schedule.spill, device->limit, policy);
}

/* A device that computes on the host's cores has better uses for them. */
static enum spin_style choose_spin_style(const struct device *device, const struct config *config)
{
    const enum spin_style style = spin_style_for(config->cpu_threads * config->cpu_devices);
    return style == SPIN_EAGER && !device->info.is_gpu ? SPIN_MODEST : style;
}

static void find_twin(struct registry *registry, struct device *device)
{
    for (int i = 0; i < registry->list.count && device->info.is_gpu && !device->twin; i++) {
        struct device *other = registry->devices[i];
        if (!other->twin && strcmp(other->info.identity, device->info.identity) == 0) {
            other->twin = device;
            device->twin = other;
        }
    }
}

_Static_assert((int)CONFIG_MAX_CPU_DEVICES <= (int)DEVICES_PER_BACKEND, "they must fit the list");

/* The backend knows one CPU, which every part opens. */
static int divide_host(struct device_info *infos, int parts)
{
    infos[0].memory_bytes /= (uint64_t)parts;
    for (int i = 1; i < parts; i++)
        infos[i] = infos[0];
    return parts;
}

static ad_status add_devices(struct registry *registry, const struct config *config,
                             const char *name, struct error *error)
{
    const struct backend *backend = NULL;
    struct device_info infos[DEVICES_PER_BACKEND];
    int count = 0;
    ad_status status = load(config, name, &backend, error);
    if (status == AD_OK)
        status = backend->probe(&registry->options, infos, DEVICES_PER_BACKEND, &count, error);

    const bool is_cpu = strcmp(name, "cpu") == 0;
    if (status == AD_OK && is_cpu)
        count = divide_host(infos, config->cpu_devices);

    for (int ordinal = 0; status == AD_OK && ordinal < count; ordinal++) {
        struct device *device = calloc(1, sizeof *device);
        if (!device)
            return error_no_memory(error);
        if (is_cpu && ordinal == 0)
            snprintf(device->name, sizeof device->name, "%s", name);
        else
            snprintf(device->name, sizeof device->name, "%.8s:%hu", name, (unsigned short)ordinal);
        device->info = infos[ordinal];
        device->worker.name = device->name;
        device->worker.info = &device->info;
        device->worker.options = &registry->options;
        device->worker.ordinal = is_cpu ? 0 : ordinal;
        device->worker.spin_style = choose_spin_style(device, config);
        device->worker.backend = backend;
        device->overflow = &registry->overflow;
        configure_memory(device, config);
        find_twin(registry, device);

        const int index = registry->list.count++;
        registry->devices[index] = device;
        memcpy(registry->list.items[index].name, device->name, sizeof device->name);
        registry->list.items[index].has_float64 = device->info.has_float64;
    }
    return status;
}

/* The CPU module, whether or not it was asked for as a backend; or NULL. */
static const struct backend *host_backend(struct registry *registry, const struct config *config)
{
    for (int i = 0; i < registry->list.count; i++)
        if (strcmp(registry->devices[i]->name, "cpu") == 0)
            return registry->devices[i]->worker.backend;

    const struct backend *backend = NULL;
    struct device_info info;
    struct error error;
    int count;
    if (load(config, "cpu", &backend, &error) == AD_OK &&
        backend->probe(&registry->options, &info, 1, &count, &error) == AD_OK)
        return backend;
    log_warning("OpenCL devices will lack linear algebra and FFT: %s", error.text);
    return NULL;
}

static void offer_detours(struct registry *registry, const struct config *config)
{
    const struct backend *host = NULL;
    bool has_looked = false;
    for (int i = 0; i < registry->list.count; i++) {
        struct worker *worker = &registry->devices[i]->worker;
        if (worker->backend->run_library)
            continue;
        worker->host_backend = host = has_looked ? host : host_backend(registry, config);
        has_looked = true;
    }
}

void registry_configure(struct registry *registry, const struct config *config)
{
    registry->overflow.limit = amount_of(config->spill_limit, registry->host_bytes);
    for (int i = 0; i < registry->list.count; i++)
        registry->devices[i]->worker.schedule.spill.limit = registry->overflow.limit;
}

/* The host's memory, or its cgroup's part of it. libuv before 1.45 misses a service's limit, which
 * the CPU backend finds. */
static uint64_t host_bytes(const struct registry *registry, const struct config *config)
{
    int cpu;
    struct error absent;
    if (device_list_find(&registry->list, "cpu", strlen("cpu"), &cpu, &absent) == AD_OK)
        return registry->devices[cpu]->info.memory_bytes * (uint64_t)config->cpu_devices;
    const uint64_t total = uv_get_total_memory(), allowed = uv_get_constrained_memory();
    return allowed > 0 && allowed < total ? allowed : total;
}

/* A CUDA GPU, else an OpenCL GPU, else the CPU backend. */
static int merit(const struct device *device)
{
    if (device->info.is_gpu)
        return strncmp(device->name, "cuda", 4) == 0 ? 3 : 2;
    return strcmp(device->name, "cpu") == 0;
}

ad_status registry_start(struct registry *registry, uv_loop_t *loop, const struct config *config,
                         struct error *error)
{
    registry->options.threads = config->cpu_threads;
    registry->options.kernel_mode = config->kernel_mode;
    if (folder_ensure(config->cache_dir, 0700, error) == AD_OK)
        registry->options.cache_dir = config->cache_dir;
    else
        log_warning("kernels will not be cached on disk: %s", error->text);

    for (int i = 0; i < config->backend_count; i++) {
        struct module *module = &registry->modules[registry->module_count++];
        module->name = config->backends[i];
        module->error.status = add_devices(registry, config, module->name, &module->error);
        if (module->error.status != AD_OK)
            log_warning("no %s devices: %s", module->name, module->error.text);
    }
    if (registry->list.count == 0)
        return error_set(error, AD_ERROR_DEVICE, "no backend has a device; see --backend");

    for (int i = 0; i < registry->list.count; i++)
        if (merit(registry->devices[i]) > merit(registry->devices[registry->list.preferred]))
            registry->list.preferred = i;
    registry->devices[registry->list.preferred]->worker.opens_at_once = true;
    offer_detours(registry, config);
    registry->host_bytes = host_bytes(registry, config);
    registry_configure(registry, config);

    for (; registry->started_count < registry->list.count; registry->started_count++) {
        struct device *device = registry->devices[registry->started_count];
        if (device_start(device, loop, error) != AD_OK)
            return error->status;
        log_info("%s: %s, limit %s", device->name, device->info.description,
                 text_bytes(device->limit).text);
    }
    return AD_OK;
}

void registry_stop(struct registry *registry)
{
    for (int i = 0; i < registry->started_count; i++)
        device_stop(registry->devices[i]);
}

void registry_free(struct registry *registry)
{
    for (int i = 0; i < registry->list.count; i++)
        device_free(registry->devices[i]);
}
