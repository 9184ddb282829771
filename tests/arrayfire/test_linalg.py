import itertools
from ctypes import c_bool, c_double, c_int, c_uint

import numpy as np
import pytest
from library import (
    HANDLE,
    NUMBER,
    OUT,
    RUNTIME,
    address,
    c32,
    c64,
    close,
    f16,
    f32,
    f64,
    fails,
    four,
    name_of,
    near,
    s8,
    s32,
    same,
    sample,
    wide,
)

NONE, TRANS, CTRANS, CONJ, UPPER, LOWER, DIAG_UNIT = 0, 1, 2, 4, 32, 64, 128
every_type = pytest.mark.parametrize("dtype", [f32, f64, c32, c64], ids=name_of)
two_types = pytest.mark.parametrize("dtype", [f32, c64], ids=name_of)
every_shape = pytest.mark.parametrize("m, n", [(5, 5), (6, 3), (3, 6)])


def plain(x):
    return wide(x[:, :, 0, 0])


def well_conditioned(n, dtype):
    """Its rows are out of order, so that it needs pivots."""
    return np.roll(sample((n, n), dtype) / 9 + n * np.eye(n), 2, 0).astype(dtype)


@every_type
def test_matmul(af, dtype):
    a, b = sample((3, 4), dtype), sample((4, 2), dtype, 1)
    forms = {NONE: lambda x: x, TRANS: np.transpose, CTRANS: lambda x: x.conj().T}
    for left, right in itertools.product(forms, forms):
        product = af.matmul(OUT, forms[left](a), forms[right](b), left, right)
        close(product, wide(a) @ b, dtype, 81)
    close(af.matmul(OUT, a, b[:, 0], NONE, NONE), wide(a) @ b[:, 0], dtype, 81)


def test_batches_and_narrow_types(af):
    a, b = sample((3, 4, 2, 1)), sample((4, 2, 2, 3), seed=1)
    expected = np.einsum("ij...,jk...->ik...", wide(a), b)
    close(af.matmul(OUT, a, b, NONE, NONE), expected, f32, 81)
    for dtype, result in [(f16, f16), (s8, f32)]:
        x = sample((3, 3), dtype)
        close(af.matmul(OUT, x, x, NONE, NONE), wide(x) @ x, result, 9)


@two_types
def test_gemm_and_dot(af, dtype):
    a, b, c = (sample((3, 3), dtype, seed) for seed in range(3))
    alpha, beta, zero = sample(1, dtype, 3), sample(1, dtype, 4), np.zeros(1, dtype)
    product = alpha * (wide(a).T @ b)
    close(af.gemm(OUT, TRANS, NONE, address(alpha), a, b, address(beta)), product, dtype, 729)
    for old, scale, expected in [(c, beta, product + beta * c), (c * np.nan, zero, product)]:
        target = af.put(old)
        af.gemm(target.place(), TRANS, NONE, address(alpha), a, b, address(scale))
        close(target.get(), expected, dtype, 729)

    x, y = a.ravel(), b.ravel()
    close(af.dot(OUT, x, y, NONE, CONJ), wide(x) @ y.conj(), dtype, 81)
    near(af.dot_all(NUMBER, x, y, CONJ, NONE), np.vdot(wide(x), y), dtype, 81)


@every_type
def test_square_systems(af, dtype):
    assert af.is_lapack_available(c_bool)
    a, b = well_conditioned(5, dtype), sample((5, 2), dtype, 1)
    expected = np.linalg.solve(wide(a), b)
    close(af.solve(OUT, a, b, NONE), expected, dtype, 2)
    close(af.inverse(OUT, a, NONE), np.linalg.inv(wide(a)), dtype, 1)
    near(af.det(NUMBER, a), np.linalg.det(wide(a)), dtype)

    factors = af.put(a)
    pivots = af.lu_inplace(HANDLE, factors, True)
    close(af.solve_lu(OUT, factors, pivots, b, NONE), expected, dtype, 2)


def test_other_systems(af):
    a, b = np.roll(well_conditioned(4, f64), -2, 0), sample((4, 2), f64, 1)
    for options, triangle in [
        (LOWER, np.tril(a)),
        (UPPER, np.triu(a)),
        (LOWER | DIAG_UNIT, np.tril(a, -1) + np.eye(4)),
    ]:
        close(af.solve(OUT, a, b, options), np.linalg.solve(triangle, b), f64, 9)
    for part in (a[:, :3], a[:3]):
        right = b[: len(part)]
        close(af.solve(OUT, part, right, NONE), np.linalg.lstsq(part, right)[0], f64, 9)
        close(af.pinverse(OUT, part, 1e-6, NONE), np.linalg.pinv(part), f64, 9)
    expected = np.dstack([np.linalg.solve(a, b), np.linalg.solve(a.T, b)])
    close(af.solve(OUT, np.dstack([a, a.T]), np.dstack([b, b]), NONE), expected, f64, 9)
    close(af.pinverse(OUT, np.diag([1, 0.15]), 0.1, NONE), np.diag([1, 0]), f64, 1)


def test_a_singular_system_fails_when_it_is_read(af):
    inverse = af.inverse(HANDLE, np.ones((2, 2)), NONE)
    with fails(RUNTIME, "singular"):
        inverse.get()
    assert af.det(NUMBER, np.ones((2, 2))) == 0


def test_an_empty_array_is_an_empty_matrix(af):
    x = np.empty(0)
    assert (af.det(NUMBER, x), af.rank(c_uint, x, 0.1)) == (1, 0)
    factors = [part for f in (af.lu, af.qr, af.svd) for part in f(OUT, OUT, OUT, x)]
    assert [part.size for part in [*factors, af.inverse(OUT, x, NONE)]] == [0] * 10


@two_types
@every_shape
def test_lu(af, dtype, m, n):
    a, k = sample((m, n), dtype), min(m, n)
    lower, upper, rows = af.lu(OUT, OUT, OUT, a)
    assert (rows.dtype, rows.shape, lower.dtype) == (s32, (m, 1, 1, 1), dtype)
    lower, upper, rows = plain(lower), plain(upper), rows.ravel()
    assert np.array_equal(np.triu(lower), np.eye(m, k)) and not np.tril(upper, -1).any()
    close(four(lower @ upper).astype(dtype), a[rows], dtype, 9)

    packed = np.zeros((m, n), dtype)
    packed[:, :k] += np.tril(lower, -1)
    packed[:k] += upper
    first, second = af.put(a), af.put(a)
    same(af.lu_inplace(OUT, first, False), rows)
    interchanges = af.lu_inplace(OUT, second, True)
    same(first.get(), packed)
    same(second.get(), packed)
    assert (interchanges.dtype, interchanges.size) == (s32, k)
    order = np.arange(m)
    for i, other in enumerate(interchanges.ravel() - 1):
        assert other >= i
        order[[i, other]] = order[[other, i]]
    assert np.array_equal(order, rows)


def check_qr(af, a):
    """Libraries may differ in the sign of a row of R."""
    q, r, scales = af.qr(OUT, OUT, OUT, a)
    close(abs(r), abs(np.linalg.qr(wide(a), "complete").R), a.real.dtype, 30)
    close(four(plain(q) @ plain(r)).astype(a.dtype), a, a.dtype, 30)

    target = af.put(a)
    close(af.qr_inplace(OUT, target), scales, a.dtype, 4)
    packed, product = plain(target.get()), np.eye(len(a))
    vectors = np.tril(packed, -1) + np.eye(*a.shape)
    for scale, vector in zip(scales.ravel(), vectors.T[: min(a.shape)], strict=True):
        product = product - scale * np.outer(product @ vector, vector.conj())
    close(q, product, a.dtype, 4)
    close(r, np.triu(packed), a.dtype, 30)


@two_types
@every_shape
def test_qr_is_in_the_form_of_lapack(af, dtype, m, n):
    check_qr(af, sample((m, n), dtype))


def test_qr_of_columns_that_need_no_reflection_or_a_large_one(af):
    blocks = sample((6, 5), f64)
    blocks[2:, :2] = blocks[5:, 2:] = 0
    check_qr(af, blocks)
    check_qr(af, np.eye(3))
    check_qr(af, np.array([[0.01, 1], [1 + 1j, 2], [0, 3]]))


@two_types
@pytest.mark.parametrize("is_upper", [True, False])
def test_cholesky(af, dtype, is_upper):
    a = well_conditioned(5, dtype)
    a = a @ a.conj().T
    expected = np.linalg.cholesky(wide(a), upper=is_upper)
    a = np.where(expected == 0, 7, a)  # the other triangle is neither read nor written
    factor, info = af.cholesky(OUT, c_int, a, is_upper)
    close(factor, expected, dtype, 5)
    target = af.put(a)
    assert (info, af.cholesky_inplace(c_int, target, is_upper)) == (0, 0)
    close(target.get(), np.where(expected == 0, 7, expected), dtype, 5)


@pytest.mark.parametrize("order", [1, 3, 5])
def test_cholesky_names_the_first_indefinite_minor(af, order):
    a = np.eye(5)
    a[order - 1, order - 1] = -1
    factor, info = af.cholesky(OUT, c_int, a, True)
    same(factor, a * np.nan)
    target = af.put(a)
    assert (info, af.cholesky_inplace(c_int, target, True)) == (order, order)
    same(target.get(), a)


@two_types
@every_shape
def test_svd(af, dtype, m, n):
    a, k = sample((m, n), dtype), min(m, n)
    for function in (af.svd, af.svd_inplace):
        u, s, vh = function(OUT, OUT, OUT, a)
        close(s, np.linalg.svdvals(wide(a)), a.real.dtype, 30)
        u, vh = plain(u), plain(vh)
        for actual, expected, scale in [
            (u[:, :k] * s.ravel() @ vh[:k], a, 60),
            (u @ u.conj().T, np.eye(m), 4),
            (vh @ vh.conj().T, np.eye(n), 4),
        ]:
            close(four(actual).astype(dtype), expected, dtype, scale)


@two_types
def test_rank_and_norms(af, dtype):
    a = sample((5, 3), dtype)
    assert af.rank(c_uint, a, 1e-2) == 3
    assert af.rank(c_uint, a[:, :2] @ a[:, :2].T, 1e-2) == 2
    y = wide(a)
    expected = [np.linalg.norm(y.ravel(), order) for order in (1, np.inf, 2, 3)]
    expected += [np.linalg.norm(y, order) for order in (1, np.inf, 2)]
    expected += [np.linalg.norm(np.linalg.norm(y, 3, axis=0), 1.5)]
    for kind, norm in enumerate(expected):
        near(af.norm(c_double, a, kind, 3.0, 1.5), norm, dtype)
