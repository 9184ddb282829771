"""Single operations beside the eager peers: large ones, small ones, and transfers."""

import functools
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from libraries import TITLES, Library, WrongResult, check, library, place, sample
from programs import State, normal
from setting import SMALL, Bench, divide, fastest, in_unit

ADDS = READS = 1000
Trial = Callable[[], float]  # gives the seconds of one run, which it has checked


@dataclass
class Operation:
    title: str
    prepare: Callable[[Library], Trial]
    rivals: list[str]
    goal: float


def compare(bench: Bench, title: str, unit: str, operations: Iterable[Operation]) -> None:
    def measure(operation: Operation, name: str) -> float:
        return bench.median(operation.prepare(bench.library(name)))

    names = ["arrayd", *bench.eager_peers]
    with bench.daemon():
        columns = [TITLES[name] for name in names]
        table = bench.results.table(f"{title}, {unit}", "Work", *columns, "Ratio to the faster")
        for operation in operations:
            seconds = bench.each(operation.title, names, functools.partial(measure, operation))
            ratio = divide(fastest(seconds, bench.eager_peers), seconds["arrayd"])
            table.add(operation.title, *(in_unit(s, unit) for s in seconds.values()), ratio)
            bench.score(operation.title, seconds, unit, operation.rivals, operation.goal)


def large(bench: Bench, title: str, inputs: State, call: Callable[..., object]) -> Operation:
    first = bench.library(bench.peers[0])
    expected = sample(first, [call(first.xp, *place(first, inputs))])

    def prepare(lib: Library) -> Trial:
        arrays = place(lib, inputs)

        def trial() -> float:
            start = time.perf_counter()
            lib.finish(result := call(lib.xp, *arrays))
            seconds = time.perf_counter() - start
            check(sample(lib, [result]), expected, 1e-4)
            return seconds

        return trial

    return Operation(title, prepare, ["cupy", "torch"], 0.95)


def large_operations(bench: Bench) -> Iterator[Operation]:
    side = int(8192 * bench.scale**0.5)
    half, rng = side // 2, np.random.default_rng(1)
    a = normal(rng, side, side)
    flat = a.reshape(-1)
    signal = flat[: 2 * half * half].view(np.complex64)
    # Well conditioned, and in need of pivoting.
    regular = rng.permutation(a[:half, :half] / half**0.5 + 2 * np.eye(half, dtype=np.float32))
    yield large(bench, f"matmul, side {side:,}", (a, a[::-1].copy()), lambda xp, a, b: a @ b)
    yield large(bench, f"Inverse, side {half:,}", (regular,), lambda xp, a: xp.linalg.inv(a))
    yield large(bench, f"FFT of {signal.size:,}", (signal,), lambda xp, x: xp.fft.fft(x))
    yield large(bench, f"Sort of {flat.size:,}", (flat,), lambda xp, x: xp.sort(x))
    yield large(bench, f"Cumulative sum of {flat.size:,}", (flat,), lambda xp, x: x.cumsum(0))


def adding(lib: Library) -> Trial:
    host = np.arange(SMALL, dtype=np.float32)
    first, y = place(lib, [host, host])

    def trial() -> float:
        x, start = first, time.perf_counter()
        for _ in range(ADDS):
            x = x + y
        result = lib.get(x)
        seconds = time.perf_counter() - start
        check([result], [host * (ADDS + 1)], 0)
        return seconds

    return trial


def reading(lib: Library) -> Trial:
    (x,) = place(lib, [np.arange(SMALL, dtype=np.float32)])

    def trial() -> float:
        start = time.perf_counter()
        sums = [float(x.sum()) for _ in range(READS)]
        seconds = time.perf_counter() - start
        if set(sums) != {sum(range(SMALL))}:
            raise WrongResult(f"the sums were from {min(sums)} to {max(sums)}")
        return seconds / READS

    return trial


def transfers(bench: Bench) -> Iterator[Operation]:
    host = np.random.default_rng(1).random(int(2**26 * bench.size), np.float32)
    numpy = library("numpy")
    expected = sample(numpy, [host])

    def uploading(lib: Library) -> Trial:
        def trial() -> float:
            start = time.perf_counter()
            arrays = place(lib, [host])
            seconds = time.perf_counter() - start
            check(sample(lib, arrays), expected, 0)
            return seconds

        return trial

    def downloading(lib: Library) -> Trial:
        (x,) = place(lib, [host])

        def trial() -> float:
            start = time.perf_counter()
            result = lib.get(x)
            seconds = time.perf_counter() - start
            check(sample(numpy, [result]), expected, 0)
            return seconds

        return trial

    yield Operation(f"Upload of {host.nbytes / 2**20:g} MiB", uploading, ["cupy"], 1)
    yield Operation(f"Download of {host.nbytes / 2**20:g} MiB", downloading, ["cupy"], 1)


def report_large(bench: Bench) -> None:
    compare(bench, "Large operations", "ms", large_operations(bench))


def report_small(bench: Bench) -> None:
    operations = [
        Operation(f"{ADDS:,} small adds and a read", adding, ["torch"], 5),
        Operation("float(x.sum())", reading, ["torch"], 1),
    ]
    compare(bench, "Small operations", "us", operations)


def report_transfers(bench: Bench) -> None:
    compare(bench, "Transfers", "ms", transfers(bench))
