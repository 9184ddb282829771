"""Random expressions over boxes of many tiles, with broadcasts, positions and rows."""

import math
import random

import numpy as np
import pytest

EXTENTS = [1, 2, 3, 4, 8, 16, 25, 40, 100, 300, 512, 1100, 5000]


def choose_shape(dice):
    while True:
        shape = tuple(dice.choice(EXTENTS) for _ in range(dice.randint(2, 3)))
        if 5000 <= math.prod(shape) <= 200_000:
            return shape


def leaf(m, dice, shape, dtype):
    own = [extent if dice.random() < 0.6 else 1 for extent in shape]
    if dice.random() < 0.2:
        return m.astype(m.reshape(m.arange(math.prod(own)), own) > dice.randrange(999), dtype)
    host = np.random.default_rng(dice.randrange(999)).integers(-3, 4, own).astype(dtype)
    return m.asarray(host.T.copy()).T if dice.random() < 0.2 else m.asarray(host)


def moved(m, dice, x):
    axis = dice.randrange(x.ndim)
    cut = dice.randrange(x.shape[axis])
    head, tail = ((slice(None),) * axis + (part,) for part in (np.s_[: -cut or None], np.s_[cut:]))
    widths = [(cut * (i == axis), 0) for i in range(x.ndim)]
    choices = [
        lambda: m.roll(x, cut, axis=axis),
        lambda: m.pad(x, widths, dice.choice(["constant", "edge", "reflect", "wrap"]))[head],
        lambda: m.concat([x, m.flip(x)], axis=axis)[tail][(*head[:-1], np.s_[: x.shape[axis]])],
        lambda: m.take(x, m.asarray(np.arange(x.shape[axis]) // 2), axis=axis),
    ]
    return dice.choice(choices)()


def expression(m, dice, shape, dtype, depth):
    if depth == 0:
        return leaf(m, dice, shape, dtype)
    x, y = (expression(m, dice, shape, dtype, dice.randrange(depth)) for _ in range(2))
    choices = [
        lambda: x + y,
        lambda: m.where(x > y, x, 1 - y),
        lambda: moved(m, dice, x) - y,
        lambda: x - m.clip(m.sum(x + y, axis=-1, keepdims=True, dtype=dtype), -9, 9),
        lambda: y + m.astype(m.argmax(x, axis=-1, keepdims=True) % 5, dtype),
        lambda: m.max(x, axis=-1, keepdims=True) + m.min(y, axis=-1, keepdims=True),
    ]
    return dice.choice(choices)()


def compute(m, seed):
    dice = random.Random(seed)
    shape, dtype = choose_shape(dice), dice.choice([np.int64, np.float32, np.float64])
    x = expression(m, dice, shape, dtype, 4) + leaf(m, dice, shape, dtype)
    return m.sum(x, axis=dice.randrange(x.ndim)) if dice.random() < 0.5 else x


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_expressions_over_many_tiles_match_numpy(xp, first):
    for seed in range(first, first + 100):
        np.testing.assert_array_equal(compute(xp, seed), compute(np, seed), f"seed {seed}")
