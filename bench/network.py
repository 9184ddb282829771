"""Bulk transfers over tcp:// and tls:// on loopback, against a bare socket and bare OpenSSL."""

import functools
import json
import os
import statistics
import subprocess

from libraries import WrongResult
from results import Score
from setting import Bench, divide, in_unit, local_daemon, with_unit

WORDS = 2**25  # of 8 bytes
GOAL = 0.7
PEERS = {"tcp": "A bare socket", "tls": "Bare OpenSSL"}


def measure(bench: Bench, address: str, token: str, words: int, _: str) -> list[float]:
    """The median seconds up and down, by arrayd and then by the bare stream."""
    command = [bench.build / "bench/stream", address, words, bench.repeats, bench.warm_up_seconds]
    output = subprocess.check_output(
        list(map(str, command)), env={**os.environ, "ARRAYD_TOKEN": token}, text=True
    )
    *columns, rights = zip(*(line.split() for line in output.splitlines()), strict=True)
    if set(rights) != {"1"}:
        raise WrongResult("other bytes came back than were sent")
    return [statistics.median(map(float, column)) for column in columns]


def report(bench: Bench) -> None:
    words = max(1, int(WORDS * bench.size))
    size, gigabytes = f"{8 * words / 2**20:,.3g} MiB", 8 * words / 1e9
    columns = "arrayd, ms", "GB/s", "Bare, ms", "Bare, GB/s", "Ratio"
    table = bench.results.table(f"{size} over loopback", "Transfer", *columns)
    with local_daemon(bench.build, ["cpu"], ["--listen", "tls://127.0.0.1:0"]) as daemon:
        token = daemon.arrayctl("token", "add", "bench").strip()
        listeners = json.loads(daemon.arrayctl("info", "--json"))["listeners"]
        for scheme, peer in PEERS.items():
            address = next(name for name in listeners if name.startswith(scheme))
            work = functools.partial(measure, bench, address, token, words)
            seconds = bench.attempt(f"Transfers over {scheme}://", "arrayd", work)
            for place, direction in enumerate(("Upload", "Download")):
                ours, bare = seconds[place::2] if seconds else (None, None)
                title, ratio = f"{direction} over {scheme}://", divide(bare, ours)
                cells = ((in_unit(time, "ms"), divide(gigabytes, time)) for time in (ours, bare))
                table.add(title, *next(cells), *next(cells), ratio)
                verdict = bench.verdict(None if ratio is None else ratio >= GOAL, gpu=False)
                figures = with_unit(ours, "ms"), f"{peer} {with_unit(bare, 'ms')}"
                bench.results.scores.append(Score(title, *figures, ratio, GOAL, verdict))
