"""NumPy's helpers for indices, grids and parts, in the standard's terms."""

from __future__ import annotations

import math

import arrayd as xp

from ._array import Array
from ._creation import asarray
from ._everyday import together
from ._layout import normalize_axis_index
from ._lazy import ArrayLike, DTypeLike, Sequence, Shape, np

# fmt: off
__all__ = [
    "array_split", "fill_diagonal", "fliplr", "flipud", "ix_", "logspace", "ravel_multi_index",
    "unravel_index",
]
# fmt: on


def flipud(x: ArrayLike, /) -> Array:
    """A view with the first axis reversed."""
    return xp.flip(x, 0)


def fliplr(x: ArrayLike, /) -> Array:
    """A view with the second axis reversed."""
    return xp.flip(x, 1)


def array_split(
    x: ArrayLike, /, indices_or_sections: int | Sequence[int], axis: int = 0
) -> list[Array]:
    """Like `split`, but the first parts may be one longer than the rest."""
    x, cuts = asarray(x), np.asarray(indices_or_sections).tolist()
    if not isinstance(cuts, list):
        if cuts <= 0:
            raise ValueError(f"array_split: there cannot be {cuts} parts")
        each, longer = divmod(x.shape[normalize_axis_index(axis, x.ndim)], cuts)
        cuts = [each * part + min(part, longer) for part in range(1, cuts)]
    return xp.split(x, cuts, axis)


def fill_diagonal(x: Array, /, val: ArrayLike) -> None:
    """Writes one value, or one for each place, to the diagonal of a matrix."""
    if not isinstance(x, Array):
        raise TypeError(f"fill_diagonal: it needs an arrayd array, not {type(x).__name__}")
    if x.ndim != 2:
        raise ValueError(f"fill_diagonal: it needs a matrix, not shape {x.shape}")
    x.diagonal()[...] = val


def unravel_index(indices: ArrayLike, shape: Shape) -> tuple[Array, ...]:
    """For each axis, the index of these places in the flattened array. It waits to check them."""
    rest, extents = asarray(indices), np.atleast_1d(np.asarray(shape)).tolist()
    if rest.dtype.kind not in "iu":
        raise TypeError(f"unravel_index: indices must be integers, not {rest.dtype}")
    if xp.any((rest < 0) | (rest >= math.prod(extents))):
        raise ValueError(f"unravel_index: an index lies outside shape {tuple(extents)}")
    rest = rest.astype(np.int64)
    steps = (math.prod(extents[axis + 1 :]) for axis in range(len(extents)))
    return tuple(rest // step % extent for step, extent in zip(steps, extents, strict=True))


def ravel_multi_index(multi_index: Sequence[ArrayLike], dims: Shape) -> Array:
    """The inverse of `unravel_index`. It waits to check the indices."""
    indices, extents = together(multi_index), np.atleast_1d(np.asarray(dims)).tolist()
    if len(indices) != len(extents) or not extents or math.prod(extents) >= 2**63:
        raise ValueError(f"ravel_multi_index: {len(indices)} indices do not fit {tuple(extents)}")
    flat, is_outside = xp.zeros_like(indices[0], np.int64), xp.zeros_like(indices[0], bool)
    for index, extent in zip(indices, extents, strict=True):
        if index.dtype.kind not in "biu":
            raise TypeError(f"ravel_multi_index: indices must be integers, not {index.dtype}")
        flat = flat * extent + index.astype(np.int64)
        is_outside = is_outside | (index < 0) | (index >= extent)
    if is_outside.any():
        raise ValueError(f"ravel_multi_index: an index lies outside shape {tuple(extents)}")
    return flat


def ix_(*vectors: ArrayLike) -> tuple[Array, ...]:
    """Indices that pick each combination of the vectors' indices or true elements."""
    parts = together(vectors)
    if any(part.ndim != 1 for part in parts):
        raise ValueError("ix_: it needs vectors")
    parts = [xp.flatnonzero(x) if x.dtype.kind == "b" or x.size == 0 else x for x in parts]
    axes = range(len(parts))
    return tuple(xp.expand_dims(x, [a for a in axes if a != own]) for own, x in enumerate(parts))


def logspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
) -> Array:
    """`base` to the powers of `linspace`."""
    return asarray(xp.pow(base, xp.linspace(start, stop, num, endpoint, device=device)), dtype)
