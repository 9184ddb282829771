"""A new process, from its start to its first result. The daemon is running already."""

import compileall
import statistics
import subprocess
import sys
import time

from libraries import TITLES, WrongResult
from setting import Bench, in_unit

PROGRAM = """import {} as xp
x = xp.arange(100{})
print(float(xp.sum(x * x)), flush=True)"""
# Naming one of NumPy's types makes arrayd import NumPy.
DTYPES = {"xp.float32": ", dtype=xp.float32", "no dtype": ""}
FLOORS = {"Python alone": "", "Python that only imports NumPy": "import numpy\n"}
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
    def python(code: str) -> float:
        """Processes are slow and steady, so they get fewer repeats than other trials."""
        command = [sys.executable, "-c", code]
        return statistics.median(time_process(command) for _ in range((bench.repeats + 1) // 2))

    def programs(name: str) -> dict[str, float]:
        codes = {label: PROGRAM.format(name, dtype) for label, dtype in DTYPES.items()}
        warm_up = [sys.executable, "-c", "\n".join(codes.values())]
        subprocess.run(warm_up, stdout=subprocess.DEVNULL, check=True)
        return {label: python(code) for label, code in codes.items()}

    def c(_: str) -> float:
        return bench.median(lambda: time_process([str(bench.build / "bench/first_result")]))

    # As pip does for the peers. The environment may keep Python from doing it by itself.
    compileall.compile_dir(bench.build / "python", quiet=1)
    names = ["arrayd", *(name for name in bench.peers if name in ("numpy", "cupy"))]
    with bench.daemon():
        in_python = {name: bench.attempt("A new Python process", name, programs) for name in names}
        in_c = bench.attempt("A new C process", "arrayd", c)
    table = bench.results.table("A new process, to its first result", "Process", "ms")
    for label in DTYPES:
        figures = {name: found[label] if found else None for name, found in in_python.items()}
        for name, seconds in figures.items():
            table.add(f"Python with {TITLES[name]}, {label}", in_unit(seconds, "ms"))
        bench.score(f"A new Python process, {label}", figures, "ms", ["cupy"], 6)
    for label, code in FLOORS.items():
        table.add(label, in_unit(python(f"{code}print({EXPECTED}, flush=True)"), "ms"))
    table.add("C with arrayd", in_unit(in_c, "ms"))
    bench.score_limit("A new C process", in_c, 0.010)
