"""Registers arrays as chunks of `dask.array`, and the backend "arrayd" that makes such chunks."""

# mypy: allow-untyped-calls

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.array import backends, dispatch
from dask.sizeof import sizeof

import arrayd as xp

from . import _core, _dask
from ._array import Array
from ._placeholder import Placeholder
from .random import Generator as Stream

CHUNK_TYPES = (Array, Placeholder)


def meta_like(x: Any) -> Placeholder:
    return Placeholder(np.zeros((0,) * x.ndim, _core.dtype(x.dtype)))


def to_arrayd(chunk: Any) -> Array:
    return xp.asarray(chunk)


def count(x: Any, axis: Any = None, keepdims: bool = False, dtype: Any = float) -> Any:
    """How many elements each result of a reduction takes in, as an array beside `x`."""
    axes = np.lib.array_utils.normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim)
    shape = [1 if a in axes else n for a, n in enumerate(x.shape) if keepdims or a not in axes]
    total = np.prod([x.shape[a] for a in axes], dtype=dtype)
    return np.full_like(x, total.item(), dtype, shape=shape)


def einsum(*operands: Any, dtype: Any = None, **options: Any) -> Any:
    """Dask gives the result's type, and NumPy's options for layouts and casts."""
    subscripts, *arrays = operands
    return np.einsum(
        subscripts, *(x if dtype is None else x.astype(dtype, copy=False) for x in arrays)
    )


class Generator(Stream):
    """Serves Dask as both NumPy's bit generator and its RandomState. Each chunk gets its own."""

    def __init__(self, seed: Any = None) -> None:
        is_sequence = isinstance(seed, np.random.SeedSequence)
        self._seed_seq = seed if is_sequence else np.random.SeedSequence(seed)
        super().__init__(int(self._seed_seq.generate_state(1, np.uint64)[0]))

    def _draw(self, name: str, count: int, *parameters: Any) -> Any:
        if count == 0 and len(parameters) > 3 and not _dask.is_worker():
            shape, _, _, dtype, *_ = parameters
            return Placeholder(np.zeros(shape, _core.dtype(dtype)))
        return super()._draw(name, count, *parameters)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"arrayd's generator has no {name!r}; draw with the backend 'numpy', "
            "and then call to_backend('arrayd')"
        )

    def random(self, size: Any = None, dtype: Any = float, out: None = None) -> Any:  # type: ignore[override]
        return self.uniform(size=size, dtype=dtype)

    def standard_normal(self, size: Any = None, dtype: Any = float) -> Any:  # type: ignore[override]
        return self.normal(size=size, dtype=dtype)

    random_sample = random
    randint = Stream.integers


def create(name: str, *arguments: Any, **options: Any) -> Any:
    """Dask's constants are broadcast views, which they stay if one element is uploaded."""
    with dask.config.set({"array.backend": "numpy"}):
        if name != "arange" and options.get("meta") is None:
            options["meta"] = Placeholder(np.zeros(()))
        made = getattr(da, name)(*arguments, **options)
    return made.map_blocks(to_arrayd, meta=meta_like(made))


class Backend(backends.ArrayBackendEntrypoint):
    """For `to_backend("arrayd")` and the setting `array.backend`."""

    RandomState = default_bit_generator = Generator
    ones = staticmethod(partial(create, "ones"))
    zeros = staticmethod(partial(create, "zeros"))
    empty = staticmethod(partial(create, "zeros"))
    full = staticmethod(partial(create, "full"))
    arange = staticmethod(partial(create, "arange"))

    @classmethod
    def to_backend_dispatch(cls) -> Callable[[Any], Array]:
        return to_arrayd

    @classmethod
    def to_backend(cls, data: Any, **options: Any) -> Any:
        """It does not trust Dask's label, which can be wrong about some of the chunks."""
        return data.map_blocks(to_arrayd, meta=meta_like(data), **options)


for chunk_type in CHUNK_TYPES:
    da.register_chunk_type(chunk_type)
backends.array_creation_dispatch.register_backend("arrayd", Backend())

# The lookups that are not here fall back on NumPy's functions, which hand over to ours.
dispatch.to_numpy_dispatch.register(CHUNK_TYPES, np.asarray)
dispatch.einsum_lookup.register(CHUNK_TYPES, einsum)
dispatch.empty_lookup.register(CHUNK_TYPES, xp.empty)
dispatch.numel_lookup.register(CHUNK_TYPES, count)
dispatch.percentile_lookup.register(CHUNK_TYPES, backends.percentile)
sizeof.register(Array, _dask.size_of)
