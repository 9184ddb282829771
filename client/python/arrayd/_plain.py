"""Moves lists of Python numbers without NumPy. Whatever is not plain gives None, and is NumPy's."""

from __future__ import annotations

import struct

from . import _core
from ._lazy import TYPE_CHECKING, Any, DTypeLike

if TYPE_CHECKING:
    from ._array import Array

# fmt: off
FORMATS: dict[str, Any] = {
    "bool": "?", "int8": "b", "int16": "h", "int32": "i", "int64": "q", "uint8": "B", "uint16": "H",
    "uint32": "I", "uint64": "Q", "float32": "f", "float64": "d",
}
# fmt: on


def flattened(data: Any) -> tuple[Any, set[type], list[int]]:
    """The items below the levels of lists or tuples of one length, their types and the lengths."""
    items: Any = [data]
    kinds, shape = {type(data)}, list[int]()
    while kinds <= {list, tuple} and len(set(map(len, items))) == 1 and len(shape) < _core.MAX_DIMS:
        shape.append(len(items[0]))
        items = items[0] if len(items) == 1 else [item for row in items for item in row]
        kinds = set(map(type, items))
    return items, kinds, shape


def upload(data: Any, dtype: DTypeLike | None, device: str | Array | None) -> Array | None:
    items, kinds, shape = flattened(data)
    if not kinds or not kinds <= {bool, int, float}:
        return None
    if dtype is None:
        if kinds >= {int, float} and any(type(n) is int and n.bit_length() > 63 for n in items):
            return None
        dtype = float if float in kinds else int if int in kinds else bool
    code = FORMATS.get(_core.dtype_name(dtype))
    if code is None:
        return None
    try:
        packed = struct.pack(f"={len(items)}{code}", *items)
    except (struct.error, OverflowError):
        return None
    return _core.upload(memoryview(packed).cast(code, shape), dtype, device)


def download(x: Array) -> memoryview | None:
    if x.size == 0 or x._dtype_name not in FORMATS:
        return None
    host = memoryview(bytearray(x.nbytes)).cast(FORMATS[x._dtype_name], x.shape)
    _core.download(x, host)
    return host
