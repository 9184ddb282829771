"""Element types and the other names that are NumPy's own objects, and questions about types."""

from __future__ import annotations

import builtins
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import (
    bool,
    broadcast_shapes,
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

from ._array import Array
from ._hints import ArrayLike

# fmt: off
__all__ = [
    "bool", "bool_", "broadcast_shapes", "can_cast", "complex128", "complex64", "complexfloating",
    "double", "dtype", "errstate", "finfo", "float16", "float32", "float64", "floating",
    "get_printoptions", "iinfo", "inexact", "int16", "int32", "int64", "int8", "int_", "integer",
    "intp", "isdtype", "isscalar", "issubdtype", "number", "printoptions", "promote_types",
    "result_type", "set_printoptions", "seterr", "signedinteger", "single", "uint16", "uint32",
    "uint64", "uint8", "unsignedinteger",
]
# fmt: on

bool_ = np.bool
int_ = intp = np.int64
single = np.float32
double = np.float64

complexfloating = np.complexfloating
floating = np.floating
inexact = np.inexact
integer = np.integer
number = np.number
signedinteger = np.signedinteger
unsignedinteger = np.unsignedinteger
issubdtype = np.issubdtype
promote_types = np.promote_types
isscalar = np.isscalar

# Arrays print by NumPy's options. The daemon never warns, so the error state is the host's alone.
errstate = np.errstate
get_printoptions = np.get_printoptions
printoptions = np.printoptions
set_printoptions = np.set_printoptions
seterr = np.seterr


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
