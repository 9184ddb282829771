/* An af_array is a handle to a value, which never changes: a write gives the handle a new one. So
 * handles share values freely, and the daemon, which sees the old value released, writes in place.
 * Failures go to the current call. */
#ifndef ARRAYFIRE_HANDLE_H
#define ARRAYFIRE_HANDLE_H

#include "client/arrayfire/backend.h"
#include "client/arrayfire/call.h"
#include "client/arrayfire/dims.h"
#include "client/arrayfire/types.h"

/* Bindings pass every number as a constant of full size, which the daemon need not hear of. */
struct value {
    _Atomic int references;
    struct device *device;
    struct dims dims;
    ad_dtype dtype;
    bool is_constant;
    ad_array *array; /* for a constant, its number */
    _Atomic bool is_owed;
    struct value *next_owed;
};

/* For a NULL handle it fails, and gives a value without an array or a device. */
const struct value *handle_value(af_array handle);

/* Requires the array to be on the active backend. */
bool handle_require_backend(af_array handle);

/* The array, to be read and not written. handle_array leaves it on its device, and handle_operand
 * has it on the active one. NULL once the call has failed. */
ad_array *handle_array(af_array handle);
ad_array *handle_operand(af_array handle);

/* An array of the active device that holds one number throughout. */
ad_array *handle_filled(struct dims dims, ad_array *number, ad_dtype dtype);

/* `array` has up to four axes, and goes to a new handle at `out`, or else to `target`. */
struct result {
    af_array *out;
    ad_array *array;
    af_array target;
    bool is_owed;
};

/* These end the call. If it has failed, they change no handle and write to no `out`. */
af_err handle_give_all(int count, const struct result *results);
af_err handle_give_constant(af_array *out, struct dims dims, ad_array *number, ad_dtype dtype);

static inline af_err handle_give(af_array *out, ad_array *array)
{
    return handle_give_all(1, &(struct result){.out = out, .array = array});
}

/* The daemon skips work whose result is released unused. ArrayFire does not, and programs time
 * products and transforms that way. So such a result outlives its release, which must not wait,
 * until the next operation or handle_pay_owed has waited for it. */
static inline af_err handle_give_owed(af_array *out, ad_array *array)
{
    return handle_give_all(1, &(struct result){.out = out, .array = array, .is_owed = true});
}

void handle_pay_owed(struct device *device);

static inline af_err handle_give_two(af_array *out, ad_array *array, af_array *other_out,
                                     ad_array *other)
{
    const struct result results[] = {{.out = out, .array = array},
                                     {.out = other_out, .array = other}};
    return handle_give_all(2, results);
}

static inline af_err handle_replace(af_array target, ad_array *array)
{
    return handle_give_all(1, &(struct result){.array = array, .target = target});
}

#endif
