/* Operators and elementwise functions. This is the path whose cost every program pays. */
#include "client/python/src/core.h"

#include "client/python/src/summaries.h"

struct application {
    enum op op;
    bool is_inplace;
    struct operands operands;
    ad_array *result;
};

static ad_status apply_work(void *context)
{
    struct application *application = context;
    const struct operands *operands = &application->operands;
    struct call call;
    call_init(&call, application->op);
    for (int i = 0; i < operands->count; i++)
        if (!operands->arrays[i])
            call.operands[i] = argument_of_number(operands->numbers[i]);
    if (application->is_inplace)
        return array_call_inplace(&call, operands->arrays);
    application->result = array_call(NULL, &call, operands->count, operands->arrays);
    return application->result ? AD_OK : ad_last_status();
}

static PyObject *apply(enum op op, PyObject *const *objects, int count, bool is_inplace)
{
    struct application application;
    struct operands *operands = &application.operands;
    application.op = op;
    application.is_inplace = is_inplace;
    application.result = NULL;
    operands_start(operands, first_array(objects, count));

    bool succeeded = true;
    for (int i = 0; i < count && succeeded; i++) {
        const bool lacks_array =
            i == count - 1 && operands->beside == Py_None && !operands->temporaries;
        succeeded = operands_add(operands, objects[i], lacks_array || op == OP_matmul ? 'x' : 'o',
                                 op, AD_AUTO);
    }
    succeeded = succeeded && attempt(apply_work, &application);
    Py_XDECREF(operands->temporaries);
    if (!succeeded)
        return NULL;
    return is_inplace ? Py_NewRef(objects[0]) : array_wrap(application.result);
}

static PyObject *store(PyObject *result, PyObject *out, bool may_broadcast)
{
    if (!is_array(out))
        return PyErr_Format(PyExc_TypeError, "`out` must be an arrayd array, not %R", Py_TYPE(out));
    const struct array_type *from = &array_of(result)->type, *to = &array_of(out)->type;
    if (!dtype_casts_within_kind(from->dtype, to->dtype))
        return PyErr_Format(PyExc_TypeError, "a result of %s cannot be stored in %s",
                            dtype_name(from->dtype), dtype_name(to->dtype));
    if (may_broadcast ? from->layout.ndim > to->layout.ndim
                      : !layout_same_shape(&from->layout, &to->layout))
        return PyErr_Format(PyExc_ValueError, "a result of shape %s does not fit %s",
                            layout_text(&from->layout).text, layout_text(&to->layout).text);
    return index_write(out, Py_Ellipsis, result) == 0 ? Py_NewRef(out) : NULL;
}

/* Takes the result, which may be NULL. */
static PyObject *deliver(PyObject *result, PyObject *out, bool may_broadcast)
{
    if (!result || out == Py_None)
        return result;
    PyObject *stored = store(result, out, may_broadcast);
    Py_DECREF(result);
    return stored;
}

PyObject *core_store(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module;
    if (count != 2 || !is_array(arguments[0]))
        return PyErr_Format(PyExc_TypeError, "store needs an array and a place for it");
    return deliver(Py_NewRef(arguments[0]), arguments[1], false);
}

PyObject *operator_apply(enum op op, PyObject *a, PyObject *b)
{
    if (b && !(is_operand(a) && is_operand(b)))
        Py_RETURN_NOTIMPLEMENTED;
    return apply(op, (PyObject *[]){a, b}, b ? 2 : 1, false);
}

PyObject *operator_apply_inplace(enum op op, PyObject *x, PyObject *y)
{
    if (!is_operand(y))
        Py_RETURN_NOTIMPLEMENTED;
    PyObject *result = apply(op, (PyObject *[]){x, y}, 2, op != OP_matmul);
    return op == OP_matmul ? deliver(result, x, false) : result;
}

static PyObject *apply_with_options(enum op op, PyObject *const *arguments, Py_ssize_t count,
                                    PyObject *keywords)
{
    PyObject *values = PyTuple_New(count);
    for (Py_ssize_t i = 0; values && i < count; i++)
        if (PyTuple_SetItem(values, i, Py_NewRef(arguments[i])) != 0)
            Py_CLEAR(values);
    return values ? PyObject_CallFunction(imports.with_options, "siNO", op_table[op].name,
                                          op_table[op].arity, values, keywords)
                  : NULL;
}

static PyObject *function(enum op op, PyObject *const *arguments, Py_ssize_t count,
                          PyObject *keywords)
{
    const int arity = op_table[op].arity;
    const Py_ssize_t named = keywords ? PyTuple_Size(keywords) : 0;
    if (count < arity || count > arity + 1)
        return PyErr_Format(PyExc_TypeError, "%s takes %s by position, and then only `out`",
                            op_table[op].name, arity == 1 ? "one operand" : "two operands");
    if (named && (count + named > arity + 1 ||
                  PyUnicode_CompareWithASCIIString(PyTuple_GetItem(keywords, 0), "out") != 0))
        return apply_with_options(op, arguments, count + named, keywords);
    return deliver(apply(op, arguments, arity, false),
                   count + named > arity ? arguments[arity] : Py_None, true);
}

#define DEFINE_FUNCTION(name, ...)                                                 \
    static PyObject *function_##name(PyObject *module, PyObject *const *arguments, \
                                     Py_ssize_t count, PyObject *keywords)         \
    {                                                                              \
        (void)module;                                                              \
        return function(OP_##name, arguments, count, keywords);                    \
    }
AD_UNARY_OPS(DEFINE_FUNCTION)
AD_BINARY_OPS(DEFINE_FUNCTION)

/* clang-format off */
#define ROW(name, operands)                                                                  \
    {#name, (PyCFunction)(void (*)(void))function_##name, METH_FASTCALL | METH_KEYWORDS,     \
     #name "(" operands ", /, out=None, *, where=True, dtype=None)\n--\n\n" SUMMARY_##name ", for each element.\n\n"    \
     "With `out`, the result is written to that array, which is returned. " \
     "`where` and `dtype` are as in NumPy."},
#define UNARY_ROW(name, ...) ROW(name, "x")
#define BINARY_ROW(name, ...) ROW(name, "x1, x2")

PyMethodDef elementwise_functions[] = {
    AD_UNARY_OPS(UNARY_ROW)
    AD_BINARY_OPS(BINARY_ROW)
    {0},
};
/* clang-format on */
