import threading
from ctypes import byref, c_int, c_ulonglong, c_void_p

import numpy as np
import pytest
from library import (
    DTYPES,
    NOT_SUPPORTED,
    OUT,
    b8,
    c32,
    dims,
    f16,
    f32,
    f64,
    fails,
    name_of,
    same,
    wide,
)

PHILOX, MERSENNE = 100, 300
COUNT = 20000


def parts(x):
    return [x.real.ravel(), x.imag.ravel()] if x.dtype.kind == "c" else [x.ravel()]


@pytest.mark.parametrize("dtype", DTYPES, ids=name_of)
def test_uniform_numbers_fill_their_range(af, dtype):
    af.set_seed(1)
    x = af.randu(OUT, *dims(100, COUNT // 100), dtype)
    assert (x.dtype, x.shape) == (dtype, (100, COUNT // 100, 1, 1))
    low, high = (np.iinfo(dtype).min, np.iinfo(dtype).max + 1) if dtype.kind in "iu" else (0, 1)
    bins = 2 if dtype == b8 else 8
    for part in parts(x):
        counts, _ = np.histogram(wide(part), bins, (float(low), float(high)))
        assert counts.sum() == COUNT
        np.testing.assert_allclose(counts, COUNT / bins, rtol=0.1)
    if dtype.kind in "iu":
        assert np.mean(x & 1) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("dtype", [f16, f32, f64, c32], ids=name_of)
def test_normal_numbers(af, dtype):
    af.set_seed(2)
    x = af.randn(OUT, *dims(COUNT), dtype)
    assert x.dtype == dtype
    for part in map(wide, parts(x)):
        assert abs(part.mean()) < 0.03 and abs(part.std() - 1) < 0.03
        assert np.mean(abs(part) < 1) == pytest.approx(0.683, abs=0.015)
    assert abs(np.mean(wide(x.real) * x.imag)) < 0.03


def test_a_seed_restarts_the_numbers(af):
    af.set_seed(2**63 + 5)
    assert af.get_seed(c_ulonglong) == 2**63 + 5
    first, second = af.randu(OUT, *dims(8), f32), af.randu(OUT, *dims(8), f32)
    assert not np.any(first == second)
    af.set_seed(2**63 + 5)
    same(af.randu(OUT, *dims(8), f32), first)


def test_engines(af):
    af.set_seed(7)
    expected = af.randu(OUT, *dims(8), f32), af.randn(OUT, *dims(8), f32)
    engine = c_void_p(af.create_random_engine(c_void_p, PHILOX, 3))
    af.random_engine_set_type(byref(engine), PHILOX)
    af.random_engine_set_seed(byref(engine), 7)
    same(af.random_uniform(OUT, *dims(8), f32, engine), expected[0])

    other = c_void_p(af.retain_random_engine(c_void_p, engine))
    af.release_random_engine(engine)
    same(af.random_normal(OUT, *dims(8), f32, other), expected[1])
    assert af.random_engine_get_seed(c_ulonglong, other) == 7
    assert af.random_engine_get_type(c_int, other) == PHILOX
    with fails(NOT_SUPPORTED, "PHILOX"):
        af.random_engine_set_type(byref(other), MERSENNE)
    af.release_random_engine(other)


def test_each_thread_has_a_default_engine_that_can_outlive_it(af):
    kept = []

    def work():
        af.set_default_random_engine_type(PHILOX)
        kept.append(af.get_seed(c_ulonglong))
        af.set_seed(11)
        engine = c_void_p(af.get_default_random_engine(c_void_p))
        af.release_random_engine(engine)  # not ours to release, and so ignored
        kept.append(c_void_p(af.retain_random_engine(c_void_p, engine)))

    af.set_seed(5)
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert (kept[0], af.get_seed(c_ulonglong)) == (0, 5)
    assert af.random_engine_get_seed(c_ulonglong, kept[1]) == 11
    af.release_random_engine(kept[1])
