"""Programs of their own, on ArrayFire's Python package."""

import os
import subprocess
import sys

import numpy as np
import pytest
from library import BACKENDS
from local_daemon import local_daemon
from proxy import Proxy


def run(program, **environment):
    command = [sys.executable, "-c", f"import arrayfire as af\n{program}"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


FIRST_STEPS = f"""
for name in {list(BACKENDS)}:
    try:
        af.set_backend(name)
    except RuntimeError as error:
        assert name not in af.get_available_backends() and "the daemon has no" in str(error)
        continue
    af.info()
    af.set_seed(1)
    x = af.randu(5, 3)
    af.display(x)
    assert af.get_backend_id(x) == name
    print(af.min(x), af.max(x), end="\\n====\\n", flush=True)
"""


@pytest.mark.every_backend
def test_first_steps_on_each_backend(daemon, device):
    result = run(FIRST_STEPS)
    assert result.returncode == 0, result.stderr
    assert f"({device})" in result.stdout
    matrices = []
    for report in result.stdout.split("\n====\n")[:-1]:
        assert report.startswith("ArrayFire v3")
        numbers = np.array(report.split("[5 3 1 1]\n")[1].split(), float)
        matrices.append(numbers[:15])
        np.testing.assert_allclose(numbers[15:], [min(numbers[:15]), max(numbers[:15])], atol=6e-5)
    assert len(matrices) >= 1 + (device != "cpu") and len(set(matrices[0])) == 15
    assert all(np.array_equal(matrix, matrices[0]) for matrix in matrices)


def test_the_package_agrees_with_numpy(daemon):
    result = run("""
import numpy as np
a = np.random.default_rng(0).uniform(-1, 1, (6, 4)).astype(np.float32)
x = af.from_ndarray(a)
kept, first = af.Array(x), a.copy()
x[x < 0] = 0.5
a[a < 0] = 0.5
x[1:3, -1] = x[1:3, 0] * -2
a[1:3, -1] = a[1:3, 0] * -2
for row in af.ParallelRange(2):
    x[row] = x[row] - af.mean(x, dim=0)
a[:2] -= a.mean(0)
y = af.matmulTN(af.exp(-x) ** 2, 1 - x)
np.testing.assert_allclose(y.to_ndarray(), (np.exp(-a) ** 2).T @ (1 - a), atol=1e-4)
np.testing.assert_array_equal(kept.to_ndarray(), first)
try:
    af.matmul(x, x)
except RuntimeError as error:
    print(error)
""")
    expected = "af_matmul: [6 4 1 1] has not as many columns as [6 4 1 1] has rows\n"
    assert (result.returncode, result.stdout) == (0, expected), result.stderr


def test_arrays_follow_the_active_device_of_their_backend(build):
    program = """
assert (af.get_device_count(), af.get_device()) == (2, 1)
x = af.range(4) + 1
af.set_device(0)
y = x * af.constant(2, 4)
assert [af.get_device_id(array).value for array in (x, y)] == [1, 0]
assert af.device_mem_info()["lock"]["buffers"] == 1
print(y.to_list(), flush=True)
af.info()
"""
    with local_daemon(build, ["cpu"], ["--cpu-devices", "2"]) as own:
        result = run(program, **own.environment("cpu:1"))
    lines = result.stdout.splitlines()
    assert (result.returncode, lines[:1]) == (0, ["[2.0, 4.0, 6.0, 8.0]"]), result.stderr
    assert [line[:3] for line in lines[2:]] == ["[0]", "-1-"]


@pytest.fixture(scope="module")
def costs(build):
    """Gives the launches and the round trips that a program takes, on a daemon of its own."""
    with local_daemon(build, ["cpu"]) as own, Proxy(own.tcp_address) as proxy:
        token = own.arrayctl("token", "add", "test").strip()

        def measure(program):
            before = own.status()["devices"][0]["launches"]
            with proxy.counting_waits() as waits:
                result = run(
                    program, ARRAYD_ADDRESS=proxy.address, ARRAYD_TOKEN=token, ARRAYD_DEVICE="cpu"
                )
            assert result.returncode == 0, result.stderr
            return own.status()["devices"][0]["launches"] - before, waits.count

        yield measure


def test_an_expression_is_one_launch_and_one_round_trip(costs):
    assert costs("""
x = af.randu(1000)
for _ in range(8):
    y = af.Array(x)
    x = af.sin(2 * y) / 3.5 + (y.dims()[0] - y.is_vector())
assert 998 < af.max(x) < 1000
""") == (1, 2)  # the other round trip opens the session


def test_products_are_computed_even_if_nothing_reads_them(costs):
    """Benchmarks count on it."""
    launches, _ = costs("""
import numpy as np
x = af.from_ndarray(np.ones((256, 256), order="F"))
for _ in range(4):
    y = af.matmul(x, x)
del y
assert af.device_mem_info()["alloc"] == {"buffers": 1, "bytes": 8 * 256 * 256}
""")
    assert launches == 4


def test_the_reason_shows_when_no_daemon_answers(tmp_path):
    result = run("", ARRAYD_ADDRESS=f"unix:{tmp_path}/absent")
    assert result.returncode == 1
    assert result.stderr.startswith("arrayd: ") and f"{tmp_path}/absent" in result.stderr
