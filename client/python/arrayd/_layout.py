"""NumPy's ways to speak of axes and of the order of elements."""

from __future__ import annotations

import math

from . import _core
from ._lazy import TYPE_CHECKING, Any, np

if TYPE_CHECKING:
    from ._array import Array


def ndim_of(x: Any) -> int:
    if type(x) in (int, float, complex, bool):
        return 0
    return x.ndim if isinstance(x, _core.ArrayBase) else np.ndim(x)


def normalize_axis_index(axis: int, ndim: int) -> int:
    if type(axis) is int and -ndim <= axis < ndim:
        return axis % ndim
    return np.lib.array_utils.normalize_axis_index(axis, ndim)


def is_row_major(x: Array) -> bool:
    steps = (x.itemsize * math.prod(x.shape[axis + 1 :]) for axis in range(x.ndim))
    axes = zip(x.shape, x.strides, steps, strict=True)
    return x.size == 0 or all(extent == 1 or own == dense for extent, own, dense in axes)


def is_by_columns(order: str) -> bool:
    """The orders "A" and "K" depend on a layout in memory, which need not be NumPy's here."""
    if order not in ("C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return order == "F"


def laid_out(x: Array, order: str | None) -> Array:
    """`x`, or a copy that lies in this order, which decides what later reshapes share."""
    if order is None or order in ("A", "K"):
        return x
    if is_by_columns(order):
        return laid_out(x.T, "C").T if not is_row_major(x.T) else x
    return x if is_row_major(x) else x.copy()
