"""Views, which share their base's elements, and picking by index."""

from __future__ import annotations

from . import _core, _host
from ._array import Array
from ._creation import asarray
from ._layout import is_by_columns, normalize_axis_index
from ._lazy import ArrayLike, Axes, Sequence, Shape, np

# fmt: off
__all__ = [
    "broadcast_to", "expand_dims", "flip", "matmul", "nonzero", "permute_dims", "reshape",
    "squeeze", "take", "take_along_axis",
]
# fmt: on


def reshape(x: ArrayLike, /, shape: Shape, order: str = "C", *, copy: bool | None = None) -> Array:
    """The same elements in another shape, of which one extent may be -1. A view if possible."""
    if is_by_columns(order):
        backwards = np.atleast_1d(np.asarray(shape)).tolist()[::-1]
        return _core.call("reshape", asarray(x).T, backwards, copy).T
    return _core.call("reshape", x, shape, copy)


def permute_dims(x: ArrayLike, /, axes: Sequence[int]) -> Array:
    """A view with the axes in this order."""
    return _core.call("permute_dims", x, axes)


def expand_dims(x: ArrayLike, /, axis: int | Sequence[int] = 0) -> Array:
    """A view with new axes of extent 1 at these places."""
    return _core.call("expand_dims", x, axis)


def squeeze(x: ArrayLike, /, axis: Axes = None) -> Array:
    """A view without these axes of extent 1, or without all of them."""
    return _core.call("squeeze", x, axis)


def broadcast_to(x: ArrayLike, /, shape: Shape) -> Array:
    """A read-only view that repeats `x` to fill the shape."""
    return _core.call("broadcast_to", x, shape)


def flip(x: ArrayLike, /, axis: Axes = None) -> Array:
    """A view that is reversed along these axes, or along all."""
    return _core.call("flip", x, axis)


def matmul(x1: ArrayLike, x2: ArrayLike, /, out: Array | None = None) -> Array:
    """The product of vectors, matrices or stacks of them."""
    return _core.store(_core.call("matmul", x1, x2), out)


def beside(x: ArrayLike, other: ArrayLike) -> Array:
    return x if isinstance(x, Array) else _host.adopt(x, _host.find_array(other))


def checked(indices: ArrayLike, x: Array, axis: int | None) -> ArrayLike:
    if _host.find_array(indices) is not None:
        return indices
    host = _host.host_indices(indices)
    _host.check_range(host, x.size if axis is None else x.shape[normalize_axis_index(axis, x.ndim)])
    return host


def take(x: ArrayLike, indices: ArrayLike, /, axis: int | None = None) -> Array:
    """The elements at these indices along an axis; without one, of `x` flattened."""
    x = beside(x, indices)
    return _core.call("take", x, checked(indices, x, axis), axis)


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, axis: int | None = -1) -> Array:
    """For each line along `axis`, the elements at that line's indices."""
    x = beside(x, indices)
    if axis is None:
        x, axis = reshape(x, -1), 0
    return _core.call("take_along_axis", x, checked(indices, x, axis), axis)


def nonzero(x: ArrayLike, /) -> tuple[Array, ...]:
    """For each axis, the indices of the nonzero elements. It waits for their count."""
    x = asarray(x)
    return _core.call_many("nonzero", x.ndim, x)
