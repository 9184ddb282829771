"""dask.array on our chunks, against itself on NumPy's."""

import os
import pickle
import subprocess
import sys

import dask
import dask.array as da
import numpy as np
import pytest
from dask.sizeof import sizeof
from dask.tokenize import tokenize
from dask_cases import CASES, VALUES, built, inputs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

MISLABELLED = "fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft quantile nanmedian coarsen"
MISLABELLED = (*MISLABELLED.split(), "histogram", "extract", "x[x > 0]", "blelloch")


def chunks_of(arrays):
    keys = [list(dask.core.flatten(x.__dask_keys__())) for x in arrays]
    return [chunk for x, own in zip(arrays, keys, strict=True) for chunk in dask.get(x.dask, own)]


@pytest.mark.parametrize("case", CASES)
def test_chunks_stay_in_the_daemon(xp, case, monkeypatch):
    arrays, download = built(case, xp.asarray), xp._core.download

    def refuse(x, host):
        assert "tile(" in case and np.isin(x.size, [1, 2, 3, 4]), "only `q` is read on the host"
        download(x, host)

    with monkeypatch.context() as patch:
        patch.setattr(xp._core, "download", refuse)
        chunks = chunks_of(arrays)
    assert {type(chunk) for chunk in chunks} == {xp.Array}
    for got, expected in zip(chunks, chunks_of(built(case, np.asarray)), strict=True):
        tolerance = 1e-5 if got.dtype == np.float32 else 1e-10
        np.testing.assert_allclose(got.get(), expected, tolerance, tolerance, strict=True)
    if not any(name in case for name in MISLABELLED):
        assert {type(x._meta) for x in arrays} == {xp.Array}


@pytest.mark.parametrize(
    "case",
    [
        "da.argwhere(i)",
        "da.insert(x, [1, 4], 3, 0)",
        "da.concatenate([x, VALUES])",
        "da.linalg.cholesky(square)",
        "da.fft.fft(tall)",
    ],
)
def test_what_leaves_is_right_and_can_return(xp, case):
    (x,), (expected,) = built(case, xp.asarray), built(case, np.asarray)
    x = x.to_backend("arrayd")
    assert {type(chunk) for chunk in chunks_of([x])} == {xp.Array}
    got = x.to_backend("numpy").compute()
    assert type(got) is np.ndarray
    np.testing.assert_allclose(got, expected.compute(), 1e-10, 1e-10)


@pytest.mark.parametrize("case", ["da.frexp(x)", "x.view('i8')", "da.apply_along_axis(sum, 0, x)"])
def test_what_is_missing_fails(xp, case):
    with pytest.raises(TypeError, match="arrayd has no|cannot change the type"):
        chunks_of(built(case, xp.asarray))


def test_an_assignment_needs_its_integer_index_on_the_host(xp):
    """Dask drops the positions that lie in other chunks only from an index of NumPy's."""
    with pytest.raises(IndexError):
        xp.eval(*chunks_of(built("assigned(x, k, 2)", xp.asarray)))
    (x,) = built("assigned(x, k.to_backend('numpy'), 2)", xp.asarray)
    (expected,) = built("assigned(x, k, 2)", np.asarray)
    np.testing.assert_array_equal(x.compute().get(), expected.compute())


@pytest.mark.parametrize(
    "make",
    [
        lambda: da.ones((5, 3), chunks=2),
        lambda: da.zeros(5, dtype="i2", chunks=2),
        lambda: da.full((5, 3), 2.5, chunks=2),
        lambda: da.arange(2, 20, 3, chunks=2),
    ],
)
def test_the_backend_creates(xp, make):
    with dask.config.set({"array.backend": "arrayd"}):
        x = make()
    got, expected = dask.compute(x, make())
    assert (type(got), type(expected)) == (xp.Array, np.ndarray)
    np.testing.assert_array_equal(got.get(), expected, strict=True)


@pytest.mark.parametrize(
    "draw, mean, deviation",
    [
        (lambda **size: da.random.default_rng(1).normal(3, 2, **size), 3, 2),
        (lambda **size: da.random.default_rng(1).random(dtype="f4", **size), 0.5, 12**-0.5),
        (lambda **size: da.random.default_rng(1).integers(0, 2, **size), 0.5, 0.5),
        (lambda **size: da.random.RandomState(1).random_sample(**size), 0.5, 12**-0.5),
        (lambda **size: da.random.RandomState(1).randint(2, **size), 0.5, 0.5),
    ],
)
def test_the_backend_draws(xp, draw, mean, deviation):
    with dask.config.set({"array.backend": "arrayd"}):
        x, again = (draw(size=(4, 5000), chunks=(1, 5000)) for _ in range(2))
    got = x.compute()
    assert type(got) is xp.Array and got.dtype == x.dtype and xp.array_equal(got, again.compute())
    np.testing.assert_allclose([got.get().mean(), got.get().std()], [mean, deviation], rtol=0.03)
    assert abs(np.corrcoef(got.get()) - np.eye(4)).max() < 0.06


def test_tokens_follow_values(xp):
    x = xp.asarray(VALUES)
    before = tokenize(x)
    assert before == tokenize(x + 0) and before not in (
        tokenize(VALUES),
        tokenize(x.reshape(6, 12)),
    )
    x[0, 0] = 9
    assert tokenize(x) != before


def test_sizes(xp):
    x = xp.asarray(VALUES)
    assert [sizeof(y) for y in (x, xp.broadcast_to(x, (9, 12, 6)), x[:0])] == [576, 576, 0]


def test_a_small_slice_lets_go_of_its_chunk(xp):
    (chunk,) = chunks_of([inputs(xp.asarray)["x"][:1, :2]])
    assert chunk.base is None and chunk.flags.owndata
    assert chunk[:1].base is not None and not chunk[:1].flags.owndata


def run_without_daemon(code, folder, data=b""):
    environment = {**os.environ, "ARRAYD_ADDRESS": f"unix:{folder}/none"}
    done = subprocess.run(
        [sys.executable, "-c", code],
        input=data,
        env=environment,
        cwd=os.path.dirname(__file__),
        capture_output=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def test_graphs_are_built_without_a_daemon(xp, tmp_path):
    """There, arrayd is imported first."""
    code = """import pickle, sys
empty = pickle.load(sys.stdin.buffer)
assert not {"dask", "distributed"} & sys.modules.keys()
assert (empty.shape, empty.dtype, (empty.T * 1j).dtype) == ((0, 3), "float32", "complex64")
from dask_cases import *
names = {name: x.to_backend("arrayd") for name, x in inputs(np.asarray).items()}
assert type((empty[:, 0] + names["v"][:0])._meta) is type(empty)
metas, needy = {}, []
for case in CASES:
    try:
        metas[case] = [x._meta for x in built(case, np.asarray, names)]
    except ConnectionError:
        needy.append(case.partition("(")[0])
pickle.dump((empty, metas, needy), sys.stdout.buffer)"""
    data = pickle.dumps(xp.zeros((0, 3), xp.float32))
    empty, metas, needy = pickle.loads(run_without_daemon(code, tmp_path, data))
    assert type(empty) is xp.Array and empty.shape == (0, 3)
    assert set(needy) == {"da.percentile", "da.digitize", "da.searchsorted", "x[k]"}
    for case, found in metas.items():
        if not any(name in case for name in MISLABELLED):
            assert {type(meta * 1) for meta in found} == {xp.Array}, case
