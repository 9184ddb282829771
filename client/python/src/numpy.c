/* NumPy's objects, which are looked up when they are first needed. */
#include "client/python/src/core.h"

struct numpy numpy;

/* The import lets other threads run, so several may come here for the same object. */
static bool find(const char *module_name, const char *name, PyObject **object)
{
    PyObject *module = PyObject_CallFunction(imports.load, "s", module_name);
    PyObject *found = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    if (found && !*object)
        *object = Py_NewRef(found);
    Py_XDECREF(found);
    return found != NULL;
}

bool numpy_import(void)
{
    if (!find("numpy", "dtype", &numpy.dtype) ||
        !find("numpy.exceptions", "AxisError", &numpy.axis_error) ||
        !find("numpy.linalg", "LinAlgError", &numpy.linalg_error))
        return false;
    for (int dtype = AD_BOOL; dtype < DTYPE_END; dtype++) {
        if (!find("numpy", dtype_name(dtype), &numpy.scalar_types[dtype]))
            return false;
        PyObject *descriptor = PyObject_CallFunction(numpy.dtype, "s", dtype_name(dtype));
        if (!descriptor)
            return false;
        Py_XDECREF(numpy.dtypes[dtype]);
        numpy.dtypes[dtype] = descriptor;
    }
    numpy_class(NUMPY_NDARRAY);
    numpy_class(NUMPY_GENERIC);
    numpy_class(NUMPY_BOOL);
    numpy.is_imported = true;
    return true;
}

PyTypeObject *numpy_class(enum numpy_class which)
{
    static const char *const names[] = {
        [NUMPY_NDARRAY] = "ndarray", [NUMPY_GENERIC] = "generic", [NUMPY_BOOL] = "bool"};
    if (numpy.classes[which])
        return numpy.classes[which];
    PyObject *modules = PySys_GetObject("modules");
    PyObject *module = modules ? PyDict_GetItemString(modules, "numpy") : NULL;
    if (!module || !PyModule_Check(module))
        return NULL;
    PyObject *found = PyDict_GetItemString(PyModule_GetDict(module), names[which]);
    if (found && PyType_Check(found))
        numpy.classes[which] = (PyTypeObject *)Py_NewRef(found);
    return numpy.classes[which];
}
