/* x[key] and x[key] = value. */
#include "client/python/src/core.h"

struct index {
    int count;
    ad_index items[CALL_MAX_INDEX];
    PyObject *adopted; /* the key with its host arrays uploaded, or NULL */
};

enum reading { READ, FAILED, ON_HOST };

static enum reading read_slice(PyObject *slice, ad_index *item)
{
    Py_ssize_t start, stop, step;
    if (PySlice_Unpack(slice, &start, &stop, &step) != 0)
        return FAILED;
    *item = ad_slice(integer_given(start), integer_given(stop), step);
    return READ;
}

/* A bool is a mask, although Python's has __index__, as has NumPy 2.1's. */
static bool is_integer(PyObject *object)
{
    if (PyLong_Check(object))
        return !PyBool_Check(object);
    return PyIndex_Check(object) && !PySequence_Check(object) &&
           Py_TYPE(object) != numpy_class(NUMPY_BOOL);
}

static enum reading read_index_item(PyObject *object, ad_index *item)
{
    if (PySlice_Check(object))
        return read_slice(object, item);
    if (object == Py_None || object == Py_Ellipsis) {
        *item = object == Py_None ? AD_NEWAXIS : AD_ELLIPSIS;
    } else if (is_array(object)) {
        *item = ad_pick(array_of(object));
    } else if (!is_integer(object)) {
        return ON_HOST;
    } else {
        *item = ad_at(PyNumber_AsSsize_t(object, PyExc_IndexError));
        if (item->start == -1 && PyErr_Occurred())
            return FAILED;
    }
    return READ;
}

static enum reading read_key(PyObject *key, struct index *index)
{
    index->count = 1;
    if (!PyTuple_Check(key))
        return read_index_item(key, index->items);
    const Py_ssize_t count = PyTuple_Size(key);
    if (count > CALL_MAX_INDEX) {
        PyErr_Format(PyExc_IndexError, "too many indices: %zd", count);
        return FAILED;
    }
    enum reading reading = READ;
    for (index->count = 0; reading == READ && index->count < count; index->count++)
        reading = read_index_item(PyTuple_GetItem(key, index->count), &index->items[index->count]);
    return reading;
}

/* Afterwards, also after a failure, drop `adopted`. */
static bool index_from_key(PyObject *x, PyObject *key, struct index *index)
{
    index->adopted = NULL;
    const enum reading reading = read_key(key, index);
    if (reading != ON_HOST)
        return reading == READ;
    index->adopted =
        PyObject_CallFunction(imports.adopt_index, PyTuple_Check(key) ? "OO" : "O(O)", x, key);
    return index->adopted && read_key(index->adopted, index) == READ;
}

PyObject *index_read(PyObject *x, PyObject *key)
{
    struct index index;
    PyObject *result = NULL;
    if (index_from_key(x, key, &index))
        result = invoke_for_object(&(struct invocation){OP_getitem, .operands = {array_of(x)},
                                                        .index_count = index.count,
                                                        .index = index.items});
    Py_XDECREF(index.adopted);
    return result;
}

static int write_operand(PyObject *x, PyObject *key, PyObject *value)
{
    struct index index;
    struct operands source;
    operands_start(&source, x);
    PyObject *result = NULL;
    if (index_from_key(x, key, &index) && operands_add(&source, value, 'o', OP_setitem, AD_AUTO))
        result = invoke_for_object(&(struct invocation){
            OP_setitem, .operands = {array_of(x), source.arrays[0]},
            .numbers[1] = source.numbers[0], .index_count = index.count, .index = index.items});
    Py_XDECREF(index.adopted);
    Py_XDECREF(source.temporaries);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

int index_write(PyObject *x, PyObject *key, PyObject *value)
{
    if (!value) {
        PyErr_SetString(PyExc_ValueError, "an array's elements cannot be deleted");
        return -1;
    }
    if (!PyList_Check(value) && !PyTuple_Check(value))
        return write_operand(x, key, value);

    /* A list has no type of its own, and the one that NumPy would guess may round or wrap. */
    PyObject *typed = PyObject_CallFunctionObjArgs(
        imports.adopt, value, x, imports.dtype_names[array_of(x)->type.dtype], NULL);
    const int result = typed ? write_operand(x, key, typed) : -1;
    Py_XDECREF(typed);
    return result;
}
