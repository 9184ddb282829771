"""A daemon in a temporary folder, for scripts that run programs from a build tree."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

START_SECONDS = 120
IS_SANITIZED = "libasan" in os.environ.get("LD_PRELOAD", "")


@dataclass
class Daemon:
    build: Path
    folder: Path  # free for the caller's own files
    address: str
    tcp_address: str
    process: subprocess.Popen[bytes]
    expected_status: int = 0

    def kill(self) -> None:
        self.expected_status = -signal.SIGKILL
        self.process.kill()
        self.process.wait()

    def environment(self, device: str) -> dict[str, str]:
        return {**os.environ, "ARRAYD_ADDRESS": self.address, "ARRAYD_DEVICE": device}

    def arrayctl(self, *arguments: str) -> str:
        command = [str(self.build / "bin/arrayctl"), "--address", self.address, *arguments]
        return subprocess.check_output(command, text=True)

    def status(self) -> Any:
        return json.loads(self.arrayctl("status", "--json"))


def wait_for_tcp_address(process: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"listening on (tcp://\S+)\s", log.read_text()):
            return found[1]
        time.sleep(0.02)
    raise RuntimeError(f"the daemon did not start:\n{log.read_text()}")


@contextmanager
def local_daemon(build: Path, devices: list[str], flags: Sequence[str] = ()) -> Iterator[Daemon]:
    """It loads the backends of the devices, or all if none is named, and must stop cleanly."""
    with tempfile.TemporaryDirectory(prefix="arrayd-") as name:
        folder = Path(name)
        address, log = f"unix:{folder}/socket", folder / "log"
        command = [
            str(build / "bin/arrayd"),
            *("--listen", address, "--listen", "tcp://127.0.0.1:0"),
            *("--state-dir", f"{folder}/state"),
            *("--cache-dir", os.environ.get("ARRAYD_TEST_CACHE", f"{folder}/cache")),
            *("--kernels", os.environ.get("ARRAYD_TEST_KERNELS", "auto")),
            *flags,
        ]
        if devices:
            command += ["--backend", ",".join({device.split(":")[0] for device in devices})]
        checks = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=1"
        environment = {**os.environ, "ASAN_OPTIONS": checks}
        with (
            log.open("w") as output,
            subprocess.Popen(command, stderr=output, env=environment) as process,
        ):
            try:
                daemon = Daemon(build, folder, address, wait_for_tcp_address(process, log), process)
                yield daemon
            finally:
                process.terminate()
        if process.returncode != daemon.expected_status:
            raise RuntimeError(f"the daemon ended with {process.returncode}:\n{log.read_text()}")
