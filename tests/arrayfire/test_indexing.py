import ctypes
from ctypes import byref, c_double, c_void_p

import numpy as np
import pytest
from library import ARG, HANDLE, OUT, SIZE, TYPE, f32, fails, four, name_of, s16, same, sample, u32


class Seq(ctypes.Structure):
    _fields_ = [("begin", c_double), ("end", c_double), ("step", c_double)]


SPAN = (1, 1, 0)
X = np.arange(120, dtype=f32).reshape((5, 4, 3, 2), order="F")


def seqs(*triples):
    return len(triples), (Seq * len(triples))(*triples)


SLICES = [
    ([(1, 3, 1), SPAN, SPAN, SPAN], np.s_[1:4]),
    ([(1, 3, 1), SPAN], np.s_[1:4, :, :1, :1]),
    ([(0, -1, 2), (-1, -1, 1)], np.s_[::2, -1:, :1, :1]),
    ([(-1, 0, -1), (3, 1, -2), (1, 1, 1), (0, 0, 1)], np.s_[::-1, 3:0:-2, 1:2, :1]),
    ([(0, 4, 3), (-3, -2, 1), (2, 2, 1e30)], np.s_[::3, 1:3, 2:, :1]),
]


@pytest.mark.parametrize("triples, key", SLICES)
def test_sequences_include_their_ends(af, triples, key):
    x = af.put(X)
    part = af.index(HANDLE, x, *seqs(*triples))
    expected, values = X.copy(), sample(X[key].shape, s16)
    expected[key] = values
    same(af.assign_seq(OUT, x, *seqs(*triples), values), expected)
    same(x.get(), X)

    af.assign_seq(x.place(), x, *seqs(*triples), values)
    same(x.get(), expected)
    same(part.get(), X[key])


def test_one_index_sees_the_array_flat(af):
    same(af.index(OUT, X, *seqs((3, -2, 7))), X.ravel("F")[3:-1:7])
    expected = X.copy(order="F")
    expected.ravel("K")[7:10] = -1
    same(af.assign_seq(OUT, X, *seqs((7, 9, 1)), np.array([-1.0])), expected)


def test_a_source_may_overlap_or_be_another_kind_of_vector(af):
    x = af.put(np.arange(5))
    af.assign_seq(x.place(), x, *seqs((-1, 0, -1)), x)
    same(x.get(), np.arange(5)[::-1])
    same(
        af.assign_seq(OUT, np.eye(2), *seqs((0, 0, 1), SPAN), np.array([5, 6])), [[5.0, 6], [0, 1]]
    )


@pytest.mark.parametrize(
    "items",
    [
        [[4, 0, 2], SPAN],
        [(1, 3, 2), [3], SPAN, (1, 1, 1)],
        [[4, 0], [1, 3, 0]],
        [[3, 1], (3, 0, -2), [2, 0], SPAN],
        [[100, 7, 119]],
    ],
)
@pytest.mark.parametrize("dtype", [u32, f32], ids=name_of)
def test_arrays_of_indices_choose_a_grid(af, items, dtype):
    indexers = c_void_p(af.create_indexers(c_void_p))
    x = X if len(items) > 1 else four(X.ravel("F"))
    positions, handles = [np.arange(n) for n in x.shape], []
    for dim, item in enumerate(items):
        if isinstance(item, list):
            positions[dim] = item
            handles.append(af.put(np.array(item, dtype)))
            af.set_array_indexer(indexers, handles[-1], dim)
        elif item == SPAN:
            seq = af.function("make_seq", Seq)(*map(c_double, item))
            af.set_seq_indexer(indexers, byref(seq), dim, False)
        else:
            positions[dim] = np.arange(item[0], item[1] + np.sign(item[2]), item[2])
            af.set_seq_param_indexer(indexers, *map(float, item), dim, False)
    grid = np.ix_(*positions)
    same(af.index_gen(OUT, X, len(items), indexers), x[grid])

    # Unlike a read, a write reaches only the start of a dimension that has no index.
    grid = np.ix_(*positions[: len(items)], *[[0]] * (4 - len(items)))
    expected, values = x.copy(), sample(x[grid].shape)
    expected[grid] = values
    same(af.assign_gen(OUT, X, len(items), indexers, values), expected.reshape(X.shape, order="F"))
    af.release_indexers(indexers)


def test_lookup(af):
    indices = np.array([1, 0, 1], s16)
    for dim in range(4):
        same(af.lookup(OUT, X, indices, dim), X.take(indices, dim))
    same(af.lookup(OUT, X, indices[:0], 1), X[:, :0])
    same(af.lookup(OUT, np.arange(5), np.array([-2, -1, 5, 6]), 0), [1, 0, 4, 3])


@pytest.mark.parametrize(
    "triple, code",
    [
        ((0, 5, 1), SIZE),
        ((0, np.inf, 1), SIZE),
        ((3, 1, 1), ARG),
        ((1, 3, -1), ARG),
        ((-6, 1, 1), ARG),
        ((0, 2, 0), ARG),
        ((np.nan, 2, 1), ARG),
        ((0, 2, np.nan), ARG),
    ],
)
def test_bad_sequences(af, triple, code):
    with fails(code, "af_index"):
        af.index(OUT, X, *seqs(triple, SPAN))


def test_a_failed_write_changes_nothing(af):
    x = af.put(X)
    for values, code in [(sample((2, 2)), SIZE), (np.array([1j]), TYPE)]:
        with fails(code):
            af.assign_seq(x.place(), x, *seqs((0, 1, 1), SPAN), values)
    same(x.get(), X)
