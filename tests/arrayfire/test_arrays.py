"""Making arrays, asking about them, and what their handles share."""

from ctypes import byref, c_bool, c_int, c_longlong, c_size_t, c_uint, c_void_p, memmove

import numpy as np
import pytest
from library import (
    DTYPES,
    HANDLE,
    OUT,
    address,
    b8,
    c32,
    dims,
    f16,
    f32,
    f64,
    four,
    listed,
    longs,
    name_of,
    s8,
    s16,
    s32,
    s64,
    same,
    sample,
    u8,
    u32,
    u64,
)

HOST = 1


@pytest.mark.parametrize("dtype", DTYPES, ids=name_of)
def test_every_type_goes_there_and_back(af, dtype):
    x = sample((2, 3, 4, 5), dtype)
    handle = af.put(x)
    same(handle.get(), x)
    first = np.empty(1, dtype)
    af.get_scalar(address(first), handle)
    assert first[0] == x[0, 0, 0, 0]
    assert af.get_size_of(c_size_t, dtype) == dtype.itemsize
    assert af.get_allocated_bytes(c_size_t, handle) == x.nbytes
    same(af.create_handle(OUT, *dims(2, 3), dtype), np.zeros((2, 3), dtype))
    same(af.constant(OUT, 2.5, *dims(2, 3), dtype), np.full((2, 3), 2.5), dtype)

    part = np.finfo(dtype).dtype if dtype.kind in "fc" else None
    answers = {
        "bool": dtype == b8,
        "integer": dtype.kind in "iu",
        "floating": dtype.kind in "fc",
        "realfloating": dtype.kind == "f",
        "complex": dtype.kind == "c",
        "real": dtype.kind != "c",
        "half": part is f16,
        "single": part is f32,
        "double": part is f64,
        "sparse": False,
        "linear": True,
        "owner": True,
    }
    assert {name: getattr(af, f"is_{name}")(c_bool, handle) for name in answers} == answers


@pytest.mark.parametrize(
    "shape, count, truths",
    [
        ((0,), 0, {"empty"}),
        ((3, 0), 0, {"empty"}),
        ((1,), 1, {"scalar"}),
        ((4, 1), 1, {"vector", "column"}),
        ((1, 4), 2, {"vector", "row"}),
        ((1, 1, 4), 3, {"vector"}),
        ((2, 3, 1, 4), 4, set()),
    ],
)
def test_dimensions(af, shape, count, truths):
    x = four(sample(shape))
    handle = af.put(x)
    same(handle.get(), x)
    assert af.get_numdims(c_uint, handle) == count
    assert af.get_elements(c_longlong, handle) == x.size
    assert af.get_offset(c_longlong, handle) == 0
    assert af.get_strides(*[c_longlong] * 4, handle) == (1, *np.cumprod(x.shape[:3]))
    kinds = ["empty", "scalar", "vector", "column", "row"]
    assert {kind for kind in kinds if getattr(af, f"is_{kind}")(c_bool, handle)} == truths


def test_no_dimensions_make_an_empty_array(af):
    same(af.create_handle(OUT, 0, None, s16), np.empty(0, s16))
    same(af.randu(OUT, 0, None, f32), np.empty(0, f32))


def test_constants_convert_as_in_c(af):
    for number, dtype, expected in [
        (-2.9, s32, -2),
        (300.0, u8, 44),
        (200.0, s8, -56),
        (-1.0, u32, 2**32 - 1),
        (1e19, u64, 10**19),
        (1e300, f32, np.inf),
    ]:
        same(af.constant(OUT, number, *dims(1), dtype), np.array([expected], dtype))
    same(af.constant_long(OUT, -(2**62) - 1, *dims(2)), [-(2**62) - 1] * 2, s64)
    same(af.constant_ulong(OUT, 2**64 - 1, *dims(2)), [2**64 - 1] * 2, u64)
    same(af.constant_complex(OUT, 1.5, -2.0, *dims(1, 2), c32), [[1.5 - 2j] * 2], c32)


@pytest.mark.parametrize("dtype", [f32, s16], ids=name_of)
def test_patterns(af, dtype):
    shape = (3, 4, 2, 2)
    same(af.identity(OUT, *dims(*shape), dtype), np.broadcast_to(four(np.eye(3, 4)), shape), dtype)
    for dim in range(-1, 4):
        same(af.range(OUT, *dims(*shape), dim, dtype), np.indices(shape)[max(dim, 0)], dtype)
    block = np.arange(6).reshape((3, 2, 1), order="F")
    same(af.iota(OUT, *dims(3, 2), *dims(2, 1, 3), dtype), np.tile(block, (2, 1, 3)), dtype)


def test_strided_data(af):
    data = np.arange(20, dtype=s32)
    x = af.create_strided_array(OUT, address(data), 3, *dims(3, 2), longs(2, 12), s32, HOST)
    same(x, [[3, 15], [5, 17], [7, 19]], s32)


def test_writes_change_one_handle_only(af):
    x, data = sample((3, 2)), np.arange(6, dtype=f32)
    first = af.put(x)
    retained, copy = af.retain_array(HANDLE, first), af.copy_array(HANDLE, first)
    row = af.flat(HANDLE, first)
    assert af.get_data_ref_count(c_int, first) == 3

    af.write_array(first, address(data), 16, HOST)
    same(first.get(), [[0, 3], [1, x[1, 1]], [2, x[2, 1]]], f32)
    af.write_array(retained, address(data), 24, HOST)
    same(retained.get(), data.reshape((3, 2), order="F"))
    same(copy.get(), x)
    same(row.get(), x.ravel("F"))
    assert af.get_data_ref_count(c_int, copy) == 1


def test_a_result_that_is_its_operand_outlives_it(af):
    x = sample(4)
    same(af.cast(OUT, x, f32), x)
    same(af.flat(OUT, x), x)
    parts = [af.put(x[:0]) for _ in range(11)] + [af.put(x)]
    joined = af.join_many(HANDLE, 0, *listed(*parts))
    del parts
    same(joined.get(), x)


@pytest.mark.parametrize("kind", ["host", "pinned"])
def test_host_memory(af, kind):
    x = sample(5)
    memory = c_void_p()
    getattr(af, f"alloc_{kind}")(byref(memory), x.nbytes)
    memmove(memory, address(x), x.nbytes)
    same(af.create_array(OUT, memory, *dims(5), f32), x)
    getattr(af, f"free_{kind}")(memory)
