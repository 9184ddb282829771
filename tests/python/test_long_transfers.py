"""Progress bars, interruptions, and files that are larger than the client's memory."""

import os
import re
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from local_daemon import local_daemon
from proxy import Proxy
from terminal import on_terminal

MIB = 2**20


@pytest.fixture(scope="module")
def far_daemon(build):
    with local_daemon(build, ["cpu"]) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def remote(far_daemon):
    token = far_daemon.arrayctl("token", "add", "far").strip()
    variables = far_daemon.environment("cpu")
    return {**variables, "ARRAYD_ADDRESS": far_daemon.tcp_address, "ARRAYD_TOKEN": token}


@pytest.fixture(scope="module")
def source(build, far_daemon, remote):
    """A file, which is also published as `data`."""
    path = far_daemon.folder / "source.npy"
    np.save(path, np.arange(96 * MIB // 8))
    subprocess.run([build / "bin/arrayctl", "put", path, "data"], env=remote, check=True)
    return path


def command(build, client, direction, file):
    if client == "arrayctl":
        words = ["put", file, "other"] if direction == "up" else ["get", "data", file]
        return [build / "bin/arrayctl", *words]
    call = f"xp.load('{file}')" if direction == "up" else f"xp.save('{file}', xp.attach('data'))"
    return [sys.executable, "-c", f"import arrayd as xp; {call}"]


class SlowProxy(Proxy):
    """Passes bytes at full speed, except that after the first few MiB it stalls until resumed."""

    def __init__(self, target, direction):
        super().__init__(target)
        proxy = self

        class Counts(dict):
            def __setitem__(self, key, count):
                if key == direction and self[key] < 3 * MIB <= count:
                    proxy.flowing.clear()
                super().__setitem__(key, count)

        self.passed = Counts(self.passed)

    def await_stall(self):
        deadline = time.monotonic() + 60
        while self.flowing.is_set():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def resume_after_a_while(self):
        self.await_stall()
        time.sleep(0.6)
        self.flowing.set()


@contextmanager
def slow(remote, direction):
    with SlowProxy(remote["ARRAYD_ADDRESS"], direction) as proxy:
        try:
            yield proxy, {**remote, "ARRAYD_ADDRESS": proxy.address}
        finally:
            proxy.flowing.set()


@pytest.mark.parametrize(("client", "direction"), [("arrayctl", "down"), ("python", "up")])
def test_a_slow_transfer_draws_a_bar_and_wipes_it(
    build, remote, source, tmp_path, client, direction
):
    words = command(build, client, direction, source if direction == "up" else tmp_path / "x.npy")
    with slow(remote, direction) as (proxy, variables), on_terminal(words, variables) as terminal:
        proxy.resume_after_a_while()
        assert terminal.finish() == 0
    bar = rf"\r{direction}load \[[#.]{{20}}\] +\d+% of 96.0 MiB, \S+ \S+/s, \d+:\d\d left *\r"
    assert re.fullmatch(rf"({bar})+\r +\r", terminal.screen)


def test_there_is_no_bar_off_a_terminal(build, remote, source, tmp_path):
    words = command(build, "arrayctl", "down", tmp_path / "x.npy")
    with slow(remote, "down") as (proxy, variables):
        process = subprocess.Popen(words, env=variables, stderr=subprocess.PIPE)
        proxy.resume_after_a_while()
        assert (process.communicate()[1], process.returncode) == (b"", 0)


@pytest.mark.parametrize(
    ("client", "direction", "number"),
    [
        ("arrayctl", "down", signal.SIGINT),
        ("arrayctl", "down", signal.SIGTERM),
        ("arrayctl", "down", signal.SIGKILL),
        ("arrayctl", "up", signal.SIGINT),
        ("python", "down", signal.SIGINT),
        ("python", "up", signal.SIGINT),
    ],
)
def test_an_interruption_leaves_the_old_file(
    build, remote, source, tmp_path, client, direction, number
):
    if number == signal.SIGKILL:
        try:
            os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            pytest.skip("this file system has no unnamed files")
    old = tmp_path / "x.npy"
    old.write_text("old")
    words = ["env", "--default-signal"]
    words += command(build, client, direction, source if direction == "up" else old)
    with slow(remote, direction) as (proxy, variables):
        process = subprocess.Popen(words, env=variables, stderr=subprocess.DEVNULL)
        proxy.await_stall()
        process.send_signal(number)
        assert process.wait(60) == -number
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "old"


def test_put_and_get_stream_a_file_larger_than_memory(build, remote, source, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (64 * MIB, 64 * MIB))

    for words in (["put", source, "capped"], ["get", "capped", tmp_path / "x.npy"]):
        subprocess.run([build / "bin/arrayctl", *words], env=remote, preexec_fn=cap, check=True)
    assert np.array_equal(np.load(tmp_path / "x.npy"), np.load(source))


@pytest.mark.skipif("ARRAYD_TEST_HUGE" not in os.environ, reason="set ARRAYD_TEST_HUGE: 11 GiB")
@pytest.mark.parametrize("scheme", ["tcp", "tls"])
def test_five_gibibytes_go_up_and_come_back(xp, build, scheme):
    host = np.arange(5 * 2**30 // 8, dtype=np.uint64)
    flags = ["--memory-limit", "6G", "--listen", "tls://127.0.0.1:0"]
    with local_daemon(build, ["cpu"], flags) as daemon:
        try:
            token = daemon.arrayctl("token", "add", "huge").strip()
            xp.connect(re.search(rf"{scheme}://[0-9.:]+", daemon.arrayctl("info"))[0], token=token)
            x = xp.asarray(host)
            del host
            assert int(x[-1]) == x.size - 1
            host = x.get()
        finally:
            xp.connect()
    for start in range(0, host.size, MIB):
        assert np.array_equal(host[start : start + MIB], np.arange(start, start + MIB, dtype="u8"))
