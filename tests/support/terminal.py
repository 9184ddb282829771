"""Runs a program on a terminal of its own."""

import os
import pty
import select
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

PATIENCE_SECONDS = 60


@dataclass
class Terminal:
    process: subprocess.Popen[bytes]
    descriptor: int
    screen: str = ""

    def read(self) -> bool:
        """False once nothing has the terminal open."""
        assert select.select([self.descriptor], [], [], PATIENCE_SECONDS)[0], self.screen
        with suppress(OSError):
            self.screen += os.read(self.descriptor, 4096).decode()
            return True
        return False

    def expect(self, text: str) -> None:
        while text not in self.screen:
            assert self.read(), self.screen

    def type(self, text: str) -> None:
        os.write(self.descriptor, text.encode())

    def finish(self) -> int:
        while self.read():
            continue
        return self.process.wait()


@contextmanager
def on_terminal(command: Sequence[object], environment: Mapping[str, str]) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    words = ["env", "--default-signal", "setsid", "--ctty", *map(str, command)]
    with subprocess.Popen(
        words, env=environment, stdin=theirs, stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        try:
            yield Terminal(process, ours)
        finally:
            process.kill()
            os.close(ours)
