/* Python objects as types, numbers and operands. */
#include "client/python/src/core.h"

#include <math.h>

static ad_dtype known_dtype(const PyObject *object)
{
    for (int dtype = AD_BOOL; dtype < DTYPE_END; dtype++)
        if (object == numpy.dtypes[dtype] || object == numpy.scalar_types[dtype] ||
            object == imports.dtype_names[dtype])
            return dtype;
    return AD_AUTO;
}

/* The spellings that need no NumPy: our own names, and Python's types. */
static ad_dtype plain_dtype(PyObject *object)
{
    for (int dtype = AD_BOOL; PyUnicode_CheckExact(object) && dtype < DTYPE_END; dtype++)
        if (PyUnicode_CompareWithASCIIString(object, dtype_name(dtype)) == 0)
            return dtype;
    if (object == (PyObject *)&PyBool_Type)
        return AD_BOOL;
    if (object == (PyObject *)&PyLong_Type)
        return AD_INT64;
    if (object == (PyObject *)&PyFloat_Type)
        return AD_FLOAT64;
    return object == (PyObject *)&PyComplex_Type ? AD_COMPLEX128 : AD_AUTO;
}

/* The name leaves out the byte order, and which of C's types of one size it is. */
static ad_dtype named_dtype(PyObject *descriptor)
{
    PyObject *name = PyObject_GetAttrString(descriptor, "name");
    Py_ssize_t length;
    const char *text = name ? PyUnicode_AsUTF8AndSize(name, &length) : NULL;
    const ad_dtype dtype = text ? dtype_from_name(text, (size_t)length) : AD_AUTO;
    if (text && dtype == AD_AUTO)
        PyErr_Format(PyExc_TypeError,
                     "arrays cannot hold %R: only bool, and numbers up to float64 and complex128",
                     descriptor);
    Py_XDECREF(name);
    return dtype;
}

bool dtype_from_object(PyObject *object, ad_dtype *dtype)
{
    *dtype = known_dtype(object);
    if (*dtype == AD_AUTO)
        *dtype = plain_dtype(object);
    if (*dtype != AD_AUTO)
        return true;
    PyObject *descriptor =
        numpy_require() ? PyObject_CallFunctionObjArgs(numpy.dtype, object, NULL) : NULL;
    if (!descriptor)
        return false;
    *dtype = known_dtype(descriptor);
    if (*dtype == AD_AUTO)
        *dtype = named_dtype(descriptor);
    Py_DECREF(descriptor);
    return *dtype != AD_AUTO;
}

PyObject *number_to_object(const struct number *number)
{
    switch (number->type) {
    case AD_BOOL:
        return PyBool_FromLong(number->bits != 0);
    case AD_INT64:
        return PyLong_FromLongLong((int64_t)number->bits);
    case AD_UINT64:
        return PyLong_FromUnsignedLongLong(number->bits);
    case AD_FLOAT64:
        return PyFloat_FromDouble(number->real);
    default:
        return PyComplex_FromDoubles(number->real, number->imag);
    }
}

/* NumPy's float64 and complex128 derive from Python's numbers, but have a width. */
static bool is_number(PyObject *object)
{
    return PyFloat_CheckExact(object) || PyLong_Check(object) || PyComplex_CheckExact(object) ||
           ((PyFloat_Check(object) || PyComplex_Check(object)) &&
            !numpy_is_instance(object, NUMPY_GENERIC));
}

bool is_operand(PyObject *object)
{
    return is_array(object) || is_number(object) || numpy_is_instance(object, NUMPY_NDARRAY) ||
           numpy_is_instance(object, NUMPY_GENERIC) || PyList_Check(object) ||
           PyTuple_Check(object) || Py_TYPE(object) == &PyRange_Type;
}

/* An integer beyond 64 bits can still become a float, or be compared. */
static bool wide_integer(PyObject *object, int sign, enum op op, ad_dtype context,
                         struct number *number)
{
    if (op == OP_divide || (context != AD_AUTO && dtype_is(context, AD_KIND_INEXACT))) {
        *number = number_float(PyLong_AsDouble(object));
        return !PyErr_Occurred();
    }
    *number = number_float(copysign(INFINITY, sign));
    if (op_table[op].arity == 2 && op_table[op].result == RESULT_BOOL)
        return true;
    PyErr_Format(PyExc_OverflowError, "%s: %R does not fit 64 bits", op_table[op].name, object);
    return false;
}

static bool read_number(PyObject *object, enum op op, ad_dtype context, struct number *number)
{
    if (PyFloat_Check(object)) {
        *number = number_float(PyFloat_AsDouble(object));
    } else if (PyBool_Check(object)) {
        *number = number_bool(object == Py_True);
    } else if (PyLong_Check(object)) {
        int overflow;
        *number = number_int(PyLong_AsLongLongAndOverflow(object, &overflow));
        if (overflow)
            *number = number_uint(PyLong_AsUnsignedLongLong(object));
        if (overflow && PyErr_Occurred()) {
            PyErr_Clear();
            return wide_integer(object, overflow, op, context, number);
        }
    } else {
        *number = number_complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
    }
    return true;
}

/* Where only a number will do, a NumPy scalar or a 0-d array gives its value. */
static bool read_item_number(PyObject *object, enum op op, ad_dtype context, struct number *number)
{
    PyObject *item = PyObject_HasAttrString(object, "item")
                         ? PyObject_CallMethod(object, "item", NULL)
                         : Py_NewRef(object);
    if (item && !is_number(item))
        PyErr_Format(PyExc_TypeError, "%s: it needs a number, not %R", op_table[op].name, object);
    const bool succeeded = item && is_number(item) && read_number(item, op, context, number);
    Py_XDECREF(item);
    return succeeded;
}

PyObject *first_array(PyObject *const *objects, Py_ssize_t count)
{
    for (Py_ssize_t i = 0; i < count; i++)
        if (is_array(objects[i]))
            return objects[i];
    return Py_None;
}

ad_array *operands_adopt(struct operands *operands, PyObject *object)
{
    if (is_array(object))
        return array_of(object);
    if (!operands->temporaries)
        operands->temporaries = PyList_New(0);
    if (!operands->temporaries)
        return NULL;
    PyObject *adopted = PyObject_CallFunctionObjArgs(imports.adopt, object, operands->beside, NULL);
    const bool is_kept = adopted && PyList_Append(operands->temporaries, adopted) == 0;
    Py_XDECREF(adopted);
    return is_kept ? array_of(adopted) : NULL;
}

bool operands_add(struct operands *operands, PyObject *object, char letter, enum op op,
                  ad_dtype dtype)
{
    const int place = operands->count++;
    struct number *number = &operands->numbers[place];
    number->type = AD_AUTO;
    operands->arrays[place] = NULL;
    if (dtype == AD_AUTO && operands->beside != Py_None)
        dtype = array_of(operands->beside)->type.dtype;

    if (letter != 'x' && !is_array(object) && is_number(object))
        return read_number(object, op, dtype, number);
    if (letter == 'n')
        return read_item_number(object, op, dtype, number);
    operands->arrays[place] = operands_adopt(operands, object);
    return operands->arrays[place] != NULL;
}
