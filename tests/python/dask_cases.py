"""Expressions that cover the common part of dask.array."""

import functools
import re

import dask.array as da
import numpy as np

VALUES = np.random.default_rng(0).standard_normal((12, 6))
GAPS = np.where(VALUES > 0.8, np.nan, VALUES)
NAMES = {
    "x": (VALUES, (5, 4)),
    "gaps": (GAPS, (5, 4)),
    "tall": (VALUES, (6, 6)),
    "wide": (VALUES.T, (6, 6)),
    "square": (VALUES.T @ VALUES, 3),
    "v": (VALUES[:, 0], 5),
    "i": ((abs(VALUES) * 3).astype(np.int32), (5, 4)),
    "k": (np.array([3, 0, 11, 7, 7]), 2),
    "f": (VALUES.astype(np.float32), (5, 4)),
    "z": (VALUES + 1j * VALUES[::-1], (5, 4)),
}

REDUCTIONS = "sum prod min max mean var std argmin argmax"
ALONG = "cumsum cumprod median"
UNARY = """abs negative sign exp exp2 expm1 log log2 log10 log1p sqrt cbrt square reciprocal sin cos
tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh floor ceil trunc rint fix fabs
isnan isinf isfinite signbit deg2rad rad2deg logical_not real imag conj angle isreal iscomplex
nan_to_num sinc isneginf isposinf""".split()
BINARY = """add subtract multiply divide floor_divide power float_power mod fmod maximum minimum
fmax fmin hypot arctan2 copysign nextafter logaddexp logaddexp2 greater equal logical_xor isclose
divmod""".split()

OTHERS = """
    x * 2 + 1 / x - x**2; (i << 1) & ~i; f * 2.5; x + VALUES; VALUES - x; x.astype("f4"); x.round(1)
    x + own(VALUES); own(VALUES) * x; np.add(own(VALUES), x); x.clip(-1, 1); np.exp(x)
    x - x.mean(0); (x > 0).any(0); (x > 0).all(); x.sum(0, keepdims=True, split_every=2)
    x.var(0, ddof=1); x.argmax(0, split_every=2); x.argmin(keepdims=True); v.argmax()
    da.moment(x, 3, 0); da.ptp(x, 0); da.cumsum(x); x.cumsum(0, method="blelloch"); i.cumsum(1)
    da.nancumsum(gaps, 0, method="blelloch"); da.count_nonzero(i, 0)
    da.average(x, 0, weights=abs(v)); x.trace(); da.allclose(x, x); da.topk(x, 2, 0); da.topk(v, -3)
    da.argtopk(x, 2, 0); da.percentile(v, [25, 50]); da.percentile(v, 40, "nearest")
    da.quantile(x, 0.3, 0); da.quantile(x, [0.3, 0.6], 1); da.nanquantile(gaps, 0.3, 0); da.cov(x)
    da.corrcoef(x); x[2:9, ::-2]; x[3]; x[3, 4]; x[None, ..., 1]; x[4:4]; x[[7, 0, 11, 7]]
    x[:, [5, 0]]; x[k]; x[VALUES[:, 0] > 0]; x[v > 0]; x[x > 0]; x.vindex[[0, 7, 3], [1, 5, 2]]
    x.blocks[1, 0]; da.take(x, [1, 9], 0); da.compress([True, False, True], x, 0)
    da.extract(x > 0, x); assigned(x, (slice(2, 7), 1), 5); assigned(x, [1, 8], x[0])
    assigned(x, x > 0, 0); da.where(x > 0, x, 0); da.where(x > 0, VALUES, x)
    da.select([x > 1, x < 0], [x, -x]); da.choose(i % 2, [x, -x]); da.isin(i, [1, 2]); da.isin(i, k)
    da.stack([x, x], 1); da.concatenate([x, x]); da.concatenate([x, f], 1)
    da.block([[x, x], [x, x]]); da.vstack([x, x]); da.hstack([v, v]); da.dstack([x, x])
    da.append(v, v); da.delete(x, [1, 2], 0); da.tile(x, 2); da.repeat(x, 2, 0); da.roll(x, 3, 0)
    da.flip(x, 0); x.reshape(3, 4, 6); x.ravel(); x.T; x[None].swapaxes(0, 2); x[None].squeeze()
    da.rot90(x); da.expand_dims(x, 1); da.broadcast_to(v, (3, 12)); da.atleast_3d(x)
    da.meshgrid(v, v); x.copy(); x.rechunk((3, 6)); x.rechunk((12, 1), method="tasks")
    x.shuffle([[3, 1], [0, 11]], 0); x.map_blocks(np.tanh); x.map_blocks(lambda b: b - b.max())
    da.map_blocks(np.add, x, f)
    da.apply_gufunc(lambda b: b.sum(-1), "(i)->()", tall, output_dtypes=float)
    da.coarsen(np.sum, tall, {0: 2}); da.diff(x, axis=0); da.ediff1d(v); da.ones_like(x)
    da.zeros_like(i); da.full_like(x, 3); da.arange(9, like=x._meta, chunks=4); da.triu(x)
    da.tril(x, 1); da.diag(v); da.diag(square); da.diagonal(x, 1); x @ x.T; x.T @ v; v @ v
    z.conj().T @ z; f @ f.T; x @ VALUES.T; x.dot(x.T); da.vdot(v, v)
    da.tensordot(x, x, ((0,), (0,))); da.tensordot(x, x); da.outer(v, v)
    da.einsum("ij,kj->ik", x, x); da.einsum("ij,i->", x, v, optimize=True); da.einsum("ii", square)
    da.einsum("ij->j", i, dtype=float); da.linalg.qr(tall); da.linalg.tsqr(tall)
    da.linalg.sfqr(wide); da.linalg.svd(tall); da.linalg.svd(wide); da.linalg.svd(x.rechunk(-1))
    da.linalg.svd_compressed(x, 2, seed=0)[1]; da.linalg.norm(x, axis=0)
    da.bincount(k, minlength=12); da.histogram(x, 4, (-2, 2))[0]; da.digitize(x, [-1, 0, 1])
    da.searchsorted(abs(v).cumsum(0), v); da.unique(i); da.unravel_index(k, (3, 4))
"""

CASES = [
    *(f"da.{name}(x)" for name in UNARY),
    *(f"da.{name}(x, x[::-1])" for name in BINARY),
    *(f"da.{name}(x, axis={axis})" for name in REDUCTIONS.split() for axis in (None, 0)),
    *(f"da.nan{name}(gaps, axis={axis})" for name in REDUCTIONS.split() for axis in (None, 1)),
    *(f"da.{name}(x, axis=0)" for name in ALONG.split()),
    *(f"da.nan{name}(gaps, axis=0)" for name in ALONG.split()),
    *(f"da.{name}({x}, axis=1)" for name in ("sum", "mean", "std") for x in "ifz"),
    *(
        f"x.map_overlap(lambda b: np.roll(b, 1, 0) - np.roll(b, -1, 1), 1, boundary={boundary!r})"
        for boundary in ("none", "periodic", "reflect", "nearest", 7)
    ),
    *(f"da.pad(x, 2, {mode!r})" for mode in "constant edge reflect symmetric wrap mean".split()),
    *(f"da.fft.{name}(tall)" for name in "fft ifft rfft irfft hfft ihfft fftshift".split()),
    *(f"da.fft.{name}(x.rechunk(-1))" for name in "fft2 ifftn rfft2 irfftn".split()),
    *(f"da.linalg.norm(tall, {order!r})" for order in (None, 1, 2, "nuc")),
    *re.split(r"[;\n]\s*", OTHERS.strip()),
]


def assigned(x, key, value):
    x = x.copy()
    x[key] = value
    return x


@functools.cache
def inputs(own):
    return {name: da.from_array(own(host), chunks) for name, (host, chunks) in NAMES.items()}


def built(case, own, names=None):
    """The case's Dask arrays. By default their inputs' chunks are what `own` makes."""
    names = names or inputs(own)
    result = eval(case, {**globals(), **names, "own": own})
    return list(result) if isinstance(result, tuple | list) else [result]
