"""Runs NumPy's own functions in the daemon when they are given its arrays.

One that the package lacks is a TypeError. Running it on the host would hide a download.
"""

from __future__ import annotations

import sys

import arrayd as xp

from . import _core
from ._lazy import Any, Callable, Sequence, np

SCIPY_UFUNCS = {"erf": "erf", "erfc": "erfc", "expit": "sigmoid", "gammaln": "lgamma"}

UFUNC_METHODS = {
    ("add", "reduce"): "sum",
    ("multiply", "reduce"): "prod",
    ("maximum", "reduce"): "max",
    ("minimum", "reduce"): "min",
    ("logical_and", "reduce"): "all",
    ("logical_or", "reduce"): "any",
    ("add", "accumulate"): "cumsum",
    ("multiply", "accumulate"): "cumprod",
}

# NumPy's keywords for parameters that have another name here.
KEYWORDS = {"a_min": "min", "a_max": "max", "reps": "repetitions"}


def unsupported(name: str) -> TypeError:
    return TypeError(f"arrayd has no {name}; to run it on the host, pass numpy.asarray(x)")


def missing(module: str, name: str) -> AttributeError:
    advice = f"; numpy.{name} runs on the host, where x.get() takes an array"
    is_numpys = not name.startswith("_") and name in np.__all__
    return AttributeError(f"module {module!r} has no attribute {name!r}" + advice * is_numpys)


def own_name(ufunc: np.ufunc) -> str | None:
    name = ufunc.__name__
    if getattr(np, name, None) is ufunc:
        return name
    is_scipys = getattr(sys.modules.get("scipy.special"), name, None) is ufunc
    return SCIPY_UFUNCS.get(name) if is_scipys else None


def is_foreign(operand: Any) -> bool:
    """Whether it belongs to a library that may know better, such as Dask."""
    is_known = isinstance(operand, xp.Array | np.ndarray | np.generic)
    return not is_known and hasattr(operand, "__array_ufunc__")


def in_type(
    function: Callable[..., Any], inputs: Sequence[Any], dtype: Any = None, **options: Any
) -> Any:
    if dtype is None:
        return function(*inputs, **options)
    device = next((x.device for x in inputs if isinstance(x, xp.Array)), None)
    if _core.dtype(dtype).kind != "b":  # a comparison's type is that of its result alone
        for x in inputs:
            own = xp.result_type(x, dtype) if np.isscalar(x) else xp.asarray(x).dtype
            if not np.can_cast(own, dtype, "same_kind"):
                raise TypeError(
                    f"{function.__name__}: {own} needs astype to become {np.dtype(dtype)}"
                )
        inputs = [xp.asarray(x, dtype, device=device) for x in inputs]
    result = function(*inputs, **options)
    if not np.can_cast(result.dtype, dtype, "same_kind"):
        raise TypeError(f"{function.__name__}: it gives {result.dtype}, not {np.dtype(dtype)}")
    return result.astype(dtype, copy=False)


def store_where(result: xp.Array, out: xp.Array | None, where: Any) -> xp.Array:
    """Elements that `where` leaves out keep their value, which without `out` is 0."""
    if out is None:
        return result if where is True else xp.where(where, result, xp.zeros_like(result))
    result = xp.broadcast_to(result, out.shape)
    if where is not True:  # in the type of `out`, so that promotion cannot round what is kept
        result = xp.where(where, _core.store(result, xp.empty_like(out)), out)
    return _core.store(result, out)


def with_options(
    name: str, arity: int, values: tuple[Any, ...], keywords: tuple[str, ...]
) -> xp.Array:
    """An elementwise call with more keywords than `out`. Their values end `values`."""
    names = keywords if len(values) == arity + len(keywords) else ("out", *keywords)
    options = dict(zip(names, values[arity:], strict=True))
    if len(options) < len(names):
        raise TypeError(f"{name}: `out` is given twice")
    if unknown := options.keys() - {"out", "where", "dtype"}:
        raise TypeError(f"{name} takes `out`, `where` and `dtype`, not `{min(unknown)}`")
    result = in_type(getattr(_core, name), values[:arity], options.get("dtype"))
    return store_where(result, options.get("out"), options.get("where", True))


def apply(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    name = own_name(ufunc) or ""
    if (name, method) in UFUNC_METHODS:
        return getattr(xp, UFUNC_METHODS[name, method])(*inputs, **{"axis": 0, **options})
    if method not in ("__call__", "outer") or not hasattr(xp, name):
        raise unsupported(ufunc.__name__ + ("" if method == "__call__" else f".{method}"))
    function = getattr(xp, name)
    if method == "outer":
        first = inputs[0] if hasattr(inputs[0], "ndim") else np.asarray(inputs[0])
        inputs = first[(..., *[None] * np.ndim(inputs[1]))], inputs[1]
    return in_type(function, inputs, **options)


def run_ufunc(
    ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    outs = options.pop("out", ())
    if any(map(is_foreign, inputs + outs)):
        return NotImplemented
    is_elementwise = method == "__call__" and ufunc.signature is None
    where = options.pop("where", True) if is_elementwise or options.get("where") is True else True
    if unknown := options.keys() & {"where", "initial", "casting", "signature"}:
        raise unsupported(f"{ufunc.__name__} with `{min(unknown)}`")
    if len(outs) > 1:
        raise unsupported(f"{ufunc.__name__} with `out`")
    result = apply(ufunc, method, inputs, options)
    out = outs[0] if outs else None
    if out is None or isinstance(out, xp.Array):
        return store_where(result, out, where) if is_elementwise else _core.store(result, out)
    np.copyto(out, result.get(), where=np.asarray(where))  # `host += x` wants it on the host
    return out


def angle(z: Any, deg: bool = False) -> xp.Array:
    """NumPy's second parameter is not `out`."""
    return xp.rad2deg(xp.angle(z)) if deg else xp.angle(z)


def run_function(
    function: Callable[..., Any],
    types: Sequence[type],
    arguments: tuple[Any, ...],
    options: dict[str, Any],
) -> Any:
    if not all(issubclass(kind, xp.Array | np.ndarray) for kind in types):
        return NotImplemented
    name = function.__name__
    namespaces = {"numpy": xp, "numpy.linalg": xp.linalg, "numpy.fft": xp.fft}
    own = angle if name == "angle" else getattr(namespaces.get(function.__module__), name, None)
    if own is None:
        raise unsupported(f"{function.__module__}.{name}")
    if options.get("order") == "C":
        del options["order"]
    return own(*arguments, **{KEYWORDS.get(key, key): value for key, value in options.items()})
