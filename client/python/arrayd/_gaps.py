"""NumPy's rarer functions that skip NaN, in the standard's terms."""

from __future__ import annotations

import math

import arrayd as xp

from ._array import Array
from ._creation import asarray
from ._estimates import as_fractions, quantiles
from ._lazy import ArrayLike, Axes, DTypeLike

# fmt: off
__all__ = [
    "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmedian", "nanpercentile", "nanprod",
    "nanquantile",
]
# fmt: on


def filled(x: ArrayLike, value: float) -> Array:
    x = asarray(x)
    return xp.where(xp.isnan(x), value, x) if x.dtype.kind in "fc" else x


def nanprod(
    x: ArrayLike, /, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The product of the elements that are not NaN."""
    return xp.prod(filled(x, 1), axis, dtype, keepdims=keepdims)


def nancumsum(x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """`cumsum`, with NaN as 0."""
    return xp.cumsum(filled(x, 0), axis, dtype)


def nancumprod(x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """`cumprod`, with NaN as 1."""
    return xp.cumprod(filled(x, 1), axis, dtype)


def with_a_number(name: str, x: ArrayLike, axis: int | None) -> Array:
    x = asarray(x)
    if x.size and x.dtype.kind in "fc" and xp.isnan(x).all(axis).any():
        raise ValueError(f"{name}: a line holds nothing but NaN")
    return x


def nanargmin(x: ArrayLike, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """`argmin`, with NaN as infinity. It waits to check that each line has a number."""
    return filled(with_a_number("nanargmin", x, axis), math.inf).argmin(axis, keepdims=keepdims)


def nanargmax(x: ArrayLike, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """`argmax`, with NaN as -infinity. It waits to check that each line has a number."""
    return filled(with_a_number("nanargmax", x, axis), -math.inf).argmax(axis, keepdims=keepdims)


def nanquantile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """`quantile` of the elements that are not NaN, or NaN if there are none."""
    return quantiles(asarray(x), q, axis, method, keepdims, skips_nan=True)


def nanpercentile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """`nanquantile`, with `q` from 0 to 100."""
    return nanquantile(x, as_fractions(q), axis, method=method, keepdims=keepdims)


def nanmedian(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """`median` of the elements that are not NaN, or NaN if there are none."""
    return nanquantile(x, 0.5, axis, method="midpoint", keepdims=keepdims)
