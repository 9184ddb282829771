/* What a device is and holds, and waiting for it. */
#include "client/arrayfire/handle.h"
#include "client/arrayfire/text.h"

#include <stdlib.h>

#define REVISION "arrayd-" ARRAYD_VERSION

/* The room that ArrayFire tells its callers to give af_device_info. */
enum { LONG_FIELD = 64, SHORT_FIELD = 10 };

/* ---- Description ---- */

AF_API af_err af_get_version(int *major, int *minor, int *patch)
{
    call_begin(__func__);
    if (call_require_output(major) && call_require_output(minor) && call_require_output(patch)) {
        *major = AF_VERSION_MAJOR;
        *minor = AF_VERSION_MINOR;
        *patch = AF_VERSION_PATCH;
    }
    return call_end();
}

AF_API const char *af_get_revision(void)
{
    return REVISION;
}

static void describe_backend(FILE *file, const void *context)
{
    (void)context;
    const struct device *active = backend_device(ACTIVE_DEVICE);
    if (!active)
        return;
    fprintf(file, "ArrayFire v%d.%d.%d (%s, 64-bit Linux, build " REVISION ")\n", AF_VERSION_MAJOR,
            AF_VERSION_MINOR, AF_VERSION_PATCH, active->backend->title);
    for (int i = 0; i < backend_device_count(); i++) {
        const struct device *device = backend_device(i);
        fprintf(file, device == active ? "[%d] %s (%s)\n" : "-%d- %s (%s)\n", i,
                device->description, device->name);
    }
}

AF_API af_err af_info(void)
{
    call_begin(__func__);
    return text_print(describe_backend, NULL);
}

AF_API af_err af_info_string(char **text, bool verbose)
{
    (void)verbose; /* there is no more to say */
    call_begin(__func__);
    return text_give(text, describe_backend, NULL);
}

AF_API af_err af_device_info(char *name, char *platform, char *toolkit, char *compute)
{
    call_begin(__func__);
    const struct device *device = backend_device(ACTIVE_DEVICE);
    if (device && call_require_output(name) && call_require_output(platform) &&
        call_require_output(toolkit) && call_require_output(compute)) {
        snprintf(name, LONG_FIELD, "%s", device->description);
        snprintf(platform, SHORT_FIELD, "%s", device->backend->title);
        snprintf(toolkit, LONG_FIELD, "%s", REVISION);
        snprintf(compute, SHORT_FIELD, "unknown");
    }
    return call_end();
}

static af_err try_type(const char *function, bool *is_supported, int ordinal, ad_dtype dtype)
{
    call_begin(function);
    const struct device *device = backend_device(ordinal);
    if (!call_require_output(is_supported) || !device)
        return call_end();
    ad_array *one = ad_ones(backend_session(), AD_NO_DIMS, dtype, device->name);
    const ad_status status = ad_eval(AD_ARRAYS(ad_add(one, one)));
    *is_supported = status == AD_OK;
    if (status != AD_ERROR_TYPE && status != AD_ERROR_UNSUPPORTED)
        call_check(status);
    return call_end();
}

AF_API af_err af_get_dbl_support(bool *is_supported, int ordinal)
{
    return try_type(__func__, is_supported, ordinal, AD_FLOAT64);
}

AF_API af_err af_get_half_support(bool *is_supported, int ordinal)
{
    return try_type(__func__, is_supported, ordinal, AD_FLOAT16);
}

/* ---- Evaluation ---- */

static af_err evaluate(const char *function, int count, const af_array *handles)
{
    call_begin(function);
    if (!call_require(count >= 0, AF_ERR_ARG, "the count %d is negative", count) || count == 0 ||
        !call_require_pointer(handles, "the list of arrays"))
        return call_end();
    ad_array **arrays = calloc((size_t)count, sizeof(ad_array *));
    int wanted = 0;
    for (int i = 0; i < count && call_require_memory(arrays); i++)
        if (!handle_value(handles[i])->is_constant)
            arrays[wanted++] = handle_array(handles[i]);
    if (call_ok())
        call_check(ad_eval(wanted, arrays));
    free(arrays);
    return call_end();
}

AF_API af_err af_eval(af_array in)
{
    return evaluate(__func__, 1, &in);
}

AF_API af_err af_eval_multiple(int count, af_array *arrays)
{
    return evaluate(__func__, count, arrays);
}

/* A hint against evaluating long expressions early, which only the daemon decides. */
static _Thread_local bool is_evaluation_manual;

AF_API af_err af_set_manual_eval_flag(bool flag)
{
    is_evaluation_manual = flag;
    return AF_SUCCESS;
}

AF_API af_err af_get_manual_eval_flag(bool *flag)
{
    call_begin(__func__);
    if (call_require_output(flag))
        *flag = is_evaluation_manual;
    return call_end();
}

/* ---- Memory ---- */

struct holdings {
    const char *title;
    size_t bytes, arrays;
};

/* Sends all releases, and waits for the work that the program has started on the device. */
static struct holdings settle(int ordinal)
{
    struct device *device = backend_device(ordinal);
    if (!device)
        return (struct holdings){0};
    handle_pay_owed(device);
    ad_memory memory;
    if (!call_check(ad_memory_info(backend_session(), device->name, &memory)))
        return (struct holdings){0};
    return (struct holdings){.bytes = memory.session_bytes, .arrays = device->arrays};
}

AF_API af_err af_sync(int ordinal)
{
    call_begin(__func__);
    settle(ordinal);
    return call_end();
}

/* The cache is the daemon's. Once it has heard of the releases, the program holds nothing idle. */
AF_API af_err af_device_gc(void)
{
    call_begin(__func__);
    settle(ACTIVE_DEVICE);
    return call_end();
}

static void put_wanted(size_t *place, size_t figure)
{
    if (place && call_ok())
        *place = figure;
}

AF_API af_err af_device_mem_info(size_t *alloc_bytes, size_t *alloc_buffers, size_t *lock_bytes,
                                 size_t *lock_buffers)
{
    call_begin(__func__);
    const struct holdings holdings = settle(ACTIVE_DEVICE);
    put_wanted(alloc_bytes, holdings.bytes);
    put_wanted(lock_bytes, holdings.bytes);
    put_wanted(alloc_buffers, holdings.arrays);
    put_wanted(lock_buffers, holdings.arrays);
    return call_end();
}

static void describe_holdings(FILE *file, const void *context)
{
    const struct holdings *holdings = context;
    fprintf(file, "%s\n%zu bytes in %zu arrays\n", holdings->title, holdings->bytes,
            holdings->arrays);
}

AF_API af_err af_print_mem_info(const char *title, int ordinal)
{
    call_begin(__func__);
    struct holdings holdings = settle(ordinal);
    holdings.title = title ? title : "";
    return text_print(describe_holdings, &holdings);
}
