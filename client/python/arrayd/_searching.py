"""Finding and counting elements."""

from __future__ import annotations

from . import _core
from ._array import Array
from ._lazy import ArrayLike, Axes, Literal

__all__ = ["count_nonzero", "searchsorted"]


def count_nonzero(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """How many elements are not zero."""
    return _core.call("count_nonzero", x, axis, keepdims)


def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Array:
    """Where each of `x2` belongs in the ascending vector `x1`, on this side of equal elements.

    If `x1` is not sorted, `sorter` holds the indices that sort it.
    """
    return _core.call("searchsorted", x1, x2, side, sorter)
