"""The array object, where it is not just NumPy's."""

import copy
import gc
import inspect
import pickle
import sys
import weakref

import numpy as np
import pytest
import scipy.sparse
import scipy.special
from expectations import DTYPES, assert_same

from arrayd import _core


@pytest.mark.parametrize("dtype", DTYPES)
def test_host_arrays_in_any_order_stride_and_byte_order(xp, dtype):
    host = (np.arange(60).reshape(3, 4, 5) % 11).astype(dtype)
    unaligned = np.frombuffer(b"." + host.tobytes(), dtype, offset=1)
    swapped = host.astype(host.dtype.newbyteorder())
    repeated = np.broadcast_to(host[0, 0], (2, 5))
    for view in (
        host,
        host.T,
        host[::-1, 1:, ::2],
        swapped,
        swapped.T,
        unaligned,
        repeated,
        host[:0],
    ):
        assert_same(xp.asarray(view), view.astype(dtype))
    assert_same(xp.asarray(host[1, 1, 2]), host[1, 1, 2])
    assert xp.asarray(host).dtype == getattr(xp, dtype)


def test_a_bool_is_true_whatever_its_byte(xp):
    assert int(xp.asarray(np.array([2, 255, 0], np.uint8).view(bool)).sum()) == 2


@pytest.mark.parametrize("data", ["text", [None], np.ones(1, np.longdouble), np.ones(1, "M8[s]")])
def test_other_element_types_are_refused(xp, data):
    with pytest.raises(TypeError, match="cannot hold"):
        xp.asarray(data)


def test_a_sparse_matrix_is_refused_with_advice(xp):
    with pytest.raises(TypeError, match="toarray"):
        xp.asarray(scipy.sparse.eye(2))


def test_a_mask_is_never_dropped(xp):
    x, masked = xp.ones(2), np.ma.masked_array([1.0, 2.0], [True, False])
    for use in x.__add__, x.fill, xp.asarray, xp.sum, lambda a: np.dot(a, x):
        with pytest.raises(TypeError, match="no mask"):
            use(masked)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_numpy_matrix_is_not_multiplied_by_element(xp):
    x, matrix = xp.ones((2, 2)), np.matrix([[1, 2], [3, 4]])
    for a, b in (x, matrix), (matrix, x):
        with pytest.raises(TypeError, match="convert it"):
            a * b
    assert xp.asarray(matrix).tolist() == matrix.tolist()


def test_bytes_are_not_reinterpreted(xp):
    with pytest.raises(TypeError, match="use astype"):
        xp.ones(2).view(xp.int64)


def test_linspace_refuses_bounds_that_would_add_an_axis(xp):
    with pytest.raises(TypeError, match="must be numbers"):
        xp.linspace(xp.zeros(1), 1, 3)


def test_a_write_never_drops_imaginary_parts(xp):
    for value in [1j, 2], [xp.asarray(1j), 2]:
        with pytest.raises(TypeError):
            xp.ones(2).fill(value)


def test_dimensions_are_limited(xp):
    assert xp.zeros((1,) * 16).ndim == 16
    for make in xp.zeros, lambda shape: xp.asarray(np.zeros(shape)):
        with pytest.raises(ValueError, match="limit of 16"):
            make((1,) * 17)
    with pytest.raises(IndexError):
        xp.zeros(1)[(None,) * 100]


@pytest.mark.every_backend
def test_large_arrays_travel_both_ways(xp):
    host = np.arange(3_000_001, dtype=np.int32)
    assert_same(xp.asarray(host[::-1])[::-2], host[::2])


def test_complex_parts_refuse_writes_that_would_be_lost(xp):
    z = xp.asarray([1 + 2j])
    for part in z.real, z.imag, z.real[:], z[:].real:
        with pytest.raises(ValueError, match="read-only"):
            part[0] = 5
    assert_same(z[None].H, np.array([[1 - 2j]]))


def test_an_index_from_the_device_fails_when_it_is_read(xp):
    picked = xp.zeros(3)[xp.arange(4)] + 1
    for read in picked.get, picked.tolist, lambda: xp.eval(picked), lambda: float(picked.sum()):
        with pytest.raises(IndexError):
            read()


@pytest.mark.parametrize(
    "shape", [(), (0,), (2, 0), (3,), (2, 3), (1001,), (7, 200), (6, 200), (3, 40, 40), (2,) * 10]
)
@pytest.mark.parametrize("dtype", ["bool", "int32", "float32", "complex128"])
def test_text_is_numpys(xp, shape, dtype):
    host = np.asarray(np.random.default_rng(1).normal(size=shape) * 100, dtype)
    x = xp.asarray(host)
    assert str(x) == str(host)
    assert repr(x).startswith(f"Array({np.array2string(host, separator=', ', prefix='array(')}, ")
    assert repr(x).endswith(f"dtype={dtype}, device={x.device!r})")


def test_text_fetches_only_what_it_shows(xp):
    huge = xp.broadcast_to(xp.arange(10**7), (10**7, 10**7))
    with xp.printoptions(edgeitems=1), xp.errstate(divide="ignore"):
        assert str(huge) == "[[      0 ... 9999999]\n ...\n [      0 ... 9999999]]"
    assert "shape=(10000000, 10000000)" in repr(huge)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_copies_and_pickles_are_by_value(xp, clone):
    x = xp.arange(6, dtype=xp.float16, device="cpu").reshape(2, 3).T
    y = clone(x)
    x += 1
    assert_same(y, np.arange(6, dtype=np.float16).reshape(2, 3).T)
    assert y.device == "cpu"


def test_a_pickle_from_a_missing_device_goes_to_the_default_one(xp, device):
    rebuild, (host, _) = xp.ones(2).__reduce__()
    with pytest.warns(RuntimeWarning, match=f"no cuda:63.*put on {device}"):
        assert rebuild(host, "cuda:63").device == device


def test_dlpack_exports_a_copy(xp):
    x = xp.arange(6).reshape(2, 3).T
    np.testing.assert_array_equal(np.from_dlpack(x), np.arange(6).reshape(2, 3).T, strict=True)
    assert xp.from_dlpack(x) is x
    for share in lambda: np.from_dlpack(x, copy=False), lambda: xp.from_dlpack(x.get(), copy=False):
        with pytest.raises(BufferError):
            share()
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(x, copy=False)


@pytest.mark.parametrize(
    "call",
    [np.spacing, np.add.reduceat, np.convolve, np.linalg.tensorsolve, scipy.special.beta],
    ids=lambda call: call.__name__,
)
def test_what_is_missing_never_runs_on_the_host(xp, call):
    count = getattr(call, "nin", 2)
    with pytest.raises(TypeError, match="arrayd has no"):
        call(*[xp.ones(2)] * count)


def test_a_missing_name_points_to_numpys(xp):
    with pytest.raises(AttributeError, match=r"numpy.spacing runs on the host"):
        xp.spacing(1)
    with pytest.raises(AttributeError, match="'no_such_name'$"):
        xp.no_such_name()


def test_a_host_array_can_be_updated_in_place(xp):
    host = same = np.ones(2)
    host += xp.arange(2)
    assert host is same and host.tolist() == [1, 2]


def test_other_array_types_get_their_turn(xp):
    class Other:
        def __radd__(self, other):
            return "operator"

        def __array_ufunc__(self, *arguments, **options):
            return "ufunc"

        def __array_function__(self, *arguments):
            return "function"

    x = xp.ones(2)
    results = x + Other(), np.add(x, Other()), np.concatenate([x, Other()])
    assert results == ("operator", "ufunc", "function")
    assert (x == Other()) is False


def test_arrays_come_only_from_functions(xp):
    with pytest.raises(TypeError):
        xp.Array()
    with pytest.raises(TypeError):
        object.__new__(xp.Array)


def test_ordinary_calls_run_no_python(xp):
    x, events = xp.ones(3), []
    sys.setprofile(lambda frame, event, argument: events.append(event))
    x += xp.exp(x[::-1] * 2.0 + x)
    sys.setprofile(None)
    assert "c_call" in events and "call" not in events


def test_calls_leak_neither_objects_nor_arrays(xp):
    x, host, key = xp.ones(3), np.ones(3), [0, 1]

    def use():
        x[key] = xp.concat([x + host, host])[key]
        xp.eval(*xp.nonzero(x), xp.zeros_like(x))
        for mistake in lambda: x[key] + host, lambda: xp.stack([host, x[key]]), lambda: x[key, key]:
            with pytest.raises((ValueError, IndexError)):
                mistake()

    def census():
        gc.collect()
        arrays = sum(isinstance(item, xp.Array) for item in gc.get_objects())
        return arrays, [sys.getrefcount(item) for item in (x, host, key)]

    use()
    before = census()
    for _ in range(20):
        use()
    assert census() == before
    temporary = weakref.ref(x + 1)
    assert temporary() is None


def test_every_function_has_a_signature_and_a_docstring(xp):
    functions = [f for n, f in inspect.getmembers(xp) if n[0] != "_" and inspect.isroutine(f)]
    functions = [f for f in functions if (f.__module__ or "").startswith("arrayd")]
    assert len(functions) > 200
    assert [f for f in functions if not (f.__doc__ and inspect.signature(f))] == []
    assert str(inspect.signature(xp.add)) == "(x1, x2, /, out=None, *, where=True, dtype=None)"
    assert pickle.loads(pickle.dumps(xp.exp)) is xp.exp


def test_the_stub_lists_the_extensions_names(build):
    stub = (build / "python/arrayd/_core.pyi").read_text()
    names = [name for name in vars(_core) if name[0] != "_"]
    assert [n for n in names if not any(f"{a}{n}{b}" in stub for a, b in ("\n:", " (", " :"))] == []


@pytest.mark.parametrize(
    "arguments, kind",
    [
        ((), TypeError),
        (("no_such_operation",), ValueError),
        (("exp",), TypeError),
        (("exp", 1, 2), TypeError),
        (("getitem", [1], 0), TypeError),
        (("full", 2, "text"), TypeError),
        (("zeros", 2, None, 0), TypeError),
        (("zeros", 2, None, "no such device"), ValueError),
        (("concat", 3), TypeError),
        (("concat", []), ValueError),
    ],
)
def test_calls_by_name_check_their_parameters(xp, arguments, kind):
    with pytest.raises(kind):
        _core.call(*arguments)
