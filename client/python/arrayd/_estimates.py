"""NumPy's averages, quantiles and covariances, in the standard's terms."""

from __future__ import annotations

import math

import arrayd as xp

from ._array import Array
from ._creation import asarray
from ._everyday import together
from ._lazy import Any, ArrayLike, Axes, np

# fmt: off
__all__ = [
    "average", "corrcoef", "cov", "nanstd", "nanvar", "percentile", "quantile",
]
# fmt: on

QUANTILE_METHODS = ("linear", "lower", "higher", "nearest", "midpoint")


def _floating(x: Array) -> Array:
    return x if x.dtype.kind in "fc" else x.astype(np.float64)


def average(
    x: ArrayLike, /, axis: Axes = None, weights: ArrayLike | None = None, *, keepdims: bool = False
) -> Array:
    """The mean, with weights in the shape of `x` or along one axis. Their sum is not checked."""
    if weights is None:
        return xp.mean(x, axis, keepdims=keepdims)
    x, weights = together([x, weights])
    x = _floating(x)
    dtype = xp.result_type(x, weights)
    if weights.shape != x.shape:
        if not isinstance(axis, int | np.integer) or weights.shape != (x.shape[axis],):
            raise ValueError(
                f"average: weights of shape {weights.shape} fit neither {x.shape} nor axis {axis}"
            )
        weights = xp.moveaxis(xp.array(weights, copy=None, ndmin=x.ndim), -1, axis)
    return (x * weights).sum(axis, keepdims=keepdims) / weights.sum(axis, dtype, keepdims=keepdims)


def nanvar(x: ArrayLike, /, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
    """The variance of the elements that are not NaN."""
    x = _floating(asarray(x))
    is_known = ~xp.isnan(x)
    squares = xp.where(is_known, abs(x - xp.nanmean(x, axis, keepdims=True)) ** 2, 0)
    wide = np.promote_types(squares.dtype, np.float32)
    count = is_known.sum(axis, keepdims=keepdims) - ddof
    total = squares.sum(axis, wide, keepdims=keepdims)
    return xp.where(count > 0, total / count.astype(wide), math.nan).astype(squares.dtype)


def nanstd(x: ArrayLike, /, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
    """The standard deviation of the elements that are not NaN."""
    return xp.sqrt(nanvar(x, axis, ddof=ddof, keepdims=keepdims))


def quantiles(
    x: Array, q: ArrayLike, axis: Axes, method: str, keepdims: bool, skips_nan: bool = False
) -> Array:
    if method not in QUANTILE_METHODS:
        raise ValueError(f"quantile: method is {method!r}, not one of {QUANTILE_METHODS}")
    fractions = np.asarray(q, np.float64)
    if not np.all((fractions >= 0) & (fractions <= 1)):
        raise ValueError("quantile: q must lie from 0 to 1, or for a percentile to 100")
    if x.dtype.kind == "c":
        raise TypeError(f"quantile: it is not defined for {x.dtype}")
    axes = np.lib.array_utils.normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim)
    count = math.prod(x.shape[reduced] for reduced in axes)
    kept = [1 if place in axes else extent for place, extent in enumerate(x.shape)]
    lines = xp.moveaxis(x, axes, range(len(axes)))
    lines = xp.sort(lines.reshape(count, *lines.shape[len(axes) :]), 0)
    last = lines[-1]  # NaN, if any element is

    known = (~xp.isnan(lines)).sum(0) if skips_nan else count
    places: Any = fractions.reshape(-1, *[1] * last.ndim) * (known - 1)  # on the host, if it can be

    def picked(rounding: np.ufunc) -> Array:
        return xp.take_along_axis(lines, rounding(places).astype(np.int64), 0)

    if method in ("linear", "midpoint"):
        below, above = _floating(picked(np.floor)), _floating(picked(np.ceil))
        is_weak = type(q) in (int, float)
        dtype = below.dtype if is_weak else np.result_type(below.dtype, np.asarray(q).dtype)
        share = places % 1 if method == "linear" else np.full_like(places, 0.5)
        result = xp.where(below == above, below, below + (above - below) * share.astype(dtype))
    else:
        result = picked({"lower": np.floor, "higher": np.ceil, "nearest": np.rint}[method])
    if x.dtype.kind == "f" and not skips_nan:
        result = xp.where(xp.isnan(last), math.nan, result)
    return result.reshape((*fractions.shape, *(kept if keepdims else last.shape)))


def quantile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """Quantiles. The axes of `q`, which is read on the host, come first.

    Between two elements, `method` is "linear", "lower", "higher", "nearest" or "midpoint".
    """
    return quantiles(asarray(x), q, axis, method, keepdims)


def as_fractions(q: ArrayLike) -> ArrayLike:
    return q / 100 if isinstance(q, int | float) else np.asarray(q) / 100


def percentile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """`quantile`, with `q` from 0 to 100."""
    return quantile(x, as_fractions(q), axis, method=method, keepdims=keepdims)


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
) -> Array:
    """The covariances of the rows of `m` and `y`, or without `rowvar` of their columns."""
    parts = together([m] if y is None else [m, y])
    if any(part.ndim > 2 for part in parts):
        raise ValueError("cov: it needs vectors or matrices")
    x = xp.vstack([part if rowvar else part.T for part in parts])
    x = x.astype(np.promote_types(x.dtype, np.float64), copy=False)
    x = x - x.mean(1, keepdims=True)
    count = x.shape[1] - (int(not bias) if ddof is None else ddof)
    return (x @ x.H / max(count, 0)).squeeze()


def corrcoef(x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True) -> Array:
    """Pearson's correlations, with parameters as in `cov`."""
    c = cov(x, y, rowvar)
    if c.ndim == 0:
        return c / c
    deviations = xp.sqrt(c.diagonal().real)
    c = c / deviations[:, None] / deviations
    return c if c.dtype.kind == "c" else c.clip(-1, 1)
