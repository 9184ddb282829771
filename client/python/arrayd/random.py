"""Seeded random numbers. Uniform numbers and integers are the same on every device.

The methods are NumPy's, but the streams are not.
"""

from __future__ import annotations

import _thread
import math
import operator
import os

from . import _core
from ._array import Array
from ._creation import asarray
from ._layout import ndim_of, normalize_axis_index
from ._lazy import Any, ArrayLike, DTypeLike, Sequence, Shape, np
from ._searching import searchsorted
from ._views import take

# fmt: off
__all__ = [
    "Generator", "choice", "default_rng", "normal", "permutation", "rand", "randint", "randn",
    "random", "seed", "shuffle", "standard_normal", "uniform",
]
# fmt: on

WORDS = 2**64

drawing = _thread.RLock()


def renew_lock() -> None:
    """A thread that held it at the fork does not exist in the child."""
    global drawing
    drawing = _thread.RLock()


os.register_at_fork(after_in_child=renew_lock)


def as_shape(size: Any) -> tuple[int, ...]:
    if size is None:
        return ()
    return tuple(map(operator.index, size if type(size) is tuple or ndim_of(size) else [size]))


def is_on_host(*parameters: ArrayLike) -> bool:
    return not any(isinstance(value, Array) or ndim_of(value) for value in parameters)


class Generator:
    """A stream of random numbers, which threads may share. Make one with `default_rng`.

    Without `size`, a method gives a 0-d array, or one in the shape of its parameters.
    """

    def __init__(
        self, seed: int | Sequence[int] | None = None, *, device: str | None = None
    ) -> None:
        if seed is None:  # without numpy.random, whose import every program would pay for
            self._seed = int.from_bytes(os.urandom(8))
        elif (type(seed) is int or isinstance(seed, int | np.integer)) and 0 <= seed < WORDS:
            self._seed = int(seed)
        else:
            self._seed = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
        self._device = device
        self._position = 0

    def _draw(self, name: str, count: int, *parameters: object) -> Array:
        with drawing:
            result = _core.call(name, self._seed, self._position, *parameters)
            self._position = (self._position + _core.random_span(count)) % WORDS
        return result

    def _real(
        self, name: str, size: Shape | None, first: object, second: object, dtype: DTypeLike
    ) -> Array:
        shape = as_shape(size)
        return self._draw(name, math.prod(shape), shape, first, second, dtype, self._device)

    def _scaled(
        self, name: str, size: Shape | None, shift: Any, scale: Any, dtype: DTypeLike
    ) -> Array:
        if not isinstance(scale, Array) and np.any(np.less(scale, 0)):
            raise ValueError(f"{name}: a range or a deviation is negative")
        shape = np.broadcast_shapes(np.shape(shift), np.shape(scale)) if size is None else size
        x = self._real(name, shape, 0, 1, dtype)
        x *= scale
        x += shift
        return x

    def random(
        self, size: Shape | None = None, dtype: DTypeLike = float, out: Array | None = None
    ) -> Array:
        """Uniform numbers from 0 up to but not including 1."""
        size = out.shape if size is None and out is not None else size
        return _core.store(self._real("random_uniform", size, 0, 1, dtype), out)

    def standard_normal(
        self, size: Shape | None = None, dtype: DTypeLike = float, out: Array | None = None
    ) -> Array:
        """Normal numbers of mean 0 and deviation 1."""
        size = out.shape if size is None and out is not None else size
        return _core.store(self._real("random_normal", size, 0, 1, dtype), out)

    def uniform(
        self,
        low: ArrayLike = 0.0,
        high: ArrayLike = 1.0,
        size: Shape | None = None,
        dtype: DTypeLike = float,
    ) -> Array:
        """Uniform numbers from `low` up to but not including `high`."""
        if is_on_host(low, high):
            return self._real("random_uniform", size, low, high, dtype)
        return self._scaled("random_uniform", size, low, np.subtract(high, low), dtype)

    def normal(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Shape | None = None,
        dtype: DTypeLike = float,
    ) -> Array:
        """Normal numbers of mean `loc` and deviation `scale`."""
        if is_on_host(loc, scale):
            return self._real("random_normal", size, loc, scale, dtype)
        return self._scaled("random_normal", size, loc, scale, dtype)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Shape | None = None,
        dtype: DTypeLike = int,
        endpoint: bool = False,
    ) -> Array:
        """Uniform integers from `low` to `high`, which only `endpoint` includes.

        With one bound, they start at 0. The bounds are numbers.
        """
        low, high = map(operator.index, (0, low) if high is None else (low, high))
        shape, last = as_shape(size), high if endpoint else high - 1
        if last < low:
            raise ValueError(f"integers: the range from {low} to {high} is empty")
        parameters = shape, low, last, dtype, self._device, True
        return self._draw("random_integers", math.prod(shape), *parameters)

    def permutation(self, x: int | ArrayLike, axis: int = 0) -> Array:
        """`arange(x)` in random order, or a copy of an array that is shuffled along an axis."""
        if ndim_of(x) == 0:
            count = operator.index(x)  # type: ignore[arg-type]
            return self._draw("random_permutation", count, count, self._device)
        x = x if isinstance(x, Array) else asarray(x, device=self._device)
        count = x.shape[normalize_axis_index(axis, x.ndim)]
        return take(x, self._draw("random_permutation", count, count, x), axis)

    def choice(
        self,
        a: int | ArrayLike,
        size: Shape | None = None,
        replace: bool = True,
        p: ArrayLike | None = None,
    ) -> Array:
        """Elements of `arange(a)`, or of an array's first axis, with the probabilities `p`."""
        count = np.shape(a)[0] if ndim_of(a) else operator.index(a)  # type: ignore[arg-type]
        shape = as_shape(size)
        wanted, possible = math.prod(shape), count
        if p is not None:
            p = asarray(p, float, device=self._device)
            if p.shape != (count,) or not (p >= 0).all() & (abs(p.sum() - 1) < 1e-4):
                raise ValueError(f"choice: p must be {count} probabilities that sum to 1")
            possible = count if replace else int((p > 0).sum())
        if not replace and wanted > possible:
            raise ValueError(f"choice: {wanted} cannot be drawn from {possible} without `replace`")

        if p is None:
            picks = self.integers(count, size=wanted) if replace else self.permutation(count)
        elif replace:
            totals = p.cumsum()
            picks = searchsorted(totals / totals[-1], self.random(wanted), "right")
        else:  # the order in which exponential clocks with these rates ring
            picks = (-_core.log(self.random(count)) / abs(p)).argsort()
        picks = picks[:wanted].reshape(shape)
        return take(a, picks, 0) if ndim_of(a) else picks

    def shuffle(self, x: Array, axis: int = 0) -> None:
        """Shuffles an array in place along an axis."""
        x[...] = self.permutation(x, axis)


def default_rng(
    seed: int | Sequence[int] | Generator | None = None, *, device: str | None = None
) -> Generator:
    """A generator whose arrays go to `device`. Without a seed, the system gives one."""
    return seed if isinstance(seed, Generator) else Generator(seed, device=device)


# ---- NumPy's older interface, with one generator for the whole program ----

shared = Generator()
choice = shared.choice
normal = shared.normal
permutation = shared.permutation
random = shared.random
shuffle = shared.shuffle
standard_normal = shared.standard_normal
uniform = shared.uniform


def seed(seed: int | Sequence[int] | None = None) -> None:
    """Restarts the stream of this module's functions."""
    with drawing:
        vars(shared).update(vars(Generator(seed)))


def rand(*shape: int) -> Array:
    """`random`, with each extent as an argument."""
    return shared.random(shape)


def randn(*shape: int) -> Array:
    """`standard_normal`, with each extent as an argument."""
    return shared.standard_normal(shape)


def randint(
    low: int, high: int | None = None, size: Shape | None = None, dtype: DTypeLike = int
) -> Array:
    """Uniform integers from `low` up to but not including `high`; with one bound, from 0."""
    return shared.integers(low, high, size, dtype)
