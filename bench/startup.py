"""A new process, from its start to its first result. The daemon is running already."""

import subprocess
import sys
import time

from libraries import TITLES, WrongResult
from setting import Bench, in_unit

PROGRAM = """import {} as xp
x = xp.arange(100, dtype=xp.float32)
print(float(xp.sum(x * x)), flush=True)"""
EXPECTED = f"{sum(i * i for i in range(100)):.1f}\n"


def time_process(command: list[str]) -> float:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        line = process.stdout.readline()
        seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command[0])
    if line != EXPECTED:
        raise WrongResult(f"it printed {line!r}")
    return seconds


def report(bench: Bench) -> None:
    def python(name: str) -> float:
        return bench.median(lambda: time_process([sys.executable, "-c", PROGRAM.format(name)]))

    def c(_: str) -> float:
        return bench.median(lambda: time_process([str(bench.build / "bench/first_result")]))

    names = ["arrayd", *(name for name in bench.peers if name in ("numpy", "cupy"))]
    with bench.daemon():
        in_python = bench.each("A new Python process", names, python)
        in_c = bench.attempt("A new C process", "arrayd", c)
    table = bench.results.table("A new process, to its first result", "Process", "ms")
    for name, seconds in in_python.items():
        table.add(f"Python with {TITLES[name]}", in_unit(seconds, "ms"))
    table.add("C with arrayd", in_unit(in_c, "ms"))
    bench.score("A new Python process", in_python, "ms", ["cupy"], 6)
    bench.score_limit("A new C process", in_c, 0.010)
