"""Joining, splitting, repeating and rearranging arrays."""

from __future__ import annotations

from _collections_abc import Sequence

from . import _core
from ._array import Array
from ._creation import asarray
from ._lazy import ArrayLike, Axes, Literal, Shape, has_numpy, np

__all__ = [
    "broadcast_arrays",
    "concat",
    "fold",
    "meshgrid",
    "moveaxis",
    "pad",
    "repeat",
    "roll",
    "stack",
    "tile",
    "unfold",
    "unstack",
]

_MOST = _core.MAX_ARRAYS


def concat(arrays: Sequence[ArrayLike], /, axis: int | None = 0) -> Array:
    """Join arrays along an axis, or with `axis=None` flatten and join them."""
    arrays = list(arrays)
    if len(arrays) <= _MOST:
        return _core.call("concat", arrays, axis)
    starts = range(0, len(arrays), _MOST)
    return concat([concat(arrays[i : i + _MOST], axis=axis) for i in starts], axis=axis)


def stack(arrays: Sequence[ArrayLike], /, axis: int = 0) -> Array:
    """Join arrays of one shape along a new axis."""
    arrays = list(arrays)
    if len(arrays) <= _MOST:
        return _core.call("stack", arrays, axis)
    starts = range(0, len(arrays), _MOST)
    return concat([stack(arrays[i : i + _MOST], axis=axis) for i in starts], axis=axis)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view of each position along an axis."""
    x = asarray(x)
    count = x.shape[axis] if -x.ndim <= axis < x.ndim else 0
    if count <= _MOST:
        return _core.call_many("unstack", count, x, axis)
    x = moveaxis(x, axis, 0)
    return tuple(view for i in range(0, count, _MOST) for view in unstack(x[i : i + _MOST]))


def moveaxis(x: ArrayLike, source: Shape, destination: Shape, /) -> Array:
    """A view with the `source` axes at new places, and the others in their order."""
    return _core.call("moveaxis", x, source, destination)


def broadcast_arrays(*arrays: Array) -> tuple[Array, ...]:
    """Views of the arrays in their common shape. Those that were stretched are read-only."""
    return _core.call_many("broadcast_arrays", len(arrays), arrays) if arrays else ()


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """Spread each vector along its own axis of a grid. "xy" swaps the first two axes."""
    return _core.call_many("meshgrid", len(arrays), arrays, indexing) if arrays else ()


def roll(x: ArrayLike, /, shift: Shape, axis: Axes = None) -> Array:
    """Shift elements round the axes, or without any round the flattened array."""
    return _core.call("roll", x, shift, axis)


def tile(x: ArrayLike, /, repetitions: Shape) -> Array:
    """Lay copies of `x` side by side. The repetitions line up with its last axes."""
    return _core.call("tile", x, repetitions)


def repeat(x: ArrayLike, repeats: ArrayLike, /, axis: int | None = None) -> Array:
    """Repeat each position along an axis, or without one each element of the flattened array.

    An array of counts waits for the device, since the result's shape depends on it.
    """
    is_one = isinstance(repeats, int) or (has_numpy() and isinstance(repeats, np.integer))
    name = "repeat" if is_one else "repeat_each"
    return _core.call(name, x, repeats, axis)


def _pairs(name: str, given: object, ndim: int) -> list[list[int]]:
    """What is given for both sides of each axis, as the lists for before and for after."""
    try:
        sides: list[list[int]] = np.broadcast_to(np.asarray(given), (ndim, 2)).T.tolist()
    except ValueError:
        raise ValueError(
            f"pad: {name} must be a number, a pair, or a pair for each of the {ndim} axes"
        ) from None
    return sides


def pad(
    array: ArrayLike,
    pad_width: ArrayLike,
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"] = "constant",
    *,
    constant_values: ArrayLike | None = None,
) -> Array:
    """Add margins, as `numpy.pad` does.

    `pad_width` and `constant_values` are each one number, a pair for before and after, or such a
    pair for each axis. The constant is 0 by default.
    """
    array = asarray(array)
    ndim = array.ndim
    before, after = _pairs("pad_width", pad_width, ndim)
    if not isinstance(constant_values, Sequence) and getattr(constant_values, "ndim", 0) == 0:
        return _core.call("pad", array, before, after, mode, constant_values)

    first, last = _pairs("constant_values", constant_values, ndim)
    for axis in range(ndim):
        only = [int(other == axis) for other in range(ndim)]
        array = _core.call("pad", array, [before[axis] * n for n in only], 0, mode, first[axis])
        array = _core.call("pad", array, 0, [after[axis] * n for n in only], mode, last[axis])
    return array


def unfold(x: ArrayLike, /, window: Shape, stride: Shape = 1, padding: Shape = 0) -> Array:
    """Turn images of shape (..., H, W) into columns of shape (..., window elements, windows).

    Each column holds one window's elements in row-major order, and the windows are in row-major
    order too. `window`, `stride` and `padding` are (rows, columns), or one number for both.
    The padding is zeros, on each side.
    """
    return _core.call("unfold", x, window, stride, padding)


def fold(
    x: ArrayLike, /, size: Shape, window: Shape, stride: Shape = 1, padding: Shape = 0
) -> Array:
    """The adjoint of `unfold`: add each column to its window in images of this `size`."""
    return _core.call("fold", x, size, window, stride, padding)
