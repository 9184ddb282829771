"""Turns the host's arrays, lists and numbers into operands and indices."""

from __future__ import annotations

from . import _core, _dispatch, _plain
from ._array import Array
from ._lazy import Any, DTypeLike, NDArray, has_numpy, load, np


def is_masked(data: Any) -> bool:
    """The first test spares most programs the import of numpy.ma."""
    return hasattr(data, "mask") and isinstance(data, np.ma.MaskedArray)


def upload(data: Any, dtype: DTypeLike | None, device: str | Array | None) -> Array:
    if not has_numpy() and (plain := _plain.upload(data, dtype, device)) is not None:
        return plain
    if is_masked(data):
        raise TypeError("arrays have no mask; pass the masked array's `filled(value)` or `data`")
    if hasattr(data, "toarray"):
        raise TypeError("arrays are dense; pass the sparse matrix's `toarray()`")
    host = np.asarray(data, dtype)
    native = _core.dtype(host.dtype)
    if native.kind == "b":  # a view of other bytes may hold more than 0 and 1
        host = host.view(np.uint8) != 0
    return _core.upload(np.asarray(host, native, order="C"), native, device)


def find_array(data: Any, depth: int = 0) -> Array | None:
    """The first array in nested lists and tuples."""
    if isinstance(data, Array):
        return data
    if not isinstance(data, list | tuple) or depth > _core.MAX_DIMS:
        return None
    if not any(issubclass(kind, Array | list | tuple) for kind in set(map(type, data))):
        return None
    found = (find_array(item, depth + 1) for item in data)
    return next((array for array in found if array is not None), None)


def adopt(
    data: Any, device: str | Array | None, dtype: DTypeLike | None = None, depth: int = 0
) -> Array:
    """A new array. Arrays within lists are stacked where they are, without a download."""
    inner = find_array(data, depth)
    if inner is None:
        return upload(data, dtype, device)
    if inner is not data:
        place = inner if device is None else device
        return _core.call("stack", [adopt(item, place, dtype, depth + 1) for item in data])
    if device is not None and _core.device_name(device) != inner.device:
        inner = _core.call("to_device", inner, device)
    return inner if dtype is None else _core.call("astype", inner, dtype)


def adopt_operand(data: Any, beside: Array | None, dtype: DTypeLike | None = None) -> Array:
    if has_numpy() and isinstance(data, np.matrix):
        raise TypeError("numpy.matrix gives `*` another meaning; convert it with asarray first")
    # Arrays within a list keep their type, so that a write can refuse to drop imaginary parts.
    return adopt(data, beside, dtype if dtype is None or find_array(data) is None else None)


def host_indices(item: Any) -> NDArray[Any]:
    indices = np.asarray(item)
    if indices.size == 0 and not isinstance(item, np.ndarray):
        return indices.astype(np.int64)
    if indices.dtype.kind not in "biu":
        raise IndexError(
            "an index is made of integers, slices, `...`, None, and arrays of integers or bool, "
            f"not of {type(item).__name__ if indices.ndim == 0 else indices.dtype}"
        )
    return indices


def check_range(indices: NDArray[Any], extent: int) -> None:
    if indices.size == 0 or indices.dtype.kind == "b":
        return
    for index in int(indices.min()), int(indices.max()):
        if not -extent <= index < extent:
            raise IndexError(f"index {index} is out of range for an axis of extent {extent}")


def index_item(item: Any, x: Array) -> Any:
    if item is None or item is ... or isinstance(item, slice | Array) or type(item) is int:
        return item
    if find_array(item) is not None:
        return adopt(item, x)
    if hasattr(item, "__index__") and not isinstance(item, bool | np.bool | np.ndarray):
        return item.__index__() if not hasattr(item, "__len__") else host_indices(item)
    return host_indices(item)


def axes_used(item: Any) -> int:
    if isinstance(item, Array | np.ndarray) and item.dtype.kind == "b":
        return int(item.ndim)
    return 0 if item is None or item is ... else 1


def adopt_index(x: Array, key: tuple[Any, ...]) -> tuple[Any, ...]:
    """The key with its host arrays checked and uploaded. The extension checks all else."""
    items = [index_item(item, x) for item in key]
    spare = x.ndim - sum(map(axes_used, items))
    axis = 0
    for place, item in enumerate(items):
        if isinstance(item, np.ndarray):
            if spare >= 0 and axis < x.ndim:
                check_range(item, x.shape[axis])
            items[place] = upload(item, None, x)
        axis += spare if item is ... else axes_used(item)
    return tuple(items)


_core.setup(Array, adopt_operand, adopt_index, _dispatch.with_options, load)
