import numpy as np
import pytest
from library import (
    NUMBER,
    OUT,
    b8,
    c64,
    close,
    f16,
    f32,
    f64,
    name_of,
    near,
    s32,
    sample,
    u64,
    wide,
)

DEFAULT, SAMPLE, POPULATION = range(3)
RESULTS = [(b8, f32), (s32, f32), (u64, f64), (f16, f32), (f32, f32), (f64, f64)]


@pytest.mark.parametrize("dtype, result", RESULTS, ids=name_of)
def test_moments(af, dtype, result):
    data = sample((6, 5, 2), dtype)
    x, y = af.put(data), wide(data)
    for dim in range(3) if dtype == f32 else [1]:
        mean = y.mean(dim, keepdims=True)
        by_n, by_less = (y.var(dim, ddof=ddof, keepdims=True) for ddof in (0, 1))
        close(af.mean(OUT, x, dim), mean, f16 if dtype == f16 else result, 9)
        close(af.median(OUT, x, dim), np.median(y, dim, keepdims=True), result, 9)
        for actual, expected in [
            (af.var(OUT, x, True, dim), by_less),
            (af.var(OUT, x, False, dim), by_n),
            (af.var_v2(OUT, x, DEFAULT, dim), by_less),
            (af.var_v2(OUT, x, SAMPLE, dim), by_less),
            (af.var_v2(OUT, x, POPULATION, dim), by_n),
            (af.stdev(OUT, x, dim), by_n**0.5),
            (af.stdev_v2(OUT, x, DEFAULT, dim), by_n**0.5),
            (af.stdev_v2(OUT, x, SAMPLE, dim), by_less**0.5),
            *zip(af.meanvar(OUT, OUT, x, None, DEFAULT, dim), (mean, by_less), strict=True),
        ]:
            close(actual, expected, result, 9)

    for actual, expected in [
        (af.mean_all(NUMBER, x), y.mean()),
        (af.median_all(NUMBER, x), np.median(y)),
        (af.var_all(NUMBER, x, True), y.var(ddof=1)),
        (af.var_all(NUMBER, x, False), y.var()),
        (af.var_all_v2(NUMBER, x, DEFAULT), y.var()),
        (af.var_all_v2(NUMBER, x, SAMPLE), y.var(ddof=1)),
        (af.stdev_all(NUMBER, x), y.std()),
        (af.stdev_all_v2(NUMBER, x, DEFAULT), y.std()),
        (af.stdev_all_v2(NUMBER, x, SAMPLE), y.std(ddof=1)),
    ]:
        near(actual, expected, result, 9)


def test_complex_deviations_are_squared(af):
    z = sample(8, c64)
    near(af.mean_all(NUMBER, z), z.mean(), c64, 9)
    near(af.var_all_v2(NUMBER, z, POPULATION), np.mean((z - z.mean()) ** 2), c64, 81)


def test_weights(af):
    x, column = sample((6, 4)), 1 + abs(sample((6, 1), f64, 1))
    weights = np.broadcast_to(column, x.shape)

    def moments(axis, less=0):
        mean = np.average(x, axis, weights, keepdims=True)
        spread = np.sum(weights * (x - mean) ** 2, axis, keepdims=True)
        return mean, spread / (weights.sum(axis, keepdims=True) - less)

    close(af.mean_weighted(OUT, x, column, 0), moments(0)[0], f32, 9)
    close(af.var_weighted(OUT, x, weights, 1), moments(1)[1], f32)
    near(af.mean_all_weighted(NUMBER, x, weights), moments(None)[0].item(), f32, 9)
    near(af.var_all_weighted(NUMBER, x, weights), moments(None)[1].item())
    for bias, less in [(DEFAULT, 0), (SAMPLE, 1)]:
        results = af.meanvar(OUT, OUT, x, weights, bias, -1)
        for actual, expected in zip(results, moments(0, less), strict=True):
            close(actual, expected, f32, 9)


def test_two_samples(af):
    x, y = sample(20), sample(20, seed=1)
    by_n, by_less = (np.cov(x, y, ddof=ddof)[0, 1] for ddof in (0, 1))
    close(af.cov(OUT, x, y, True), by_less, f32, 9)
    close(af.cov(OUT, x, y, False), by_n, f32, 9)
    close(af.cov_v2(OUT, x, y, DEFAULT), by_n, f32, 9)
    close(af.cov_v2(OUT, x, y, SAMPLE), by_less, f32, 9)
    near(af.corrcoef(NUMBER, x, y), np.corrcoef(x, y)[0, 1], f32, 1)
