#include "client/arrayfire/handle.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_RESULTS = 3 };

struct handle {
    struct value *value;
};

static struct value *value_share(struct value *value)
{
    value->references++;
    return value;
}

static void value_free(struct value *value)
{
    ad_release(value->array);
    free(value);
}

static void value_drop(struct value *value)
{
    if (!value || --value->references > 0)
        return;
    struct device *device = value->device;
    device->arrays -= !value->is_constant;
    if (!value->is_owed) {
        value_free(value);
        return;
    }
    value->next_owed = device->owed;
    while (!atomic_compare_exchange_weak(&device->owed, &value->next_owed, value))
        continue;
}

void handle_pay_owed(struct device *device)
{
    struct value *next = device->owed ? atomic_exchange(&device->owed, NULL) : NULL;
    while (next) {
        struct value *value = next;
        next = value->next_owed;
        ad_eval(1, &value->array); /* nobody is left to hear of a failure */
        value_free(value);
    }
}

static struct value *value_create(ad_array *array, struct dims dims, ad_dtype dtype,
                                  bool is_constant)
{
    struct device *device = backend_device(ACTIVE_DEVICE);
    if (!call_check_array(array))
        return NULL;
    struct value *value = malloc(sizeof *value);
    if (!value) {
        call_require_memory(value);
        return NULL;
    }
    *value = (struct value){1, device, dims, dtype, is_constant, ad_keep(array), false, NULL};
    device->arrays += !is_constant;
    return value;
}

static struct value *value_of_result(ad_array *array)
{
    if (!call_check_array(array))
        return NULL;
    const struct loans *loans = call_loans();
    for (int i = 0; i < loans->count; i++)
        if (loans->values[i]->array == array)
            return value_share(loans->values[i]);
    const struct dims dims = dims_of(array);
    return value_create(dims_reshape(array, dims), dims, ad_dtype_of(array), false);
}

const struct value *handle_value(af_array handle)
{
    static const struct value none;
    return call_require_pointer(handle, "an array") ? handle->value : &none;
}

ad_array *handle_array(af_array handle)
{
    if (!call_require_pointer(handle, "an array"))
        return NULL;
    struct value *value = handle->value;
    struct loans *loans = call_loans();
    ad_array *array = value->array;
    if (value->is_owed)
        value->is_owed = false;
    if (value->is_constant)
        array = ad_full(backend_session(), AF_MAX_DIMS, value->dims.shape, array, value->dtype,
                        value->device->name);
    else if (loans->count < MOST_LOANS)
        loans->values[loans->count++] = value;
    else
        array = ad_reshape(array, AF_MAX_DIMS, value->dims.shape);
    return call_check_array(array) ? array : NULL;
}

bool handle_require_backend(af_array handle)
{
    const struct device *own = handle_value(handle)->device;
    const struct device *active = backend_device(ACTIVE_DEVICE);
    return own && active &&
           call_require(own->backend == active->backend, AF_ERR_ARR_BKND_MISMATCH,
                        "an array is on the %s backend, but %s is active", own->backend->title,
                        active->backend->title);
}

ad_array *handle_operand(af_array handle)
{
    if (!handle_require_backend(handle))
        return NULL;
    ad_array *array = handle_array(handle);
    if (handle->value->device != backend_device(ACTIVE_DEVICE))
        array = ad_to_device(array, backend_device_name());
    return call_check_array(array) ? array : NULL;
}

ad_array *handle_filled(struct dims dims, ad_array *number, ad_dtype dtype)
{
    return ad_full(backend_session(), AF_MAX_DIMS, dims.shape, number, dtype,
                   backend_device_name());
}

/* Takes the values, and ends the call. */
static af_err deliver(int count, const struct result *results, struct value **values)
{
    af_array handles[MOST_RESULTS] = {0};
    for (int i = 0; i < count; i++) {
        if (results[i].target || !call_require_output(results[i].out))
            continue;
        handles[i] = malloc(sizeof(struct handle));
        call_require_memory(handles[i]);
    }
    for (int i = 0; i < count; i++) {
        af_array target = results[i].target;
        if (call_ok() && handles[i]) {
            handles[i]->value = values[i];
            *results[i].out = handles[i];
        } else if (call_ok() && target) {
            value_drop(target->value);
            target->value = values[i];
        } else {
            free(handles[i]);
            value_drop(values[i]);
        }
    }
    return call_end();
}

af_err handle_give_all(int count, const struct result *results)
{
    struct value *values[MOST_RESULTS] = {0};
    for (int i = 0; i < count; i++) {
        values[i] = value_of_result(results[i].array);
        if (values[i] && results[i].is_owed)
            values[i]->is_owed = true;
    }
    if (values[0])
        handle_pay_owed(values[0]->device);
    return deliver(count, results, values);
}

af_err handle_give_constant(af_array *out, struct dims dims, ad_array *number, ad_dtype dtype)
{
    struct value *value = value_create(number, dims, dtype, true);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow an atomic count
    return deliver(1, &(struct result){.out = out}, &value);
}

static af_err share(const char *function, af_array *out, af_array in)
{
    call_begin(function);
    struct value *value = call_require_pointer(in, "the array") ? value_share(in->value) : NULL;
    return deliver(1, &(struct result){.out = out}, &value);
}

AF_API af_err af_retain_array(af_array *out, af_array in)
{
    return share(__func__, out, in);
}

AF_API af_err af_copy_array(af_array *out, af_array in)
{
    return share(__func__, out, in);
}

AF_API af_err af_release_array(af_array handle)
{
    if (handle)
        value_drop(handle->value);
    free(handle);
    return AF_SUCCESS;
}
