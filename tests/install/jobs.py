"""How a user builds the programs in job/, and what they must print."""

import math
from pathlib import Path

import pytest

JOB = Path(__file__).parent / "job"
N = 200

STRICT = "-Wall -Wextra -Werror job.c -o job"
FLAGS = '$(pkg-config --cflags --libs arrayd) -Wl,-rpath,"$(pkg-config --variable=libdir arrayd)"'
CMAKE = (
    "cmake -B tree -DWANTED=0.1 -DLANGUAGE={} && cmake --build tree && mv tree/job . && rm -r tree"
)
# Shell commands that make ./job in a copy of job/.
BUILDS = {
    "cmake-c": CMAKE.format("C"),
    "cmake-c++": CMAKE.format("CXX"),
    "pkg-config-c": f"cc -std=c11 {STRICT} {FLAGS}",
    "pkg-config-c++": f"c++ -std=c++11 -x c++ {STRICT} {FLAGS}",
}


def check_figures(text):
    """A triangle of ones is the Cholesky factor of the matrix of min(i, j)."""
    triangle, pyramid = N * (N + 1) / 2, N * (N + 1) * (2 * N + 1) / 6
    expected = [triangle, pyramid, triangle, N / 2 / math.tan(math.pi / N)]
    assert [float(line) for line in text.split()] == pytest.approx(expected, rel=1e-12)
