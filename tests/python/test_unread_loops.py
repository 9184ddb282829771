"""A loop that reads nothing runs within a quota of a dozen of its arrays."""

import numpy as np
import pytest
from local_daemon import local_daemon


def into_zeros(xp, x, other):
    y = xp.zeros_like(x)
    y[1:-1] = x[2:] + x[:-2]
    return y


def with_a_source_term(xp, x, other):
    return into_zeros(xp, into_zeros(xp, other, other) + x, other)


STEPS = {
    "appended": lambda xp, x, other: xp.concat([x[1:], xp.cumulative_sum(other)[-1:]]),
    "into zeros": into_zeros,
    "with a source term": with_a_source_term,
    "padded": lambda xp, x, other: xp.pad(x[2:], 1),
    "prepended": lambda xp, x, other: xp.concat([other[:1] * 2, x[:-1] * 3]),
    "rolled": lambda xp, x, other: xp.roll(other * 3, 2) + xp.roll(x, 1),
}


@pytest.fixture(scope="module")
def tight(xp, build, device):
    with local_daemon(build, [device], ["--user-quota", "24M"]) as daemon:
        xp.connect(daemon.address)
        yield xp
        xp.connect()


@pytest.mark.parametrize("step", STEPS)
def test_each_array_is_made_from_the_last(tight, step):
    def run(xp):
        x, other = xp.arange(2**18), xp.arange(2**18) % 7
        for _ in range(70):
            x = STEPS[step](xp, x, other)
        return x

    np.testing.assert_array_equal(run(tight), run(np))


@pytest.mark.parametrize("step", ["into zeros", "rolled"])
@pytest.mark.parametrize("first", [0, 1])
def test_a_total_of_all_the_steps_keeps_few_of_them(tight, step, first):
    def run(xp):
        x, other, total = xp.arange(2**18), xp.arange(2**18) % 7, xp.zeros(2**18, dtype=xp.int64)
        for _ in range(70):
            x = STEPS[step](xp, x, other)
            total += 2 * x
        return x, total

    got, expected = run(tight), run(np)
    for i in (first, 1 - first):
        np.testing.assert_array_equal(got[i], expected[i])
