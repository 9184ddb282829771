"""NumPy and the rarer modules are imported at their first use. Each case is a new process."""

import itertools
import math
import subprocess
import sys
import warnings

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("xp")


def output(code, *arguments):
    run = [sys.executable, "-c", "import sys\nimport arrayd as xp\n" + code, *arguments]
    done = subprocess.run(run, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


EVERYDAY = """
x = xp.arange(6, dtype="float32").reshape(2, 3)
y = xp.ones((2, 3), int) + xp.linspace(0, 1, 3) * xp.asarray([[1, 2, 3], [4, 5.5, 6]])
y[0] = [7, 8, 9]
y[1, ::2] += xp.zeros_like(x)[0, 1:] + xp.full(2, 0.5)
shown = [
    y.tolist(), float(xp.sum(x * x)), int(x.argmax()), x.item(4), x.T.ravel().tolist(), x.nbytes,
    xp.where(x > 2, xp.sqrt(xp.power(x, 2)), -1).max(axis=1).tolist(), (x @ x.T).tolist(),
    xp.astype(x, bool).any().item(), xp.asarray(x, "int8").sum(0).tolist(), (x + [1, 2, 3]).shape,
    complex((x * 1j).sum()), x.real.round(1).mean().item(), xp.stack([x, x]).swapaxes(0, 2).shape,
]
"""


def test_everyday_work_imports_nothing_slow(tmp_path):
    code = f"""{EVERYDAY}
generator = xp.random.default_rng(1)
assert 0 <= float(generator.random(9).min()) < 1 and generator.normal(size=(2, 2)).size == 4
assert int(generator.integers(3, 4)) == 3
xp.save(sys.argv[1], x)
xp.publish("everyday", xp.load(sys.argv[1]))
assert xp.attach("everyday").tolist() == x.tolist() and not hasattr(xp, "__wrapped__")
xp.unpublish("everyday")
print(shown, {{"numpy", "typing", "dataclasses", "arrayd.linalg"}} & sys.modules.keys() - before)
"""
    run = [sys.executable, "-S", "-c", "import sys\nbefore = {*sys.modules}\nimport arrayd as xp"]
    run[-1] += code
    done = subprocess.run([*run, tmp_path / "x.npy"], capture_output=True, text=True, timeout=120)
    expected = {"xp": np}
    exec(EVERYDAY, expected)
    assert (done.stdout, done.stderr) == (f"{expected['shown']} set()\n", "")


def test_plain_lists_are_converted_as_by_numpy():
    lists = [
        True, -3, 0.1, [True, False], [True, 2], [1, 2.5], ((1, 2), [3, 4]), [[[255]]], [256], [],
        [[], []], [[1], [2, 3]], [1, [2]], [2**63 - 1], [2**63], [-(2**63)], [2**63, -1], [-0.0],
        [2**53 + 1, 0.5], [2**60 + 2**36 + 1], [2**64, 0.5], [1e39], [1e-46], [math.inf], [-1.9],
        [math.nan], [1j], [None],
    ]  # fmt: skip
    dtypes = [None, "bool", "int8", "uint8", "int64", "uint64", "float16", "float32", "float64"]
    cases = list(itertools.product(lists, dtypes))
    code = f"""from math import inf, nan
for case in {cases}:
    x = xp._plain.upload(*case, None)
    print(None if x is None else (x._dtype_name, x.shape, x.tolist()))
assert "numpy" not in sys.modules"""
    found = zip(cases, output(code).splitlines(), strict=True)
    taken = [(case, line) for case, line in found if line != "None"]
    assert len(taken) > 100
    with warnings.catch_warnings(action="error"):
        for case, line in taken:
            host = np.asarray(*case)
            assert line == str((host.dtype.name, host.shape, host.tolist())), case


FIRST_USES = {
    "a type": "found = xp.float32; import numpy as np; assert found is np.float32",
    "an alias": "from arrayd import double; import numpy as np; assert double is np.float64",
    "dtype": "found = xp.ones(1).dtype; import numpy as np; assert found is np.dtype(float)",
    "another spelling": "assert xp.ones(1, 'f4').itemsize == 4",
    "printing": "assert str(xp.arange(3)) == '[0 1 2]'",
    "a list that is not plain": "assert xp.asarray([1j]).tolist() == [1j]",
    "an index list": "assert xp.arange(3)[[2, 0]].tolist() == [2, 0]",
    "a record": "assert xp.ones(1).flags.writeable and xp.memory_info().bytes_limit",
    "a submodule": "import arrayd.fft; assert arrayd.fft is xp.fft and xp.linalg.det([[2]]) == 2",
    "a missing name": "assert not hasattr(xp, 'nothing')",
    "dir": "assert {'float32', 'linalg', 'sort', 'sum'} <= set(dir(xp))",
    "import *": "from arrayd import *; float32, fft, linalg, random, sort, unique_all, pi",
    "pickle": "import pickle; assert pickle.loads(pickle.dumps(xp.ones(1))).tolist() == [1]",
    "type hints": """import typing
hints = typing.get_type_hints(xp.full)
from numpy.typing import DTypeLike
assert hints["dtype"] == DTypeLike | None and xp.Array in typing.get_args(hints["fill_value"])""",
    "an error": """try:
    xp.ones(1).sum(axis=3)
except Exception as error:
    import numpy as np
    assert type(error) is np.exceptions.AxisError and "sum" in str(error)
else:
    assert False""",
    "the program's own import": """x = xp.ones(2, "float32")
import numpy as np
assert (x * np.float64(2)).itemsize == 8 and x[np.True_].shape == (1, 2)
assert type(x + np.ones(2)) is type(np.sin(x)) is xp.Array and xp._host.np is np""",
    "threads": """from concurrent.futures import ThreadPoolExecutor
x = xp.ones(1, "float32")
uses = [lambda: x.dtype, lambda: xp.float32, lambda: x.get().dtype, lambda: xp.finfo(x).dtype] * 2
assert all(t == xp.float32 for t in ThreadPoolExecutor(8).map(lambda use: use(), uses))""",
}


@pytest.mark.parametrize("use", FIRST_USES)
def test_first_use(use):
    assert output(f"assert 'numpy' not in sys.modules\n{FIRST_USES[use]}\nprint('done')") == "done"


MIDWAY = """import os, signal, threading, time, warnings
class Finder:
    def find_spec(name, *_):
        if name == "numpy.linalg":
            midway()
sys.meta_path.insert(0, Finder)
"""


def test_a_signal_during_the_import_finds_numpy_whole():
    code = """def midway():
    os.kill(os.getpid(), signal.SIGUSR1)
signal.signal(signal.SIGUSR1, lambda *_: print(xp.arange(2), xp.linalg.LinAlgError.__name__))
print(xp.ones(1).dtype)"""
    assert output(MIDWAY + code) == "[0 1] LinAlgError\nfloat64"


def test_a_fork_during_another_threads_import():
    code = """started = threading.Event()
def midway():
    started.set()
    time.sleep(0.1)
threading.Thread(target=lambda: xp.float32).start()
started.wait()
warnings.simplefilter("ignore", DeprecationWarning)
if os.fork() == 0:
    signal.alarm(60)
    os._exit(xp.finfo(xp.float32).bits)
print(os.waitstatus_to_exitcode(os.wait()[1]))"""
    assert output(MIDWAY + code) == "32"


def test_first_use_at_exit():
    assert output("import atexit\natexit.register(lambda: print(xp.arange(2)))") == "[0 1]"
    code = """class Last:
    def __del__(self, xp=xp):
        print(xp.sort(xp.asarray([2, 1], xp.int8)))
last = Last()
import numpy"""
    assert output(code) == "[1 2]"


def test_an_old_numpy_is_named():
    code = """import numpy
numpy.__version__ = "1.24.2"
try:
    xp.float32
except ImportError as error:
    print(error)"""
    assert output(code) == "arrayd needs NumPy 2.1 or later, and found 1.24.2"
