/* Any operation by name, with Python objects for the parameters of its signature. */
#include "client/python/src/core.h"

struct parameters {
    struct invocation invocation;
    int integer_count, flag_count, list_count;
    struct place place;
    PyObject *sequence; /* of arrays, as a tuple */
    ad_array **arrays;
    ad_dtype context; /* says what an integer beyond 64 bits means */

    /* Not zeroed: */
    struct operands operands;
    int64_t lists[CALL_MAX_LISTS][AD_MAX_DIMS];
};

static const char *name_of(const struct parameters *parameters)
{
    return op_table[parameters->invocation.op].name;
}

/* One beyond 64 bits is as far out of any range as the nearest within them. */
static bool read_integer(PyObject *object, int64_t *value)
{
    *value = integer_given(PyNumber_AsSsize_t(object, NULL));
    return *value != -1 || !PyErr_Occurred();
}

static bool read_unsigned(PyObject *object, int64_t *value)
{
    PyObject *integer = PyNumber_Index(object);
    *value = integer ? (int64_t)PyLong_AsUnsignedLongLong(integer) : -1;
    Py_XDECREF(integer);
    return !PyErr_Occurred();
}

static bool read_list(struct parameters *parameters, PyObject *object)
{
    int64_t *items = parameters->lists[parameters->list_count];
    struct list *list = &parameters->invocation.lists[parameters->list_count++];
    *list = (struct list){object == Py_None ? -1 : 1, items};
    if (object == Py_None)
        return true;
    if (PyLong_Check(object) || PySequence_Size(object) < 0) {
        PyErr_Clear();
        return read_integer(object, items);
    }

    PyObject *tuple = PySequence_Tuple(object);
    if (!tuple)
        return false;
    const Py_ssize_t count = PyTuple_Size(tuple);
    bool succeeded = count <= AD_MAX_DIMS;
    if (!succeeded)
        PyErr_Format(PyExc_ValueError, "%s: %zd dimensions are more than the limit of %d",
                     name_of(parameters), count, AD_MAX_DIMS);
    for (list->count = 0; succeeded && list->count < count; list->count++)
        succeeded = read_integer(PyTuple_GetItem(tuple, list->count), &items[list->count]);
    Py_DECREF(tuple);
    return succeeded;
}

static bool read_flag(PyObject *object, enum flag *flag)
{
    const int truth = PyObject_IsTrue(object);
    *flag = object == Py_None ? FLAG_ABSENT : flag_of(truth);
    return truth >= 0;
}

static bool read_arrays(struct parameters *parameters, PyObject *object)
{
    struct operands *operands = &parameters->operands;
    PyObject *tuple = parameters->sequence = PySequence_Tuple(object);
    if (!tuple)
        return false;
    const Py_ssize_t count = PyTuple_Size(tuple);
    parameters->arrays = PyMem_Calloc((size_t)count, sizeof(ad_array *));
    if (!parameters->arrays)
        return PyErr_NoMemory() != NULL;
    for (Py_ssize_t i = count; i-- > 0;)
        if (is_array(PyTuple_GetItem(tuple, i)))
            operands->beside = PyTuple_GetItem(tuple, i);
    for (Py_ssize_t i = 0; i < count; i++) {
        parameters->arrays[i] = operands_adopt(operands, PyTuple_GetItem(tuple, i));
        if (!parameters->arrays[i])
            return false;
    }
    parameters->invocation.arrays = parameters->arrays;
    parameters->invocation.array_count = count < INT_MAX ? (int)count : INT_MAX;
    return true;
}

static bool read_operand(struct parameters *parameters, PyObject *object, char letter)
{
    struct invocation *invocation = &parameters->invocation;
    struct operands *operands = &parameters->operands;
    const int place = operands->count;
    if (object == Py_None) {
        invocation->operands[operands->count++] = ad_none();
        return true;
    }
    if (!operands_add(operands, object, letter, invocation->op, parameters->context))
        return false;
    invocation->operands[place] = operands->arrays[place];
    invocation->numbers[place] = operands->numbers[place];
    return true;
}

static bool read_parameter(struct parameters *parameters, PyObject *object, char letter)
{
    struct invocation *invocation = &parameters->invocation;
    switch (letter) {
    case 'x':
    case 'o':
    case 'n':
        return read_operand(parameters, object, letter);
    case 'X':
        return read_arrays(parameters, object);
    case 'i':
    case 'u': {
        int64_t *value = &invocation->integers[parameters->integer_count++];
        *value = AD_NONE;
        return object == Py_None || (letter == 'i' ? read_integer : read_unsigned)(object, value);
    }
    case 'f':
        return read_flag(object, &invocation->flags[parameters->flag_count++]);
    case 's':
    case 'a':
        return read_list(parameters, object);
    case 'w':
        return PyArg_Parse(object, "z", &invocation->word);
    case 'd':
        return object == Py_None || place_find(object, &parameters->place);
    case 't': /* see read_types */
        return true;
    default:
        PyErr_Format(PyExc_TypeError, "%s cannot be called by name", name_of(parameters));
        return false;
    }
}

static bool read_types(struct parameters *parameters, const char *letters, PyObject *const *objects,
                       Py_ssize_t count)
{
    struct invocation *invocation = &parameters->invocation;
    parameters->context = AD_BOOL;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (is_array(objects[i]))
            parameters->context =
                dtype_promote(parameters->context, array_of(objects[i])->type.dtype);
        if (letters[i] == 't' && objects[i] != Py_None &&
            !dtype_from_object(objects[i], &invocation->dtype))
            return false;
    }
    if (invocation->dtype != AD_AUTO)
        parameters->context = invocation->dtype;
    return true;
}

static bool read_signature(struct parameters *parameters, PyObject *const *objects,
                           Py_ssize_t count)
{
    char letters[32];
    Py_ssize_t length = 0, required = PY_SSIZE_T_MAX;
    for (const char *letter = op_table[parameters->invocation.op].signature; *letter; letter++) {
        if (*letter == '|')
            required = length;
        else
            letters[length++] = *letter;
    }
    if (count > length) {
        PyErr_Format(PyExc_TypeError, "%s: it has %zd parameters, not %zd", name_of(parameters),
                     length, count);
        return false;
    }
    if (!read_types(parameters, letters, objects, count))
        return false;
    for (Py_ssize_t i = 0; i < length; i++) {
        PyObject *object = i < count ? objects[i] : Py_None;
        if (object == Py_None && i < required && letters[i] != 'd') {
            PyErr_Format(PyExc_TypeError, "%s: parameter %zd cannot be None", name_of(parameters),
                         i + 1);
            return false;
        }
        if (!read_parameter(parameters, object, letters[i]))
            return false;
    }
    return true;
}

/* A call that has only numbers runs in the current session, with the first as an array. */
static bool find_session(struct parameters *parameters)
{
    struct invocation *invocation = &parameters->invocation;
    struct operands *operands = &parameters->operands;
    const bool has_array =
        operands->temporaries || invocation->array_count > 0 ||
        (operands->beside != Py_None && !strchr(op_table[invocation->op].signature, 'd'));
    if (!has_array && op_table[invocation->op].signature[0] == 'o') {
        PyObject *number = number_to_object(&invocation->numbers[0]);
        invocation->operands[0] = number ? operands_adopt(operands, number) : NULL;
        invocation->numbers[0].type = AD_AUTO;
        Py_XDECREF(number);
        return invocation->operands[0] != NULL;
    }
    if (!has_array && !parameters->place.keeper && !place_find(Py_None, &parameters->place))
        return false;
    invocation->session = invocation->op == OP_to_device ? NULL : parameters->place.session;
    invocation->device = parameters->place.device;
    return true;
}

static bool parameters_read(struct parameters *parameters, PyObject *name, PyObject *const *objects,
                            Py_ssize_t count)
{
    memset(parameters, 0, offsetof(struct parameters, operands));
    operands_start(&parameters->operands, first_array(objects, count));
    Py_ssize_t length;
    const char *text = PyUnicode_AsUTF8AndSize(name, &length);
    if (!text)
        return false;
    if (op_from_name(text, (size_t)length, &parameters->invocation.op))
        return read_signature(parameters, objects, count) && find_session(parameters);
    PyErr_Format(PyExc_ValueError, "there is no operation named %R", name);
    return false;
}

static void parameters_free(struct parameters *parameters)
{
    Py_XDECREF(parameters->operands.temporaries);
    Py_XDECREF(parameters->place.keeper);
    Py_XDECREF(parameters->sequence);
    PyMem_Free(parameters->arrays);
}

struct run {
    const struct invocation *invocation;
    int count;
    ad_array **results;
};

static ad_status run_work(void *context)
{
    const struct run *run = context;
    return invoke_many(run->invocation, run->count, run->results);
}

PyObject *invoke_for_object(const struct invocation *invocation)
{
    ad_array *result = NULL;
    if (!attempt(run_work, &(struct run){invocation, 1, &result}))
        return NULL;
    return op_writes(invocation->op) ? Py_NewRef(Py_None) : array_wrap(result);
}

/* Takes the arrays, also on failure. */
static PyObject *wrap_all(int count, ad_array **arrays)
{
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; i < count; i++) {
        if (!tuple) {
            release_array(arrays[i]);
            continue;
        }
        PyObject *object = array_wrap(arrays[i]);
        if (!object || PyTuple_SetItem(tuple, i, object) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *invoke_for_tuple(const struct invocation *invocation, int count)
{
    ad_array **results = PyMem_Calloc((size_t)count, sizeof(ad_array *));
    if (!results)
        return PyErr_NoMemory();
    const bool succeeded = attempt(run_work, &(struct run){invocation, count, results});
    PyObject *tuple = succeeded ? wrap_all(count, results) : NULL;
    PyMem_Free(results);
    return tuple;
}

PyObject *core_call(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module;
    if (count < 1)
        return PyErr_Format(PyExc_TypeError, "call needs the name of an operation");
    struct parameters parameters;
    PyObject *result = parameters_read(&parameters, arguments[0], arguments + 1, count - 1)
                           ? invoke_for_object(&parameters.invocation)
                           : NULL;
    parameters_free(&parameters);
    return result;
}

PyObject *core_call_many(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module;
    int64_t wanted;
    if (count < 2)
        return PyErr_Format(PyExc_TypeError, "call_many needs a name and a count");
    if (!read_integer(arguments[1], &wanted))
        return NULL;
    if (wanted < 0 || wanted > CALL_MAX_ARRAYS)
        return PyErr_Format(PyExc_ValueError, "%S: %S results are beyond the limit of %d",
                            arguments[0], arguments[1], CALL_MAX_ARRAYS);
    struct parameters parameters;
    PyObject *results = NULL;
    if (parameters_read(&parameters, arguments[0], arguments + 2, count - 2))
        results = op_writes(parameters.invocation.op)
                      ? PyErr_Format(PyExc_ValueError, "%S makes no arrays", arguments[0])
                      : invoke_for_tuple(&parameters.invocation, (int)wanted);
    parameters_free(&parameters);
    return results;
}
