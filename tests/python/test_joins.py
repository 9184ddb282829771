"""concat, stack and pad as loads of the work that reads them."""

import itertools

import numpy as np
import pytest
from test_planning import launches


def five_points(p):
    return p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2] - 4 * p[1:-1, 1:-1]


def nine_points(p):
    rows, columns = p.shape[0] - 2, p.shape[1] - 2
    return sum(p[i : i + rows, j : j + columns] for i in range(3) for j in range(3))


def second_difference(g):
    return g[2:] - 2 * g[1:-1] + g[:-2]


def integers(shape, seed=1):
    return np.random.default_rng(seed).integers(-9, 10, shape, np.int32)


def check(xp, daemon, device, function, shape, expected_launches):
    hosts = integers(shape), integers(shape, 2)
    arrays = [xp.asarray(host) for host in hosts]
    xp.eval(*arrays)
    before = launches(xp, daemon, device)
    np.testing.assert_array_equal(function(xp, *arrays), function(np, *hosts), strict=True)
    assert launches(xp, daemon, device) - before == expected_launches


FUSED = {
    "sum": lambda m, a, b: m.sum(m.concat([a[:30], b[30:]]) * a),
    "stack": lambda m, a, b: m.stack([a, b, a, b], axis=1) * 2,
    "periodic": lambda m, a, _: m.concat([a[1:], a[:1]]) - m.concat([a[:, -1:], a[:, :-1]], axis=1),
    "ghosts": lambda m, a, b: second_difference(m.concat([b[:1], a, b[-1:]])),
    "constant part": lambda m, a, _: m.concat([m.ones((1, 90), dtype=a.dtype), a[:-1]]) - a,
    "types": lambda m, a, _: m.concat([a, m.full((2, 90), 0.5)]) + 1,
    "five points": lambda m, a, _: five_points(m.pad(a, 1)),
    "nine points": lambda m, a, _: nine_points(m.pad(a, 1, constant_values=3)),
}


@pytest.mark.every_backend
@pytest.mark.parametrize("name", FUSED)
def test_a_join_fuses_into_its_readers(xp, daemon, device, name):
    check(xp, daemon, device, FUSED[name], (70, 90), 1)


def launches_of(xp, daemon, device, reduction, shape):
    """Those of a reduction of a stored array, which a GPU may take in two stages."""
    x = xp.asarray(integers(shape))
    xp.eval(x)
    before = launches(xp, daemon, device)
    xp.eval(reduction(x))
    count = launches(xp, daemon, device) - before
    assert count == 1 or (count == 2 and device != "cpu")
    return count


@pytest.mark.every_backend
def test_a_join_fuses_into_a_reduction_of_its_columns(xp, daemon, device):
    def columns(m, a, b):
        return m.max(m.concat([a, b[:, ::-2], a[:, :1]], axis=1), axis=0)

    alone = launches_of(xp, daemon, device, lambda x: xp.max(x, axis=0), (70, 136))
    check(xp, daemon, device, columns, (70, 90), alone)


@pytest.mark.parametrize(
    ("function", "shape", "expected_launches"),
    [
        (lambda m, a, b: m.concat([a, b]), (70, 90), 2),
        (lambda m, a, b: m.concat([a * 2, b + a], axis=1), (70, 90), 2),
        (lambda m, a, b: m.concat([a, b] * 4) + 1, (70, 90), 9),
        (lambda m, a, b: m.stack([a, b], axis=-1) + 1, (70, 90), 3),
        (lambda m, a, b: m.concat([a.T, b.T]) + 1, (70, 90), 3),
        (lambda m, a, b: m.concat([(a * 2)[:1], b[:1]]) + 1, (70, 90), 3),
        (lambda m, a, b: five_points(m.pad(a * b, 1)), (70, 90), 2),
        (lambda m, a, _: m.pad(a, 1), (70, 90), 2),
        (lambda m, a, _: m.pad(a, ((1, 2), (0, 3)), constant_values=7), (2048, 2048), 4),
        (lambda m, a, _: five_points(m.pad(a, 1, constant_values=7)[-9:]), (2048, 2048), 1),
        (lambda m, a, _: m.pad(a, (2, 1))[::100] + 1, (2048, 2048), 1),
    ],
)
def test_what_is_stored_takes_a_launch_a_part(
    xp, daemon, device, function, shape, expected_launches
):
    check(xp, daemon, device, function, shape, expected_launches)


@pytest.mark.every_backend
def test_a_join_that_is_read_again_and_again_is_stored(xp, daemon, device):
    each = launches_of(xp, daemon, device, lambda x: xp.sum(x * 2), 10000)
    host = integers(5000)
    x = xp.asarray(host)
    joined = xp.concat([x, x])
    before = launches(xp, daemon, device)
    for i in range(20):
        assert int(xp.sum(joined * i)) == 2 * i * host.sum()
    assert launches(xp, daemon, device) - before == 20 * each + 2


@pytest.mark.parametrize(
    "join",
    [
        lambda m, a, b: m.concat([a, b[:1], a[::-1]]),
        lambda m, a, b: m.concat([a[:, :2], m.astype(b, m.int8), m.zeros_like(a)], axis=1),
        lambda m, a, b: m.concat([m.broadcast_to(b[0, 0, :1], a.shape), a > 0, b], axis=2),
        lambda m, a, b: m.stack([a.T, (a * b).T], axis=2),
        lambda m, a, _: m.pad(a, ((2, 1), (0, 3), (1, 1)), constant_values=5),
        lambda m, a, b: m.pad(m.concat([a, b]), 1),
    ],
)
def test_any_view_of_a_join_can_be_read(xp, join):
    hosts = integers((4, 5, 6)), integers((4, 5, 6), 2)
    arrays = [xp.asarray(host) for host in hosts]
    cuts = [np.s_[:], np.s_[1:-1], np.s_[::-2], np.s_[-1:], np.s_[:2], 1]
    views = [lambda x, cut=cut: x[cut] for cut in itertools.product(cuts, repeat=3)]
    views += [lambda x: x.T, lambda x: x.reshape(-1)[7:], lambda x: x.reshape(2, -1)[:, ::3]]
    for view in views:
        np.testing.assert_array_equal(-view(join(xp, *arrays)), -view(join(np, *hosts)))


def test_a_join_keeps_the_elements_of_its_time(xp):
    def compute(m, a, b):
        joined = m.concat([a, b])
        early = joined * 2
        a += 1
        b[3] = 99
        late = joined * 3
        joined[0] = 7
        a[...] = m.concat([a[1:], a[:1]]) + a
        a[1:] += m.concat([a[-1:], a[:-2]]) * 2
        return m.concat([early, late, joined + 1, a, b])

    hosts = integers(5000), integers(5000, 2)
    found = compute(xp, *(xp.asarray(host, copy=True) for host in hosts))
    np.testing.assert_array_equal(found, compute(np, *hosts))


@pytest.mark.parametrize("cut", [np.s_[:], np.s_[:2], np.s_[-2:]])
@pytest.mark.parametrize("order", [1, -1])
def test_a_failed_part_fails_every_reader(xp, cut, order):
    good = xp.asarray(np.arange(4))
    bad = good[xp.arange(4) + 1]
    for read in (lambda x: x + 1, xp.sum, lambda x: x):
        with pytest.raises(IndexError):
            np.asarray(read(xp.concat([good, bad][::order])[cut]))
    assert good.tolist() == [0, 1, 2, 3]
