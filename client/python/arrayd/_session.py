"""The connection to the daemon, its devices, and files."""

from __future__ import annotations

import os

from . import _core
from ._array import Array
from ._core import eval, set_default_device
from ._creation import asarray
from ._lazy import Any, ArrayLike, NDArray, _records, np

# fmt: off
__all__ = [
    "__array_namespace_info__", "connect", "eval", "fetch", "load", "memory_info", "save",
    "set_default_device",
]
# fmt: on

STANDARD_DTYPES = (
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"
)


def connect(address: str | None = None, *, token: str | None = None) -> None:
    """Opens a new session, in which new arrays are made from now on.

    Without this call, the first array opens one at the default address. Earlier arrays stay in
    their session, and cannot be combined with later ones.
    """
    _core.connect(address, token)


def fetch(*arrays: Array) -> tuple[NDArray[Any], ...]:
    """A NumPy copy of each array. They are computed together, and come in one round trip."""
    for x in arrays:
        if not isinstance(x, Array):
            raise TypeError(f"fetch: it needs arrayd arrays, not {type(x)}")
    hosts = tuple(np.empty(x.shape, x.dtype) for x in arrays)
    _core.download_many(*zip(arrays, hosts, strict=True))
    return hosts


def memory_info(device: str | None = None) -> _records.MemoryInfo:
    """The use of a device's memory, once this session's earlier work is done."""
    return _records.MemoryInfo(*_core.memory_info(device))


def load(file: str | os.PathLike[str]) -> Array:
    """Reads a .npy file to the default device."""
    os.stat(file)  # for Python's own exception, such as FileNotFoundError
    return _core.load(file)


def save(file: str | os.PathLike[str], arr: ArrayLike) -> None:
    """Writes a .npy file, adding that suffix if it is missing. A failure leaves the old file."""
    path = os.fsdecode(file)
    _core.save(asarray(arr), path if path.endswith(".npy") else path + ".npy")


class __array_namespace_info__:
    """The Array API's questions about what the library and its devices can do."""

    def capabilities(self) -> dict[str, Any]:
        """Which optional parts of the standard exist."""
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": _core.MAX_DIMS,
        }

    def default_device(self) -> str:
        """Where new arrays go."""
        return _core.device_name(None)

    def devices(self) -> tuple[str, ...]:
        """The names of the daemon's devices."""
        return tuple(_core.devices())

    def default_dtypes(self, *, device: str | None = None) -> dict[str, np.dtype[Any]]:
        """The types of new arrays, which are the same on every device."""
        if device is not None:
            _core.device_name(device)
        return {
            "real floating": np.dtype(np.float64),
            "complex floating": np.dtype(np.complex128),
            "integral": np.dtype(np.int64),
            "indexing": np.dtype(np.int64),
        }

    def dtypes(self, *, device: str | None = None, kind: Any = None) -> dict[str, np.dtype[Any]]:
        """The standard's types of this kind that the device has, by name."""
        has_float64 = _core.devices()[_core.device_name(device)]
        return {
            name: np.dtype(name)
            for name in STANDARD_DTYPES.split()
            if (has_float64 or name not in ("float64", "complex128"))
            and (kind is None or np.isdtype(np.dtype(name), kind))
        }
