"""Signals, threads, forks and a full device, while calls wait."""

import gc
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest


@contextmanager
def own_daemon(xp, build, folder, *options):
    """A daemon that the test may stop or starve. The package is connected to it meanwhile."""
    address = f"unix:{folder}/socket"
    command = [build / "bin/arrayd", "--listen", address, "--backend", "cpu", *options]
    command += ["--state-dir", folder, "--cache-dir", folder]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            assert any(b"listening on" in line for line in process.stderr)
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("ARRAYD_DEVICE", "cpu")
                xp.connect(address)
            yield process
        finally:
            process.kill()
            xp.connect()


@pytest.fixture
def process(xp, build, tmp_path_factory):
    with own_daemon(xp, build, tmp_path_factory.mktemp("d")) as started:
        yield started


def freeze(process):
    process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED)


@contextmanager
def later(action):
    """Acts from another thread, which can only happen if the main one releases the GIL."""
    timer = threading.Timer(0.1, action)
    timer.start()
    try:
        yield
    finally:
        timer.join()


@contextmanager
def handler(number, function):
    previous = signal.signal(number, function)
    try:
        yield
    finally:
        signal.signal(number, previous)


@contextmanager
def interrupted():
    # The signal goes to the timer's thread.
    with pytest.raises(KeyboardInterrupt), later(lambda: signal.raise_signal(signal.SIGINT)):
        yield


def endless(xp):
    return xp.broadcast_to(xp.arange(10**7, dtype=xp.float32), (10**8, 10**7)).sum()


def flood(x):
    """Enough to fill the socket, from a loop in C, so that no other thread runs unless it waits."""
    return list(map(x.__add__, range(50_000)))


WAITS = {
    "item": lambda xp, x: float(x.sum()),
    "download": lambda xp, x: x.get(),
    "eval": lambda xp, x: xp.eval(x + 1),
    "upload": lambda xp, x: xp.asarray(np.ones(1 << 20)),
    "mask": lambda xp, x: x[x > 0],
    "sized": lambda xp, x: xp.nonzero(x),
    "memory_info": lambda xp, x: xp.memory_info(),
    "back-pressure": lambda xp, x: flood(x),
}


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_waits_release_the_gil(xp, process, wait):
    x, events = xp.arange(4), []
    freeze(process)
    with later(lambda: (events.append("resumed"), process.send_signal(signal.SIGCONT))):
        wait(xp, x)
        events.append("returned")
    assert events == ["resumed", "returned"]


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_ctrl_c_ends_a_wait_and_leaves_the_session_usable(xp, process, wait):
    x = xp.arange(4)
    freeze(process)
    with interrupted():
        wait(xp, x)
    process.send_signal(signal.SIGCONT)
    assert (x * 2).tolist() == [0, 2, 4, 6]


@pytest.mark.every_backend
def test_ctrl_c_cancels_the_work(xp):
    with interrupted():
        float(endless(xp))
    assert int(xp.arange(5).sum()) == 10


def test_ctrl_c_spares_the_waits_of_other_threads(xp, process):
    x = xp.arange(4)
    freeze(process)
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(x.tolist)
        time.sleep(0.05)  # so that the other thread is the one that polls
        with interrupted():
            x.tolist()
        process.send_signal(signal.SIGCONT)
        assert other.result() == [0, 1, 2, 3]


def test_the_programs_handler_runs_during_a_wait_and_may_use_arrays(xp, process):
    x, seen = xp.arange(4), []

    def resume(number, frame):
        process.send_signal(signal.SIGCONT)
        seen.append(int(x.max()))

    freeze(process)
    with handler(signal.SIGUSR1, resume), later(lambda: os.kill(os.getpid(), signal.SIGUSR1)):
        assert int(x.sum()) == 6 and seen == [3]
        assert signal.getsignal(signal.SIGUSR1) is resume


def test_the_daemons_death_ends_a_wait(xp, process):
    with later(process.kill), pytest.raises(ConnectionError, match="lost the daemon"):
        float(endless(xp))


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_the_daemons_death_ends_every_kind_of_wait(xp, process, wait):
    x = xp.arange(4)
    freeze(process)
    with later(process.kill), pytest.raises(ConnectionError, match="lost the daemon"):
        wait(xp, x)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forks_while_other_threads_wait(xp):
    x, done = xp.arange(300_000), threading.Event()

    def work():
        while not done.is_set():
            assert (xp.asarray(x.get()) + 1)[-1].item() == 300_000

    with ThreadPoolExecutor(3) as pool:
        workers = [pool.submit(work) for _ in range(3)]
        try:
            for expected in range(10):
                if (child := os.fork()) == 0:
                    try:
                        os._exit(int(x[expected]))
                    finally:
                        os._exit(99)
                assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == expected
        finally:
            done.set()
        for worker in workers:
            worker.result()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_can_draw_although_another_thread_was_drawing(xp):
    rng, entered, forked = xp.random.default_rng(1), threading.Event(), threading.Event()

    class SlowZero:
        def item(self):
            entered.set()
            forked.wait()
            return 0.0

    with ThreadPoolExecutor(1) as pool:
        drawn = pool.submit(rng.uniform, SlowZero())
        assert entered.wait(60)
        if (child := os.fork()) == 0:
            try:
                signal.alarm(60)
                os._exit(rng.random(3).get().size)
            finally:
                os._exit(99)
        forked.set()
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3
        assert 0 <= float(drawn.result()) < 1


@pytest.mark.parametrize("source", ["computed", "uploaded"])
def test_out_of_memory_collects_garbage_and_tries_again(xp, build, tmp_path_factory, source):
    def large():
        x = (xp if source == "computed" else np).arange(5 << 20)
        xp.eval(x := xp.asarray(x))
        return x

    limits = "--memory-limit", "64M", "--spill-limit", "0"
    with own_daemon(xp, build, tmp_path_factory.mktemp("d"), *limits):
        gc.disable()
        try:
            cycle = [large()]
            cycle.append(cycle)
            with pytest.raises(MemoryError):
                large()
            del cycle
            assert int(large()[-1]) == (5 << 20) - 1
        finally:
            gc.enable()
