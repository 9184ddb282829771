"""Functions of each element. Most are the extension's own, so that calling them runs no Python."""

from __future__ import annotations

from . import _core
from ._array import Array
from ._core import (
    abs,
    acos,
    acosh,
    add,
    angle,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    bitwise_and,
    bitwise_invert,
    bitwise_left_shift,
    bitwise_or,
    bitwise_right_shift,
    bitwise_xor,
    cbrt,
    ceil,
    conj,
    copysign,
    cos,
    cosh,
    divide,
    equal,
    erf,
    erfc,
    exp,
    expm1,
    floor,
    floor_divide,
    greater,
    greater_equal,
    hypot,
    imag,
    isfinite,
    isinf,
    isnan,
    less,
    less_equal,
    lgamma,
    log,
    log1p,
    log2,
    log10,
    logaddexp,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
    maximum,
    minimum,
    multiply,
    negative,
    nextafter,
    not_equal,
    positive,
    pow,
    real,
    reciprocal,
    remainder,
    rsqrt,
    sigmoid,
    sign,
    signbit,
    sin,
    sinh,
    sqrt,
    square,
    subtract,
    tan,
    tanh,
    trunc,
)
from ._creation import asarray
from ._lazy import TYPE_CHECKING, ArrayLike

if TYPE_CHECKING:
    from typing import overload

# fmt: off
__all__ = [
    "abs", "acos", "acosh", "add", "angle", "asin", "asinh", "atan", "atan2", "atanh",
    "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_or", "bitwise_right_shift",
    "bitwise_xor", "cbrt", "ceil", "clip", "conj", "copysign", "cos", "cosh", "divide", "equal",
    "erf", "erfc", "exp", "expm1", "floor", "floor_divide", "greater", "greater_equal", "hypot",
    "imag", "isfinite", "isinf", "isnan", "less", "less_equal", "lgamma", "log", "log10", "log1p",
    "log2", "logaddexp", "logical_and", "logical_not", "logical_or", "logical_xor", "maximum",
    "minimum", "multiply", "negative", "nextafter", "not_equal", "positive", "pow", "real",
    "reciprocal", "remainder", "round", "rsqrt", "sigmoid", "sign", "signbit", "sin", "sinh",
    "sqrt", "square", "subtract", "tan", "tanh", "trunc", "where",
]
# fmt: on


def round(x: ArrayLike, /, decimals: int = 0, out: Array | None = None) -> Array:
    """The nearest number with this many decimals, with halves to the even one."""
    if decimals == 0:
        return _core.round(x, out)
    x = asarray(x)
    is_integer = "int" in x._dtype_name
    scale = 10.0 ** (decimals if decimals > 0 else -decimals)
    if decimals > 0:
        return positive(x, out) if is_integer else divide(_core.round(x * scale), scale, out)
    rounded = _core.round(x / scale) * scale
    return _core.store(rounded.astype(x.dtype) if is_integer else rounded, out)


def clip(
    x: ArrayLike,
    /,
    min: ArrayLike | None = None,
    max: ArrayLike | None = None,
    out: Array | None = None,
) -> Array:
    """`x` within the bounds. None is no bound."""
    return _core.store(_core.call("clip", x, min, max), out)


if TYPE_CHECKING:

    @overload
    def where(condition: ArrayLike, /) -> tuple[Array, ...]: ...
    @overload
    def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> Array: ...


def where(
    condition: ArrayLike, x1: ArrayLike | None = None, x2: ArrayLike | None = None, /
) -> Array | tuple[Array, ...]:
    """`x1` where the condition holds, else `x2`. Without them, `nonzero(condition)`."""
    if x1 is None and x2 is None:
        return asarray(condition).nonzero()
    return _core.call("where", condition, x1, x2)
