/* The current session, which is opened at its first use, and its devices. */
#include "client/python/src/core.h"

static PyObject *current; /* a capsule */

/* A session that was replaced lasts as long as its arrays. */
static void drop_session(PyObject *capsule)
{
    ad_session *session = PyCapsule_GetPointer(capsule, NULL);
    session_lock(session);
    session_unlock_and_drop(session, 1);
}

struct opening {
    const char *address, *token;
    ad_session *session;
};

static ad_status connect_work(void *context)
{
    struct opening *opening = context;
    attempt_without_gil();
    opening->session = ad_connect_with_token(opening->address, opening->token);
    ad_set_progress(opening->session, wait_report_progress, NULL);
    return opening->session ? AD_OK : ad_last_status();
}

static PyObject *open_session(struct opening opening)
{
    if (!attempt(connect_work, &opening))
        return NULL;
    PyObject *capsule = PyCapsule_New(opening.session, NULL, drop_session);
    if (!capsule)
        ad_disconnect(opening.session);
    return capsule;
}

static PyObject *current_session(void)
{
    if (current)
        return Py_NewRef(current);
    PyObject *opened = open_session((struct opening){0});
    if (!opened)
        return NULL;
    if (current) /* another thread was quicker */
        Py_DECREF(opened);
    else
        current = opened;
    return Py_NewRef(current);
}

bool place_find(PyObject *device, struct place *place)
{
    *place = (struct place){0};
    if (is_array(device)) {
        *place = (struct place){array_of(device)->session, ad_device_of(array_of(device)),
                                Py_NewRef(device)};
        return true;
    }
    if (device != Py_None && !PyUnicode_Check(device)) {
        PyErr_Format(PyExc_TypeError, "a device is a name such as 'cpu' or 'cuda:0', not %R",
                     device);
        return false;
    }
    if (device != Py_None && !PyArg_Parse(device, "s", &place->device))
        return false;
    place->keeper = current_session();
    place->session = place->keeper ? PyCapsule_GetPointer(place->keeper, NULL) : NULL;
    return place->keeper != NULL;
}

static PyObject *core_connect(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct opening opening;
    if (!PyArg_ParseTuple(arguments, "zz:connect", &opening.address, &opening.token))
        return NULL;
    PyObject *opened = open_session(opening);
    if (!opened)
        return NULL;
    PyObject *replaced = current;
    current = opened;
    Py_XDECREF(replaced);
    Py_RETURN_NONE;
}

static PyObject *core_is_connected(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return PyBool_FromLong(current != NULL);
}

static PyObject *core_devices(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    struct place place;
    if (!place_find(Py_None, &place))
        return NULL;
    const struct device_list *devices = &place.session->devices;
    PyObject *table = PyDict_New();
    for (int i = 0; table && i < devices->count; i++)
        if (PyDict_SetItemString(table, devices->items[i].name,
                                 devices->items[i].has_float64 ? Py_True : Py_False) != 0)
            Py_CLEAR(table);
    Py_DECREF(place.keeper);
    return table;
}

static PyObject *core_device_name(PyObject *module, PyObject *device)
{
    (void)module;
    struct place place;
    if (!place_find(device, &place))
        return NULL;
    const char *name = place.device ? place.device : ad_default_device(place.session);
    struct error error;
    int index;
    PyObject *result = session_find_device(place.session, name, &index, &error) == AD_OK
                           ? PyUnicode_FromString(ad_device_name(place.session, index))
                           : PyErr_Format(PyExc_ValueError, "%s", error.text);
    Py_DECREF(place.keeper);
    return result;
}

struct inquiry {
    struct place place;
    ad_memory memory;
};

static ad_status set_default_work(void *context)
{
    const struct inquiry *inquiry = context;
    return ad_set_default_device(inquiry->place.session, inquiry->place.device);
}

static ad_status memory_work(void *context)
{
    struct inquiry *inquiry = context;
    return ad_memory_info(inquiry->place.session, inquiry->place.device, &inquiry->memory);
}

static bool inquire(PyObject *device, ad_status (*work)(void *context), struct inquiry *inquiry)
{
    if (!place_find(device, &inquiry->place))
        return false;
    const bool succeeded = attempt(work, inquiry);
    Py_DECREF(inquiry->place.keeper);
    return succeeded;
}

static PyObject *core_set_default_device(PyObject *module, PyObject *device)
{
    (void)module;
    struct inquiry inquiry;
    return inquire(device, set_default_work, &inquiry) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *core_memory_info(PyObject *module, PyObject *device)
{
    (void)module;
    struct inquiry inquiry = {0};
    if (!inquire(device, memory_work, &inquiry))
        return NULL;
    const ad_memory *memory = &inquiry.memory;
    return Py_BuildValue("KKKKKK", memory->bytes_in_use, memory->buffers_in_use,
                         memory->bytes_allocated, memory->buffers_allocated, memory->bytes_limit,
                         memory->session_bytes);
}

PyMethodDef session_functions[] = {
    {"connect", core_connect, METH_VARARGS,
     "connect(address, token, /)\n--\n\nOpens a session and makes it the current one."},
    {"is_connected", core_is_connected, METH_NOARGS,
     "is_connected()\n--\n\nWhether a session has been opened."},
    {"devices", core_devices, METH_NOARGS,
     "devices()\n--\n\nFor the name of each device, whether it has float64."},
    {"device_name", core_device_name, METH_O,
     "device_name(device, /)\n--\n\nThe device's full name; for None, the default device's."},
    {"set_default_device", core_set_default_device, METH_O,
     "set_default_device(device, /)\n--\n\nMakes new arrays go to this device, in every thread."},
    {"memory_info", core_memory_info, METH_O,
     "memory_info(device, /)\n--\n\nThe fields of ad_memory."},
    {0},
};
