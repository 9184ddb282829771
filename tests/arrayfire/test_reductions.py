"""Reductions, scans and sorts."""

from ctypes import c_uint

import numpy as np
import pytest
from library import (
    ARG,
    DTYPES,
    NUMBER,
    OUT,
    b8,
    c32,
    close,
    f16,
    f32,
    f64,
    fails,
    name_of,
    near,
    s8,
    s16,
    s32,
    same,
    sample,
    u8,
    u16,
    u32,
    u64,
    wide,
)

GROWN = {b8: u32, u8: u32, u16: u32, s8: s32, s16: s32, f16: f32}
UFUNCS = {
    "sum": np.add,
    "product": np.multiply,
    "min": np.fmin,
    "max": np.fmax,
    "all_true": np.logical_and,
    "any_true": np.logical_or,
    "count": np.add,
}


def terms(name, x):
    """In the result's type."""
    if name in ("min", "max") or (name, x.dtype) == ("product", b8):
        return x
    if name in ("sum", "product"):
        return x.astype(GROWN.get(x.dtype, x.dtype))
    return (x != 0).astype(u32 if name == "count" else b8)


def reduced(name, x, axis):
    x = terms(name, x)
    if x.dtype.kind == "c" and name in ("min", "max"):
        x, axis = (x.ravel(), 0) if axis is None else (x, axis)
        return np.take_along_axis(x, getattr(abs(x), f"arg{name}")(axis, keepdims=True), axis)
    return UFUNCS[name].reduce(x, axis, x.dtype, keepdims=True)


@pytest.mark.parametrize("name", UFUNCS)
@pytest.mark.parametrize("dtype", DTYPES, ids=name_of)
def test_reductions(af, name, dtype):
    x = sample((3, 2, 1, 2), dtype)
    x[0, 0, 0, 1] = name == "product"
    handle, scale = af.put(x), 9 * (name == "sum")
    for dim in range(4) if dtype in (f32, s16) else [0]:
        expected = reduced(name, x, dim)
        close(getattr(af, name)(OUT, handle, dim), expected, expected.dtype, scale)
    expected = reduced(name, x, None)
    close(getattr(af, f"{name}_all_array")(OUT, handle), expected, expected.dtype, scale)
    near(getattr(af, f"{name}_all")(NUMBER, handle), complex(expected.item()), f32, scale)


def test_nans(af):
    x = np.array([[np.nan, 2, np.nan], [3, -1, np.nan], [4, np.nan, np.nan]], f32)
    same(af.min(OUT, x, 0), [[3, -1, np.inf]], f32)
    same(af.max(OUT, x, 0), [[4, 2, -np.inf]], f32)
    assert (af.min_all(NUMBER, x), af.imax_all(NUMBER, c_uint, x)) == (-1, (4, 2))
    assert np.isnan(af.sum_all(NUMBER, x))
    replaced, keys = np.nan_to_num(x, nan=2), np.zeros(3, s32)
    for name in ("sum", "product"):
        along, total = reduced(name, replaced, 1), reduced(name, replaced, None)
        same(getattr(af, f"{name}_nan")(OUT, x, 1, 2.0), along)
        same(getattr(af, f"{name}_by_key_nan")(OUT, OUT, keys, x, 1, 2.0)[1], along)
        same(getattr(af, f"{name}_nan_all_array")(OUT, x, 2.0), total)
        assert getattr(af, f"{name}_nan_all")(NUMBER, x, 2.0) == total.item()


def test_empty_arrays(af):
    x = np.empty(0, f32)
    assert (af.sum_all(NUMBER, x), af.product_all(NUMBER, x)) == (0, 1)
    for result in (af.min(OUT, x, 0), af.accum(OUT, x, 0), af.sort(OUT, x, 0, True)):
        same(result, x)
    same(af.where(OUT, np.zeros(3)), x, u32)
    with fails(ARG, "empty"):
        af.max_all(NUMBER, x)


@pytest.mark.parametrize("dtype", [u8, f32, c32], ids=name_of)
def test_positions_of_extremes(af, dtype):
    """Of equal elements, ArrayFire takes the last least and the first greatest."""
    x = np.tile(sample((4, 3), dtype), (2, 1))
    keys = abs(x) if dtype == c32 else x
    for dim in (0, 1):
        last = x.shape[dim] - 1 - np.flip(keys, dim).argmin(dim, keepdims=True)
        for function, positions in [(af.imin, last), (af.imax, keys.argmax(dim, keepdims=True))]:
            values, found = function(OUT, OUT, x, dim)
            same(found, positions, u32)
            same(values, np.take_along_axis(x, positions, dim))
    x, keys, handle = x.ravel("F"), keys.ravel("F"), af.put(x)
    last = np.flatnonzero(keys == keys.min())[-1]
    assert af.imin_all(NUMBER, c_uint, handle) == (x[last], last)
    assert af.imax_all(NUMBER, c_uint, handle) == (x[keys.argmax()], keys.argmax())


def scanned(name, x, inclusive):
    totals = UFUNCS[name].accumulate(x, dtype=x.dtype)
    limits = np.iinfo(x.dtype) if x.dtype.kind in "iu" else None
    low, high = (limits.min, limits.max) if limits else (-np.inf, np.inf)
    identity = {"sum": 0, "product": 1, "min": high, "max": low}[name]
    return totals if inclusive else np.insert(totals[:-1], 0, identity)


@pytest.mark.parametrize("op, name", list(enumerate(["sum", "product", "min", "max"])))
@pytest.mark.parametrize("dtype, dim", [(b8, 0), (s16, 1), (f32, 0), (f64, 2)], ids=name_of)
def test_scans(af, op, name, dtype, dim):
    x = np.moveaxis(sample((11, 2, 3), dtype), 0, dim)
    grown = terms("sum", x)
    keys = np.broadcast_to(np.array([0, 0, 0, 5, 0, 0, 0, 0, 0, 0, -1], s32), (3, 2, 11)).T
    for inclusive in (True, False):

        def scan_runs(line, starts, inclusive=inclusive):
            return np.concatenate([scanned(name, run, inclusive) for run in np.split(line, starts)])

        expected = np.apply_along_axis(scan_runs, dim, grown, [])
        close(af.scan(OUT, x, dim, op, inclusive), expected, grown.dtype, 9)
        if name == "sum" and inclusive:
            close(af.accum(OUT, x, dim), expected, grown.dtype, 9)
        expected = np.apply_along_axis(scan_runs, dim, grown, [3, 4, 10])
        actual = af.scan_by_key(OUT, np.moveaxis(keys, 0, dim), x, dim, op, inclusive)
        close(actual, expected, grown.dtype, 9)


@pytest.mark.parametrize("name", UFUNCS)
def test_reductions_by_key(af, name):
    keys, starts = np.array([0, 0, 7, 7, 7, 0, 2, 2], u32), [0, 2, 5, 6]
    for dim, x in enumerate([sample((8, 3), u8) // 3, sample((2, 8), s32)]):
        found, values = getattr(af, f"{name}_by_key")(OUT, OUT, keys, x, dim)
        same(found, keys[starts])
        x = terms(name, x)
        same(values, UFUNCS[name].reduceat(x, starts, dim, x.dtype))


def test_differences(af):
    x = sample((5, 4, 3, 1))
    for dim in range(4):
        same(af.diff1(OUT, x, dim), np.diff(x, 1, dim))
        same(af.diff2(OUT, x, dim), np.diff(x, 2, dim))


@pytest.mark.parametrize("ascends", [True, False])
@pytest.mark.parametrize("dtype, dim", [(f32, 0), (s16, 1), (u64, 2)], ids=name_of)
def test_sorts(af, dtype, dim, ascends):
    x, values = sample((6, 7, 5), dtype), sample((6, 7, 5), f64, 1)
    order = np.argsort(wide(x) if ascends else -wide(x), dim, kind="stable")
    ordered = np.take_along_axis(x, order, dim)
    same(af.sort(OUT, x, dim, ascends), ordered)
    for (keys, others), expected in [
        (af.sort_index(OUT, OUT, x, dim, ascends), order.astype(u32)),
        (af.sort_by_key(OUT, OUT, x, values, dim, ascends), np.take_along_axis(values, order, dim)),
    ]:
        same(keys, ordered)
        same(others, expected)


@pytest.mark.parametrize("order, sign", [(0, -1), (1, 1), (2, -1), (4, -1), (5, 1), (6, -1)])
def test_topk(af, order, sign):
    x = sample((30, 3), s32)
    positions = np.argsort(sign * x, 0, kind="stable")[:4]
    values, found = af.topk(OUT, OUT, x, 4, 0, order)
    same(values, np.take_along_axis(x, positions, 0))
    same(found, positions, u32)
    same(af.topk(OUT, OUT, x[:, :1].T, 4, -1, order)[1], positions[:, :1].T, u32)


def test_where_and_sets(af):
    x, a, b = sample((4, 5), s32) // 5, sample(12, s32, 1), sample(9, s32, 2)
    same(af.where(OUT, x), np.flatnonzero(x.ravel("F")), u32)
    same(af.set_unique(OUT, a, False), np.unique(a))
    same(af.set_union(OUT, a, b, False), np.union1d(a, b))
    same(af.set_intersect(OUT, a, b, False), np.intersect1d(a, b))
