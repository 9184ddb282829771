"""Linear algebra on matrices, or on stacks of them in the last two axes of an array.

Bool and integers compute in float64, and float16 in float32. A function that can raise LinAlgError
waits for its result, so that it raises at the call.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, overload

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import DTypeLike

from . import _core
from ._array import Array
from ._hints import ArrayLike
from ._matrices import matrix_transpose
from ._products import tensordot, vecdot
from ._views import matmul

# fmt: off
__all__ = [
    "LinAlgError", "cholesky", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh",
    "inv", "lstsq", "lu", "matmul", "matrix_norm", "matrix_power", "matrix_rank",
    "matrix_transpose", "norm", "outer", "pinv", "qr", "slogdet", "solve", "solve_triangular",
    "svd", "svdvals", "tensordot", "trace", "vecdot", "vector_norm",
]
# fmt: on


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def _checked(name: str, *parameters: object) -> Array:
    result = _core.call(name, *parameters)
    _core.eval(result)
    return result


def _checked_many(name: str, count: int, *parameters: object) -> tuple[Array, ...]:
    results = _core.call_many(name, count, *parameters)
    _core.eval(*results)
    return results


def _choice(function: str, name: str, value: object, choices: Sequence[object]) -> int:
    if value not in choices:
        raise ValueError(f"{function}: {name} is {value!r}, not one of {choices}")
    return choices.index(value)


def solve(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x with x1 @ x = x2, where x2 is one vector or matrices."""
    return _checked("solve", x1, x2)


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: Literal[0, 1, 2, "N", "T", "C"] = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
) -> Array:
    """Like solve, but reads only the upper or the lower triangle of a.

    `trans` solves with its transpose (1 or "T") or its conjugate transpose (2 or "C") instead.
    """
    if form := _choice("solve_triangular", "trans", trans, (0, 1, 2, "N", "T", "C")) % 3:
        a, lower = _core.call("matrix_transpose" if form == 1 else "adjoint", a), not lower
    return _checked("solve_triangular", a, b, lower, unit_diagonal)


def inv(x: ArrayLike, /) -> Array:
    """The inverse."""
    return _checked("inv", x)


def matrix_power(x: ArrayLike, n: int, /) -> Array:
    """x multiplied by itself n times, or its inverse if n is negative."""
    power = _core.call("matrix_power", x, n)
    if n < 0:
        _core.eval(power)
    return power


def det(x: ArrayLike, /) -> Array:
    """The determinant."""
    return _core.call("det", x)


def slogdet(x: ArrayLike, /) -> SlogdetResult:
    """The determinant's sign and the logarithm of its magnitude, which do not overflow."""
    return SlogdetResult(*_core.call_many("slogdet", 2, x))


def lu(a: ArrayLike, permute_l: bool = False, *, p_indices: bool = False) -> tuple[Array, ...]:
    """(P, L, U) with a = P @ L @ U, by partial pivoting.

    With `p_indices`, P is a vector and a = L[P] @ U. With `permute_l` it gives (P @ L, U).
    """
    p, lower, upper = _core.call_many("lu", 3, a, p_indices or permute_l)
    if permute_l:
        return _core.call("take_along_axis", lower, p[..., None], -2), upper
    return p, lower, upper


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> Array:
    """L with x = L @ L.H, or with `upper` its conjugate transpose. It reads only that triangle."""
    return _checked("cholesky", x, upper)


@overload
def qr(x: ArrayLike, /, mode: Literal["reduced", "complete"] = ...) -> QRResult: ...
@overload
def qr(x: ArrayLike, /, mode: Literal["r"]) -> Array: ...
def qr(x: ArrayLike, /, mode: str = "reduced") -> QRResult | Array:
    """(Q, R) with x = Q @ R. Mode "complete" makes Q square, and "r" gives R alone."""
    _choice("qr", "mode", mode, ("reduced", "complete", "r"))
    if mode == "r":
        return _core.call("qr_r", x)
    return QRResult(*_core.call_many("qr", 2, x, mode == "complete"))


def _is_upper(function: str, uplo: str) -> bool:
    return _choice(function, "UPLO", uplo.upper(), ("L", "U")) == 1


def eigh(x: ArrayLike, /, UPLO: str = "L") -> EigResult:
    """Ascending eigenvalues, and eigenvectors as columns, of a Hermitian matrix.

    It reads only the lower ("L") or the upper ("U") triangle.
    """
    return EigResult(*_checked_many("eigh", 2, x, _is_upper("eigh", UPLO)))


def eigvalsh(x: ArrayLike, /, UPLO: str = "L") -> Array:
    """The eigenvalues of eigh alone."""
    return _checked("eigvalsh", x, _is_upper("eigvalsh", UPLO))


def eig(x: ArrayLike, /) -> EigResult:
    """Eigenvalues, and right eigenvectors as columns of unit length. Both are always complex."""
    return EigResult(*_checked_many("eig", 2, x))


def eigvals(x: ArrayLike, /) -> Array:
    """The eigenvalues of eig alone."""
    return _checked("eigvals", x)


@overload
def svd(
    x: ArrayLike, /, full_matrices: bool = ..., compute_uv: Literal[True] = ...
) -> SVDResult: ...
@overload
def svd(x: ArrayLike, /, full_matrices: bool = ..., *, compute_uv: Literal[False]) -> Array: ...
def svd(x: ArrayLike, /, full_matrices: bool = True, compute_uv: bool = True) -> SVDResult | Array:
    """(U, S, Vh) with x = U @ diag(S) @ Vh and S descending; without `compute_uv`, S alone."""
    return SVDResult(*_checked_many("svd", 3, x, full_matrices)) if compute_uv else svdvals(x)


def svdvals(x: ArrayLike, /) -> Array:
    """The singular values, descending."""
    return _checked("svdvals", x)


def matrix_rank(
    x: ArrayLike, /, tol: ArrayLike | None = None, *, rtol: ArrayLike | None = None
) -> Array:
    """The number of singular values above `tol`, or else above `rtol` times the largest.

    `rtol` defaults to the larger extent of a matrix times the type's epsilon.
    """
    return _checked("matrix_rank", x, rtol, tol)


def pinv(
    x: ArrayLike, /, rcond: ArrayLike | None = None, *, rtol: ArrayLike | None = None
) -> Array:
    """The pseudo-inverse, with `rtol` as in matrix_rank. `rcond` is another name for it."""
    if rcond is not None and rtol is not None:
        raise ValueError("pinv: give rtol or rcond, not both")
    return _checked("pinv", x, rtol if rcond is None else rcond)


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | None = None
) -> tuple[Array, Array, Array, Array]:
    """(x, residuals, rank, singular values), where x is the least that minimises |a @ x - b|.

    `rcond` is the `rtol` of matrix_rank. As in NumPy, the residuals of a single matrix are empty
    unless it is tall and of full rank.
    """
    x, residuals, rank, values = _checked_many("lstsq", 4, a, b, rcond)
    if rank.ndim == 0:
        rows, columns = np.shape(a)
        if rows <= columns or int(rank) < columns:
            residuals = _core.call("zeros", 0, residuals.dtype, residuals.device)
    return x, residuals, rank, values


def vector_norm(
    x: ArrayLike,
    /,
    *,
    axis: int | Sequence[int] | None = None,
    keepdims: bool = False,
    ord: float = 2,
) -> Array:
    """sum(abs(x) ** ord) ** (1 / ord) over the axes, or its limit; order 0 counts the nonzeros."""
    return _core.call("vector_norm", x, axis, keepdims, ord)


def _norm(name: str, ord: float | str | None, *parameters: object) -> Array:
    order = (None, ord) if isinstance(ord, str) else (ord,)
    return (_checked if ord in (2, -2, "nuc") else _core.call)(name, *parameters, *order)


def matrix_norm(
    x: ArrayLike, /, *, keepdims: bool = False, ord: float | str | None = "fro"
) -> Array:
    """The Frobenius ("fro") or nuclear ("nuc") norm, or that of order ±1, ±2 or ±inf."""
    return _norm("matrix_norm", ord, x, keepdims)


def norm(
    x: ArrayLike,
    ord: float | str | None = None,
    axis: int | Sequence[int] | None = None,
    keepdims: bool = False,
) -> Array:
    """vector_norm over one axis or matrix_norm over two; by default the 2-norm of all elements."""
    return _norm("norm", ord, x, axis, keepdims)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """Cross products of the 3-vectors along an axis of each. The other axes broadcast."""
    return _core.call("cross", x1, x2, axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The matrix of each element of the vector x1 times each element of the vector x2."""
    if np.ndim(x1) != 1 or np.ndim(x2) != 1:
        raise ValueError(f"outer: shapes {np.shape(x1)} and {np.shape(x2)} are not both of vectors")
    return _core.call("outer", x1, x2)


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """A view of a diagonal. A positive offset is above the main one."""
    return _core.call("diagonal", x, offset)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of a diagonal."""
    return _core.call("trace", x, offset, dtype)
