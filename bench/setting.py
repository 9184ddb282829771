"""What all the benchmarks share: the device, the peers, and the rules for timing and judging."""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from libraries import EAGER, TITLES, Library, WrongResult, library
from results import MET, MISSED, WRONG, Results, Score, text

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/support"))
from local_daemon import Daemon as Daemon  # noqa: E402
from local_daemon import local_daemon as local_daemon  # noqa: E402
from proxy import Proxy as Proxy  # noqa: E402

T = TypeVar("T")
Figures = Mapping[str, float | None]  # by library; None was not measured
SMALL = 1024  # the elements of a small array
SMALL_SCALE = 1 / 16
UNITS = {"ms": 1e3, "us": 1e6, "/s": 1.0}  # what a figure is multiplied by to be shown in each


def script(name: str, *arguments: object) -> list[str]:
    """The command that runs a script of this folder."""
    return [sys.executable, str(Path(__file__).with_name(name)), *map(str, arguments)]


def divide(a: float | None, b: float | None) -> float | None:
    return a / b if a is not None and b else None


def in_unit(figure: float | None, unit: str) -> float | None:
    return None if figure is None else figure * UNITS[unit]


def with_unit(figure: float | None, unit: str) -> str:
    return "" if figure is None else f"{text(in_unit(figure, unit))} {unit}"


def fastest(seconds: Figures, names: Sequence[str]) -> float | None:
    return min((found for name in names if (found := seconds.get(name))), default=None)


def warm_up(trial: Callable[[], object], seconds: float) -> None:
    """Runs it at least twice. The first run may wait for a compiler, so its time does not count."""
    trial()
    end = time.perf_counter() + seconds
    trial()
    while time.perf_counter() < end:
        trial()


@dataclass
class Bench:
    build: Path
    device: str
    twin: str | None  # the same card through OpenCL
    peers: list[str]  # the first is eager, and gives the expected results
    size: float
    repeats: int
    warm_up_seconds: float
    loop_seconds: float
    programs: list[str]
    results: Results = field(default_factory=Results)

    @property
    def on_gpu(self) -> bool:
        return self.device.startswith("cuda")

    @property
    def scale(self) -> float:
        return self.size * (1 if self.on_gpu and "numpy" not in self.peers else SMALL_SCALE)

    @property
    def ours(self) -> list[str]:
        return ["arrayd", "opencl"] if self.twin else ["arrayd"]

    @property
    def eager_peers(self) -> list[str]:
        return [name for name in self.peers if name in EAGER]

    @contextmanager
    def daemon(self, *flags: str, twin: bool = False) -> Iterator[Daemon]:
        """A new daemon, to which this process and its later children connect."""
        devices = [self.device, self.twin] if twin and self.twin else [self.device]
        with local_daemon(self.build, [*devices, "cpu"], flags) as daemon:
            os.environ.update(daemon.environment(self.device))
            library("arrayd").xp.connect()
            yield daemon

    def library(self, name: str) -> Library:
        if name == "opencl":
            return library("arrayd", self.twin)
        return library(name, self.device)

    def median(self, trial: Callable[[], float]) -> float:
        """Of the seconds that a trial returns, once it is warm."""
        warm_up(trial, self.warm_up_seconds)
        return statistics.median(trial() for _ in range(self.repeats))

    def attempt(self, what: str, name: str, work: Callable[[str], T]) -> T | None:
        """Calls work(name). A failure gives None, and is a fault unless it is a peer's."""
        try:
            return work(name)
        except Exception as error:
            report = self.results.fault if name in self.ours else self.results.note
            kind = WRONG if isinstance(error, WrongResult) else f"failed, {type(error).__name__}"
            report(f"{what} on {TITLES[name]}: {kind}: {' '.join(str(error).split())[:300]}")
            return None

    def each(self, what: str, names: Sequence[str], work: Callable[[str], float]) -> Figures:
        return {name: self.attempt(what, name, work) for name in names}

    def verdict(self, met: bool | None, lacking: Sequence[str] = (), gpu: bool = True) -> str:
        """A goal is judged only in the setting that it is stated for."""
        if gpu and not self.on_gpu:
            return "needs a CUDA device"
        if lacking:
            return "needs " + " and ".join(TITLES[name] for name in lacking)
        if met is None:
            return "not measured"
        if self.size != 1:
            return "needs the full size"
        return MET if met else MISSED

    def score(self, work: str, figures: Figures, unit: str, rivals: list[str], goal: float) -> None:
        """Adds arrayd's figure against the best of the rivals, or else NumPy, to the summary."""
        peers = {name: found for name in [*rivals, "numpy"] if (found := figures.get(name))}
        ours, peer, ratio = figures["arrayd"], "", None
        if peers:
            best = (max if unit == "/s" else min)(peers, key=peers.__getitem__)
            peer = f"{TITLES[best]} {with_unit(peers[best], unit)}"
            ratio = divide(ours, peers[best]) if unit == "/s" else divide(peers[best], ours)
        lacking = [name for name in rivals if name not in peers]
        verdict = self.verdict(None if ratio is None else ratio >= goal, lacking)
        self.results.scores.append(Score(work, with_unit(ours, unit), peer, ratio, goal, verdict))

    def score_limit(
        self,
        work: str,
        seconds: float | None,
        limit: float,
        peer: str = "",
        ratio: float | None = None,
    ) -> None:
        """Adds a time whose goal is a limit to the summary."""
        verdict = self.verdict(None if seconds is None else seconds <= limit)
        goal = f"within {limit * 1e3:g} ms"
        self.results.scores.append(
            Score(work, with_unit(seconds, "ms"), peer, ratio, goal, verdict)
        )
