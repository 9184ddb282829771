"""Arrays that outlive their session, under a name."""

from __future__ import annotations

from . import _core
from ._array import Array
from ._creation import asarray
from ._lazy import ArrayLike

__all__ = ["attach", "publish", "unpublish"]


def publish(name: str, x: ArrayLike, public: bool = False, persist: bool = False) -> None:
    """Gives the name to a snapshot of `x`, in the place of any array that had it.

    Other users may attach a `public` array, as "OWNER/NAME". With `persist` it is safely on the
    daemon's disk when the call returns, and survives a restart.
    """
    _core.publish(name, asarray(x), public, persist)


def attach(name: str, *, device: str | None = None) -> Array:
    """A read-only array that shares the memory of the published one, on each device.

    It stays as it is whatever becomes of the name. An unknown name raises KeyError.
    """
    return _core.attach(name, device)


def unpublish(name: str) -> None:
    """Removes the name, and its file if it was persisted. An unknown name raises KeyError."""
    _core.unpublish(name)
