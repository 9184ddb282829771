"""Stable sorts. NaN is greatest, and complex numbers go by real and then imaginary part."""

from __future__ import annotations

from typing import NamedTuple

from . import _core
from ._array import Array
from ._lazy import ArrayLike, Shape, np

__all__ = ["argpartition", "argsort", "partition", "sort", "topk"]


class TopK(NamedTuple):
    values: Array
    indices: Array


def _along(x: ArrayLike, axis: int | None) -> ArrayLike:
    return _core.call("reshape", x, -1) if axis is None else x


def sort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """Sort along an axis, or with `axis=None` the flattened array. Every `kind` is stable."""
    return _core.call("sort", _along(x, axis), axis, descending)


def argsort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """The indices that give `sort`."""
    return _core.call("argsort", _along(x, axis), axis, descending)


def _with_places(name: str, ordered: Array, kth: Shape, axis: int | None) -> Array:
    extent = ordered.shape[axis or 0]
    if any(not -extent <= k < extent for k in np.atleast_1d(kth).tolist()) and ordered.size:
        raise ValueError(f"{name}: kth {kth} is out of range for an axis of extent {extent}")
    return ordered


def partition(x: ArrayLike, /, kth: Shape, axis: int | None = -1) -> Array:
    """`sort`, which is a partition about every `kth`."""
    return _with_places("partition", sort(x, axis), kth, axis)


def argpartition(x: ArrayLike, /, kth: Shape, axis: int | None = -1) -> Array:
    """`argsort`, which gives a partition about every `kth`."""
    return _with_places("argpartition", argsort(x, axis), kth, axis)


def topk(x: ArrayLike, /, k: int, axis: int | None = -1, largest: bool = True) -> TopK:
    """The `k` largest or smallest along an axis, in order, and their indices.

    Of equal elements the earliest come first.
    """
    return TopK(*_core.call_many("topk", 2, _along(x, axis), k, axis, largest))
