/* The GIL, signals and errors around calls of the library.
 *
 * A call keeps the GIL until it is about to sleep, and takes it back only when it holds no lock of
 * the library. So an ordinary operation never releases it, and a fork never waits for it. */
#include "client/python/src/core.h"

#include "client/src/clock.h"

struct raised {
    PyObject *type, *value, *traceback;
};

static _Thread_local struct waiter {
    PyThreadState *released;
    int64_t signals_due;
    struct raised raised; /* by a signal handler */
    bool is_releasing;
} waiter;

/* From a signal handler's exception until the next call, releases do not wait for room in the
 * socket: they would hold up the exception on its way out. */
static _Thread_local bool is_unwinding;

static void let_go(void)
{
    waiter.signals_due = clock_now() + HOST_TICK_MILLISECONDS * (int64_t)1000000;
    waiter.released = PyEval_SaveThread();
}

void attempt_without_gil(void)
{
    if (!waiter.released)
        let_go();
}

static bool must_stop(void)
{
    return waiter.raised.type || (!waiter.released && waiter.is_releasing && is_unwinding);
}

static bool will_sleep(void)
{
    if (must_stop())
        return true;
    attempt_without_gil();
    return clock_now() >= waiter.signals_due;
}

/* Python's own handlers have noted any signal; this runs the program's. They may use arrays. */
static bool attend(void)
{
    if (must_stop())
        return false;
    struct waiter outer = waiter;
    struct raised current;
    waiter = (struct waiter){0};
    PyEval_RestoreThread(outer.released);
    PyErr_Fetch(&current.type, &current.value, &current.traceback);
    if (PyErr_CheckSignals() != 0) {
        PyErr_Fetch(&outer.raised.type, &outer.raised.value, &outer.raised.traceback);
        is_unwinding = true;
    }
    PyErr_Restore(current.type, current.value, current.traceback);
    waiter = outer;
    let_go();
    return !waiter.raised.type;
}

/* A transfer that is held up by a disk never sleeps, so signals get their turn here as well. */
bool wait_report_progress(void *context, const ad_transfer *transfer)
{
    ad_progress_bar(context, transfer);
    return transfer->has_ended || !will_sleep() || attend();
}

void wait_install(void)
{
    static const struct wait_host host = {will_sleep, attend};
    connection_set_host(&host);
}

/* A handler's exception from a call that succeeded all the same. Handlers and pending calls both
 * run on the main thread. */
static _Thread_local struct raised deferred;

static int raise_deferred(void *unused)
{
    (void)unused;
    const struct raised raised = deferred;
    if (!raised.type)
        return 0;
    deferred = (struct raised){0};
    PyErr_Restore(raised.type, raised.value, raised.traceback);
    return -1;
}

/* Takes the GIL back. A handler's exception is raised now if the call failed, and else as soon as
 * Python code or another call runs. Returns whether there was one. */
static bool finish(ad_status status)
{
    if (!waiter.released)
        return false;
    struct raised raised = waiter.raised;
    PyEval_RestoreThread(waiter.released);
    waiter = (struct waiter){0};
    if (!raised.type)
        return false;
    if (status != AD_OK) {
        PyErr_Restore(raised.type, raised.value, raised.traceback);
        return true;
    }
    const struct raised replaced = deferred;
    deferred = raised;
    Py_AddPendingCall(raise_deferred, NULL); /* if this fails, the next call raises it */
    Py_XDECREF(replaced.type);
    Py_XDECREF(replaced.value);
    Py_XDECREF(replaced.traceback);
    return true;
}

static PyObject *exception_for(ad_status status)
{
    switch (status) {
    case AD_ERROR_TYPE:
        return PyExc_TypeError;
    case AD_ERROR_AXIS:
        return numpy_require() ? numpy.axis_error : NULL;
    case AD_ERROR_INDEX:
        return PyExc_IndexError;
    case AD_ERROR_MISSING:
        return PyExc_KeyError;
    case AD_ERROR_OVERFLOW:
        return PyExc_OverflowError;
    case AD_ERROR_MEMORY:
        return PyExc_MemoryError;
    case AD_ERROR_UNSUPPORTED:
        return PyExc_NotImplementedError;
    case AD_ERROR_PROTOCOL:
    case AD_ERROR_CONNECTION:
        return PyExc_ConnectionError;
    case AD_ERROR_DENIED:
        return PyExc_PermissionError;
    case AD_ERROR_INTERRUPTED:
        return PyExc_InterruptedError;
    case AD_ERROR_FILE:
        return PyExc_OSError;
    case AD_ERROR_BACKEND:
        return PyExc_RuntimeError;
    case AD_ERROR_LINALG:
        return numpy_require() ? numpy.linalg_error : NULL;
    default:
        return PyExc_ValueError;
    }
}

bool raise_failure(ad_status status)
{
    /* The text comes first, since an import may run code that calls the library. */
    PyObject *text = PyUnicode_FromFormat("%s", ad_last_error());
    PyObject *type = text ? exception_for(status) : NULL;
    if (type)
        PyErr_SetObject(type, text);
    Py_XDECREF(text);
    return false;
}

/* PyGC_Collect does nothing while automatic collection is off. */
static bool collect_garbage(void)
{
    PyObject *module = PyImport_ImportModule("gc");
    PyObject *count = module ? PyObject_CallMethod(module, "collect", NULL) : NULL;
    Py_XDECREF(module);
    Py_XDECREF(count);
    return count != NULL;
}

bool attempt(ad_status (*work)(void *context), void *context)
{
    if (is_unwinding && raise_deferred(NULL) != 0)
        return false;
    is_unwinding = false;
    for (bool is_first = true;; is_first = false) {
        const ad_status status = work(context);
        if (finish(status) || status == AD_OK)
            return status == AD_OK;
        if (status != AD_ERROR_MEMORY || !is_first)
            return raise_failure(status);
        if (!collect_garbage())
            return false;
    }
}

void release_array(ad_array *array)
{
    waiter.is_releasing = true;
    ad_release(array);
    waiter.is_releasing = false;
    finish(AD_OK);
}
