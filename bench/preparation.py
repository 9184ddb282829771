"""Does side by side all that the workloads need and that is not timed.

As `preparation.py PEER DEVICE PROGRAM SCALE`, it fills the peer's disk cache for one program.
"""

import functools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from libraries import answer, can_run, check_in_float64, library
from programs import Program, make
from setting import Bench, script

CACHING_PEERS = ["torch.compile", "cupy"]  # the slowest first


def precompile(bench: Bench, peer: str, title: str) -> None:
    """A failure shows again, with its reason, when the program is timed."""
    command = script("preparation.py", peer, bench.device, title, bench.scale)
    subprocess.run(command, capture_output=True, check=False)


def start_compiler(bench: Bench, name: str) -> None:
    answer(bench.library(name), Program((np.ones(2, np.float32),), lambda xp, x: (x + 1,), 1))


def check_small(bench: Bench, title: str, name: str) -> bool:
    check_in_float64(bench.library(name), make(title, bench.scale / 16))
    return True


def prepare(bench: Bench) -> tuple[dict[str, Program], set[tuple[str, str]]]:
    """Gives the programs, and the pairs of a program and one of our libraries that were wrong at a
    sixteenth the size. Nothing is still running when it returns."""
    cores = len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(cores) as processes, ThreadPoolExecutor(3) as threads:
        for peer in (name for name in CACHING_PEERS if name in bench.peers):
            processes.map(functools.partial(precompile, bench, peer), bench.programs)
        making = threads.map(lambda title: make(title, bench.scale), bench.programs)
        peers = {name: bench.attempt("Loading", name, bench.library) for name in bench.peers}
        jobs = dict(zip(bench.programs, making, strict=True))
        for job in jobs.values():
            if (jax := peers.get("jax")) and can_run("jax", job):
                threads.submit(answer, jax, job)
        wrong = {
            (title, name)
            for title in jobs
            for name in bench.ours
            if not bench.attempt(title, name, functools.partial(check_small, bench, title))
        }
        if peers.get("torch.compile"):
            bench.attempt("Starting", "torch.compile", functools.partial(start_compiler, bench))
    return jobs, wrong


def main() -> None:
    peer, device, title, scale = sys.argv[1:]
    job = make(title, float(scale))
    job.steps = min(job.steps, 2)  # the second may see other shapes than the first
    answer(library(peer, device), job)


if __name__ == "__main__":
    main()
