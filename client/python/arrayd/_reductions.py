"""Reductions. `axis` is one axis, several, or None for all; `keepdims` leaves them at extent 1."""

from __future__ import annotations

from . import _core
from ._lazy import TYPE_CHECKING, ArrayLike, Axes, DTypeLike

if TYPE_CHECKING:
    from ._array import Array

__all__ = ["all", "any", "argmax", "argmin", "max", "mean", "min", "prod", "std", "sum", "var"]


def sum(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
) -> Array:
    """The sum. Without `dtype`, narrower integers and bool become 64 bits wide."""
    return _core.store(_core.call("sum", x, axis, keepdims, dtype), out)


def prod(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
) -> Array:
    """The product. Without `dtype`, narrower integers and bool become 64 bits wide."""
    return _core.store(_core.call("prod", x, axis, keepdims, dtype), out)


def extreme(name: str, x: ArrayLike, axis: Axes, keepdims: bool) -> Array:
    """Dask tries functions on empty arrays, and knows this failure by NumPy's words."""
    try:
        return _core.call(name, x, axis, keepdims)
    except ValueError as error:
        if "has no extreme" not in str(error):
            raise
        raise ValueError(f"{error} (a zero-size array to reduction operation)") from None


def min(
    x: ArrayLike, /, axis: Axes = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The least element, or NaN if there is one."""
    return _core.store(extreme("min", x, axis, keepdims), out)


def max(
    x: ArrayLike, /, axis: Axes = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The greatest element, or NaN if there is one."""
    return _core.store(extreme("max", x, axis, keepdims), out)


def argmin(
    x: ArrayLike, /, axis: Axes = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The first place of the least element."""
    return _core.store(_core.call("argmin", x, axis, keepdims), out)


def argmax(
    x: ArrayLike, /, axis: Axes = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The first place of the greatest element."""
    return _core.store(_core.call("argmax", x, axis, keepdims), out)


def any(
    x: ArrayLike, /, axis: Axes = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """Whether any element is nonzero."""
    return _core.store(_core.call("any", x, axis, keepdims), out)


def all(
    x: ArrayLike, /, axis: Axes = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """Whether every element is nonzero."""
    return _core.store(_core.call("all", x, axis, keepdims), out)


def cast(x: ArrayLike, dtype: DTypeLike | None) -> ArrayLike:
    return x if dtype is None else _core.call("astype", x, dtype)


def mean(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
) -> Array:
    """The mean. That of integers is float64."""
    result = _core.call("mean", cast(x, dtype), axis, keepdims)
    return _core.store(result if dtype is None else result.astype(dtype), out)


def one_of(correction: float, ddof: float) -> float:
    if correction and ddof:
        raise ValueError("`correction` and `ddof` are the same thing: give only one")
    return correction or ddof


def var(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0.0,
) -> Array:
    """The variance, whose divisor is the count less `correction` or `ddof`."""
    result = _core.call("var", cast(x, dtype), axis, keepdims, one_of(correction, ddof))
    return _core.store(result, out)


def std(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0.0,
) -> Array:
    """The standard deviation, whose divisor is the count less `correction` or `ddof`."""
    result = _core.call("std", cast(x, dtype), axis, keepdims, one_of(correction, ddof))
    return _core.store(result, out)
