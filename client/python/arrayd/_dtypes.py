"""Element types, which are NumPy's, and questions about them."""

from __future__ import annotations

import builtins
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import (
    bool,
    complex64,
    complex128,
    dtype,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    isdtype,
    uint8,
    uint16,
    uint32,
    uint64,
)
from numpy.typing import DTypeLike

from . import _core
from ._array import Array, ArrayLike
from ._creation import asarray

# fmt: off
__all__ = [
    "astype", "bool", "can_cast", "complex64", "complex128", "dtype", "finfo", "float16", "float32",
    "float64", "iinfo", "int8", "int16", "int32", "int64", "isdtype", "result_type", "uint8",
    "uint16", "uint32", "uint64",
]
# fmt: on


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    smallest_subnormal: float
    resolution: float
    dtype: np.dtype[Any]

    @property
    def tiny(self) -> float:
        return self.smallest_normal


def type_of(x: Any) -> Any:
    return x.dtype if isinstance(x, Array | np.ndarray) else x


def astype(
    x: ArrayLike, dtype: DTypeLike, /, *, copy: builtins.bool = True, device: str | None = None
) -> Array:
    """`x` in another type. With `copy=False`, `x` itself if it already fits."""
    if copy and device is None and dtype is not None and isinstance(x, Array):
        return _core.call("astype", x, dtype)
    return asarray(asarray(x), dtype, device=device, copy=copy or None)


def can_cast(from_: DTypeLike | Array, to: DTypeLike, /, casting: Any = "safe") -> builtins.bool:
    """Whether promotion can take one type to the other."""
    return np.can_cast(type_of(from_), to, casting)


def result_type(*arrays_and_dtypes: DTypeLike | ArrayLike) -> np.dtype[Any]:
    """The type that these arrays, types and numbers promote to."""
    return np.result_type(*map(type_of, arrays_and_dtypes))


def finfo(type: DTypeLike | Array, /) -> FloatInfo:
    """The limits of a floating type, or of a complex type's parts, as Python numbers."""
    info = np.finfo(type_of(type))
    limits = info.eps, info.max, info.min, info.tiny, info.smallest_subnormal, info.resolution
    eps, high, low, normal, subnormal, resolution = map(float, limits)
    return FloatInfo(info.bits, eps, high, low, normal, subnormal, resolution, info.dtype)


def iinfo(type: DTypeLike | Array, /) -> np.iinfo[Any]:
    """The limits of an integer type."""
    return np.iinfo(type_of(type))
