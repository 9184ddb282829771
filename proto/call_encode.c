#include "proto/call.h"

static inline void write_argument(struct writer *writer, const struct argument *argument)
{
    const struct number *number = &argument->number;
    if (argument->kind == ARGUMENT_ABSENT) {
        write_nil(writer);
        return;
    }
    if (argument->kind == ARGUMENT_ARRAY) {
        write_uint(writer, argument->handle);
        return;
    }
    write_array(writer, number->type == AD_COMPLEX128 ? 2 : 1);
    if (number->type == AD_BOOL)
        write_bool(writer, number->bits);
    else if (number->type == AD_INT64)
        write_int(writer, (int64_t)number->bits);
    else if (number->type == AD_UINT64)
        write_uint(writer, number->bits);
    else
        write_double(writer, number->real);
    if (number->type == AD_COMPLEX128)
        write_double(writer, number->imag);
}

static void write_bound(struct writer *writer, int64_t bound)
{
    if (bound == AD_NONE)
        write_nil(writer);
    else
        write_int(writer, bound);
}

static void write_index_item(struct writer *writer, const ad_index *item,
                             const struct argument **array)
{
    switch (item->kind) {
    case AD_INDEX_INTEGER:
        write_int(writer, item->start);
        break;
    case AD_INDEX_SLICE:
        write_array(writer, 3);
        write_bound(writer, item->start);
        write_bound(writer, item->stop);
        write_bound(writer, item->step);
        break;
    case AD_INDEX_NEWAXIS:
        write_nil(writer);
        break;
    case AD_INDEX_ELLIPSIS:
        write_string(writer, "...");
        break;
    case AD_INDEX_ARRAY:
        write_map(writer, 2);
        write_uint_entry(writer, "array", (*array)++->handle);
        write_string(writer, "count");
        write_bound(writer, item->start);
        break;
    }
}

/* The next parameter of each kind. */
struct encoder {
    const struct argument *operand, *array;
    const int64_t *integer;
    const enum flag *flag;
    const struct list *list;
};

static void write_parameter(struct writer *writer, const struct call *call, char letter,
                            struct encoder *next)
{
    switch (letter) {
    case 'i':
        write_bound(writer, *next->integer++);
        break;
    case 'u':
        write_uint(writer, (uint64_t)*next->integer++);
        break;
    case 'f':
        if (*next->flag == FLAG_ABSENT)
            write_nil(writer);
        else
            write_bool(writer, *next->flag == FLAG_TRUE);
        next->flag++;
        break;
    case 's':
    case 'a':
        if (next->list->count < 0)
            write_nil(writer);
        else
            write_ints(writer, next->list->count, next->list->items);
        next->list++;
        break;
    case 't':
        write_string(writer, call->dtype == AD_AUTO ? NULL : dtype_name(call->dtype));
        break;
    case 'k':
        write_array(writer, (size_t)call->index_count);
        for (int i = 0; i < call->index_count; i++)
            write_index_item(writer, &call->index[i], &next->array);
        break;
    case 'X':
        write_array(writer, (size_t)call->array_count);
        for (int i = 0; i < call->array_count; i++)
            write_uint(writer, call->arrays[i].handle);
        break;
    case 'w':
        write_text(writer, call->bytes, call->byte_count);
        break;
    case 'b':
        write_bytes(writer, call->bytes, call->byte_count);
        break;
    default:
        write_argument(writer, next->operand++);
    }
}

void call_encode(const struct call *call, int result_count, const uint32_t *results,
                 const struct device_list *devices, struct writer *writer)
{
    const char *signature = op_table[call->op].signature;
    struct encoder next = {call->operands, call->arrays, call->integers, call->flags, call->lists};
    size_t count = 1;
    for (const char *letter = signature; *letter; letter++)
        count += *letter != '|';
    write_array(writer, count);
    write_array(writer, (size_t)result_count);
    for (int i = 0; i < result_count; i++)
        write_uint(writer, results[i]);
    for (const char *letter = signature; *letter; letter++) {
        if (*letter == 'o' || *letter == 'x')
            write_argument(writer, next.operand++);
        else if (*letter == 'd') /* by name, since the client's default need not be the daemon's */
            write_string(writer, devices->items[call_device(call, devices)].name);
        else if (*letter != '|')
            write_parameter(writer, call, *letter, &next);
    }
}
