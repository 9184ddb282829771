"""What a network's delay costs the workloads that read once, from first upload to last result."""

import functools
import time

from libraries import answer, check, library
from programs import Program, make
from results import Score, text
from setting import SMALL_SCALE, Bench, Proxy, in_unit

ROUND_TRIP, MOST_TRIPS = 0.020, 2


def measure(bench: Bench, proxy: Proxy, job: Program, _: str) -> list[float]:
    """The seconds through the proxy, without and with its delay."""
    xp, expected = library("arrayd").xp, answer(library("numpy"), job)

    def trial() -> float:
        start = time.perf_counter()
        state = tuple(map(xp.asarray, job.state))
        for _ in range(job.steps):
            state = job.step(xp, *state)
        results = xp.fetch(*state[: job.outputs])
        seconds = time.perf_counter() - start
        check(results, expected, job.tolerance)
        return seconds

    def with_delay(seconds: float) -> float:
        proxy.round_trip = seconds
        return bench.median(trial)

    return [with_delay(0), with_delay(ROUND_TRIP)]


def report(bench: Bench) -> None:
    work = f"A round trip of {ROUND_TRIP * 1e3:g} ms"
    table = bench.results.table(work, "Program", "Without, ms", "With, ms", "Round trips")
    jobs = ((title, make(title, SMALL_SCALE * bench.size)) for title in bench.programs)
    with bench.daemon() as daemon, Proxy(daemon.tcp_address) as proxy:
        xp = library("arrayd").xp
        xp.connect(proxy.address, token=daemon.arrayctl("token", "add", "bench").strip())
        for title, job in jobs:
            if not job.watch:
                seconds = bench.attempt(
                    title, "arrayd", functools.partial(measure, bench, proxy, job)
                )
                near, far = seconds or (None, None)
                trips = (far - near) / ROUND_TRIP if near and far else None
                table.add(title, in_unit(near, "ms"), in_unit(far, "ms"), trips)
        xp.connect()

    trips_by_title = table.column("Round trips")
    worst = max(trips_by_title, key=trips_by_title.__getitem__, default="")
    figure = f"{worst} {text(trips_by_title[worst])} trips" if worst else ""
    verdict = bench.verdict(trips_by_title[worst] <= MOST_TRIPS if worst else None, gpu=False)
    goal = f"within {MOST_TRIPS} trips"
    bench.results.scores.append(Score(f"{work}, worst", figure, "", None, goal, verdict))
