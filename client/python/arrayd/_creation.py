"""Functions that make arrays. Without `device`, they use the default one or their argument's."""

from __future__ import annotations

from . import _core, _host
from ._array import Array
from ._layout import laid_out, ndim_of
from ._lazy import Any, ArrayLike, DTypeLike, Shape, has_numpy, np

# fmt: off
__all__ = [
    "arange", "array", "asarray", "astype", "empty", "empty_like", "eye", "from_dlpack", "full",
    "full_like", "linspace", "ones", "ones_like", "zeros", "zeros_like",
]
# fmt: on


def asarray(
    obj: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    order: str | None = None,
    device: str | None = None,
    copy: bool | None = None,
) -> Array:
    """An array from anything that NumPy takes. One that already fits is returned as it is.

    Host data is always copied, so `copy=False` refuses it.
    """
    if not isinstance(obj, Array):
        if copy is False:
            raise ValueError("asarray: host data cannot reach the daemon without a copy")
        return laid_out(_host.adopt(obj, device, dtype), order)
    x = obj
    moves = device is not None and device != x.device and _core.device_name(device) != x.device
    casts = dtype is not None and _core.dtype_name(dtype) != x._dtype_name
    x = laid_out(x, order)
    if copy is False and (moves or casts or x is not obj):
        raise ValueError("asarray: another dtype, order or device needs a copy")
    if casts:
        x = _core.call("astype", x, dtype)
    if moves:
        x = _core.call("to_device", x, device)
    return laid_out(_core.call("copy", x) if copy and x is obj else x, order)


def array(
    obj: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    order: str | None = None,
    device: str | None = None,
    copy: bool | None = True,
    ndmin: int = 0,
) -> Array:
    """Like `asarray`, but a copy by default, and with at least `ndmin` axes."""
    x = asarray(obj, dtype, order=order, device=device, copy=copy)
    return x[(None,) * (ndmin - x.ndim)] if x.ndim < ndmin else x


def astype(
    x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: str | None = None
) -> Array:
    """`x` in another type. With `copy=False`, `x` itself if it already fits."""
    if copy and device is None and dtype is not None and isinstance(x, Array):
        return _core.call("astype", x, dtype)
    return asarray(asarray(x), dtype, device=device, copy=copy or None)


def from_dlpack(x: Any, /, *, device: str | None = None, copy: bool | None = None) -> Array:
    """An array from a DLPack producer. Another library's data is copied through the host."""
    if isinstance(x, Array):
        return asarray(x, device=device, copy=copy)
    if copy is False:
        raise BufferError("from_dlpack: the daemon cannot share this process's memory")
    is_on_host = x.__dlpack_device__()[0] == 1
    return _host.upload(np.from_dlpack(x, device=None if is_on_host else "cpu"), None, device)


def empty(
    shape: Shape, dtype: DTypeLike | None = None, order: str = "C", *, device: str | None = None
) -> Array:
    """An array to be filled. It holds zeros."""
    x = _core.call("empty", shape, dtype, device)
    return x if order == "C" else laid_out(x, order)


def zeros(
    shape: Shape, dtype: DTypeLike | None = None, order: str = "C", *, device: str | None = None
) -> Array:
    """Zeros, by default float64."""
    x = _core.call("zeros", shape, dtype, device)
    return x if order == "C" else laid_out(x, order)


def ones(
    shape: Shape, dtype: DTypeLike | None = None, order: str = "C", *, device: str | None = None
) -> Array:
    """Ones, by default float64."""
    x = _core.call("ones", shape, dtype, device)
    return x if order == "C" else laid_out(x, order)


def fill(
    shape: Shape, value: ArrayLike, dtype: DTypeLike | None, device: str | Array | None
) -> Array:
    if type(value) in (bool, int, float, complex):
        return _core.call("full", shape, value, dtype, device)
    return _core.call("copy", _core.call("broadcast_to", _host.adopt(value, device, dtype), shape))


def full(
    shape: Shape,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
) -> Array:
    """`fill_value` everywhere, by default in its own type."""
    return fill(shape, fill_value, dtype, device)


def full_like(
    x: ArrayLike,
    /,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
    shape: Shape | None = None,
) -> Array:
    """`fill_value` everywhere, by default with the shape, type and device of `x`."""
    is_array = isinstance(x, Array) or (has_numpy() and isinstance(x, np.ndarray))
    model: Any = x if is_array else asarray(x)
    if dtype is None:
        dtype = model._dtype_name if isinstance(model, Array) else model.dtype
    return fill(
        model.shape if shape is None else shape,
        fill_value,
        dtype,
        model if device is None and isinstance(model, Array) else device,
    )


def zeros_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
    shape: Shape | None = None,
) -> Array:
    """Zeros, by default with the shape, type and device of `x`."""
    return full_like(x, 0, dtype, device=device, shape=shape)


def ones_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
    shape: Shape | None = None,
) -> Array:
    """Ones, by default with the shape, type and device of `x`."""
    return full_like(x, 1, dtype, device=device, shape=shape)


empty_like = zeros_like


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
) -> Array:
    """Numbers from `start` up to but not including `stop`; with one bound, from 0."""
    if stop is None:
        start, stop = 0, start
    return _core.call("arange", start, stop, step, dtype, device)


def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    /,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: str | None = None,
) -> Array:
    """`num` evenly spaced numbers from `start` to `stop`."""
    if ndim_of(start) or ndim_of(stop):
        raise TypeError(
            "linspace: the bounds must be numbers; for arrays, scale linspace(0, 1, num)"
        )
    return _core.call("linspace", start, stop, num, dtype, device, endpoint)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
) -> Array:
    """A matrix with ones on diagonal `k`, and zeros elsewhere."""
    return _core.call("eye", n_rows, n_rows if n_cols is None else n_cols, k, dtype, device)
