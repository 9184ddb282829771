"""Arrays as text, by NumPy's print options. Only the elements that are shown are fetched."""

from __future__ import annotations

import sys

from ._lazy import TYPE_CHECKING, np

if TYPE_CHECKING:
    from ._array import Array


def is_summarised(x: Array) -> bool:
    return x.ndim > 0 and x.size > np.get_printoptions()["threshold"]


def elements(x: Array, separator: str, prefix: str) -> str:
    if not is_summarised(x):
        return np.array2string(x.get(), separator=separator, prefix=prefix, threshold=sys.maxsize)
    edge = max(np.get_printoptions()["edgeitems"], 1)
    places = [np.r_[:edge, n - edge : n] if n > 2 * edge else np.arange(n) for n in x.shape]
    shown = x[np.ix_(*places)].get()
    for axis, extent in enumerate(x.shape):
        if extent > 2 * edge:  # NumPy writes "..." only in the place of something
            shown = np.insert(shown, edge, 0, axis)
    return np.array2string(shown, separator=separator, prefix=prefix, threshold=0, edgeitems=edge)


def text(x: Array) -> str:
    return str(x.get()) if x.ndim == 0 else elements(x, " ", "")


def representation(x: Array) -> str:
    hides_shape = is_summarised(x) or (x.size == 0 and x.ndim > 1)
    shape = f"shape={x.shape}, " if hides_shape else ""
    return f"Array({elements(x, ', ', 'Array(')}, {shape}dtype={x.dtype}, device={x.device!r})"
