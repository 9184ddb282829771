"""The classes of a few results. They stand apart because their makers are slow to import."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import arrayd as xp

from ._array import Array
from ._lazy import ArrayLike


class MemoryInfo(NamedTuple):
    """A device's memory. All but `session_bytes` count every client of the daemon."""

    bytes_in_use: int
    buffers_in_use: int
    bytes_allocated: int  # in use, or cached for reuse
    buffers_allocated: int
    bytes_limit: int
    session_bytes: int


@dataclass(frozen=True)
class Flags:
    """The part of NumPy's flags that means something in the daemon. They cannot be set."""

    c_contiguous: bool
    f_contiguous: bool
    writeable: bool
    owndata: bool

    def __getitem__(self, name: str) -> bool:
        return bool(vars(self)[name.lower()])


@dataclass(frozen=True, eq=False)
class Flat:
    """An array's elements in row-major order, to read, write or iterate over."""

    base: Array

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Array]:
        return iter(self.base.ravel())

    def __eq__(self, other: object) -> Any:
        return self.base.ravel() == other

    def __ne__(self, other: object) -> Any:
        return self.base.ravel() != other

    def __getitem__(self, key: Any) -> Array:
        return self.base.ravel()[key].copy()

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        elements = self.base.ravel()
        elements[key] = value
        if not xp.may_share_memory(elements, self.base):
            self.base[...] = elements.reshape(self.base.shape)
