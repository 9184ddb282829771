"""Puts off slow imports until they are needed. NumPy's takes far longer than all the rest.

The modules that `import arrayd` loads take `np` and the names in their annotations from here.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import atexit
import os
import sys

from . import _core

SUBMODULES = ("fft", "linalg", "random")
# The package takes their names when it lacks one. The last imports NumPy.
LATE_MODULES = ("_sorting", "_sets", "_gaps", "_formulas", "_dtypes")

package = vars(sys.modules["arrayd"])
loaded: dict[str, ModuleType] = {}

# A child would wait for ever for an import that another thread was in at the fork.
importing = _thread.RLock()
os.register_at_fork(
    before=importing.acquire, after_in_parent=importing.release, after_in_child=importing.release
)


def old_numpy_version() -> str | None:
    """If one that is too old has been imported. pip prevents that, but PYTHONPATH does not."""
    version: str | None = getattr(sys.modules.get("numpy"), "__version__", None)
    return version if version and version.startswith(("1.", "2.0.")) else None


def load(name: str) -> ModuleType:
    """Signals wait meanwhile: a handler could find half a module, or leave one by raising."""
    if name not in loaded:
        handled = [n for n in _signal.valid_signals() if callable(_signal.getsignal(n))]
        blocked = _signal.pthread_sigmask(_signal.SIG_BLOCK, ())
        try:
            _signal.pthread_sigmask(_signal.SIG_BLOCK, handled)
            with importing:
                try:
                    __import__(name)
                finally:
                    if found := old_numpy_version():
                        raise ImportError(f"arrayd needs NumPy 2.1 or later, and found {found}")
                loaded[name] = sys.modules[name]
        finally:
            _signal.pthread_sigmask(_signal.SIG_SETMASK, blocked)
    return loaded[name]


def has_numpy() -> bool:
    """Until then, no object is one of NumPy's."""
    return "numpy" in loaded or "numpy" in sys.modules


class StandIn:
    """For a module. Its first use puts the module in its place throughout the package."""

    def __init__(self, name: str, alias: str) -> None:
        self._name, self._alias = name, alias

    def __getattr__(self, attribute: str) -> Any:
        module = load(self._name)
        for name, user in sys.modules.copy().items():
            if name.startswith("arrayd.") and getattr(user, self._alias, None) is self:
                setattr(user, self._alias, module)
        return getattr(module, attribute)


class Hint(str):
    """The text that gives a name of `_hints`, which `typing.get_type_hints` evaluates in turn."""

    def __or__(self, other: object) -> Any:
        return eval(self) | other

    def __ror__(self, other: object) -> Any:
        return other | eval(self)

    def __getitem__(self, key: Any) -> Any:
        return str(self)[key] if isinstance(key, int) else eval(self)[key]


def take_names(module_name: str) -> None:
    module = load(f"arrayd.{module_name}")
    for name in module.__all__:
        package.setdefault(name, getattr(module, name))


def complete() -> list[str]:
    """Loads everything, and gives the package's names."""
    for name in LATE_MODULES:
        take_names(name)
    for name in (*SUBMODULES, "_records"):
        load(f"arrayd.{name}")
    return list(package)


def find(name: str) -> Any:
    """An attribute that the package lacks so far."""
    if name in SUBMODULES:
        return load(f"arrayd.{name}")
    if name == "__all__":  # there is none, so `import *` goes on to take what the package has
        complete()
    for module_name in () if name.startswith("_") else LATE_MODULES:
        take_names(module_name)
        if name in package:
            return package[name]
    raise package["_dispatch"].missing("arrayd", name)


@atexit.register
def prepare_for_finalizers() -> None:
    """Nothing can be imported once modules are being torn down."""
    if sys.modules.get("numpy") and not old_numpy_version():
        _core.dtype(bool)  # the extension looks up its objects
        # Defining a named tuple makes Python forget that it should die of the SIGINT.
        if getattr(sys, "last_type", None) is not KeyboardInterrupt:
            complete()


TYPE_CHECKING = False
if TYPE_CHECKING:
    import numpy

    from . import _records as _records
    from ._hints import *  # noqa: F403
    from ._hints import Any, ModuleType

    np = numpy
else:
    np = StandIn("numpy", "np")
    _records = StandIn("arrayd._records", "_records")

    def __getattr__(name):
        if not name[0].isupper():
            raise AttributeError(name)
        return Hint(f"__import__('arrayd._hints')._hints.{name}")
