"""How users share a device: their parts of its time, and a small request beside heavy work."""

import time
from dataclasses import dataclass

import numpy as np
from libraries import TITLES
from results import Score, text
from setting import SMALL, Bench, Daemon
from tenants import Tenants, tenants

FOREVER = 3600.0
SHARE_GOALS = {1: (0.40, 0.60), 3: (0.65, 0.85)}
LATENCY_GOAL = 5.0
Settings = dict[str, str]


@dataclass
class Sizes:
    busy: tuple[int, ...]
    stream: int
    eigh: int


GPU_SIZES, CPU_SIZES = Sizes((2**26, 2**28), 2**28, 8192), Sizes((2**19, 2**22), 2**24, 2000)


def user(daemon: Daemon, name: str) -> Settings:
    token = daemon.arrayctl("token", "add", name).strip()
    return {"ARRAYD_ADDRESS": daemon.tcp_address, "ARRAYD_TOKEN": token}


def report_shares(bench: Bench, daemon: Daemon, sizes: Sizes, crowd: Settings) -> None:
    columns = "Elements", "Weights", "Steps a second", "The one's share"
    table = bench.results.table("One user's process against another's eight", *columns)
    users = [user(daemon, f"weight{weight}") for weight in SHARE_GOALS]
    with tenants(bench, "arrayd", users + [crowd] * 8) as everyone:
        for i, (weight, (least, most)) in enumerate(SHARE_GOALS.items()):
            group = Tenants([everyone.processes[i], *everyone.processes[len(users) :]])
            shares = []
            for elements in (int(n * bench.size) for n in sizes.busy):
                group.prepare("sum", elements)
                rates = group.rates(bench.loop_seconds)
                shares.append(rates[0] / sum(rates))
                table.add(f"{elements:,}", f"{weight}:1", sum(rates), f"{shares[-1]:.0%}")
            verdict = bench.verdict(least <= min(shares) and max(shares) <= most, gpu=False)
            figure, goal = ", ".join(f"{s:.0%}" for s in shares), f"{least:.0%} to {most:.0%}"
            work = f"Share against 8 processes, {weight}:1"
            bench.results.scores.append(Score(work, figure, "", None, goal, verdict))


def latencies(bench: Bench, small: Tenants, other: Tenants, role: str, size: int) -> list[float]:
    small.prepare("sum", SMALL)
    other.prepare(role, size)
    other.tell(FOREVER)
    time.sleep(bench.warm_up_seconds)
    try:
        return small.loop(bench.loop_seconds)[0]
    finally:
        other.interrupt()


def report_latencies(bench: Bench, sizes: Sizes, crowd: Settings, name: str) -> float:
    """Gives the 99th percentile beside the stream, over the idle median."""
    columns = "Beside", "Count", "Median", "99th percentile", "Over the idle median"
    table = bench.results.table(f"A small request on {TITLES[name]}, us", *columns)
    neighbours = {"nothing": 0, "stream": int(sizes.stream * bench.size) // 4 * 4}
    if name == "arrayd":
        neighbours |= {"eigh": int(sizes.eigh * bench.size**0.5), "runaway": 10**14}
    idle = 0.0
    with tenants(bench, name, [{}]) as small:
        for role, size in neighbours.items():
            with tenants(bench, name, [crowd] if size else []) as other:
                times = latencies(bench, small, other, role, size)
            median, tail = map(float, np.percentile(times, [50, 99]) * 1e6)
            idle = idle or median
            table.add(role, len(times), median, tail, tail / idle)
    return table.column(columns[-1])["stream"]


def report(bench: Bench) -> None:
    sizes = GPU_SIZES if bench.on_gpu else CPU_SIZES
    with bench.daemon("--user-override", "token:weight3,weight=3") as daemon:
        crowd = user(daemon, "crowd")
        bench.attempt("Shares", "arrayd", lambda _: report_shares(bench, daemon, sizes, crowd))
        names = ["arrayd", "cupy"] if "cupy" in bench.peers else ["arrayd"]
        tails = bench.each("Latency", names, lambda n: report_latencies(bench, sizes, crowd, n))
    ours, theirs = tails["arrayd"], tails.get("cupy")
    bench.results.scores.append(
        Score(
            "99th percentile beside a stream",
            f"{text(ours)} times idle" if ours else "",
            f"CuPy {text(theirs)} times" if theirs else "",
            None,
            f"within {LATENCY_GOAL:g} times",
            bench.verdict(None if ours is None else ours <= LATENCY_GOAL),
        )
    )
