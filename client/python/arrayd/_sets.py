"""Distinct elements and membership. The `unique_*` functions wait for the device."""

from __future__ import annotations

from typing import NamedTuple

from . import _core
from ._array import Array
from ._lazy import ArrayLike

__all__ = ["isin", "unique_all", "unique_counts", "unique_inverse", "unique_values"]


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def isin(
    x1: ArrayLike, x2: ArrayLike, /, *, invert: bool = False, assume_unique: bool = False
) -> Array:
    """Whether each element of `x1` equals any of `x2`, or with `invert` none."""
    return _core.call("isin", x1, x2, invert)


def unique_values(x: ArrayLike, /) -> Array:
    """The distinct elements in ascending order. No NaN equals another."""
    return _core.call("unique_values", x)


def unique_counts(x: ArrayLike, /) -> UniqueCounts:
    """`unique_values`, and how often each occurs."""
    return UniqueCounts(*_core.call_many("unique_counts", 2, x))


def unique_inverse(x: ArrayLike, /) -> UniqueInverse:
    """`unique_values`, and in the shape of `x` each element's place among them."""
    return UniqueInverse(*_core.call_many("unique_inverse", 2, x))


def unique_all(x: ArrayLike, /) -> UniqueAll:
    """`unique_inverse`, with each value's first index in the flattened array and its count."""
    return UniqueAll(*_core.call_many("unique_all", 4, x))
