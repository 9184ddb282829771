"""The benchmarks' programs, small, against NumPy in float64."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "bench"))
from libraries import check_in_float64, library  # noqa: E402
from programs import LEAST_SCALE, PROGRAMS, make  # noqa: E402


@pytest.mark.every_backend
@pytest.mark.parametrize("name", PROGRAMS)
def test_program_is_right(xp, name):
    check_in_float64(library("arrayd"), make(name, LEAST_SCALE))
