/* ArrayBase: an array's lifetime, attributes, operators and conversions to numbers. */
#include "client/python/src/core.h"

#include <math.h>

PyObject *array_wrap(ad_array *array)
{
    PyObject *object = PyType_GenericAlloc(imports.array_type, 0);
    if (object)
        ((struct array_object *)object)->array = array;
    else
        release_array(array);
    return object;
}

static void deallocate(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    ad_array *array = array_of(self);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
    release_array(array);
}

static PyObject *tuple_of(int count, const int64_t *items, int64_t factor)
{
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *item = PyLong_FromLongLong(items[i] * factor);
        if (!item || PyTuple_SetItem(tuple, i, item) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

enum attribute {
    SHAPE,
    STRIDES,
    NDIM,
    SIZE,
    DTYPE,
    DTYPE_NAME,
    ITEMSIZE,
    DEVICE,
    READ_ONLY,
    IS_VIEW,
    BASE_ID
};

static PyObject *get_attribute(PyObject *self, void *which)
{
    const ad_array *x = array_of(self);
    const struct layout *layout = &x->type.layout;
    switch (*(const enum attribute *)which) {
    case SHAPE:
        return tuple_of(layout->ndim, layout->shape, 1);
    case STRIDES:
        return tuple_of(layout->ndim, layout->strides, dtype_size(x->type.dtype));
    case NDIM:
        return PyLong_FromLong(layout->ndim);
    case SIZE:
        return PyLong_FromLongLong(layout_size(layout));
    case DTYPE:
        return numpy_require() ? Py_NewRef(numpy.dtypes[x->type.dtype]) : NULL;
    case DTYPE_NAME:
        return Py_NewRef(imports.dtype_names[x->type.dtype]);
    case ITEMSIZE:
        return PyLong_FromLong(dtype_size(x->type.dtype));
    case DEVICE:
        return PyUnicode_FromString(ad_device_of(x));
    case READ_ONLY:
        return PyBool_FromLong(x->type.read_only);
    case IS_VIEW:
        return PyBool_FromLong(x->base != x);
    default:
        return PyLong_FromVoidPtr(x->base);
    }
}

static PyObject *get_transposed(PyObject *self, void *unused)
{
    (void)unused;
    const int ndim = ad_ndim(array_of(self));
    int64_t axes[AD_MAX_DIMS];
    for (int i = 0; i < ndim; i++)
        axes[i] = ndim - 1 - i;
    return invoke_for_object(&(struct invocation){OP_permute_dims, .operands = {array_of(self)},
                                                  .lists = {{ndim, axes}}});
}

#define ATTRIBUTE(name, which, text)                       \
    {                                                      \
        name, get_attribute, NULL, text, &(enum attribute) \
        {                                                  \
            which                                          \
        }                                                  \
    }

/* clang-format off */
static PyGetSetDef attributes[] = {
    ATTRIBUTE("shape", SHAPE, "The extent of each axis."),
    ATTRIBUTE("strides", STRIDES, "The step in bytes along each axis, were the array stored."),
    ATTRIBUTE("ndim", NDIM, "The number of axes."),
    ATTRIBUTE("size", SIZE, "The number of elements."),
    ATTRIBUTE("dtype", DTYPE, "The type of the elements, as a NumPy dtype."),
    ATTRIBUTE("device", DEVICE, "The name of the device, such as 'cuda:0'."),
    {"T", get_transposed, NULL, "A view with the axes reversed.", NULL},
    ATTRIBUTE("_dtype_name", DTYPE_NAME, "The name of the type, which needs no NumPy."),
    ATTRIBUTE("_itemsize", ITEMSIZE, "The size of an element in bytes."),
    ATTRIBUTE("_read_only", READ_ONLY, "Whether writes are refused."),
    ATTRIBUTE("_is_view", IS_VIEW, "Whether it was made as a view of another array."),
    ATTRIBUTE("_base_id", BASE_ID, "A number that an array shares only with its views."),
    {0},
};
/* clang-format on */

static Py_ssize_t length(PyObject *self)
{
    if (ad_ndim(array_of(self)) > 0)
        return ad_shape(array_of(self))[0];
    PyErr_SetString(PyExc_TypeError, "a 0-d array has no length");
    return -1;
}

static PyObject *only_element(PyObject *self, PyObject *exception, const char *advice)
{
    if (ad_size(array_of(self)) == 1)
        return host_item(self);
    return PyErr_Format(exception, "an array of shape %s is not one value; %s",
                        layout_text(&array_of(self)->type.layout).text, advice);
}

static int to_bool(PyObject *self)
{
    PyObject *item = only_element(self, PyExc_ValueError, "use any() or all() for its truth");
    const int truth = item ? PyObject_IsTrue(item) : -1;
    Py_XDECREF(item);
    return truth;
}

static PyObject *convert(PyObject *self, PyTypeObject *type)
{
    PyObject *item = only_element(self, PyExc_TypeError, "index or reduce it first");
    if (item && Py_TYPE(item) == type)
        return item;
    PyObject *number = item ? PyObject_CallFunctionObjArgs((PyObject *)type, item, NULL) : NULL;
    Py_XDECREF(item);
    return number;
}

static PyObject *to_int(PyObject *self)
{
    return convert(self, &PyLong_Type);
}

static PyObject *to_float(PyObject *self)
{
    return convert(self, &PyFloat_Type);
}

static PyObject *to_complex(PyObject *self, PyObject *unused)
{
    (void)unused;
    return convert(self, &PyComplex_Type);
}

static PyObject *to_index(PyObject *self)
{
    const struct array_type *type = &array_of(self)->type;
    if (type->layout.ndim == 0 && dtype_is(type->dtype, AD_KIND_INTEGER))
        return host_item(self);
    return PyErr_Format(PyExc_TypeError, "only a 0-d integer array is an index, not shape %s of %s",
                        layout_text(&type->layout).text, dtype_name(type->dtype));
}

static PyObject *to_item(PyObject *self, PyObject *unused)
{
    (void)unused;
    return only_element(self, PyExc_ValueError, "index or reduce it first");
}

static PyObject *has_views(PyObject *self, PyObject *unused)
{
    (void)unused;
    const ad_array *x = array_of(self);
    session_lock(x->session);
    const bool is_shared = x->base->sharers > 1;
    session_unlock(x->session);
    return PyBool_FromLong(is_shared);
}

static PyObject *set_read_only(PyObject *self, PyObject *flag)
{
    ad_array *x = array_of(self);
    session_lock(x->session);
    x->type.read_only = flag == Py_True;
    session_unlock(x->session);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"_has_views", has_views, METH_NOARGS,
     "_has_views($self, /)\n--\n\nWhether another array has the same base."},
    {"_set_read_only", set_read_only, METH_O,
     "_set_read_only($self, flag, /)\n--\n\nMakes this process refuse writes, or not."},
    {"__complex__", to_complex, METH_NOARGS, "__complex__($self, /)\n--\n\ncomplex(self)"},
    {"_item", to_item, METH_NOARGS, "_item($self, /)\n--\n\nThe only element."},
    {0},
};

/* clang-format off */
#define UNARY_SLOTS(X)                    \
    X(negative, negative)                 \
    X(positive, positive)                 \
    X(absolute, abs)                      \
    X(invert,   bitwise_invert)

#define BINARY_SLOTS(X)                   \
    X(add,          add)                  \
    X(subtract,     subtract)             \
    X(multiply,     multiply)             \
    X(true_divide,  divide)               \
    X(floor_divide, floor_divide)         \
    X(remainder,    remainder)            \
    X(and,          bitwise_and)          \
    X(or,           bitwise_or)           \
    X(xor,          bitwise_xor)          \
    X(lshift,       bitwise_left_shift)   \
    X(rshift,       bitwise_right_shift)  \
    X(matrix_multiply, matmul)

#define DEFINE_UNARY(slot, op) \
    static PyObject *slot_##slot(PyObject *x) { return operator_apply(OP_##op, x, NULL); }
#define DEFINE_BINARY(slot, op)                                                                  \
    static PyObject *slot_##slot(PyObject *a, PyObject *b)                                       \
    { return operator_apply(OP_##op, a, b); }                                                    \
    static PyObject *slot_inplace_##slot(PyObject *x, PyObject *y)                               \
    { return operator_apply_inplace(OP_##op, x, y); }
UNARY_SLOTS(DEFINE_UNARY)
BINARY_SLOTS(DEFINE_BINARY)
/* clang-format on */

static PyObject *slot_power(PyObject *a, PyObject *b, PyObject *modulus)
{
    return modulus == Py_None ? operator_apply(OP_pow, a, b) : Py_NewRef(Py_NotImplemented);
}

static PyObject *slot_inplace_power(PyObject *x, PyObject *y, PyObject *modulus)
{
    return modulus == Py_None ? operator_apply_inplace(OP_pow, x, y) : Py_NewRef(Py_NotImplemented);
}

static PyObject *compare(PyObject *a, PyObject *b, int relation)
{
    static const enum op ops[] = {
        [Py_LT] = OP_less,      [Py_LE] = OP_less_equal, [Py_EQ] = OP_equal,
        [Py_NE] = OP_not_equal, [Py_GT] = OP_greater,    [Py_GE] = OP_greater_equal};
    if (b != Py_None || (relation != Py_EQ && relation != Py_NE))
        return operator_apply(ops[relation], a, b);

    /* No element equals None, just as none equals NaN. */
    PyObject *unequal = PyFloat_FromDouble(NAN);
    PyObject *result = unequal ? operator_apply(ops[relation], a, unequal) : NULL;
    Py_XDECREF(unequal);
    return result;
}

#define UNARY_ROW(slot, op) {Py_nb_##slot, slot_##slot},
#define BINARY_ROW(slot, op) UNARY_ROW(slot, op) UNARY_ROW(inplace_##slot, op)

/* clang-format off */
static PyType_Slot slots[] = {
    UNARY_SLOTS(UNARY_ROW)
    BINARY_SLOTS(BINARY_ROW)
    BINARY_ROW(power, pow)
    {Py_nb_bool, to_bool},
    {Py_nb_int, to_int},
    {Py_nb_float, to_float},
    {Py_nb_index, to_index},
    {Py_mp_length, length},
    {Py_mp_subscript, index_read},
    {Py_mp_ass_subscript, index_write},
    {Py_tp_richcompare, compare},
    {Py_tp_getset, attributes},
    {Py_tp_methods, methods},
    {Py_tp_dealloc, deallocate},
    {0},
};
/* clang-format on */

PyObject *array_base_create(void)
{
    static PyType_Spec spec = {.name = "arrayd._core.ArrayBase",
                               .basicsize = sizeof(struct array_object),
                               .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE |
                                        Py_TPFLAGS_DISALLOW_INSTANTIATION,
                               .slots = slots};
    return PyType_FromSpec(&spec);
}
