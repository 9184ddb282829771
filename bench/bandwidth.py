"""Single kernels on large arrays, called from C, against the card's own copy or else NumPy."""

import functools
import statistics
import subprocess
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from libraries import WrongResult
from programs import chain
from results import Score
from setting import Bench, Daemon, divide, in_unit, with_unit

Data = np.typing.NDArray[Any]

COLUMNS = 2**14
GPU_ROWS, CPU_ROWS = 2**14, 2**12
SAMPLE_STEP = 1021  # a prime, so that the samples fall in every column
TOLERANCE = 2e-6
CPU_CHAIN_GOAL = 3


@dataclass
class Kernel:
    arrays_moved: int  # read or written in full
    numpy: Callable[[Data, Data], Any]
    sample: Callable[[Data, Data], Any]  # the sampled elements of the result, in float64
    goal: float = 0.85


def sampled(x: Any) -> Data:
    return np.asarray(x).flat[::SAMPLE_STEP].astype(np.float64)


def mapping(function: Callable[[Data, Data], Any]) -> Kernel:
    return Kernel(3, function, lambda x, y: function(sampled(x), sampled(y)))


def summing(axis: int | None) -> Kernel:
    return Kernel(1, lambda x, y: x.sum(axis), lambda x, y: sampled(x.sum(axis, np.float64)))


def variance(x: Data) -> Any:
    """By rows, to spare a float64 copy of the whole."""
    mean = x.mean(dtype=np.float64)
    return np.mean([np.mean(np.square(row - mean)) for row in x])


KERNELS = {
    "add": mapping(np.add),
    "chain": mapping(functools.partial(chain, np)),
    "sum_all": summing(None),
    "sum_rows": summing(1),
    "sum_columns": summing(0),
    "var": Kernel(1, lambda x, y: x.var(), lambda x, y: variance(x)),
    "argmax": Kernel(1, lambda x, y: x.argmax(), lambda x, y: x.argmax()),
    "transpose": Kernel(2, lambda x, y: x.T.copy(), lambda x, y: sampled(x.T), goal=0.75),
}


class Arrays:
    """The inputs, as files in the daemon's folder, and the programs that time work on them."""

    def __init__(self, bench: Bench, daemon: Daemon) -> None:
        self.bench, self.daemon = bench, daemon
        with ThreadPoolExecutor() as threads:
            self.x, self.y = threads.map(self.make, "xy")
            samples = threads.map(lambda kernel: kernel.sample(self.x, self.y), KERNELS.values())
            self.expected = dict(zip(KERNELS, samples, strict=True))

    def make(self, name: str) -> Data:
        rows = max(2, int((GPU_ROWS if self.bench.on_gpu else CPU_ROWS) * self.bench.size))
        array = np.random.default_rng(ord(name)).random((rows, COLUMNS), np.float32)
        if name == "x":
            array *= 3
            array -= 1
        np.save(self.daemon.folder / f"{name}.npy", array)
        return array

    def run(self, program: str, device: str, *arguments: object) -> list[list[str]]:
        command = [self.bench.build / "bench" / program, *arguments, self.bench.warm_up_seconds]
        output = subprocess.check_output(
            list(map(str, command)),
            cwd=self.daemon.folder,
            env=self.daemon.environment(device),
            text=True,
        )
        return [line.split() for line in output.splitlines()]

    def checked_median(self, title: str, lines: list[list[str]]) -> float:
        _, seconds, launches, paths = zip(*(row for row in lines if row[0] == title), strict=True)
        samples = np.stack([np.load(self.daemon.folder / path) for path in paths])
        tolerance = 0 if samples.dtype.kind == "i" else TOLERANCE
        if not np.allclose(samples, self.expected[title], tolerance, tolerance):
            raise WrongResult(f"off by {np.abs(samples - self.expected[title]).max():.3g}")
        if "0" in launches:
            raise WrongResult("nothing was computed while the clock ran")
        if self.bench.on_gpu and title == "chain" and set(launches) != {"1"}:
            self.bench.results.fault("chain is not one kernel")
        return statistics.median(map(float, seconds))

    def measure(self, name: str, device: str) -> dict[str, float | None]:
        def checked(title: str) -> float | None:
            return self.bench.attempt(
                title, name, lambda _: self.checked_median(title, lines or [])
            )

        lines = self.bench.attempt(
            "Bandwidth", name, lambda _: self.run("measure", device, SAMPLE_STEP)
        )
        return {title: checked(title) if lines else None for title in KERNELS}

    def copy_seconds(self) -> dict[str, float]:
        """How long the card's own copy takes to move as many bytes as each kernel."""
        card = self.bench.device
        lines = self.run("cuda_copy", card, card.removeprefix("cuda:"), "x.npy", self.x.nbytes)
        seconds = statistics.median(float(line[0]) for line in lines)
        return {title: seconds * kernel.arrays_moved / 2 for title, kernel in KERNELS.items()}

    def numpy_seconds(self) -> dict[str, float]:
        def median(kernel: Kernel) -> float:
            call = functools.partial(kernel.numpy, self.x, self.y)
            return self.bench.median(lambda: timeit.timeit(call, number=1))

        return {title: median(kernel) for title, kernel in KERNELS.items()}


def report(bench: Bench) -> None:
    with bench.daemon(twin=True) as daemon:
        arrays = Arrays(bench, daemon)
        ours = arrays.measure("arrayd", bench.device)
        twin = arrays.measure("opencl", bench.twin) if bench.twin else {}
        theirs = arrays.copy_seconds() if bench.on_gpu else arrays.numpy_seconds()

    peer, size = "A copy" if bench.on_gpu else "NumPy", f"{arrays.x.nbytes / 2**20:,g} MiB"
    columns = ["arrayd, ms", "GB/s", f"{peer}, ms", "Ratio"]
    columns += ["OpenCL, ms", "OpenCL's ratio"] if twin else []
    table = bench.results.table(f"Bandwidth of {bench.device} on {size}", "Kernel", *columns)
    for title, kernel in KERNELS.items():
        seconds, ratio = ours[title], divide(theirs[title], ours[title])
        speed = divide(kernel.arrays_moved * arrays.x.nbytes / 1e9, seconds)
        more = [in_unit(twin[title], "ms"), divide(theirs[title], twin[title])] if twin else []
        table.add(title, in_unit(seconds, "ms"), speed, in_unit(theirs[title], "ms"), ratio, *more)

        on_cpu = (bench.device, title) == ("cpu", "chain")
        goal = CPU_CHAIN_GOAL if on_cpu else kernel.goal
        verdict = bench.verdict(None if ratio is None else ratio >= goal, gpu=not on_cpu)
        figures = with_unit(seconds, "ms"), f"{peer} {with_unit(theirs[title], 'ms')}"
        bench.results.scores.append(Score(f"{title} on {size}", *figures, ratio, goal, verdict))
