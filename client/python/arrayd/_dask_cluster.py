"""Registers how arrays travel between the processes of `dask.distributed`, and to its disks."""

# mypy: allow-untyped-calls

from __future__ import annotations

from typing import Any

from dask.core import flatten
from dask.sizeof import sizeof
from distributed.protocol.numpy import deserialize_numpy_ndarray, serialize_numpy_ndarray
from distributed.protocol.serialize import dask_deserialize, dask_serialize
from distributed.shuffle import _core as shuffle
from distributed.shuffle._core import _mean_shard_size

from . import _dask
from ._array import Array, unpickle


def serialize(x: Array, context: Any = None) -> Any:
    """The one frame is the buffer that the download filled."""
    return serialize_numpy_ndarray(_dask.download(x), context)


def deserialize(header: Any, frames: Any) -> Any:
    """The upload reads the frame where it arrived."""
    return unpickle(deserialize_numpy_ndarray(header, frames), None)


def mean_shard_size(shards: Any) -> int:
    """Rechunking by "p2p" measures parts through `memoryview`, and has no registry for others."""
    sizes = [x.nbytes for x in flatten(shards, container=(tuple, list)) if isinstance(x, Array)]
    return sum(sizes) // len(sizes) if sizes else _mean_shard_size(shards)


shuffle._mean_shard_size = mean_shard_size
dask_serialize.register(Array, serialize)
dask_deserialize.register(Array, deserialize)
sizeof.register(Array, _dask.size_of)
