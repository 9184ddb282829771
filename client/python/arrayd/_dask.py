"""What the package knows of Dask without importing it.

Dask's registries are filled as soon as both are imported, in either order. That covers a worker
too, which imports the package when it first unpickles an array or one of our functions.
"""

from __future__ import annotations

import _thread
import math
import sys

import arrayd as xp

from . import _core
from ._lazy import Any, Callable, ModuleType, NDArray

# Each module of Dask's, and ours that registers with it when it is imported.
PARTNERS = {"dask.array": "arrayd._dask_array", "distributed": "arrayd._dask_cluster"}

# A worker's plugin listens here, since Dask would blame the array for a transfer that fails.
on_lost_connection: list[Callable[[], object]] = []
# While a plugin runs a task, `failures` lists the errors that storing its result met.
task = _thread._local()


class Loader:
    """Runs a module's own loader, and then imports its partner."""

    def __init__(self, own: Any) -> None:
        self.own = own

    def __getattr__(self, name: str) -> Any:
        return getattr(self.own, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self.own
        self.own.exec_module(module)
        register(module.__name__)


class Finder:
    """Leaves the search to the other finders."""

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> Any:
        if name not in PARTNERS:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec: Any = hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
            if spec:
                spec.loader = spec.loader and Loader(spec.loader)
                return spec
        return None


def register(name: str) -> None:
    """A release of Dask that we do not fit must not stop programs that use the two apart."""
    try:
        __import__(PARTNERS[name])
    except ImportError as error:
        message = f"arrayd's arrays will not work with this release of {name}: {error}"
        __import__("warnings").warn(message, RuntimeWarning, stacklevel=2)


def register_on_import() -> None:
    sys.meta_path.insert(0, Finder())
    for name in PARTNERS:
        if sys.modules.get(name):
            register(name)


def has_any(class_name: str) -> bool:
    """Whether this process has an instance of that class of `distributed`."""
    kind = getattr(sys.modules.get("distributed"), class_name, None)
    return bool(getattr(kind, "_instances", ()))


def is_worker() -> bool:
    return has_any("Worker")


def has_daemon() -> bool:
    """Whether this process has a session, or is meant to open one."""
    return _core.is_connected() or is_worker()


def is_scheduler() -> bool:
    """Whether this process only passes arrays on."""
    return has_any("Scheduler") and not has_any("Client") and not is_worker()


def watched(transfer: Callable[[Any], Any], x: Any) -> Any:
    try:
        return transfer(x)
    except ConnectionError:
        for listener in on_lost_connection.copy():
            listener()
        raise


def download(x: xp.Array) -> Any:
    return watched(xp.Array.get, x)


def stored(host: NDArray[Any]) -> xp.Array:
    x = xp.asarray(host)
    _core.eval(x)
    return x


def upload(host: NDArray[Any]) -> Any:
    """To this process's device. It waits, since Dask may then drop the only other copy."""
    try:
        return watched(stored, host)
    except MemoryError:  # garbage has been collected since, but a failed upload stays so
        return watched(stored, host)


def token(host: NDArray[Any]) -> object:
    """Arrays can be written, so only their values identify them."""
    from dask.tokenize import normalize_token

    return "arrayd", normalize_token(host)


def size_of(x: xp.Array) -> int:
    """A worker asks this of each task's result, on the task's thread, and so it is stored then.

    Left pending, it would hold on to its inputs, and Dask would have the wrong task's time and
    memory. Dask ignores errors here. One stays with the array, and a plugin raises it at once.
    """
    state = getattr(sys.modules.get("distributed.utils"), "thread_state", None)
    if hasattr(state, "execution_state"):
        try:
            _core.eval(x)
        except Exception as error:
            getattr(task, "failures", []).append(error)
    axes = zip(x.shape, x.strides, strict=True)
    return x.itemsize * math.prod(extent if step else min(extent, 1) for extent, step in axes)
