/* The extension module arrayd._core. Every function needs the GIL, and one that fails returns NULL
 * or false with an exception set. */
#ifndef PYTHON_CORE_H
#define PYTHON_CORE_H

#include <Python.h>

#include "client/src/invocation.h"

/* ---- module.c: what the extension uses of the package ---- */

extern struct imports {
    PyObject *dtype_names[DTYPE_END];
    PyTypeObject *array_base;
    /* From setup: */
    PyTypeObject *array_type;
    PyObject *adopt, *adopt_index, *with_options, *load;
} imports;

typedef PyObject *fast_function(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

/* ---- numpy.c ---- */

enum numpy_class { NUMPY_NDARRAY, NUMPY_GENERIC, NUMPY_BOOL, NUMPY_CLASS_END };

/* Each object may be NULL until numpy_require has succeeded. */
extern struct numpy {
    bool is_imported;
    PyObject *dtype, *axis_error, *linalg_error;
    PyObject *dtypes[DTYPE_END], *scalar_types[DTYPE_END];
    PyTypeObject *classes[NUMPY_CLASS_END];
} numpy;

bool numpy_import(void);

static inline bool numpy_require(void)
{
    return numpy.is_imported || numpy_import();
}

/* Borrowed. It imports nothing and cannot fail: NULL means that nobody has imported NumPy. */
PyTypeObject *numpy_class(enum numpy_class which);

static inline bool numpy_is_instance(PyObject *object, enum numpy_class which)
{
    PyTypeObject *type = numpy_class(which);
    return type && PyObject_TypeCheck(object, type);
}

/* ---- wait.c ---- */

void wait_install(void);
ad_progress wait_report_progress; /* needs no GIL */

/* Runs calls of the library, and raises their failure. The GIL is released from their first wait
 * on, so `work` must not touch Python. Out of memory, it collects garbage and runs once more. */
bool attempt(ad_status (*work)(void *context), void *context);

/* For `work` that is slow without waiting for the daemon. */
void attempt_without_gil(void);

/* Raises the library's latest failure. Returns false. */
bool raise_failure(ad_status status);

/* ad_release. It cannot fail, and leaves a current exception alone. */
void release_array(ad_array *array);

/* ---- object.c ---- */

struct array_object {
    PyObject base;
    ad_array *array;
};

PyObject *array_base_create(void);

static inline bool is_array(PyObject *object)
{
    /* The search through base classes is slow, so the commonest other operands skip it. */
    return Py_TYPE(object) == imports.array_type ||
           (!PyFloat_CheckExact(object) && !PyLong_CheckExact(object) && object != Py_None &&
            PyObject_TypeCheck(object, imports.array_base));
}

static inline ad_array *array_of(PyObject *object)
{
    return ((struct array_object *)object)->array;
}

/* Takes the array, also on failure. */
PyObject *array_wrap(ad_array *array);

/* ---- session.c ---- */

/* Where a new array goes. */
struct place {
    ad_session *session;
    const char *device;
    PyObject *keeper; /* of the session; the caller drops it */
};

/* `device` is None, a name in the current session, or an array to be beside. */
bool place_find(PyObject *device, struct place *place);

extern PyMethodDef session_functions[];

/* ---- operand.c ---- */

bool dtype_from_object(PyObject *object, ad_dtype *dtype);
PyObject *number_to_object(const struct number *number);

/* Whether an operator should take it, rather than leave the operation to the other side. */
bool is_operand(PyObject *object);

/* The operands of one call. */
struct operands {
    int count;
    PyObject *beside; /* an array that host data should join, or None */
    ad_array *arrays[CALL_MAX_OPERANDS];
    struct number numbers[CALL_MAX_OPERANDS]; /* for those whose array is NULL */
    PyObject *temporaries;                    /* a list; the caller drops it */
};

static inline void operands_start(struct operands *operands, PyObject *beside)
{
    operands->count = 0;
    operands->beside = beside;
    operands->temporaries = NULL;
}

/* The first array among the objects, or None. Borrowed. */
PyObject *first_array(PyObject *const *objects, Py_ssize_t count);

/* Gives the object's array, uploading it if need be. It lasts as long as `temporaries`. */
ad_array *operands_adopt(struct operands *operands, PyObject *object);

/* Appends a parameter of `op` whose letter is x, o or n. If `dtype`, or for AD_AUTO the type of
 * `beside`, is inexact, an integer beyond 64 bits becomes a float. */
bool operands_add(struct operands *operands, PyObject *object, char letter, enum op op,
                  ad_dtype dtype);

/* ---- call.c ---- */

fast_function core_call, core_call_many;

/* Gives the operation's one result, or None for a write. */
PyObject *invoke_for_object(const struct invocation *invocation);

/* ---- elementwise.c ---- */

extern PyMethodDef elementwise_functions[];
fast_function core_store;

/* These give NotImplemented for an operand of an unknown type. `b` is NULL for a unary one. */
PyObject *operator_apply(enum op op, PyObject *a, PyObject *b);
PyObject *operator_apply_inplace(enum op op, PyObject *x, PyObject *y);

/* ---- index.c ---- */

PyObject *index_read(PyObject *x, PyObject *key);
int index_write(PyObject *x, PyObject *key, PyObject *value);

/* ---- published.c ---- */

extern PyMethodDef published_functions[];

/* ---- host.c ---- */

extern PyMethodDef host_functions[];

/* Waits for the only element, and gives it as a Python number. */
PyObject *host_item(PyObject *x);

#endif
