"""Stands for an array in a process that has no session, and no reason to open one.

Dask describes its chunks by an empty array, and tries each operation on that or on one element to
learn the result's type. Its scheduler also unpickles whatever arrays a graph holds.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

import arrayd as xp

from . import _core, _dask
from ._array import Array, unpickle

DESCRIPTIONS = ("dtype", "itemsize", "nbytes", "ndim", "shape", "size")


def mapped(function: Callable[[Any], Any], tree: Any) -> Any:
    """Nested arguments or results, with the function applied to each leaf."""
    if isinstance(tree, dict):
        return {key: mapped(function, item) for key, item in tree.items()}
    if isinstance(tree, list | tuple):
        items = [mapped(function, item) for item in tree]
        return getattr(tree, "_make", type(tree))(items)
    return function(tree)


def on_host(item: Any) -> Any:
    return item._host if isinstance(item, Placeholder) else item


def in_daemon(item: Any) -> Any:
    return xp.asarray(item._host) if isinstance(item, Placeholder) else item


def wrapped(result: Any) -> Any:
    if not isinstance(result, np.ndarray | np.generic):
        return result
    _core.dtype(result.dtype)  # refuses what an array would
    return Placeholder(np.asarray(result)) if result.size <= 1 else xp.asarray(result)


def run(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """NumPy answers questions about types. A result of several elements needs a daemon."""
    if _dask.has_daemon():
        return function(*mapped(in_daemon, arguments), **mapped(in_daemon, options))
    with np.errstate(all="ignore"):
        return mapped(wrapped, function(*mapped(on_host, arguments), **mapped(on_host, options)))


def call_method(name: str, x: Any, /, *arguments: Any, **options: Any) -> Any:
    return getattr(x, name)(*arguments, **options)


def restore(host: NDArray[Any]) -> Any:
    return _dask.upload(host) if _dask.is_worker() else Placeholder(host)


class Placeholder(np.lib.mixins.NDArrayOperatorsMixin):
    """An array that has not been uploaded. Once there is a session, its results are arrays."""

    __array_priority__ = Array.__array_priority__

    def __init__(self, host: NDArray[Any], device: str | None = None) -> None:
        """`device` is that of the array which it was pickled from."""
        self._host, self._device = host, device

    def __reduce__(self) -> tuple[Any, ...]:
        if self._device is None:
            return restore, (self._host,)
        return unpickle, (self._host, self._device)

    def __dask_tokenize__(self) -> object:
        return _dask.token(self._host)

    def __repr__(self) -> str:
        return f"<arrayd placeholder of shape {self.shape} and type {self.dtype}>"

    def __getattr__(self, name: str) -> Any:
        if name in DESCRIPTIONS:
            return getattr(self._host, name)
        if name.startswith("_") or not hasattr(Array, name):
            raise AttributeError(f"an array has no attribute {name!r}")
        if name == "device":
            return self._device or _core.device_name(None)
        if not hasattr(np.ndarray, name):
            return getattr(in_daemon(self), name)
        if callable(getattr(Array, name)):
            return partial(run, call_method, name, self)
        return run(getattr, self, name)

    def get(self) -> NDArray[Any]:
        return self._host.copy()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._host, dtype, copy=copy)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        return xp

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(xp._dispatch.is_foreign(on_host(x)) for x in inputs):
            return NotImplemented
        return run(getattr(ufunc, method), *inputs, **options)

    def __array_function__(
        self,
        function: Callable[..., Any],
        types: Sequence[type],
        arguments: tuple[Any, ...],
        options: dict[str, Any],
    ) -> Any:
        if not all(issubclass(kind, Placeholder | Array | np.ndarray) for kind in types):
            return NotImplemented
        # With `like=`, no argument need be ours, so NumPy's function would stay on the host.
        if _dask.has_daemon():
            return run(xp._dispatch.run_function, function, (), arguments, options)
        return run(function, *arguments, **options)

    def __getitem__(self, key: Any) -> Any:
        return run(operator.getitem, self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._host[mapped(on_host, key)] = on_host(value)

    def __len__(self) -> int:
        return len(self._host)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        return bool(self._host)

    def __int__(self) -> int:
        return int(self._host)

    def __float__(self) -> float:
        return float(self._host)
