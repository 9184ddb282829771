"""NumPy's everyday functions that are a line or two in the standard's terms."""

from __future__ import annotations

import math
from itertools import pairwise

import arrayd as xp

from . import _core, _dispatch, _host
from ._array import Array
from ._creation import asarray
from ._layout import is_row_major, normalize_axis_index
from ._lazy import Any, ArrayLike, Axes, DTypeLike, NDArray, Sequence, np

# fmt: off
__all__ = [
    "append", "argwhere", "array_equal", "ascontiguousarray", "asnumpy", "atleast_1d", "atleast_2d",
    "column_stack", "concatenate", "copy", "copyto", "cumprod", "cumsum", "deg2rad", "diagonal",
    "fabs", "flatnonzero", "hstack", "identity", "iscomplexobj", "isrealobj", "may_share_memory",
    "nan_to_num", "ndim", "ptp", "rad2deg", "ravel", "rint", "shape", "size", "split", "swapaxes",
    "trace", "transpose", "unique", "vdot", "vstack",
]
# fmt: on


def described(x: ArrayLike) -> Array | NDArray[Any]:
    return x if isinstance(x, Array) else np.asarray(x)


def together(items: Sequence[ArrayLike]) -> list[Array]:
    """Host data joins the device of any array among the items."""
    items = list(items)
    place = _host.find_array(items)
    return [item if isinstance(item, Array) else _host.adopt(item, place) for item in items]


def asnumpy(x: ArrayLike, /) -> NDArray[Any]:
    """A NumPy array of the values, as in CuPy."""
    return np.asarray(x)


def shape(x: ArrayLike, /) -> tuple[int, ...]:
    """The extent of each axis."""
    return described(x).shape


def ndim(x: ArrayLike, /) -> int:
    """The number of axes."""
    return described(x).ndim


def size(x: ArrayLike, /, axis: int | None = None) -> int:
    """The number of elements, or the extent of one axis."""
    return described(x).size if axis is None else shape(x)[axis]


def iscomplexobj(x: ArrayLike, /) -> bool:
    """Whether the type is complex."""
    return described(x).dtype.kind == "c"


def isrealobj(x: ArrayLike, /) -> bool:
    """Whether the type is not complex."""
    return not iscomplexobj(x)


def may_share_memory(a: ArrayLike, b: ArrayLike, /) -> bool:
    """Whether both are views of one array, be they of different parts."""
    return isinstance(a, Array) and isinstance(b, Array) and a._base_id == b._base_id


def copy(x: ArrayLike, /) -> Array:
    """A copy on the same device."""
    return asarray(x, copy=True)


def copyto(dst: Array | NDArray[Any], src: ArrayLike, *, where: ArrayLike = True) -> None:
    """Writes `src` to `dst`, which may be on the host. It broadcasts, and casts within a kind."""
    if not isinstance(dst, Array):
        np.copyto(dst, src.get() if isinstance(src, Array) else src, where=np.asarray(where))
    else:
        source = asarray(src, xp.result_type(dst, src)) if np.isscalar(src) else src
        _dispatch.store_where(together([dst, source])[1], dst, where)


def ascontiguousarray(x: ArrayLike, /, dtype: DTypeLike | None = None) -> Array:
    """`x` with at least one axis, copied unless its elements lie in row-major order."""
    x = atleast_1d(asarray(x, dtype))
    return x if is_row_major(x) else x.copy()


def identity(n: int, dtype: DTypeLike | None = None, *, device: str | None = None) -> Array:
    """The identity matrix."""
    return xp.eye(n, dtype=dtype, device=device)


def ravel(x: ArrayLike, /, order: str = "C") -> Array:
    """The elements on one axis. A view if they lie in that order with no gaps."""
    return asarray(x).ravel(order)


def transpose(x: ArrayLike, /, axes: Sequence[int] | None = None) -> Array:
    """A view with the axes in this order, or reversed."""
    return asarray(x).T if axes is None else _core.call("permute_dims", x, axes)


def swapaxes(x: ArrayLike, /, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    x = asarray(x)
    axes = list(range(x.ndim))
    first, second = normalize_axis_index(axis1, x.ndim), normalize_axis_index(axis2, x.ndim)
    axes[first], axes[second] = second, first
    return transpose(x, axes)


def diagonal(x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A view of a diagonal of two axes, by default the first two. It becomes the last axis."""
    return _core.call("diagonal", xp.moveaxis(asarray(x), (axis1, axis2), (-2, -1)), offset)


def trace(
    x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None
) -> Array:
    """The sum of `diagonal`."""
    return diagonal(x, offset, axis1, axis2).sum(-1, dtype)


def atleast_1d(x: ArrayLike, /) -> Array:
    """A view with at least one axis."""
    return xp.array(x, copy=None, ndmin=1)


def atleast_2d(x: ArrayLike, /) -> Array:
    """A view with at least two axes."""
    return xp.array(x, copy=None, ndmin=2)


def concatenate(
    arrays: Sequence[ArrayLike],
    /,
    axis: int | None = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """The arrays joined along an axis, or flattened and joined."""
    return _core.store(xp.concat([asarray(x, dtype) for x in together(arrays)], axis=axis), out)


def append(x: ArrayLike, values: ArrayLike, axis: int | None = None) -> Array:
    """A copy of `x` with `values` after it."""
    return concatenate([x, values], axis)


def vstack(arrays: Sequence[ArrayLike], /) -> Array:
    """The arrays joined as rows."""
    return concatenate([atleast_2d(x) for x in together(arrays)])


def hstack(arrays: Sequence[ArrayLike], /) -> Array:
    """Vectors joined end to end, or other arrays along their second axis."""
    parts = [atleast_1d(x) for x in together(arrays)]
    return concatenate(parts, 1 if parts and parts[0].ndim > 1 else 0)


def column_stack(arrays: Sequence[ArrayLike], /) -> Array:
    """The arrays joined as columns."""
    return concatenate([x if x.ndim > 1 else x.reshape(x.size, 1) for x in together(arrays)], 1)


def split(x: ArrayLike, /, indices_or_sections: int | Sequence[int], axis: int = 0) -> list[Array]:
    """Views of this many equal parts, or of the parts between these places."""
    x, cuts = asarray(x), np.asarray(indices_or_sections).tolist()
    axis = normalize_axis_index(axis, x.ndim)
    if not isinstance(cuts, list):
        if cuts <= 0 or x.shape[axis] % cuts:
            raise ValueError(f"split: an extent of {x.shape[axis]} has no {cuts} equal parts")
        cuts = [x.shape[axis] // cuts * part for part in range(1, cuts)]
    return [x[(*[slice(None)] * axis, slice(*ends))] for ends in pairwise([0, *cuts, None])]


def cumsum(
    x: ArrayLike,
    /,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """Running sums along an axis, or of the flattened array."""
    x = ravel(x) if axis is None else atleast_1d(x)
    return _core.store(xp.cumulative_sum(x, axis=axis, dtype=dtype), out)


def cumprod(
    x: ArrayLike,
    /,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """Running products along an axis, or of the flattened array."""
    x = ravel(x) if axis is None else atleast_1d(x)
    return _core.store(xp.cumulative_prod(x, axis=axis, dtype=dtype), out)


def ptp(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The greatest element less the least."""
    return xp.max(x, axis, keepdims=keepdims) - xp.min(x, axis, keepdims=keepdims)


def vdot(a: ArrayLike, b: ArrayLike, /) -> Array:
    """`sum(conj(a) * b)` of the flattened arrays."""
    return xp.vecdot(*map(ravel, together([a, b])))


def array_equal(a: ArrayLike, b: ArrayLike, /, equal_nan: bool = False) -> bool:
    """Whether the shapes and elements are equal. It waits for the answer."""
    a, b = together([a, b])
    if a.shape != b.shape:
        return False
    return bool(xp.all((a == b) | (xp.isnan(a) & xp.isnan(b)) if equal_nan else a == b))


def flatnonzero(x: ArrayLike, /) -> Array:
    """The places of the nonzero elements in the flattened array."""
    return xp.nonzero(ravel(x))[0]


def argwhere(x: ArrayLike, /) -> Array:
    """The index of each nonzero element, as a row."""
    x = asarray(x)
    return xp.stack(xp.nonzero(atleast_1d(x)), axis=1)[:, : x.ndim]


def unique(
    x: ArrayLike,
    /,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
) -> Any:
    """The sorted distinct elements, of which at most one is NaN, and whatever else is asked for."""
    x = asarray(x)
    wanted = return_index, return_inverse, return_counts
    found = list(xp.unique_all(x)) if any(wanted) else [xp.unique_values(x)]
    if x.dtype.kind in "fc" and (nans := int(xp.isnan(found[0]).sum())) > 1:
        last = len(found[0]) - nans
        found[0] = found[0][: last + 1]
        if any(wanted):
            found[3][last] = nans
            found[1:] = found[1][: last + 1], xp.minimum(found[2], last), found[3][: last + 1]
    if not any(wanted):
        return found[0]
    return (found[0], *(part for part, asked in zip(found[1:], wanted, strict=True) if asked))


def inexact(x: ArrayLike) -> Array:
    x = asarray(x)
    return x.astype(np.promote_types(x.dtype, np.float16), copy=False)


def fabs(x: ArrayLike, /) -> Array:
    """The magnitude, in a floating type."""
    return xp.copysign(inexact(x), 1.0)


def rint(x: ArrayLike, /) -> Array:
    """The nearest whole number, in a floating type."""
    return _core.round(inexact(x))


def deg2rad(x: ArrayLike, /) -> Array:
    """Degrees as radians."""
    return inexact(x) * (math.pi / 180)


def rad2deg(x: ArrayLike, /) -> Array:
    """Radians as degrees."""
    return inexact(x) * (180 / math.pi)


def nan_to_num(
    x: ArrayLike, /, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Array:
    """A copy with NaN replaced, and infinities too: by default with the largest finite numbers."""
    x = asarray(x)
    if x.dtype.kind == "c":
        real, imag = (
            nan_to_num(p, nan=nan, posinf=posinf, neginf=neginf) for p in (x.real, x.imag)
        )
        return real + imag * 1j
    if x.dtype.kind != "f":
        return x.copy()
    limits = xp.finfo(x)
    result = xp.where(x == math.inf, limits.max if posinf is None else posinf, x)
    result = xp.where(x == -math.inf, limits.min if neginf is None else neginf, result)
    return xp.where(xp.isnan(x), nan, result)
