#include "client/python/src/core.h"

#include "proto/rules.h"

struct imports imports;

static PyObject *core_setup(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *type, *adopt, *adopt_index, *with_options, *load;
    if (!PyArg_ParseTuple(arguments, "O!OOOO", &PyType_Type, &type, &adopt, &adopt_index,
                          &with_options, &load))
        return NULL;
    if (!PyType_IsSubtype((PyTypeObject *)type, imports.array_base))
        return PyErr_Format(PyExc_TypeError, "the array type must derive from ArrayBase");
    imports.array_type = (PyTypeObject *)Py_NewRef(type);
    imports.adopt = Py_NewRef(adopt);
    imports.adopt_index = Py_NewRef(adopt_index);
    imports.with_options = Py_NewRef(with_options);
    imports.load = Py_NewRef(load);
    Py_RETURN_NONE;
}

static PyObject *core_dtype(PyObject *module, PyObject *object)
{
    (void)module;
    ad_dtype dtype;
    return dtype_from_object(object, &dtype) && numpy_require() ? Py_NewRef(numpy.dtypes[dtype])
                                                                : NULL;
}

static PyObject *core_dtype_name(PyObject *module, PyObject *object)
{
    (void)module;
    ad_dtype dtype;
    return dtype_from_object(object, &dtype) ? Py_NewRef(imports.dtype_names[dtype]) : NULL;
}

static PyObject *core_random_span(PyObject *module, PyObject *object)
{
    (void)module;
    const long long count = PyLong_AsLongLong(object);
    return PyErr_Occurred() ? NULL : PyLong_FromUnsignedLongLong(random_span(count));
}

#define FAST(function) (PyCFunction)(void (*)(void))(function), METH_FASTCALL

static PyMethodDef functions[] = {
    {"call", FAST(core_call),
     "call(name, /, *parameters)\n--\n\n"
     "Runs an operation of the protocol and gives its result. None is an absent parameter."},
    {"call_many", FAST(core_call_many),
     "call_many(name, count, /, *parameters)\n--\n\nLike call, for `count` results."},
    {"store", FAST(core_store),
     "store(result, out, /)\n--\n\nWrites `result` to `out` as a ufunc would, and gives `out`."},
    {"dtype", core_dtype, METH_O,
     "dtype(spelling, /)\n--\n\nThe native NumPy dtype, which must be one that arrays can have."},
    {"dtype_name", core_dtype_name, METH_O,
     "dtype_name(spelling, /)\n--\n\nThe name of that dtype, which seldom needs NumPy."},
    {"random_span", core_random_span, METH_O,
     "random_span(count, /)\n--\n\nHow far a draw of `count` numbers advances a generator."},
    {"setup", core_setup, METH_VARARGS,
     "setup(array_type, adopt, adopt_index, with_options, load, /)\n--\n\n"
     "Names the class of new arrays, and the functions to which rarer cases are left."},
    {0},
};

static bool fill(PyObject *module)
{
    for (int dtype = AD_BOOL; dtype < DTYPE_END; dtype++) {
        imports.dtype_names[dtype] = PyUnicode_InternFromString(dtype_name(dtype));
        if (!imports.dtype_names[dtype])
            return false;
    }
    PyObject *base = array_base_create();
    imports.array_base = imports.array_type = (PyTypeObject *)base;
    return base && PyModule_AddObjectRef(module, "ArrayBase", base) == 0 &&
           PyModule_AddFunctions(module, elementwise_functions) == 0 &&
           PyModule_AddFunctions(module, host_functions) == 0 &&
           PyModule_AddFunctions(module, published_functions) == 0 &&
           PyModule_AddFunctions(module, session_functions) == 0 &&
           PyModule_AddIntConstant(module, "MAX_DIMS", AD_MAX_DIMS) == 0 &&
           PyModule_AddIntConstant(module, "MAX_ARRAYS", CALL_MAX_ARRAYS) == 0 &&
           PyModule_AddStringConstant(module, "VERSION", ad_version()) == 0;
}

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "arrayd._core",
                                     .m_doc = "The compiled part of arrayd.", .m_size = -1,
                                     .m_methods = functions};
    wait_install();
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill(module))
        Py_CLEAR(module);
    return module;
}
