"""Twelve ordinary programs on arrayd and on every peer: their times, and their peak memory."""

import functools
import statistics

from libraries import TITLES, answer, can_run, check, library, run, sample
from preparation import prepare
from programs import PROGRAMS, Program
from results import Score, Table, text
from setting import Bench, Daemon, Figures, divide, fastest, in_unit

TO_EAGER, TO_COMPILED = "Ratio to the faster eager peer", "Ratio to torch.compile"


def time_program(bench: Bench, title: str, job: Program, names: list[str]) -> Figures:
    whole = answer(bench.library(bench.peers[0]), job)
    expected = sample(library("numpy"), whole)

    def measure(name: str) -> float:
        lib = bench.library(name)
        step = lib.compile(job.step)

        def trial() -> float:
            seconds, results = run(lib, job, step, job.state)
            check(sample(lib, results), expected, job.tolerance)
            return seconds

        if name in bench.ours:
            check(answer(lib, job), whole, job.tolerance)
        return bench.median(trial)

    return bench.each(title, names, measure)


def time_programs(bench: Bench, where: str) -> tuple[Table, dict[str, Program]]:
    jobs, wrong = prepare(bench)
    names = bench.ours + bench.peers
    rivals = {TO_EAGER: bench.eager_peers}
    if "torch.compile" in names:
        rivals[TO_COMPILED] = ["torch.compile"]
    heading = f"Workloads on {where} at scale {bench.scale:g}, ms"
    table = bench.results.table(heading, "Program", *(TITLES[name] for name in names), *rivals)
    table.charted = list(rivals)
    for title, job in jobs.items():
        able = [name for name in names if can_run(name, job) and (title, name) not in wrong]
        seconds = time_program(bench, title, job, able)
        ratios = (divide(fastest(seconds, each), seconds.get("arrayd")) for each in rivals.values())
        table.add(title, *(in_unit(seconds.get(name), "ms") for name in names), *ratios)
    return table, jobs


def score_ratios(
    bench: Bench, work: str, table: Table, rivals: list[str], goals: tuple[float, ...]
) -> None:
    """The goals are for the geometric mean and, if there are two, for the worst."""
    column = TO_COMPILED if rivals == ["torch.compile"] else TO_EAGER
    ratios = table.column(column) if column in table.columns else {}
    lacking = [name for name in rivals if name not in bench.peers]
    used = rivals if column == TO_COMPILED else bench.eager_peers
    peer = " or ".join(TITLES[name] for name in used) if ratios else ""
    complete = not lacking and all(
        len(table.column(TITLES[name])) == len(PROGRAMS) for name in ["arrayd", *rivals]
    )
    worst = min(ratios, key=ratios.__getitem__, default="")
    mean = statistics.geometric_mean(ratios.values()) if ratios else None
    lines = [
        ("geometric mean", f"{len(ratios)} programs" if ratios else "", mean),
        ("worst", worst, ratios.get(worst)),
    ]
    for (label, figure, ratio), goal in zip(lines, goals, strict=False):
        met = ratio >= goal if ratio and complete else None
        verdict = bench.verdict(met, lacking, gpu=rivals != ["numpy"])
        bench.results.scores.append(Score(f"{work}, {label}", figure, peer, ratio, goal, verdict))


def peak_bytes(bench: Bench, daemon: Daemon, job: Program, name: str) -> float:
    """The most that a pool which starts empty holds during one run, in use or cached."""
    lib = bench.library(name)
    if name == "cupy":
        pool = lib.xp.get_default_memory_pool()
        lib.xp.fft.config.get_plan_cache().clear()
        pool.free_all_blocks()
        before = pool.total_bytes()
        run(lib, job, job.step, job.state)
        return float(pool.total_bytes() - before)  # it gives nothing back by itself
    before = lib.xp.memory_info(bench.device).bytes_in_use
    daemon.arrayctl("gc")
    run(lib, job, job.step, job.state)
    devices = {device["name"]: device for device in daemon.status()["devices"]}
    return float(devices[bench.device]["bytes_peak"] - before)


def report_memory(bench: Bench, daemon: Daemon, jobs: dict[str, Program]) -> None:
    names = ["arrayd", "cupy"] if "cupy" in bench.peers else ["arrayd"]
    table = bench.results.table("Peak device memory, MiB", "Program", "arrayd", "CuPy", "Ratio")
    for title, job in jobs.items():
        peaks = bench.each(title, names, functools.partial(peak_bytes, bench, daemon, job))
        ours, theirs = (divide(peaks.get(name), 2**20) for name in ("arrayd", "cupy"))
        table.add(title, ours, theirs, divide(theirs, ours))

    ratios, figure, peer = table.column("Ratio"), "", ""
    if worst := min(ratios, key=ratios.__getitem__, default=""):
        figure = f"{worst} {text(table.column('arrayd')[worst])} MiB"
        peer = f"CuPy {text(table.column('CuPy')[worst])} MiB"
    met = ratios[worst] >= 1 if len(ratios) == len(PROGRAMS) else None
    verdict = bench.verdict(met, [] if "cupy" in names else ["cupy"])
    score = Score("Peak memory, worst", figure, peer, ratios.get(worst), 1, verdict)
    bench.results.scores.append(score)


def report(bench: Bench) -> None:
    with bench.daemon(twin=True) as daemon:
        table, jobs = time_programs(bench, bench.device)
        score_ratios(bench, "Workloads", table, ["cupy", "torch"], (4, 0.9))
        score_ratios(bench, "Against torch.compile", table, ["torch.compile"], (1.5,))
        report_memory(bench, daemon, jobs)
