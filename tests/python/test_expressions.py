"""Code that must mean what it means in NumPy. The names are those of expectations.inputs."""

import numpy as np
import pytest
from expectations import assert_agrees, lines, run

pytestmark = pytest.mark.usefixtures("xp")

OPERATORS = lines("""
    -x, +x, abs(z), ~v
    x + 1, 1 - x, m * 0.5, 3 / m, v // 2, 7 % v[:1], m ** 2, 2 ** abs(v)
    divmod(v, 2), divmod(9, m[1])
    v & 6, 6 | v, v ^ v[::-1], v << 2, 256 >> abs(v)
    v < 1, v <= 1, 1 > v, v >= 1, v == 3, v != 3
    m @ m, m @ [1, 2, 3], [1, 2, 3] @ m, np.eye(3) @ m
    xp.where(m > 0, m, 10**30), xp.clip(x, -10**30, 1)
    v + True, v + 1.5, m + 1j, m + 2**70, v / 2**70, v < 2**70, v > -2**70
    xp.asarray([2**64 - 1], dtype=xp.uint64) == 2**64, xp.zeros(1, xp.uint64) + (2**64 - 1)
    m * np.float64(2), np.float64(2) * m, m * np.float16(2), v + np.int64(1), np.uint8(1) + v
    m + np.complex128(1j), v + np.array(1.5, np.float32), v & np.True_
    m + [1, 2, 3], (1, 2, 3) - m, m * range(3), np.ones((2, 1, 1), ">f4") + m
    y = m; m += 1; m *= [1, 2, 3]; m /= np.float64(2); m **= 2; m -= m.T; y is m, y
    y = v[1:]; v //= 2; v %= 3; v <<= 3; v >>= 1; v |= 1; v &= 5; v ^= 2; y
    y = m; m @= m; y is m, y
    y = xp.exp(x, out=x); y is x, x
    xp.add(v[:3], 1, m), xp.multiply(m[0], 2, out=m[::-1]), xp.clip(m, 0, 3, out=m)
    xp.sqrt(4), xp.add(1, 2.5), xp.maximum([1, 5], 3), xp.where(True, 1, 2.0), xp.where(v)
    xp.round(x / 3, 2), xp.round(v * 7, -1), xp.round(v, 1), xp.round(x)
    x == None, v != None, None == z, (v > 0) == None, None in v
    xp.clip(v.astype("u1"), v * 100, 1000), xp.clip(m, x[0, :, :3], None), v.clip(0, 2.5)
""")

READS = lines("""
    x[1], x[-1, 2], x[1, 2, 3], x[()], x[...], s[()], s[...], s[None]
    x[:, ::-1, 1::2], x[..., None, 0], x[5:], x[-2**70:2**70], x[::-2**70], v[:-2**63]
    x[np.int8(1), np.uint64(2)], x[xp.asarray(1)], v[xp.asarray(1):xp.asarray(4)], x[np.array(1)]
    x[[1, 0, -1]], x[:, (0, 2)], x[..., range(2)], x[[]], x[[[0], [1]], [0, 2]]
    x[[0, 1], :, [3, -4]], x[1, :, [0, 1]], x[None, ..., [3]], x[:, np.array([2], ">u2")]
    x[xp.asarray([1, 0]), [0, 2]], v[[xp.argmax(v), 1]], x[..., xp.asarray([[1, 2]], "u1")]
    x[x > 0], x[:, [True, False, True]], x[x[..., 0] > 0, [3]], x[np.ones((2, 3), bool), 1:]
    xp.take(np.arange(5), abs(v))
    x[True], x[False], x[np.True_, 0], s[s > 0], x[0, True, [2]]
    y = x[1, 2, 3]; w = x[[0]]; x[...] = 0; y, w
""")

WRITES = lines("""
    x[1] = 9; x[0, :, ::-2] = [1, 2]; x[0, 0, 0] = np.float32(4); x
    v[[0, 0, -1]] = [7, 8, 9.5]; v
    x[x > 0] = 0; x[x < -1] = x[x < -1] * 2; x
    x[:, [True, False, True], 1] = np.arange(2); x
    m[range(3), range(3)] += 10; m
    m.T[0] = v[:3]; m.reshape(-1)[::4] = -1; m[1:] = m[:-1]; m
    s[()] = 1; s[...] += 2; s
    m.fill(2); v.sort(); x.real[0] = 1; m, v, x
    xp.copyto(m, [1, 2, 3]); xp.copyto(v, 4); m, v
    m[:, 0].ravel()[0] = 9; xp.ravel(v[::-1])[0] = 9; x[1].ravel()[0] = 9; m, v, x
    y = xp.zeros(2, xp.uint64); y[:] = [2**63 + 1, 1]; m[0] = (s, 1, v[0]); y, m
    y = xp.fft.ifft(x).real; y /= 4; w = (z * 2)[0].imag; w[0] = 1; y, w
    y = xp.fft.ifft2(x).real[0]; w = xp.fft.ifft(x)[:1].real; w += 1; y, w
    m.flat[::4] += 1; m.T.flat[[1, 2]] = 0; v.view()[0] = 8; m.T.ravel("F")[8] = 5; m, v
    y = xp.zeros((2, 3), order="F"); y.ravel("F")[1] = 1; y.ravel()[0] = 2; y
""")

METHODS = lines("""
    x.shape, x.ndim, x.size, x.dtype, x.itemsize, x.nbytes, x[:, ::-2].strides, len(x)
    x.T, x.mT, z.real, z.imag, m.imag, z.conj(), (v > 0).conjugate()
    x.sum(), x.sum(1), x.sum((0, 2), keepdims=True), v.sum(dtype=xp.int8), v.prod(), x.mean(-1)
    v.mean(dtype=xp.float32), x.var(0, ddof=1), x.std(), x.min(), x.max(0), v.any(), v.all()
    x.argmin(), x.argmax(1), m.sum(0, out=m[0]), x.cumsum(), m.cumprod(1), m.trace(), x.diagonal(1)
    x.reshape(4, 6), x.reshape((-1,)), x.T.ravel(), x.flatten(), x[:1].squeeze(), x.swapaxes(0, -1)
    x.transpose(), x.transpose(1, 0, 2), x.transpose((2, 0, 1)), x.reshape(xp.asarray([6, 4]))
    x.astype(int), x.astype("f4"), x.astype(float, copy=False) is x, x.astype(float) is x
    y = m.copy(); w = m.flatten(); m += 1; y, w
    m.dot(m[0]), m.clip(0, 3), m.clip(max=1), x.round(), v.nonzero(), m.take([0, 8]), v.repeat(2)
    m.argsort(), x.tolist(), s.tolist(), v.tobytes(), s.item(), x.item(-2), x.item(1, 2, 3)
    bool(s), int(s), float(v[0]), complex(z[0, 0]), [4, 5][v[-1]], round(s + 0), round(s / 3, 1)
    list(m), list(reversed(v)), 3 in v, 9 in v, f"{s:.2f} {v[0]:03d} {s} {v}"
    x.ravel("F"), x.flatten("F"), x.reshape(4, -1, order="F"), xp.reshape(m, 9, order="F")
    y = xp.zeros((2, 3), int, "F"); y, xp.array(v, order="C"), v.astype(float, order="F")
    [(y.flags.c_contiguous, y.flags["F_CONTIGUOUS"]) for y in (m, m.T, m[:, 1], v, x[:0])]
    m.flags.writeable, xp.broadcast_to(v, (2, 5)).flags.writeable, list(m.T.flat), x.flat[5]
    v.argsort(kind="stable"), xp.argsort(v, kind="mergesort"), v.sort(kind="heapsort"), v
    m.T.flat == 4, m.flat != 0
    xp.ones((2, 3), order="F").strides, m.copy("F").strides, xp.array(m, order="F").strides
    xp.asarray(m.T, order="C").strides, m.astype(int, "F").strides, xp.asarray(m, order="C") is m
""")

CREATION = lines("""
    xp.zeros(3), xp.ones((2, 0), int), xp.full([2], 7), xp.full(2, np.float32(1)), xp.full(2, s)
    xp.full((2, 3), [1, 2, 3], float), xp.full(1, 2**70, float), xp.full((), True), xp.full(1, 1j)
    xp.zeros_like(v), xp.ones_like(m, bool), xp.full_like(v, 2.9), xp.zeros_like(m, shape=2)
    xp.ones_like([1.5]), xp.zeros_like(np.ones(2, ">i2"), np.int16), xp.empty_like(z).shape
    xp.arange(4), xp.arange(1, 2, 0.25), xp.arange(np.int8(5), 0, -2, xp.int8), xp.arange(v[0])
    xp.linspace(0, 1, 5), xp.linspace(0, 1j, 4, False), xp.eye(2, 3, 1), xp.identity(2, int)
    xp.asarray(1), xp.asarray([[1, 2.5]]), xp.asarray([]), xp.asarray(range(2), "u1")
    xp.asarray(x) is x, xp.asarray(x, float) is x, xp.array(x) is x, xp.array(v, ndmin=3)
    xp.asarray([v, v * 2]), xp.asarray([[s, 1], (2, v[0])]), xp.asarray([m[0], [1, 2, 3]], "f2")
    xp.asarray(memoryview(b"ab")), xp.from_dlpack(np.arange(6)[::2]), xp.asarray(np.longlong(3))
""")

FUNCTIONS = lines("""
    xp.sin(x), xp.arctan2(x, 2), xp.power(v, 2), xp.absolute(z), xp.invert(v), xp.mod(v, 2)
    xp.arcsin(m / 9), xp.true_divide(v, 2), xp.left_shift(v, 1), xp.conjugate(z), xp.matmul(m, m)
    xp.fabs(v), xp.rint(x), xp.deg2rad(m), xp.rad2deg(v), xp.real(z), xp.angle(z)
    xp.sum(x, 0), xp.amax(x, axis=1), xp.amin(x), xp.std(x, ddof=1), xp.ptp(x, 1), xp.median(x)
    xp.cumsum(x), xp.cumsum(x, 1), xp.cumprod(v), xp.diff(x, 2, 1), xp.count_nonzero(m, 0)
    xp.concatenate([m, m], 1), xp.concatenate((m, np.ones((1, 3))), dtype="f4"), xp.append(m, 1)
    xp.stack([v, v], 1), xp.vstack([v, v]), xp.hstack([v, 1]), xp.hstack([m, m])
    xp.column_stack([m, m[0]]), xp.split(x, 2, -1), xp.split(v, [1, 4]), xp.roll(x, 1, 2)
    xp.transpose(x), xp.transpose(x, (1, 0, 2)), xp.ravel(m), xp.flip(x, 1), xp.squeeze(x[:1])
    xp.expand_dims(v, 0), xp.broadcast_to(v, (2, 5)), xp.atleast_1d(s), xp.atleast_2d(v)
    xp.diagonal(x, 0, 2, 0), xp.trace(x), xp.vdot(z, z), xp.copy(m), xp.repeat(m, 2, 0)
    xp.take(x, [2, -1], 1), xp.take_along_axis(m, xp.argsort(m), 1)
    xp.sort(m, 0), xp.searchsorted(xp.sort(v), v, "right"), xp.flatnonzero(m), xp.argwhere(m > 2)
    xp.unique(v), xp.unique(v, True, True, True), xp.unique(x, return_counts=True)
    y = xp.asarray([np.nan, 1, np.nan, 0]); xp.unique(y), xp.unique(y, True, True, True)
    xp.nan_to_num(v / 0), xp.nan_to_num(m / 0, nan=1, posinf=2, neginf=3), xp.nan_to_num(z)
    xp.array_equal(m, m), xp.array_equal(m, v), xp.array_equal(v / 0, v / 0, equal_nan=True)
    xp.shape(x), xp.ndim(x), xp.size(x), xp.size(x, 1), xp.iscomplexobj(z), xp.isrealobj(z)
    xp.may_share_memory(x, x[0]), xp.may_share_memory(x, x + 0), xp.allclose(x, x)
    xp.result_type(v, 1.0), xp.result_type(m, v, xp.int8), xp.can_cast(v.dtype, xp.float32)
    xp.linalg.inv(m), xp.linalg.norm(x), xp.fft.fftshift(v), xp.dot(m, m), xp.where(m > 0, m, 0)
    xp.divide(1, m, out=xp.zeros_like(m), where=m != 0), xp.negative(v, v, where=v > 0)
    xp.multiply(v, 20000, dtype=int), xp.sqrt(abs(v), dtype=float)
    y = xp.asarray([2**60 + 1] * 5); xp.add(v, 1, y, where=v > 0); y
    xp.copyto(m, 0, where=m < 0); m
    xp.histogram(x, v[0])
    xp.average(x), xp.average(v, weights=v + 3), xp.average(x, 1, m[1], keepdims=True)
    xp.nanvar(xp.where(x > 3, np.nan, x), 1, ddof=1), xp.nanstd(v), xp.nanstd(z, keepdims=True)
    xp.quantile(x, 0.3), xp.quantile(x, [0, 0.4, 1], (2, 0), keepdims=True), xp.quantile(s, 0.5)
    xp.percentile(v, [25, 90]), xp.percentile(m, 30, -1), xp.quantile(m / m, 0.1, 0)
    [xp.quantile(m, [0.25, 0.4, 1], 1, method=how) for how in ("lower", "higher", "nearest")]
    xp.quantile(v, 0.6, method="midpoint"), xp.percentile(v, [10, 90], method="lower")
    g = xp.where(x > 1, np.nan, x); xp.nanprod(g, 1), xp.nancumsum(g), xp.nancumprod(g, 2)
    g = xp.where(x > -1, np.nan, x); xp.nanargmin(g), xp.nanargmax(g, keepdims=True)
    g = xp.where(x > 2, np.nan, x); xp.nanmedian(g, 1), xp.nanquantile(g, [0.2, 1], (0, 2))
    xp.nanpercentile(m / m, 30, 0, keepdims=True), xp.nanmedian(v), xp.nanprod(v), xp.nanargmin(v)
    xp.exp2(m), xp.exp2(v), xp.fix(x), xp.sinc(x), xp.sinc(v * 1.0), xp.isreal(z), xp.iscomplex(v)
    xp.fmax(m / m, -m), xp.fmin(2, m / m), xp.fmin(v, 1), xp.float_power(v, 2), xp.float_power(z, 2)
    xp.fmod(x, -2), xp.fmod(m, m.T), xp.fmod(v, -2), xp.fmod(v, v[::-1]), xp.fmod(x, np.inf)
    xp.logaddexp2(x, 1), xp.logaddexp2(m * np.inf, m.T * np.inf), xp.logaddexp2(x + 2000, 2000)
    xp.select([m > 3, m > 0], [m, 9]), xp.select([v > 0], [v], 0.5), xp.choose(abs(v) % 2, [v, 7])
    xp.digitize(x, [-1.5, 0, 2.5]), xp.digitize(v, [3, 0], True), xp.digitize(v, [3, 0])
    xp.interp(x, [-2, 0.5, 0.5, 3], [1, 5, 6, -2]), xp.interp(m / m, [1], [4])
    xp.partition(v, 2)[2], v[xp.argpartition(v, -1)[-1]], xp.partition(x, 0, 1)[:, 0]
    xp.ravel_multi_index((abs(v), 1), (4, 3)), xp.isin(v, [0, 1], assume_unique=False)
    xp.cov(m), xp.cov(v), xp.cov(v, v * v, bias=True), xp.cov(x[0], rowvar=False, ddof=2)
    xp.cov(z), xp.corrcoef(m), xp.corrcoef(v, v * v), xp.corrcoef(x[0], rowvar=False)
    xp.flipud(m), xp.fliplr(x), xp.array_split(v, 3), xp.array_split(x, [1], -1)
    xp.fill_diagonal(m[:2], 9), xp.fill_diagonal(x[0], [1, 2, 3]), m, x
    xp.unravel_index(x.argmax(), x.shape), xp.unravel_index(abs(v), (2, 2))
    x[xp.ix_(v[3:] // 3, m[0] != 0, [2])], xp.logspace(0, 2, 4, base=2) * s
    xp.degrees(m), xp.radians(v), xp.isscalar(1.0), xp.isscalar(v)
""")

# These have no counterpart among the package's names.
ONLY_THROUGH_NUMPY = lines("""
    np.angle(z, True), np.angle(z, deg=False)
    np.add.reduce(x), np.maximum.reduce(x, 1), np.multiply.accumulate(m), np.subtract.outer(v, m)
    np.multiply.outer([1, 2], v), np.add(v, 1, dtype="f4"), np.less(x, 0.2, dtype=bool)
    np.exp(m[0], out=m), np.clip(m, a_min=0, a_max=2), np.sort(v, kind="stable")
    np.zeros_like(m), np.ones(2, like=m), np.asarray([1, 2], like=m)
""")

MISTAKES = lines("""
    x + v
    x + "text"
    v + 2**20
    v + 2**70
    v ** -1
    m & m
    m @ 2
    pow(v, 2, 3)
    v += 0.5; v
    m += x[:, :, :3]; m
    m @= m[:, :1]; m
    xp.exp(x, out=v)
    xp.exp(m, out=m[0])
    xp.exp()
    xp.exp(x, colour=1)
    x.sum(3)
    x.sum(1.0)
    x.reshape(5)
    x.swapaxes(0, 3)
    xp.zeros(-1)
    xp.zeros(2.0)
    xp.zeros(2, "no such type")
    xp.asarray([[1], [2, 3]])
    xp.asarray([v, m])
    xp.asarray([300], dtype=xp.int8)
    xp.asarray([1], copy=False)
    xp.split(v, 2)
    x[2]
    x[2**70]
    x[0, 0, 0, 0]
    x[..., ...]
    x[1.0]
    x["a"]
    x[[0.5]]
    x[m]
    x[::0]
    x[[0, 2]]
    x[None, ..., [-5]]
    x[[True, False], [3]]
    x[:, np.array([3], np.uint64)]
    x[[True]]
    x[[0, 1], [0, 1, 2]]
    x[[5]] = 0; x
    x[0] = [1, 2]; x
    v[0] = 2**20; v
    m[0] = 1j; m
    del v[0]; v
    xp.take(v, [5])
    xp.take_along_axis(v, np.array([5]), 0)
    xp.broadcast_to(v, (2, 5))[0] = 1; v
    bool(v)
    float(v)
    float(xp.asarray(1j).item())
    [1, 2][s]
    len(s)
    iter(s)
    hash(v)
    v.item()
    v.item(5)
    v[:2] = [2**20, 1]; v
    v[:2] = [np.nan, 1]; v
    np.add(x, 1, dtype=int)
    xp.divide(v, 2, dtype=int)
    xp.exp(x, x, out=x)
    xp.add(v, 0.5, out=v, where=v > 0)
    x.ravel("Z")
    xp.broadcast_to(v, (2, 5)).flat[0] = 1; v
    xp.quantile(x, 50)
    xp.quantile(x, 0.5, method="best")
    xp.nanargmax(x * np.nan, 1)
    xp.select([v], [v])
    xp.choose(v, [1, 2])
    xp.digitize(x, v)
    xp.interp(x, [1, 2], [1])
    xp.ravel_multi_index((v, v), (4, 4))
    xp.partition(v, 5)
    xp.average(x, 0, v)
    xp.cov(x)
    xp.unravel_index(v, (2, 2))
    xp.array_split(v, 0)
    xp.fliplr(v)
    xp.zeros(2, order="Z")
    xp.asarray(m, order="F", copy=False)
""")


@pytest.mark.parametrize("code", OPERATORS + READS + WRITES + METHODS + CREATION + FUNCTIONS)
def test_agrees_with_numpy(code):
    assert_agrees(code)


@pytest.mark.every_backend
@pytest.mark.parametrize("code", [READS[4], WRITES[2], WRITES[4]])
def test_indexing_on_every_backend(code):
    assert_agrees(code)


@pytest.mark.parametrize(
    "code",
    [code.replace("xp.", "np.").replace("np.asarray", "xp.asarray") for code in FUNCTIONS]
    + ONLY_THROUGH_NUMPY,
)
def test_numpys_own_functions_stay_in_the_daemon(code):
    assert_agrees(code)


@pytest.mark.parametrize("code", MISTAKES)
def test_a_mistake_raises_numpys_exception_at_the_call(xp, code):
    with pytest.raises(Exception) as expected:
        run(code, np)
    kind = next(kind for kind in expected.type.__mro__ if not kind.__name__.startswith(("_", "U")))
    with pytest.raises(kind):
        run(code, xp)
