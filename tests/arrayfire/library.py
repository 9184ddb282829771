"""Calls ArrayFire's C interface with NumPy arrays, and notes which functions have answered."""

import ctypes
import re
import subprocess
from contextlib import contextmanager
from ctypes import byref, c_double, c_longlong, c_size_t, c_void_p

import numpy as np
import pytest

NAMES = "f32 c32 f64 c64 b8 s32 u32 u8 s64 u64 s16 u16 f16 s8".split()
DTYPES = [np.dtype(code) for code in "f4 c8 f8 c16 ? i4 u4 u1 i8 u8 i2 u2 f2 i1".split()]
f32, c32, f64, c64, b8, s32, u32, u8, s64, u64, s16, u16, f16, s8 = DTYPES

DRIVER, RUNTIME, ARG, SIZE, TYPE, DIFF_TYPE, BATCH, DEVICE = 102, 103, 202, 203, 204, 205, 207, 208
NOT_SUPPORTED, LOAD_LIB, BACKEND_MISMATCH = 301, 501, 503
BACKENDS = {"cpu": 1, "cuda": 2, "opencl": 4}

# As arguments, these stand for results: a NumPy array, a Handle, and a real and imaginary part.
# So does a ctypes type, for a value of that type.
OUT, HANDLE, NUMBER = object(), object(), object()


class Failure(Exception):
    def __init__(self, code, text):
        super().__init__(f"{code}: {text}")
        self.code, self.text = code, text


@contextmanager
def fails(code, pattern=""):
    with pytest.raises(Failure) as caught:
        yield
    failure = caught.value.code, caught.value.text
    del caught  # its traceback holds arrays
    assert failure[0] == code and re.search(pattern, failure[1]), failure


class Handle:
    def __init__(self, library, pointer):
        self.library, self._as_parameter_ = library, pointer

    def __del__(self):
        self.library.release_array(self._as_parameter_)

    def place(self):
        """For a result that is to replace this array."""
        return byref(self._as_parameter_)

    def get(self):
        """The elements, with four dimensions."""
        dims = self.library.get_dims(c_longlong, c_longlong, c_longlong, c_longlong, self)
        x = np.empty(dims, DTYPES[self.library.get_type(ctypes.c_int, self)], order="F")
        self.library.get_data_ptr(address(x), self)
        return x


def address(x):
    return x.ctypes.data_as(c_void_p)


def longs(*numbers):
    return (c_longlong * len(numbers))(*numbers)


def dims(*extents):
    """The two arguments that give dimensions."""
    return len(extents), longs(*extents)


def listed(*handles):
    """The two arguments that give a list of arrays."""
    return len(handles), (c_void_p * len(handles))(*[handle._as_parameter_ for handle in handles])


class Library:
    """`library.add(OUT, x, y, False)` calls af_add and returns its results, or raises Failure."""

    def __init__(self, path):
        self.path, self.raw, self.answered = path, ctypes.CDLL(path), set()

    def exported(self):
        listing = subprocess.check_output(["nm", "-D", "--defined-only", self.path], text=True)
        return {line.split()[-1] for line in listing.splitlines()}

    def function(self, name, returns=ctypes.c_int):
        function = self.raw[f"af_{name}"]
        function.restype = returns
        self.answered.add(name)
        return function

    def put(self, x):
        x = np.asarray(x, order="F")
        return self.create_array(HANDLE, address(x), *dims(*x.shape or [1]), x.dtype)

    def text(self, pointer):
        text = ctypes.string_at(pointer).decode()
        self.free_host(c_void_p(pointer))
        return text

    def holdings(self):
        return self.device_mem_info(None, None, c_size_t, c_size_t)

    def __getattr__(self, name):
        function = self.raw[f"af_{name}"]

        def call(*arguments):
            passed, readers = [], []
            for argument in arguments:
                passed += self.convert(argument, readers)
            code = function(*passed)
            if code in (0, NOT_SUPPORTED):
                self.answered.add(name)
            if code != 0:
                message = c_void_p()
                self.function("get_last_error", None)(byref(message), None)
                raise Failure(code, self.text(message.value))
            results = [read() for read in readers]
            return results[0] if len(results) == 1 else tuple(results)

        setattr(self, name, call)
        return call

    def convert(self, argument, readers):
        if argument is NUMBER:
            real, imag = c_double(np.nan), c_double(np.nan)
            readers.append(lambda: complex(real.value, imag.value))
            return [byref(real), byref(imag)]
        if argument is OUT or argument is HANDLE:
            handle = Handle(self, c_void_p())
            readers.append(handle.get if argument is OUT else lambda: handle)
            return [handle.place()]
        if isinstance(argument, type):
            place = argument()
            readers.append(lambda: place.value)
            return [byref(place)]
        if isinstance(argument, np.ndarray):
            return [self.put(argument)]
        if isinstance(argument, np.dtype):
            return [DTYPES.index(argument)]
        if isinstance(argument, int):
            return [c_longlong(argument)]
        return [c_double(argument) if isinstance(argument, float) else argument]


def name_of(value):
    """For the ids of tests."""
    return NAMES[DTYPES.index(value)] if isinstance(value, np.dtype) else None


def sample(shape, dtype=f32, seed=0):
    """Numbers within 9 of zero, of both signs if the type has them."""
    random = np.random.default_rng(seed)
    x = random.uniform(0 if dtype.kind in "ub" else -9, 2 if dtype == b8 else 9, shape)
    if dtype.kind == "c":
        x = x + 1j * random.uniform(-9, 9, shape)
    return (x if dtype.kind in "fc" else np.trunc(x)).astype(dtype)


def four(x):
    x = np.asarray(x)
    return x.reshape(x.shape + (1,) * (4 - x.ndim))


def wide(x):
    return x.astype(c64 if x.dtype.kind == "c" else f64)


def tolerance(dtype):
    return 16 * float(np.finfo(dtype).eps) if dtype.kind in "fc" else 0


def same(actual, expected, dtype=None):
    """Equal in dimensions, type and every element."""
    expected = four(expected)
    np.testing.assert_array_equal(actual, expected.astype(dtype or expected.dtype), strict=True)


def close(actual, expected, dtype, scale=0):
    """Within a few roundings of each element, or of `scale` where terms cancel."""
    expected = four(expected)
    assert (actual.dtype, actual.shape) == (dtype, expected.shape)
    error = tolerance(dtype)
    np.testing.assert_allclose(actual, expected.astype(dtype), rtol=error, atol=error * scale)


def near(number, expected, dtype=f32, scale=0):
    assert number == pytest.approx(expected, rel=tolerance(dtype), abs=tolerance(dtype) * scale)
