"""The workloads on two CPU cores, beside NumPy.

They run in a new process, since OpenBLAS counts the cores when it is loaded.
"""

import dataclasses
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from results import Results, load
from setting import Bench, script
from workloads import score_ratios, time_programs


def pick_two() -> list[int]:
    """The last two processors that are not threads of one core."""
    cores = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        cores[siblings.read_text() if siblings.exists() else str(cpu)] = cpu
    return list(cores.values())[-2:]


def report(bench: Bench) -> None:
    if len(cpus := pick_two()) < 2:
        bench.results.note("The workloads on two cores were not measured: there is only one.")
        return
    on_cpu = dataclasses.replace(bench, device="cpu", twin=None, peers=["numpy"], results=Results())
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run(
            ["taskset", "--cpu-list", f"{cpus[0]},{cpus[1]}", *script("two_cores.py", file.name)],
            input=pickle.dumps(on_cpu),
            env={key: value for key, value in os.environ.items() if "_NUM_THREADS" not in key},
            check=True,
        )
        bench.results.extend(load(Path(file.name)))


def main() -> None:
    bench: Bench = pickle.load(sys.stdin.buffer)
    with bench.daemon():
        table, _ = time_programs(bench, "two cores")
    score_ratios(bench, "Workloads on two cores", table, ["numpy"], (2.5, 0.5))
    bench.results.save(Path(sys.argv[1]))


if __name__ == "__main__":
    main()
