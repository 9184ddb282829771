"""NumPy's rarer functions of each element, in the standard's terms."""

from __future__ import annotations

import math

import arrayd as xp

from ._array import Array
from ._creation import asarray
from ._everyday import inexact, together
from ._lazy import ArrayLike, Sequence, np

# fmt: off
__all__ = [
    "choose", "digitize", "exp2", "fix", "float_power", "fmax", "fmin", "fmod", "interp",
    "iscomplex", "isreal", "logaddexp2", "select", "sinc",
]
# fmt: on


def promoted(*items: ArrayLike) -> list[Array]:
    """The items in their common type, in which Python's numbers have no width."""
    is_weak = [type(item) in (bool, int, float, complex) for item in items]
    arrays = together(items)
    dtype = xp.result_type(*(items[i] if weak else arrays[i] for i, weak in enumerate(is_weak)))
    return [x.astype(dtype, copy=False) for x in arrays]


def exp2(x: ArrayLike, /) -> Array:
    """2 to the power of `x`."""
    return xp.pow(2, inexact(x))


def fix(x: ArrayLike, /) -> Array:
    """`trunc`."""
    return xp.trunc(x)


def sinc(x: ArrayLike, /) -> Array:
    """sin(pi x) / (pi x), which is 1 at 0."""
    angle = asarray(x) * math.pi
    return xp.where(angle == 0, 1, xp.sin(angle) / angle)


def isreal(x: ArrayLike, /) -> Array:
    """Whether the imaginary part is 0."""
    return xp.imag(x) == 0


def iscomplex(x: ArrayLike, /) -> Array:
    """Whether the imaginary part is not 0."""
    return xp.imag(x) != 0


def float_power(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`pow` in double precision."""
    base, exponent = together([x1, x2])
    return base.astype(xp.result_type(base, exponent, np.float64), copy=False) ** exponent


def fmax(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The greater, or the one that is not NaN."""
    a, b = promoted(x1, x2)
    return xp.where((a >= b) | xp.isnan(b), a, b)


def fmin(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The lesser, or the one that is not NaN."""
    a, b = promoted(x1, x2)
    return xp.where((a <= b) | xp.isnan(b), a, b)


def fmod(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The remainder that has the sign of `x1`, as in C."""
    a, b = promoted(x1, x2)
    if a.dtype.kind == "f":
        return xp.copysign(abs(a) % abs(b), a)
    rest = a % b
    return xp.where((rest != 0) & ((a < 0) != (b < 0)), rest - b, rest)


def logaddexp2(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """log2(2**x1 + 2**x2), without overflow."""
    a, b = map(inexact, promoted(x1, x2))
    return xp.where(a == b, a + 1, xp.maximum(a, b) + xp.log1p(exp2(-abs(a - b))) / math.log(2))


def select(
    condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0
) -> Array:
    """Each element from the choice of the first condition that holds there, else `default`."""
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError(f"select: {len(condlist)} conditions do not fit {len(choicelist)} choices")
    conditions = together(condlist)
    if any(condition.dtype.kind != "b" for condition in conditions):
        raise TypeError("select: the conditions must be of type bool")
    _, result, *choices = promoted(conditions[0], default, *choicelist)
    for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
        result = xp.where(condition, choice, result)
    return result


def choose(a: ArrayLike, /, choices: Sequence[ArrayLike]) -> Array:
    """Each element from the choice that `a` numbers there. It waits to check the numbers."""
    numbers = together([a, *choices])[0]
    if numbers.dtype.kind not in "biu":
        raise TypeError(f"choose: the numbers must be integers, not {numbers.dtype}")
    if xp.any((numbers < 0) | (numbers >= len(choices))):
        raise ValueError(f"choose: a number is not that of one of the {len(choices)} choices")
    return select([numbers == n for n in range(len(choices))], choices, False)


def digitize(x: ArrayLike, /, bins: ArrayLike, right: bool = False) -> Array:
    """The bin of each element, between edges that rise or fall. It waits to learn which."""
    x, edges = together([x, bins])
    if xp.all(edges[1:] >= edges[:-1]):
        return xp.searchsorted(edges, x, "left" if right else "right")
    if not xp.all(edges[1:] <= edges[:-1]):
        raise ValueError("digitize: the bins must rise or fall throughout")
    return len(edges) - xp.searchsorted(edges[::-1], x, "left" if right else "right")


def interp(x: ArrayLike, places: ArrayLike, values: ArrayLike, /) -> Array:
    """Linear interpolation between values at rising places. Beyond them, the nearest value."""
    x, places, values = (
        part.astype(np.promote_types(part.dtype, np.float64), copy=False)
        for part in together([x, places, values])
    )
    if places.ndim != 1 or places.shape != values.shape or places.size == 0:
        raise ValueError(f"interp: {places.shape} and {values.shape} are not one vector's shape")
    after = xp.searchsorted(places, x, "right")
    low, high = xp.maximum(after - 1, 0), xp.minimum(after, len(places) - 1)
    slope = (values[high] - values[low]) / (places[high] - places[low])
    between = values[low] + slope * (x - places[low])
    result = xp.where((low == high) | (x == places[low]), values[low], between)
    return xp.where(xp.isnan(x), math.nan, result) if len(places) > 1 else result
