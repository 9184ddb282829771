"""Small expressions that were never seen before, from the first call until the result is read."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np
from libraries import TITLES, check, place
from programs import uniform
from setting import SMALL, Bench, divide, in_unit, with_unit

EXPRESSIONS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "tanh(x) * y + 2": lambda xp, x, y: xp.tanh(x) * y + 2,
    "log(x + y) / (1 + y * y)": lambda xp, x, y: xp.log(x + y) / (1 + y * y),
    "where(x > y, sin(x), cos(y))": lambda xp, x, y: xp.where(x > y, xp.sin(x), xp.cos(y)),
    "sum(abs(x - y) * x)": lambda xp, x, y: xp.sum(xp.abs(x - y) * x),
    "max(exp(-x) * sqrt(y))": lambda xp, x, y: xp.max(xp.exp(-x) * xp.sqrt(y)),
    "(x[1:] - x[:-1]) ** 2": lambda xp, x, y: (x[1:] - x[:-1]) ** 2,
    "x - mean(x * y)": lambda xp, x, y: x - xp.mean(x * y),
}
LIMIT = 0.001


def time_each(bench: Bench, name: str) -> list[float]:
    lib, rng = bench.library(name), np.random.default_rng(1)
    inputs = [uniform(rng, SMALL, low=0.5, high=2) for _ in range(2)]
    x, y = place(lib, inputs)
    check([lib.get(x), lib.get(y)], inputs, 0)
    times = []
    for expression in EXPRESSIONS.values():
        start = time.perf_counter()
        result = lib.get(lib.compile(expression)(lib.xp, x, y))
        times.append(time.perf_counter() - start)
        check([result], [expression(np, *(a.astype(np.float64) for a in inputs))], 1e-5)
    return times


def report(bench: Bench) -> None:
    def measure(name: str) -> list[float] | None:
        return bench.attempt("A new expression", name, lambda _: time_each(bench, name))

    with (
        tempfile.TemporaryDirectory() as empty,
        mock.patch.dict(os.environ, CUDA_CACHE_PATH=f"{empty}/cuda", POCL_CACHE_DIR=empty),
        bench.daemon("--cache-dir", f"{empty}/arrayd"),
    ):
        times = {"arrayd": measure("arrayd")}
    if "torch.compile" in bench.peers:
        times["torch.compile"] = measure("torch.compile")

    table = bench.results.table(
        "A small expression never seen before, ms", "Expression", *map(TITLES.__getitem__, times)
    )
    for i, text in enumerate(EXPRESSIONS):
        table.add(text, *(in_unit(each[i], "ms") if each else None for each in times.values()))
    picks: dict[str, Callable[[list[float]], float]] = {"median": statistics.median, "worst": max}
    for label, pick in picks.items():
        picked = {name: pick(each) for name, each in times.items() if each}
        ours, theirs = picked.get("arrayd"), picked.get("torch.compile")
        peer = f"torch.compile {with_unit(theirs, 'ms')}" if theirs else ""
        bench.score_limit(f"A new expression, {label}", ours, LIMIT, peer, divide(theirs, ours))
