"""Running totals, statistics and comparison within a tolerance."""

from __future__ import annotations

from . import _core
from ._array import Array
from ._lazy import ArrayLike, Axes, DTypeLike, np

__all__ = [
    "allclose",
    "bincount",
    "cumulative_prod",
    "cumulative_sum",
    "diff",
    "histogram",
    "isclose",
    "median",
    "nanmax",
    "nanmean",
    "nanmin",
    "nansum",
]


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """Running sums along an axis, which a vector may leave out. `include_initial` starts at 0."""
    return _core.call("cumulative_sum", x, axis, dtype, include_initial)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """Running products, as `cumulative_sum` gives sums. `include_initial` starts at 1."""
    return _core.call("cumulative_prod", x, axis, dtype, include_initial)


def diff(
    x: ArrayLike,
    /,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """Differences of neighbours, taken `n` times, after `prepend` and `append` are joined on."""
    return _core.call("diff", x, axis, n, prepend, append)


def median(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The middle element, or the mean of the middle two. It is NaN if any element is."""
    return _core.call("median", x, axis, keepdims)


def nansum(
    x: ArrayLike, /, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The sum of the elements that are not NaN."""
    return _core.call("nansum", x, axis, keepdims, dtype)


def nanmean(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The mean of the elements that are not NaN, or NaN if there are none."""
    return _core.call("nanmean", x, axis, keepdims)


def nanmin(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The least element that is not NaN, or NaN if there is none."""
    return _core.call("nanmin", x, axis, keepdims)


def nanmax(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The greatest element that is not NaN, or NaN if there is none."""
    return _core.call("nanmax", x, axis, keepdims)


def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> Array:
    """How often each integer from 0 occurs in a vector, or the sum of its weights. It waits."""
    return _core.call("bincount", x, weights, minlength)


def histogram(
    x: ArrayLike,
    /,
    bins: ArrayLike = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """The counts or summed weights in each bin, and the edges, as `numpy.histogram` gives them.

    `bins` is a vector of edges, or a number of equal bins over `range`, which is by default from
    the least element to the greatest. Only the last bin includes its right edge.
    """
    if isinstance(bins, str):
        raise TypeError("histogram: bins must be an integer or a vector of edges")
    asked = (
        bins.item()
        if isinstance(bins, np.generic | np.ndarray | Array) and bins.ndim == 0
        else bins
    )
    low, high = (None, None) if range is None else map(float, range)
    counts, edges = _core.call_many("histogram", 2, x, asked, low, high, weights, density)
    return counts, edges


def isclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-5,
    atol: ArrayLike = 1e-8,
    equal_nan: bool = False,
) -> Array:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself."""
    return _core.call("isclose", a, b, rtol, atol, equal_nan)


def allclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-5,
    atol: ArrayLike = 1e-8,
    equal_nan: bool = False,
) -> bool:
    """Whether all elements are `isclose`. It waits."""
    return bool(_core.call("allclose", a, b, rtol, atol, equal_nan))
