"""Twelve Python processes on one device, each looping on float(sum(chain))."""

import functools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from libraries import TITLES
from setting import Bench
from tenants import tenants

PROCESSES = 12
GOALS = {2**16: {"cupy": 10.0, "mps": 1.5}, 2**22: {"mps": 5.0}}
MPS_CONTROL = "nvidia-cuda-mps-control"


@contextmanager
def private_mps() -> Iterator[tuple[dict[str, str], Callable[[str], str]]]:
    """Gives what its clients need in their environment, and a way to command it."""
    with tempfile.TemporaryDirectory(prefix="mps-", ignore_cleanup_errors=True) as folder:
        settings = {"CUDA_MPS_PIPE_DIRECTORY": folder, "CUDA_MPS_LOG_DIRECTORY": folder}
        environment = os.environ | settings

        def command(line: str) -> str:
            return subprocess.check_output(
                [MPS_CONTROL], input=f"{line}\n", env=environment, text=True, timeout=30
            )

        subprocess.run([MPS_CONTROL, "-d"], env=environment, check=True)
        try:
            yield settings, command
        finally:
            command("quit")


def steps_a_second(bench: Bench, name: str, settings: dict[str, str]) -> dict[int, float]:
    rates = {}
    with tenants(bench, name, [settings] * PROCESSES) as group:
        for elements in GOALS:
            group.prepare("sum", int(elements * bench.size))
            rates[elements] = sum(group.rates(bench.loop_seconds))
    return rates


def measure(bench: Bench, name: str) -> dict[int, float]:
    if name == "arrayd":
        with bench.daemon():
            return steps_a_second(bench, name, {})
    if name != "mps":
        return steps_a_second(bench, name, {})
    with private_mps() as (settings, command):
        rates = steps_a_second(bench, "cupy", settings)
        if not command("get_server_list").strip():
            raise RuntimeError("no MPS server started, so the processes ran without it")
    return rates


def report(bench: Bench) -> None:
    names = ["arrayd", *(name for name in bench.peers if name in ("numpy", "cupy"))]
    if "cupy" in names and shutil.which(MPS_CONTROL):
        names.append("mps")
    elif "cupy" in names:
        bench.results.note(f"CuPy under MPS was not measured: {MPS_CONTROL} is not on the PATH.")
    work, rates = f"{PROCESSES} processes", {}
    sizes = {elements: f"{int(elements * bench.size):,}" for elements in GOALS}
    columns = (f"{size} elements" for size in sizes.values())
    table = bench.results.table(f"{work}, steps a second in all", "Library", *columns)
    for name in names:
        rates[name] = bench.attempt(work, name, functools.partial(measure, bench)) or {}
        table.add(TITLES[name], *map(rates[name].get, GOALS))

    for elements, goals in GOALS.items():
        figures = {name: rates[name].get(elements) for name in names}
        for rival, goal in goals.items():
            suffix = ", against MPS" if rival == "mps" else ""
            bench.score(f"{work} on {sizes[elements]}{suffix}", figures, "/s", [rival], goal)
