"""Products beyond matmul against NumPy."""

from functools import partial

import numpy as np
import pytest
from algebra import assert_agrees, assert_close, rise, sample

TYPES = ["int8", "float32", "complex128"]


def operands(shapes, dtype="float64"):
    return [sample(shape, dtype, seed) for seed, shape in enumerate(shapes)]


@pytest.mark.parametrize("dtype", ["bool", *TYPES])
@pytest.mark.parametrize(
    ("a", "b", "axis"),
    [
        ((5,), (5,), -1),
        ((2, 1, 4), (3, 4), -1),
        ((4, 2), (3, 4, 1), -2),
        ((4, 2), (4,), 0),
        ((2, 0), (0,), -1),
    ],
)
def test_vecdot(xp, a, b, axis, dtype):
    assert_agrees(xp, xp.vecdot, np.vecdot, *operands([a, b], dtype), axis=axis)


def test_float16_products_add_up_in_float32(xp):
    a, b = xp.asarray([300, 300, 1], dtype=xp.float16), xp.asarray([300, -300, 2], dtype=xp.float16)
    for result in (xp.vecdot(a, b), xp.dot(a, b), xp.einsum("i,i", a, b)):
        assert_close(result, 2, np.float16)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    ("a", "b", "axis"),
    [((3,), (3,), -1), ((2, 1, 3), (4, 3), -1), ((3, 2), (4, 3, 1), -2), ((0, 3), (3,), -1)],
)
def test_cross(xp, a, b, axis, dtype):
    assert_agrees(xp, xp.linalg.cross, np.linalg.cross, *operands([a, b], dtype), axis=axis)


FUSED = {
    "vecdot": (2, np.vecdot),
    "inner_product": (2, np.vdot),
    "weighted_inner": (3, lambda a, b, w: np.sum(a.conj() * b / w)),
    "conj_multiply": (2, lambda a, b: a.conj() * b),
    "guarded_divide": (2, np.divide),
    "axpby": (4, lambda a, x, b, y: a * x + b * y),
}


@pytest.mark.parametrize(
    "dtype", ["float32", pytest.param("complex64", marks=pytest.mark.every_backend)]
)
@pytest.mark.parametrize("name", FUSED)
def test_one_kernel(xp, name, dtype):
    count, oracle = FUSED[name]
    hosts = operands([(), (3, 50)] * 2 if name == "axpby" else [(3, 50)] * count, dtype)
    arrays = [xp.asarray(x) for x in hosts]
    xp.eval(*arrays)
    assert rise(xp, "launches", lambda: getattr(xp, name)(*arrays)) == 1
    assert_close(getattr(xp, name)(*arrays), oracle(*hosts))


def test_numbers_as_operands(xp):
    x = xp.asarray([0, -0.0, 2, np.nan], dtype=xp.float32)
    assert_close(xp.guarded_divide(x[::-1], x), [0, 0, 0, np.nan], np.float32)
    assert_close(xp.guarded_divide(1, x), [0, 0, 0.5, np.nan], np.float32)
    assert_close(xp.guarded_divide(x, 0), np.zeros(4), np.float32)
    assert_close(xp.guarded_divide(xp.asarray([3, 3]), xp.asarray([0, 2])), [0, 1.5])
    assert_close(xp.axpby(2, x, 1j, x), [0, 0, 4 + 2j, complex(np.nan, np.nan)], np.complex64)
    assert_close(xp.weighted_inner(x[:3], x[:3]), 4, np.float32)
    assert_close(xp.dot(3, x), [0, 0, 6, np.nan], np.float32)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    "shapes",
    [
        ((), (3,)),
        ((3,), (3,)),
        ((2, 3), (3,)),
        ((2, 3), (3, 4)),
        ((2, 4, 3), (3,)),
        ((3,), (2, 3, 4)),
        ((2, 1, 3), (4, 3, 5)),
        ((2, 3, 0), (0, 2)),
    ],
)
def test_dot_and_outer(xp, shapes, dtype):
    assert_agrees(xp, xp.dot, np.dot, *operands(shapes, dtype))
    assert_agrees(xp, xp.outer, np.outer, *operands(shapes, dtype))


@pytest.mark.parametrize("dtype", ["bool", *TYPES])
@pytest.mark.parametrize(
    ("a", "b", "axes"),
    [
        ((2, 3, 4), (3, 4, 5), 2),
        ((2, 3), (4,), 0),
        ((), (), 0),
        ((3, 4), (3, 4), 2),
        ((3, 2, 4), (4, 5, 3), ([0, -1], [2, 0])),
        ((1, 2), (3, 1), (0, 1)),
        ((2, 0), (0, 3), 1),
        ((2,) * 16, (2,) * 16, 15),
    ],
)
def test_tensordot(xp, a, b, axes, dtype):
    hosts = operands([a, b], dtype)
    assert_close(xp.tensordot(*map(xp.asarray, hosts), axes), np.tensordot(*hosts, axes))


EINSUMS = [
    ("", [()]),
    ("ba", [(2, 3)]),
    ("aB", [(2, 3)]),
    ("ii", [(3, 3)]),
    ("iji->ji", [(3, 2, 3)]),
    ("ijiji->ij", [(3, 2, 3, 2, 3)]),
    ("i...i", [(3, 2, 4, 3)]),
    ("ij->", [(2, 0)]),
    (",i", [(), (3,)]),
    ("i,j", [(2,), (3,)]),
    (" ij , jk -> ki ", [(2, 3), (3, 4)]),
    ("ij,ji->i", [(2, 3), (3, 2)]),
    ("ij,jk", [(2, 1), (3, 4)]),
    ("ij,jk", [(2, 0), (0, 4)]),
    ("ij,kl->ik", [(2, 3), (4, 5)]),
    ("...ij,...jk", [(5, 1, 2, 3), (4, 3, 2)]),
    ("i...j,j...->...i", [(2, 4, 3), (3, 5, 1)]),
    ("bhqd,bkhd->bhqk", [(2, 3, 4, 5), (2, 6, 3, 5)]),
    ("i,ij,j", [(3,), (3, 4), (4,)]),
    ("ij,ij,ij->j", [(3, 4), (3, 1), (1, 4)]),
    ("ab,cd,bc,de,ea", [(2, 3), (4, 5), (3, 4), (5, 6), (6, 2)]),
]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(("subscripts", "shapes"), EINSUMS)
def test_einsum(xp, subscripts, shapes, dtype):
    hosts = operands(shapes, dtype)
    assert_agrees(xp, partial(xp.einsum, subscripts), partial(np.einsum, subscripts), *hosts)


def test_random_einsums(xp):
    rng = np.random.default_rng(1)
    for _ in range(300):
        extents = dict(
            zip("abcde", rng.choice([0, 1, 2, 3, 4], 5, p=[0.03, 0.17, 0.3, 0.3, 0.2]), strict=True)
        )
        terms = [
            "".join(rng.choice(list(extents), rng.integers(5))) for _ in range(rng.integers(1, 5))
        ]
        used = sorted(set("".join(terms)))
        output = "".join(rng.permutation(used)[: rng.integers(len(used) + 1)])
        subscripts = f"{','.join(terms)}->{output}"
        hosts = operands([[extents[label] for label in term] for term in terms], "int8")
        hosts = [x.astype(float) for x in hosts]  # whole numbers add up exactly in any order
        assert_close(xp.einsum(subscripts, *map(xp.asarray, hosts)), np.einsum(subscripts, *hosts))


def test_einsum_avoids_huge_intermediates(xp):
    """From the left, the first product would take 8 TB; in one loop the sum would take days."""
    tall = xp.ones((1_000_000, 2))
    assert_close(xp.einsum("ia,ja,jb,kb,kc->c", *[tall] * 5), [4e18, 4e18])


def test_einsum_takes_one_pass_where_every_pair_is_large(xp):
    """Any two of these would make 100 MB."""
    rows = sample((7, 5), "int32")
    x = xp.asarray(np.tile(rows, (150_000, 1)))
    xp.eval(x)
    before = xp.memory_info().bytes_allocated
    moments = xp.einsum("ni,nj,nk->ijk", x, x, x)
    assert_close(moments, np.einsum("ni,nj,nk->ijk", rows, rows, rows) * 150_000)
    assert xp.memory_info().bytes_allocated - before < 10_000_000


def test_einsum_that_only_rearranges_is_a_view(xp):
    x = xp.zeros((2, 2))
    xp.einsum("ii->i", x)[...] = 1
    assert_close(x, np.eye(2))


@pytest.mark.parametrize(
    "product",
    [
        lambda xp, a, b: xp.tensordot(a, b, ([1, 2], [1, 2])),
        lambda xp, a, b: xp.einsum("ijk,ljk->li", a, b),
        lambda xp, a, b: xp.einsum("bqd,bkd->bqk", a, b),
        lambda xp, a, b: xp.dot(a, b[0].mT),
    ],
)
def test_contraction_is_one_matrix_product_without_copies(xp, product):
    a, b = map(xp.asarray, operands([(4, 5, 6), (4, 5, 6)]))
    xp.eval(a, b)
    assert rise(xp, "launches", lambda: product(xp, a, b)) == 1


@pytest.mark.parametrize(
    ("subscripts", "shapes", "message"),
    [
        ("ij,jk", [(2, 3)], "for 2 arrays, not 1"),
        ("ij,jk", [(2, 3), (4, 5)], "extents 3 and 4"),
        ("ii", [(1, 3)], "extents 1 and 3"),
        ("ijk", [(2, 3)], r"array 0 has shape \(2, 3\), but its subscripts name 3 axes"),
        ("i->j", [(2,)], "in no array's subscripts"),
        ("i->ii", [(2,)], "repeated"),
        ("...i->i", [(2, 3)], "the output needs a '...'"),
        ("......", [(2,)], "more than one '...'"),
        ("i.", [(2,)], "no sense from '.'"),
        ("i->i,", [(2,), ()], "no sense from"),
        ("abcdefghi,jklmnopqr", [(1,) * 9] * 2, "more than 16 dimensions"),
    ],
)
def test_bad_subscripts(xp, subscripts, shapes, message):
    with pytest.raises(ValueError, match=f"einsum: .*{message}"):
        xp.einsum(subscripts, *map(xp.ones, shapes))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda xp, x: xp.vecdot(x, x[:, :1]), "3 is not 1"),
        (lambda xp, x: xp.vecdot(x, x, axis=2**63 - 1), "out of range"),
        (lambda xp, x: xp.linalg.cross(x, x, axis=0), "2 elements, not 3"),
        (lambda xp, x: xp.linalg.outer(x, x), "not both of vectors"),
        (lambda xp, x: xp.dot(x, x), "3 is not 2"),
        (lambda xp, x: xp.tensordot(x, x, 1), "3 is not 2"),
        (lambda xp, x: xp.tensordot(x, x, 3), "do not both have 3 axes"),
        (lambda xp, x: xp.tensordot(x, x, ([0], [0, 1])), "as many axes"),
        (lambda xp, x: xp.tensordot(x, x, ([0, 0], [0, 1])), "repeated"),
    ],
)
def test_mistakes(xp, call, message):
    with pytest.raises(ValueError, match=message):
        call(xp, xp.ones((2, 3)))


@pytest.mark.parametrize(
    ("rows", "left", "right"), [(20000, 16, 16), (16385, 3, 64), (33001, 61, 20), (17000, 64, 8)]
)
def test_products_of_tall_matrices(xp, rows, left, right):
    """Small whole numbers, so that every order of the additions is exact."""
    host = np.random.default_rng(0).integers(-4, 5, (rows, left + right)).astype(np.float32)
    both = xp.asarray(host)
    x, y = both[:, :left], both[:, left:]
    expected = host.T @ host[:, :left]
    np.testing.assert_array_equal(np.asarray(x.T @ x), expected[:left])
    np.testing.assert_array_equal(np.asarray(y.T @ x), expected[left:])
