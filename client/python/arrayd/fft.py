"""Fourier transforms.

`norm` names the direction that is divided by the number of points: "backward" or "forward". With
"ortho", both are divided by its square root. Bool and integers compute in float64, and float16 in
float32.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from . import _core
from ._array import Array
from ._lazy import ArrayLike, DTypeLike

# fmt: off
__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift",
    "ihfft", "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]
# fmt: on

_Norm = Literal["backward", "ortho", "forward"] | None
_Integers = Sequence[int] | None


def fft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The transform along an axis, cropped or padded with zeros to n points."""
    return _core.call("fft", x, n, axis, norm)


def ifft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The inverse of fft."""
    return _core.call("ifft", x, n, axis, norm)


def rfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The first n // 2 + 1 terms of the fft of real numbers."""
    return _core.call("rfft", x, n, axis, norm)


def irfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The inverse of rfft. It gives n points: by default 2 for each term after the first."""
    return _core.call("irfft", x, n, axis, norm)


def hfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The real fft of a Hermitian signal given by its first half, with n as in irfft."""
    return _core.call("hfft", x, n, axis, norm)


def ihfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The inverse of hfft."""
    return _core.call("ihfft", x, n, axis, norm)


def fftn(
    x: ArrayLike, /, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward"
) -> Array:
    """fft along the axes: by default all, or the last len(s). In s, -1 is the axis's extent."""
    return _core.call("fftn", x, s, axes, norm)


def ifftn(
    x: ArrayLike, /, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward"
) -> Array:
    """The inverse of fftn."""
    return _core.call("ifftn", x, s, axes, norm)


def rfftn(
    x: ArrayLike, /, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward"
) -> Array:
    """rfft along the last of the axes, and fft along the others."""
    return _core.call("rfftn", x, s, axes, norm)


def irfftn(
    x: ArrayLike, /, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward"
) -> Array:
    """The inverse of rfftn."""
    return _core.call("irfftn", x, s, axes, norm)


def fft2(
    x: ArrayLike, /, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = "backward"
) -> Array:
    """fftn, by default along the last two axes."""
    return fftn(x, s, axes, norm)


def ifft2(
    x: ArrayLike, /, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = "backward"
) -> Array:
    """ifftn, by default along the last two axes."""
    return ifftn(x, s, axes, norm)


def rfft2(
    x: ArrayLike, /, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = "backward"
) -> Array:
    """rfftn, by default along the last two axes."""
    return rfftn(x, s, axes, norm)


def irfft2(
    x: ArrayLike, /, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = "backward"
) -> Array:
    """irfftn, by default along the last two axes."""
    return irfftn(x, s, axes, norm)


def fftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Array:
    """The frequency of each term of the fft of n points that are d apart."""
    return _core.call("fftfreq", n, d, dtype, device)


def rfftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Array:
    """The frequency of each term of the rfft of n points that are d apart."""
    return _core.call("rfftfreq", n, d, dtype, device)


def fftshift(x: ArrayLike, /, axes: int | _Integers = None) -> Array:
    """Rolls frequency 0 to the middle of the axes, by default all."""
    return _core.call("fftshift", x, axes)


def ifftshift(x: ArrayLike, /, axes: int | _Integers = None) -> Array:
    """The inverse of fftshift."""
    return _core.call("ifftshift", x, axes)
