import itertools
import math
from ctypes import c_int

import numpy as np
import pytest
from library import (
    ARG,
    DTYPES,
    HANDLE,
    OUT,
    SIZE,
    TYPE,
    b8,
    c32,
    c64,
    close,
    dims,
    f16,
    f32,
    f64,
    fails,
    name_of,
    s8,
    s16,
    s32,
    s64,
    same,
    sample,
    u8,
    u16,
    u32,
    u64,
    wide,
)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def each(function):
    def apply(*numbers):
        try:
            return function(*numbers)
        except ValueError:
            return math.nan

    return np.vectorize(apply, otypes=[float])


ANALYTIC = "abs acos acosh asin asinh atan atanh cos cosh exp log sin sinh sqrt tan tanh".split()
REAL = {name: getattr(np, name) for name in "cbrt ceil expm1 floor log10 log1p log2 trunc".split()}
REAL |= {
    "erf": each(math.erf),
    "erfc": each(math.erfc),
    "lgamma": each(math.lgamma),
    "tgamma": each(math.gamma),
    "factorial": each(lambda x: math.gamma(x + 1)),
    "round": lambda x: np.copysign(np.floor(abs(x) + 0.5), x),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "sign": np.signbit,
}
POINTS = np.array([-3.25, -2.5, -1.5, -0.75, -0.5, 0.125, 0.5, 0.75, 1.5, 2.5, 3, 6.25])


@pytest.mark.parametrize("name", ANALYTIC + list(REAL))
def test_maths(af, name):
    function, oracle = getattr(af, name), REAL.get(name) or getattr(np, name)
    scale = name == "lgamma"  # Python's own loses digits near the zeros
    for dtype in (f16, f32, f64):
        close(function(OUT, POINTS.astype(dtype)), oracle(POINTS), dtype, scale)
    whole = np.arange(1, 9)
    close(function(OUT, whole.astype(s64)), oracle(wide(whole)), f32)
    z = sample(8, c32) / 4
    if name in ANALYTIC:
        close(function(OUT, z), oracle(wide(z)), f32 if name == "abs" else c32)
    else:
        with fails(ARG, "complex"):
            function(OUT, z)


def test_edges_of_maths(af):
    same(af.factorial(OUT, np.arange(16.0)), [math.factorial(n) for n in range(16)], f64)
    x = np.array([0, -0.0, -1, -np.inf, np.inf, np.nan, 200])
    same(af.tgamma(OUT, x), [np.inf, -np.inf, np.nan, np.nan, np.inf, np.nan, np.inf])
    x = np.array([np.nextafter(0.5, 0), 2.0**52 + 1, -np.inf, np.nan])
    same(af.round(OUT, x), [0, 2.0**52 + 1, -np.inf, np.nan])
    same(af.sign(OUT, np.array([-0.0, 0.0])), [1.0, 0.0])


@pytest.mark.parametrize("dtype", [b8, s16, u64, f32, c64], ids=name_of)
def test_functions_that_keep_their_type(af, dtype):
    x = sample(12, dtype)
    x[0] = 0
    same(af.real(OUT, x), x.real)
    same(af.imag(OUT, x), x.imag)
    same(af.conjg(OUT, x), x.conj(), dtype)
    close(af.arg(OUT, x), np.angle(x) * (dtype == c64), x.real.dtype)
    close(af.pow2(OUT, x), 2.0 ** wide(x), dtype)
    same(af.iszero(OUT, x), x == 0)
    same(getattr(af, "not")(OUT, x), x == 0)
    if dtype.kind in "fc":
        x[1:3] = np.inf, np.nan
    else:
        same(af.bitnot(OUT, x), ~x)
    same(af.isinf(OUT, x), np.isinf(x))
    same(af.isnan(OUT, x), np.isnan(x))


def test_complex_numbers_from_parts(af):
    real, imag = (
        np.array([1, 2, 3, np.inf, 5], f32),
        np.array([np.inf, -np.inf, np.nan, 4, -6], f32),
    )
    z = af.cplx2(OUT, real, imag, False)
    assert z.dtype == c32
    same(z.real, real)
    same(z.imag, imag)
    same(af.cplx2(OUT, np.array([1], s64), np.array([2.5]), False), [1 + 2.5j])
    same(af.cplx(OUT, real), real, c32)
    same(af.cplx(OUT, wide(real)), real, c64)


def test_casts(af):
    x = np.array([0, 0.75, 1.5, 100.25], f32)
    for dtype in DTYPES:
        same(af.cast(OUT, x, dtype), x, dtype)
    same(af.cast(OUT, np.array([3 + 4.5j], c32), s32), [5], s32)
    with fails(TYPE, "af_real"):
        af.cast(OUT, np.array([1j]), f64)


def test_promotion_follows_c(af):
    order = [b8, s8, u8, s16, u16, s32, u32, s64, u64, f16, f32, f64, c32, c64]
    handles = {dtype: af.put(np.ones(1, dtype)) for dtype in order}
    for a, b in itertools.product(order, order):
        expected = c64 if {a, b} == {f64, c32} else max(a, b, key=order.index)
        total = af.add(HANDLE, handles[a], handles[b], False)
        assert DTYPES[af.get_type(c_int, total)] == expected
    same(af.lt(OUT, np.array([-1], s32), np.array([1], u32), False), [False])
    same(af.add(OUT, np.array([2**24 + 1]), np.zeros(1, f32), False), [2**24], f32)


def by_magnitude(compare):
    return lambda a, b: compare(abs(a), abs(b)) if a.dtype.kind == "c" else compare(a, b)


def choose(compare):
    return lambda a, b: np.where(by_magnitude(compare)(a, b), a, b)


ARITHMETIC = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,  # the cast to an integer type truncates
    "minof": choose(np.less),
    "maxof": choose(np.greater),
}
TESTS = {
    "eq": np.equal,
    "neq": np.not_equal,
    "lt": by_magnitude(np.less),
    "le": by_magnitude(np.less_equal),
    "gt": by_magnitude(np.greater),
    "ge": by_magnitude(np.greater_equal),
    "and": np.logical_and,
    "or": np.logical_or,
}


@pytest.mark.parametrize("dtype", DTYPES, ids=name_of)
def test_operators(af, dtype):
    a, b = sample(40, dtype, 1), sample(40, dtype, 2)
    b[b == 0] = 1
    a[:2] = 0, b[1]
    for name, oracle in ARITHMETIC.items():
        expected = oracle(wide(a), wide(b))
        expected = expected if dtype.kind in "fc" else expected.astype(s64)
        close(getattr(af, name)(OUT, a, b, False), expected, dtype)
    b[2] = 0
    for name, oracle in TESTS.items():
        same(getattr(af, name)(OUT, a, b, False), oracle(a, b))


@pytest.mark.parametrize("dtype", [b8, s8, u16, s64], ids=name_of)
def test_bits(af, dtype):
    a, b = sample(20, dtype, 1), sample(20, dtype, 2)
    shifts = (abs(b) % 4).astype(dtype)
    same(af.bitand(OUT, a, b, False), a & b)
    same(af.bitor(OUT, a, b, False), a | b)
    same(af.bitxor(OUT, a, b, False), a ^ b)
    same(af.bitshiftl(OUT, a, shifts, False), a << shifts, dtype)
    same(af.bitshiftr(OUT, a, shifts, False), a >> shifts, dtype)


@pytest.mark.parametrize("dtype", [s8, s64, u32, f32, f64], ids=name_of)
def test_remainders(af, dtype):
    numbers = np.arange(-7 * (dtype != u32), 8)
    if dtype.kind == "f":
        numbers = np.concatenate([numbers, [0.1, -2.5, 1e30, 3e38, np.inf, np.nan]])
    a, b = np.meshgrid(numbers.astype(dtype), numbers[numbers != 0].astype(dtype))
    same(af.mod(OUT, a, b, False), np.fmod(a, b))
    nearest = each(math.remainder)(wide(a), wide(b)) if dtype.kind == "f" else np.fmod(a, b)
    same(af.rem(OUT, a, b, False), nearest, dtype)


def test_integer_division_is_exact(af):
    a, b = np.array([2**63 - 1, -(2**63), -(2**63) + 1]), np.array([-2, 3, 2**62])
    same(af.div(OUT, a, b, False), [-(2**62) + 1, -(2**63 // 3), -1])


def test_powers_and_angles(af):
    a, b = abs(sample(12, f32, 1)), sample(12, f32, 2) / 3
    close(af.pow(OUT, a, b, False), wide(a) ** b, f32)
    close(af.root(OUT, a + 1, a, False), wide(a) ** (1 / wide(a + 1)), f32)
    close(af.root(OUT, np.array([2]), np.array([9]), False), [3], f32)
    close(af.atan2(OUT, a, b, False), np.arctan2(wide(a), b), f32)
    close(af.hypot(OUT, a, b, False), np.hypot(wide(a), b), f32)
    z = sample(12, c64) / 4
    close(af.pow(OUT, z, b, False), z**b, c64)
    bases, exponents = np.meshgrid(np.array([-3, -1, 1, 2], s32), np.arange(-3, 5, dtype=s32))
    same(af.pow(OUT, bases, exponents, False), wide(bases) ** exponents, s32)


def test_nan_loses_to_any_number(af):
    a, b = np.array([np.nan, 1, np.nan], f32), np.array([2, np.nan, np.nan], f32)
    same(af.minof(OUT, a, b, False), np.fmin(a, b))
    same(af.maxof(OUT, a, b, False), np.fmax(a, b))


def test_batch_mode(af):
    a, b = sample((3, 1, 2)), sample((1, 4, 2), seed=1)
    same(af.lt(OUT, a, b, True), a < b)
    same(af.add(OUT, a, b, False), a + b)
    with fails(SIZE, r"af_lt: .*\[3 1 2 1\] and \[1 4 2 1\] differ"):
        af.lt(OUT, a, b, False)
    with fails(SIZE, "do not fit"):
        af.add(OUT, a, sample(2), True)


@pytest.mark.parametrize("dtype", [u8, f16, f32, f64, c32], ids=name_of)
def test_a_constant_acts_as_the_array_that_it_stands_for(af, dtype):
    x = af.put(abs(sample((3, 2), dtype)).astype(dtype) + dtype.type(1))
    for kind, number in [(b8, 1.0), (s64, -2.0), (f32, 0.1), (f64, 0.1)]:
        constant = af.constant(HANDLE, number, *dims(3, 2), kind)
        for function in (af.sub, af.div, af.gt):
            same(function(OUT, x, constant, False), function(OUT, x, constant.get(), False))
            same(function(OUT, constant, x, False), function(OUT, constant.get(), x, False))
    two = af.constant(HANDLE, 2.0, *dims(3, 2, 4), f32)
    same(af.mul(OUT, two, two, False), np.full((3, 2, 4), 4), f32)
    assert af.mul(OUT, two, x, False).shape == (3, 2, 4, 1)


def test_clamp(af):
    x, low, high = sample((4, 3)), np.full((4, 1), -2, s32), np.arange(4, dtype=s32)
    same(af.clamp(OUT, x, low, high, True), np.clip(x, low, high[:, None]), f32)


@pytest.mark.parametrize(
    "suffix, number, dtype",
    [("", -2.5, f32), ("", -2.5, s16), ("_long", -(2**62) - 1, s64), ("_ulong", 2**64 - 1, u64)],
)
def test_select_and_replace(af, suffix, number, dtype):
    mask, a, b = sample((4, 3), b8), sample((4, 3), dtype, 1), sample((4, 1), dtype, 2)
    value = np.array(number).astype(dtype)
    same(af.select(OUT, mask, a, b), np.where(mask, a, b))
    same(getattr(af, f"select_scalar_l{suffix}")(OUT, mask, number, b), np.where(mask, value, b))
    same(getattr(af, f"select_scalar_r{suffix}")(OUT, mask, a, number), np.where(mask, a, value))
    target = af.put(a)
    getattr(af, f"replace_scalar{suffix}")(target, mask, number)
    same(target.get(), np.where(mask, a, value))
    af.replace(target, ~mask, b)
    same(target.get(), np.where(mask, b, value))
