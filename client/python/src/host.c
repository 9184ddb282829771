/* Moving elements between the daemon and the host's memory or files. */
#include "client/python/src/core.h"

struct move {
    ad_array *array;
    void *data;
    size_t bytes;
    struct place place;
    ad_dtype dtype;
    int ndim;
    int64_t shape[AD_MAX_DIMS];
    const char *path;
};

static ad_status created(struct move *move, ad_array *array)
{
    move->array = array;
    return array ? AD_OK : ad_last_status();
}

/* One number travels as a constant, which fuses into its reader and needs no buffer. */
static ad_status upload_work(void *context)
{
    struct move *move = context;
    if (move->ndim == 0)
        return created(move, invoke(&(struct invocation){
                                 OP_full, move->place.session,
                                 .numbers = {number_from_element(move->data, move->dtype)},
                                 .dtype = move->dtype, .device = move->place.device}));
    if (move->bytes > CONNECTION_BATCH_BYTES)
        attempt_without_gil();
    return created(move, ad_asarray(move->place.session, move->data, move->ndim, move->shape,
                                    move->dtype, move->place.device));
}

static PyObject *upload_buffer(const Py_buffer *buffer, struct move *move, PyObject *device)
{
    if (buffer->ndim > AD_MAX_DIMS)
        return PyErr_Format(PyExc_ValueError,
                            "asarray: %d dimensions are more than the limit of %d", buffer->ndim,
                            AD_MAX_DIMS);
    if (buffer->itemsize != dtype_size(move->dtype))
        return PyErr_Format(PyExc_TypeError, "asarray: the data is not %s",
                            dtype_name(move->dtype));
    move->data = buffer->buf;
    move->bytes = (size_t)buffer->len;
    for (move->ndim = 0; move->ndim < buffer->ndim; move->ndim++)
        move->shape[move->ndim] = buffer->shape[move->ndim];
    if (!place_find(device, &move->place))
        return NULL;
    PyObject *result = attempt(upload_work, move) ? array_wrap(move->array) : NULL;
    Py_DECREF(move->place.keeper);
    return result;
}

static PyObject *core_upload(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *host, *dtype, *device;
    struct move move = {0};
    Py_buffer buffer;
    if (!PyArg_ParseTuple(arguments, "OOO", &host, &dtype, &device) ||
        !dtype_from_object(dtype, &move.dtype) ||
        PyObject_GetBuffer(host, &buffer, PyBUF_C_CONTIGUOUS) != 0)
        return NULL;
    PyObject *result = upload_buffer(&buffer, &move, device);
    PyBuffer_Release(&buffer);
    return result;
}

static ad_status download_work(void *context)
{
    const struct move *move = context;
    return ad_download(move->array, move->data, move->bytes);
}

static PyObject *core_download(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *x;
    Py_buffer buffer;
    if (!PyArg_ParseTuple(arguments, "O!w*", imports.array_base, &x, &buffer))
        return NULL;
    struct move move = {.array = array_of(x), .data = buffer.buf, .bytes = (size_t)buffer.len};
    const bool succeeded = attempt(download_work, &move);
    PyBuffer_Release(&buffer);
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

struct fetching {
    int count;
    ad_array **arrays;
    void **data;
    Py_buffer *buffers;
};

static ad_status fetch_work(void *context)
{
    const struct fetching *fetching = context;
    return ad_download_many(fetching->count, fetching->arrays, fetching->data);
}

static bool add_download(struct fetching *fetching, PyObject *pair)
{
    PyObject *x;
    Py_buffer *buffer = &fetching->buffers[fetching->count];
    if (!PyArg_Parse(pair, "(O!w*)", imports.array_base, &x, buffer))
        return false;
    fetching->arrays[fetching->count] = array_of(x);
    fetching->data[fetching->count++] = buffer->buf;
    if ((size_t)buffer->len == ad_nbytes(array_of(x)))
        return true;
    PyErr_SetString(PyExc_ValueError, "download: the buffer is not of the array's size");
    return false;
}

static PyObject *core_download_many(PyObject *module, PyObject *pairs)
{
    (void)module;
    const size_t count = (size_t)PyTuple_Size(pairs);
    struct fetching fetching = {.arrays = PyMem_Calloc(count, sizeof(ad_array *)),
                                .data = PyMem_Calloc(count, sizeof(void *)),
                                .buffers = PyMem_Calloc(count, sizeof(Py_buffer))};
    bool succeeded = count <= INT_MAX && fetching.arrays && fetching.data && fetching.buffers;
    if (!succeeded)
        PyErr_NoMemory();
    for (size_t i = 0; i < count && succeeded; i++)
        succeeded = add_download(&fetching, PyTuple_GetItem(pairs, (Py_ssize_t)i));
    succeeded = succeeded && attempt(fetch_work, &fetching);
    for (int i = 0; i < fetching.count; i++)
        PyBuffer_Release(&fetching.buffers[i]);
    PyMem_Free(fetching.buffers);
    PyMem_Free(fetching.data);
    PyMem_Free(fetching.arrays);
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

PyObject *host_item(PyObject *x)
{
    union scalar element;
    const ad_dtype dtype = array_of(x)->type.dtype;
    struct move move = {.array = array_of(x), .data = &element, .bytes = (size_t)dtype_size(dtype)};
    if (!attempt(download_work, &move))
        return NULL;
    const struct number number = number_from_element(&element, dtype);
    return number_to_object(&number);
}

struct evaluation {
    int count;
    ad_array **arrays;
};

static ad_status eval_work(void *context)
{
    const struct evaluation *evaluation = context;
    return ad_eval(evaluation->count, evaluation->arrays);
}

static PyObject *core_eval(PyObject *module, PyObject *arguments)
{
    (void)module;
    const Py_ssize_t count = PyTuple_Size(arguments);
    for (Py_ssize_t i = 0; i < count; i++)
        if (!is_array(PyTuple_GetItem(arguments, i)))
            return PyErr_Format(PyExc_TypeError, "eval: it needs arrayd arrays, not %R",
                                Py_TYPE(PyTuple_GetItem(arguments, i)));
    ad_array **arrays = count <= INT_MAX ? PyMem_Calloc((size_t)count, sizeof(ad_array *)) : NULL;
    if (!arrays)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++)
        arrays[i] = array_of(PyTuple_GetItem(arguments, i));
    const bool succeeded = attempt(eval_work, &(struct evaluation){(int)count, arrays});
    PyMem_Free(arrays);
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

static ad_status load_work(void *context)
{
    struct move *move = context;
    attempt_without_gil();
    return created(move, ad_load(move->place.session, move->path));
}

static PyObject *core_load(PyObject *module, PyObject *object)
{
    (void)module;
    PyObject *path, *result = NULL;
    if (!PyUnicode_FSConverter(object, &path))
        return NULL;
    struct move move = {.path = PyBytes_AsString(path)};
    if (place_find(Py_None, &move.place) && attempt(load_work, &move))
        result = array_wrap(move.array);
    Py_XDECREF(move.place.keeper);
    Py_DECREF(path);
    return result;
}

static ad_status save_work(void *context)
{
    const struct move *move = context;
    attempt_without_gil();
    return ad_save(move->array, move->path);
}

static PyObject *core_save(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *x, *path;
    if (!PyArg_ParseTuple(arguments, "O!O&", imports.array_base, &x, PyUnicode_FSConverter, &path))
        return NULL;
    const bool succeeded =
        attempt(save_work, &(struct move){.array = array_of(x), .path = PyBytes_AsString(path)});
    Py_DECREF(path);
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef host_functions[] = {
    {"upload", core_upload, METH_VARARGS,
     "upload(host, dtype, device, /)\n--\n\nA copy of a row-major buffer in native byte order."},
    {"download", core_download, METH_VARARGS,
     "download(x, host, /)\n--\n\nFills a row-major buffer with the elements."},
    {"download_many", core_download_many, METH_VARARGS,
     "download_many(*pairs)\n--\n\nLike download for each (x, host), in one round trip."},
    {"eval", core_eval, METH_VARARGS,
     "eval(*arrays)\n--\n\nComputes and stores the arrays, waits, and raises any error in them."},
    {"load", core_load, METH_O, "load(path, /)\n--\n\nReads a .npy file."},
    {"save", core_save, METH_VARARGS, "save(x, path, /)\n--\n\nWrites a .npy file."},
    {0},
};
