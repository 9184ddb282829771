#include "client/arrayfire/call.h"

#include "client/arrayfire/types.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local struct {
    const char *function;
    af_err failure;
    struct loans loans;
    char text[1024]; /* of the latest call that failed, until it is read */
} call;

void call_begin(const char *function)
{
    call.function = function;
    call.failure = AF_SUCCESS;
    call.loans.count = 0;
    ad_scope_begin();
}

struct loans *call_loans(void)
{
    return &call.loans;
}

af_err call_end(void)
{
    ad_scope_end();
    return call.failure;
}

bool call_ok(void)
{
    return call.failure == AF_SUCCESS;
}

bool call_require(bool condition, af_err code, const char *format, ...)
{
    if (condition || !call_ok())
        return call_ok();
    call.failure = code;
    const int length = snprintf(call.text, sizeof call.text, "%s: ", call.function);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call.text + length, sizeof call.text - (size_t)length, format, arguments);
    va_end(arguments);
    return false;
}

static af_err code_of(ad_status status)
{
    switch (status) {
    case AD_ERROR_SHAPE:
    case AD_ERROR_LIMIT:
        return AF_ERR_SIZE;
    case AD_ERROR_TYPE:
        return AF_ERR_TYPE;
    case AD_ERROR_AXIS:
    case AD_ERROR_INDEX:
    case AD_ERROR_VALUE:
    case AD_ERROR_OVERFLOW:
        return AF_ERR_ARG;
    case AD_ERROR_HANDLE:
        return AF_ERR_INVALID_ARRAY;
    case AD_ERROR_DEVICE:
        return AF_ERR_DEVICE;
    case AD_ERROR_MEMORY:
        return AF_ERR_NO_MEM;
    case AD_ERROR_UNSUPPORTED:
        return AF_ERR_NOT_SUPPORTED;
    case AD_ERROR_CONNECTION:
    case AD_ERROR_DENIED:
        return AF_ERR_DRIVER;
    default:
        return AF_ERR_RUNTIME;
    }
}

bool call_check(ad_status status)
{
    return status == AD_OK ? call_ok()
                           : call_require(false, code_of(status), "%s", ad_last_error());
}

af_err call_give_number(double *real, double *imag, ad_array *x)
{
    double unwanted;
    if (call_check_array(x) && call_require_output(real) &&
        (!type_is(x, AD_KIND_COMPLEX) || call_require_output(imag)))
        call_check(ad_item_c128(x, real, imag ? imag : &unwanted));
    return call_end();
}

AF_API void af_get_last_error(char **message, dim_t *length)
{
    if (length)
        *length = (dim_t)strlen(call.text);
    if (!message)
        return;
    /* Only a caller who asks for the length expects NULL for no text. */
    *message = call.text[0] || !length ? strdup(call.text) : NULL;
    if (length && !*message)
        *length = 0;
    call.text[0] = '\0';
}

#define ERROR_ROW(constant, number, text) {constant, text},

AF_API const char *af_err_to_string(int code)
{
    static const struct {
        int code;
        const char *text;
    } errors[] = {AF_ERRORS(ERROR_ROW)};
    for (size_t i = 0; i < sizeof errors / sizeof errors[0]; i++)
        if (errors[i].code == code)
            return errors[i].text;
    return "Unknown error";
}
