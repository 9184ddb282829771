"""Time and peak memory of the daemon and its client, on a job and on one ten times as large."""

import functools
import mmap
import statistics
import subprocess
from collections.abc import Callable

from libraries import WrongResult
from results import Score
from setting import Bench, local_daemon

GROWTH = 10
ALLOWED_GROWTH = 12.5  # a quarter more, since the smaller job fits caches that the larger does not
WRONG_RESULT = 3  # the exit status of grow.c
MIB = 2**20
WARM_BYTES = 3 * 2**30  # more than any job takes
ROOM = ["--user-host-limit", "4G", "--host-limit", "4G"]  # the defaults depend on the host
JOBS = {
    "operations": ("operations without a read", 10**5),
    "handles": ("live handles", 10**5),
    "clients": ("clients", 100),
    "elements": ("elements", 10**7),
}
# What grow.c prints, each with its unit and the least that can be told from noise.
FIGURES = {
    "Time, s": (1, 0.001),
    "Daemon CPU, s": (1, 0.001),
    "Daemon MiB": (MIB, 1),
    "Client CPU, s": (1, 0.001),
    "Client MiB": (MIB, 1),
}
JUDGED = ["Time, s", "Daemon MiB", "Client MiB"]  # processor time includes spinning


def warm_memory(bench: Bench) -> None:
    """A virtual machine may give idle pages back to its host, and then pays several times as much
    for their first use. Only the larger job would meet those."""
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | mmap.MAP_POPULATE
    mmap.mmap(-1, max(1, int(WARM_BYTES * bench.size)), flags=flags).close()


def run_echo(bench: Bench, count: int) -> list[float]:
    warm_memory(bench)
    return [float(subprocess.check_output([bench.build / "bench/echo", str(count)]))]


def run_once(bench: Bench, job: str, count: int) -> list[float]:
    """On a new daemon, since a peak cannot be taken back."""
    with local_daemon(bench.build, [bench.device], ROOM) as daemon:
        command = [str(bench.build / "bench/grow"), job, str(count), str(daemon.process.pid)]
        environment = daemon.environment(bench.device)
        warm_memory(bench)
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        raise (WrongResult if done.returncode == WRONG_RESULT else RuntimeError)(done.stderr)
    pairs = zip(done.stdout.split(), FIGURES.values(), strict=True)
    return [float(word) / unit for word, (unit, _) in pairs]


def measure(
    bench: Bench, run: Callable[[int], list[float]], usual: int, _: str
) -> list[list[float]]:
    """The two sizes take turns, so that a change of the machine's load meets both."""
    rounds = [[run(count) for count in (usual, GROWTH * usual)] for _ in range(bench.repeats)]
    return [
        [statistics.median(figure) for figure in zip(*runs, strict=True)]
        for runs in zip(*rounds, strict=True)
    ]


def note_echo(bench: Bench, work: str, usual: int) -> None:
    run = functools.partial(run_echo, bench)
    if found := bench.attempt(work, "echo", functools.partial(measure, bench, run, usual)):
        (small,), (large,) = found
        bench.results.notes.append(
            f"A bare echo server takes {small:.3g} s for {usual:,} clients and "
            f"{large:.3g} s for ten times as many: {large / small:.1f} times."
        )


def report(bench: Bench) -> None:
    table = bench.results.table("Ten times the job", "Job", *FIGURES)
    for job, (things, count) in JOBS.items():
        usual = max(1, int(count * bench.size))
        work, worst = f"Growth to {GROWTH * usual:,} {things}", None
        run = functools.partial(run_once, bench, job)
        if found := bench.attempt(work, "arrayd", functools.partial(measure, bench, run, usual)):
            growths = [
                large / max(small, least)
                for small, large, (_, least) in zip(*found, FIGURES.values(), strict=True)
            ]
            table.add(f"{usual:,} {things}", *found[0])
            table.add(f"{GROWTH * usual:,}", *found[1])
            table.add("Growth", *growths)
            worst = max(growths[list(FIGURES).index(name)] for name in JUDGED)
        verdict = bench.verdict(None if worst is None else worst <= ALLOWED_GROWTH, gpu=False)
        figure = "" if worst is None else f"{worst:.1f} times"
        goal = f"at most {ALLOWED_GROWTH:g}"
        bench.results.scores.append(Score(work, figure, "", None, goal, verdict))
        if job == "clients":
            note_echo(bench, work, usual)
