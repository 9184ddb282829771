"""Products beyond matmul."""

from __future__ import annotations

from . import _core
from ._array import Array
from ._lazy import ArrayLike, Sequence

__all__ = [
    "axpby",
    "conj_multiply",
    "dot",
    "einsum",
    "guarded_divide",
    "inner_product",
    "outer",
    "tensordot",
    "vecdot",
    "weighted_inner",
]


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The sum of conj(x1) * x2 along an axis of each. The other axes broadcast."""
    return _core.call("vecdot", x1, x2, axis)


def inner_product(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The sum of conj(a) * b over all elements."""
    return _core.call("inner_product", a, b)


def weighted_inner(a: ArrayLike, b: ArrayLike, /, w: ArrayLike | None = None) -> Array:
    """The sum of conj(a) * b / w over all elements. It divides, as by a noise spectrum."""
    return _core.call("weighted_inner", a, b, w)


def conj_multiply(a: ArrayLike, b: ArrayLike, /) -> Array:
    """conj(a) * b: correlation in the frequency domain."""
    return _core.call("conj_multiply", a, b)


def guarded_divide(a: ArrayLike, b: ArrayLike, /) -> Array:
    """0 where b is 0, else a / b."""
    return _core.call("guarded_divide", a, b)


def axpby(a: ArrayLike, x: ArrayLike, b: ArrayLike, y: ArrayLike, /) -> Array:
    """a * x + b * y, for numbers or 0-d arrays a and b."""
    return _core.call("axpby", a, x, b, y)


def outer(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The matrix of each element of a times each element of b."""
    return _core.call("outer", a, b)


def dot(a: ArrayLike, b: ArrayLike, /) -> Array:
    """Sums products over the last axis of a and the second last, or only, axis of b."""
    return _core.call("dot", a, b)


def tensordot(
    x1: ArrayLike, x2: ArrayLike, /, axes: int | Sequence[int | Sequence[int]] = 2
) -> Array:
    """Sums products over the last `axes` axes of x1 and the first of x2, or over two lists."""
    if hasattr(axes, "__len__"):
        first, second = axes  # type: ignore[misc]
        return _core.call("tensordot", x1, x2, None, first, second)
    return _core.call("tensordot", x1, x2, axes)


def einsum(subscripts: str, /, *operands: ArrayLike, optimize: object = None) -> Array:
    """Einstein summation, such as einsum("ij,jk->ik", a, b), of up to 32 arrays.

    It always picks an order of pairwise products itself, whatever `optimize` says.
    """
    return _core.call("einsum", subscripts, operands)
