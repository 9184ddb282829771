"""Starts and steers processes of tenant.py."""

import json
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np
from libraries import WrongResult
from setting import Bench, script
from tenant import WRONG_STATUS

PATIENCE_SECONDS = 10


class Tenants:
    def __init__(self, processes: list[subprocess.Popen[str]]) -> None:
        self.processes = processes

    def tell(self, *words: object) -> None:
        for process in self.processes:
            print(*words, file=process.stdin, flush=True)

    def listen(self) -> list[str]:
        lines = []
        for process in self.processes:
            assert process.stdout
            lines.append(process.stdout.readline())
            if not lines[-1]:
                kind = WrongResult if process.wait() == WRONG_STATUS else RuntimeError
                raise kind(f"a tenant ended with status {process.returncode}")
        return lines

    def prepare(self, role: str, elements: int) -> None:
        """Returns once all are warm."""
        self.tell(role, elements)
        self.listen()

    def loop(self, seconds: float) -> list[list[float]]:
        """The times of each one's steps."""
        self.tell(seconds)
        return [json.loads(line) for line in self.listen()]

    def rates(self, seconds: float) -> list[float]:
        """Each one's steps a second. Of a step that runs over, only the part in time counts."""
        ends = (np.cumsum([0, *times]) for times in self.loop(seconds))
        return [float(np.interp(seconds, each, range(len(each)))) / seconds for each in ends]

    def interrupt(self) -> None:
        for process in self.processes:
            process.send_signal(signal.SIGINT)
        self.listen()

    def stop(self) -> None:
        for process in self.processes:
            assert process.stdin
            with suppress(BrokenPipeError):
                process.stdin.close()
        for process in self.processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE_SECONDS)
            process.kill()


@contextmanager
def tenants(bench: Bench, name: str, settings: Sequence[dict[str, str]]) -> Iterator[Tenants]:
    """A process of that library for each of the additions to the environment."""
    command, group = script("tenant.py", name, bench.warm_up_seconds), Tenants([])
    try:
        for more in settings:
            environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | more
            group.processes.append(
                subprocess.Popen(
                    command,
                    env=environment,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
        yield group
    finally:
        group.stop()
