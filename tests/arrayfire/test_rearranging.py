import itertools

import numpy as np
import pytest
from library import HANDLE, OUT, b8, c32, dims, f32, listed, name_of, s16, s32, same, sample

X = sample((4, 3, 2, 2), s32)


def test_reshaping(af):
    same(af.moddims(OUT, X, *dims(6, 1, 8)), X.reshape((6, 1, 8), order="F"))
    same(af.flat(OUT, af.transpose(HANDLE, X, False)), X.swapaxes(0, 1).ravel("F"))
    for order in itertools.permutations(range(4)):
        same(af.reorder(OUT, X, *order), X.transpose(order))
    for dim in range(4):
        same(af.flip(OUT, X, dim), np.flip(X, dim))
    same(af.shift(OUT, X, 1, -4, 0, 1), np.roll(X, (1, -4, 0, 1), range(4)))
    same(af.tile(OUT, X, 2, 1, 3, 1), np.tile(X, (2, 1, 3, 1)))


@pytest.mark.parametrize("dim", range(4))
def test_joins(af, dim):
    y = X.take([1], dim)
    same(af.join(OUT, dim, X, y), np.concatenate([X, y], dim))
    same(af.join(OUT, dim, np.empty(0, f32), y), y)
    handles = [af.put(part) for part in (y, X[:0], X, y)]
    same(af.join_many(OUT, dim, *listed(*handles)), np.concatenate([y, X, y], dim))


@pytest.mark.parametrize("border, mode", list(enumerate(["constant", "symmetric", "edge", "wrap"])))
def test_pad(af, border, mode):
    expected = np.pad(X, [(2, 1), (0, 2), (1, 0), (0, 0)], mode)
    same(af.pad(OUT, X, *dims(2, 0, 1), *dims(1, 2), border), expected)


@pytest.mark.parametrize("dtype", [b8, f32, c32], ids=name_of)
def test_transposes_and_triangles(af, dtype):
    x = sample((4, 3, 2), dtype)
    same(af.transpose(OUT, x, False), x.swapaxes(0, 1))
    same(af.transpose(OUT, x, True), x.swapaxes(0, 1).conj(), dtype)
    square = af.put(x[:3])
    before = af.retain_array(HANDLE, square)
    af.transpose_inplace(square, True)
    same(square.get(), x[:3].swapaxes(0, 1).conj(), dtype)
    same(before.get(), x[:3])

    rows, columns, _ = np.indices(x.shape)
    for unit in (False, True):
        y = np.where((rows == columns) & unit, 1, x)
        same(af.lower(OUT, x, unit), np.where(rows >= columns, y, 0), dtype)
        same(af.upper(OUT, x, unit), np.where(rows <= columns, y, 0), dtype)


@pytest.mark.parametrize("k", [-2, 0, 1])
def test_diagonals(af, k):
    columns = np.array([[1, 4], [np.inf, 5], [3, np.nan]], f32)
    same(af.diag_create(OUT, columns, k), np.dstack([np.diag(column, k) for column in columns.T]))
    same(af.diag_extract(OUT, X, k), np.moveaxis(X.diagonal(k), -1, 0)[:, None])


@pytest.mark.parametrize("is_column", [True, False])
@pytest.mark.parametrize(
    "window, stride, padding", [((2, 3), (1, 2), (0, 0)), ((3, 2), (2, 1), (2, 1))]
)
def test_windows(af, window, stride, padding, is_column):
    x = sample((6, 5, 2), s16)
    (wx, wy), (sx, sy), (px, py) = window, stride, padding
    padded = np.pad(x, [(px, px), (py, py), (0, 0)])
    patches = [
        np.s_[i : i + wx, j : j + wy]
        for j in range(0, padded.shape[1] - wy + 1, sy)
        for i in range(0, padded.shape[0] - wx + 1, sx)
    ]
    unwrapped = np.stack([padded[p].reshape((-1, 2), order="F") for p in patches], int(is_column))
    geometry = *window, *stride, *padding, is_column
    same(af.unwrap(OUT, x, *geometry), unwrapped)

    total = np.zeros_like(padded)
    for patch in patches:
        total[patch] += padded[patch]
    total = total[px : px + 6, py : py + 5]
    same(af.wrap(OUT, unwrapped, 6, 5, *geometry), total)
    same(af.wrap_v2(OUT, unwrapped, 6, 5, *geometry), total)
    target = af.put(x)
    af.wrap_v2(target.place(), unwrapped, 6, 5, *geometry)
    same(target.get(), total)
