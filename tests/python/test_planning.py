"""What the planner makes of loops, overlapping writes and rows."""

import numpy as np
import pytest


def figure(xp, daemon, device, name):
    xp.memory_info()
    return next(d[name] for d in daemon.status()["devices"] if d["name"] == device)


def launches(xp, daemon, device):
    return figure(xp, daemon, device, "launches")


def test_a_loop_of_several_variables_is_cut_across_all_of_them(xp, daemon, device):
    def iterate(x, y, total):
        for _ in range(60):
            both = x * y % 1009
            x, y, total = (x + both) % 997, (y - both) % 991, total + both
        return total

    start = np.arange(100), np.arange(100)[::-1].copy(), np.zeros(100, np.int64)
    arrays = [xp.asarray(a) for a in start]
    before = launches(xp, daemon, device)
    np.testing.assert_array_equal(iterate(*arrays), iterate(*start))
    assert launches(xp, daemon, device) - before <= 8


@pytest.mark.parametrize(
    ("target", "source"),
    [
        (np.s_[1:-1, 1:-1], np.s_[2:, :-2]),
        (np.s_[1:], np.s_[:-1]),
        (np.s_[:, :-3], np.s_[:, 3:]),
        (np.s_[-2:2:-1, -1:0:-1], np.s_[:-4, 1:]),
    ],
)
def test_an_overlapping_write_of_most_of_an_array_keeps_the_rest(xp, target, source):
    host = np.arange(300 * 401, dtype=np.int32).reshape(300, 401)
    x = xp.asarray(host)
    for array in (host, x):
        for _ in range(2):
            array[target] = array[source] * 3 + array[target]
            array.T[1:] += array.T[:-1]
    np.testing.assert_array_equal(x, host)


def softmax(xp, x, axis=-1):
    y = xp.exp(x - xp.max(x, axis=axis, keepdims=True))
    return y / xp.sum(y, axis=axis, keepdims=True)


def standardised(xp, x):
    return (x - xp.mean(x, axis=-1, keepdims=True)) / xp.std(x, axis=-1, keepdims=True)


def centred_in_place(xp, x):
    x -= xp.mean(x, axis=-1, keepdims=True)
    return x


def many_times(xp, x):
    for _ in range(10):
        x = softmax(xp, 3 * x)
    return x


@pytest.mark.parametrize(
    ("function", "shape", "most_launches"),
    [
        (softmax, (1000,), 1),
        (softmax, (3, 5, 7), 1),
        (softmax, (64, 20_000), 1),
        (lambda xp, x: softmax(xp, standardised(xp, x) * x[0]), (50, 1024), 1),
        (lambda xp, x: softmax(xp, x[::2, 1:]), (50, 100), 1),
        (lambda xp, x: xp.var(x, axis=1), (50, 100), 2),
        (centred_in_place, (50, 100), 1),
        (many_times, (50, 100), 8),
    ],
)
def test_reductions_along_rows_share_a_pass(xp, daemon, device, function, shape, most_launches):
    host = np.random.default_rng(1).standard_normal(shape, np.float32)
    x = xp.asarray(host, copy=True)
    before = launches(xp, daemon, device)
    expected = function(np, host.astype(np.float64))
    np.testing.assert_allclose(function(xp, x), expected, rtol=1e-4, atol=1e-6)
    assert launches(xp, daemon, device) - before <= most_launches


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (softmax, (2, 20_000)),
        (softmax, (64, 40_000)),
        (lambda xp, x: softmax(xp, x.T), (50, 100)),
        (lambda xp, x: softmax(xp, x, axis=0), (50, 100)),
    ],
)
def test_few_long_or_scattered_rows_take_separate_passes(xp, daemon, device, function, shape):
    host = np.random.default_rng(1).standard_normal(shape, np.float32)
    x = xp.asarray(host)
    before = launches(xp, daemon, device)
    np.testing.assert_allclose(function(xp, x), function(np, host.astype(np.float64)), rtol=1e-4)
    assert launches(xp, daemon, device) - before >= 3


def test_a_held_sum_of_rows_is_the_one_that_was_used(xp, daemon, device):
    host = np.random.default_rng(1).standard_normal((50, 1000), np.float32)
    x = xp.asarray(host)
    before = launches(xp, daemon, device)
    sums = xp.sum(x, axis=1, keepdims=True)
    shares = np.asarray(x / sums)
    np.testing.assert_array_equal(shares, host / np.asarray(sums))
    assert launches(xp, daemon, device) - before == 1


def test_a_failed_input_fails_only_the_rows_that_read_it(xp):
    x = xp.asarray(np.arange(12).reshape(3, 4))
    good = xp.max(x, axis=1, keepdims=True)
    bad = xp.sum(x + x[0][xp.arange(4) + 1], axis=1, keepdims=True)
    both = x + good + bad
    for failed in (both, bad):
        with pytest.raises(IndexError):
            np.asarray(failed)
    assert good.tolist() == [[3], [7], [11]]


def test_slices_hold_whole_rows(xp, daemon, device):
    rows, row = 2**15 + 1, np.arange(4000, dtype=np.int32) % 1009
    x = xp.asarray(row) + xp.asarray(np.arange(rows, dtype=np.int32))[:, None]
    before = launches(xp, daemon, device)
    least = xp.min(x - xp.max(x, axis=1, keepdims=True) + x, axis=1)
    np.testing.assert_array_equal(least, np.arange(rows) - row.max())
    assert launches(xp, daemon, device) - before > 1 or device != "cpu"


@pytest.mark.parametrize("dtype", [bool, np.int8, np.float16, np.float32])
@pytest.mark.parametrize("name", ["sum", "prod", "min", "max"])
def test_very_short_reductions_join_elementwise_work(xp, daemon, device, name, dtype):
    def compute(m, x):
        reduce = getattr(m, name)
        return reduce(x[::-1], axis=0) != reduce(x.T[:, :3], axis=1) + reduce(x[1:3], axis=0)

    host = np.random.default_rng(1).integers(-2, 3, (4, 5000)).astype(dtype)
    host[2, ::7] = np.nan if host.dtype.kind == "f" else 0
    x = xp.asarray(host)
    before = launches(xp, daemon, device)
    np.testing.assert_array_equal(compute(xp, x), compute(np, host))
    assert launches(xp, daemon, device) - before == 1


def test_a_held_short_sum_is_the_one_that_was_used(xp, daemon, device):
    x = xp.asarray(np.random.default_rng(1).standard_normal((5000, 4), np.float32))
    before = launches(xp, daemon, device)
    sums = xp.sum(x, axis=1)
    np.testing.assert_array_equal(np.asarray(sums * 3), np.asarray(sums) * 3)
    assert launches(xp, daemon, device) - before == 1


def test_pending_reductions_of_one_array_share_a_pass(xp, daemon, device):
    host = np.random.default_rng(1).integers(-99, 99, (30, 100))
    x = xp.asarray(host)
    before = launches(xp, daemon, device)
    results = [xp.min(x), xp.sum(x * x), xp.argmax(x)]
    assert [int(r) for r in results] == [host.min(), (host * host).sum(), host.argmax()]
    assert launches(xp, daemon, device) - before == 1


def test_a_failed_reduction_does_not_fail_one_in_the_same_pass(xp):
    x = xp.asarray(np.arange(4))
    picked = x[x + 1]
    with pytest.raises(IndexError):
        xp.eval(picked)
    bad, good = xp.sum(picked), xp.sum(x)
    assert int(good) == 6
    with pytest.raises(IndexError):
        int(bad)


@pytest.mark.parametrize("components", [2, 3, 4])
def test_weights_of_short_vectors_are_not_stored(xp, daemon, device, components):
    def pull(m, x):
        offset = x[None, :, :] - x[:, None, :]
        return m.sum(offset * m.exp(-m.sum(offset * offset, axis=2))[:, :, None], axis=1)

    host = np.random.default_rng(1).standard_normal((800, components))
    x = xp.asarray(host)
    daemon.arrayctl("gc")
    before = figure(xp, daemon, device, "bytes_peak")
    np.testing.assert_allclose(pull(xp, x), pull(np, host), atol=1e-11)
    assert figure(xp, daemon, device, "bytes_peak") - before < 800 * 800


@pytest.mark.every_backend
def test_a_product_with_a_vector_joins_the_work_round_it(xp, daemon, device):
    rng = np.random.default_rng(1)
    hosts = rng.standard_normal((300, 70)), rng.standard_normal(70), rng.standard_normal(300)
    a, v, b = (xp.asarray(host) for host in hosts)
    before = launches(xp, daemon, device)
    product = a @ v
    np.testing.assert_allclose(xp.tanh(product + b), np.tanh(hosts[0] @ hosts[1] + hosts[2]))
    np.testing.assert_allclose(product, hosts[0] @ hosts[1])
    assert launches(xp, daemon, device) - before == 1 or device == "cpu"


@pytest.mark.every_backend
@pytest.mark.parametrize("axis", [None, 0])
def test_the_variance_of_a_large_array_survives_any_mean_and_first_element(xp, axis):
    host = np.random.default_rng(1).standard_normal((2**18, 5), np.float32)
    host[:, 1] += 1e4
    host[0, 2] = 1e4
    host[:, 3] = 0.1
    host[7, 4] = np.inf if axis == 0 else 0
    with np.errstate(invalid="ignore"):
        expected = np.var(host.astype(np.float64), axis=axis, ddof=1)
    got = xp.var(xp.asarray(host), axis=axis, correction=1)
    assert got.dtype == np.float32
    np.testing.assert_allclose(got, expected, rtol=2e-6, atol=1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("exponent", [-2, -1.5, -0.5, 0.5, 1.5, 3, 4])
def test_small_powers_are_as_good_as_pow(xp, exponent, dtype):
    info = np.finfo(dtype)
    sizes = np.exp2(np.linspace(info.minexp - info.nmant, info.maxexp - 0.01, 9999)).astype(dtype)
    host = np.concatenate([sizes, -sizes, np.array([0, -0.0, np.inf, -np.inf, np.nan], dtype)])
    with np.errstate(all="ignore"):
        expected = np.power(host.astype(np.longdouble), np.full(len(host), exponent)).astype(dtype)
    got = np.asarray(xp.asarray(host) ** exponent)
    np.testing.assert_allclose(got, expected, rtol=2 * info.eps, atol=2 * info.smallest_subnormal)
    known = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(got[known]), np.signbit(expected[known]))
