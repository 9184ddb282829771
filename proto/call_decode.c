#include "proto/call.h"

#include <stdio.h>
#include <stdlib.h>

ad_status device_list_find(const struct device_list *devices, const char *name, size_t length,
                           int *device, struct error *error)
{
    const size_t compared = text_equals(name, length, "cpu:0") ? strlen("cpu") : length;
    for (*device = 0; *device < devices->count; ++*device)
        if (text_equals(name, compared, devices->items[*device].name))
            return AD_OK;

    char known[MAX_DEVICES * (DEVICE_NAME_BYTES + 2)] = "";
    size_t used = 0;
    for (int i = 0; i < devices->count; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                                 devices->items[i].name);
    return error_set(error, AD_ERROR_DEVICE, "there is no device '%s'; the daemon has %s",
                     text_escape(name, length).text, known);
}

static bool read_real(const msgpack_object *object, struct number *number)
{
    switch (object->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        *number = number_bool(object->via.boolean);
        return true;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        *number = number_uint(object->via.u64);
        return true;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        *number = number_int(object->via.i64);
        return true;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        *number = number_float(object->via.f64);
        return true;
    default:
        return false;
    }
}

static bool read_number(msgpack_object_array parts, struct number *number)
{
    struct number imag;
    if (parts.size == 1)
        return read_real(&parts.ptr[0], number);
    if (parts.size != 2 || !read_real(&parts.ptr[0], number) || !read_real(&parts.ptr[1], &imag))
        return false;
    *number = number_complex(number->real, imag.real);
    return true;
}

static inline bool read_argument(const msgpack_object *object, struct argument *argument)
{
    const bool is_number = object->type == MSGPACK_OBJECT_ARRAY;
    *argument = (struct argument){.kind = is_number ? ARGUMENT_NUMBER : ARGUMENT_ARRAY};
    return is_number ? read_number(object->via.array, &argument->number)
                     : read_handle(object, &argument->handle);
}

static bool read_list(const msgpack_object *object, struct list *list, int64_t *items)
{
    if (object->type != MSGPACK_OBJECT_ARRAY)
        return false;
    /* call_check refuses a longer list by its count alone. */
    *list = (struct list){(int)object->via.array.size, items};
    for (int i = 0; i < list->count && i < AD_MAX_DIMS; i++)
        if (!read_int(&object->via.array.ptr[i], &items[i]))
            return false;
    return true;
}

static ad_status expect(bool holds, const char *what, struct error *error)
{
    return holds ? AD_OK : error_set(error, AD_ERROR_VALUE, "expected %s", what);
}

static ad_status add_array(const msgpack_object *object, size_t capacity, struct call *call,
                           struct error *error)
{
    if (!call->arrays)
        call->arrays = calloc(capacity, sizeof *call->arrays);
    if (!call->arrays)
        return error_set(error, AD_ERROR_MEMORY, "the daemon is out of host memory");
    struct argument *array = &call->arrays[call->array_count++];
    array->kind = ARGUMENT_ARRAY;
    if (read_handle(object, &array->handle))
        return AD_OK;
    return error_set(error, AD_ERROR_HANDLE, "expected a handle from 1 to %d", WIRE_MAX_HANDLE);
}

static ad_status read_arrays(const msgpack_object *object, struct call *call, struct error *error)
{
    if (object->type != MSGPACK_OBJECT_ARRAY)
        return expect(false, "a list of handles", error);
    const msgpack_object_array list = object->via.array;
    if (list.size > CALL_MAX_ARRAYS)
        return error_set(error, AD_ERROR_LIMIT, "%u arrays are more than the limit of %d",
                         list.size, CALL_MAX_ARRAYS);
    ad_status status = AD_OK;
    for (size_t i = 0; i < list.size && status == AD_OK; i++)
        status = add_array(&list.ptr[i], list.size, call, error);
    return status;
}

static bool read_bound(const msgpack_object_array *slice, size_t part, int64_t *bound)
{
    const msgpack_object *object = read_item(slice, part);
    *bound = AD_NONE;
    return !object || read_int(object, bound);
}

static bool read_index_item(const msgpack_object *object, ad_index *item)
{
    *item = (ad_index){.kind = AD_INDEX_INTEGER};
    switch (object->type) {
    case MSGPACK_OBJECT_NIL:
        item->kind = AD_INDEX_NEWAXIS;
        return true;
    case MSGPACK_OBJECT_STR:
        item->kind = AD_INDEX_ELLIPSIS;
        return text_equals(object->via.str.ptr, object->via.str.size, "...");
    case MSGPACK_OBJECT_ARRAY:
        item->kind = AD_INDEX_SLICE;
        return object->via.array.size == 3 && read_bound(&object->via.array, 0, &item->start) &&
               read_bound(&object->via.array, 1, &item->stop) &&
               read_bound(&object->via.array, 2, &item->step);
    case MSGPACK_OBJECT_MAP: {
        const msgpack_object *count = read_entry(object, "count");
        *item = (ad_index){.kind = AD_INDEX_ARRAY, .start = AD_NONE};
        return !count || count->type == MSGPACK_OBJECT_NIL || read_int(count, &item->start);
    }
    default:
        return read_int(object, &item->start);
    }
}

static ad_status read_index(const msgpack_object *object, struct call *call,
                            struct call_storage *storage, struct error *error)
{
    static const char form[] =
        "a list of integers, [start, stop, step], nil, \"...\" and {\"array\": handle}";
    if (object->type != MSGPACK_OBJECT_ARRAY)
        return expect(false, form, error);
    call->index_count = (int)object->via.array.size;
    call->index = storage->index;
    ad_status status = AD_OK;
    for (int i = 0; i < call->index_count && i < CALL_MAX_INDEX && status == AD_OK; i++) {
        const msgpack_object *item = &object->via.array.ptr[i];
        status = expect(read_index_item(item, &storage->index[i]), form, error);
        if (status == AD_OK && storage->index[i].kind == AD_INDEX_ARRAY)
            status = add_array(read_entry(item, "array"), CALL_MAX_INDEX, call, error);
    }
    return status;
}

struct decoder {
    const struct device_list *devices;
    struct call *call;
    struct call_storage *storage;
    int operand, integer, flag, list; /* the places of the next parameters of these kinds */
};

static ad_status read_parameter(struct decoder *decoder, char letter, const msgpack_object *object,
                                struct error *error)
{
    struct call *call = decoder->call;
    const bool is_text = object->type == MSGPACK_OBJECT_STR;
    const msgpack_object_str text = object->via.str;
    switch (letter) {
    case 'i': {
        int64_t value = 0;
        const bool is_integer = read_int(object, &value);
        call->integers[decoder->integer] = integer_given(value);
        return expect(is_integer, "an integer", error);
    }
    case 'u':
        return expect(read_uint(object, (uint64_t *)&call->integers[decoder->integer]),
                      "an integer that is not negative", error);
    case 'f':
        if (object->type == MSGPACK_OBJECT_BOOLEAN)
            call->flags[decoder->flag] = flag_of(object->via.boolean);
        return expect(object->type == MSGPACK_OBJECT_BOOLEAN, "true or false", error);
    case 's':
    case 'a':
        return expect(
            read_list(object, &call->lists[decoder->list], decoder->storage->lists[decoder->list]),
            "a list of integers", error);
    case 't':
        call->dtype = is_text ? dtype_from_name(text.ptr, text.size) : AD_AUTO;
        if (call->dtype == AD_AUTO)
            return error_set(error, AD_ERROR_TYPE, "expected a type's name, such as \"float32\"");
        return AD_OK;
    case 'd':
        if (!is_text)
            return expect(false, "a device's name", error);
        return device_list_find(decoder->devices, text.ptr, text.size, &call->device, error);
    case 'k':
        return read_index(object, call, decoder->storage, error);
    case 'X':
        return read_arrays(object, call, error);
    case 'w':
        call->bytes = text.ptr;
        call->byte_count = text.size;
        return expect(is_text, "text", error);
    case 'b':
        call->bytes = object->via.bin.ptr;
        call->byte_count = object->via.bin.size;
        return expect(object->type == MSGPACK_OBJECT_BIN, "bytes (bin)", error);
    default:
        if (read_argument(object, &call->operands[decoder->operand]))
            return AD_OK;
        if (object->type == MSGPACK_OBJECT_ARRAY)
            return expect(false, "a number as [value] or [real, imaginary]", error);
        return error_set(error, AD_ERROR_HANDLE,
                         "expected a handle from 1 to %d, or a number in a list", WIRE_MAX_HANDLE);
    }
}

/* The short way for a unary or binary operation without a mistake. */
static bool read_only_operands(const msgpack_object_array *parameters, struct call *call)
{
    const int arity = op_table[call->op].arity;
    return arity > 0 && parameters->size == 1U + arity &&
           read_argument(&parameters->ptr[1], &call->operands[0]) &&
           (arity == 1 || read_argument(&parameters->ptr[2], &call->operands[1]));
}

ad_status call_decode(enum op op, const msgpack_object_array *parameters,
                      const struct device_list *devices, struct call *call,
                      struct call_storage *storage, struct error *error)
{
    const char *name = op_table[op].name;
    call_init(call, op);
    if (read_only_operands(parameters, call))
        return AD_OK;

    struct decoder decoder = {.devices = devices, .call = call, .storage = storage};
    bool optional = false;
    size_t place = 1;
    for (const char *letter = op_table[op].signature; *letter; letter++) {
        if (*letter == '|') {
            optional = true;
            continue;
        }
        const msgpack_object *object = read_item(parameters, place);
        if (!object && !optional)
            return error_set(error, AD_ERROR_VALUE, "%s: parameter %zu is missing", name, place);
        if (object && read_parameter(&decoder, *letter, object, error) != AD_OK) {
            char context[64];
            snprintf(context, sizeof context, "%s: parameter %zu", name, place);
            return error_prefix(error, context);
        }
        decoder.operand += *letter == 'x' || *letter == 'o' || *letter == 'n';
        decoder.integer += *letter == 'i' || *letter == 'u';
        decoder.flag += *letter == 'f';
        decoder.list += *letter == 's' || *letter == 'a';
        place++;
    }
    if (parameters->size > place)
        return error_set(error, AD_ERROR_UNSUPPORTED,
                         "%s: this daemon takes at most %zu parameters after the result list, not "
                         "%u; it may be older than the client",
                         name, place - 1, parameters->size - 1);
    return AD_OK;
}
