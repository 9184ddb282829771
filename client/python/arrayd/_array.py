"""The array object. Its attributes, operators and indexing are in the extension."""

from __future__ import annotations

import _warnings
import _weakref
import math

import arrayd as xp

from . import _core, _dask, _dispatch, _layout, _plain, _printing, _reductions
from ._lazy import (
    Any,
    ArrayLike,
    Axes,
    Callable,
    DTypeLike,
    Iterator,
    ModuleType,
    NDArray,
    Sequence,
    Shape,
    _records,
    has_numpy,
    load,
    np,
)

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
DLPACK_HOST = (1, 0)


def unpickle(host: NDArray[Any], device: str | None) -> Any:
    """A pickle may travel to a daemon that has other devices, or to where there is none."""
    if not _dask.has_daemon() and (host.size == 0 or _dask.is_scheduler()):
        return load("arrayd._placeholder").Placeholder(host, device)
    if device is None or _dask.is_worker():
        return _dask.upload(host)
    if device in _core.devices():
        return xp.asarray(host, device=device)
    x = xp.asarray(host)
    message = f"the daemon has no {device}, so a pickled array was put on {x.device}"
    _warnings.warn(message, RuntimeWarning, stacklevel=2)
    return x


def one_list(items: tuple[Any, ...]) -> Any:
    """Methods take a shape or axes either as one argument or as several."""
    return items[0] if len(items) == 1 else items


class Array(_core.ArrayBase):
    """An array in the daemon. Make one with `asarray`, `zeros` and the like.

    Operations on it return at once. Whatever needs its values on the host waits for them, and
    raises any error that was found while they were computed.
    """

    __module__ = "arrayd"
    __slots__ = ("__weakref__", "_whole")
    _whole: _weakref.ReferenceType[Array]
    __array_priority__ = 100.0

    # ---- Reading ----

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array in the daemon cannot reach NumPy without a copy")
        host = np.empty(self.shape, self.dtype)
        _core.download(self, host)
        return host if dtype is None else host.astype(dtype, copy=False)

    def get(self) -> NDArray[Any]:
        """A copy on the host, as in CuPy."""
        return self.__array__()

    def item(self, *index: Any) -> Any:
        """One element as a Python number: the only one, or that at a flat or a full index."""
        if not index:
            return self._item()
        key = one_list(index)
        return self[key if isinstance(key, tuple) else unravel(key, self.shape)]._item()

    def tolist(self) -> Any:
        """The elements as nested lists of Python numbers."""
        host = None if has_numpy() else _plain.download(self)
        return (self.__array__() if host is None else host).tolist()

    def tobytes(self) -> bytes:
        """The elements' bytes in row-major order."""
        return self.__array__().tobytes()

    def __repr__(self) -> str:
        return _printing.representation(self)

    def __str__(self) -> str:
        return _printing.text(self)

    def __format__(self, specification: str) -> str:
        if specification and self.ndim == 0:
            return format(self._item(), specification)
        return super().__format__(specification)

    def __round__(self, ndigits: int | None = None) -> Any:
        if self.ndim != 0:
            raise TypeError("round() needs a 0-d array; use the method `round`")
        return round(self._item()) if ndigits is None else self.round(ndigits)

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __reversed__(self) -> Iterator[Array]:
        return map(self.__getitem__, reversed(range(len(self))))

    def __contains__(self, value: ArrayLike) -> bool:
        found = self == value
        return isinstance(found, Array) and bool(found.any())

    def __divmod__(self, other: ArrayLike) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: ArrayLike) -> tuple[Array, Array]:
        return xp.floor_divide(other, self), xp.remainder(other, self)

    # ---- Other libraries ----

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"version {api_version!r} of the Array API is not in {API_VERSIONS}")
        return xp

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _dispatch.run_ufunc(ufunc, method, inputs, options)

    def __array_function__(
        self,
        function: Callable[..., Any],
        types: Sequence[type],
        arguments: tuple[Any, ...],
        options: dict[str, Any],
    ) -> Any:
        return _dispatch.run_function(function, types, arguments, options)

    def __dlpack__(
        self,
        /,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Exports a copy on the host, since the daemon's memory is in another process."""
        if copy is False:
            raise BufferError("an array in the daemon cannot be exported without a copy")
        return self.__array__().__dlpack__(
            stream=stream, max_version=max_version, dl_device=dl_device, copy=copy
        )

    def __dlpack_device__(self) -> tuple[int, int]:
        """Where an export lies, which is always the host."""
        return DLPACK_HOST

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (_dask.download(self), self.device)

    def __dask_tokenize__(self) -> object:
        return _dask.token(self.__array__())

    # ---- Copies ----

    def copy(self, order: str = "C") -> Array:
        """A copy on the same device."""
        x = _core.call("copy", self)
        return x if order == "C" else _layout.laid_out(x, order)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def astype(self, dtype: DTypeLike, order: str = "K", *, copy: bool = True) -> Array:
        """A copy in another type. With `copy=False`, the array itself if it has that type."""
        if not copy and _core.dtype_name(dtype) == self._dtype_name:
            return _layout.laid_out(self, order)
        return _layout.laid_out(_core.call("astype", self, dtype), order)

    def to_device(self, device: str, /, *, stream: None = None) -> Array:
        """A copy on that device, or the array itself if it is there."""
        if stream is not None:
            raise ValueError("to_device: the daemon chooses streams, so `stream` must be None")
        return xp.asarray(self, device=device)

    def flatten(self, order: str = "C") -> Array:
        """A copy with one axis."""
        return self.reshape(-1, order=order, copy=True)

    # ---- Views ----

    @property
    def itemsize(self) -> int:
        """The size of an element in bytes."""
        return self._itemsize

    @property
    def nbytes(self) -> int:
        """The size of all elements in bytes."""
        return self.size * self.itemsize

    @property
    def mT(self) -> Array:
        """A view with the last two axes swapped."""
        return _core.call("matrix_transpose", self)

    @property
    def H(self) -> Array:
        """The conjugate of `mT`."""
        return _core.call("adjoint", self)

    @property
    def real(self) -> Array:
        """The real part. That of a complex array is a copy, read-only while the array lives."""
        return guarded(_core.real(self), self) if "complex" in self._dtype_name else self

    @property
    def imag(self) -> Array:
        """The imaginary part: a copy, read-only while the array lives."""
        return guarded(_core.imag(self), self)

    @property
    def flags(self) -> _records.Flags:
        """Whether the elements lie in order with no gaps, and whether they can be written."""
        by_rows, by_columns = map(_layout.is_row_major, (self, self.T))
        return _records.Flags(by_rows, by_columns, not self._read_only, not self._is_view)

    @property
    def base(self) -> object:
        """None unless this is a view. A view's is a mark of what it views, and not an array."""
        return self._base_id if self._is_view else None

    @property
    def flat(self) -> _records.Flat:
        """The elements in row-major order, to read, write or iterate over."""
        return _records.Flat(self)

    def view(self, dtype: DTypeLike | None = None) -> Array:
        """A view of the whole array, in its own type."""
        if dtype is not None and np.dtype(dtype) != self.dtype:
            raise TypeError("a view cannot change the type; use astype, or x.get().view(dtype)")
        return self[...]

    def reshape(self, *shape: Shape, order: str = "C", copy: bool | None = None) -> Array:
        """The same elements in another shape. A view if possible."""
        return xp.reshape(self, one_list(shape), order, copy=copy)

    def ravel(self, order: str = "C") -> Array:
        """The elements on one axis. A view if they lie in that order with no gaps."""
        x = self.T if _layout.is_by_columns(order) else self
        return x.reshape(-1, copy=None if _layout.is_row_major(x) else True)

    def transpose(self, *axes: Axes) -> Array:
        """A view with the axes in this order, or reversed."""
        return xp.transpose(self, one_list(axes) if axes else None)

    def swapaxes(self, axis1: int, axis2: int) -> Array:
        """A view with two axes swapped."""
        return xp.swapaxes(self, axis1, axis2)

    def squeeze(self, axis: Axes = None) -> Array:
        """A view without these axes of extent 1, or without all of them."""
        return _core.call("squeeze", self, axis)

    def diagonal(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
        """A view of a diagonal, which becomes the last axis."""
        return xp.diagonal(self, offset, axis1, axis2)

    # ---- Writes ----

    def fill(self, value: ArrayLike) -> None:
        """Sets every element."""
        self[...] = value

    def sort(self, axis: int = -1, kind: str | None = None) -> None:
        """Sorts in place."""
        self[...] = xp.sort(self, axis=axis)

    # ---- The package's functions of the same names ----

    all = _reductions.all
    any = _reductions.any
    argmax = _reductions.argmax
    argmin = _reductions.argmin
    max = _reductions.max
    mean = _reductions.mean
    min = _reductions.min
    prod = _reductions.prod
    std = _reductions.std
    sum = _reductions.sum
    var = _reductions.var

    def argsort(self, axis: int | None = -1, kind: str | None = None) -> Array:
        """The indices that sort the array, stably."""
        return xp.argsort(self, axis=axis)

    def clip(
        self, min: ArrayLike | None = None, max: ArrayLike | None = None, out: Array | None = None
    ) -> Array:
        """The elements within the bounds."""
        return xp.clip(self, min, max, out)

    def conj(self) -> Array:
        """The complex conjugate."""
        return self.copy() if self._dtype_name == "bool" else _core.conj(self)

    conjugate = conj

    def cumprod(self, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
        """Running products along an axis, or of the flattened array."""
        return xp.cumprod(self, axis, dtype)

    def cumsum(self, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
        """Running sums along an axis, or of the flattened array."""
        return xp.cumsum(self, axis, dtype)

    def dot(self, other: ArrayLike) -> Array:
        """NumPy's `dot`."""
        return xp.dot(self, other)

    def nonzero(self) -> tuple[Array, ...]:
        """For each axis, the indices of the nonzero elements."""
        return xp.nonzero(self)

    def repeat(self, repeats: Any, axis: int | None = None) -> Array:
        """Each element several times."""
        return xp.repeat(self, repeats, axis=axis)

    def round(self, decimals: int = 0, out: Array | None = None) -> Array:
        """The elements rounded to this many decimals."""
        return xp.round(self, decimals, out)

    def take(self, indices: ArrayLike, axis: int | None = None) -> Array:
        """The elements at these indices along an axis, or of the flattened array."""
        return xp.take(self, indices, axis)

    def trace(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
        """The sum of a diagonal."""
        return xp.trace(self, offset, axis1, axis2)


def guarded(part: Array, whole: Array) -> Array:
    """NumPy's would be a view, so writes are refused while `whole` could be seen to miss them."""

    def allow_writes(_: object) -> None:
        if (survivor := weak_part()) is not None:
            survivor._set_read_only(False)

    weak_part = _weakref.ref(part)
    part._set_read_only(True)
    if not whole._has_views():
        part._whole = _weakref.ref(whole, allow_writes)
    return part


def unravel(index: int, shape: tuple[int, ...]) -> tuple[Any, ...]:
    flat = range(math.prod(shape))[index]
    return tuple(flat // math.prod(shape[axis + 1 :]) % shape[axis] for axis in range(len(shape)))
