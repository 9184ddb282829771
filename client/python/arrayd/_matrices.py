"""Transposes, triangles and diagonals. Matrices are the last two axes of an array."""

from __future__ import annotations

from . import _core
from ._array import Array
from ._lazy import ArrayLike

__all__ = ["adjoint", "diag", "matrix_transpose", "transpose_inplace", "tril", "triu"]


def matrix_transpose(x: ArrayLike, /) -> Array:
    """A view with the last two axes swapped."""
    return _core.call("matrix_transpose", x)


def adjoint(x: ArrayLike, /) -> Array:
    """The conjugate transpose, which is a view unless x is complex. matmul does not copy it."""
    return _core.call("adjoint", x)


def transpose_inplace(x: Array, /, conjugate: bool = False) -> None:
    """Replaces square matrices with their transposes, or their conjugate transposes."""
    if not isinstance(x, Array):
        raise TypeError(f"transpose_inplace: it needs an arrayd array, not {type(x).__name__}")
    _core.call("transpose_inplace", x, conjugate)


def triu(x: ArrayLike, /, k: int = 0, *, unit_diagonal: bool = False) -> Array:
    """Zeros below diagonal k. `unit_diagonal` puts ones on the main diagonal."""
    return _core.call("triu", x, k, unit_diagonal)


def tril(x: ArrayLike, /, k: int = 0, *, unit_diagonal: bool = False) -> Array:
    """Zeros above diagonal k. `unit_diagonal` puts ones on the main diagonal."""
    return _core.call("tril", x, k, unit_diagonal)


def diag(x: ArrayLike, /, k: int = 0) -> Array:
    """A matrix with the vector x on diagonal k, or a view of that diagonal of the matrix x."""
    return _core.call("diag", x, k)
