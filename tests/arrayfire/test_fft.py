import numpy as np
import pytest
from library import OUT, c32, c64, close, f32, f64, name_of, sample, wide

pytestmark = pytest.mark.parametrize("rank, suffix", [(1, ""), (2, "2"), (3, "3")])
SHAPE = (6, 5, 4, 2)
SCALE = 150  # the size of a term


def axes(rank):
    """Dimension 0 comes last, as the one that NumPy's real transforms halve."""
    return list(range(rank))[::-1]


@pytest.mark.parametrize("dtype, result", [(f32, c32), (c32, c32), (f64, c64)], ids=name_of)
@pytest.mark.parametrize("name, norm", [("fft", "backward"), ("ifft", "forward")])
def test_complex_transforms(af, rank, suffix, name, norm, dtype, result):
    x, oracle = sample(SHAPE, dtype), getattr(np.fft, f"{name}n")
    function, lengths = getattr(af, name + suffix), (8, 3, 4)[:rank]
    expected = oracle(wide(x), axes=axes(rank), norm=norm)
    close(function(OUT, x, 1.0, *[0] * rank), expected, result, SCALE)
    padded = oracle(wide(x), lengths[::-1], axes(rank), norm) / 4
    close(function(OUT, x, 0.25, *lengths), padded, result, SCALE)

    target = af.put(x.astype(result))
    getattr(af, f"{name}{suffix}_inplace")(target, 0.5)
    close(target.get(), expected / 2, result, SCALE)


@pytest.mark.parametrize("length", [6, 7])
def test_real_transforms(af, rank, suffix, length):
    x, lengths = sample(SHAPE), (length, *SHAPE[1:rank])
    terms = getattr(af, f"fft{suffix}_r2c")(OUT, x, 0.5, *lengths)
    close(terms, np.fft.rfftn(wide(x), lengths[::-1], axes(rank)) / 2, c32, SCALE)
    back = getattr(af, f"fft{suffix}_c2r")(OUT, terms, float(2 / np.prod(lengths)), length % 2)
    close(back, np.pad(x, [(0, length - 6)] + [(0, 0)] * 3), f32, 9)
