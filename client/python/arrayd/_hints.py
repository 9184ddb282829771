"""The names in annotations. Taking them through `_lazy` does not import this module."""

from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._array import Array

# fmt: off
__all__ = [
    "Any", "ArrayLike", "Axes", "Callable", "DTypeLike", "Iterator", "Literal", "ModuleType",
    "NDArray", "Sequence", "Shape",
]
# fmt: on

ArrayLike: TypeAlias = Array | complex | np.generic | NDArray[Any] | Sequence[Any]
Axes: TypeAlias = int | Sequence[int] | None
Shape: TypeAlias = int | Sequence[int]
